//! Earlier snapshots of a document, against which `[new]` marks and diffs are made.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Options, Outline};
use crate::api::values::refs::Ref;

/// The oldest are dropped first. Outlines are large, so fewer of them are kept.
const MAX_BASELINES: usize = 32;
const MAX_OUTLINES: usize = 8;

/// The part of a page that a snapshot is of; by default, all of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    pub reference: Option<Ref>,
    pub selector: Option<String>,
    pub frame: Option<String>,
}

pub struct Baseline {
    pub session: Option<String>,
    pub subject: Subject,
    pub options: Options,
    pub max_chars: Option<usize>,
    /// Each frame that was read, with a number that changes with its document.
    pub documents: Vec<(String, Option<u32>)>,
    /// Whether `outline` has nothing but controls.
    pub controls_only: bool,
    pub outline: Option<Arc<Outline>>,
    pub refs: HashSet<Ref>,
}

#[derive(Default)]
pub struct Baselines(Vec<Baseline>);

impl Baseline {
    fn has_subject_of(&self, other: &Self) -> bool {
        (&self.session, &self.subject) == (&other.session, &other.subject)
    }

    fn has_options_of(&self, other: &Self) -> bool {
        self.has_subject_of(other) && (&self.options, self.max_chars) == (&other.options, other.max_chars)
    }

    fn was_reloaded_before(&self, later: &Self) -> bool {
        let differs =
            |(frame, number): &(String, _)| later.documents.iter().any(|now| now.0 == *frame && now.1 != *number);
        self.documents.iter().any(differs)
    }
}

impl Baselines {
    /// The refs of the last snapshot with the same options as `current`, unless a frame was reloaded since.
    pub fn refs_before(&self, current: &Baseline) -> Option<&HashSet<Ref>> {
        let earlier = self.0.iter().find(|earlier| earlier.has_options_of(current))?;
        (!earlier.was_reloaded_before(current)).then_some(&earlier.refs)
    }

    /// The last outline of the same subject, and whether it has nothing but controls.
    pub fn outline_before(&self, current: &Baseline) -> Option<(Arc<Outline>, bool)> {
        let earlier = self.0.iter().rfind(|earlier| earlier.has_subject_of(current))?;
        Some((earlier.outline.clone()?, earlier.controls_only))
    }

    pub fn keep(&mut self, current: Baseline) {
        self.0.retain(|earlier| !earlier.has_options_of(&current));
        self.0.iter_mut().filter(|earlier| earlier.has_subject_of(&current)).for_each(|earlier| earlier.outline = None);
        self.0.push(current);
        self.0.drain(..self.0.len().saturating_sub(MAX_BASELINES));
        let with_outlines = self.0.iter_mut().rev().filter(|baseline| baseline.outline.is_some());
        with_outlines.skip(MAX_OUTLINES).for_each(|baseline| baseline.outline = None);
    }
}
