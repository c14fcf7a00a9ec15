//! This machine: folders, the config file, the log and name resolution. Knows nothing of browsers.

pub mod certificates;
pub mod config_file;
pub mod folders;
pub mod home;
pub mod log;
pub mod media;
pub mod net;
pub mod policy_checker;
pub mod pruning;
pub mod random;
pub mod route;
pub mod safe_paths;
pub mod saving;
pub mod secret_store;
pub mod session_names;
pub mod upstream;
pub mod user_file;

/// An environment variable; a blank one counts as unset.
pub fn env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.trim().is_empty())
}

/// Milliseconds since 1970, as JavaScript counts time.
pub fn epoch_ms() -> u128 {
    std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis()
}

/// Runs `work` on a single-threaded runtime, and drops any tasks that it leaves.
pub fn block_on<T>(work: impl Future<Output = T>) -> crate::api::Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let runtime = runtime.map_err(crate::api::Failure::while_trying("start the async runtime"))?;
    let outcome = runtime.block_on(work);
    // A name lookup in progress cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    Ok(outcome)
}
