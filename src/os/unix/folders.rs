//! Works on the entries of a folder that is held open, so that a link put in its path later has no effect.

use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{PRIVATE_FILE, PRIVATE_FOLDER, checked, user_id};

/// This user's folder for temporary files. It ignores `TMPDIR`, on which a client and its daemon may disagree.
pub fn user_temp_dir() -> PathBuf {
    format!("/tmp/tabhand-{}", user_id()).into()
}

/// Opens a folder for the other functions of this file.
pub fn open_folder(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Whether `open_in` failed because the entry is a symbolic link.
pub fn is_link_refusal(cause: &io::Error) -> bool {
    cause.raw_os_error() == Some(libc::ELOOP)
}

/// Opens an entry of `folder` for reading. Fails on a symbolic link, and does not wait on a FIFO.
pub fn open_in(folder: &File, name: &OsStr) -> io::Result<File> {
    let (name, flags) = (c_name(name)?, libc::O_RDONLY | libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_CLOEXEC);
    // SAFETY: the name outlives the call, and nothing else owns the new descriptor.
    unsafe { Ok(File::from_raw_fd(checked(libc::openat(folder.as_raw_fd(), name.as_ptr(), flags))?)) }
}

/// Creates a subfolder that only the user can open.
pub fn create_folder_in(folder: &File, name: &OsStr) -> io::Result<()> {
    let name = c_name(name)?;
    // SAFETY: the name outlives the call.
    checked(unsafe { libc::mkdirat(folder.as_raw_fd(), name.as_ptr(), PRIVATE_FOLDER as libc::mode_t) }).map(drop)
}

/// Creates a file in `folder` that only the user can read. Never follows a link or overwrites.
pub fn create_private_in(folder: &File, name: &OsStr) -> io::Result<File> {
    let (name, flags) = (c_name(name)?, libc::O_WRONLY | libc::O_CREAT | libc::O_EXCL | libc::O_CLOEXEC);
    // SAFETY: the name outlives the call, and nothing else owns the new descriptor.
    unsafe { Ok(File::from_raw_fd(checked(libc::openat(folder.as_raw_fd(), name.as_ptr(), flags, PRIVATE_FILE))?)) }
}

pub fn remove_in(folder: &File, name: &OsStr) -> io::Result<()> {
    let name = c_name(name)?;
    // SAFETY: the name outlives the call.
    checked(unsafe { libc::unlinkat(folder.as_raw_fd(), name.as_ptr(), 0) }).map(drop)
}

/// Moves `from` to `name` in `folder`, or fails with `AlreadyExists` if that name is taken.
///
/// `from` is an entry of the folder `at`. With no `at`, it is a path.
pub fn rename_to_free_name(at: Option<&File>, from: &OsStr, folder: &File, name: &OsStr) -> io::Result<()> {
    let (at, into) = (at.map_or(libc::AT_FDCWD, File::as_raw_fd), folder.as_raw_fd());
    let (old, new) = (c_name(from)?, c_name(name)?);
    // SAFETY: both names outlive the call.
    #[cfg(target_os = "macos")]
    let result = unsafe { libc::renameatx_np(at, old.as_ptr(), into, new.as_ptr(), libc::RENAME_EXCL) };
    // SAFETY: both names outlive the call.
    #[cfg(not(target_os = "macos"))]
    let result = unsafe {
        libc::syscall(libc::SYS_renameat2, at, old.as_ptr(), into, new.as_ptr(), libc::RENAME_NOREPLACE) as libc::c_int
    };
    match checked(result) {
        // NFS and some other file systems cannot check the name and rename in one step.
        Err(cause) if matches!(cause.raw_os_error(), Some(libc::EINVAL | libc::ENOSYS | libc::ENOTSUP)) => {
            if !open_in(folder, name).is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound) {
                return Err(io::ErrorKind::AlreadyExists.into());
            }
            // SAFETY: both names outlive the call.
            checked(unsafe { libc::renameat(at, old.as_ptr(), into, new.as_ptr()) }).map(drop)
        }
        outcome => outcome.map(drop),
    }
}

fn c_name(name: &OsStr) -> io::Result<CString> {
    Ok(CString::new(name.as_bytes())?)
}
