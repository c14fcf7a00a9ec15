//! Readies a profile's data folder for a launch: its lock, and its preferences.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use tokio::net::UnixStream;
use tokio::time::sleep;

use crate::api::{Failure, Result};
use crate::config::{Document, section_mut};
use crate::host::folders::{make_private, write_atomically};
use crate::host::os;
use crate::runtime::deadline::Deadline;

/// The browser of a daemon that was killed needs a moment to save and leave.
const PREDECESSOR_TIME: Duration = Duration::from_secs(15);
/// It is no child of ours, so there is no event to wait on.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const SINGLETON_FILES: [&str; 3] = ["SingletonLock", "SingletonSocket", "SingletonCookie"];
const TAB_LISTS: [&str; 2] = ["Sessions", "Sessions_Encrypted"];
const DATABASE_LOCKS: [&str; 2] = ["Default/LOCK", "Default/Local Storage/leveldb/LOCK"];

pub async fn prepare(folder: &Path, downloads: &Path) -> Result<()> {
    make_private(&folder.join("Default"))?;
    wait_until_free(folder).await?;
    // Chromium clears a dead lock itself only if the host name is its own, which a new container's is not.
    for name in SINGLETON_FILES {
        let _ = fs::remove_file(folder.join(name));
    }
    // Through a proxy, all sites share a smaller pool of connections. This is the most that the browser takes.
    merge(&folder.join("Local State"), &[(&["net"], "max_connections_per_proxy", 256.into())])?;
    // On macOS a browser with no window keeps its cookies anyway, and takes an edit of that setting for tampering.
    if !cfg!(target_os = "macos") {
        keep_sign_ins(&folder.join("Default"))?;
    }
    set_preferences(&folder.join("Default/Preferences"), downloads)
}

/// Closing the last tab deletes the cookies that have no expiry, unless the browser is set to continue where it left off.
/// It would then load its earlier tabs again too, so it is left no list of those.
fn keep_sign_ins(profile: &Path) -> Result<()> {
    for name in TAB_LISTS {
        let _ = fs::remove_dir_all(profile.join(name));
    }
    merge(&profile.join("Preferences"), &[(&["session"], "restore_on_startup", 1.into())])
}

pub async fn wait_until_free(folder: &Path) -> Result<()> {
    let freed = async {
        while is_in_use(folder).await {
            sleep(POLL_INTERVAL).await;
        }
    };
    Deadline::after(PREDECESSOR_TIME).within(freed).await.ok_or_else(|| {
        let owner = fs::read_link(folder.join("SingletonLock")).map(|owner| format!(" ({})", owner.display()));
        let (folder, owner) = (folder.display(), owner.unwrap_or_default());
        Failure::conflict(format!("{folder} is in use by another browser{owner}"))
            .advice("close it, or use another profile")
    })
}

/// A host name and a process id prove nothing. A listening socket or a held database lock does.
async fn is_in_use(folder: &Path) -> bool {
    let connected = UnixStream::connect(fs::read_link(folder.join("SingletonSocket")).unwrap_or_default()).await;
    connected.map_or_else(|cause| cause.kind() == ErrorKind::WouldBlock, |_| true)
        || DATABASE_LOCKS.iter().flat_map(|name| File::open(folder.join(name))).any(|file| os::is_record_locked(&file))
}

fn set_preferences(path: &Path, downloads: &Path) -> Result<()> {
    let wanted: [(&[&str], &str, Value); 7] = [
        (&["download"], "default_directory", downloads.to_string_lossy().into()),
        (&["download"], "prompt_for_download", false.into()),
        (&["profile"], "exit_type", "Normal".into()),
        // Prediction would resolve and preconnect to hosts that no page asked for.
        (&["net"], "network_prediction_options", 2.into()),
        // The password manager's bubbles and warnings take input away from the page.
        (&[], "credentials_enable_service", false.into()),
        (&["profile"], "password_manager_leak_detection", false.into()),
        (&["signin"], "allowed_on_next_startup", false.into()),
    ];
    merge(path, &wanted)
}

/// Sets each key of its section, in one of the browser's files of settings.
fn merge(path: &Path, wanted: &[(&[&str], &str, Value)]) -> Result<()> {
    let mut preferences = match fs::read(path).map(|content| serde_json::from_slice(&content)) {
        Ok(Ok(preferences)) => preferences,
        // Chromium knows best what to do with a file that we cannot read.
        Ok(Err(_)) => return Ok(()),
        Err(_) => Document::new(),
    };
    let mut changed = false;
    for (section, key, value) in wanted {
        changed |= section_mut(&mut preferences, section).insert((*key).into(), value.clone()).as_ref() != Some(value);
    }
    if changed { write_atomically(path, Value::Object(preferences).to_string().as_bytes()) } else { Ok(()) }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;
    use std::os::unix::net::UnixListener;

    use super::*;
    use crate::host::home::ScratchHome;

    #[tokio::test]
    async fn a_lock_is_live_only_while_its_socket_listens() {
        let scratch = ScratchHome::new();
        let folder = scratch.0.root();
        symlink("elsewhere-1", folder.join("SingletonLock")).unwrap();
        symlink(folder.join("socket"), folder.join("SingletonSocket")).unwrap();
        assert!(!is_in_use(folder).await);
        let _owner = UnixListener::bind(folder.join("socket")).unwrap();
        assert!(is_in_use(folder).await);
    }

    #[test]
    fn the_users_own_preferences_are_kept() {
        let scratch = ScratchHome::new();
        let path = scratch.0.root().join("Preferences");
        fs::write(&path, r#"{"profile": {"name": "Work", "exit_type": "Crashed"}}"#).unwrap();
        set_preferences(&path, Path::new("/downloads")).unwrap();
        let saved: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        assert_eq!([&saved["profile"]["name"], &saved["profile"]["exit_type"]], ["Work", "Normal"]);
    }
}
