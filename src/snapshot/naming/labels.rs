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
        let is_drawn_list = usage == Use::Choose && node.is_control() && !node.is("link") && !node.is("option");
        if !node.has_value() && !is_toggle(node) && !is_drawn_list {
            return None;
        }
        let mut inner = index;
        for at in self.line(index).take(MOST_LEVELS) {
            if at != index && self.has_other_field(at, inner) {
                break;
            }
            let after = self.next(at).filter(|_| is_toggle(node)).and_then(|next| self.label_in(next, usage));
            if let Some(label) = after.or_else(|| self.label_before(at, usage)) {
                return Some(label);
            }
            if self.nodes[at].is("row") || self.nodes[at].is("listitem") {
                break;
            }
            inner = at;
        }
        None
    }

    /// Steps over a mark, such as the star of a required field.
    fn label_before(&self, index: usize, usage: Use) -> Option<&'a str> {
        let siblings = std::iter::successors(self.previous[index], |&at| self.previous[at]).take(MOST_NODES);
        let says_something = |at: usize| self.nodes[at].has_control_role() || self.has_words(at);
        let mut telling = siblings.filter(|&sibling| self.subtree(sibling).any(says_something));
        self.label_in(telling.next()?, usage)
    }

    fn label_in(&self, index: usize, usage: Use) -> Option<&'a str> {
        let parts = Some(self.subtree(index)).filter(|parts| parts.len() <= MOST_NODES)?;
        if parts.clone().any(|at| self.nodes[at].has_value() || is_toggle(&self.nodes[at])) {
            return None;
        }
        // The link of a row names the row's box only for `check`, as a click is meant for the link.
        let first = parts.clone().find(|&at| self.has_words(at)).map(|at| &self.nodes[at])?;
        let is_label = !first.has_control_role() || (usage == Use::Toggle && first.is("link"));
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
