//! What a tab keeps when we lose our hold on it and get it back.

use super::emulation::TabEmulation;
use crate::page::Tab;
use crate::page::script::element::RefNumbers;

pub struct SavedTabState {
    /// So that a ref from before is refused, and never means another element.
    refs: RefNumbers,
    emulation: TabEmulation,
    ours: bool,
}

impl Tab {
    pub fn bequeath(&self) -> SavedTabState {
        self.update(|state| {
            state.refs.forget_document();
            let (refs, emulation) = (std::mem::take(&mut state.refs), std::mem::take(&mut state.emulation));
            SavedTabState { refs, emulation, ours: state.ours }
        })
    }

    /// Call it before anything has read the tab.
    pub fn inherit(&self, SavedTabState { refs, emulation, ours }: SavedTabState) {
        self.update(|state| {
            (state.refs, state.emulation) = (refs, emulation);
            state.targets.values().for_each(|target| self.replay_emulation(state, target));
        });
        if ours {
            self.make_ours();
        }
    }
}
