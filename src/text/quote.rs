//! Quotes a page's text, so that it can neither start a line nor be mistaken for a ref or a marker.

use std::borrow::Cow;
use std::fmt::Write;

pub const MEDIA: &str = "MEDIA:";

/// Control characters, anything that some reader takes for a line break, and marks that change the text's direction.
fn is_unprintable(letter: char) -> bool {
    letter.is_control() || matches!(letter, '\u{2028}' | '\u{2029}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Whether an `=` after `before` would complete `[ref=`.
fn opens_ref(before: &str) -> bool {
    let before = before.trim_end();
    let word = before.len().checked_sub(3).and_then(|at| before.split_at_checked(at));
    word.is_some_and(|(rest, word)| word.eq_ignore_ascii_case("ref") && rest.trim_end().ends_with(['[', '［']))
}

pub(super) fn needs_escapes(text: &str) -> bool {
    text.char_indices().any(|(at, letter)| is_unprintable(letter) || (letter == '=' && opens_ref(&text[..at])))
}

/// Appends `text` as a JSON string.
pub fn push_quoted(out: &mut String, text: &str) {
    out.push('"');
    for (at, letter) in text.char_indices() {
        match letter {
            '"' | '\\' => out.extend(['\\', letter]),
            '\n' => out.push_str("\\n"),
            '\t' => out.push_str("\\t"),
            _ if is_unprintable(letter) || (letter == '=' && opens_ref(&text[..at])) => {
                let _ = write!(out, "\\u{:04x}", u32::from(letter));
            }
            _ => out.push(letter),
        }
    }
    out.push('"');
}

/// Puts a backslash before each of `special`.
pub fn backslashed(text: &str, special: &str) -> String {
    text.chars().flat_map(|letter| special.contains(letter).then_some('\\').into_iter().chain([letter])).collect()
}

/// Replaces line breaks by spaces, so that a page's text cannot pose as a line of ours.
pub fn one_line(text: &str) -> String {
    text.replace(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'], " ")
}

pub fn quoted(text: &str) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    push_quoted(&mut out, text);
    out
}

/// `text` as it is, or quoted if it could mislead.
pub fn inert(text: &str) -> Cow<'_, str> {
    if needs_escapes(text) { quoted(text).into() } else { text.into() }
}

/// At most `max_chars` characters of `text`, with an ellipsis for the rest.
pub fn abridged(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()).into(),
        None => text.into(),
    }
}

/// Marks each line that starts with `MEDIA:`, as an agent's host would attach the file that it names.
pub fn without_media_lines(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for line in text.split_inclusive(['\n', '\r', '\u{2028}', '\u{2029}']) {
        let words = line.trim_start_matches(is_blank);
        let is_marker = words.get(..MEDIA.len()).is_some_and(|start| start.eq_ignore_ascii_case(MEDIA));
        safe.extend([&line[..line.len() - words.len()], if is_marker { "[neutralized] " } else { "" }, words]);
    }
    safe
}

/// White space and invisible characters.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}')
}
