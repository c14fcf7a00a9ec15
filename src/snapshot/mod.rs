//! Turns what the reader found in a page into snapshot text, or into a view. No I/O.

mod baseline;
mod brief;
mod cut;
mod line;
pub mod naming;
mod outline;
mod select;
#[cfg(test)]
mod tests;
pub mod view;

use std::collections::HashSet;

use crate::text::quote::inert;
pub use baseline::{Baseline, Baselines, Subject};
pub use cut::{RefInfo, Snapshot, Window, utf16_len};
pub use outline::{Node, Outline};

use self::line::{Line, Listing};
use crate::api::values::refs::Ref;

/// As many as `read/page.js` collects.
const MOST_LINKS: usize = 100;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Style {
    /// YAML, with a ref on nearly every element.
    #[default]
    Ai,
    /// One line for each element, with refs on controls and named content.
    Role,
}

/// Which elements a snapshot shows, and how.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Options {
    pub style: Style,
    pub interactive: bool,
    pub compact: bool,
    /// Adds alerts and group labels to `interactive`, and starts at the part of the page that is in view.
    pub efficient: bool,
    pub depth: Option<usize>,
    /// Prints each link's address on its line.
    pub urls: bool,
    /// Rooted at an element or a frame.
    pub scoped: bool,
}

/// A snapshot before it is cut to size.
pub struct Draft<'a> {
    listing: Listing<'a>,
    when_empty: &'static str,
    new_elements: Option<usize>,
    match_count: Option<usize>,
}

impl<'a> Draft<'a> {
    fn new(outline: &'a Outline, options: &Options, lines: Vec<Line>, when_empty: &'static str) -> Self {
        let listing = Listing { outline, style: options.style, urls: options.urls, lines };
        Self { listing, when_empty, new_elements: None, match_count: None }
    }

    pub fn of(outline: &'a Outline, options: &Options) -> Self {
        let when_empty = match options {
            Options { interactive: true, .. } => "(no interactive elements)",
            Options { scoped: true, .. } => "(empty)",
            _ => "(empty page)",
        };
        let lines =
            if options.efficient { brief::efficient(outline, options) } else { select::lines(outline, options) };
        let mut draft = Self::new(outline, options, lines, when_empty);
        draft.listing.number_duplicates();
        draft
    }

    /// The lines of the page's view that hold every word of `query`.
    pub fn matching(outline: &'a Outline, options: &Options, query: &str) -> Self {
        let (lines, count) = view::matches(outline, options, query);
        let options = Options { style: Style::Role, ..options.clone() };
        Self { match_count: Some(count), ..Self::new(outline, &options, lines, "(no matches)") }
    }

    /// Only what was added, changed, moved or removed since `before`.
    pub fn since(before: &Outline, outline: &'a Outline, options: &Options) -> Self {
        let options = Options { style: Style::Role, ..options.clone() };
        let is_kept = |node: &Node| node.is_actionable() || (options.efficient && node.details().notice);
        let lines = match options.interactive {
            true => view::every_change(&before.with_only(is_kept), &outline.with_only(is_kept)),
            false => view::every_change(before, outline),
        };
        Self::new(outline, &options, lines, "(no changes)")
    }

    /// Every ref that it shows before any cut.
    pub fn refs(&self) -> HashSet<Ref> {
        self.listing.lines.iter().filter_map(|line| self.listing.ref_on(line)).collect()
    }

    pub fn mark_new(&mut self, known: &HashSet<Ref>) {
        let count = self.listing.mark_new(known);
        self.new_elements = Some(count);
        if count > 0 {
            self.listing.lines.push(Line::Note(format!("{count} new element(s) since last snapshot")));
        }
    }

    /// If there are no lines, says that the page is still loading, so that nobody takes it for empty.
    pub fn note_loading(&mut self) {
        if self.listing.lines.is_empty() {
            let notes = [self.when_empty, "The page is still loading: wait, then take another snapshot."];
            self.listing.lines.extend(notes.map(|note| Line::Note(note.to_owned())));
        }
    }

    /// Appends a numbered list of (text, URL).
    pub fn append_links(&mut self, links: &[(String, String)]) {
        if links.is_empty() {
            return;
        }
        let lines = &mut self.listing.lines;
        if lines.is_empty() {
            lines.push(Line::Note(self.when_empty.to_owned()));
        }
        lines.extend(["", "Links:"].map(|text| Line::Note(text.to_owned())));
        lines.extend(
            links
                .iter()
                .zip(1..)
                .map(|((text, url), number)| Line::Note(format!("{number}. {} -> {}", inert(text), inert(url)))),
        );
        lines.extend((links.len() >= MOST_LINKS).then(|| Line::Note(format!("(the list ends at {MOST_LINKS} links)"))));
    }

    pub fn finish(mut self, window: Window) -> Snapshot {
        if self.listing.lines.is_empty() {
            self.listing.lines.push(Line::Note(self.when_empty.to_owned()));
        }
        Snapshot { new_elements: self.new_elements, match_count: self.match_count, ..cut::cut(&self.listing, window) }
    }
}
