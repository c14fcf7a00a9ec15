//! Carries a profile's settings, such as headers and offline mode, from a lost browser to its replacement.

use std::sync::{Arc, Mutex, Weak};

use crate::browser::AgentSession;
use crate::page::Environment;
use crate::runtime::sync::Locked;

/// The latest environment of the profile, and that of each of its isolated sessions.
#[derive(Default)]
pub struct Heritage(Mutex<Vec<Holder>>);

struct Holder {
    session: Option<Weak<AgentSession>>,
    environment: Arc<Environment>,
}

impl Heritage {
    /// Moves the settings of `session`, or of the profile, to `next`. Call it before `next` has a tab, so that no
    /// request goes out without them.
    pub fn pass_to(&self, heir: &Arc<Environment>, session: Option<&Arc<AgentSession>>) {
        let mut holders = self.0.locked();
        holders.retain(|holder| holder.session.as_ref().is_none_or(|session| session.strong_count() > 0));
        let is_forerunner = |holder: &mut Holder| holder.session.as_ref().map(Weak::as_ptr) == session.map(Arc::as_ptr);
        for forerunner in holders.extract_if(.., is_forerunner) {
            *heir.emulation.locked() = std::mem::take(&mut forerunner.environment.emulation.locked());
        }
        holders.push(Holder { session: session.map(Arc::downgrade), environment: Arc::clone(heir) });
    }

    /// For a browser that was stopped on purpose.
    pub fn forget(&self) {
        self.0.locked().clear();
    }

    /// Whether a setting restricts or changes requests. The daemon then stays running, as its exit would lose it.
    pub fn is_worth_keeping(&self) -> bool {
        self.0.locked().iter().any(|holder| holder.environment.emulation.locked().bears_on_requests())
    }
}
