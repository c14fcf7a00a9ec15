//! The folder that a running recording is written to, with secrets masked. If the daemon is killed, the next one can
//! still save the recording from it.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::unclaimed::Key;
use crate::api::{Failure, Result};
use crate::host::folders::{children, make_private};
use crate::host::home::Home;
use crate::host::random;
use crate::os;

const KEY_FILE: &str = "key.json";

/// The folder stays until `discard`, so a recording that could not be saved can be tried again.
#[derive(Clone)]
pub struct Draft(PathBuf);

impl Draft {
    pub(super) fn begin(home: &Home, key: &Key) -> Result<Self> {
        let draft = Self(home.unfinished_dir().join(random::uuid()));
        make_private(&draft.0)?;
        let written = serde_json::to_vec(key).map_err(io::Error::from).and_then(|json| draft.append(KEY_FILE, &json));
        written.map(|()| draft).map_err(Failure::while_trying("begin the recording"))
    }

    pub(super) fn all(home: &Home) -> Vec<Self> {
        children(&home.unfinished_dir()).map(Self).collect()
    }

    /// `None` for the Playwright sidecar's working folder, which has the same parent folder.
    pub(super) fn key(&self) -> Option<Key> {
        serde_json::from_slice(&self.read(KEY_FILE).ok()?).ok()
    }

    pub(super) fn last_written(&self) -> SystemTime {
        let modified = children(&self.0).filter_map(|file| file.metadata().ok()?.modified().ok());
        modified.max().unwrap_or_else(SystemTime::now)
    }

    pub fn append(&self, name: &str, bytes: &[u8]) -> io::Result<()> {
        os::append_private(&self.path_of(name))?.write_all(bytes)
    }

    pub fn read(&self, name: &str) -> io::Result<Vec<u8>> {
        fs::read(self.path_of(name))
    }

    pub(super) fn copy(&self, name: &str, to: &Path) -> io::Result<()> {
        fs::copy(self.path_of(name), to).map(drop)
    }

    /// Leaves out an incomplete last line, which a killed daemon may have written.
    pub fn read_lines(&self, name: &str) -> io::Result<String> {
        let mut bytes = match self.read(name) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Vec::new(),
            read => read?,
        };
        bytes.truncate(bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |last| last + 1));
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }

    /// A new path in this folder for the finished file.
    pub fn outcome(&self) -> PathBuf {
        self.0.join(random::uuid())
    }

    pub fn discard(&self) {
        let _ = fs::remove_dir_all(&self.0);
    }

    /// Uses only the last part of `name`, so that no file ends up outside the folder.
    fn path_of(&self, name: &str) -> PathBuf {
        self.0.join(Path::new(name).file_name().unwrap_or_default())
    }
}
