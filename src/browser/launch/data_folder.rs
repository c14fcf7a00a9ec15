//! Prepares a profile's data folder for a launch: waits for its lock, and sets our preferences.

use std::fs;
use std::path::Path;
use std::time::Duration;

use serde_json::Value;
use tokio::time::sleep;

use crate::api::{Failure, Result};
use crate::config::{Document, section_mut};
use crate::host::folders::{make_private, write_atomically};
use crate::os;
use crate::runtime::deadline::Deadline;

/// The browser of a daemon that was killed needs a moment to save and exit.
const LOCK_WAIT_LIMIT: Duration = Duration::from_secs(15);
/// That browser is not our child, so there is no event to wait on.
const POLL_INTERVAL: Duration = Duration::from_millis(100);
const TAB_LISTS: [&str; 2] = ["Sessions", "Sessions_Encrypted"];

pub async fn prepare(folder: &Path, downloads: &Path, certificates: &[String]) -> Result<()> {
    make_private(&folder.join("Default"))?;
    wait_until_free(folder).await?;
    os::remove_browser_lock(folder);
    // Through a proxy, all sites share a smaller pool of connections. This is the most that the browser takes.
    merge(&folder.join("Local State"), &[(&["net"], "max_connections_per_proxy", 256.into())])?;
    // On macOS this is not needed, and the browser would treat the changed setting as tampering.
    if !os::BROWSER_KEEPS_SESSION_COOKIES {
        keep_sign_ins(&folder.join("Default"))?;
    }
    set_preferences(&folder.join("Default/Preferences"), downloads, certificates)
}

/// Closing the last tab deletes the cookies that have no expiry, unless the browser is set to restore its last session.
/// That setting would also reopen the old tabs, so we delete its lists of them.
fn keep_sign_ins(profile: &Path) -> Result<()> {
    for name in TAB_LISTS {
        let _ = fs::remove_dir_all(profile.join(name));
    }
    merge(&profile.join("Preferences"), &[(&["session"], "restore_on_startup", 1.into())])
}

pub async fn wait_until_free(folder: &Path) -> Result<()> {
    let freed = async {
        while os::is_browser_lock_held(folder).await {
            sleep(POLL_INTERVAL).await;
        }
    };
    Deadline::after(LOCK_WAIT_LIMIT).within(freed).await.ok_or_else(|| {
        let owner = os::browser_lock_owner(folder).map(|owner| format!(" ({owner})"));
        let (folder, owner) = (folder.display(), owner.unwrap_or_default());
        Failure::conflict(format!("{folder} is in use by another browser{owner}"))
            .advice("close it, or use another profile")
    })
}

fn set_preferences(path: &Path, downloads: &Path, certificates: &[String]) -> Result<()> {
    let wanted: [(&[&str], &str, Value); 9] = [
        // The browser verifies a chain up to these in full. Its flag for trusting a key takes any chain that merely has
        // that key in it, and for any host.
        (&["certificates"], "ca_certificates", certificates.into()),
        // Otherwise a caller could click through the warning, and send the site's cookies to whoever answered.
        (&["ssl"], "error_override_allowed", false.into()),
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

/// Sets each `(section, key, value)` in one of the browser's JSON settings files.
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
    use super::*;
    use crate::host::home::ScratchHome;

    #[test]
    fn the_users_own_preferences_are_kept() {
        let scratch = ScratchHome::new();
        let path = scratch.0.root().join("Preferences");
        fs::write(&path, r#"{"profile": {"name": "Work", "exit_type": "Crashed"}}"#).unwrap();
        set_preferences(&path, Path::new("/downloads"), &[]).unwrap();
        let saved: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        assert_eq!([&saved["profile"]["name"], &saved["profile"]["exit_type"]], ["Work", "Normal"]);
    }
}
