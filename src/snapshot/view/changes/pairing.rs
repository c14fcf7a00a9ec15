//! Pairs the lines of two views of a page, and finds which of their parts are new or gone.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::Hash;

use crate::api::values::refs::Ref;
use crate::snapshot::Node;
use crate::snapshot::view::View;
use crate::snapshot::view::part::{Part, shown_states};

pub struct Pairing<'a> {
    pub before: &'a View<'a>,
    pub after: &'a View<'a>,
    /// For each later line, the earlier line that it was.
    pub origins: Vec<Option<usize>>,
    /// For each earlier line, whether it is some line's origin.
    pub is_taken: Vec<bool>,
    /// For each later line, whether it reads as its origin does.
    pub is_same: Vec<bool>,
    /// Whether a line's wording is no other's.
    pub is_unique: Vec<bool>,
    /// The parts of the earlier and the later lines that differ. A part that is in both has only been regrouped.
    loose: [HashSet<(Option<Ref>, &'a str)>; 2],
    /// Of those, each control that is in no record, with its line. It may change and be regrouped at once.
    homes: [HashMap<Ref, (usize, &'a Part)>; 2],
}

/// How a line differs from its origin.
#[derive(Default)]
pub struct Edit<'a> {
    pub fresh: Vec<&'a Part>,
    pub lost: Vec<&'a Part>,
    /// A clock or the like went on.
    pub has_ticked: bool,
}

impl<'a> Pairing<'a> {
    pub fn new(before: &'a View<'a>, after: &'a View<'a>) -> Self {
        let wordings =
            [before, after].map(|view| (0..view.lines.len()).map(|line| view.wording(line)).collect::<Vec<_>>());
        let mut counts: HashMap<&str, [usize; 2]> = HashMap::new();
        for (side, wordings) in wordings.iter().enumerate() {
            wordings.iter().for_each(|wording| counts.entry(wording).or_default()[side] += 1);
        }
        let mut pairing = Self {
            before,
            after,
            origins: vec![None; after.lines.len()],
            is_taken: vec![false; before.lines.len()],
            is_same: Vec::new(),
            is_unique: wordings[1].iter().map(|wording| counts[&**wording] == [1, 1]).collect(),
            loose: Default::default(),
            homes: Default::default(),
        };
        let views = [before, after];
        let first_ref = |side: usize, line: usize| {
            views[side].lines[line].nodes.clone().find_map(|at| views[side].node(at).reference())
        };
        pairing.by(|side, line| Some((first_ref(side, line)?, &wordings[side][line])));
        pairing.by(|side, line| Some(&wordings[side][line]));
        pairing.is_same = pairing.origins.iter().map(Option::is_some).collect();
        pairing.loose = [0, 1].map(|side| {
            let parts = pairing.free(side).flat_map(|line| &views[side].lines[line].parts);
            parts.map(|part| identity(views[side], part)).collect()
        });
        pairing.homes = [0, 1].map(|side| {
            let lines = pairing.free(side).map(|at| (at, &views[side].lines[at])).filter(|(_, line)| !line.is_record());
            let parts = lines.flat_map(|(at, line)| line.parts.iter().map(move |part| (at, part)));
            parts
                .filter_map(|home| {
                    Some((views[side].node(home.1.node).reference().filter(|_| home.1.ref_at.is_some())?, home))
                })
                .collect()
        });
        pairing.by_parts(|view, part| view.node(part.node).reference());
        pairing.by_parts(|_, part| Some(&part.text));
        pairing.by(|side, line| (!views[side].lines[line].is_record()).then(|| without_digits(&wordings[side][line])));
        pairing
    }

    fn free(&self, side: usize) -> impl Iterator<Item = usize> {
        let count = if side == 0 { self.is_taken.len() } else { self.origins.len() };
        (0..count).filter(move |&line| if side == 0 { !self.is_taken[line] } else { self.origins[line].is_none() })
    }

    fn join(&mut self, origin: usize, line: usize) {
        self.origins[line] = Some(origin);
        self.is_taken[origin] = true;
    }

    /// Pairs, in order, the free lines that have equal keys. `key` is given 0 for the earlier view and 1 for the later.
    fn by<K: Eq + Hash>(&mut self, key: impl Fn(usize, usize) -> Option<K>) {
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for line in self.free(0) {
            key(0, line).into_iter().for_each(|key| waiting.entry(key).or_default().push_back(line));
        }
        for line in self.free(1).collect::<Vec<_>>() {
            if let Some(origin) = key(1, line).and_then(|key| waiting.get_mut(&key)?.pop_front()) {
                self.join(origin, line);
            }
        }
    }

    /// Pairs free lines that share a part which no other line has.
    fn by_parts<K: Eq + Hash>(&mut self, key: impl Fn(&'a View<'a>, &'a Part) -> Option<K>) {
        let mut holders: HashMap<K, [Vec<usize>; 2]> = HashMap::new();
        for (side, view) in [self.before, self.after].into_iter().enumerate() {
            for (line, part) in
                view.lines.iter().enumerate().flat_map(|(at, line)| line.parts.iter().map(move |part| (at, part)))
            {
                key(view, part).into_iter().for_each(|key| holders.entry(key).or_default()[side].push(line));
            }
        }
        for line in self.free(1).collect::<Vec<_>>() {
            let origin = self.after.lines[line].parts.iter().find_map(|part| {
                let [origins, lines] = holders.get(&key(self.after, part)?)?;
                let (&[origin], [_]) = (&origins[..], &lines[..]) else { return None };
                (!self.is_taken[origin] && self.may_continue(origin, line)).then_some(origin)
            });
            origin.into_iter().for_each(|origin| self.join(origin, line));
        }
    }

    /// A page may fill a row with another record, and then most of its words are new.
    fn may_continue(&self, origin: usize, line: usize) -> bool {
        let (old, new) = (&self.before.lines[origin], &self.after.lines[line]);
        let words: HashSet<&str> = old.parts.iter().map(|part| self.before.node(part.node).title()).collect();
        let nodes = || {
            new.parts
                .iter()
                .map(|part| self.after.node(part.node))
                .filter(|node| !node.is("button") && !node.title().is_empty())
        };
        let kept = nodes().filter(|node| words.contains(node.title())).count();
        let keeps_first = nodes().next().is_none_or(|node| words.contains(node.title()));
        !(old.is_record() && new.is_record()) || keeps_first || kept * 2 > nodes().count()
    }

    /// For a later line that is not the same.
    pub fn edit(&self, line: usize) -> Edit<'a> {
        let new = &self.after.lines[line];
        let old = self.origins[line].map(|origin| &self.before.lines[origin]);
        let old_parts = old.map_or(&[][..], |old| &old.parts);
        let may_regroup = !(new.is_record() && old.is_some_and(|old| old.is_record()));
        let mut edit = Edit {
            fresh: self.only_in(1, &new.parts, old_parts, may_regroup),
            lost: self.only_in(0, old_parts, &new.parts, may_regroup),
            has_ticked: false,
        };
        edit.lost.retain(|part| self.other_home(0, part).is_none_or(|(home, _)| home == line));
        let earlier = edit.fresh.iter().filter_map(|part| self.other_home(1, part));
        edit.lost.extend(
            earlier.filter(|(home, _)| Some(*home) != self.origins[line]).map(|(_, part)| part).collect::<Vec<_>>(),
        );
        if edit.fresh.len() == edit.lost.len() {
            let ticks = |&(old, new): &(&Part, &Part)| is_tick(self.before.node(old.node), self.after.node(new.node));
            let count = edit.fresh.len();
            (edit.lost, edit.fresh) = edit.lost.into_iter().zip(edit.fresh).filter(|pair| !ticks(pair)).unzip();
            edit.has_ticked = edit.fresh.len() < count;
        }
        edit
    }

    /// What is nowhere any more of an earlier line that is no line's origin.
    pub fn lost_of(&self, origin: usize) -> Vec<&'a Part> {
        let lost = self.only_in(0, &self.before.lines[origin].parts, &[], true);
        lost.into_iter().filter(|part| self.other_home(0, part).is_none()).collect()
    }

    /// The same control in the other view, and its line there.
    fn other_home(&self, side: usize, part: &Part) -> Option<(usize, &'a Part)> {
        let reference = [self.before, self.after][side].node(part.node).reference()?;
        self.homes[1 - side].get(&reference).filter(|_| self.homes[side].contains_key(&reference)).copied()
    }

    fn only_in(&self, side: usize, parts: &'a [Part], others: &[Part], may_regroup: bool) -> Vec<&'a Part> {
        let view = [self.before, self.after][side];
        let mut left: HashMap<&str, usize> = HashMap::new();
        others.iter().for_each(|part| *left.entry(&part.text).or_default() += 1);
        let is_only_here = |part: &&'a Part| match left.get_mut(&*part.text) {
            Some(count @ 1..) => {
                *count -= 1;
                false
            }
            _ => !(may_regroup && self.loose[1 - side].contains(&identity(view, part))),
        };
        parts.iter().filter(is_only_here).collect()
    }

    /// The fewest paired lines whose moving explains the new order: those outside a longest increasing subsequence.
    pub fn out_of_order(&self) -> Vec<usize> {
        let origins = &self.origins;
        let mut tails: Vec<usize> = Vec::new();
        let mut previous = vec![None; origins.len()];
        // Of lines that read alike, nobody can tell which one moved.
        let known = || (0..origins.len()).filter(|&line| origins[line].is_some() && self.is_unique[line]);
        for line in known() {
            let length = tails.partition_point(|&tail| origins[tail] < origins[line]);
            previous[line] = length.checked_sub(1).map(|shorter| tails[shorter]);
            match tails.get_mut(length) {
                Some(tail) => *tail = line,
                None => tails.push(line),
            }
        }
        let mut stayed = vec![false; origins.len()];
        std::iter::successors(tails.last().copied(), |&line| previous[line]).for_each(|line| stayed[line] = true);
        known().filter(|&line| !stayed[line]).collect()
    }
}

fn identity<'a>(view: &View, part: &'a Part) -> (Option<Ref>, &'a str) {
    (view.node(part.node).reference(), &part.text)
}

fn is_tick(old: &Node, new: &Node) -> bool {
    let (was, is) = (old.title(), new.title());
    let ticking = new.details().ticking.as_str();
    let is_rest_the_same = |(at, _)| was.starts_with(&is[..at]) && was.ends_with(&is[at + ticking.len()..]);
    let only_ticked = !ticking.is_empty() && is.match_indices(ticking).any(is_rest_the_same);
    was != is
        && (only_ticked || new.is("timer") || without_times(was) == without_times(is))
        && without_digits(was) == without_digits(is)
        && shown_states(old).eq(shown_states(new))
}

fn without_digits(text: &str) -> String {
    text.split(|letter: char| letter.is_ascii_digit()).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("0")
}

/// The words of `text`, without times of day that have seconds, and without the number in "5 seconds ago".
fn without_times(text: &str) -> Vec<&str> {
    let words: Vec<&str> = text.split(' ').collect();
    let is_time = |at: usize| {
        let is_age = words[at + 1..].iter().take(2).any(|word| word.starts_with("ago"));
        words[at].contains(|letter: char| letter.is_ascii_digit()) && (is_age || words[at].matches(':').count() >= 2)
    };
    (0..words.len()).filter(|&at| !is_time(at)).map(|at| words[at]).collect()
}
