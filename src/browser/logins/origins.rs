//! Which origins may have local storage. CDP has no list of them.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::Mutex;
use std::{fs, io};

use url::Url;

use super::local_storage::SCRATCH_ORIGIN;
use crate::browser::Browser;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::page::Frame;
use crate::formats::logins::{SavedOrigin, web_origin};
use crate::formats::{leveldb, sqlite};
use crate::page::{Ownership, Tab};
use crate::policy::{Host, Pattern};
use crate::runtime::sync::Locked;

const MOST_REMEMBERED: usize = 10_000;
/// Chromium has such a key for each origin with local storage.
const ORIGIN_KEY: &[u8] = b"META:";

/// The origins that each context has shown. The disk lags behind, and has nothing of an isolated context.
#[derive(Default)]
pub struct VisitedOrigins(Mutex<HashMap<Option<BrowserContextId>, BTreeSet<String>>>);

impl VisitedOrigins {
    pub(super) fn add(&self, context: Option<&BrowserContextId>, origin: String) {
        let mut contexts = self.0.locked();
        let origins = contexts.entry(context.cloned()).or_default();
        if origins.len() < MOST_REMEMBERED {
            origins.insert(origin);
        }
    }

    pub fn forget(&self, context: &BrowserContextId) {
        self.0.locked().remove(&Some(context.clone()));
    }
}

impl Browser {
    /// A frame of another site than its tab's has a partition of storage, which a state file has no place for.
    pub(in crate::browser) fn note_origin(&self, tab: &Tab, frame: &Frame) {
        if frame.unreachable_url.is_none()
            && (frame.parent_id.is_none() || tab.read(|state| state.frames.main().site == frame.domain_and_registry))
            && let Some(origin) = web_origin(&frame.url)
        {
            self.visited_origins.add(self.isolated_context(tab).as_ref(), origin);
        }
    }
}

/// Those among `sites`, or all if there are none. Their items are yet to be read.
pub async fn candidates(browser: &Browser, context: Option<&BrowserContextId>, sites: &[Pattern]) -> Vec<SavedOrigin> {
    let mut origins = browser.visited_origins.0.locked().get(&context.cloned()).cloned().unwrap_or_default();
    if context.is_none() {
        let folder = browser.environment.home.user_data_dir(&browser.profile).join("Default");
        origins.extend(tokio::task::spawn_blocking(move || on_disk(&folder)).await.unwrap_or_default());
        origins.remove(SCRATCH_ORIGIN);
    }
    // Someone else's browser has a past that we did not see, on a disk that we may not have.
    if context.is_none() && browser.environment.ownership == Ownership::Attached {
        let tabs = browser.tabs().into_iter().map(|tab| tab.read(|state| state.frames.main().url.clone()));
        let named = sites.iter().flat_map(|site| [format!("https://{site}"), format!("http://{site}")]);
        origins.extend(tabs.chain(named.filter(|url| !url.contains('*'))).filter_map(|url| web_origin(&url)));
    }
    let is_wanted = |origin: &String| {
        let place = Host::and_port_of_str(origin);
        sites.is_empty() || place.is_some_and(|(host, port)| sites.iter().any(|site| site.covers(&host, port)))
    };
    origins.into_iter().filter(is_wanted).map(|origin| SavedOrigin { origin, items: String::new() }).collect()
}

fn on_disk(profile: &Path) -> Vec<String> {
    let mut origins = Vec::new();
    let mut add = |key: &[u8]| {
        // The key of a partition has more after its origin.
        let url = str::from_utf8(key).ok().filter(|key| Url::parse(key).is_ok_and(|url| url.path() == "/"));
        origins.extend(url.and_then(web_origin));
    };
    // The browser may merge its files while we read them.
    let _ = (0..3).find(|_| read_leveldb(&profile.join("Local Storage/leveldb"), &mut add).is_ok());
    // Chromium is moving local storage to SQLite.
    for file in ["LocalStorage-wal", "LocalStorage"].iter().flat_map(|name| fs::read(profile.join(name))) {
        sqlite::blobs_in_index(&file, b"http", &mut add);
    }
    origins
}

fn read_leveldb(folder: &Path, found: &mut dyn FnMut(&[u8])) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("log") => leveldb::keys_in_log(&fs::read(path)?, ORIGIN_KEY, found),
            Some("ldb") => _ = leveldb::keys_in_table(&fs::read(path)?, ORIGIN_KEY, found),
            _ => {}
        }
    }
    Ok(())
}
