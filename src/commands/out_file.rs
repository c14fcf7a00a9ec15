//! `--out` for a file that the daemon makes: a picture, a PDF or a video.

use std::path::{Path, PathBuf};

use data_encoding::BASE64;

use super::{Context, OwnFiles};
use crate::api::{Failure, Result};

pub struct OutFile<'a> {
    name: Option<String>,
    /// Without these, as in a flow, the daemon saves the file in a folder that the user allowed.
    own_files: Option<&'a dyn OwnFiles>,
    cx: &'a Context<'a>,
}

impl<'a> OutFile<'a> {
    pub fn new(cx: &'a Context, name: Option<String>) -> Result<Self> {
        if name.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(Failure::invalid("the name after --out is empty"));
        }
        Ok(Self { own_files: cx.surroundings.own_files().filter(|_| name.is_some()), name, cx })
    }

    /// The request's `path`.
    pub fn for_daemon(&self) -> Option<String> {
        self.name.clone().filter(|_| self.own_files.is_none())
    }

    /// Whether this process writes the file.
    pub fn is_ours(&self) -> bool {
        self.own_files.is_some()
    }

    /// Whether the file has to come in the reply.
    pub fn is_far(&self) -> bool {
        self.own_files.is_some_and(|files| !files.shares_disk_with_daemon())
    }

    /// Moves the daemon's file if it is ours to write, and changes the reply's members to match.
    pub fn receive(&self, path: &mut PathBuf, moved_aside: &mut Option<PathBuf>, base64: Option<String>) -> Result<()> {
        let (Some(files), Some(name)) = (self.own_files, &self.name) else { return Ok(()) };
        let write = || {
            let content = match base64 {
                Some(text) => BASE64.decode(text.as_bytes()).map_err(Failure::while_trying("decode the file"))?,
                None if self.is_far() => return Err(Failure::failed("the server did not send the file")),
                None => files.read_bytes(path, u64::MAX)?,
            };
            files.make_folders_for(Path::new(name));
            self.cx.surroundings.save(Path::new(name), &content)
        };
        *moved_aside = write().map_err(|failure| failure.noting(format!("the file is at {}", path.display())))?;
        if !self.is_far() {
            files.remove_daemons_copy(path, Path::new(name));
        }
        *path = self.cx.surroundings.absolute(name)?;
        Ok(())
    }
}
