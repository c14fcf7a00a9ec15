//! Cuts a snapshot to size between lines, and accounts for what is left.

use std::collections::HashSet;

use serde::{Serialize, Serializer};

use super::line::{Line, Listing, listed_name};
use super::outline::is_control_role;
use crate::api::values::refs::Ref;

/// Starts the line of advice that follows a cut.
pub const LEFT_OUT: &str = "Left out: ";
const MARKER: &str = "[...TRUNCATED - page too large]";
/// Under this limit, advice would take the room of the page.
const LEAST_FOR_ADVICE: usize = 400;

/// The part of a snapshot that is asked for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Window {
    /// Lines to skip.
    pub offset: usize,
    /// In UTF-16 units.
    pub max_chars: Option<usize>,
    pub max_lines: Option<usize>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Snapshot {
    #[serde(rename = "snapshot")]
    pub text: String,
    #[serde(serialize_with = "by_ref")]
    pub refs: Vec<RefInfo>,
    pub stats: Stats,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The `offset` that continues a truncated snapshot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_elements: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_count: Option<usize>,
    /// Where a diff was asked for: whether there was an earlier snapshot, without which this one is whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<bool>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct RefInfo {
    #[serde(skip)]
    pub reference: Ref,
    pub role: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<usize>,
}

#[derive(Debug, Default, PartialEq, Serialize)]
pub struct Stats {
    pub lines: usize,
    pub chars: usize,
    pub refs: usize,
    pub interactive: usize,
}

fn by_ref<S: Serializer>(refs: &[RefInfo], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(refs.iter().map(|info| (info.reference, info)))
}

/// The length as JavaScript counts it, in UTF-16 units.
pub fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}

/// Lines that were written, and where each ends.
#[derive(Default)]
pub struct Written {
    pub text: String,
    /// In bytes and in UTF-16 units.
    ends: Vec<(usize, usize)>,
}

impl Written {
    /// Writes from line `first` until the text is longer than `limit` or the lines end.
    pub fn up_to(listing: &Listing, first: usize, limit: usize) -> Self {
        let mut written = Self::default();
        for index in first..listing.lines.len() {
            let start = written.text.len();
            if index > first {
                written.text.push('\n');
            }
            listing.write(index, &mut written.text);
            written.ends.push((written.text.len(), written.units() + units(&written.text[start..])));
            if written.units() > limit {
                break;
            }
        }
        written
    }

    pub fn units(&self) -> usize {
        self.ends.last().map_or(0, |end| end.1)
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    pub fn shrink_to(&mut self, limit: usize) {
        while self.ends.pop_if(|end| end.1 > limit).is_some() {}
        self.text.truncate(self.ends.last().map_or(0, |end| end.0));
    }
}

pub fn cut(listing: &Listing, window: Window) -> Snapshot {
    let total = listing.lines.len();
    let first = window.offset.min(total);
    let limit = window.max_chars.unwrap_or(usize::MAX);
    let mut written = Written::up_to(listing, first, limit);
    let most_lines = window.max_lines.unwrap_or(usize::MAX);
    let truncated = written.units() > limit || written.count() > most_lines;
    written.ends.truncate(most_lines);
    if truncated {
        // The advice is longest for the largest numbers.
        let room = units(&ending(limit, [total; 3])) + "\n\n".len();
        written.shrink_to(limit.saturating_sub(room));
    }
    let end = first + written.count();
    let refs = refs_on(listing, &listing.lines[first..end]);
    let mut text = written.text;
    // A line that is too long by itself is passed over, or no offset would ever get beyond it.
    let next = end.max(first + 1);
    if truncated {
        text.push_str(if text.is_empty() { "" } else { "\n\n" });
        text.push_str(&ending(limit, [total - end, controls_on(listing, &listing.lines[end..]), next]));
    } else if first == total {
        text = format!("(nothing at this offset: the snapshot has {total} lines)");
    }
    let interactive = refs.iter().filter(|info| is_control_role(&info.role)).count();
    let stats = Stats { lines: text.split('\n').count(), chars: units(&text), refs: refs.len(), interactive };
    Snapshot { text, refs, stats, truncated, next_offset: truncated.then_some(next), ..Snapshot::default() }
}

fn ending(limit: usize, [lines, controls, offset]: [usize; 3]) -> String {
    if limit < MARKER.len() {
        "…".to_owned()
    } else if limit < LEAST_FOR_ADVICE {
        MARKER.to_owned()
    } else {
        format!(
            "{LEFT_OUT}{lines} lines, {controls} controls. Go on with --offset {offset}, raise --max-chars, \
             or search with find (query).\n{MARKER}"
        )
    }
}

fn controls_on(listing: &Listing, lines: &[Line]) -> usize {
    let is_control =
        |line: &&Line| matches!(line, Line::Element(entry) if listing.outline.nodes[entry.node].is_control());
    lines.iter().filter(is_control).count()
}

fn refs_on(listing: &Listing, lines: &[Line]) -> Vec<RefInfo> {
    let mut seen = HashSet::new();
    let info = |line: &Line| {
        let Line::Element(entry) = line else { return None };
        let reference = listing.ref_on(line).filter(|reference| seen.insert(*reference))?;
        let node = &listing.outline.nodes[entry.node];
        let name = listed_name(node, listing.style).map(str::to_owned);
        Some(RefInfo { reference, role: node.role.to_string(), name, nth: entry.nth })
    };
    lines.iter().filter_map(info).collect()
}
