//! The one reader of the files that a user gives us.

use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use crate::formats::framing::text::Text;

pub fn read(path: &Path, most_bytes: u64) -> io::Result<Text> {
    read_from(File::open(path)?, most_bytes)
}

pub fn read_from(source: impl Read, most_bytes: u64) -> io::Result<Text> {
    let mut bytes = Vec::new();
    if source.take(most_bytes + 1).read_to_end(&mut bytes)? as u64 > most_bytes {
        return Err(io::Error::new(ErrorKind::InvalidData, format!("it is larger than {most_bytes} bytes; split it")));
    }
    Text::decode(&bytes).map_err(|cause| io::Error::new(ErrorKind::InvalidData, cause))
}
