//! Writes a row with each cell in its column.

use super::{Layout, Place};
use crate::snapshot::Node;
use crate::snapshot::view::Sort;
use crate::snapshot::view::part::{Joint, Part, shown_states};
use crate::snapshot::view::shape::{is_cell, is_hidden};

/// Spans are drawn out no further.
const MAX_COLUMNS: usize = 100;

impl Layout<'_> {
    pub(super) fn add_row(&mut self, index: usize, place: Place) {
        let (row, end) = (self.node(index), self.shapes().of[index].end);
        let mut parts = self.cells_of(index);
        let is_columns = place.parent.is_some_and(|head| head + 1 == self.lines.len()) && self.is_header(index);
        let is_bare_table = |head: &&mut super::Line| matches!(head.sort, Sort::Table { .. }) && head.parts.len() == 1;
        parts.first_mut().into_iter().for_each(|first| first.joint = Joint::Colon);
        if let Some(head) = self.lines.last_mut().filter(|_| is_columns).filter(is_bare_table) {
            head.parts.append(&mut parts);
            head.nodes.end = end;
            return;
        }
        if row.is_control() || shown_states(row).next().is_some() {
            parts.insert(0, self.flattener.element(index, ""));
        }
        self.push(Sort::Row, index, parts, place);
    }

    fn cells_of(&mut self, index: usize) -> Vec<Part> {
        let end = self.shapes().of[index].end;
        let has_roles = (index..end).any(|at| is_cell(self.node(at)));
        let sign = |sign| Part { joint: Joint::Cell, ..Part::sign(index, sign) };
        let (mut parts, mut column, mut at) = (Vec::new(), 0, index + 1);
        loop {
            while let Some(rows @ 1..) = self.covered.get_mut(column) {
                *rows -= 1;
                column += 1;
                parts.push(sign("^"));
            }
            if at >= end {
                break;
            }
            let (node, next, count) = (self.node(at), self.shapes().of[at].end, parts.len());
            // A grid may keep its pinned cells in a wrapper of their own.
            if !is_cell(node) && !node.is_control() && at + 1 < next && is_cell(self.node(at + 1)) {
                at += 1;
                continue;
            }
            let is_column = !is_hidden(node) && (is_cell(node) || !has_roles);
            self.flattener.flatten(at, if is_column { Joint::Cell } else { Joint::Dot }, &mut parts);
            at = next;
            if is_column {
                let width = span(node, "colspan=").min(MAX_COLUMNS.saturating_sub(column)).max(1);
                parts.extend((parts.len() == count).then(|| sign("")));
                parts.extend((1..width).map(|_| sign("<")));
                self.covered.resize(self.covered.len().max(column + width), 0);
                self.covered[column..column + width].fill(span(node, "rowspan=") - 1);
                column += width;
            }
        }
        self.covered.iter_mut().skip(column).for_each(|rows| *rows = rows.saturating_sub(1));
        while parts.pop_if(|part| part.text == "<" && part.node == index).is_some() {}
        parts
    }

    /// The corner of a table may be an empty cell of the ordinary kind.
    fn is_header(&self, row: usize) -> bool {
        let mut cells = (row..self.shapes().of[row].end).filter(|&at| is_cell(self.node(at)));
        let is_title = |at: usize| self.node(at).is("columnheader");
        cells.clone().any(is_title) && cells.all(|at| is_title(at) || self.shapes().of[at].chars == 0)
    }
}

fn span(cell: &Node, state: &str) -> usize {
    cell.details().states.iter().find_map(|each| each.strip_prefix(state)?.parse().ok()).unwrap_or(1_usize).max(1)
}
