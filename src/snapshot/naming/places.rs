//! `in`: finds the row, card, dialog or section that holds a text, and never reaches into its neighbour.

use std::collections::HashSet;
use std::iter::successors;
use std::ops::Range;

use super::wording::Pattern;
use super::{Finder, Node, Source, Use, role_fit};
use crate::api::values::name::Place;

/// How many siblings on each side are compared with a wrapper, to tell whether it is one record of several.
const NEAR_SIBLINGS: usize = 3;
/// A larger sibling is a part of the page, and no record.
const LARGEST_RECORD: usize = 300;
/// What stands between the facts of one line, as in "Grace Desk – $40".
const SEPARATORS: [&str; 9] = [" - ", "–", "—", "·", "•", "|", ": ", " (", ", "];

pub fn is_container(node: &Node) -> bool {
    is_record(node)
        || matches!(&*node.role, "dialog" | "alertdialog" | "group" | "radiogroup" | "region" | "form" | "search")
        || matches!(&*node.role, "navigation" | "complementary" | "banner" | "contentinfo" | "main" | "iframe")
        || matches!(&*node.role, "table" | "grid" | "treegrid" | "tree" | "list" | "listbox" | "menu" | "menubar")
        || matches!(&*node.role, "tabpanel" | "tablist" | "toolbar" | "alert" | "status" | "figure")
}

pub fn is_record(node: &Node) -> bool {
    matches!(&*node.role, "row" | "listitem" | "article" | "treeitem")
}

/// A search from a text inside it goes no further.
fn is_boundary(node: &Node) -> bool {
    let is_part_of_page = matches!(node.details().kind.split('.').next(), Some("section" | "form"));
    is_part_of_page || (is_container(node) && !matches!(&*node.role, "toolbar" | "figure" | "list" | "banner"))
}

/// What one text's place holds.
struct Catch {
    place: Range<usize>,
    found: Vec<usize>,
    /// They lie in records of their own, under the place's title.
    is_nested: bool,
}

impl Finder<'_> {
    /// Those of `wanted` that are in the first place, which is in the second, and so on. All lists are in order.
    pub(super) fn within(&self, wanted: Vec<usize>, places: &[Place]) -> Vec<usize> {
        let Some((place, outer)) = places.split_first() else { return wanted };
        let anchors = self.within(self.anchors(place), outer);
        let mut climbed = HashSet::new();
        let catch = |&anchor: &usize| match is_container(&self.nodes[anchor])
            || (matches!(place, Place::Ref(_)) && !self.below(anchor).is_empty())
        {
            true => Some(self.catch_in(anchor, &wanted)),
            false => self.catch_around(anchor, &wanted, &mut climbed),
        };
        let mut catches: Vec<Catch> = anchors.iter().filter_map(catch).collect();
        // A heading that repeats the name of a row must not bring in the other rows.
        catches.sort_by_key(|catch| (catch.place.start, usize::MAX - catch.place.end));
        let mut found = Vec::new();
        for (at, catch) in catches.iter().enumerate() {
            let inner = catches[at + 1..].iter().take_while(|other| other.place.start < catch.place.end);
            let mut inner = inner.filter(|other| other.place != catch.place);
            if !inner.any(|other| catch.is_nested || !other.found.is_empty()) {
                found.extend(&catch.found);
            }
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    pub(super) fn anchors(&self, place: &Place) -> Vec<usize> {
        let place = match place {
            Place::Words(part) => part,
            Place::Ref(reference) => return Vec::from_iter(self.index_of(*reference)),
        };
        let pattern = Pattern::of(place);
        let is_anchor = |&at: &usize| match place.role {
            Some(role) if role_fit(role, &self.nodes[at]).is_none() => false,
            Some(_) if place.is_any_text() || self.content_fit(at, &pattern).is_some() => true,
            _ => self.holds_text(at, &pattern),
        };
        let mut anchors: Vec<_> = (0..self.nodes.len()).filter(is_anchor).collect();
        if anchors.iter().any(|&at| !self.nodes[at].is_unseen()) {
            anchors.retain(|&at| !self.nodes[at].is_unseen());
        }
        anchors
    }

    /// Whether the node shows the text: as its name or its value, or as one of the facts of its line.
    pub(super) fn holds_text(&self, index: usize, pattern: &Pattern) -> bool {
        let node = &self.nodes[index];
        let fits = |text: &str| !text.is_empty() && pattern.fit(text).is_some();
        let is_prose = !node.has_control_role();
        let is_named = self.words_fit(index, pattern, Use::Read).is_some_and(|(source, _)| source != Source::Label);
        let is_shown = is_named
            || fits(&node.text)
            || (is_prose && node.details().pieces.iter().any(|(piece, _)| fits(piece)))
            || (is_prose && SEPARATORS.iter().any(|mark| node.text.contains(mark) && node.text.split(mark).any(fits)));
        is_shown && !node.details().folded
    }

    /// For a place that is named itself, such as a dialog.
    fn catch_in(&self, container: usize, wanted: &[usize]) -> Catch {
        let place = self.subtree(container);
        let inside = part_in(wanted, &place);
        // An item of a tree or a list has its own controls, and those of the items below it.
        let is_own =
            |&at: &usize| !self.line(at).take_while(|&up| up != container).any(|up| is_record(&self.nodes[up]));
        let own: Vec<_> = inside.iter().copied().filter(is_own).collect();
        let prefers_own = is_record(&self.nodes[container]) && !own.is_empty();
        Catch { place, found: if prefers_own { own } else { inside.to_vec() }, is_nested: false }
    }

    /// Widens the place around a text until it holds something wanted, or is a whole record or section.
    fn catch_around(&self, anchor: usize, wanted: &[usize], climbed: &mut HashSet<(usize, usize)>) -> Option<Catch> {
        let mut inner = anchor;
        for outer in self.line(anchor) {
            let place = self.section_in(outer, inner, anchor);
            let is_last = is_boundary(&self.nodes[outer])
                || place != self.subtree(outer)
                || (outer != anchor && self.has_like_sibling(outer, anchor));
            // Another anchor has been this way.
            if !climbed.insert((place.start, place.end)) && outer != anchor && place != self.subtree(inner) {
                return None;
            }
            let inside = part_in(wanted, &place);
            let is_own = |&at: &usize| !self.is_in_other_record(at, outer, anchor);
            let own: Vec<_> = inside.iter().copied().filter(is_own).collect();
            let is_nested = own.is_empty() && !inside.is_empty() && self.is_title_of(anchor, inner, outer);
            if is_nested || !own.is_empty() || is_last {
                return Some(Catch { found: if is_nested { inside.to_vec() } else { own }, place, is_nested });
            }
            inner = outer;
        }
        None
    }

    /// The part of `outer` that belongs to the anchor, which is in its child `inner`. A heading's ends at the next
    /// heading. Loose text owns little of a whole page.
    fn section_in(&self, outer: usize, inner: usize, anchor: usize) -> Range<usize> {
        let whole = self.subtree(outer);
        let Some(level) = self.level(anchor) else {
            let is_page = outer != anchor && (self.parents[outer].is_none() || self.nodes[outer].is("main"));
            return if is_page { inner..self.ends[self.next(inner).unwrap_or(inner)] } else { whole };
        };
        let is_peer = |&at: &usize| self.level(at).is_some_and(|other| other <= level);
        let start = if (whole.start..inner).rev().any(|at| is_peer(&at)) { inner } else { whole.start };
        let next = (self.ends[inner]..whole.end).find(is_peer);
        let next = next.and_then(|peer| self.line(peer).find(|&at| self.parents[at] == Some(outer)));
        start..next.unwrap_or(whole.end)
    }

    /// Of a heading. The term of a definition counts as the lowest.
    pub(super) fn level(&self, index: usize) -> Option<u32> {
        let node = &self.nodes[index];
        let stated = || node.details().states.iter().find_map(|state| state.strip_prefix("level=")?.parse().ok());
        node.is("heading").then(|| stated().unwrap_or(2)).or(node.is("term").then_some(u32::MAX))
    }

    /// Whether a sibling has a text of its own at the very spot where `wrapper` has the anchor.
    fn has_like_sibling(&self, wrapper: usize, anchor: usize) -> bool {
        let shape = |at: usize| (&self.nodes[at].role, &self.nodes[at].details().kind);
        let route = |from: usize, to: usize| self.line(from).take_while(move |&at| at != to).map(shape);
        let is_like = |other: usize| {
            let has_same_spot =
                |at: usize| !self.nodes[at].title().is_empty() && route(at, other).eq(route(anchor, wrapper));
            self.is_same_sort(wrapper, other) && self.below(other).take(LARGEST_RECORD).any(has_same_spot)
        };
        // The cells of a row are alike, and are one record.
        self.nodes[wrapper].is("generic") && self.near_siblings(wrapper).any(is_like)
    }

    fn near_siblings(&self, index: usize) -> impl Iterator<Item = usize> {
        let before = successors(self.previous[index], |&at| self.previous[at]).take(NEAR_SIBLINGS);
        before.chain(successors(self.next(index), |&at| self.next(at)).take(NEAR_SIBLINGS))
    }

    fn is_same_sort(&self, one: usize, other: usize) -> bool {
        let tag = |at: usize| self.nodes[at].details().kind.split('.').next();
        self.nodes[one].role == self.nodes[other].role && tag(one) == tag(other)
    }

    /// Whether, below `outer`, a record or a section with words of its own holds the node and not the anchor.
    fn is_in_other_record(&self, index: usize, outer: usize, anchor: usize) -> bool {
        let mut around = self.line(index).take_while(|&at| at != outer && !self.subtree(at).contains(&anchor)).skip(1);
        around.any(|at| {
            let (node, kind) = (&self.nodes[at], &self.nodes[at].details().kind);
            let is_twin = |other: usize| self.nodes[other].details().kind == *kind;
            let is_repeated = matches!(&*node.role, "generic" | "paragraph") && self.near_siblings(at).any(is_twin);
            let is_apart = is_record(node) || matches!(&*node.role, "dialog" | "alertdialog" | "region");
            let says_more = |other: usize| {
                let part = &self.nodes[other];
                let is_caption = !part.is_control() || (part.is("link") && is_apart);
                is_caption && !self.subtree(index).contains(&other) && part.title().contains(char::is_alphanumeric)
            };
            (is_apart || is_repeated) && self.below(at).take(LARGEST_RECORD).any(says_more)
        })
    }

    /// Whether the anchor heads `outer`, and is not just one of the things in it.
    fn is_title_of(&self, anchor: usize, inner: usize, outer: usize) -> bool {
        let node = &self.nodes[anchor];
        let is_first = || !(outer + 1..anchor).rev().any(|at| self.nodes[at].title().contains(char::is_alphanumeric));
        let is_one_of_many = || {
            let kind = &self.nodes[inner].details().kind;
            self.next(inner)
                .is_some_and(|next| self.is_same_sort(inner, next) && self.nodes[next].details().kind == *kind)
        };
        let is_page = self.parents[outer].is_none() || self.nodes[outer].is("main");
        self.level(anchor).is_some()
            || node.is("caption")
            || (!is_page && !node.details().notice && is_first() && !is_one_of_many())
    }
}

fn part_in<'a>(sorted: &'a [usize], place: &Range<usize>) -> &'a [usize] {
    &sorted[sorted.partition_point(|&at| at < place.start)..sorted.partition_point(|&at| at < place.end)]
}
