//! Says where a node is: in which row and group, and under which heading.

use std::iter::successors;

use super::{Node, Outline};
use crate::text::quote::{abridged, quoted};

/// How many nodes of a row are looked at.
pub const MAX_ROW_NODES: usize = 40;
const MAX_CONTEXT_CHARS: usize = 80;
const MAX_ANCESTORS: usize = 12;

pub struct Surroundings<'a> {
    pub outline: &'a Outline,
    pub parents: Vec<Option<usize>>,
    headings: Vec<usize>,
}

impl<'a> Surroundings<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        let headings = (0..outline.nodes.len()).filter(|&index| outline.nodes[index].is("heading")).collect();
        Self { outline, parents: outline.parents(), headings }
    }

    fn ancestors(&self, index: usize) -> impl Iterator<Item = usize> {
        successors(self.parents[index], |&above| self.parents[above]).take(MAX_ANCESTORS)
    }

    pub fn row(&self, index: usize) -> Option<usize> {
        let has_role =
            |roles: &[&str]| self.ancestors(index).find(|&above| roles.contains(&&*self.outline.nodes[above].role));
        let is_small = |&row: &usize| self.outline.descendants(row).nth(MAX_ROW_NODES).is_none();
        has_role(&["row", "listitem"])
            .or_else(|| has_role(&["article", "generic", "paragraph", "term"]).filter(is_small))
    }

    fn row_text(&self, index: usize) -> String {
        let Some(row) = self.row(index) else { return String::new() };
        let others = self.outline.descendants(row).take(MAX_ROW_NODES).filter(|&other| other != index);
        let nodes =
            others.map(|other| &self.outline.nodes[other]).filter(|node| !node.is("button") && !node.is("option"));
        nodes.map(Node::title).filter(|title| !title.is_empty()).collect::<Vec<_>>().join(" ")
    }

    /// Pairs of a preposition and text from the page, such as ("under", "People").
    pub fn context(&self, index: usize) -> Vec<(String, String)> {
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
        let phrase = |(word, text): &(String, String)| format!("{word} {}", quoted(&abridged(text, MAX_CONTEXT_CHARS)));
        let phrases: Vec<String> = self.context(index).iter().map(phrase).collect();
        (!phrases.is_empty()).then(|| phrases.join(", "))
    }
}
