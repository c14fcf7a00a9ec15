//! Measures each node's subtree, to tell the records of a page from its other wrappers.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::snapshot::outline::Gap;
use crate::snapshot::{Node, Outline};

/// A larger record is a section of the page, and has several lines.
const RECORD_CHARS: usize = 600;
const RECORD_CONTROLS: usize = 16;
const ROW_CHARS: usize = 2000;
/// A record may hold this many stacked entries, such as its tags, and still be one line.
const MOST_INNER_ENTRIES: usize = 5;
/// The same for entries of several texts, such as figures with their labels.
const MOST_INNER_RECORDS: usize = 4;
/// For a label with its value under it.
const PAIR_CHARS: usize = 100;

#[derive(Clone, Default)]
pub struct Shape {
    /// The index after its last descendant.
    pub end: usize,
    pub parent: Option<usize>,
    /// The texts and controls in it.
    pub leaves: usize,
    pub chars: usize,
    pub controls: usize,
    fields: usize,
    /// It is a list item by its role, or has a sibling like it.
    pub is_record: bool,
    /// Something in it is drawn under something else.
    pub is_stacked: bool,
    /// It holds records of several leaves.
    pub has_records: bool,
    /// It holds a table, a part of the page or a list, none of which fits in a line.
    pub has_lines: bool,
    pub has_table: bool,
    /// A hash of the roles of its leaves.
    pattern: u64,
}

pub struct Shapes<'a> {
    pub outline: &'a Outline,
    pub of: Vec<Shape>,
}

impl<'a> Shapes<'a> {
    pub fn new(outline: &'a Outline) -> Self {
        let shape = |(index, parent)| Shape { end: index + 1, parent, ..Shape::default() };
        let mut shapes = Self { outline, of: outline.parents().into_iter().enumerate().map(shape).collect() };
        for index in (0..outline.nodes.len()).rev() {
            if let Some(parent) = shapes.of[index].parent {
                shapes.of[parent].end = shapes.of[parent].end.max(shapes.of[index].end);
            }
            if !is_hidden(&outline.nodes[index]) {
                shapes.measure(index);
            }
        }
        let top: Vec<_> = shapes.within(0, outline.nodes.len()).collect();
        shapes.mark_records(&top);
        shapes
    }

    /// The topmost nodes between two indices that have something to show.
    pub fn within(&self, start: usize, end: usize) -> impl Iterator<Item = usize> {
        let next = move |&at: &usize| Some(self.of[at].end).filter(|next| *next < end);
        std::iter::successors((start < end).then_some(start), next).filter(|&at| self.of[at].leaves > 0)
    }

    pub fn children(&self, index: usize) -> impl Iterator<Item = usize> {
        self.within(index + 1, self.of[index].end)
    }

    fn measure(&mut self, index: usize) {
        let node = &self.outline.nodes[index];
        let children: Vec<_> = self.children(index).collect();
        self.mark_records(&children);
        let is_leaf = node.is_actionable() || !node.text.is_empty() || (children.is_empty() && shows_alone(node));
        let mut shape = Shape {
            leaves: usize::from(is_leaf && (children.is_empty() || node.has_control_role())),
            chars: if is_leaf && children.is_empty() { node.title().len() + node.remainder().len() } else { 0 },
            controls: usize::from(node.is_control()),
            fields: usize::from(node.has_value() && !node.name.is_empty()),
            has_lines: self.is_list(node, &children),
            ..self.of[index].clone()
        };
        let mut pattern = DefaultHasher::new();
        is_leaf.then_some(&node.role).hash(&mut pattern);
        for (place, &child) in children.iter().enumerate() {
            let (inner, below) = (&self.of[child], &self.outline.nodes[child]);
            shape.leaves += inner.leaves;
            shape.chars += inner.chars;
            shape.controls += inner.controls;
            shape.fields += inner.fields;
            shape.is_stacked |= inner.is_stacked || (place > 0 && below.gap == Gap::Below);
            shape.has_records |= inner.has_records || (inner.is_record && inner.leaves > 1);
            shape.has_table |= inner.has_table || is_table(below);
            shape.has_lines |= inner.has_lines || is_table(below) || (is_region(below) && inner.end > child + 1);
            inner.pattern.hash(&mut pattern);
        }
        self.of[index] = Shape { pattern: pattern.finish(), ..shape };
    }

    fn mark_records(&mut self, siblings: &[usize]) {
        for (place, &index) in siblings.iter().enumerate() {
            let node = &self.outline.nodes[index];
            let is_like = |&other: &usize| {
                let (sibling, kind) = (&self.outline.nodes[other], &node.details().kind);
                // A form is no record just because the box beside it has the same class.
                let is_form = self.of[index].fields > 1 && self.of[index].is_stacked;
                other != index
                    && (!is_form || self.of[other].pattern == self.of[index].pattern)
                    && sibling.role == node.role
                    && sibling.details().kind == *kind
                    && self.of[other].leaves > 1
            };
            let neighbours = &siblings[place.saturating_sub(2)..siblings.len().min(place + 3)];
            let may_be =
                matches!(&*node.role, "generic" | "link" | "group" | "figure" | "form") && node.gap != Gap::Inline;
            self.of[index].is_record =
                is_entry(node) || (may_be && self.of[index].leaves > 1 && neighbours.iter().any(is_like));
        }
    }

    /// Whether the children are rows that need a line each, even inside a record.
    fn is_list(&self, node: &Node, children: &[usize]) -> bool {
        let nodes = &self.outline.nodes;
        let is_stacked = |at: usize| nodes[at].gap == Gap::Below;
        let are_alike = |pair: &[usize]| {
            let (first, second) = (&self.of[pair[0]], &self.of[pair[1]]);
            first.pattern == second.pattern && (node.is("list") || (first.is_record && second.is_record))
        };
        // A record may well hold a few labels with their values, or some groups of buttons side by side.
        let is_row = |at: usize| {
            let Shape { leaves, controls, .. } = self.of[at];
            let is_card = nodes[at].details().is_boxed || nodes[at].has_state("draggable");
            let has_controls = controls > 0 && (leaves > 1 || is_entry(&nodes[at]) || node.is("list"));
            match is_stacked(at) {
                true => has_controls || leaves > 2 || (is_card && leaves > 1),
                false => (controls > 0 || is_card) && leaves > controls + 1,
            }
        };
        let count = |is_counted: &dyn Fn(usize) -> bool| children.iter().filter(|&&at| is_counted(at)).count();
        let is_branch = is_entry(node)
            && children.len() == 2
            && nodes[children[1]].is("list")
            && is_stacked(children[1])
            && self.children(children[1]).all(is_stacked);
        let widths: Vec<usize> =
            children.chunk_by(|_, &next| nodes[next].gap == Gap::Beside).map(<[usize]>::len).collect();
        let is_flat_grid = widths.windows(2).any(|pair| pair[0] == pair[1] && pair[0] > 2)
            || widths.iter().filter(|&&width| width > 1).count() > MOST_INNER_RECORDS;
        is_branch
            || is_flat_grid
            || count(&is_stacked) > MOST_INNER_ENTRIES * if node.is("list") { 1 } else { 2 }
            || count(&|at| self.of[at].is_record && is_stacked(at)) > MOST_INNER_ENTRIES
            || count(&|at| self.of[at].is_record && self.of[at].leaves > self.of[at].controls + 1) > MOST_INNER_RECORDS
            || count(&|at| nodes[at].details().has_cells) > 1
            || children.windows(2).any(|pair| are_alike(pair) && is_row(pair[1]))
    }

    pub fn fits_as_record(&self, index: usize) -> bool {
        let Shape { chars, controls, has_lines, .. } = self.of[index];
        !has_lines && chars <= RECORD_CHARS && controls <= RECORD_CONTROLS
    }

    /// A larger row, or one that holds a table, only lays a page out.
    pub fn fits_as_row(&self, index: usize) -> bool {
        let Shape { chars, has_table, .. } = self.of[index];
        !has_table && chars <= ROW_CHARS
    }

    /// Whether all of it goes on in the line that it begins in.
    pub fn is_phrase(&self, index: usize) -> bool {
        let Shape { chars, leaves, is_stacked, has_records, has_lines, end, .. } = self.of[index];
        let is_whole_page = matches!(self.outline.nodes[index].details().kind.split('.').next(), Some("html" | "body"));
        let is_pair = leaves == 2 && chars <= PAIR_CHARS && !is_whole_page && !self.outline.nodes[index].is("list");
        end == index + 1
            || leaves <= 1
            || (!has_lines && !has_records && chars <= RECORD_CHARS && (!is_stacked || is_pair))
    }
}

/// Whether a view leaves it out, with all that is in it.
pub fn is_hidden(node: &Node) -> bool {
    let details = node.details();
    let only_separates = node.is("text") && matches!(&*node.text, "|" | "·" | "•" | "»" | "›");
    node.is_unseen() || details.is_undrawn || details.folded || only_separates
}

/// Whether it is worth a part with no text and nothing in it.
fn shows_alone(node: &Node) -> bool {
    let details = node.details();
    let is_evident = matches!(&*node.role, "canvas" | "video" | "audio" | "meter" | "progressbar");
    let is_empty_box = is_surround(node)
        || matches!(&*node.role, "region" | "list" | "status" | "alert" | "log" | "toolbar" | "tabpanel");
    is_evident
        || details.is_empty_cell
        || (!node.name.is_empty() && !is_empty_box)
        || !details.hint.is_empty()
        || super::part::shown_states(node).next().is_some()
}

fn is_entry(node: &Node) -> bool {
    matches!(&*node.role, "listitem" | "row" | "article" | "option" | "treeitem") || node.details().has_cells
}

pub fn is_table(node: &Node) -> bool {
    matches!(&*node.role, "table" | "grid" | "treegrid")
}

/// What an app keeps around each of its pages.
pub fn is_surround(node: &Node) -> bool {
    matches!(&*node.role, "navigation" | "banner" | "contentinfo" | "complementary")
}

pub fn is_region(node: &Node) -> bool {
    is_surround(node) || node.is_modal() || matches!(&*node.role, "main" | "dialog" | "alertdialog" | "iframe" | "pdf")
}

pub fn is_cell(node: &Node) -> bool {
    matches!(&*node.role, "cell" | "gridcell" | "columnheader" | "rowheader")
}
