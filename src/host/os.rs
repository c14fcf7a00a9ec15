//! The system calls that `std` lacks.

use std::ffi::{CString, OsStr};
use std::fs::File;
use std::io;
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::ffi::OsStrExt;

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn c_name(name: &OsStr) -> io::Result<CString> {
    Ok(CString::new(name.as_bytes())?)
}

pub fn user_id() -> u32 {
    // SAFETY: takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}

/// Whether another process holds a record lock on the file, even from another container or over NFS.
pub fn is_record_locked(file: &File) -> bool {
    // SAFETY: all zeros is a valid `flock`, covering the whole file, and it outlives the call.
    unsafe {
        let mut query: libc::flock = std::mem::zeroed();
        query.l_type = libc::F_WRLCK as libc::c_short;
        libc::fcntl(file.as_raw_fd(), libc::F_GETLK, &mut query) == 0 && query.l_type != libc::F_UNLCK as libc::c_short
    }
}

/// Kills the process group that `leader`, a child of ours, leads.
pub fn kill_group(leader: u32) {
    // SAFETY: takes only numbers.
    unsafe { libc::killpg(leader.cast_signed(), libc::SIGKILL) };
}

/// Kills a child of ours that has not been waited for.
pub fn kill(child: u32) {
    // SAFETY: takes only numbers.
    unsafe { libc::kill(child.cast_signed(), libc::SIGKILL) };
}

/// Waits for an exclusive lock, which lasts until the file is closed.
pub fn lock(file: &File) -> io::Result<()> {
    // SAFETY: the descriptor is open.
    checked(unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX) }).map(drop)
}

/// Opens an entry of `folder` for reading. Fails on a symbolic link, and does not wait on a FIFO.
pub fn open_in(folder: &File, name: &OsStr) -> io::Result<File> {
    let (name, flags) = (c_name(name)?, libc::O_RDONLY | libc::O_NOFOLLOW | libc::O_NONBLOCK | libc::O_CLOEXEC);
    // SAFETY: the name outlives the call, and nothing else owns the new descriptor.
    unsafe { Ok(File::from_raw_fd(checked(libc::openat(folder.as_raw_fd(), name.as_ptr(), flags))?)) }
}

pub fn make_folder_in(folder: &File, name: &OsStr) -> io::Result<()> {
    let name = c_name(name)?;
    // SAFETY: the name outlives the call.
    checked(unsafe { libc::mkdirat(folder.as_raw_fd(), name.as_ptr(), 0o700) }).map(drop)
}

/// Creates an entry of `folder` that only the user can read. Never follows a link or overwrites.
pub fn create_in(folder: &File, name: &OsStr) -> io::Result<File> {
    let (name, flags) = (c_name(name)?, libc::O_WRONLY | libc::O_CREAT | libc::O_EXCL | libc::O_CLOEXEC);
    // SAFETY: the name outlives the call, and nothing else owns the new descriptor.
    unsafe { Ok(File::from_raw_fd(checked(libc::openat(folder.as_raw_fd(), name.as_ptr(), flags, 0o600))?)) }
}

pub fn remove_in(folder: &File, name: &OsStr) -> io::Result<()> {
    let name = c_name(name)?;
    // SAFETY: the name outlives the call.
    checked(unsafe { libc::unlinkat(folder.as_raw_fd(), name.as_ptr(), 0) }).map(drop)
}

/// Moves `from`, which is in `at` or else a path, into `folder`. Fails with `AlreadyExists` if the name is taken.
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
        // NFS and some others cannot look and move in one step.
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

/// As `lock`, but false at once if another process has it.
pub fn try_lock(file: &File) -> io::Result<bool> {
    // SAFETY: the descriptor is open.
    match checked(unsafe { libc::flock(file.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) }) {
        Err(cause) if cause.kind() == io::ErrorKind::WouldBlock => Ok(false),
        outcome => outcome.map(|_| true),
    }
}

/// Leaves the starter's terminal, and closes descriptors inherited from it: a script may be waiting for a pipe or a
/// lock among them. Call it before the process opens anything.
pub fn detach() -> io::Result<()> {
    let open = std::fs::read_dir("/dev/fd")?.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
    for descriptor in open.filter(|&descriptor| descriptor > libc::STDERR_FILENO).collect::<Vec<_>>() {
        // SAFETY: nothing in this process owns it.
        unsafe { libc::close(descriptor) };
    }
    // SAFETY: takes nothing. It fails only for a process that leads its group already.
    unsafe { libc::setsid() };
    Ok(())
}

/// Raises the limit on open files to `wanted`, or as near to it as is permitted.
pub fn allow_descriptors(wanted: u32) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` outlives both calls.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(wanted.into()));
            libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        }
    }
}
