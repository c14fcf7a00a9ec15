//! Linux and macOS.

pub mod browser_lock;
pub mod browser_places;
pub mod browser_process;
pub mod desktop;
pub mod files;
pub mod folders;
pub mod local_socket;
pub mod locks;
pub mod private_files;
pub mod processes;
pub mod signals;
pub mod tcp_owner;
pub mod terminal;
#[cfg(test)]
pub mod testing;

use std::io;

const PRIVATE_FILE: u32 = 0o600;
const PRIVATE_FOLDER: u32 = 0o700;

/// Turns the negative result of a system call into its error.
fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn user_id() -> u32 {
    // SAFETY: takes nothing and cannot fail.
    unsafe { libc::geteuid() }
}
