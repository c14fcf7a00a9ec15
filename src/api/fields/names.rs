//! Finds the fields that a type does not have, and suggests the name that was meant.

use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};
use serde_json::Value;

use super::coerced::FieldError;
use super::{Fields, is_unused};
use crate::text::spelling::nearest;

const MAX_NAME_CHARS: usize = 60;

/// The first unknown field that holds more than a filler.
pub fn first_unknown(fields: &Fields, own: &[&str], beside: &[&str]) -> Option<FieldError> {
    let (name, _) = unknown(fields, own, beside).find(|(_, value)| !is_unused(value))?;
    Some(refusal(name, own, beside))
}

/// Finds a misspelt boolean that is set to `false`. That is not a filler, because a field such as `stopOnError` is true
/// by default.
pub fn misspelt_boolean(
    fields: &Fields,
    own: &[&str],
    beside: &[&str],
    is_boolean: fn(&str) -> bool,
) -> Option<FieldError> {
    let mut off = unknown(fields, own, beside).filter(|(_, value)| **value == false);
    let (name, _) = off.find(|(name, _)| name.len() <= MAX_NAME_CHARS && nearest(name, own).is_some_and(is_boolean))?;
    Some(refusal(name, own, &[]))
}

fn unknown<'a>(fields: &'a Fields, own: &[&str], beside: &[&str]) -> impl Iterator<Item = (&'a String, &'a Value)> {
    fields.iter().filter(|(name, _)| !own.contains(&name.as_str()) && !beside.contains(&name.as_str()))
}

fn refusal(name: &str, own: &[&str], beside: &[&str]) -> FieldError {
    let name = format!("{name:.MAX_NAME_CHARS$}");
    let advice = match nearest(&name, &[own, beside].concat()) {
        Some(known) => format!("did you mean {known}?"),
        None if own.is_empty() => "leave it out".to_owned(),
        None => format!("the known ones are {}", own.join(", ")),
    };
    FieldError::unknown_name(&name, advice)
}

/// The names of a struct's fields, as serde reads them.
pub fn of<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut names: &[&str] = &[];
    drop(T::deserialize(NameRecorder(&mut names)));
    names
}

/// A deserializer that only records the field names that serde asks it for.
struct NameRecorder<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for NameRecorder<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Error> {
        Err(Error::custom("a probe has no value"))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        names: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        *self.0 = names;
        self.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
