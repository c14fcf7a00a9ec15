//! Writes a zip archive of uncompressed entries, for content that is compressed already.

use std::io::{self, Write};

const VERSION: u16 = 20;
const UTF8_NAMES: u16 = 1 << 11;
/// 1980-01-01, the format's first day. The entries carry their own times.
const DATE: u16 = 0x21;

pub struct ZipWriter<W> {
    output: W,
    written: usize,
    directory: Vec<u8>,
    entries: u16,
}

fn fitted<T: TryFrom<usize>>(number: usize) -> io::Result<T> {
    T::try_from(number).map_err(|_| io::ErrorKind::FileTooLarge.into())
}

fn halves(numbers: &[u16]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

impl<W: Write> ZipWriter<W> {
    pub fn new(output: W) -> Self {
        Self { output, written: 0, directory: Vec::new(), entries: 0 }
    }

    pub fn size(&self) -> usize {
        self.written
    }

    pub fn add(&mut self, name: &str, content: &[u8]) -> io::Result<()> {
        let size = fitted(content.len())?;
        let common = [
            halves(&[VERSION, UTF8_NAMES, 0, 0, DATE]),
            words(&[crc32fast::hash(content), size, size]),
            halves(&[fitted(name.len())?, 0]),
        ]
        .concat();
        let header = [b"PK\x03\x04", &common[..], name.as_bytes()].concat();
        let place = [halves(&[0, 0, 0]), words(&[0, fitted(self.written)?])].concat();
        self.entries = fitted(usize::from(self.entries) + 1)?;
        self.output.write_all(&header)?;
        self.output.write_all(content)?;
        self.written += header.len() + content.len();
        self.directory.extend([b"PK\x01\x02", &halves(&[VERSION])[..], &common, &place, name.as_bytes()].concat());
        Ok(())
    }

    pub fn finish(&mut self) -> io::Result<()> {
        let counts = halves(&[0, 0, self.entries, self.entries]);
        let extent = words(&[fitted(self.directory.len())?, fitted(self.written)?]);
        self.output.write_all(&[&self.directory[..], b"PK\x05\x06", &counts, &extent, &halves(&[0])].concat())
    }
}
