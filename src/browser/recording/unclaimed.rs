//! Lists the recordings that were saved before anyone stopped them, so that a later `stop` of their kind can return
//! them. The list is on disk, so it survives the daemon.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Kind;
use crate::api::{Failure, Result, SavedRecording};
use crate::browser::AgentSession;
use crate::host::folders::write_atomically;
use crate::host::home::Home;

/// Beyond this, the oldest entry is dropped from the list. Its file is kept.
const MOST_LISTED: usize = 64;

/// Who may claim a recording.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Key {
    profile: String,
    session: Option<String>,
    pub(super) kind: Kind,
}

impl Key {
    pub fn new(profile: &str, session: Option<&AgentSession>, kind: Kind) -> Self {
        Self { profile: profile.into(), session: session.map(|session| session.name.clone()), kind }
    }
}

#[derive(Serialize, Deserialize)]
struct Entry {
    key: Key,
    saved: SavedRecording,
}

/// `why` completes the sentence "the recording ended when …".
pub(super) fn add(home: &Home, key: Key, mut saved: SavedRecording, when: SystemTime, why: &str) -> Result<()> {
    let when = humantime::format_rfc3339_seconds(when);
    let more = saved.note.map(|note| format!("; {note}")).unwrap_or_default();
    saved.note = Some(format!("the recording ended at {when}, when {why}{more}"));
    let mut entries = read(home);
    entries.retain(|entry| entry.key != key);
    entries.drain(..entries.len().saturating_sub(MOST_LISTED - 1));
    entries.push(Entry { key, saved });
    write(home, &entries)
}

/// Removes the recording from the list, and returns it unless the user has deleted its file.
pub fn claim(home: &Home, key: &Key) -> Result<Option<SavedRecording>> {
    let mut entries = read(home);
    let Some(entry) = entries.extract_if(.., |entry| entry.key == *key).next() else { return Ok(None) };
    write(home, &entries).map(|()| Some(entry.saved).filter(|saved| saved.path.exists()))
}

pub fn paths(home: &Home) -> Vec<PathBuf> {
    read(home).into_iter().map(|entry| entry.saved.path).collect()
}

fn read(home: &Home) -> Vec<Entry> {
    std::fs::read(home.unclaimed_file()).ok().and_then(|json| serde_json::from_slice(&json).ok()).unwrap_or_default()
}

fn write(home: &Home, entries: &[Entry]) -> Result<()> {
    let json = serde_json::to_vec(entries).map_err(Failure::while_trying("list the saved recordings"))?;
    write_atomically(&home.unclaimed_file(), &json)
}
