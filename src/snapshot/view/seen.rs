//! Remembers the menus that a session was shown, so that the view of its next page need not repeat them.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::ops::Range;

use super::fit::Entry;
use super::part::{self, Part, apart};
use super::shape::is_surround;
use super::{Sort, View, bullet};
use crate::runtime::order::Order;
use crate::snapshot::Node;

/// An older view may have left a model's context.
const MOST_VIEWS: usize = 5;
/// A block with fewer controls costs less than saying that it is left out.
const LEAST_CONTROLS: usize = 4;
const MOST_LINES: usize = 300;

/// For each of the last views, the fingerprint of each menu and a hash of each of its parts.
#[derive(Clone, Default)]
pub struct Seen(VecDeque<HashMap<u64, Vec<u64>>>);

impl Seen {
    /// Adds the menus that `entries` show whole.
    pub(super) fn note(&mut self, view: &View, entries: &[Entry]) {
        let mut is_shown = vec![false; view.lines.len()];
        entries.iter().for_each(|entry| is_shown[entry.lines.clone()].fill(true));
        let shown = view.candidates().filter(|block| is_shown[block.clone()].iter().all(|is| *is));
        self.0.push_front(
            shown
                .filter_map(|block| {
                    Some((view.fingerprint(block.clone())?, view.parts_in(block).map(part_hash).collect()))
                })
                .collect(),
        );
        self.0.truncate(MOST_VIEWS);
    }

    /// The view's lines, with one for each menu that was seen.
    pub(super) fn abridge(&self, view: &View) -> Vec<Entry> {
        let mut entries = view.entries(0..view.lines.len());
        let mut blocks: Vec<_> = view.candidates().collect();
        blocks.order_by_key(|block| (block.start, std::cmp::Reverse(block.end)));
        let mut next = 0;
        for block in blocks {
            if let Some(news) = (block.start >= next).then(|| self.news_in(view, block.clone())).flatten() {
                next = block.end;
                let indent = entries[block.start].text.find('-').unwrap_or(0) / 2;
                entries[block.clone()].iter_mut().for_each(|entry| entry.lines = 0..0);
                entries[block.start] =
                    Entry { text: view.as_before(block.clone(), &news, indent), lines: block.clone() };
            }
        }
        entries.retain(|entry| !entry.lines.is_empty());
        entries
    }

    /// If the menu was seen, its entries that are current or read differently now.
    fn news_in<'a>(&self, view: &'a View, block: Range<usize>) -> Option<Vec<&'a Part>> {
        let print = view.fingerprint(block.clone()).filter(|_| !self.0.is_empty())?;
        let hashes = self.0.iter().find_map(|menus| menus.get(&print))?;
        let is_current = |part: &Part| view.node(part.node).has_state("current");
        let parts = view.parts_in(block).zip(hashes).skip(1);
        let news: Vec<_> =
            parts.filter(|(part, hash)| is_current(part) || part_hash(part) != **hash).map(|(part, _)| part).collect();
        (news.len() * 2 < hashes.len()).then_some(news)
    }
}

/// It is no news that an entry is no longer the current one.
fn part_hash(part: &Part) -> u64 {
    hash_of(part.text.replace(" [current]", "").replace(" [looks current]", ""))
}

fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl<'a> View<'a> {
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
        let is_data = lines.iter().any(|line| line.sort == Sort::Row || (line.is_record() && line.list.is_some()))
            || nodes().any(|node| node.has_value() || node.is("heading"));
        let is_menu = is_around || (controls * 4 >= nodes().count() * 3 && !is_data);
        let is_urgent =
            lines.iter().any(|line| self.is_alert(line)) || heads().chain(nodes()).any(|node| node.is_modal());
        // Counts and states change without making it another menu.
        let words = |node: &'a Node| {
            (&node.role, node.title().split(|letter: char| letter.is_ascii_digit()).collect::<String>())
        };
        (is_menu && !is_urgent).then(|| hash_of(nodes().map(words).collect::<Vec<_>>()))
    }

    /// Names the block by its head or its first control.
    fn as_before(&self, block: Range<usize>, news: &[&Part], indent: usize) -> String {
        let (first, marked) = (&self.lines[block.start].parts[0], apart(news));
        let mut text = bullet(indent);
        part::write(&mut text, self.outline, std::slice::from_ref(first), true);
        let more = self.parts_in(block).skip(1).filter(|part| self.node(part.node).is_control()).count();
        text.push_str(&format!(" … ({more} controls, as before){}", if marked.is_empty() { "" } else { " " }));
        part::write(&mut text, self.outline, &marked, true);
        text
    }
}
