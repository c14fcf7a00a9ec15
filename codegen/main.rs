//! The build script: writes the CDP bindings and the bundle of page scripts to `OUT_DIR`.

mod bindings;
mod bundle;
mod schema;

use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() {
    for input in ["codegen/used.txt", "cdp-schema", "src/page/js"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let schema = schema::Schema::read(Path::new("cdp-schema"));
    let used = fs::read_to_string("codegen/used.txt").expect("codegen/used.txt is readable");
    fs::write(out.join("protocol.rs"), bindings::generate(&schema, &used)).expect("OUT_DIR is writable");
    fs::write(out.join("modules.rs"), bundle::bundle(Path::new("src/page/js"))).expect("OUT_DIR is writable");
    for name in ["call.js", "evaluate.js"] {
        let code = bundle::without_comments(&Path::new("src/page/js/standalone").join(name));
        fs::write(out.join(name), code).expect("OUT_DIR is writable");
    }
}
