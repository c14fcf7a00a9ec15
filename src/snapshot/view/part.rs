//! One control or one text in a line, and how it is written.

use std::fmt::Write;

use crate::snapshot::line::{flat_states, push_bracketed, push_field};
use crate::snapshot::{Node, Outline};
use crate::text::quote::{abridged, inert, push_quoted};

const MAX_NAME_CHARS: usize = 2000;
const MOST_OPTIONS: usize = 8;

/// How much is said of each element.
#[derive(Clone, Copy, PartialEq)]
pub enum Detail {
    /// Only the first options of a closed list, and the first of many equal controls.
    Short,
    Whole,
    /// For a search: as `Short`, with every tooltip, and perhaps with the addresses of links.
    Match {
        urls: bool,
    },
}

/// What stands between a part and the one before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub enum Joint {
    Space,
    Dot,
    Colon,
    Cell,
}

#[derive(Clone)]
pub struct Part {
    pub node: usize,
    pub joint: Joint,
    /// As it is written, but for its ref.
    pub text: String,
    /// Where its ref goes, if it shows one.
    pub ref_at: Option<usize>,
}

impl Part {
    /// A sign of ours, such as that of an empty cell.
    pub fn sign(node: usize, sign: &str) -> Self {
        Self { node, joint: Joint::Space, text: sign.to_owned(), ref_at: None }
    }

    /// Words of the page. They are quoted only if they could pass for a state, a heading or a cell's end.
    pub fn words(index: usize, node: &Node, words: &str) -> Self {
        let mut text = String::new();
        let is_struck = node.is("deletion") || node.has_state("struck");
        text.extend(is_struck.then_some("~~"));
        let may_mislead = (words.starts_with('[') && words[1..].starts_with(char::is_alphabetic))
            || words.starts_with("value=")
            || words
                .split(' ')
                .next()
                .is_some_and(|first| !first.is_empty() && first.trim_start_matches('#').is_empty());
        if may_mislead || words.contains('|') || matches!(words, "<" | "^") {
            push_quoted(&mut text, words);
        } else {
            text.push_str(&inert(words));
        }
        text.extend(is_struck.then_some("~~"));
        Self { node: index, joint: Joint::Space, text, ref_at: None }
    }

    /// `role "name"` and its states. A container that is no control has a ref only where one is of use.
    pub fn element(outline: &Outline, index: usize, name: &str, hint: &str, detail: Detail) -> Self {
        let node = &outline.nodes[index];
        let details = node.details();
        let mut text = node.role.to_string();
        if !name.is_empty() {
            text.push(' ');
            push_quoted(&mut text, &abridged(name, MAX_NAME_CHARS));
        }
        let ref_at = (node.key != 0 && takes_ref(node)).then_some(text.len());
        push_states(&mut text, node);
        match (&*details.formatted, &*node.text) {
            ("", value) if node.has_value() || is_gauge(node) => push_field(&mut text, "value", value),
            ("", own) if !name.contains(own) => push_field(&mut text, "text", own),
            (formatted, _) => push_field(&mut text, "formatted", formatted),
        }
        if detail == (Detail::Match { urls: true }) && !node.url.is_empty() {
            let _ = write!(text, " [url={}]", inert(&node.url));
        }
        push_bracketed(&mut text, "placeholder", if node.text.is_empty() { &details.placeholder } else { "" });
        push_bracketed(&mut text, "hint", hint);
        push_bracketed(
            &mut text,
            "others",
            &other_options(outline, index, if detail == Detail::Whole { usize::MAX } else { MOST_OPTIONS }),
        );
        push_bracketed(&mut text, "suggests", &details.suggestions);
        push_bracketed(&mut text, "error", &details.error);
        Self { node: index, joint: Joint::Space, text, ref_at }
    }

    pub fn prefix(&mut self, prefix: &str) {
        self.text.insert_str(0, prefix);
        self.ref_at = self.ref_at.map(|at| at + prefix.len());
    }
}

fn takes_ref(node: &Node) -> bool {
    node.is_actionable()
        || matches!(
            &*node.role,
            "table" | "grid" | "treegrid" | "dialog" | "alertdialog" | "canvas" | "video" | "audio"
        )
        || node.has_state("scrollable")
        || node.has_state("draggable")
}

pub fn is_gauge(node: &Node) -> bool {
    matches!(&*node.role, "progressbar" | "meter" | "scrollbar")
}

/// The states that a view prints. It shows the others by its form.
pub fn shown_states(node: &Node) -> impl Iterator<Item = &str> {
    let is_text = !node.is_control() && !node.text.is_empty();
    flat_states(node).into_iter().filter(move |state| {
        let is_in_form = state.contains("span=") || (state.starts_with("level") && node.is("heading"));
        !(is_in_form || (is_text && *state == "struck"))
    })
}

pub fn push_states(text: &mut String, node: &Node) {
    for state in shown_states(node) {
        let is_inferred = node.details().inferred.iter().any(|each| each == state);
        let _ = write!(text, " [{}{state}]", if is_inferred { "looks " } else { "" });
    }
}

/// What a closed list offers besides its value.
fn other_options(outline: &Outline, index: usize, most: usize) -> String {
    let options = outline.descendants(index).map(|at| &outline.nodes[at]).take_while(|node| node.details().folded);
    let mut others = options.filter(|node| node.is("option") && !node.has_state("selected")).map(Node::title);
    let mut listed = others.by_ref().take(most).filter(|title| !title.is_empty()).collect::<Vec<_>>().join(", ");
    if let left @ 1.. = others.count() {
        let _ = write!(listed, " and {left} more");
    }
    listed
}

pub fn write(out: &mut String, outline: &Outline, parts: &[Part], with_refs: bool) {
    write_on(out, outline, parts, None, with_refs);
}

/// `previous` is the part that `out` ends with.
pub fn write_on<'a>(
    out: &mut String,
    outline: &Outline,
    parts: &'a [Part],
    mut previous: Option<&'a Part>,
    with_refs: bool,
) {
    for part in parts {
        out.push_str(previous.map_or("", |previous| separator(outline, previous, part)));
        match outline.nodes[part.node].reference().zip(part.ref_at).filter(|_| with_refs) {
            Some((reference, 0)) => _ = write!(out, "[ref={reference}]{}", part.text),
            Some((reference, at)) => _ = write!(out, "{} [ref={reference}]{}", &part.text[..at], &part.text[at..]),
            None => out.push_str(&part.text),
        }
        previous = Some(part);
    }
    out.truncate(out.trim_end().len().max(out.find("- ").map_or(0, |at| at + "- ".len())));
}

fn separator(outline: &Outline, previous: &Part, part: &Part) -> &'static str {
    let is_control = |part: &Part| part.ref_at.is_some() && outline.nodes[part.node].is_control();
    match part.joint {
        Joint::Cell if previous.text.is_empty() && previous.ref_at.is_none() => "| ",
        Joint::Cell => " | ",
        Joint::Colon => ": ",
        _ if part.text.starts_with("# ") || part.text.starts_with("##") => " · ",
        Joint::Space if is_control(previous) && part.text.starts_with([',', '.', ';', ')']) => "",
        // A ref ends a control plainly enough.
        _ if is_control(previous) => " ",
        // Two texts must not make up a ref or a state between them.
        Joint::Space if previous.ref_at.is_none() && part.ref_at.is_none() && ends_in_bracket(&previous.text) => " · ",
        Joint::Space => " ",
        Joint::Dot => " · ",
    }
}

fn ends_in_bracket(text: &str) -> bool {
    text.rfind(['[', '［']).is_some_and(|at| !text[at..].contains(']'))
}

/// Parts that were picked out of a line.
pub fn apart(parts: &[&Part]) -> Vec<Part> {
    parts.iter().map(|&part| Part { joint: part.joint.min(Joint::Dot), ..part.clone() }).collect()
}
