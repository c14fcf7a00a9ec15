//! Which pages and origins have met a caller's script or a secret. What outlives our connection is kept in a file.

use std::collections::HashMap;
use std::io::{self, Write};
use std::path::PathBuf;
use std::{fs, mem};

use serde::{Deserialize, Serialize};

use super::ContextId;
use super::workers::Workers;
use crate::cdp::protocol::network::LoaderId;
use crate::cdp::protocol::target::TargetId;
use crate::host::home::Home;
use crate::host::{folders, log};
use crate::os;
use crate::page::Ownership;

/// With more, the oldest is dropped, and every origin that is not listed is then treated as scripted.
const MOST_ORIGINS: usize = 2000;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    Script,
    Secret,
}

/// Says that a tab's page, in its frames of one origin, has met a script or a secret. It holds whenever the tab shows
/// that page, so also after a return from the back/forward cache.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Mark {
    pub tab: TargetId,
    /// It stays the same through `document.write` and a `javascript:` URL.
    pub page: LoaderId,
    pub origin: String,
    pub kind: Kind,
    /// A popup's first page hands its window, with all listeners, on to a next page of the same origin.
    pub is_blank_popup: bool,
}

/// An origin in which a caller's script has run, and may have left a worker.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Scripted {
    #[serde(skip)]
    pub context: ContextId,
    pub origin: String,
    /// What the site had before the first script. Nothing, if we don't know.
    pub before: Workers,
    /// The top-level origins under which its workers have since been removed. Each has storage of its own.
    pub cleared_under: Vec<String>,
    /// A secret was refused, and the next reload is to remove the workers.
    #[serde(skip)]
    pub wants_freshening: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Ledger {
    pub marks: Vec<Mark>,
    origins: Vec<Scripted>,
    has_forgotten: bool,
    /// For each popup that can reach its opener, the tab that began their family.
    #[serde(skip)]
    pub families: HashMap<TargetId, TargetId>,
    /// The id and the text of the password that a person is typing.
    #[serde(skip)]
    pub draft: Option<(String, String)>,
    #[serde(skip)]
    path: PathBuf,
    /// The browser's pages outlive our connection, and it may have a back/forward cache.
    #[serde(skip)]
    pub is_attached: bool,
}

impl Ledger {
    pub fn load(home: &Home, ownership: Ownership, profile: &str) -> Self {
        let is_attached = ownership == Ownership::Attached;
        let path = match is_attached {
            true => home.root().join("scripted").join(format!("{profile}.json")),
            false => home.user_data_dir(profile).join("tabhand-scripted.json"),
        };
        let stored = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Self::default()),
            read => read.ok().and_then(|json| serde_json::from_slice(&json).ok()),
        };
        Self { path, is_attached, ..stored.unwrap_or(Self { has_forgotten: true, ..Self::default() }) }
    }

    pub fn scripted(&mut self, context: &ContextId, origin: &str) -> Option<&mut Scripted> {
        let known = self.origins.iter().position(|it| it.context == *context && it.origin == origin);
        match known {
            Some(place) => self.origins.get_mut(place),
            None if self.has_forgotten => Some(self.add(context, origin)),
            None => None,
        }
    }

    /// Returns whether the origin was free of scripts until now.
    pub fn note_script(&mut self, context: &ContextId, origin: &str) -> bool {
        match self.scripted(context, origin) {
            Some(known) => !mem::take(&mut known.cleared_under).is_empty(),
            None => {
                self.add(context, origin);
                true
            }
        }
    }

    fn add(&mut self, context: &ContextId, origin: &str) -> &mut Scripted {
        if self.origins.len() >= MOST_ORIGINS {
            self.origins.remove(0);
            self.has_forgotten = true;
        }
        self.origins.push(Scripted { context: context.clone(), origin: origin.to_owned(), ..Scripted::default() });
        let last = self.origins.len() - 1;
        &mut self.origins[last]
    }

    /// It does not wait for the disk, as a script is waiting for it. A file that a power cut spoils is the safe case.
    pub fn save(&self) {
        let lasting = Self {
            marks: if self.is_attached { self.marks.clone() } else { Vec::new() },
            origins: self.origins.iter().filter(|it| it.context.is_none()).cloned().collect(),
            has_forgotten: self.has_forgotten,
            ..Self::default()
        };
        let write = || -> io::Result<()> {
            self.path.parent().map_or(Ok(()), folders::make_private).map_err(io::Error::other)?;
            let draft = self.path.with_extension("tmp");
            fs::remove_file(&draft).ok();
            os::create_private(&draft)?.write_all(&serde_json::to_vec(&lasting)?)?;
            fs::rename(draft, &self.path)
        };
        if let Err(cause) = write() {
            log::warn(format_args!("could not write {}: {cause}", self.path.display()));
        }
    }
}
