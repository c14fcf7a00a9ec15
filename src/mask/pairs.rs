//! Finds secrets by the name before them, in a URL or in the running text of a log.

use super::matcher::Matcher;
use super::{Place, Span, names, run_length};

const MAX_NAME_BYTES: usize = 64;
/// How much of a value is looked at before it is judged, which keeps the work linear.
const SAMPLE_BYTES: usize = 64;
const MIN_TOKEN_IN_URL: usize = 12;
const MIN_TOKEN_IN_TEXT: usize = 16;
const NON_SECRET_VALUES: [&[u8]; 4] = [b"false", b"null", b"true", b"undefined"];

#[derive(Clone, Copy, PartialEq)]
enum Syntax {
    /// `?name=value`
    Parameter,
    /// `name: "value"` or `name='value'`
    Quoted(u8),
    /// `name=value`
    Assigned,
    /// `name: value`, which may as well be a sentence.
    Labelled,
    /// `name value`, as a console joins its arguments, or `<name>value`.
    Adjacent,
}

struct Pair<'a> {
    name: &'a str,
    syntax: Syntax,
    /// Where its value starts.
    start: usize,
}

pub fn find(place: Place, text: &[u8], known: Option<&Matcher>, found: &mut Vec<Span>) {
    let mut at = 0;
    while at < text.len() {
        let pair = matches!(text[at], b'=' | b':' | b' ' | b'>').then(|| Pair::around(text, at)).flatten();
        let pair = pair.filter(|pair| place >= Place::Log || pair.syntax == Syntax::Parameter);
        at += 1;
        if let Some(pair) = pair
            && let Some(length) = pair.secret_length(place, &text[pair.start..], known).filter(|length| *length > 0)
        {
            at = pair.start + length;
            found.push(pair.start..at);
        }
    }
}

impl<'a> Pair<'a> {
    fn around(text: &'a [u8], at: usize) -> Option<Self> {
        let (sign, mut before, after) = (text[at], &text[..at], &text[at + 1..]);
        if sign == b' ' && !looks_like_token(after, MIN_TOKEN_IN_TEXT) {
            return None;
        }
        while before.len() + 2 > at && matches!(before.last(), Some(b' ' | b'"' | b'\'')) {
            before = &before[..before.len() - 1];
        }
        let is_of_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_-.[]".contains(byte) || !byte.is_ascii();
        let length = before.iter().rev().take(MAX_NAME_BYTES).take_while(is_of_name).count();
        let (lead, name) = before.split_at(before.len() - length);
        let (name, is_bare) = (str::from_utf8(name).ok().filter(|name| !name.is_empty())?, before.len() == at);
        let gap = run_length(&after[..after.len().min(2)], |byte| byte == b' ' || (byte == b'>' && !is_bare));
        let (syntax, gap) = match (sign, after.get(gap)?) {
            (b' ', _) => (Syntax::Adjacent, 0),
            (b'>', _) if is_bare && is_in_opening_tag(lead) => (Syntax::Adjacent, 0),
            (b'>', _) => return None,
            (_, quote @ (b'"' | b'\'')) if !matches!(lead.last(), Some(b'?' | b'&')) => {
                (Syntax::Quoted(*quote), gap + 1)
            }
            (b'=', _) if is_bare && matches!(lead.last(), Some(b'?' | b'&' | b'#' | b';')) => (Syntax::Parameter, 0),
            (b'=', _) if is_bare => (Syntax::Assigned, 0),
            // A port, as in `auth:8080`, or a line number, as in `session.js:120`.
            _ if is_bare && gap == 0 => return None,
            _ => (Syntax::Labelled, gap),
        };
        Some(Self { name, syntax, start: at + 1 + gap })
    }

    /// `rest` starts with the value.
    fn secret_length(&self, place: Place, rest: &[u8], known: Option<&Matcher>) -> Option<usize> {
        let is_whole = |weak: &&str| rest.strip_prefix(weak.as_bytes()).is_some_and(|more| self.ends_at(more));
        let weak = known.and_then(|known| known.weak_secrets_for(self.name).find(is_whole));
        weak.map(str::len).or_else(|| {
            if self.syntax == Syntax::Labelled && self.name.to_ascii_lowercase().ends_with("cookie") {
                let lists_cookies =
                    rest.iter().take(SAMPLE_BYTES).take_while(|byte| **byte != b' ').any(|it| *it == b'=');
                return lists_cookies.then(|| run_length(rest, |byte| !b"\r\n\"'<".contains(&byte)));
            }
            let sample = &rest[..self.length(&rest[..rest.len().min(SAMPLE_BYTES)])];
            self.is_secret(place, sample).then(|| self.length(rest))
        })
    }

    fn is_secret(&self, place: Place, value: &[u8]) -> bool {
        let Some(masked_from) = names::masked_from(self.name).filter(|_| !NON_SECRET_VALUES.contains(&value)) else {
            return false;
        };
        let is_token = |min_length| looks_like_token(value, min_length);
        match self.syntax {
            Syntax::Parameter => {
                let tokens_count = masked_from == Place::Log || place == Place::Log;
                masked_from <= place || (tokens_count && is_token(MIN_TOKEN_IN_URL))
            }
            Syntax::Adjacent => masked_from <= Place::Log,
            _ if masked_from > Place::Log => is_token(MIN_TOKEN_IN_TEXT),
            Syntax::Labelled => {
                (value.len() >= 4 && value.iter().any(u8::is_ascii_digit)) || is_token(MIN_TOKEN_IN_TEXT)
            }
            Syntax::Quoted(_) | Syntax::Assigned => value.len() >= 3,
        }
    }

    fn length(&self, rest: &[u8]) -> usize {
        let mut length = 0;
        while !self.ends_at(&rest[length..]) {
            length = rest.len().min(length + if rest[length] == b'\\' { 2 } else { 1 });
        }
        length
    }

    fn ends_at(&self, rest: &[u8]) -> bool {
        let Some((byte, next)) = rest.split_first() else { return true };
        let is_break = |byte: &u8| byte.is_ascii_whitespace() || b"\"<>\\&#".contains(byte);
        match self.syntax {
            Syntax::Quoted(quote) => *byte == quote || *byte == b'\n',
            // A URL may hold this punctuation, so it ends the value only where it seems to end the URL.
            Syntax::Parameter => {
                let is_mark = |byte: &u8| b"'),;]}".contains(byte);
                is_break(byte) || (is_mark(byte) && next.first().is_none_or(|next| is_mark(next) || is_break(next)))
            }
            _ => is_break(byte) || b"',;()[]{}".contains(byte),
        }
    }
}

/// Whether a name that follows `lead` is that of an element, with or without a namespace.
fn is_in_opening_tag(lead: &[u8]) -> bool {
    let prefixed = lead.strip_suffix(b":").and_then(|lead| lead.iter().rfind(|byte| !byte.is_ascii_alphanumeric()));
    prefixed.or(lead.last()) == Some(&b'<')
}

/// Whether the text starts with a long run that is neither a word, a number nor the name of a constant.
pub(super) fn looks_like_token(text: &[u8], min_length: usize) -> bool {
    let is_of_token = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.~+/=%".contains(&byte);
    let run = &text[..run_length(&text[..text.len().min(SAMPLE_BYTES)], is_of_token)];
    if run.len() < min_length || !run[0].is_ascii_alphanumeric() {
        return false;
    }
    let count = |kind: fn(&u8) -> bool| run.iter().copied().filter(kind).count();
    let (digits, upper, lower) =
        (count(u8::is_ascii_digit), count(u8::is_ascii_uppercase), count(u8::is_ascii_lowercase));
    let is_constant = lower == 0 && run.contains(&b'_');
    // Mixed case counts too, because one in thirty random tokens of twenty characters has no digit.
    let has_mixed_case = upper.min(lower) * 4 >= run.len();
    !is_constant && (has_mixed_case || (digits > 0 && upper + lower > 0))
}
