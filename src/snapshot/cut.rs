//! Cuts a snapshot to size at the end of a line, and says how much was left out.

use std::collections::HashSet;

use super::line::{Line, Listing, listed_name};
use super::outline::is_control_role;
use crate::api::values::refs::Ref;
use crate::api::{LeftOut, SnapshotStats};

/// Under this `max_chars`, the advice on how to read on is left out, as it would crowd out the page.
const MIN_CHARS_FOR_ADVICE: usize = 400;

/// The part of a snapshot that is asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    /// Lines to skip.
    pub offset: usize,
    /// In UTF-16 units.
    pub max_chars: Option<usize>,
    pub max_lines: Option<usize>,
}

#[derive(Debug, Default)]
pub struct Snapshot {
    pub text: String,
    pub refs: Vec<RefInfo>,
    pub stats: SnapshotStats,
    pub truncated: bool,
    /// The `offset` that continues a truncated snapshot.
    pub next_offset: Option<usize>,
    pub left_out: Option<LeftOut>,
    pub new_elements: Option<usize>,
    pub match_count: Option<usize>,
    /// `None` unless a diff was asked for. False if there was no earlier snapshot, so that this one is complete.
    pub diff: Option<bool>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct RefInfo {
    pub reference: Ref,
    pub role: String,
    pub name: Option<String>,
    pub nth: Option<usize>,
}

/// The length as JavaScript counts it, in UTF-16 units.
pub fn utf16_len(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Lines that were written, and where each ends.
#[derive(Default)]
struct RenderedLines {
    text: String,
    /// In bytes and in UTF-16 units.
    ends: Vec<(usize, usize)>,
}

impl RenderedLines {
    /// Writes from line `first` until the text is longer than `limit` or the lines end.
    fn up_to(listing: &Listing, first: usize, limit: usize) -> Self {
        let mut rendered = Self::default();
        for index in first..listing.lines.len() {
            let start = rendered.text.len();
            if index > first {
                rendered.text.push('\n');
            }
            listing.write(index, &mut rendered.text);
            rendered.ends.push((rendered.text.len(), rendered.utf16_len() + utf16_len(&rendered.text[start..])));
            if rendered.utf16_len() > limit {
                break;
            }
        }
        rendered
    }

    fn utf16_len(&self) -> usize {
        self.ends.last().map_or(0, |end| end.1)
    }

    fn count(&self) -> usize {
        self.ends.len()
    }

    fn shrink_to(&mut self, limit: usize) {
        while self.ends.pop_if(|end| end.1 > limit).is_some() {}
        self.text.truncate(self.ends.last().map_or(0, |end| end.0));
    }
}

pub fn cut(listing: &Listing, window: Window) -> Snapshot {
    let total = listing.lines.len();
    let first = window.offset.min(total);
    let limit = window.max_chars.unwrap_or(usize::MAX);
    let mut rendered = RenderedLines::up_to(listing, first, limit);
    let max_lines = window.max_lines.unwrap_or(usize::MAX);
    let truncated = rendered.utf16_len() > limit || rendered.count() > max_lines;
    rendered.ends.truncate(max_lines);
    if truncated {
        // The advice is longest for the largest numbers.
        let room =
            utf16_len(&truncation_note(limit, &LeftOut { lines: total, controls: total, after_lines: 0 }, total))
                + "\n\n".len();
        rendered.shrink_to(limit.saturating_sub(room));
    }
    let end = first + rendered.count();
    let refs = refs_on(listing, &listing.lines[first..end]);
    let mut text = rendered.text;
    // Skip a line that is too long by itself, or no offset would ever get past it.
    let next = end.max(first + 1);
    let mut left_out = None;
    if truncated {
        let controls = controls_on(listing, &listing.lines[end..]);
        let rest = LeftOut { lines: total - end, controls, after_lines: text.lines().count() };
        text.push_str(if text.is_empty() { "" } else { "\n\n" });
        text.push_str(&truncation_note(limit, &rest, next));
        left_out = Some(rest).filter(|_| limit >= MIN_CHARS_FOR_ADVICE);
    } else if first == total {
        text = format!("(nothing at this offset: the snapshot has {total} lines)");
    }
    let interactive = refs.iter().filter(|info| is_control_role(&info.role)).count();
    let stats =
        SnapshotStats { lines: text.split('\n').count(), chars: utf16_len(&text), refs: refs.len(), interactive };
    Snapshot { text, refs, stats, truncated, next_offset: truncated.then_some(next), left_out, ..Snapshot::default() }
}

fn truncation_note(limit: usize, left_out: &LeftOut, next_offset: usize) -> String {
    match limit {
        MIN_CHARS_FOR_ADVICE.. => left_out.advice(next_offset, ["--offset", "--max-chars"]),
        _ if limit >= LeftOut::MARKER.len() => LeftOut::MARKER.to_owned(),
        _ => "…".to_owned(),
    }
}

fn controls_on(listing: &Listing, lines: &[Line]) -> usize {
    let nodes = lines.iter().flat_map(|line| match line {
        Line::Element(entry) => std::slice::from_ref(&entry.node),
        Line::Written(written) => &written.nodes,
        Line::Part(..) | Line::Note(_) => &[],
    });
    nodes.filter(|&&node| listing.outline.nodes[node].is_control()).count()
}

fn refs_on(listing: &Listing, lines: &[Line]) -> Vec<RefInfo> {
    let mut seen = HashSet::new();
    let info = |(index, nth): (usize, Option<usize>)| {
        let node = &listing.outline.nodes[index];
        let reference = node.reference().filter(|reference| seen.insert(*reference))?;
        let name = listed_name(node, listing.style).map(str::to_owned);
        Some(RefInfo { reference, role: node.role.to_string(), name, nth })
    };
    let shown = lines.iter().flat_map(|line| match line {
        Line::Element(entry) if listing.ref_on(line).is_some() => vec![(entry.node, entry.nth)],
        Line::Written(written) => written.nodes.iter().map(|&node| (node, None)).collect(),
        _ => Vec::new(),
    });
    shown.filter_map(info).collect()
}
