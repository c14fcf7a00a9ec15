//! Locks between processes. The system releases each one when its holder exits.

use std::fs::File;
use std::io;
use std::os::fd::AsRawFd;
use std::path::Path;

use super::checked;

/// Waits for an exclusive lock on the folder. The lock lasts until the returned file is closed.
pub fn lock_folder(path: &Path) -> io::Result<File> {
    let folder = File::open(path)?;
    // SAFETY: the descriptor is open.
    checked(unsafe { libc::flock(folder.as_raw_fd(), libc::LOCK_EX) }).map(|_| folder)
}

/// Takes an exclusive lock, which lasts until the file is closed. Returns false at once if another process has it.
pub fn try_lock(file: &File) -> io::Result<bool> {
    // SAFETY: the descriptor is open.
    match checked(unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) }) {
        Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => Ok(false),
        outcome => outcome.map(|_| true),
    }
}

/// Whether another process holds a record lock on the file, even from another container or over NFS.
pub(super) fn is_record_locked(file: &File) -> bool {
    // SAFETY: all zeros is a valid `flock`, covering the whole file, and it outlives the call.
    unsafe {
        let mut query: libc::flock = std::mem::zeroed();
        query.l_type = libc::F_WRLCK as libc::c_short;
        libc::fcntl(file.as_raw_fd(), libc::F_GETLK, &mut query) == 0 && query.l_type != libc::F_UNLCK as libc::c_short
    }
}
