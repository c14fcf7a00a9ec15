//! A page as a person reads it: a line for each record, form field or menu, with its controls in place.

mod changes;
mod fit;
mod flatten;
mod layout;
mod part;
mod search;
mod seen;
mod shape;
#[cfg(test)]
mod tests;

use std::ops::Range;

pub use changes::{changes, every_change, few_changes};
pub use search::matches;
pub use seen::Seen;

use self::fit::Entry;
use self::part::{Detail, Joint, Part};
use super::line::Written;
use super::{Node, Outline};
use crate::api::{Change, OverviewLine};

/// Deeper lines are indented no further.
const MAX_INDENT: usize = 8;

pub struct View<'a> {
    outline: &'a Outline,
    lines: Vec<Line>,
    /// The lines of each container, the outer before the inner.
    blocks: Vec<Range<usize>>,
}

struct Line {
    sort: Sort,
    parts: Vec<Part>,
    /// The line that it is indented under.
    parent: Option<usize>,
    /// The node that it begins with.
    origin: usize,
    /// The nodes that it was made from.
    nodes: Range<usize>,
    /// The first line of the list that it is a row of.
    list: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// Text and controls that follow one another.
    Plain,
    /// A list item or a card. It is shown whole or not at all.
    Record,
    /// A record that has cells.
    Row,
    /// It names what is indented under it.
    Head,
    Table {
        rows: usize,
    },
}

/// A view that was cut to size.
pub struct Shown {
    pub text: String,
    pub truncated: bool,
}

impl<'a> View<'a> {
    pub fn of(outline: &'a Outline) -> Self {
        layout::lay_out(outline, Detail::Short)
    }

    /// With every option of each closed list, and each of many equal controls.
    pub fn whole(outline: &'a Outline) -> Self {
        layout::lay_out(outline, Detail::Whole)
    }

    /// What matters most, or with an `offset` the lines from there on. What it shows is added to `seen`.
    pub fn look(&self, max_chars: usize, offset: Option<usize>, seen: &mut Seen) -> Shown {
        let total = self.lines.len();
        if offset.unwrap_or(0) >= total {
            let text = match total {
                0 => "(empty)".to_owned(),
                _ => format!("(nothing at this offset: the view has {total} lines)"),
            };
            return Shown { text, truncated: false };
        }
        let entries = match offset {
            None => self.fit(self.entries(0..total), max_chars),
            Some(offset) => self.page_from(offset, max_chars),
        };
        seen.note(self, &entries);
        Shown {
            truncated: entries.iter().any(|entry| entry.lines.is_empty()),
            text: entries.into_iter().map(|entry| entry.text).collect::<Vec<_>>().join("\n"),
        }
    }

    /// The view of a page that was just reached, without what is in `seen`.
    pub fn overview(&self, max_chars: usize, seen: &mut Seen) -> Change {
        let entries = self.fit(seen.abridge(self), max_chars);
        seen.note(self, &entries);
        let marked = |Entry { text, lines }| {
            let is_alert = lines.len() == 1 && self.is_alert(&self.lines[lines.start]);
            OverviewLine { text, is_alert }
        };
        let mut lines: Vec<_> = entries.into_iter().map(marked).collect();
        lines.extend(lines.is_empty().then(|| OverviewLine { text: "(empty page)".to_owned(), is_alert: false }));
        Change::Overview { lines }
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.outline.nodes[index]
    }

    fn ancestors(&self, line: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(self.lines[line].parent, |&above| self.lines[above].parent)
    }

    /// Each is indented under those of its ancestors that are among them. `lines` is sorted.
    fn entries(&self, lines: impl IntoIterator<Item = usize>) -> Vec<Entry> {
        let mut indents = vec![None; self.lines.len()];
        let entry = |line: usize| {
            let indent = self.lines[line].parent.and_then(|parent| indents[parent]).map_or(0, |above| above + 1);
            indents[line] = Some(indent);
            Entry { lines: line..line + 1, text: self.write(line, indent) }
        };
        lines.into_iter().map(entry).collect()
    }

    fn write(&self, line: usize, indent: usize) -> String {
        let Line { sort, parts, origin, .. } = &self.lines[line];
        let mut text = bullet(indent);
        let (head, rest) = parts.split_at(parts.len().min(1));
        part::write(&mut text, self.outline, head, true);
        match (*sort, self.node(*origin).details().row_count) {
            (Sort::Table { rows }, all) if all > rows + 1 => text.push_str(&format!(", {rows} of {all} rows")),
            (Sort::Table { rows: rows @ 2.. }, _) => text.push_str(&format!(", {rows} rows")),
            _ => {}
        }
        part::write_on(&mut text, self.outline, rest, head.first(), true);
        text
    }

    /// A line that is made of these parts.
    fn write_parts(&self, parts: &[Part]) -> String {
        let mut text = bullet(0);
        part::write(&mut text, self.outline, parts, true);
        text
    }

    fn written<'p>(&self, text: String, parts: impl IntoIterator<Item = &'p Part>) -> Written {
        Written { text, nodes: parts.into_iter().filter(|part| part.ref_at.is_some()).map(|part| part.node).collect() }
    }

    /// The line without its refs, which a redrawn page changes.
    fn wording(&self, line: usize) -> String {
        let mut text = String::new();
        part::write(&mut text, self.outline, &self.lines[line].parts, false);
        text
    }

    fn is_alert(&self, line: &Line) -> bool {
        line.parts.iter().any(|part| self.alerts(line, part))
    }

    /// A cell's class often says `danger` or `error` of its data, which is no news.
    fn alerts(&self, line: &Line, part: &Part) -> bool {
        let node = self.node(part.node);
        let is_notice = node.details().notice && line.sort != Sort::Row;
        is_notice || node.is("alert") || node.is("alertdialog") || node.has_state("invalid")
    }
}

impl Line {
    fn is_record(&self) -> bool {
        matches!(self.sort, Sort::Record | Sort::Row)
    }

    /// The parts after its head, if it has one.
    fn content(&self) -> &[Part] {
        let has_head = self.parts.get(1).is_some_and(|second| second.joint == Joint::Colon);
        &self.parts[usize::from(has_head)..]
    }
}

fn bullet(indent: usize) -> String {
    "  ".repeat(indent.min(MAX_INDENT)) + "- "
}
