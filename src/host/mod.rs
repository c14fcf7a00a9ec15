//! This machine: folders, the config file, the log and name resolution. Knows nothing of browsers.

pub mod config_file;
pub mod folders;
pub mod gate;
pub mod guarded;
pub mod home;
pub mod log;
pub mod net;
pub mod os;
pub mod random;

/// An environment variable; a blank one counts as unset.
pub fn env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}
