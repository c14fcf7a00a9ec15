//! Pairs the nodes of two outlines of a page, and finds what became of each.

use std::collections::{HashMap, VecDeque};

use super::line::flat_states;
use super::{Node, Outline};

/// Indices into the later outline. Those in `removed`, and the first of each pair in `changed`, are into the earlier
/// one.
#[derive(Debug, Default)]
pub struct Difference {
    pub added: Vec<usize>,
    pub changed: Vec<(usize, usize)>,
    pub moved: Vec<usize>,
    pub removed: Vec<usize>,
    /// Clocks and the like, which change by themselves.
    pub ticked: Vec<usize>,
    /// Their text is the same, but the last observed action changed how they look.
    pub restyled: Vec<usize>,
}

impl Difference {
    pub fn between(before: &Outline, after: &Outline) -> Self {
        let origins = pair(before, after);
        let mut difference = Self::default();
        let mut survived = vec![false; before.nodes.len()];
        for (index, (node, origin)) in after.nodes.iter().zip(&origins).enumerate() {
            let Some(origin) = *origin else {
                difference.added.push(index);
                continue;
            };
            survived[origin] = true;
            let old = &before.nodes[origin];
            if is_tick(old, node) {
                difference.ticked.push(index);
            } else if !reads_the_same(old, node) || (node.is_control() && old.reference() != node.reference()) {
                difference.changed.push((origin, index));
            } else if !node.details().restyled.is_empty() {
                difference.restyled.push(index);
            }
        }
        difference.removed = (0..before.nodes.len()).filter(|&index| !survived[index]).collect();
        difference.moved = out_of_order(&origins);
        difference
    }
}

/// For each node of `after`, its index in `before`. Nodes are paired by ref, then by equal text, then by text that
/// differs only in its digits.
fn pair(before: &Outline, after: &Outline) -> Vec<Option<usize>> {
    let mut pairing =
        Pairing { before, after, origins: vec![None; after.nodes.len()], taken: vec![false; before.nodes.len()] };
    pairing.by(|node, _| node.reference());
    pairing.by_children();
    pairing.by_predecessors();
    pairing.by(|node, parent| Some((node.frame, parent?.key, node.role.clone(), node.name.clone(), node.text.clone())));
    pairing.by(|node, _| (!node.is_control()).then(|| (node.role.clone(), node.name.clone(), node.text.clone())));
    pairing.by(|node, parent| {
        let shape = [&node.name, &node.text].map(|text| without_digits(text));
        (!node.is_control()).then(|| (parent.map(Node::reference), node.role.clone(), shape))
    });
    pairing.origins
}

struct Pairing<'a> {
    before: &'a Outline,
    after: &'a Outline,
    origins: Vec<Option<usize>>,
    taken: Vec<bool>,
}

impl Pairing<'_> {
    fn join(&mut self, origin: usize, index: usize) {
        self.origins[index] = Some(origin);
        self.taken[origin] = true;
    }

    /// Whether two nodes have no refs, are still unpaired, and have the same role and text.
    fn are_alike(&self, origin: usize, index: usize) -> bool {
        let (old, new) = (&self.before.nodes[origin], &self.after.nodes[index]);
        let are_free = !self.taken[origin] && self.origins[index].is_none() && old.key == 0 && new.key == 0;
        are_free && (&old.role, &old.name, &old.text) == (&new.role, &new.name, &new.text)
    }

    /// Containers such as lists have no text of their own, so they are paired through their children.
    fn by_children(&mut self) {
        let (old_parents, parents) = (self.before.parents(), self.after.parents());
        for index in (0..parents.len()).rev() {
            let old_parent = self.origins[index].and_then(|origin| old_parents[origin]);
            if let Some((origin, parent)) = old_parent.zip(parents[index]).filter(|pair| self.are_alike(pair.0, pair.1))
            {
                self.join(origin, parent);
            }
        }
    }

    /// A text that a page has many times, such as "by", is paired through the node before it.
    fn by_predecessors(&mut self) {
        for index in 1..self.origins.len() {
            let next = self.origins[index - 1].map(|origin| origin + 1).filter(|next| *next < self.taken.len());
            if let Some(origin) =
                next.filter(|&origin| self.after.nodes[index].is("text") && self.are_alike(origin, index))
            {
                self.join(origin, index);
            }
        }
    }

    /// Pairs, in order, the unpaired nodes that have equal keys. `key` is given a node and its parent.
    fn by<K: Eq + std::hash::Hash>(&mut self, key: impl Fn(&Node, Option<&Node>) -> Option<K>) {
        let keys = |outline: &Outline, is_free: &dyn Fn(usize) -> bool| -> Vec<(usize, K)> {
            let free = outline.parents().into_iter().enumerate().filter(|(index, _)| is_free(*index));
            let nodes = &outline.nodes;
            free.filter_map(|(index, parent)| Some((index, key(&nodes[index], parent.map(|at| &nodes[at]))?))).collect()
        };
        let mut waiting: HashMap<K, VecDeque<usize>> = HashMap::new();
        for (index, key) in keys(self.before, &|index| !self.taken[index]) {
            waiting.entry(key).or_default().push_back(index);
        }
        for (index, key) in keys(self.after, &|index| self.origins[index].is_none()) {
            if let Some(origin) = waiting.get_mut(&key).and_then(VecDeque::pop_front) {
                self.join(origin, index);
            }
        }
    }
}

fn reads_the_same(old: &Node, new: &Node) -> bool {
    (&old.role, &old.name, &old.text) == (&new.role, &new.name, &new.text)
        && flat_states(old) == flat_states(new)
        && old.details().error == new.details().error
        && old.details().suggestions == new.details().suggestions
        && (!new.is("img") || old.details().hint == new.details().hint)
}

fn is_tick(old: &Node, new: &Node) -> bool {
    let (was, is) = (old.title(), new.title());
    let ticking = new.details().ticking.as_str();
    let is_rest_the_same = |(at, _)| was.starts_with(&is[..at]) && was.ends_with(&is[at + ticking.len()..]);
    let only_ticked = !ticking.is_empty() && is.match_indices(ticking).any(is_rest_the_same);
    was != is
        && (only_ticked || new.is("timer") || without_times(was) == without_times(is))
        && without_digits(was) == without_digits(is)
        && flat_states(old) == flat_states(new)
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

/// The fewest paired nodes whose moving explains the new order: those outside a longest increasing subsequence of
/// `origins`.
fn out_of_order(origins: &[Option<usize>]) -> Vec<usize> {
    let mut tails: Vec<usize> = Vec::new();
    let mut previous = vec![None; origins.len()];
    for index in (0..origins.len()).filter(|&index| origins[index].is_some()) {
        let length = tails.partition_point(|&tail| origins[tail] < origins[index]);
        previous[index] = length.checked_sub(1).map(|shorter| tails[shorter]);
        match tails.get_mut(length) {
            Some(tail) => *tail = index,
            None => tails.push(index),
        }
    }
    let mut stayed = vec![false; origins.len()];
    std::iter::successors(tails.last().copied(), |&index| previous[index]).for_each(|index| stayed[index] = true);
    (0..origins.len()).filter(|&index| origins[index].is_some() && !stayed[index]).collect()
}
