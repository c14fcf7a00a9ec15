//! The state that a tab keeps when we are disconnected from it and attach again.

use super::emulation::TabEmulation;
use crate::page::Tab;
use crate::page::script::element::RefNumbers;

pub struct SavedTabState {
    /// Kept so that an old ref is refused, and never points to another element.
    refs: RefNumbers,
    emulation: TabEmulation,
    ours: bool,
}

impl Tab {
    pub fn save_state(&self) -> SavedTabState {
        self.update(|state| {
            state.refs.forget_document();
            let (refs, emulation) = (std::mem::take(&mut state.refs), std::mem::take(&mut state.emulation));
            SavedTabState { refs, emulation, ours: state.ours }
        })
    }

    /// Call it before anything has read the tab.
    pub fn restore_state(&self, SavedTabState { refs, emulation, ours }: SavedTabState) {
        self.update(|state| {
            (state.refs, state.emulation) = (refs, emulation);
            state.targets.values().for_each(|target| self.replay_emulation(state, target));
        });
        if ours {
            self.make_ours();
        }
    }
}
