//! What a profile remembers of its tabs from one connection to the next.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use super::handles::Owner;
use super::heritage::Heritage;
use crate::cdp::protocol::target::TargetId;
use crate::page::Legacy;
use crate::sync::Locked;

/// Nothing tells a tab that was closed from one that may come back, so the oldest are forgotten.
const MOST_ABSENT: usize = 1024;

#[derive(Default)]
pub struct Ledger {
    last_number: AtomicU32,
    absent: Mutex<VecDeque<Absent>>,
    pub(super) heritage: Heritage,
    /// For requests that name no session.
    pub(super) current: Mutex<Option<TargetId>>,
}

/// A tab that the extension stopped offering. It may only be unshared for a while, or the connection lost.
pub(super) struct Absent {
    pub target_id: TargetId,
    pub number: u32,
    pub label: Option<String>,
    pub owner: Owner,
    pub legacy: Legacy,
}

impl Ledger {
    /// No number comes back, even after a restart of the browser.
    pub(super) fn next_number(&self) -> u32 {
        self.last_number.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub(super) fn keep(&self, tab: Absent) {
        let mut absent = self.absent.locked();
        if absent.len() == MOST_ABSENT {
            absent.pop_front();
        }
        absent.push_back(tab);
    }

    pub(super) fn free_label(&self, label: &str, owner: Option<&str>) {
        let is_owners = |tab: &&mut Absent| tab.owner.as_ref().map(|owner| owner.name.as_str()) == owner;
        for tab in self.absent.locked().iter_mut().filter(is_owners) {
            tab.label.take_if(|old| old == label);
        }
    }

    pub(super) fn take(&self, target: &TargetId) -> Option<Absent> {
        let mut absent = self.absent.locked();
        let index = absent.iter().position(|tab| tab.target_id == *target)?;
        absent.remove(index)
    }
}
