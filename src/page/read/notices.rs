//! Notices, such as toasts, that a page showed for a moment. Our page script reports them.

use std::collections::{HashSet, VecDeque};

use tokio::time::Instant;

use crate::mask::{self, Place};
use crate::page::logs::clipped;
use crate::runtime::bounded::push_bounded;
use crate::snapshot::Outline;

const NOTICES_KEPT: usize = 16;

#[derive(Default)]
pub struct Notices(VecDeque<(Instant, String)>);

impl Notices {
    pub fn note(&mut self, text: &str) {
        push_bounded(&mut self.0, (Instant::now(), clipped(&mask::text(Place::Page, text))), NOTICES_KEPT);
    }

    /// A list that we opened and closed again is no notice. It is known by the labels that it holds.
    pub fn forget_list(&mut self, labels: &[&str]) {
        self.0.retain(|(_, text)| labels.iter().filter(|label| text.contains(**label)).count() < 2);
    }

    /// The notices since `start` that are in none of `pages`. Repeats are dropped, because an element and its parent
    /// report the same text.
    pub fn missed_by(&self, start: Instant, pages: &[&Outline]) -> Vec<String> {
        let mut notices: Vec<&str> = self.0.iter().filter(|(at, _)| *at >= start).map(|(_, text)| &**text).collect();
        if notices.is_empty() {
            return Vec::new();
        }
        let (mut known, mut edges) = (String::new(), HashSet::from([0]));
        let seen = pages.iter().flat_map(|page| &page.nodes).filter(|node| !node.is_unseen());
        for text in seen.flat_map(|node| [node.title(), node.remainder()]) {
            known += &letters(text);
            edges.insert(known.len());
        }
        let mut reported = String::new();
        notices.retain(|text| {
            // An outline names a notice's buttons and icons differently, so we compare only its longest line.
            let longest_line = text.lines().map(letters).max_by_key(String::len).unwrap_or_default();
            let is_whole_nodes =
                |(at, _): (usize, &str)| edges.contains(&at) && edges.contains(&(at + longest_line.len()));
            let is_new = !reported.contains(&longest_line) && !known.match_indices(&longest_line).any(is_whole_nodes);
            reported += &letters(text);
            is_new
        });
        notices.iter().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
    }
}

/// Only the letters and digits, in lower case, so that spacing and `text-transform` don't matter.
fn letters(text: &str) -> String {
    text.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
