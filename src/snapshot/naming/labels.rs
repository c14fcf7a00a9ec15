//! Finds the label that stands beside a field, where the page has not tied the two together.

use super::{Finder, Use, is_toggle};

const LONGEST_LABEL: usize = 100;
const MOST_LEVELS: usize = 5;
/// A label may come with a mark, a help icon or a line of description.
const MOST_NODES: usize = 6;

impl<'a> Finder<'a> {
    pub(super) fn label_beside(&self, index: usize, usage: Use) -> Option<&'a str> {
        let node = &self.nodes[index];
        // Text beside a button says what it acts on, and is not its name. Only a list that is drawn as one has a label.
        let is_drawn_list =
            usage == Use::Choose && node.is_control() && matches!(&*node.role, "button" | "generic" | "menu");
        if node.details().is_labelled || (!node.has_value() && !is_toggle(node) && !is_drawn_list) {
            return None;
        }
        let mut inner = index;
        for at in self.line(index).take(MOST_LEVELS) {
            if at != index && self.has_other_field(at, inner) {
                break;
            }
            let after = self.next(at).filter(|_| is_toggle(node)).and_then(|next| self.label_in(next, usage));
            if let Some(label) = after {
                return Some(label);
            }
            // Whatever stands before it hides any label further away.
            if let Some(before) = self.telling_before(at) {
                return self.label_in(before, usage);
            }
            if self.nodes[at].is("row") || self.nodes[at].is("listitem") {
                break;
            }
            inner = at;
        }
        None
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
        before
            .filter(|_| self.nodes[index].is("combobox"))
            .find(|&at| self.has_words(at))
            .map(|at| self.nodes[at].title())
    }

    /// Steps over a mark, such as the star of a required field.
    fn telling_before(&self, index: usize) -> Option<usize> {
        let siblings = std::iter::successors(self.previous[index], |&at| self.previous[at]).take(MOST_NODES);
        let says_something = |at: usize| {
            !self.nodes[at].details().is_in_list && (self.nodes[at].has_control_role() || self.has_words(at))
        };
        siblings.into_iter().find(|&sibling| self.subtree(sibling).any(says_something))
    }

    fn label_in(&self, index: usize, usage: Use) -> Option<&'a str> {
        let parts = Some(self.subtree(index)).filter(|parts| parts.len() <= MOST_NODES)?;
        if parts
            .clone()
            .any(|at| self.nodes[at].has_value() || is_toggle(&self.nodes[at]) || self.nodes[at].is("button"))
        {
            return None;
        }
        // A link beside a field is its label only where it can't be meant itself.
        let first = parts.clone().find(|&at| self.has_words(at)).map(|at| &self.nodes[at])?;
        let is_label = !first.has_control_role() || (first.is("link") && !matches!(usage, Use::Press | Use::Read));
        Some(first.title()).filter(|text| is_label && text.len() <= LONGEST_LABEL)
    }

    fn has_words(&self, index: usize) -> bool {
        self.nodes[index].title().contains(char::is_alphanumeric)
    }

    /// Whether `outer` holds a field besides those in its child `inner`.
    fn has_other_field(&self, outer: usize, inner: usize) -> bool {
        let mut others = (outer + 1..inner).rev().chain(self.ends[inner]..self.ends[outer]);
        others.any(|at| self.nodes[at].has_value() || is_toggle(&self.nodes[at]))
    }
}
