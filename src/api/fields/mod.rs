//! Reads a request's fields into its type. A field that the type does not have is refused, never ignored.
//!
//! A numeric string is accepted for a number, and a number for a string. Strings are trimmed, and a blank one is
//! absent. A boolean may be `1`, `0`, or `true`, `false`, `yes` or `no` as a string.

mod coerced;
mod names;
mod shared;

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

pub use names::of as names_of;
pub use shared::{SHARED, SHARED_AND_OBSERVE, check_shared, merge, read_tab_aliases, rename, timeout_ms};

use self::coerced::Coerced;
use super::{Failure, Result};

pub type Fields = Map<String, Value>;

/// Reads a request. A failure names the field. Serde's `flatten` and tagged enums bypass the coercions and the check of
/// names, so a request must not rely on them.
pub fn parse<T: DeserializeOwned>(fields: Fields) -> Result<T> {
    parse_beside(fields, SHARED)
}

/// As `parse`, but the fields named in `beside` are allowed and skipped, because other code reads them.
pub fn parse_beside<T: DeserializeOwned>(fields: Fields, beside: &[&str]) -> Result<T> {
    if let Some(unknown) = names::misspelt_boolean(&fields, names::of::<T>(), beside, is_boolean::<T>) {
        return Err(unknown.to_failure());
    }
    let mut object = Value::Object(fields);
    loop {
        match T::deserialize(Coerced { value: &object, beside }) {
            Ok(read) => return Ok(read),
            Err(error) => leave_out_filler(&mut object, &error)?,
        }
    }
}

/// Refuses a field that is neither one of `own` nor one of `beside`.
pub fn check_names(fields: &Fields, own: &[&str], beside: &[&str]) -> Result<()> {
    names::first_unknown(fields, own, beside).map_or(Ok(()), |unknown| Err(unknown.to_failure()))
}

/// Whether `T`'s field `name` is a boolean. We give it a list, and see which type the error asks for.
fn is_boolean<T: DeserializeOwned>(name: &str) -> bool {
    T::deserialize(Coerced { value: &with_list(name), beside: &[] }).is_err_and(|error| error.expected_boolean)
}

fn with_list(name: &str) -> Value {
    json!({ name: [0] })
}

/// Removes the field that failed if it holds only a filler (see `is_unused`), as in `ref: false`. Any other error is
/// final.
fn leave_out_filler(object: &mut Value, error: &coerced::FieldError) -> Result<()> {
    let filler = Some(&error.path).filter(|name| object.get(name).is_some_and(is_unused));
    let removed = filler.and_then(|name| object.as_object_mut()?.shift_remove(name));
    removed.map(drop).ok_or_else(|| error.to_failure())
}

/// Whether this is a filler: what models and generated clients put into a field that they don't use.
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
    value.ok_or_else(|| Failure::invalid(format!("{name} is required")))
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

#[cfg(test)]
mod tests {
    use serde::Deserialize;

    use super::*;
    use crate::api::Verbatim;

    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default)]
    struct Sample {
        name: Option<String>,
        #[serde(deserialize_with = "Verbatim::some")]
        text: Option<Verbatim>,
        on: bool,
        keep: Option<bool>,
        size: Option<u32>,
        limit: Option<u64>,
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
            limit: Some(3),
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
