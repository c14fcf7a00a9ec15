//! The kinds of file that may be saved anywhere in an allowed folder.

use std::fs::File;
use std::path::Path;

use crate::os;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SavedKind {
    Png,
    Jpeg,
    Pdf,
    Mp4,
}

impl SavedKind {
    /// The kind that the ending of `path` stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "png" => Some(Self::Png),
            "jpg" | "jpeg" => Some(Self::Jpeg),
            "pdf" => Some(Self::Pdf),
            "mp4" => Some(Self::Mp4),
            _ => None,
        }
    }

    pub(super) fn ending(self) -> &'static str {
        match self {
            Self::Png => ".png",
            Self::Jpeg => ".jpg",
            Self::Pdf => ".pdf",
            Self::Mp4 => ".mp4",
        }
    }

    pub(super) fn is_content_of(self, file: &File) -> bool {
        let (offset, signature): (_, &[u8]) = match self {
            Self::Png => (0, b"\x89PNG\r\n\x1a\n"),
            Self::Jpeg => (0, b"\xff\xd8\xff"),
            Self::Pdf => (0, b"%PDF-"),
            Self::Mp4 => (4, b"ftyp"),
        };
        let mut found = vec![0; signature.len()];
        os::read_exact_at(file, &mut found, offset).is_ok() && found == signature
    }
}
