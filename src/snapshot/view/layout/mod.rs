//! Decides which nodes share a line, and which lines stand under which.

mod flow;
mod lists;
mod rows;

use std::ops::Range;

use super::flatten::Flattener;
use super::part::{Detail, Joint, Part};
use super::shape::{Shapes, is_cell, is_hidden, is_region, is_table};
use super::{Line, Sort, View};
use crate::runtime::order::Order;
use crate::snapshot::outline::Gap;
use crate::snapshot::{Node, Outline};

/// What is nested deeper is laid out flat, so that no page can overflow the stack.
const MAX_DEPTH: usize = 120;
/// Searching and comparing a line take time by the square of its parts.
const MOST_PARTS: usize = 60;

/// Where the next lines go.
#[derive(Clone, Copy, Default)]
struct Place {
    parent: Option<usize>,
    /// Its controls share a line, even if they are stacked.
    is_menu: bool,
    depth: usize,
}

struct Layout<'a> {
    flattener: Flattener<'a>,
    lines: Vec<Line>,
    blocks: Vec<Range<usize>>,
    /// The last line may still be added to.
    is_open: bool,
    /// For each column of the table in hand, how many more rows a cell above covers.
    covered: Vec<usize>,
    /// It has been laid out ahead of its place.
    modal: Option<usize>,
}

pub fn lay_out(outline: &Outline, detail: Detail) -> View<'_> {
    let flattener = Flattener::new(outline, detail);
    let mut layout =
        Layout { flattener, lines: Vec::new(), blocks: Vec::new(), is_open: false, covered: Vec::new(), modal: None };
    let modal = outline.nodes.iter().rposition(|node| node.is_modal() && !is_hidden(node));
    if let Some(modal) = modal.filter(|&modal| layout.shapes().of[modal].leaves > 0) {
        layout.add(modal, Place::default());
        (layout.modal, layout.is_open) = (Some(modal), false);
    }
    for index in layout.shapes().within(0, outline.nodes.len()).collect::<Vec<_>>() {
        layout.add(index, Place::default());
    }
    layout.mark_flat_rows();
    layout.mark_lists();
    let Layout { flattener, mut lines, mut blocks, .. } = layout;
    for line in &mut lines {
        flattener.drop_repeats(&mut line.parts);
        flattener.count_equals(&mut line.parts);
    }
    blocks.order_by_key(|block| (block.start, std::cmp::Reverse(block.end)));
    blocks.dedup();
    View { outline, lines, blocks }
}

impl<'a> Layout<'a> {
    fn shapes(&self) -> &Shapes<'a> {
        &self.flattener.shapes
    }

    fn node(&self, index: usize) -> &'a Node {
        &self.shapes().outline.nodes[index]
    }

    fn add(&mut self, index: usize, place: Place) {
        let (node, shapes) = (self.node(index), self.shapes());
        let (shape, has_children) = (&shapes.of[index], shapes.children(index).next().is_some());
        if self.modal == Some(index) {
            self.is_open = false;
        } else if self.holds_modal(index) && place.depth < MAX_DEPTH {
            self.add_block(index, place);
        } else if !has_children || place.depth >= MAX_DEPTH {
            self.add_phrase(index, place);
        } else if (node.is("row") || node.details().has_cells) && shapes.fits_as_row(index) {
            self.add_row(index, place);
        } else if is_table(node) || is_region(node) || (has_head(node) && !shape.is_record) {
            self.add_block(index, place);
        } else if shape.is_record && shape.leaves > 1 && shapes.fits_as_record(index) {
            self.add_record(index, place);
        } else if !shape.has_table
            && !node.is("rowgroup")
            && (shapes.is_phrase(index) || is_whole(node, shapes.fits_as_record(index)))
        {
            self.add_phrase(index, place);
        } else {
            self.add_block(index, place);
        }
    }

    fn holds_modal(&self, index: usize) -> bool {
        self.modal.is_some_and(|modal| (index..self.shapes().of[index].end).contains(&modal))
    }

    fn push(&mut self, sort: Sort, origin: usize, parts: Vec<Part>, place: Place) {
        let nodes = origin..if matches!(sort, Sort::Head | Sort::Table { .. }) {
            origin + 1
        } else {
            self.shapes().of[origin].end
        };
        self.is_open = sort == Sort::Plain && !parts.is_empty();
        if !parts.is_empty() {
            self.lines.push(Line { sort, parts, parent: place.parent, origin, nodes, list: None });
        }
    }

    fn parts_of(&self, index: usize) -> Vec<Part> {
        let mut parts = Vec::new();
        self.flattener.flatten(index, Joint::Space, &mut parts);
        parts
    }

    fn add_phrase(&mut self, index: usize, place: Place) {
        let mut parts = self.parts_of(index);
        if parts.is_empty() || self.repeats_head(&parts, place) {
            return;
        }
        if parts.len() > MOST_PARTS {
            return self.add_in_pieces(index, &parts, place);
        }
        let (goes_on, end) = (self.goes_on(index, &parts, place), self.shapes().of[index].end);
        match self.lines.last_mut().filter(|_| goes_on) {
            Some(line) => {
                line.parts.append(&mut parts);
                line.nodes.end = end;
            }
            None => self.push(Sort::Plain, index, parts, place),
        }
    }

    fn add_in_pieces(&mut self, index: usize, parts: &[Part], place: Place) {
        let (mut start, end) = (index, self.shapes().of[index].end);
        let count = parts.len().div_ceil(MOST_PARTS);
        for (number, piece) in (1..).zip(parts.chunks(MOST_PARTS)) {
            let next =
                if number == count { end } else { piece.iter().map(|part| part.node + 1).fold(start, usize::max) };
            let (parts, parent) = (piece.to_vec(), place.parent);
            self.lines.push(Line {
                sort: Sort::Plain,
                parts,
                parent,
                origin: piece[0].node,
                nodes: start..next,
                list: None,
            });
            start = next;
        }
        self.is_open = false;
    }

    /// A dialog or a group takes its name from its title.
    fn repeats_head(&self, parts: &[Part], place: Place) -> bool {
        let ([part], Some(head)) = (parts, place.parent) else { return false };
        let (node, line) = (self.node(part.node), &self.lines[head]);
        let is_near = !line.is_record() && line.sort != Sort::Plain && self.lines.len() <= head + 2;
        is_near && !node.is_actionable() && !node.title().is_empty() && *self.node(line.origin).name == *node.title()
    }

    fn add_record(&mut self, index: usize, place: Place) {
        let parts = self.parts_of(index);
        self.push(Sort::Record, index, parts, place);
    }

    /// A container whose content may take several lines.
    fn add_block(&mut self, index: usize, outer: Place) {
        let (node, first) = (self.node(index), self.lines.len());
        let shape = self.shapes().of[index].clone();
        let is_menu =
            matches!(&*node.role, "navigation" | "menu" | "menubar" | "tablist" | "toolbar" | "banner" | "contentinfo");
        let mut place =
            Place { is_menu: (outer.is_menu && !is_region(node)) || is_menu, depth: outer.depth + 1, ..outer };
        let is_table = is_table(node) && !shape.has_table;
        let is_headed = is_table || has_head(node) || node.is_control() || node.is("alert");
        // Prose that is too long for a line goes on where it is.
        let is_in_flow = !is_headed && (node.gap == Gap::Inline || (outer.is_menu && !shape.is_record));
        self.is_open &= is_in_flow;
        if is_headed {
            let head = vec![self.flattener.element(index, &node.name)];
            self.push(if is_table { Sort::Table { rows: 0 } } else { Sort::Head }, index, head, place);
            place.parent = Some(first);
        }
        let outer_spans = is_table.then(|| std::mem::take(&mut self.covered));
        for child in self.shapes().children(index).collect::<Vec<_>>() {
            self.add(child, place);
            // The first line of a large record stands for it.
            if shape.is_record
                && !node.is("generic")
                && place.parent == outer.parent
                && self.lines.len() == first + 1
                && !self.is_followed_in_line(child, shape.end)
            {
                place.parent = Some(first);
            }
        }
        self.covered = outer_spans.unwrap_or(std::mem::take(&mut self.covered));
        if is_table {
            let rows = self.lines[first..].iter().filter(|line| line.sort == Sort::Row && line.parent == Some(first));
            self.lines[first].sort = Sort::Table { rows: rows.count() };
        } else if is_headed && self.lines.len() == first + 2 && !self.holds_modal(index) {
            self.join_to_head(first);
        }
        self.is_open &= is_in_flow;
        self.blocks.extend((self.lines.len() > first).then_some(first..self.lines.len()));
    }

    fn is_followed_in_line(&self, child: usize, end: usize) -> bool {
        let next = self.shapes().within(self.shapes().of[child].end, end).next();
        next.is_some_and(|next| self.node(next).gap != Gap::Below)
    }

    /// A head with one line under it takes that line's parts.
    fn join_to_head(&mut self, head: usize) {
        let Some(mut line) = self.lines.pop_if(|line| matches!(line.sort, Sort::Plain | Sort::Record)) else { return };
        while self.blocks.pop_if(|block| block.start > head).is_some() {}
        line.parts[0].joint = Joint::Colon;
        self.lines[head].parts.append(&mut line.parts);
        self.lines[head].nodes.end = line.nodes.end;
    }
}

/// Whether a container gets a line that names it.
fn has_head(node: &Node) -> bool {
    let is_named = !node.name.is_empty() && !node.is("heading") && !is_cell(node) && !node.is_control();
    let is_list_of_controls = matches!(&*node.role, "listbox" | "menu" | "tree");
    let has_state = !node.is_control() && !node.is("heading") && node.has_state("scrollable");
    !node.is("main") && (is_region(node) || is_named || is_list_of_controls || has_state)
}

/// Whether it reads as one thing, however its parts are stacked.
fn is_whole(node: &Node, is_small: bool) -> bool {
    node.is("heading") || (is_small && (node.is_control() || node.is("alert")))
}
