//! Carries a profile's settings, such as headers and offline mode, from a lost browser to its replacement.

use std::sync::{Arc, Mutex, Weak};

use crate::browser::AgentSession;
use crate::page::Environment;
use crate::runtime::sync::Locked;

/// The latest environment of the profile, and that of each of its isolated sessions.
#[derive(Default)]
pub struct CarriedSettings(Mutex<Vec<Entry>>);

struct Entry {
    session: Option<Weak<AgentSession>>,
    environment: Arc<Environment>,
}

impl CarriedSettings {
    /// Moves the settings of `session`, or of the profile, to `next`. Call it before `next` has a tab, so that no
    /// request goes out without them.
    pub fn move_to(&self, next: &Arc<Environment>, session: Option<&Arc<AgentSession>>) {
        let mut entries = self.0.locked();
        entries.retain(|entry| entry.session.as_ref().is_none_or(|session| session.strong_count() > 0));
        let is_previous = |entry: &mut Entry| entry.session.as_ref().map(Weak::as_ptr) == session.map(Arc::as_ptr);
        for previous in entries.extract_if(.., is_previous) {
            *next.emulation.locked() = std::mem::take(&mut previous.environment.emulation.locked());
        }
        entries.push(Entry { session: session.map(Arc::downgrade), environment: Arc::clone(next) });
    }

    /// For a browser that was stopped on purpose.
    pub fn forget(&self) {
        self.0.locked().clear();
    }

    /// Whether a setting restricts or changes requests. The daemon then stays running, as its exit would lose it.
    pub fn affects_requests(&self) -> bool {
        self.0.locked().iter().any(|entry| entry.environment.emulation.locked().affects_requests())
    }
}
