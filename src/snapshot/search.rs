//! Finds elements by the words in them.

use super::line::{Entry, Line};
use super::surroundings::{MAX_ROW_NODES, Surroundings};
use super::{Node, Outline, View};
use crate::text::quote::abridged;

const MAX_EXCERPT_CHARS: usize = 200;
/// How many of a row's controls are listed after a match in that row.
const MAX_ROW_CONTROLS: usize = 6;

/// The lines that show the matches, and how many matches there are. A `|` separates alternatives.
pub fn matches(outline: &Outline, view: &View, query: &str) -> (Vec<Line>, usize) {
    let query = query.to_lowercase();
    let mut alternatives: Vec<Vec<&str>> = query.split('|').map(|part| part.split_whitespace().collect()).collect();
    alternatives.retain(|words| !words.is_empty());
    if alternatives.is_empty() {
        alternatives.push(query.split_whitespace().collect());
    }
    let surroundings = Surroundings::of(outline);
    let mut found: Vec<usize> = alternatives.iter().flat_map(|words| find(&surroundings, view, words)).collect();
    found.sort_unstable();
    found.dedup();
    let words = alternatives.concat();
    let mut last_remark = None;
    let mut lines = Vec::new();
    let mut last_row = None;
    for &index in &found {
        let node = &outline.nodes[index];
        // Bare text has no ref, so its parent element is shown instead.
        let shown = surroundings.parents[index].filter(|&parent| node.is("text") && outline.nodes[parent].key != 0);
        let excerpt = excerpt(node, &words).or_else(|| shown.map(|_| node.text.to_string()));
        let remark = surroundings.remark(index);
        let is_as_above = std::mem::replace(&mut last_remark, remark.clone()) == remark;
        let remark = remark.map(|remark| if is_as_above { "as above".to_owned() } else { remark });
        lines.push(Line::Element(Entry { excerpt, remark, ..Entry::new(shown.unwrap_or(index), 0) }));
        let row = surroundings.row(index).filter(|&row| !outline.nodes[row].is("paragraph") && !node.is("button"));
        if let Some(row) = row.filter(|_| row != last_row) {
            let controls = outline.descendants(row).take(MAX_ROW_NODES).filter(|&below| {
                let control = &outline.nodes[below];
                control.is_control() && !control.details().folded && found.binary_search(&below).is_err()
            });
            lines.extend(controls.take(MAX_ROW_CONTROLS).map(|control| Line::Element(Entry::new(control, 1))));
        }
        last_row = row;
    }
    (lines, found.len())
}

/// The nodes that hold every word. If there are none, those that hold some words and have the rest in their context.
fn find(surroundings: &Surroundings, view: &View, words: &[&str]) -> Vec<usize> {
    let nodes =
        surroundings.outline.nodes.iter().enumerate().filter(|(_, node)| !view.interactive || node.is_actionable());
    let (mut whole, mut partial) = (Vec::new(), Vec::new());
    for (index, node) in nodes {
        let text = searchable(node);
        let missing: Vec<&str> =
            words.iter().copied().filter(|word| !text.contains(word) && !is_role_state_or_ref(word, node)).collect();
        if missing.is_empty() {
            whole.push(index);
        } else if missing.len() < words.len() {
            partial.push((index, missing));
        }
    }
    if !whole.is_empty() {
        return whole;
    }
    partial.retain(|(index, missing)| {
        let context =
            surroundings.context(*index).into_iter().map(|(_, text)| text.to_lowercase() + " ").collect::<String>();
        missing.iter().all(|word| context.contains(word))
    });
    partial.into_iter().map(|(index, _)| index).collect()
}

/// Roles, states and refs must match exactly, or "tab" would find every table.
fn is_role_state_or_ref(word: &str, node: &Node) -> bool {
    (node.is(word) && word != "text")
        || node.has_state(word)
        || (word.starts_with(['e', 'f']) && word.parse().ok().is_some_and(|named| node.reference() == Some(named)))
}

fn searchable(node: &Node) -> String {
    let details = node.details();
    [&*node.name, &node.text, &details.hint, &details.placeholder, &details.error, &details.label]
        .into_iter()
        .chain([details.suggestions.as_str()])
        .collect::<Vec<_>>()
        .join("\n")
        .to_lowercase()
}

/// The part of a long text around the first word that it holds.
fn excerpt(node: &Node, words: &[&str]) -> Option<String> {
    if node.text.len() <= MAX_EXCERPT_CHARS || node.has_value() {
        return None;
    }
    let lower = node.text.to_lowercase();
    let at = lower.find(&words.join(" ")).or_else(|| words.iter().find_map(|word| lower.find(word)))?;
    let skipped = lower[..at].chars().count().saturating_sub(MAX_EXCERPT_CHARS / 3);
    let rest: String = node.text.chars().skip(skipped).collect();
    Some(format!("{}{}", if skipped > 0 { "…" } else { "" }, abridged(&rest, MAX_EXCERPT_CHARS)))
}
