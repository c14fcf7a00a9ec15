//! The efficient snapshot, with what matters most first, as it is likely to be cut.

use std::ops::Range;

use super::line::{Entry, Line};
use super::select::{Nesting, within_depth};
use super::{Node, Options, Outline};
use crate::text::quote::abridged;

const MAX_NOTICES: usize = 10;
const MAX_OPTIONS: usize = 12;
const MAX_NOTICE_CHARS: usize = 300;
const MAX_PROSE_CHARS: usize = 120;
/// How much ordinary text one snapshot may show in all.
const PROSE_BUDGET: usize = 900;

/// What a stretch of the page shows besides its controls and the labels of their groups.
#[derive(Clone, Copy, PartialEq)]
enum Extras {
    None,
    HeadingsAndProse,
}

/// An open modal, then alerts, then the controls from the part in view onwards, then the controls above that part.
pub fn efficient(outline: &Outline, options: &Options) -> Vec<Line> {
    let extras = if options.interactive { Extras::None } else { Extras::HeadingsAndProse };
    let mut pending = vec![false; outline.nodes.len()];
    within_depth(outline, options).for_each(|(index, _)| pending[index] = true);
    let mut brief = Brief { outline, pending, lines: Vec::new(), prose_left: PROSE_BUDGET };
    if let Some(modal) = outline.nodes.iter().rposition(|node| node.details().modal) {
        brief.add(outline.subtree(modal), Extras::HeadingsAndProse);
    }
    brief.add_notices();
    let start = outline.landmark.min(outline.nodes.len());
    brief.add(start..outline.nodes.len(), extras);
    let wrap = brief.lines.len();
    brief.add(0..start, extras);
    if wrap > 0 && brief.lines.len() > wrap {
        brief.lines.insert(wrap, Line::Note("(from the top of the page)".to_owned()));
    }
    brief.lines
}

struct Brief<'a> {
    outline: &'a Outline,
    /// The nodes that may still get a line.
    pending: Vec<bool>,
    lines: Vec<Line>,
    prose_left: usize,
}

impl Brief<'_> {
    /// Lists alerts and status messages up front, except those that follow a field. They stay beside it.
    fn add_notices(&mut self) {
        let nodes = &self.outline.nodes;
        let follows_field = |index: usize| index > 0 && nodes[index - 1].has_value() && !nodes[index].is("alert");
        let notices = (0..nodes.len()).filter(|&index| nodes[index].details().notice && self.pending[index]);
        let first: Vec<usize> = notices.filter(|&index| !follows_field(index)).take(MAX_NOTICES).collect();
        for index in first {
            self.pending[index] = false;
            let remark = (!nodes[index].is("alert")).then(|| "alert".to_owned());
            self.lines.push(Line::Element(shortened(
                &nodes[index],
                Entry { remark, ..Entry::new(index, 0) },
                MAX_NOTICE_CHARS,
            )));
        }
    }

    fn add(&mut self, range: Range<usize>, extras: Extras) {
        let mut nesting = Nesting::default();
        for index in range {
            let node = &self.outline.nodes[index];
            let entry = Entry::new(index, nesting.indent_for(node));
            if !std::mem::take(&mut self.pending[index]) || node.has_state("offscreen") {
                continue;
            }
            if node.is("iframe") || self.labels_controls(index) {
                nesting.open(node);
                self.lines.push(Line::Element(entry));
            } else if node.is_actionable() {
                let remark = self.drop_surplus_options(index);
                self.lines.push(Line::Element(Entry { remark, ..entry }));
            } else if node.details().notice {
                self.lines.push(Line::Element(shortened(node, entry, MAX_NOTICE_CHARS)));
            } else if extras == Extras::HeadingsAndProse
                && !self.outline.repeats_label(index)
                && self.spend_prose_budget(node)
            {
                self.lines.push(Line::Element(shortened(node, entry, MAX_PROSE_CHARS)));
            }
        }
    }

    fn labels_controls(&self, index: usize) -> bool {
        let node = &self.outline.nodes[index];
        let is_group = matches!(&*node.role, "group" | "radiogroup" | "dialog" | "alertdialog" | "form" | "menu");
        node.details().modal
            || (is_group
                && !node.name.is_empty()
                && self.outline.descendants(index).take(100).any(|below| self.outline.nodes[below].is_control()))
    }

    fn drop_surplus_options(&mut self, index: usize) -> Option<String> {
        let options = self.outline.descendants(index).take_while(|&below| self.outline.nodes[below].details().folded);
        let surplus = options.skip(MAX_OPTIONS).inspect(|&option| self.pending[option] = false).count();
        (surplus > 0).then(|| format!("{surplus} more options not listed"))
    }

    fn spend_prose_budget(&mut self, node: &Node) -> bool {
        if node.is("heading") {
            return true;
        }
        let cost = node.text.len().min(MAX_PROSE_CHARS);
        let is_shown = node.text.chars().any(char::is_alphanumeric) && cost <= self.prose_left;
        if is_shown {
            self.prose_left -= cost;
        }
        is_shown
    }
}

/// Cuts a long text down to `max_chars` characters.
fn shortened(node: &Node, entry: Entry, max_chars: usize) -> Entry {
    let is_long = node.name.is_empty() && !node.has_value() && node.title().len() > max_chars;
    Entry { excerpt: is_long.then(|| abridged(node.title(), max_chars).into_owned()), ..entry }
}
