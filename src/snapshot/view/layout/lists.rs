//! Finds the lines that are the rows of a list.

use std::collections::HashMap;

use super::Layout;
use crate::snapshot::outline::Gap;
use crate::snapshot::view::{Line, Sort};

/// Fewer lines of one sort are no list.
const LEAST_ROWS: usize = 4;
/// A longer paragraph is prose, which is read from the top.
const ROW_PARAGRAPH_CHARS: usize = 120;

impl Layout<'_> {
    /// A CSS grid has rows that no element stands for.
    pub(super) fn mark_flat_rows(&mut self) {
        let is_flat_row = |line: &Line| {
            let nodes = || line.parts.iter().map(|part| self.node(part.node));
            line.sort == Sort::Plain
                && nodes().any(|node| !node.is_control())
                && nodes().any(|node| node.gap == Gap::Beside)
        };
        let owner = |line: &Line| self.shapes().of[line.origin].parent;
        let are_rows = |pair: &[Line]| {
            pair.iter().all(is_flat_row)
                && owner(&pair[0]) == owner(&pair[1])
                && pair[0].parts.len() == pair[1].parts.len()
        };
        for at in (1..self.lines.len()).filter(|&at| are_rows(&self.lines[at - 1..=at])).collect::<Vec<_>>() {
            self.lines[at - 1..=at].iter_mut().for_each(|line| line.sort = Sort::Record);
        }
    }

    /// Finds the runs of like lines, which a short view cuts first.
    pub(super) fn mark_lists(&mut self) {
        let sort_of = |line: &Line| {
            let node = self.node(line.origin);
            let is_form = !matches!(&*node.role, "row" | "listitem")
                && line.parts.iter().any(|part| self.node(part.node).has_value());
            let is_prose = matches!(&*node.role, "paragraph" | "text" | "heading")
                && line.parts.iter().map(|part| part.text.len()).sum::<usize>() > ROW_PARAGRAPH_CHARS;
            let owner = if line.sort == Sort::Row && node.is("row") {
                line.parent
            } else {
                self.shapes().of[line.origin].parent
            };
            let is_in_document = self.shapes().of[line.origin].parent.is_some_and(|parent| self.node(parent).is("pdf"));
            (!is_form && !is_prose && !is_in_document && !node.is("heading")).then_some((owner, &node.role))
        };
        let mut lists: HashMap<_, Vec<usize>> = HashMap::new();
        for (at, line) in self.lines.iter().enumerate() {
            sort_of(line).into_iter().for_each(|sort| lists.entry(sort).or_default().push(at));
        }
        let is_list = |rows: &Vec<usize>| {
            let are_adjacent = rows.windows(2).filter(|pair| pair[0] + 1 == pair[1]).count() * 2 >= rows.len();
            rows.len() >= LEAST_ROWS && (are_adjacent || self.shapes().of[self.lines[rows[0]].origin].is_record)
        };
        for rows in lists.into_values().filter(is_list).collect::<Vec<_>>() {
            rows.iter().for_each(|&row| self.lines[row].list = Some(rows[0]));
        }
    }
}
