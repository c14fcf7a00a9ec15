//! Reads a text file that the user gives us, with a size limit, and decodes it.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::formats::framing::text::Text;

pub fn read(path: &Path, max_bytes: u64) -> io::Result<Text> {
    read_from(File::open(path)?, max_bytes)
}

pub fn read_from(source: impl Read, max_bytes: u64) -> io::Result<Text> {
    let mut bytes = Vec::new();
    if source.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        return Err(io::Error::new(ErrorKind::InvalidData, format!("it is larger than {max_bytes} bytes; split it")));
    }
    Text::decode(&bytes).map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))
}
