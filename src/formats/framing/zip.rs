//! Writes a zip archive, entry by entry.

use std::io::{self, Seek, Write};

use zip::CompressionMethod;
use zip::write::SimpleFileOptions;

const COMPRESSED_ALREADY: [&str; 6] = [".gz", ".jpeg", ".jpg", ".png", ".webp", ".woff2"];

pub struct ZipWriter<W: Write + Seek> {
    /// `None` after `finish`.
    archive: Option<zip::ZipWriter<W>>,
}

impl<W: Write + Seek> ZipWriter<W> {
    pub fn new(output: W) -> Self {
        Self { archive: Some(zip::ZipWriter::new(output)) }
    }

    pub fn add(&mut self, name: &str, content: &[u8]) -> io::Result<()> {
        let options = SimpleFileOptions::default().unix_permissions(0o600);
        let options = if COMPRESSED_ALREADY.iter().any(|ending| name.ends_with(ending)) {
            options.compression_method(CompressionMethod::Stored)
        } else {
            options.compression_method(CompressionMethod::Deflated).compression_level(Some(1))
        };
        let archive = self.archive.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        archive.start_file(name, options)?;
        archive.write_all(content)
    }

    pub fn finish(&mut self) -> io::Result<()> {
        self.archive.take().ok_or(io::ErrorKind::BrokenPipe)?.finish()?.flush()
    }
}
