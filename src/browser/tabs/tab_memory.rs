//! What a profile remembers of its tabs from one connection to the next.

use std::collections::VecDeque;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use super::handles::Owner;
use crate::browser::profiles::carried_settings::CarriedSettings;
use crate::cdp::protocol::target::TargetId;
use crate::page::SavedTabState;
use crate::runtime::sync::Locked;

/// We cannot tell a closed tab from one that may be shared again, so the oldest are forgotten.
const MOST_ABSENT: usize = 1024;

#[derive(Default)]
pub struct TabMemory {
    last_number: AtomicU32,
    absent: Mutex<VecDeque<AbsentTab>>,
    pub carried_settings: CarriedSettings,
    /// The current tab of requests that name no session.
    pub current: Mutex<Option<TargetId>>,
}

/// A tab that the extension stopped sharing. It may come back, if the user shares it again or the extension reconnects.
pub struct AbsentTab {
    pub target_id: TargetId,
    pub number: u32,
    pub label: Option<String>,
    pub owner: Owner,
    pub saved_state: SavedTabState,
}

impl TabMemory {
    /// Numbers are never reused, even after the browser restarts.
    pub fn next_number(&self) -> u32 {
        self.last_number.fetch_add(1, Ordering::Relaxed) + 1
    }

    pub fn keep(&self, tab: AbsentTab) {
        let mut absent = self.absent.locked();
        if absent.len() == MOST_ABSENT {
            absent.pop_front();
        }
        absent.push_back(tab);
    }

    pub fn free_label(&self, label: &str, owner: Option<&str>) {
        let is_owners = |tab: &&mut AbsentTab| tab.owner.as_ref().map(|owner| owner.name.as_str()) == owner;
        for tab in self.absent.locked().iter_mut().filter(is_owners) {
            tab.label.take_if(|old| old == label);
        }
    }

    pub fn take(&self, target: &TargetId) -> Option<AbsentTab> {
        let mut absent = self.absent.locked();
        let index = absent.iter().position(|tab| tab.target_id == *target)?;
        absent.remove(index)
    }
}
