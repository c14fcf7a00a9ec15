//! Masks JSON so that it stays JSON, with the same keys.

use std::borrow::Cow;

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::{MASK, Place, http, in_place, names, text};

/// Masks the strings in JSON text without parsing it into values. `place_of` gets the latest key. If it returns `None`,
/// that member and everything in it stay as they are.
pub fn strings(json: &str, place_of: impl Fn(&str) -> Option<Place>) -> Cow<'_, str> {
    let (mut masked, mut copied, mut at, mut place) = (String::new(), 0, 0, place_of(""));
    let affects_pages = super::affects_pages();
    while let Some(start) = json[at..].find('"').map(|offset| at + offset) {
        let Some(end) = string_end(json, start) else { break };
        let (literal, content) = (&json[start..end], &json[start + 1..end - 1]);
        at = end;
        if let Some(rest) = json[end..].trim_start().strip_prefix(':') {
            place = place_of(content);
            if place.is_none() {
                let mut values = Deserializer::from_str(rest).into_iter::<IgnoredAny>();
                values.next();
                at = json.len() - rest.len() + values.byte_offset();
            }
            continue;
        }
        let Some(place) = place.filter(|place| affects_pages || *place > Place::Page) else { continue };
        let decoded =
            content.contains('\\').then(|| crate::formats::framing::json::decode::<String>(literal).ok()).flatten();
        if let Cow::Owned(shown) = text(place, decoded.as_deref().unwrap_or(content)) {
            masked.extend([&json[copied..start], &Value::String(shown).to_string()]);
            copied = end;
        }
    }
    if copied == 0 { json.into() } else { (masked + &json[copied..]).into() }
}

/// Just past the quote that closes the string at `start`.
pub(super) fn string_end(json: &str, start: usize) -> Option<usize> {
    let mut at = start + 1;
    loop {
        at += json[at..].find('"')? + 1;
        if json[..at - 1].bytes().rev().take_while(|byte| *byte == b'\\').count() % 2 == 0 {
            return Some(at);
        }
    }
}

/// Masks JSON that a site sent or received, where a key tells whether its value is a secret.
pub fn data(value: &mut Value) {
    data_under("", value);
}

fn data_under(name: &str, value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| data_under(name, item)),
        Value::Object(members) => {
            // A form's fields are often sent as `{name, value}`. Then `name` is what describes `value`.
            let label = members.get("name").and_then(Value::as_str).map(str::to_owned);
            for (key, member) in members {
                let name = label.as_deref().filter(|_| key == "value").unwrap_or(key);
                let is_trivial = member.is_null() || member.is_boolean() || *member == "";
                if !is_trivial && names::is_secret(name) { *member = MASK.into() } else { data_under(name, member) }
            }
        }
        Value::String(string) if http::is_weak_password(name, string) => *string = MASK.into(),
        Value::String(string) => in_place(Place::Recording, string),
        Value::Number(number) => {
            let digits = number.to_string();
            if http::is_weak_password(name, &digits) || text(Place::Recording, &digits) != digits {
                *value = MASK.into();
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// Masks stored secrets wherever they are in JSON, keys and numbers included.
pub fn stored_in_data(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(stored_in_data),
        Value::Object(members) => {
            for (mut key, mut member) in std::mem::take(members) {
                in_place(Place::Data, &mut key);
                stored_in_data(&mut member);
                members.insert(key, member);
            }
        }
        Value::String(string) => in_place(Place::Data, string),
        Value::Number(number) => {
            if let Cow::Owned(masked) = text(Place::Data, &number.to_string()) {
                *value = masked.into();
            }
        }
        Value::Null | Value::Bool(_) => {}
    }
}

/// Masks stored secrets in the strings of JSON whose keys and numbers are ours.
pub fn stored_in_strings(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(stored_in_strings),
        Value::Object(members) => members.values_mut().for_each(stored_in_strings),
        Value::String(string) => in_place(Place::Data, string),
        _ => {}
    }
}

/// Masks an event of a trace. Its keys are the tracer's and say nothing about secrets, but the names in its lists of
/// headers, cookies and parameters are a site's.
pub fn event(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(event),
        Value::Object(members) => {
            for (key, member) in members {
                let mask: fn(&str, &str) -> String = match key.as_str() {
                    "headers" => http::header,
                    "cookies" => |_, _| MASK.into(),
                    "params" | "queryString" => http::parameter,
                    _ => {
                        event(member);
                        continue;
                    }
                };
                for pair in member.as_array_mut().into_iter().flatten() {
                    if let (Some(name), Some(string)) = (pair["name"].as_str(), pair["value"].as_str()) {
                        pair["value"] = mask(name, string).into();
                    }
                }
                event(member);
            }
        }
        Value::String(string) => in_place(Place::Recording, string),
        _ => {}
    }
}
