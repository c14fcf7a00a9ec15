//! Text that the build script has deflated, to keep the binary small.

use std::io::Read;

use flate2::bufread::DeflateDecoder;

#[derive(Clone, Copy)]
pub struct Packed(pub &'static [u8]);

impl Packed {
    pub fn text(self) -> String {
        let mut text = String::new();
        DeflateDecoder::new(self.0).read_to_string(&mut text).expect("the build script deflated UTF-8");
        text
    }
}

/// A file in one of the folders that `codegen/main.rs` packs.
macro_rules! packed_file {
    ($folder:literal, $name:literal) => {
        $crate::formats::packed::Packed(include_bytes!(concat!(env!("OUT_DIR"), "/", $folder, "/", $name)))
    };
}
pub(crate) use packed_file;
