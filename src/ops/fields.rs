//! Reads a request's fields into its type, with the API's coercions.
//!
//! Numbers may be numeric strings, and strings numbers. Strings are trimmed, and a blank one is absent.
//! A boolean may be `1`, `0`, or `true`, `false`, `yes` or `no` as a string; anything else is absent.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, Result};

pub type Fields = Map<String, Value>;

/// A string that is neither trimmed nor absent when blank.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Verbatim(pub String);

/// A whole number that is absent when it is given as anything else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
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

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(Option::<Value>::deserialize(deserializer)?.as_ref().and_then(whole_number)))
    }
}

/// Fails with `Error::Invalid`, naming the field. Serde's `flatten` and tagged enums bypass the coercions.
pub fn parse<T: DeserializeOwned>(fields: Fields) -> Result<T> {
    T::deserialize(Coerced::new(&Value::Object(fields))).map_err(|fault| Error::Invalid(fault.to_string()))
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

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn whole_number(value: &Value) -> Option<u64> {
    number(value).filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as u64)
}

/// What is wrong, and the path to the field that it is wrong with.
#[derive(Debug)]
struct Fault {
    path: String,
    complaint: String,
}

impl Fault {
    fn inside(mut self, step: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{step}{dot}{}", self.path);
        self
    }
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(format!("{} {}", self.path, self.complaint).trim_start())
    }
}

impl std::error::Error for Fault {}

impl de::Error for Fault {
    fn custom<T: std::fmt::Display>(complaint: T) -> Self {
        Self { path: String::new(), complaint: complaint.to_string() }
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom("is required").inside(field)
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self::custom(format_args!("must be one of {}", expected.join(", ")))
    }

    fn unknown_field(field: &str, expected: &'static [&'static str]) -> Self {
        Self::custom(format_args!("is not a known key; use {}", expected.join(", "))).inside(field)
    }
}

#[derive(Clone, Copy)]
struct Coerced<'a> {
    value: &'a Value,
    /// Inside an `Option`, whose visitor can no longer be told that the value is absent.
    optional: bool,
}

impl<'a> Coerced<'a> {
    fn new(value: &'a Value) -> Self {
        Self { value, optional: false }
    }
}

fn must_be(what: &str) -> Fault {
    Fault::custom(format_args!("must be {what}"))
}

macro_rules! deserialize_as {
    ($target:ident: $($method:ident)*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
            self.$target(visitor)
        })*
    };
}

impl<'de> Deserializer<'de> for Coerced<'de> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.value.deserialize_any(visitor).map_err(Fault::custom)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let value = boolean(self.value).or((!self.optional).then_some(false));
        visitor.visit_bool(value.ok_or_else(|| must_be("true or false"))?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let value = whole_number(self.value).ok_or_else(|| must_be("a whole number, 0 or more"))?;
        visitor.visit_u64::<Fault>(value).map_err(|_| Fault::custom(format_args!("cannot be {value}")))
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let value = number(self.value).filter(|number| number.fract() == 0.0);
        visitor.visit_i64(value.ok_or_else(|| must_be("a whole number"))? as i64)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_f64(number(self.value).ok_or_else(|| must_be("a number"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_string(trimmed(self.value).ok_or_else(|| must_be("a string that is not blank"))?)
    }

    /// A blank string is absent to all but `Verbatim`, so `Option<Verbatim>` fields use `with = "verbatim"`.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.value {
            Value::Null => visitor.visit_none(),
            Value::String(text) if text.trim().is_empty() => visitor.visit_none(),
            _ => visitor.visit_some(Self { optional: true, ..self }),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Fault> {
        if name != "Verbatim" {
            return visitor.visit_newtype_struct(self);
        }
        visitor.visit_newtype_struct(StrDeserializer::new(&text(self.value).ok_or_else(|| must_be("a string"))?))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_seq(Items(self.value.as_array().ok_or_else(|| must_be("a list"))?.iter().enumerate()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        let rest = self.value.as_object().ok_or_else(|| must_be("an object"))?.iter();
        visitor.visit_map(Entries { rest, current: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_enum(StrDeserializer::new(&trimmed(self.value).unwrap_or_default()))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    deserialize_as!(deserialize_u64: deserialize_u8 deserialize_u16 deserialize_u32);
    deserialize_as!(deserialize_i64: deserialize_i8 deserialize_i16 deserialize_i32);
    deserialize_as!(deserialize_f64: deserialize_f32);
    deserialize_as!(deserialize_string: deserialize_str);

    serde::forward_to_deserialize_any!(char bytes byte_buf unit unit_struct tuple tuple_struct identifier);
}

struct Items<'a>(std::iter::Enumerate<std::slice::Iter<'a, Value>>);

impl<'de> de::SeqAccess<'de> for Items<'de> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Coerced::new(item)).map(Some).map_err(|fault| fault.inside(&format!("[{index}]")))
    }
}

struct Entries<'a> {
    rest: serde_json::map::Iter<'a>,
    current: Option<(&'a String, &'a Value)>,
}

impl<'de> de::MapAccess<'de> for Entries<'de> {
    type Error = Fault;

    /// An entry that is `null` counts as absent.
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Fault> {
        self.current = self.rest.find(|(_, value)| !value.is_null());
        self.current.map(|(key, _)| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        let (key, value) = self.current.ok_or_else(|| must_be("a key and a value"))?;
        seed.deserialize(Coerced::new(value)).map_err(|fault| fault.inside(key))
    }
}

/// For `#[serde(default, deserialize_with = "fields::verbatim")]`: an `Option<Verbatim>` that keeps a blank string.
pub fn verbatim<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Verbatim>, D::Error> {
    Verbatim::deserialize(deserializer).map(Some)
}

/// For `#[serde(default, deserialize_with = "fields::flag")]`: an `Option<bool>` that is absent when it is given as
/// anything else. A plain `bool` is then false.
pub fn flag<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<bool>, D::Error> {
    Ok(Option::<Value>::deserialize(deserializer)?.as_ref().and_then(boolean))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[derive(Debug, Default, PartialEq, Deserialize)]
    #[serde(default)]
    struct Sample {
        name: Option<String>,
        #[serde(deserialize_with = "verbatim")]
        text: Option<Verbatim>,
        on: bool,
        #[serde(deserialize_with = "flag")]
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
    fn values_are_coerced_and_rubbish_flags_are_absent() {
        let sample =
            json!({ "name": 12, "text": " ", "on": "Yes", "keep": "maybe", "size": " 7", "limit": "x", "z": 1 });
        let expected = Sample {
            name: Some("12".into()),
            text: Some(Verbatim(" ".into())),
            on: true,
            size: Some(7),
            ..Sample::default()
        };
        assert_eq!(read(sample), Ok(expected));
        assert_eq!(read(json!({ "name": "  ", "text": null, "on": [], "items": null })), Ok(Sample::default()));
    }

    #[test]
    fn an_error_names_its_field() {
        let error = |value| read(value).unwrap_err().to_string();
        assert_eq!(error(json!({ "size": -1 })), "size must be a whole number, 0 or more");
        assert_eq!(error(json!({ "items": [{ "id": 1 }, {}] })), "items[1].id is required");
    }
}
