//! `in`: finds the row, card, dialog or section that holds a text, and never reaches into its neighbour.

use std::collections::HashSet;
use std::iter::successors;
use std::ops::Range;
use std::sync::atomic::Ordering;

use super::wording::{Fit, Pattern, folded};
use super::{Finder, Node, Source, Use, role_fit};
use crate::api::values::name::Place;
use crate::runtime::order::Order;

/// How many siblings on each side are compared with a wrapper, to tell whether it is one record of several.
const NEAR_SIBLINGS: usize = 3;
/// A larger sibling is a part of the page, and no record.
const LARGEST_RECORD: usize = 300;
/// What stands between the facts of one line, as in "Grace Desk – $40".
const SEPARATORS: [&str; 7] = [" - ", "–", "—", "·", "•", "|", ": "];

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

/// How surely a node shows a text. The better is the smaller.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Hold {
    Whole,
    /// Between separators, or before a count.
    Loosely,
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
            false => self.catch_around(anchor, &wanted, &mut climbed).map(|mut catch| {
                catch.found.retain(|&at| !self.is_on_another_line(at, anchor, place));
                catch
            }),
        };
        let mut catches: Vec<Catch> = anchors.iter().filter_map(catch).collect();
        // A heading that repeats the name of a row must not bring in the other rows.
        catches.order_by_key(|catch| (catch.place.start, usize::MAX - catch.place.end));
        let mut found = Vec::new();
        for (at, catch) in catches.iter().enumerate() {
            let inner = catches[at + 1..].iter().take_while(|other| other.place.start < catch.place.end);
            let mut inner = inner.filter(|other| other.place != catch.place);
            if !inner.any(|other| catch.is_nested || !other.found.is_empty()) {
                found.extend(&catch.found);
            }
        }
        found.order();
        found.dedup();
        found
    }

    pub(super) fn anchors(&self, place: &Place) -> Vec<usize> {
        let place = match place {
            Place::Words(part) => part,
            Place::Ref(reference) => return Vec::from_iter(self.index_of(*reference)),
        };
        self.nodes_searched.fetch_add(self.nodes.len(), Ordering::Relaxed);
        let pattern = Pattern::of(place);
        let hold = |at: usize| match place.role {
            Some(role) if role_fit(role, &self.nodes[at]).is_none() => None,
            Some(_) if place.is_any_text() => Some(Hold::Whole),
            Some(_) if is_container(&self.nodes[at]) => self.subtree(at).filter_map(|it| self.hold(it, &pattern)).min(),
            _ => self.hold(at, &pattern),
        };
        let mut anchors: Vec<_> = (0..self.nodes.len()).filter_map(|at| Some((at, hold(at)?))).collect();
        if anchors.iter().any(|&(at, _)| !self.nodes[at].is_unseen()) {
            anchors.retain(|&(at, _)| !self.nodes[at].is_unseen());
        }
        // The row "Paris" wins over the row "Paris – Texas". A page's title wins over no row.
        if anchors.iter().any(|&(at, hold)| {
            hold == Hold::Whole && self.level(at).is_none_or(|level| level > 1) && self.is_in_record(at)
        }) {
            anchors.retain(|(_, hold)| *hold == Hold::Whole);
        }
        anchors.into_iter().map(|(at, _)| at).collect()
    }

    /// How the node shows the text: as its name or its value, or as one of the facts of its line.
    pub(super) fn hold(&self, index: usize, pattern: &Pattern) -> Option<Hold> {
        let node = Some(&self.nodes[index]).filter(|node| !node.details().folded)?;
        let fit = |text: &str| Some(text).filter(|text| !text.is_empty()).and_then(|text| pattern.fit(text));
        let named = self.words_fit(index, pattern, Use::Read).filter(|(source, _)| *source != Source::Label);
        let pieces = node.details().pieces.iter().filter_map(|(piece, _)| fit(piece));
        let is_fragment = || {
            let marks = SEPARATORS.iter().filter(|mark| !node.has_control_role() && node.text.contains(**mark));
            marks.flat_map(|mark| node.text.split(*mark)).any(|part| fit(part).is_some_and(|fit| fit != Fit::Count))
        };
        match named.map(|(_, fit)| fit).into_iter().chain(fit(&node.text)).chain(pieces).min() {
            Some(Fit::Marks | Fit::Words) => Some(Hold::Whole),
            // A section has a count, where a record has a number.
            Some(Fit::Count) => (self.level(index).is_some() || !self.is_in_record(index)).then_some(Hold::Loosely),
            None => is_fragment().then_some(Hold::Loosely),
        }
    }

    fn is_in_record(&self, index: usize) -> bool {
        self.line(index).any(|at| is_record(&self.nodes[at]) || self.has_like_sibling(at, index))
    }

    /// For a place that is named itself, such as a dialog. An item does not own the controls of the items below it.
    fn catch_in(&self, container: usize, wanted: &[usize]) -> Catch {
        let place = self.subtree(container);
        let is_own = |&at: &usize| !is_record(&self.nodes[container]) || !self.is_in_nested_record(at, container);
        Catch { found: part_in(wanted, &place).iter().copied().filter(is_own).collect(), place, is_nested: false }
    }

    /// Rows with no wrappers can be told by their lines alone, where too few have a control to show a pattern.
    fn is_on_another_line(&self, control: usize, anchor: usize, place: &Place) -> bool {
        let line = &self.nodes[control].details().own_line;
        let (Place::Words(part), Some(outer), false) = (place, self.parents[anchor], line.is_empty()) else {
            return false;
        };
        let spaced = |text: &str| format!(" {} ", folded(text).replace(|c: char| !c.is_alphanumeric(), " ").trim());
        let words = spaced(&part.stretches[0]);
        self.parents[control] == Some(outer)
            && self.level(anchor).is_none()
            && !is_boundary(&self.nodes[outer])
            && !self.has_like_sibling(outer, anchor)
            && self.run_around(anchor).is_none()
            && !spaced(line).contains(if part.stretches.len() > 1 { words.trim_end() } else { &words })
    }

    /// Widens the place around a text until it holds something wanted, or is a whole record or section.
    fn catch_around(&self, anchor: usize, wanted: &[usize], climbed: &mut HashSet<(usize, usize)>) -> Option<Catch> {
        let mut inner = anchor;
        for outer in self.line(anchor) {
            let is_whole = is_boundary(&self.nodes[outer]) || self.has_like_sibling(outer, anchor);
            let place = self.section_in(outer, inner, anchor, is_whole);
            // Another anchor has been this way.
            if outer != anchor && !climbed.insert((place.start, place.end)) {
                return None;
            }
            let inside = part_in(wanted, &place);
            let is_own = |&at: &usize| match is_record(&self.nodes[outer]) {
                true => !self.is_in_nested_record(at, outer) || !self.subtree(outer).contains(&at),
                false => !self.is_in_other_record(at, outer, anchor),
            };
            let own: Vec<_> = inside.iter().copied().filter(is_own).collect();
            let may_nest = own.is_empty() && !inside.is_empty() && !is_record(&self.nodes[outer]);
            let is_nested = may_nest && self.is_title_of(anchor, inner, outer);
            // What is wanted is here, but a neighbour's, or this is all that belongs to the text.
            if !inside.is_empty() || is_whole || place != self.subtree(outer) {
                return Some(Catch { found: if is_nested { inside.to_vec() } else { own }, place, is_nested });
            }
            inner = outer;
        }
        None
    }

    /// The part of `outer` that belongs to the anchor, which is in its child `inner`. A heading's ends at the next
    /// heading. Loose text owns little of a whole page.
    fn section_in(&self, outer: usize, inner: usize, anchor: usize, is_whole: bool) -> Range<usize> {
        let whole = self.subtree(outer);
        if outer == anchor {
            return whole;
        }
        let spanned =
            self.nodes[inner].details().states.iter().find_map(|it| it.strip_prefix("rowspan=")?.parse().ok());
        if let Some(last) = spanned.and_then(|rows| successors(Some(outer), |&row| self.next(row)).take(rows).last()) {
            return outer..self.ends[last];
        }
        let Some(level) = self.level(anchor) else {
            return match self.run_around(anchor).filter(|_| inner == anchor && !is_whole) {
                Some(run) => run,
                None if self.is_page(outer) => inner..self.ends[self.next(inner).unwrap_or(inner)],
                None => whole,
            };
        };
        let is_peer = |&at: &usize| self.level(at).is_some_and(|other| other <= level);
        let start = if (whole.start..inner).rev().any(|at| is_peer(&at)) { inner } else { whole.start };
        let next = (self.ends[inner]..whole.end).find(is_peer);
        let next = next.and_then(|peer| self.line(peer).find(|&at| self.parents[at] == Some(outer)));
        start..next.unwrap_or(whole.end)
    }

    /// The anchor's row, in a grid that has no wrappers for its rows: texts and controls take turns there.
    fn run_around(&self, anchor: usize) -> Option<Range<usize>> {
        let cells = self.below(self.parents[anchor]?);
        let is_action = |at: usize| self.nodes[at].is_control() && !self.nodes[at].is("link");
        let leads = is_action(cells.start);
        let starts_row =
            |&at: &usize| self.previous[at].is_some_and(|before| is_action(at) == leads && is_action(before) != leads);
        let start_of = |at: usize| successors(Some(at), |&at| self.previous[at]).take(LARGEST_RECORD).find(starts_row);
        let end_of = |at: usize| successors(self.next(at), |&at| self.next(at)).take(LARGEST_RECORD).find(starts_row);
        let (start, end) = (start_of(anchor), end_of(anchor));
        let has_both = |row: Range<usize>| {
            row.take(LARGEST_RECORD).any(|at| self.parents[at] == self.parents[anchor] && is_action(at) != leads)
        };
        let run = start.unwrap_or(cells.start)..end.unwrap_or(cells.end);
        let has_other_row = start.is_some() || end.is_some_and(|end| has_both(end..cells.end));
        let texts = |row: Range<usize>| -> usize {
            let texts = row.take(LARGEST_RECORD).filter(|&at| self.has_words(at) && !is_action(at));
            texts.map(|at| self.nodes[at].details().pieces.len().max(1)).sum()
        };
        let before = start.and_then(|start| Some(start_of(self.previous[start]?).unwrap_or(cells.start)..start));
        let after = end.map(|end| end..end_of(end).unwrap_or(cells.end));
        // A row that has no control runs into the next, and then neither can be told.
        let others = before.into_iter().chain(after).filter(|row| has_both(row.clone()));
        if others.map(texts).any(|count| texts(run.clone()) >= 2 * count.max(1)) {
            return Some(self.subtree(anchor));
        }
        (has_other_row && (has_both(run.clone()) || start.is_some())).then_some(run)
    }

    fn is_page(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        self.parents[index].is_none() || node.is("main") || node.details().kind.starts_with("body.")
    }

    /// Of a heading. The term of a definition counts as the lowest.
    pub(super) fn level(&self, index: usize) -> Option<u32> {
        let node = &self.nodes[index];
        let stated = || node.details().states.iter().find_map(|state| state.strip_prefix("level=")?.parse().ok());
        node.is("heading").then(|| stated().unwrap_or(2)).or(node.is("term").then_some(u32::MAX))
    }

    /// Whether a sibling has a text of its own at the very spot where `wrapper` has the anchor. The cells of a row are
    /// alike too, and are one record.
    fn has_like_sibling(&self, wrapper: usize, anchor: usize) -> bool {
        let shape = |at: usize| (&self.nodes[at].role, &self.nodes[at].details().kind);
        let route = |from: usize, to: usize| self.line(from).take_while(move |&at| at != to).map(shape);
        let is_like = |other: usize| {
            let has_same_spot = |at: usize| self.has_words(at) && route(at, other).eq(route(anchor, wrapper));
            self.is_same_sort(wrapper, other) && self.below(other).take(LARGEST_RECORD).any(has_same_spot)
        };
        let is_wrapper = wrapper != anchor && matches!(&*self.nodes[wrapper].role, "generic" | "paragraph");
        is_wrapper && self.near_siblings(wrapper).any(is_like)
    }

    fn near_siblings(&self, index: usize) -> impl Iterator<Item = usize> {
        let before = successors(self.previous[index], |&at| self.previous[at]).take(NEAR_SIBLINGS);
        before.chain(successors(self.next(index), |&at| self.next(at)).take(NEAR_SIBLINGS))
    }

    fn is_same_sort(&self, one: usize, other: usize) -> bool {
        let tag = |at: usize| self.nodes[at].details().kind.split('.').next();
        self.nodes[one].role == self.nodes[other].role && tag(one) == tag(other)
    }

    /// A list of actions is made of items too, which have no words besides.
    fn is_in_nested_record(&self, index: usize, record: usize) -> bool {
        let mut around = self.line(index).skip(1).take_while(|&at| at > record);
        around
            .any(|at| is_record(&self.nodes[at]) && (self.nodes[at].is("treeitem") || self.says_more(at, index, true)))
    }

    /// Whether `outer` has words besides those of its controls and of `index`.
    fn says_more(&self, outer: usize, index: usize, counts_links: bool) -> bool {
        self.below(outer).take(LARGEST_RECORD).any(|at| {
            let is_caption = !self.nodes[at].is_control() || (counts_links && self.nodes[at].is("link"));
            is_caption && !self.subtree(index).contains(&at) && self.has_words(at)
        })
    }

    /// Whether, below `outer`, a record or a section with words of its own holds the node and not the anchor.
    fn is_in_other_record(&self, index: usize, outer: usize, anchor: usize) -> bool {
        let mut around = self.line(index).take_while(|&at| at != outer && !self.subtree(at).contains(&anchor)).skip(1);
        around.any(|at| {
            let (node, kind) = (&self.nodes[at], &self.nodes[at].details().kind);
            let is_twin = |other: usize| self.nodes[other].details().kind == *kind;
            let is_repeated = matches!(&*node.role, "generic" | "paragraph") && self.near_siblings(at).any(is_twin);
            let is_apart = is_record(node) || matches!(&*node.role, "dialog" | "alertdialog" | "region");
            (is_apart || is_repeated) && self.says_more(at, index, is_apart)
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
        self.level(anchor).is_some()
            || node.is("caption")
            || (!self.is_page(outer) && !node.details().notice && is_first() && !is_one_of_many())
    }
}

fn part_in<'a>(sorted: &'a [usize], place: &Range<usize>) -> &'a [usize] {
    &sorted[sorted.partition_point(|&at| at < place.start)..sorted.partition_point(|&at| at < place.end)]
}
