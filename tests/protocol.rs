//! The generator must handle any command that a later change may want, so this compiles bindings for them all.

#[path = "../codegen/bindings.rs"]
mod bindings;
#[path = "../codegen/schema.rs"]
mod schema;

use std::fs;
use std::path::Path;
use std::process::Command;

const MANIFEST: &str = r#"
[package]
name = "whole-protocol"
edition = "2024"

[lib]
path = "lib.rs"

[dependencies]
serde = { version = "1", features = ["derive"] }
serde_json = "1"

[workspace]
"#;

#[test]
fn the_whole_protocol_generates_and_compiles() {
    let project = Path::new(env!("CARGO_MANIFEST_DIR"));
    let schema = schema::Schema::read(&project.join("cdp-schema"));
    let names: Vec<_> = schema.commands.keys().chain(schema.events.keys()).map(String::as_str).collect();
    let generated = bindings::generate(&schema, &names.join("\n"));
    assert!(schema.commands.len() > 500);
    assert_eq!(generated.matches("impl binding::Command for").count(), schema.commands.len());

    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("whole-protocol");
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), MANIFEST).unwrap();
    fs::write(package.join("lib.rs"), format!("#![allow(warnings)]\nmod binding;\nmod slots;\n{generated}")).unwrap();
    fs::copy(project.join("src/cdp/binding.rs"), package.join("binding.rs")).unwrap();
    fs::copy(project.join("src/cdp/slots.rs"), package.join("slots.rs")).unwrap();
    fs::copy(project.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let mut check = Command::new(env!("CARGO"));
    // The folder of the build that runs this test may be locked.
    check.env("CARGO_TARGET_DIR", package.join("target")).env("CARGO_BUILD_BUILD_DIR", package.join("target"));
    let outcome = check.args(["check", "--offline", "--quiet"]).current_dir(&package).output().unwrap();
    assert!(outcome.status.success(), "{:.5000}", String::from_utf8_lossy(&outcome.stderr));
}
