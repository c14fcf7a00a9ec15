//! Finds elements by their words, and says where each one is.

use std::iter::successors;

use super::line::{Entry, Line};
use super::{Node, Outline, View};
use crate::text::quote::{abridged, quoted};

const LONGEST_EXCERPT: usize = 200;
const LONGEST_CONTEXT: usize = 80;
/// How much of a row is read for context, and how many of its controls follow a match in it.
const ROW_NODES: usize = 40;
const ROW_CONTROLS: usize = 6;
const MOST_LEVELS: usize = 12;

/// Says where a node stands: in which row and group, and under which heading.
pub struct Surroundings<'a> {
    outline: &'a Outline,
    parents: Vec<Option<usize>>,
    headings: Vec<usize>,
}

impl<'a> Surroundings<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        let headings = (0..outline.nodes.len()).filter(|&index| outline.nodes[index].is("heading")).collect();
        Self { outline, parents: outline.parents(), headings }
    }

    fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(self.parents[index], |&above| self.parents[above]).take(MOST_LEVELS)
    }

    fn row(&self, index: usize) -> Option<usize> {
        let has_role =
            |roles: &[&str]| self.ancestors(index).find(|&above| roles.contains(&&*self.outline.nodes[above].role));
        let is_small = |&row: &usize| self.outline.descendants(row).nth(ROW_NODES).is_none();
        has_role(&["row", "listitem"])
            .or_else(|| has_role(&["article", "generic", "paragraph", "term"]).filter(is_small))
    }

    fn row_text(&self, index: usize) -> String {
        let Some(row) = self.row(index) else { return String::new() };
        let others = self.outline.descendants(row).take(ROW_NODES).filter(|&other| other != index);
        let nodes =
            others.map(|other| &self.outline.nodes[other]).filter(|node| !node.is("button") && !node.is("option"));
        nodes.map(Node::title).filter(|title| !title.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Pairs of our word and the page's.
    fn context(&self, index: usize) -> Vec<(String, String)> {
        let nodes = &self.outline.nodes;
        let group =
            self.ancestors(index).map(|above| &nodes[above]).find(|node| !node.name.is_empty() && !node.is("main"));
        let heading = self.headings[..self.headings.partition_point(|&heading| heading < index)].last();
        let heading = heading.filter(|_| !nodes[index].is("heading")).map(|&heading| &*nodes[heading].name);
        let row = self.row_text(index);
        let group_name = group.map(|group| &*group.name);
        let heading = heading.filter(|heading| Some(*heading) != group_name && !row.contains(heading));
        let mut context = vec![("beside".to_owned(), row)];
        context.extend(group.map(|group| (format!("in {}", group.role), group.name.to_string())));
        context.extend(heading.map(|heading| ("under".to_owned(), heading.to_owned())));
        context.retain(|(_, text)| !text.is_empty());
        context
    }

    pub fn remark(&self, index: usize) -> Option<String> {
        let phrase = |(word, text): &(String, String)| format!("{word} {}", quoted(&abridged(text, LONGEST_CONTEXT)));
        let phrases: Vec<String> = self.context(index).iter().map(phrase).collect();
        (!phrases.is_empty()).then(|| phrases.join(", "))
    }
}

/// The lines that show the matches, and how many matches there are. A `|` separates alternatives.
pub fn matches(outline: &Outline, view: &View, query: &str) -> (Vec<Line>, usize) {
    let query = query.to_lowercase();
    let mut alternatives: Vec<Vec<&str>> = query.split('|').map(|part| part.split_whitespace().collect()).collect();
    alternatives.retain(|words| !words.is_empty());
    if alternatives.is_empty() {
        alternatives.push(query.split_whitespace().collect());
    }
    let around = Surroundings::of(outline);
    let mut found: Vec<usize> = alternatives.iter().flat_map(|words| find(&around, view, words)).collect();
    found.sort_unstable();
    found.dedup();
    let words = alternatives.concat();
    let mut last_remark = None;
    let mut lines = Vec::new();
    let mut last_row = None;
    for &index in &found {
        let node = &outline.nodes[index];
        // Bare text has no ref: its element stands for it.
        let shown = around.parents[index].filter(|&parent| node.is("text") && outline.nodes[parent].key != 0);
        let excerpt = excerpt(node, &words).or_else(|| shown.map(|_| node.text.to_string()));
        let remark = around.remark(index);
        let is_as_above = std::mem::replace(&mut last_remark, remark.clone()) == remark;
        let remark = remark.map(|remark| if is_as_above { "as above".to_owned() } else { remark });
        lines.push(Line::Element(Entry { excerpt, remark, ..Entry::new(shown.unwrap_or(index), 0) }));
        let row = around.row(index).filter(|&row| !outline.nodes[row].is("paragraph") && !node.is("button"));
        if let Some(row) = row.filter(|_| row != last_row) {
            let controls = outline.descendants(row).take(ROW_NODES).filter(|&below| {
                let control = &outline.nodes[below];
                control.is_control() && !control.details().folded && found.binary_search(&below).is_err()
            });
            lines.extend(controls.take(ROW_CONTROLS).map(|control| Line::Element(Entry::new(control, 1))));
        }
        last_row = row;
    }
    (lines, found.len())
}

/// Nodes that hold every word. Failing those, nodes that hold some, with the others in their context.
fn find(around: &Surroundings, view: &View, words: &[&str]) -> Vec<usize> {
    let nodes = around.outline.nodes.iter().enumerate().filter(|(_, node)| !view.interactive || node.is_actionable());
    let (mut whole, mut partial) = (Vec::new(), Vec::new());
    for (index, node) in nodes {
        let text = searchable(node);
        let missing: Vec<&str> =
            words.iter().copied().filter(|word| !text.contains(word) && !names(word, node)).collect();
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
        let context = around.context(*index).into_iter().map(|(_, text)| text.to_lowercase() + " ").collect::<String>();
        missing.iter().all(|word| context.contains(word))
    });
    partial.into_iter().map(|(index, _)| index).collect()
}

/// Roles, states and refs match whole, or "tab" would find every table.
fn names(word: &str, node: &Node) -> bool {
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
    if node.text.len() <= LONGEST_EXCERPT || node.has_value() {
        return None;
    }
    let lower = node.text.to_lowercase();
    let at = lower.find(&words.join(" ")).or_else(|| words.iter().find_map(|word| lower.find(word)))?;
    let skipped = lower[..at].chars().count().saturating_sub(LONGEST_EXCERPT / 3);
    let rest: String = node.text.chars().skip(skipped).collect();
    Some(format!("{}{}", if skipped > 0 { "…" } else { "" }, abridged(&rest, LONGEST_EXCERPT)))
}
