//! Decides whether text and controls go on in the last line.

use super::{Layout, Place};
use crate::snapshot::naming::is_toggle;
use crate::snapshot::outline::Gap;
use crate::snapshot::view::Line;
use crate::snapshot::view::part::Part;

/// A line is broken near here, as a view is cut between lines.
const LINE_CHARS: usize = 700;
const LABEL_CHARS: usize = 60;

impl Layout<'_> {
    /// Whether these parts of a node join the last line.
    pub(super) fn goes_on(&self, index: usize, parts: &[Part], place: Place) -> bool {
        let Some(line) = self.lines.last().filter(|line| self.is_open && line.parent == place.parent) else {
            return false;
        };
        if self.flattener.prolongs_count(&line.parts, parts) {
            return true;
        }
        if chars(&line.parts) + chars(parts) > LINE_CHARS || self.node(index).is("term") {
            return false;
        }
        let is_control = |part: &Part| self.node(part.node).is_control();
        self.node(index).gap != Gap::Below
            || self.completes(line, index, parts)
            || (counts_on(&line.parts, parts) && !self.shapes().of[index].is_record)
            || (place.is_menu && line.parts.last().is_some_and(is_control) && parts.iter().all(is_control))
    }

    /// Whether one is a label and the other its field or its value.
    fn completes(&self, line: &Line, index: usize, parts: &[Part]) -> bool {
        let (shape, parent) = (&self.shapes().of[index], self.shapes().of[line.origin].parent);
        if self.node(line.origin).is("term") {
            return shape.parent == parent;
        }
        let is_short_text =
            |parts: &[Part]| parts.len() == 1 && !self.node(parts[0].node).is_control() && chars(parts) <= LABEL_CHARS;
        let (label, next) = (self.node(line.parts[0].node), self.node(parts[0].node));
        if next.is("heading") || shape.is_record {
            return false;
        }
        if !is_short_text(&line.parts) {
            let are_controls = line.parts.iter().all(|part| self.node(part.node).is_control());
            return are_controls && is_toggle(label) && label.name.is_empty() && is_short_text(parts);
        }
        if label.is("heading") {
            let end = shape.parent.map_or(self.shapes().of.len(), |parent| self.shapes().of[parent].end);
            let is_heading =
                |at: usize| self.node(at).is("heading") && self.node(at).details().states == label.details().states;
            // Among other such pairs. Alone, it is a title over a first sentence.
            let follows_pair =
                self.lines.iter().nth_back(1).is_some_and(|above| above.parts.len() == 2 && is_heading(above.origin));
            return is_short_text(parts)
                && self.shapes().within(shape.end, end).next().map_or(follows_pair, is_heading);
        }
        label.title().ends_with(':') || (next.has_value() && (next.name.is_empty() || *next.name == *label.title()))
    }
}

fn chars(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.text.len()).sum()
}

/// As the numbers in the margin of a code editor do.
fn counts_on(line: &[Part], parts: &[Part]) -> bool {
    let number = |part: &Part| part.text.parse::<u32>().ok().map(u64::from);
    parts.len() == 1 && number(&parts[0]).zip(line.last().and_then(number)).is_some_and(|(now, last)| now == last + 1)
}
