//! Deflates the text that the binary embeds. `src/formats/packed.rs` reads it back.

use std::fs;
use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::DeflateEncoder;

pub fn deflate(content: &[u8]) -> Vec<u8> {
    let mut encoder = DeflateEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(content).and_then(|()| encoder.finish()).expect("memory is writable")
}

/// Writes each file of `folder`, deflated, to the same path under `out`.
pub fn pack_folder(folder: &str, out: &Path) {
    fs::create_dir_all(out.join(folder)).expect("OUT_DIR is writable");
    for path in fs::read_dir(folder).expect("the folder is readable").flatten().map(|entry| entry.path()) {
        if path.is_file() {
            let content = fs::read(&path).expect("the file is readable");
            fs::write(out.join(&path), deflate(&content)).expect("OUT_DIR is writable");
        }
    }
}
