//! Annotations that a person has not saved yet, kept for the next view if theirs closes. No agent sees them.

use std::collections::VecDeque;
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::sync::Locked;

/// A view has one at a time.
const KEPT: usize = 8;

/// Only the view's page reads `scene` and `work`.
#[derive(Serialize, Deserialize)]
pub struct Draft {
    id: String,
    /// The frozen picture, which is null in a message if it has not changed.
    scene: Value,
    work: Value,
}

/// Newest first.
#[derive(Default)]
pub struct Drafts(Mutex<VecDeque<Draft>>);

impl Drafts {
    /// Returns false if it came without its scene, and that is not here either.
    pub(super) fn keep(&self, mut draft: Draft) -> bool {
        let earlier = self.take(&draft.id);
        if draft.scene.is_null() {
            let Some(earlier) = earlier else { return false };
            draft.scene = earlier.scene;
        }
        let mut drafts = self.0.locked();
        drafts.push_front(draft);
        drafts.truncate(KEPT);
        true
    }

    pub(super) fn take(&self, id: &str) -> Option<Draft> {
        let mut drafts = self.0.locked();
        let at = drafts.iter().position(|draft| draft.id == id)?;
        drafts.remove(at)
    }

    pub(super) fn newest(&self) -> Value {
        json!(self.0.locked().front())
    }
}
