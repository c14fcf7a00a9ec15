//! What unit tests need from the system.

use std::fs::{self, File, Permissions};
use std::os::fd::AsRawFd;
use std::os::unix::fs::PermissionsExt;
pub use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

/// A file that discards what is written to it.
pub const NULL_DEVICE: &str = "/dev/null";

/// A folder that is removed when the test ends.
pub struct ScratchFolder(pub PathBuf);

impl ScratchFolder {
    pub fn new() -> Self {
        let path = std::env::temp_dir().join(format!("tabhand-test-{:08x}", getrandom::u32().unwrap()));
        fs::create_dir(&path).unwrap();
        Self(path)
    }
}

impl Drop for ScratchFolder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.0);
    }
}

/// Who may use a file or folder.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Audience {
    Owner,
    OthersMayRead,
    AllUsers,
}

impl Audience {
    const MODES: [(Self, u32); 3] = [(Self::Owner, 0o700), (Self::OthersMayRead, 0o755), (Self::AllUsers, 0o1777)];

    /// `None` if the permissions are not exactly those that `set` gives.
    pub fn of(path: &Path) -> Option<Self> {
        let found = fs::metadata(path).unwrap().permissions().mode() & 0o7777;
        Self::MODES.into_iter().find(|(_, mode)| *mode == found).map(|(audience, _)| audience)
    }

    pub fn set(self, path: &Path) {
        let (_, mode) = Self::MODES.into_iter().find(|(audience, _)| *audience == self).unwrap();
        fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
    }
}

/// Writes an executable file, and creates its folder.
pub fn write_program(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
    Audience::OthersMayRead.set(path);
}

/// A path that stands for this open file.
pub fn path_of_open(file: &File) -> PathBuf {
    format!("/dev/fd/{}", file.as_raw_fd()).into()
}
