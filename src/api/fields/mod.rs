//! Reads a request's fields into its type. Each is obeyed or refused: the type's own names are the known ones.
//!
//! Numbers may be numeric strings, and strings numbers. Strings are trimmed, and a blank one is absent.
//! A boolean may be `1`, `0`, or `true`, `false`, `yes` or `no` as a string.

mod coerced;
mod names;
mod shared;

use serde::de::{DeserializeOwned, Deserializer, Error as _};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

pub use shared::{SHARED, check_shared, merge, rename, take_handles};

use self::coerced::Coerced;
use crate::error::{Error, Result};

pub type Fields = Map<String, Value>;

/// A string that is neither trimmed nor absent when blank.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verbatim(pub String);

/// A whole number, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Count(pub Option<u64>);

/// A `timeoutMs`: a positive whole number, which the operation then clamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Timeout(pub Option<u64>);

impl<'de> Deserialize<'de> for Timeout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Option::deserialize(deserializer)? {
            Some(0) => Err(D::Error::custom("must be a positive number of milliseconds")),
            millis => Ok(Self(millis)),
        }
    }
}

/// Reads a request. Fails with `Error::Invalid`, naming the field. Serde's `flatten` and tagged enums bypass the
/// coercions and the check of names, so such a request needs `parse_both`.
pub fn parse<T: DeserializeOwned>(fields: Fields) -> Result<T> {
    parse_beside(fields, SHARED)
}

/// For a request whose fields are spread over two types.
pub fn parse_both<A: DeserializeOwned, B: DeserializeOwned>(fields: Fields) -> Result<(A, B)> {
    let first = parse_beside(fields.clone(), &[names::of::<B>(), SHARED].concat())?;
    Ok((first, parse_beside(fields, &[names::of::<A>(), SHARED].concat())?))
}

/// Reads an object in which the names `beside` are another reader's.
pub fn parse_beside<T: DeserializeOwned>(fields: Fields, beside: &[&str]) -> Result<T> {
    if let Some(stranger) = names::misspelt_switch(&fields, names::of::<T>(), beside, is_switch::<T>) {
        return Err(Error::Invalid(format!("{} {}", stranger.name, stranger.complaint)));
    }
    let mut object = Value::Object(fields);
    loop {
        match T::deserialize(Coerced { value: &object, beside }) {
            Ok(read) => return Ok(read),
            Err(fault) => leave_out_filler(&mut object, &fault)?,
        }
    }
}

/// Only a switch asks for true or false in place of a list.
fn is_switch<T: DeserializeOwned>(name: &str) -> bool {
    T::deserialize(Coerced { value: &json!({ name: [0] }), beside: &[] }).is_err_and(|fault| fault.is_of_switch())
}

/// A filler that a field's type cannot take, such as `ref: false`, stands for no value. Any other fault is final.
fn leave_out_filler(object: &mut Value, fault: &coerced::Fault) -> Result<()> {
    let filler = Some(&fault.path).filter(|name| object.get(name).is_some_and(is_unused));
    let removed = filler.and_then(|name| object.as_object_mut()?.shift_remove(name));
    removed.map(drop).ok_or_else(|| Error::Invalid(fault.to_string()))
}

/// Whether this is what models and generated clients put into a field that they don't use.
pub fn is_unused(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.trim().is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.is_empty(),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

/// For a field that only some forms of a request need.
pub fn required<T>(value: Option<T>, name: &str) -> Result<T> {
    value.ok_or_else(|| Error::Invalid(format!("{name} is required")))
}

pub fn boolean(value: &Value) -> Option<bool> {
    match text(value)?.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// A string field as the API reads it: trimmed, and `None` if blank.
pub fn trimmed(value: &Value) -> Option<String> {
    text(value).map(|text| text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// For `#[serde(default, deserialize_with = "fields::verbatim")]`: an `Option<Verbatim>` that keeps a blank string.
pub fn verbatim<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Verbatim>, D::Error> {
    Verbatim::deserialize(deserializer).map(Some)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default)]
    struct Sample {
        name: Option<String>,
        #[serde(deserialize_with = "verbatim")]
        text: Option<Verbatim>,
        on: bool,
        keep: Option<bool>,
        size: Option<u32>,
        limit: Count,
        items: Vec<Item>,
    }

    #[derive(Debug, PartialEq, Deserialize)]
    struct Item {
        id: String,
    }

    fn read(value: Value) -> Result<Sample> {
        parse(value.as_object().unwrap().clone())
    }

    #[test]
    fn values_are_coerced() {
        let sample = json!({ "name": 12, "text": " ", "on": "Yes", "keep": 0, "size": " 7", "limit": "3" });
        let expected = Sample {
            name: Some("12".into()),
            text: Some(Verbatim(" ".into())),
            on: true,
            keep: Some(false),
            size: Some(7),
            limit: Count(Some(3)),
            items: Vec::new(),
        };
        assert_eq!(read(sample), Ok(expected));
    }

    #[test]
    fn a_filler_is_no_argument() {
        for filler in [json!(null), json!(""), json!(false), json!([]), json!({})] {
            let names = ["name", "on", "size", "limit", "items", "sizes"];
            assert_eq!(read(names.into_iter().map(|name| (name, filler.clone())).collect()), Ok(Sample::default()));
        }
    }

    #[test]
    fn an_error_names_its_field() {
        for (fields, expected) in [
            (json!({ "size": -1 }), "size must be a whole number, 0 or more"),
            (json!({ "limit": "x" }), "limit must be a whole number, 0 or more"),
            (json!({ "on": "maybe" }), "on must be true or false"),
            (json!({ "items": [{ "id": 1 }, {}] }), "items[1].id is required"),
            (json!({ "sizes": 1 }), "sizes is not a known argument here; did you mean size?"),
            (json!({ "Keep": false }), "Keep is not a known argument here; did you mean keep?"),
            (
                json!({ "items": [{ "id": 1, "profile": "a" }] }),
                "items[0].profile is not a known argument here; the known ones are id",
            ),
        ] {
            assert_eq!(read(fields).unwrap_err().to_string(), expected);
        }
    }
}
