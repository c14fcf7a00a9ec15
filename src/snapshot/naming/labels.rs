//! Finds the label that stands beside a field, where the page has not tied the two together.

use super::places::is_record;
use super::{Finder, Node, Use, is_toggle};

const LONGEST_LABEL: usize = 100;
const MOST_LEVELS: usize = 5;
/// A label may come with a mark, a help icon or a line of description.
const MOST_NODES: usize = 6;

fn is_field(node: &Node) -> bool {
    node.has_value() || is_toggle(node)
}

impl<'a> Finder<'a> {
    pub(super) fn label_beside(&self, index: usize, usage: Use) -> Option<&'a str> {
        let node = &self.nodes[index];
        // Text beside a button says what it acts on, and is not its name. Only a list that is drawn as one has a label.
        let may_be_list = matches!(usage, Use::Choose | Use::Compare) && node.is_control();
        let is_drawn_list = may_be_list && matches!(&*node.role, "button" | "generic" | "menu");
        if node.details().is_labelled || (!is_field(node) && !is_drawn_list) || self.leaves_row_text(index, usage) {
            return None;
        }
        let placed = Some(node.details().placed_label.as_str()).filter(|label| !label.is_empty());
        placed.or_else(|| self.label_by_order(index, usage))
    }

    /// The text of a row is a thing of its own, to click or to read, and then no name of the field beside it.
    pub(super) fn leaves_row_text(&self, index: usize, usage: Use) -> bool {
        let node = &self.nodes[index];
        ((usage == Use::Read && is_field(node)) || (usage == Use::Press && is_toggle(node)))
            && self.line(index).take(MOST_LEVELS).any(|at| is_record(&self.nodes[at]))
    }

    fn label_by_order(&self, index: usize, usage: Use) -> Option<&'a str> {
        let (node, mut inner) = (&self.nodes[index], index);
        for at in self.line(index).take(MOST_LEVELS) {
            if at != index && (self.has_other_field(at, inner) || is_record(&self.nodes[at])) {
                break;
            }
            let (before, after) =
                (self.telling(index, at, |at| self.previous[at]), self.telling(index, at, |at| self.next(at)));
            let sides = match self.are_labels_after(at).unwrap_or(is_toggle(node)) {
                true => [after, before.filter(|_| after.is_none() && is_toggle(node))],
                false => [before, None],
            };
            // Whatever stands there hides any label further away.
            if let Some(side) = sides.into_iter().flatten().next() {
                return self.label_in(side, usage).filter(|_| self.may_label_cell(side, at, node));
            }
            inner = at;
        }
        None
    }

    /// Where fields and texts take turns, the ends of the run say which side the labels are on.
    fn are_labels_after(&self, index: usize) -> Option<bool> {
        let whole = self.below(self.parents[index]?);
        let near = index.saturating_sub(MOST_NODES * 10).max(whole.start)..(index + MOST_NODES * 10).min(whole.end);
        let is_part = |&at: &usize| is_field(&self.nodes[at]) || (self.has_words(at) && !self.is_in_control(at));
        let mut parts: Vec<usize> = near.clone().filter(is_part).collect();
        // A closing remark such as "(optional)" is about all of the fields.
        let is_remark = |node: &Node| !is_field(node) && node.title().starts_with(['(', '[', '（']);
        let opens_with_question = parts.first().is_some_and(|&at| self.nodes[at].title().ends_with([':', '?']))
            && !parts.get(2).is_some_and(|&at| self.nodes[at].title().ends_with([':', '?']));
        parts.pop_if(|last| is_remark(&self.nodes[*last]) && !opens_with_question);
        let parts: Vec<bool> = parts.into_iter().map(|at| is_field(&self.nodes[at])).collect();
        let has_several = near == whole && parts.iter().filter(|is_field| **is_field).count() > 1;
        let (first, last) = (*parts.first()?, *parts.last()?);
        (has_several && first != last && parts.is_sorted_by(|one, next| one != next)).then_some(first)
    }

    /// In a table of records, the cell beside a field holds another fact of the record, and no label.
    fn may_label_cell(&self, label: usize, cell: usize, field: &Node) -> bool {
        let Some(row) = self.parents[cell].filter(|&row| self.nodes[row].is("row")) else { return true };
        let follows_field =
            |at: usize| self.previous[at].is_none_or(|it| self.subtree(it).any(|it| is_field(&self.nodes[it])));
        match is_toggle(field) {
            _ if !self.has_other_field(row, cell) => true,
            true => label > cell && self.previous[cell].is_none(),
            false => follows_field(label),
        }
    }

    /// A drawn list often has no name, and starts with its caption.
    pub(super) fn caption_inside(&self, index: usize) -> Option<&'a str> {
        let node = Some(&self.nodes[index]).filter(|node| node.is("combobox") && node.name.is_empty())?;
        let first = self.below(index).take(MOST_NODES).find(|&at| self.has_words(at)).map(|at| &self.nodes[at])?;
        (!first.has_control_role() && !first.details().folded && node.text.is_empty()).then(|| first.title())
    }

    /// The choice or the placeholder that a drawn list shows beside its caret.
    pub(super) fn shown_in_list(&self, index: usize) -> Option<&'a str> {
        let before = (0..index).rev().take_while(|&at| self.nodes[at].details().is_in_list);
        let shown = before.filter(|_| self.nodes[index].is("combobox")).find(|&at| self.has_words(at));
        shown.map(|at| self.nodes[at].title())
    }

    /// The nearest sibling of `from` that says something. It steps over a mark, such as the star of a required field,
    /// and over an editor's toolbar.
    fn telling(&self, field: usize, from: usize, step: impl Fn(usize) -> Option<usize>) -> Option<usize> {
        let field = &self.nodes[field];
        let is_editor = field.is("textbox") && !field.details().kind.starts_with("input.");
        let says_something = |at: usize| {
            let node = &self.nodes[at];
            let is_tool = is_editor && !is_field(node) && self.is_in_control(at);
            !node.details().is_in_list && !is_tool && (node.has_control_role() || self.has_words(at))
        };
        let mut siblings = std::iter::successors(step(from), |&at| step(at)).take(MOST_NODES * 4);
        siblings.find(|&sibling| !self.nodes[sibling].is("toolbar") && self.subtree(sibling).any(says_something))
    }

    fn label_in(&self, index: usize, usage: Use) -> Option<&'a str> {
        let parts = Some(self.subtree(index)).filter(|parts| parts.len() <= MOST_NODES)?;
        if parts.clone().any(|at| is_field(&self.nodes[at]) || self.nodes[at].is("button")) {
            return None;
        }
        // A link beside a field is its label only where it can't be meant itself.
        let first = parts.clone().find(|&at| self.has_words(at)).map(|at| &self.nodes[at])?;
        let is_label = !first.has_control_role() || (first.is("link") && !matches!(usage, Use::Press | Use::Read));
        Some(first.title()).filter(|text| is_label && text.len() <= LONGEST_LABEL)
    }

    pub(super) fn has_words(&self, index: usize) -> bool {
        self.nodes[index].title().contains(char::is_alphanumeric)
    }

    /// Whether `outer` holds a field besides those in its child `inner`.
    fn has_other_field(&self, outer: usize, inner: usize) -> bool {
        (outer + 1..inner).rev().chain(self.ends[inner]..self.ends[outer]).any(|at| is_field(&self.nodes[at]))
    }
}
