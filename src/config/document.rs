//! Parses the config's JSON5. The earlier value of a repeated key is kept, since it may hold a restriction.

use std::fmt;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use crate::api::{Failure, Result};

/// The whole file, including other programs' keys.
pub type Document = Map<String, Value>;

const MAX_DEPTH: usize = 128;
/// An earlier value of a repeated key is kept under that key with this mark and a number after it.
const HIDDEN: &str = "\0hidden ";

/// A blank file is an empty config.
pub fn parse_document(text: &str) -> Result<Document> {
    if text.trim().is_empty() {
        return Ok(Document::new());
    }
    match parse_value(text)? {
        Value::Object(document) => Ok(document),
        _ => Err(Failure::config("the file must hold one object, { ... }")),
    }
}

pub(super) fn parse_value(text: &str) -> Result<Value> {
    json5::from_str(text).map(|ParsedValue(value)| value).map_err(|cause| Failure::config(cause.to_string()))
}

/// If `key` holds the earlier value of a repeated key, the name that it has in the file.
pub(super) fn hidden_key(key: &str) -> Option<&str> {
    key.split_once(HIDDEN).map(|(written, _)| written)
}

/// The document as JavaScript reads it, where the last of a repeated key counts.
pub(super) fn visible(document: &Document) -> Document {
    fn of(value: &Value) -> Value {
        match value {
            Value::Object(members) => visible(members).into(),
            Value::Array(items) => items.iter().map(of).collect(),
            other => other.clone(),
        }
    }
    document.iter().filter(|(key, _)| hidden_key(key).is_none()).map(|(key, value)| (key.clone(), of(value))).collect()
}

/// The object at `path`, made if it is missing.
pub fn section_mut<'a>(document: &'a mut Document, path: &[&str]) -> &'a mut Document {
    path.iter().fold(document, |parent, key| {
        let child = parent.entry(*key).or_insert(Value::Null);
        if !child.is_object() {
            *child = Document::new().into();
        }
        child.as_object_mut().expect("made an object above")
    })
}

struct ParsedValue(Value);

impl<'de> Deserialize<'de> for ParsedValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        ValueVisitor(0).deserialize(deserializer).map(Self)
    }
}

struct ValueVisitor(usize);

impl<'de> DeserializeSeed<'de> for ValueVisitor {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        if self.0 > MAX_DEPTH {
            return Err(de::Error::custom(format!("it is nested more than {MAX_DEPTH} deep")));
        }
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($type:ty) => $convert:expr,)*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok($convert(value).into())
        }
    )*};
}

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a value")
    }

    scalars! {
        visit_bool(bool) => Value::Bool,
        visit_str(&str) => str::to_owned,
        visit_u64(u64) => serde_json::Number::from,
        visit_i64(i64) => serde_json::Number::from,
        visit_f64(f64) => serde_json::Number::from_f64,
        visit_u128(u128) => |long| long as f64,
        visit_i128(i128) => |long| long as f64,
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(Self(self.0 + 1)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Value, A::Error> {
        let mut object = Document::new();
        while let Some(key) = members.next_key::<String>()? {
            let value = members.next_value_seed(Self(self.0 + 1))?;
            if let Some(earlier) = object.insert(key.clone(), value).filter(|earlier| *earlier != object[&key]) {
                object.insert(format!("{key}{HIDDEN}{}", object.len()), earlier);
            }
        }
        Ok(object.into())
    }
}
