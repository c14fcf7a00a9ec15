//! This process and its children.

use std::ffi::OsString;
use std::io;
use std::path::Path;

use tokio::process::{Child, Command};

/// Starts a child in a group of its own, which `kill_group` can end as a whole.
///
/// Ctrl-C in the terminal does not reach that group, so we get to close the child cleanly.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Kills a child from `spawn_group`, and the processes that it started.
pub fn kill_group(child: u32) {
    // SAFETY: takes only numbers.
    unsafe { libc::killpg(child.cast_signed(), libc::SIGKILL) };
}

/// Kills a child of ours that has not been waited for.
pub fn kill(child: u32) {
    // SAFETY: takes only numbers.
    unsafe { libc::kill(child.cast_signed(), libc::SIGKILL) };
}

/// A `PATH` for a child: `folder`, and then ours. `None` if the folder's name cannot be part of a `PATH`.
pub fn search_path_starting_with(folder: &Path) -> Option<OsString> {
    let ours = std::env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    std::env::join_paths(std::iter::once(folder.to_owned()).chain(std::env::split_paths(&ours))).ok()
}

/// Leaves the parent's terminal, and closes the files inherited from the parent, since a script may be waiting for a
/// pipe or a lock among them. Call it before the process opens anything.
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
pub fn raise_open_file_limit(wanted: u32) {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` outlives both calls.
    unsafe {
        if libc::getrlimit(libc::RLIMIT_NOFILE, &mut limit) == 0 {
            limit.rlim_cur = limit.rlim_cur.max(limit.rlim_max.min(wanted.into()));
            libc::setrlimit(libc::RLIMIT_NOFILE, &limit);
        }
    }
}

/// How many files and sockets this process may have open.
pub fn open_file_limit() -> usize {
    // SAFETY: takes only a number.
    usize::try_from(unsafe { libc::sysconf(libc::_SC_OPEN_MAX) }).unwrap_or(usize::MAX)
}
