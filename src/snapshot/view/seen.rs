//! Remembers the menus that a session was shown, so that the view of its next page need not repeat them.

use std::collections::{HashSet, VecDeque};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use super::fit::Entry;
use super::part::{self, Part};
use super::shape::is_surround;
use super::{Sort, View, bullet};

/// An older view may have left a model's context.
const MOST_VIEWS: usize = 5;
/// A block with fewer controls costs less than saying that it is left out.
const LEAST_CONTROLS: usize = 4;
const MOST_LINES: usize = 300;
/// These move along a menu without making it another.
const MARKS: [&str; 3] = ["current", "selected", "marked"];

/// The fingerprints of the menus in each of the last views.
#[derive(Clone, Default)]
pub struct Seen(VecDeque<HashSet<u64>>);

impl Seen {
    /// Adds the menus that `entries` show whole.
    pub(super) fn note(&mut self, view: &View, entries: &[Entry]) {
        let mut is_shown = vec![false; view.lines.len()];
        entries.iter().for_each(|entry| is_shown[entry.lines.clone()].fill(true));
        let shown = view.candidates().filter(|block| is_shown[block.clone()].iter().all(|is| *is));
        self.0.push_front(shown.filter_map(|block| view.fingerprint(block)).collect());
        self.0.truncate(MOST_VIEWS);
    }

    /// The view's lines, with one for each menu that was seen.
    pub(super) fn abridge(&self, view: &View) -> Vec<Entry> {
        let mut entries = view.entries(0..view.lines.len());
        let is_seen = |block: &Range<usize>| {
            !self.0.is_empty()
                && view.fingerprint(block.clone()).is_some_and(|print| self.0.iter().any(|seen| seen.contains(&print)))
        };
        let mut blocks: Vec<_> = view.candidates().collect();
        blocks.sort_by_key(|block| (block.start, std::cmp::Reverse(block.end)));
        let mut next = 0;
        for block in blocks {
            if block.start >= next && is_seen(&block) {
                next = block.end;
                let indent = entries[block.start].text.find('-').unwrap_or(0) / 2;
                entries[block.clone()].iter_mut().for_each(|entry| entry.lines = 0..0);
                entries[block.start] = Entry { text: view.as_before(block.clone(), indent), lines: block.clone() };
            }
        }
        entries.retain(|entry| !entry.lines.is_empty());
        entries
    }
}

impl View<'_> {
    /// Each container, and each line that has none under it.
    fn candidates(&self) -> impl Iterator<Item = Range<usize>> {
        let is_childless = |&line: &usize| self.lines.get(line + 1).is_none_or(|next| next.parent != Some(line));
        let lines = (0..self.lines.len()).filter(is_childless).map(|line| line..line + 1);
        self.blocks.iter().filter(|block| block.len() <= MOST_LINES).cloned().chain(lines)
    }

    fn parts_in(&self, block: Range<usize>) -> impl Iterator<Item = &Part> {
        self.lines[block].iter().flat_map(|line| &line.parts)
    }

    /// `None` unless the lines are a menu. A page's own content is always shown.
    fn fingerprint(&self, block: Range<usize>) -> Option<u64> {
        let nodes = || self.parts_in(block.clone()).map(|part| self.node(part.node));
        let controls = nodes().filter(|node| node.is_control()).count();
        if controls < LEAST_CONTROLS {
            return None;
        }
        let lines = &self.lines[block.clone()];
        let heads = || {
            [block.start].into_iter().chain(self.ancestors(block.start)).map(|head| self.node(self.lines[head].origin))
        };
        let is_one_part = lines[1..].iter().all(|line| line.parent >= Some(block.start));
        let is_around = heads().skip(usize::from(!is_one_part)).any(is_surround);
        let is_data = lines.iter().any(|line| line.sort == Sort::Row)
            || nodes().any(|node| node.has_value() || node.is("heading"));
        let is_menu = is_around || (controls * 4 >= nodes().count() * 3 && !is_data);
        let is_urgent =
            lines.iter().any(|line| self.is_alert(line)) || heads().chain(nodes()).any(|node| node.details().modal);
        (is_menu && !is_urgent).then(|| {
            let mut hasher = DefaultHasher::new();
            for part in self.parts_in(block.clone()) {
                let unmarked = |text: String, mark| {
                    text.replace(&format!(" [{mark}]"), "").replace(&format!(" [looks {mark}]"), "")
                };
                let has_states = !self.node(part.node).details().states.is_empty();
                if has_states {
                    MARKS.into_iter().fold(part.text.clone(), unmarked).hash(&mut hasher)
                } else {
                    part.text.hash(&mut hasher)
                }
            }
            hasher.finish()
        })
    }

    /// Names the block by its head or its first control, and gives the entries that are marked now.
    fn as_before(&self, block: Range<usize>, indent: usize) -> String {
        let first = &self.lines[block.start].parts[0];
        let is_marked = |part: &&Part| MARKS.iter().any(|mark| self.node(part.node).has_state(mark));
        let marked: Vec<Part> = self
            .parts_in(block.clone())
            .skip(1)
            .filter(is_marked)
            .map(|part| Part { joint: part::Joint::Dot, ..part.clone() })
            .collect();
        let mut text = bullet(indent);
        part::write(&mut text, self.outline, std::slice::from_ref(first), true);
        let more = self.parts_in(block).skip(1).filter(|part| self.node(part.node).is_control()).count();
        text.push_str(&format!(" … ({more} controls, as before){}", if marked.is_empty() { "" } else { " " }));
        part::write(&mut text, self.outline, &marked, true);
        text
    }
}
