//! Facts about files that `std` has no portable way to get.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::Path;
use std::time::SystemTime;

/// Compares unequal once the file has been changed, or replaced by another.
#[derive(PartialEq)]
pub struct FileVersion {
    pub size: u64,
    pub modified: SystemTime,
    inode: u64,
    changed: (i64, i64),
}

impl FileVersion {
    /// `None` if there is no such file.
    pub fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        let changed = (file.ctime(), file.ctime_nsec());
        Some(Self { size: file.len(), modified: file.modified().ok()?, inode: file.ino(), changed })
    }
}

/// The same for every path and link that leads to one file or folder.
#[derive(Clone, Copy, PartialEq)]
pub struct FileIdentity(u64, u64);

impl FileIdentity {
    /// `None` if there is no such file.
    pub fn at(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().map(|found| Self(found.dev(), found.ino()))
    }

    pub fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(|found| Self(found.dev(), found.ino()))
    }
}

/// Whether the file has more than one name.
pub fn has_hard_links(file: &File) -> io::Result<bool> {
    Ok(file.metadata()?.nlink() > 1)
}

pub fn is_program(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o111 != 0)
}

/// Whether the path stands for something that a process has open already, such as its standard output.
pub fn names_open_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc"].iter().any(|start| path.starts_with(start))
}

/// Fills `buffer` from `offset`, wherever the file's own position is.
pub fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}
