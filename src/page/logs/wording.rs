//! Formats logged values, as a console does.

use super::value::{Kind, MOST_LEVELS, MOST_MEMBERS, Object, Value, without_cut_words};
use super::{LONGEST_TEXT, clipped};
use crate::mask::{self, MASK};

#[derive(Clone, Copy)]
struct Detail {
    levels: usize,
    /// Of a list, a map or a set.
    items: usize,
    /// Of an object inside another.
    keys: usize,
    /// Of a string inside an object.
    chars: usize,
}

/// We use the first level of detail that fits, so that one large member does not crowd out those after it.
const DETAILS: [Detail; 8] = [
    Detail { levels: MOST_LEVELS + 1, items: MOST_MEMBERS, keys: MOST_MEMBERS, chars: LONGEST_TEXT },
    Detail { levels: MOST_LEVELS, items: 20, keys: MOST_MEMBERS, chars: 400 },
    Detail { levels: MOST_LEVELS, items: 5, keys: 20, chars: 200 },
    Detail { levels: MOST_LEVELS, items: 3, keys: 8, chars: 100 },
    Detail { levels: 4, items: 3, keys: 5, chars: 100 },
    Detail { levels: 3, items: 3, keys: 5, chars: 100 },
    Detail { levels: 2, items: 3, keys: 5, chars: 100 },
    Detail { levels: 1, items: 3, keys: 5, chars: 50 },
];

/// With `is_format`, the first string may have placeholders such as `%s` for the values after it.
pub fn line(values: &[Value], is_format: bool) -> String {
    let mut text = String::new();
    for detail in DETAILS {
        text = line_in(detail, values, is_format);
        if text.chars().nth(LONGEST_TEXT).is_none() || !values.iter().any(|it| matches!(it, Value::Object(_))) {
            break;
        }
    }
    // Stacks come last, where a cut loses least.
    text.extend(values.iter().filter_map(|value| match value {
        Value::Object(error) if error.kind == Kind::Error => error.description.get(heading(error).len()..),
        _ => None,
    }));
    clipped(&text)
}

fn line_in(detail: Detail, values: &[Value], is_format: bool) -> String {
    let (mut rest, mut parts) = (values.iter(), Vec::new());
    if let (true, [Value::String(format), _, ..]) = (is_format, values) {
        rest.next();
        parts.push(filled(format, &mut rest, detail));
    }
    parts.extend(rest.map(|value| argument(value, detail)));
    parts.join(" ")
}

/// The browser has already made strings and numbers of the values for `%s`, `%d` and `%f`.
fn filled<'a>(format: &str, values: &mut impl Iterator<Item = &'a Value>, detail: Detail) -> String {
    let (mut text, mut letters) = (String::new(), format.chars().peekable());
    while let Some(letter) = letters.next() {
        let Some(place) = letters.next_if(|next| letter == '%' && "%sdifoOc".contains(*next)) else {
            text.push(letter);
            continue;
        };
        match (place != '%').then(|| values.next()) {
            None => text.push('%'),
            Some(None) => text.extend(['%', place]),
            Some(Some(_)) if place == 'c' => {}
            Some(Some(value)) => text += &argument(value, detail),
        }
    }
    text
}

fn argument(value: &Value, detail: Detail) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Object(object) => object_in(detail, object, MOST_MEMBERS),
        Value::Plain(text) => text.clone(),
    }
}

fn heading(error: &Object) -> &str {
    crate::text::stack::heading(&error.description)
}

fn member(value: &Value, detail: Detail) -> String {
    match value {
        Value::String(text) => quoted(text, detail.chars),
        Value::Plain(text) => text.clone(),
        Value::Object(entry) if entry.kind == Kind::Entry => {
            entry.members.iter().map(|(_, part)| member(part, detail)).collect::<Vec<_>>().join(" => ")
        }
        Value::Object(object) => object_in(detail, object, detail.keys),
    }
}

fn object_in(detail: Detail, object: &Object, most_keys: usize) -> String {
    let is_sequence = matches!(object.kind, Kind::List | Kind::Collection);
    let most = if is_sequence { detail.items } else { most_keys };
    let shown = &object.members[..if detail.levels == 0 { 0 } else { most.min(object.members.len()) }];
    let inner = Detail { levels: detail.levels.saturating_sub(1), ..detail };
    let mut parts = Vec::new();
    for (place, (name, value)) in shown.iter().enumerate() {
        // A sparse array shows its indexes.
        let is_bare = object.kind == Kind::Collection || object.kind == Kind::List && *name == place.to_string();
        let text = if is_secret(name, value) { MASK.into() } else { member(value, inner) };
        parts.push(if is_bare { text } else { format!("{}: {text}", key(name)) });
    }
    let is_cut =
        (object.has_more || shown.len() < object.members.len()) && !(is_sequence && object.length() == Some(0));
    parts.extend(is_cut.then(|| "…".to_owned()));
    let (parts, description) = (parts.join(", "), object.description.as_str());
    match object.kind {
        Kind::Error if shown.is_empty() => heading(object).into(),
        Kind::Error => format!("{} {{{parts}}}", heading(object)),
        Kind::List if description.starts_with("Array(") && !is_cut => format!("[{parts}]"),
        Kind::List => format!("{description} [{parts}]"),
        _ if description == "Object" => format!("{{{parts}}}"),
        _ => format!("{description} {{{parts}}}"),
    }
}

/// An HTTP client's error holds its request, headers and all.
fn is_secret(name: &str, value: &Value) -> bool {
    matches!(value, Value::String(text) if !text.is_empty()) && mask::is_name_of_secret(name)
}

fn key(name: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_$#-[]()".contains(letter);
    if !name.is_empty() && name.chars().all(is_plain) { name.into() } else { quoted(name, LONGEST_TEXT) }
}

/// In single quotes, which JSON need not escape.
fn quoted(text: &str, most_chars: usize) -> String {
    let kept = mask::start(without_cut_words(text).as_deref().unwrap_or(text), most_chars);
    let rest = if text.chars().nth(most_chars).is_some() { "…" } else { "" };
    format!("'{}{rest}'", kept.replace('\\', "\\\\").replace('\'', "\\'").replace('\n', "\\n"))
}
