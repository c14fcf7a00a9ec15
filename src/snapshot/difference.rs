//! Pairs the nodes of two readings of a page, and tells what became of each.

use std::collections::{HashMap, VecDeque};

use super::line::flat_states;
use super::{Node, Outline};

/// Indices into the later outline, but for `removed` and the first of each pair in `changed`.
#[derive(Debug, Default)]
pub struct Difference {
    pub added: Vec<usize>,
    pub changed: Vec<(usize, usize)>,
    pub moved: Vec<usize>,
    pub removed: Vec<usize>,
    /// Clocks and the like, which change whatever anyone does.
    pub ticked: Vec<usize>,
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
            }
        }
        difference.removed = (0..before.nodes.len()).filter(|&index| !survived[index]).collect();
        difference.moved = out_of_order(&origins);
        difference
    }
}

/// For each later node, the earlier one with its ref, or else one that reads the same, or the same but for a tick.
fn pair(before: &Outline, after: &Outline) -> Vec<Option<usize>> {
    let mut pairing =
        Pairing { before, after, origins: vec![None; after.nodes.len()], taken: vec![false; before.nodes.len()] };
    pairing.by(|node, _| node.reference());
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
                self.origins[index] = Some(origin);
                self.taken[origin] = true;
            }
        }
    }
}

fn reads_the_same(old: &Node, new: &Node) -> bool {
    (&old.role, &old.name, &old.text) == (&new.role, &new.name, &new.text)
        && flat_states(old) == flat_states(new)
        && old.details().error == new.details().error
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

/// The words of `text` but for times of day with seconds, and the numbers in "5 seconds ago".
fn without_times(text: &str) -> Vec<&str> {
    let words: Vec<&str> = text.split(' ').collect();
    let is_time = |at: usize| {
        let is_age = words[at + 1..].iter().take(2).any(|word| word.starts_with("ago"));
        words[at].contains(|letter: char| letter.is_ascii_digit()) && (is_age || words[at].matches(':').count() >= 2)
    };
    (0..words.len()).filter(|&at| !is_time(at)).map(|at| words[at]).collect()
}

/// The fewest paired nodes whose moving explains the new order: those outside a longest rising run of origins.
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
