//! The lock with which Chromium keeps a second browser out of its data folder.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;

use tokio::net::UnixStream;

use super::locks::is_record_locked;

const SINGLETON_FILES: [&str; 3] = ["SingletonLock", "SingletonSocket", "SingletonCookie"];
const DATABASE_LOCKS: [&str; 2] = ["Default/LOCK", "Default/Local Storage/leveldb/LOCK"];

/// Whether a running browser uses the data folder.
///
/// The host name and process id in the lock may come from another container, so we look for a listening socket or a
/// locked database instead.
pub async fn is_browser_lock_held(folder: &Path) -> bool {
    let connected = UnixStream::connect(fs::read_link(folder.join("SingletonSocket")).unwrap_or_default()).await;
    connected.map_or_else(|cause| cause.kind() == ErrorKind::WouldBlock, |_| true)
        || DATABASE_LOCKS.iter().flat_map(|name| File::open(folder.join(name))).any(|file| is_record_locked(&file))
}

/// The browser that the lock names, for use in a message.
pub fn browser_lock_owner(folder: &Path) -> Option<String> {
    fs::read_link(folder.join("SingletonLock")).ok().map(|owner| owner.display().to_string())
}

/// Chromium removes a stale lock itself only if it has this host's name, and each new container has another name.
pub fn remove_browser_lock(folder: &Path) {
    for name in SINGLETON_FILES {
        let _ = fs::remove_file(folder.join(name));
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;
    use std::os::unix::net::UnixListener;

    use super::*;
    use crate::os::testing::ScratchFolder;

    #[tokio::test]
    async fn a_lock_is_held_only_while_its_socket_listens() {
        let ScratchFolder(folder) = &ScratchFolder::new();
        symlink("elsewhere-1", folder.join("SingletonLock")).unwrap();
        symlink(folder.join("socket"), folder.join("SingletonSocket")).unwrap();
        assert!(!is_browser_lock_held(folder).await);
        let _owner = UnixListener::bind(folder.join("socket")).unwrap();
        assert!(is_browser_lock_held(folder).await);
    }
}
