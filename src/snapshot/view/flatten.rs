//! Turns a node and all that is in it into the parts of one line, with each word once.

use std::collections::{HashMap, HashSet};

use super::part::{Detail, Joint, Part, is_gauge, push_states, shown_states};
use super::shape::{Shapes, is_cell, is_hidden};
use crate::snapshot::line::push_bracketed;
use crate::snapshot::outline::Gap;
use crate::snapshot::{Node, Outline};

/// How many of the elements around a text are asked whether their name has it.
const MOST_OWNERS: usize = 3;
/// More equal controls in a row than this are the cells of a chart or the like.
const MOST_EQUAL: usize = 10;

pub struct Flattener<'a> {
    pub shapes: Shapes<'a>,
    detail: Detail,
    /// The names that several controls have, and that their tooltips tell apart.
    twins: HashSet<&'a str>,
}

impl<'a> Flattener<'a> {
    pub fn new(outline: &'a Outline, detail: Detail) -> Self {
        let mut hints: HashMap<&str, &str> = HashMap::new();
        let controls = outline.nodes.iter().filter(|node| node.is_control() && !node.name.is_empty());
        let differs = |node: &&'a Node| *hints.entry(&node.name).or_insert(&node.details().hint) != node.details().hint;
        Self { shapes: Shapes::new(outline), detail, twins: controls.filter(differs).map(|node| &*node.name).collect() }
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.shapes.outline.nodes[index]
    }

    /// Appends the parts of a subtree. The first is joined by at least `joint`.
    pub fn flatten(&self, root: usize, mut joint: Joint, parts: &mut Vec<Part>) {
        let (mut index, end) = (root, self.shapes.of[root].end);
        while index < end {
            let (node, count) = (self.node(index), parts.len());
            joint = joint.max(if node.gap == Gap::Inline || is_hidden(node) { Joint::Space } else { Joint::Dot });
            let (is_label, next) = if self.shapes.of[index].leaves == 0 {
                (false, self.shapes.of[index].end)
            } else if node.is("heading") && !node.is_control() && !node.name.is_empty() {
                self.weave_heading(index, parts);
                (false, self.shapes.of[index].end)
            } else {
                self.push_own(index, parts)
            };
            if let Some(first) = parts.get_mut(count) {
                first.joint = joint;
                joint = if is_label { Joint::Colon } else { Joint::Space };
            }
            index = next;
        }
    }

    /// Appends the node's own part, if it has one. Gives whether that labels what follows, and the next node.
    fn push_own(&self, index: usize, parts: &mut Vec<Part>) -> (bool, usize) {
        let node = self.node(index);
        let first_child = self.shapes.children(index).next();
        if self.detail == Detail::Short && first_child.is_none() && is_resize_handle(node) {
            return (false, index + 1);
        }
        // In many grids every cell takes clicks, and its place in the row says what it is.
        if is_cell(node) && node.is_control() && first_child.is_none() && node.name.is_empty() {
            let mut part = Part::words(index, node, &node.text);
            part.ref_at = Some(part.text.len());
            push_states(&mut part.text, node);
            parts.push(part);
            return (false, index + 1);
        }
        if node.is_actionable() || is_gauge(node) {
            // The label of a thing that only takes clicks is all its text. Its first text is name enough.
            let caption =
                first_child.filter(|_| node.name.is_empty() && !node.has_value()).and_then(|_| self.caption_of(index));
            let name = match caption {
                Some(caption) => self.node(caption).title(),
                None if first_child.is_some() || node.has_value() => &node.name,
                None if node.name.is_empty() && !node.text.is_empty() && !is_gauge(node) => &node.text,
                None => {
                    if is_gauge(node) {
                        &node.name
                    } else {
                        node.title()
                    }
                }
            };
            parts.push(self.element(index, name));
            return (name.is_empty() && first_child.is_some() && !node.has_value(), caption.unwrap_or(index) + 1);
        }
        if node.is("deletion") && self.tell_control_of_strike(index, parts) {
            return (false, index + 1);
        }
        if node.details().is_empty_cell {
            parts.push(Part::sign(index, "(empty)"));
        } else if !node.text.is_empty() {
            parts.extend(self.text_part(index));
        } else if first_child.is_none() {
            parts.extend((!self.is_said_above(index, &node.name)).then(|| self.element(index, &node.name)));
        } else if node.is("alert") || shown_states(node).next().is_some() {
            parts.push(self.element(index, &node.name));
            return (true, index + 1);
        }
        (false, index + 1)
    }

    pub fn element(&self, index: usize, name: &str) -> Part {
        let node = self.node(index);
        let needs_hint =
            node.name.is_empty() || self.twins.contains(&*node.name) || matches!(self.detail, Detail::Match { .. });
        Part::element(self.shapes.outline, index, name, if needs_hint { &node.details().hint } else { "" }, self.detail)
    }

    /// The plain text that a node begins with, if only wrappers come before it.
    fn caption_of(&self, index: usize) -> Option<usize> {
        let is_bare = |node: &Node| !node.is_actionable() && shown_states(node).next().is_none() && !is_hidden(node);
        let inner = (index + 1..self.shapes.of[index].end).take_while(|&at| is_bare(self.node(at)));
        let first = inner
            .into_iter()
            .find(|&at| !self.node(at).title().is_empty() || !self.node(at).details().hint.is_empty())?;
        let node = self.node(first);
        let is_plain = self.shapes.of[first].end == first + 1 && !node.is("deletion") && !node.is("img");
        (is_plain && !node.details().notice && !node.has_state("struck")).then_some(first)
    }

    fn text_part(&self, index: usize) -> Option<Part> {
        let node = self.node(index);
        if node.is("alert") || node.is("status") || node.has_state("scrollable") || node.has_state("draggable") {
            return Some(self.element(index, &node.text));
        }
        if node.is("img") || matches!(&*node.role, "video" | "audio" | "dialog" | "alertdialog") {
            return Some(self.element(index, &node.name));
        }
        (!self.is_said_above(index, &node.text)).then(|| {
            let mut part = Part::words(index, node, &node.text);
            push_states(&mut part.text, node);
            part
        })
    }

    /// Whether the name or the value of something around the node already has these words.
    fn is_said_above(&self, index: usize, words: &str) -> bool {
        let owners = std::iter::successors(self.shapes.of[index].parent, |&at| self.shapes.of[at].parent);
        let says = |owner: &Node| owner.is_control() && (owner.name.contains(words) || owner.text.contains(words));
        !words.is_empty() && owners.take(MOST_OWNERS).any(|owner| says(self.node(owner)))
    }

    /// A name cannot show which of its prices is struck out.
    fn tell_control_of_strike(&self, index: usize, parts: &mut [Part]) -> bool {
        let words = &self.node(index).text;
        let holds =
            |part: &&mut Part| self.shapes.of[part.node].end > index && self.node(part.node).name.contains(&**words);
        let control = parts.last_mut().filter(|_| !words.is_empty()).filter(holds);
        control.map(|control| push_bracketed(&mut control.text, "struck", words)).is_some()
    }

    /// A heading's name has the words of its links too, so each link takes the place of its words.
    fn weave_heading(&self, index: usize, parts: &mut Vec<Part>) {
        let (heading, count) = (self.node(index), parts.len());
        // A heading with a text has its name from a label, which nobody sees.
        let mut rest = if heading.text.is_empty() { &*heading.name } else { "" };
        let push_words = |words: &str, parts: &mut Vec<Part>| {
            parts.extend(Some(words.trim()).filter(|it| !it.is_empty()).map(|it| Part::words(index, heading, it)));
        };
        let mut at = index + 1;
        while at < self.shapes.of[index].end {
            let node = self.node(at);
            let is_own_part = node.is_actionable() || !node.text.is_empty() || is_hidden(node);
            if is_own_part {
                let words = if node.title().is_empty() { "\0" } else { node.title() };
                let (before, after) = rest.split_once(words).unwrap_or((rest, ""));
                let is_placed = before.len() < rest.len();
                if is_placed || self.shapes.of[at].end == self.shapes.of[index].end {
                    push_words(before, parts);
                    rest = after;
                }
                self.flatten(at, Joint::Space, parts);
            }
            at = if is_own_part { self.shapes.of[at].end } else { at + 1 };
        }
        push_words(rest, parts);
        push_words(&heading.text, parts);
        let level = heading.details().states.iter().find_map(|state| state.strip_prefix("level=")?.parse().ok());
        if let Some(first) = parts.get_mut(count) {
            first.prefix(&("#".repeat(level.unwrap_or(2_usize).min(6)) + " "));
        }
    }

    /// Counts equal pictures in a row, and a long run of equal controls.
    pub fn count_equals(&self, parts: &mut Vec<Part>) {
        let is_alike = |one: &Part, other: &Part| one.text == other.text && other.joint < Joint::Colon;
        let is_counted = |run: &[Part]| match self.node(run[0].node) {
            node if node.is_control() => run.len() > MOST_EQUAL && self.detail != Detail::Whole,
            node => node.is("img") && run.len() > 1 && run[0].ref_at.is_none(),
        };
        let count = |run: &[Part]| match is_counted(run) {
            true => vec![Part { text: format!("{} ×{}", run[0].text, run.len()), ..run[0].clone() }],
            false => run.to_vec(),
        };
        if parts.chunk_by(is_alike).any(is_counted) {
            *parts = parts.chunk_by(is_alike).flat_map(count).collect();
        }
    }

    /// Whether these parts only make longer a run that will be counted.
    pub fn prolongs_count(&self, line: &[Part], parts: &[Part]) -> bool {
        let is_equal = |part: &Part| part.text == parts[0].text;
        let is_run =
            line.len() >= MOST_EQUAL && line.iter().rev().take(MOST_EQUAL).all(is_equal) && parts.iter().all(is_equal);
        is_run && self.detail != Detail::Whole && self.node(parts[0].node).is_control()
    }

    /// Drops a text or a picture that only repeats the name of the field or the words beside it.
    pub fn drop_repeats(&self, parts: &mut Vec<Part>) {
        let repeats = |part: &Part, other: &Part| {
            let (node, beside) = (self.node(part.node), self.node(other.node));
            let is_field = beside.has_value() || matches!(&*beside.role, "checkbox" | "radio" | "switch");
            let is_plain = !node.is_actionable() && !node.is("heading") && !is_cell(node) && !node.title().is_empty();
            let is_second_to = if node.is("img") { !beside.is("img") } else { is_field };
            is_plain && is_second_to && node.title().eq_ignore_ascii_case(beside.title())
        };
        let mut at = 1;
        while at < parts.len() {
            if parts[at].joint < Joint::Colon && repeats(&parts[at - 1], &parts[at]) {
                parts[at].joint = parts[at - 1].joint;
                parts.remove(at - 1);
            } else if parts[at].joint < Joint::Colon && repeats(&parts[at], &parts[at - 1]) {
                parts.remove(at);
            } else {
                at += 1;
            }
        }
    }
}

/// A grid has one at the edge of each column, or even of each cell.
fn is_resize_handle(node: &Node) -> bool {
    node.is("generic")
        && node.title().is_empty()
        && node.details().hint.split(' ').any(|word| word.starts_with("resize"))
}
