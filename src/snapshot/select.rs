//! Which nodes get a line, and how far each is indented.

use super::line::{Entry, Line, Part, shown_ref};
use super::{Node, Options, Outline, Style};

/// Gives each kept node, in document order, one more indent than the kept node above it.
#[derive(Default)]
pub struct Nesting {
    depths: Vec<usize>,
}

impl Nesting {
    /// Closes what `node` is not inside of, and returns its indent. Call it for the nodes left out too.
    pub fn indent_for(&mut self, node: &Node) -> usize {
        while self.depths.pop_if(|depth| *depth >= node.depth).is_some() {}
        self.depths.len()
    }

    /// Indents what is inside `node`.
    pub fn open(&mut self, node: &Node) {
        self.depths.push(node.depth);
    }
}

/// The nodes within `options.depth`. Unnamed wrappers don't count as a level.
pub fn within_depth<'a>(outline: &'a Outline, options: &Options) -> impl Iterator<Item = (usize, &'a Node)> {
    let mut levels = Nesting::default();
    let deepest = options.depth.unwrap_or(usize::MAX);
    outline.nodes.iter().enumerate().filter(move |(_, node)| {
        let level = levels.indent_for(node);
        if !is_wrapper(node) {
            levels.open(node);
        }
        level <= deepest
    })
}

pub fn lines(outline: &Outline, options: &Options) -> Vec<Line> {
    let mut nesting = Nesting::default();
    let mut lines = Vec::with_capacity(outline.nodes.len());
    for (index, node) in within_depth(outline, options) {
        let indent = nesting.indent_for(node);
        if !is_kept(node, options) {
            continue;
        }
        if options.interactive {
            lines.push(Line::Element(Entry::new(index, indent)));
        } else {
            let has_children = outline.descendants(index).next().is_some();
            push_with_parts(&mut lines, Entry::new(index, indent), node, options.style, has_children);
        }
        if !options.interactive || node.is("iframe") {
            nesting.open(node);
        }
    }
    lines
}

fn push_with_parts(lines: &mut Vec<Line>, entry: Entry, node: &Node, style: Style, has_children: bool) {
    let is_yaml = style == Style::Ai;
    let has_url = is_yaml && !node.url.is_empty();
    let has_placeholder = is_yaml && !node.details().placeholder.is_empty();
    let is_text_apart = if is_yaml {
        !node.text.is_empty() && (has_url || has_placeholder || has_children)
    } else {
        !node.is_control() && !node.remainder().is_empty()
    };
    // A select's value gets no line, as its options show which one is selected.
    let repeats_options = has_children && matches!(&*node.role, "combobox" | "listbox") && !has_placeholder;
    let (index, below) = (entry.node, entry.indent + 1);
    lines.push(Line::Element(Entry { is_text_apart, ..entry }));
    let parts =
        [(has_url, Part::Url), (has_placeholder, Part::Placeholder), (is_text_apart && !repeats_options, Part::Text)];
    lines.extend(parts.into_iter().filter(|(has, _)| *has).map(|(_, part)| Line::Part(part, index, below)));
}

fn is_kept(node: &Node, options: &Options) -> bool {
    if options.interactive {
        return node.is_actionable() && !node.has_state("offscreen") && shown_ref(node, options.style).is_some();
    }
    let is_dropped = (options.style == Style::Role && is_wrapper(node)) || (options.compact && is_bare_structure(node));
    !is_dropped
}

fn is_wrapper(node: &Node) -> bool {
    node.is("generic") && is_bare(node)
}

fn is_bare(node: &Node) -> bool {
    node.title().is_empty() && !node.is_control() && node.details().states.is_empty()
}

fn is_bare_structure(node: &Node) -> bool {
    let is_structure =
        matches!(&*node.role, "application" | "document" | "generic" | "grid" | "group" | "list" | "menu")
            || matches!(&*node.role, "menubar" | "row" | "table" | "tablist" | "toolbar" | "tree" | "treegrid");
    is_structure && is_bare(node)
}
