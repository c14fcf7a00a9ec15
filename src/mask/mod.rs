//! Takes secrets out of what is shown or recorded. `docs/masking.md` has the rules.
//!
//! `matcher`, `shapes` and `pairs` each find spans to mask. They search the text twice: as it is, and with its escapes
//! undone.

mod escapes;
pub mod exchange;
pub mod http;
pub mod json;
mod known;
pub mod markup;
mod matcher;
mod names;
mod pairs;
pub mod playwright;
mod shapes;
mod stored;
#[cfg(test)]
mod tests;

use std::borrow::Cow;
use std::ops::Range;

use self::escapes::Unescaped;
use self::matcher::Matcher;
use crate::runtime::order::Order;
pub use known::{
    MAX_SECRET_BYTES, has_entered_phrase, has_stored, note_selected, remember_credentials, remember_entered,
    remember_header, remember_typed, set_stored, stored_version, was_selected,
};

pub const MASK: &str = "REDACTED";
/// How far past a cut a text is read, so that a secret across the cut is found whole. In bytes.
pub const OVERLAP: usize = 4 * known::MAX_SECRET_BYTES;

/// Where a text will be shown. Each place masks everything that the one before it does, and more.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Place {
    /// What the caller asked for by name, such as a cookie. Only stored secrets are masked there.
    Data,
    /// What a page shows, which the caller works with.
    Page,
    /// A tab's address, or an error that may quote one.
    Address,
    Log,
    Recording,
}

type Span = Range<usize>;

/// Whether anything that a page shows could be masked.
pub fn affects_pages() -> bool {
    known::matcher().is_some_and(|known| known.affects_pages)
}

/// Whether a text is short or common enough to be on a page by chance.
pub fn is_ordinary(text: &str) -> bool {
    matcher::masked_from(text) != Some(Place::Page)
}

/// Each stored secret in the text, as it is written there.
pub fn stored_in(text: &str) -> Vec<&str> {
    let spans = spans(Place::Data, text.as_bytes(), known::matcher().as_deref(), false);
    let found: indexmap::IndexSet<_> = spans.into_iter().filter_map(|span| text.get(span)).collect();
    found.into_iter().collect()
}

/// Masks only stored secrets, in data of any kind.
pub fn data(data: &[u8]) -> Cow<'_, [u8]> {
    bytes(Place::Data, data).map_or(data.into(), Cow::Owned)
}

/// Whether logs mask every value that has this name.
pub fn is_name_of_secret(name: &str) -> bool {
    names::masked_from(name).is_some_and(|masked_from| masked_from <= Place::Log)
}

pub fn text(place: Place, text: &str) -> Cow<'_, str> {
    bytes(place, text.as_bytes()).map_or(text.into(), |masked| String::from_utf8_lossy(&masked).into_owned().into())
}

pub fn address(url: &str) -> String {
    text(Place::Address, url).into()
}

/// Stands for anything that the live view's feed does not show.
pub const HIDDEN: &str = "••••";

/// A URL without its credentials, its query and its fragment.
pub fn host_and_path(url: &str) -> String {
    use url::Position::{AfterPort, BeforeHost};
    match url::Url::parse(url.trim_matches(['"', '`', '(', ')'])) {
        Ok(url) if url.has_host() => format!("{}{}", &url[BeforeHost..AfterPort], text(Place::Log, url.path())),
        Ok(url) if url.as_str() == "about:blank" => url.into(),
        _ => HIDDEN.to_owned(),
    }
}

/// Whether a whole part of the URL is `MASK`, as when a caller sends back a URL from a reply.
pub fn is_masked_url(url: &str) -> bool {
    url.split(['/', '?', '#', '&', ';', '=', ':', '@']).any(|part| part == MASK)
}

pub fn in_place<T: AsRef<str> + From<String>>(place: Place, value: &mut T) {
    if let Cow::Owned(masked) = text(place, value.as_ref()) {
        *value = masked.into();
    }
}

/// The first `max_chars` characters. A secret that the cut would split is masked, as its first half could not be found
/// later.
pub fn start(whole: &str, max_chars: usize) -> String {
    let Some((cut, _)) = whole.char_indices().nth(max_chars) else { return whole.into() };
    let read = &whole.as_bytes()[..whole.len().min(cut + OVERLAP)];
    let mut found = spans(Place::Log, read, known::matcher().as_deref(), true);
    found.retain(|span| span.contains(&cut) && span.start < cut);
    match found.iter().map(|span| span.start).min().and_then(|start| whole.get(..start)) {
        Some(before) => before.chars().chain(MASK.chars()).take(max_chars).collect(),
        None => whole[..cut].into(),
    }
}

/// `None` if there is nothing to mask.
fn bytes(place: Place, text: &[u8]) -> Option<Vec<u8>> {
    replaced(text, spans(place, text, known::matcher().as_deref(), true))
}

/// Masks a script or binary data. There `token=a` is not a name with its value, so names are ignored.
fn script_bytes(text: &[u8]) -> Option<Vec<u8>> {
    replaced(text, spans(Place::Recording, text, known::matcher().as_deref(), false))
}

fn spans(place: Place, text: &[u8], known: Option<&Matcher>, has_pairs: bool) -> Vec<Span> {
    let find = |text: &[u8]| {
        let mut found = Vec::new();
        known.inspect(|known| known.find(place, text, &mut found));
        if place > Place::Page {
            shapes::find(text, &mut found);
            if has_pairs {
                pairs::find(place, text, known, &mut found);
            }
        }
        found
    };
    if place <= Place::Page && !known.is_some_and(|known| known.affects_pages) {
        return Vec::new();
    }
    let mut found = find(text);
    if let Some(plain) = Unescaped::of(text) {
        found.extend(find(&plain.bytes).into_iter().map(|span| plain.source_of(span)));
    }
    found
}

fn replaced(text: &[u8], mut spans: Vec<Span>) -> Option<Vec<u8>> {
    if spans.is_empty() {
        return None;
    }
    spans.order_by_key(|span| span.start);
    let (mut masked, mut done) = (Vec::with_capacity(text.len()), 0);
    for span in spans {
        if span.start >= done {
            masked.extend_from_slice(&text[done..span.start]);
            masked.extend_from_slice(MASK.as_bytes());
        }
        done = done.max(span.end);
    }
    masked.extend_from_slice(&text[done..]);
    Some(masked)
}

/// How many bytes at the start of `text` are `wanted`.
fn run_length(text: &[u8], wanted: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|byte| !wanted(*byte)).unwrap_or(text.len())
}

/// Whether the byte at `index` is a letter or a digit.
fn is_alphanumeric_at(text: &[u8], index: Option<usize>) -> bool {
    index.and_then(|index| text.get(index)).is_some_and(u8::is_ascii_alphanumeric)
}
