//! The build script: writes the CDP bindings, the bundle of page scripts and the packed files to `OUT_DIR`.

mod bindings;
mod bundle;
mod folding;
mod packing;
mod schema;

use std::path::{Path, PathBuf};
use std::{env, fs};

/// Their files are embedded with `packed_file!`.
const PACKED_FOLDERS: [&str; 3] = ["src/server/live_view/assets", "src/browser/extension/web", "codegen/schemas"];

fn main() {
    for input in ["codegen/used.txt", "cdp-schema", "src/page/js"].iter().chain(&PACKED_FOLDERS) {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    folding::request(&out);
    let schema = schema::Schema::read(Path::new("cdp-schema"));
    let used = fs::read_to_string("codegen/used.txt").expect("codegen/used.txt is readable");
    fs::write(out.join("protocol.rs"), bindings::generate(&schema, &used)).expect("OUT_DIR is writable");
    fs::write(out.join("modules.rs"), bundle::bundle(Path::new("src/page/js"))).expect("OUT_DIR is writable");
    PACKED_FOLDERS.iter().for_each(|folder| packing::pack_folder(folder, &out));
    for name in ["call.js", "evaluate.js", "pdf-text.js"] {
        let code = bundle::without_comments(&Path::new("src/page/js/standalone").join(name));
        fs::write(out.join(name), code).expect("OUT_DIR is writable");
    }
}
