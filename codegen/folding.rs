//! Has the linker merge identical code and constants, if it can. Rust promises neither an address of its own.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

/// LLD's flags. It is Rust's default linker on x86-64 Linux.
const FLAGS: &str = "-Wl,--icf=all,--ignore-data-address-equality";

pub fn request(out: &Path) {
    let is = |name: &str, value: &str| env::var(name).is_ok_and(|found| found == value);
    if is("PROFILE", "release") && is("CARGO_CFG_TARGET_OS", "linux") && linker_takes_flags(out) == Some(true) {
        println!("cargo::rustc-link-arg-bins={FLAGS}");
    }
}

/// Links an empty program as cargo will link ours.
fn linker_takes_flags(out: &Path) -> Option<bool> {
    let source = out.join("linker_trial.rs");
    fs::write(&source, "fn main() {}").ok()?;
    let mut rustc = Command::new(env::var_os("RUSTC")?);
    rustc.arg(&source).arg("--out-dir").arg(out).args(["--target", &env::var("TARGET").ok()?]);
    rustc.args(env::var("RUSTC_LINKER").map(|linker| format!("-Clinker={linker}")));
    rustc.args(env::var("CARGO_ENCODED_RUSTFLAGS").ok()?.split('\x1f').filter(|flag| !flag.is_empty()));
    Some(rustc.arg(format!("-Clink-arg={FLAGS}")).output().ok()?.status.success())
}
