//! How one line is written in each style.

use std::collections::{HashMap, HashSet};
use std::fmt::Write;

use super::{Node, Outline, Style};
use crate::api::values::refs::Ref;
use crate::runtime::order::Order;
use crate::text::quote::{inert, push_quoted};
use crate::text::yaml::{push_scalar, quote_key};

/// In UTF-16 units. A longer name is not printed, but the element's ref still works.
const MAX_NAME_UNITS: usize = 900;
/// Deeper lines are indented no further, so that the text grows only linearly with the page.
const MAX_INDENT: usize = 100;

pub enum Line {
    Element(Entry),
    /// A line under its element. The numbers are the element's index and the line's indent.
    Part(Part, usize, usize),
    /// A line of ours, such as a heading or a count.
    Note(String),
    /// A line of a view.
    Written(Written),
}

pub struct Written {
    pub text: String,
    /// Those whose refs it shows.
    pub nodes: Vec<usize>,
}

impl Written {
    pub fn note(text: String) -> Self {
        Self { text, nodes: Vec::new() }
    }
}

#[derive(Clone, Copy)]
pub enum Part {
    Url,
    Placeholder,
    Text,
}

#[derive(Default)]
pub struct Entry {
    pub node: usize,
    pub indent: usize,
    /// Its text is on a line of its own.
    pub is_text_apart: bool,
    pub nth: Option<usize>,
    pub is_new: bool,
    /// Printed in place of a long title.
    pub excerpt: Option<String>,
    /// Follows in parentheses. Page text in it is quoted.
    pub remark: Option<String>,
}

impl Entry {
    pub fn new(node: usize, indent: usize) -> Self {
        Self { node, indent, ..Self::default() }
    }
}

pub struct Listing<'a> {
    pub outline: &'a Outline,
    pub style: Style,
    pub urls: bool,
    pub lines: Vec<Line>,
}

impl Listing<'_> {
    pub fn ref_on(&self, line: &Line) -> Option<Ref> {
        let Line::Element(entry) = line else { return None };
        shown_ref(&self.outline.nodes[entry.node], self.style)
    }

    /// Sets `nth` on the refs that share a role and a name.
    pub fn number_duplicates(&mut self) {
        if self.style != Style::Role {
            return;
        }
        let mut groups: HashMap<(&str, &str), Vec<&mut Entry>> = HashMap::new();
        for line in &mut self.lines {
            let Line::Element(entry) = line else { continue };
            let node = &self.outline.nodes[entry.node];
            if shown_ref(node, self.style).is_some() {
                groups.entry((&node.role, node.title())).or_default().push(entry);
            }
        }
        for group in groups.into_values().filter(|group| group.len() > 1) {
            group.into_iter().enumerate().for_each(|(nth, entry)| entry.nth = Some(nth));
        }
    }

    /// Returns how many lines it marked.
    pub fn mark_new(&mut self, known: &HashSet<Ref>) -> usize {
        let mut count = 0;
        for line in &mut self.lines {
            let Line::Element(entry) = line else { continue };
            entry.is_new =
                shown_ref(&self.outline.nodes[entry.node], self.style).is_some_and(|it| !known.contains(&it));
            count += usize::from(entry.is_new);
        }
        count
    }

    pub fn write(&self, index: usize, out: &mut String) {
        match &self.lines[index] {
            Line::Note(text) | Line::Written(Written { text, .. }) => out.push_str(text),
            Line::Part(part, node, indent) => {
                begin(out, *indent);
                write_part(out, *part, &self.outline.nodes[*node], self.style);
            }
            Line::Element(entry) => {
                begin(out, entry.indent);
                let node = &self.outline.nodes[entry.node];
                match self.style {
                    Style::Ai => write_yaml(out, node, entry, self.indent_of(index + 1) > entry.indent),
                    Style::Role => self.write_flat(out, node, entry),
                }
                if let Some(remark) = &entry.remark {
                    let _ = write!(out, "{} ({remark})", if self.style == Style::Ai { " #" } else { "" });
                }
                if entry.is_new {
                    out.push_str(" [new]");
                }
            }
        }
    }

    fn indent_of(&self, index: usize) -> usize {
        match self.lines.get(index) {
            Some(Line::Element(Entry { indent, .. }) | Line::Part(_, _, indent)) => *indent,
            _ => 0,
        }
    }

    fn write_flat(&self, out: &mut String, node: &Node, entry: &Entry) {
        let details = node.details();
        let reference = shown_ref(node, self.style);
        let is_just_text = reference.is_none() && node.is("generic") && node.name.is_empty() && !node.text.is_empty();
        out.push_str(if is_just_text { "text" } else { &node.role });
        let title = entry.excerpt.as_deref().unwrap_or(node.title());
        if !title.is_empty() && (node.name.is_empty() || is_printable(title)) {
            out.push(' ');
            push_quoted(out, title);
        }
        if let Some(reference) = reference {
            let _ = write!(out, " [ref={reference}]");
        }
        if let Some(nth @ 1..) = entry.nth {
            let _ = write!(out, " [nth={nth}]");
        }
        for state in flat_states(node) {
            let _ = write!(out, " [{state}]");
        }
        if !entry.is_text_apart && entry.excerpt.is_none() {
            push_field(out, if node.has_control_role() { "value" } else { "text" }, node.remainder());
        }
        if self.urls && !node.url.is_empty() {
            let _ = write!(out, " [url={}]", inert(&node.url));
        }
        if !details.clues.is_empty() && !is_drag_handle(node) {
            let _ = write!(out, " [{}]", details.clues.join(", "));
        }
        push_bracketed(out, "hint", &details.hint);
        push_bracketed(out, "suggests", &details.suggestions);
        push_bracketed(out, "error", &details.error);
    }
}

/// The name that the reply's `refs` gives an element.
pub fn listed_name(node: &Node, style: Style) -> Option<&str> {
    let name = if style == Style::Ai { &node.name } else { node.title() };
    (!name.is_empty() && is_printable(name)).then_some(name)
}

fn is_printable(name: &str) -> bool {
    name.len() <= MAX_NAME_UNITS || name.encode_utf16().count() <= MAX_NAME_UNITS
}

pub fn shown_ref(node: &Node, style: Style) -> Option<Ref> {
    let is_shown = match style {
        Style::Ai => !node.details().folded,
        Style::Role => {
            let details = node.details();
            node.is_actionable() || is_named_content(node) || !details.states.is_empty() || !details.hint.is_empty()
        }
    };
    node.reference().filter(|_| is_shown)
}

/// An icon that is listed with the controls, but is for dragging and not for clicking.
fn is_drag_handle(node: &Node) -> bool {
    node.is("img") && node.has_state("draggable") && node.details().clues == ["icon"]
}

fn is_named_content(node: &Node) -> bool {
    let is_content = matches!(&*node.role, "article" | "cell" | "columnheader" | "gridcell" | "heading" | "listitem")
        || matches!(&*node.role, "main" | "navigation" | "region" | "rowheader");
    is_content && !node.title().is_empty()
}

/// The states that the role style prints, in its order.
pub fn flat_states(node: &Node) -> Vec<&str> {
    const ORDER: [&str; 8] =
        ["checked", "disabled", "expanded", "collapsed", "pressed", "selected", "level", "invalid"];
    let states = node.details().states.iter().map(String::as_str);
    let mut states: Vec<&str> = states.filter(|state| *state != "active").collect();
    states.order_by_key(|state| ORDER.iter().position(|first| state.starts_with(first)).unwrap_or(ORDER.len()));
    states
}

fn begin(out: &mut String, indent: usize) {
    out.extend(std::iter::repeat_n("  ", indent.min(MAX_INDENT)));
    out.push_str("- ");
}

pub fn push_field(out: &mut String, field: &str, text: &str) {
    if !text.is_empty() {
        let _ = write!(out, " {field}=");
        push_quoted(out, text);
    }
}

pub fn push_bracketed(out: &mut String, field: &str, text: &str) {
    if !text.is_empty() {
        let _ = write!(out, " [{field}=");
        push_quoted(out, text);
        out.push(']');
    }
}

fn write_part(out: &mut String, part: Part, node: &Node, style: Style) {
    let (key, text) = match part {
        Part::Url => ("/url", &*node.url),
        Part::Placeholder => ("/placeholder", node.details().placeholder.as_str()),
        Part::Text => ("text", &*node.text),
    };
    out.push_str(key);
    if style == Style::Ai {
        out.push_str(": ");
        push_scalar(out, text);
    } else {
        out.push(' ');
        push_quoted(out, text);
    }
}

fn write_yaml(out: &mut String, node: &Node, entry: &Entry, has_children: bool) {
    let start = out.len();
    let details = node.details();
    out.push_str(&node.role);
    if let Some(name) = listed_name(node, Style::Ai) {
        out.push(' ');
        push_quoted(out, name);
    }
    for state in &details.states {
        let _ = write!(out, " [{state}]");
    }
    let has_pointer = details.clues.iter().any(|clue| clue == "cursor:pointer");
    if !has_pointer && !node.has_control_role() && node.is_control() && !is_drag_handle(node) {
        out.push_str(" [clickable]");
    }
    if let Some(reference) = shown_ref(node, Style::Ai) {
        let _ = write!(out, " [ref={reference}]");
    }
    if has_pointer {
        out.push_str(" [cursor=pointer]");
    }
    push_bracketed(out, "hint", &details.hint);
    push_bracketed(out, "suggests", &details.suggestions);
    push_bracketed(out, "error", &details.error);
    quote_key(out, start);
    if !entry.is_text_apart && !node.text.is_empty() {
        out.push_str(": ");
        push_scalar(out, &node.text);
    } else if has_children {
        out.push(':');
    }
}
