//! Which names a type reads, and what to say of one that it does not.

use serde::de::value::Error;
use serde::de::{DeserializeOwned, Deserializer, Error as _, Visitor};
use serde_json::Value;

use super::{Fields, is_unused};
use crate::text::spelling::nearest;

const LONGEST_NAME: usize = 60;

pub struct UnknownField {
    pub name: String,
    /// Follows the name.
    pub complaint: String,
}

/// The first field that nobody would read, although the caller meant something by it.
pub fn first_unknown(fields: &Fields, own: &[&str], beside: &[&str]) -> Option<UnknownField> {
    let (name, _) = unknown(fields, own, beside).find(|(_, value)| !is_unused(value))?;
    Some(UnknownField::new(name, own, beside))
}

/// A `false` is no filler if it is meant for a switch, such as `stopOnError`, which may be on without it.
pub fn misspelt_switch(
    fields: &Fields,
    own: &[&str],
    beside: &[&str],
    is_switch: fn(&str) -> bool,
) -> Option<UnknownField> {
    let mut off = unknown(fields, own, beside).filter(|(_, value)| **value == false);
    let (name, _) = off.find(|(name, _)| name.len() <= LONGEST_NAME && nearest(name, own).is_some_and(is_switch))?;
    Some(UnknownField::new(name, own, &[]))
}

fn unknown<'a>(fields: &'a Fields, own: &[&str], beside: &[&str]) -> impl Iterator<Item = (&'a String, &'a Value)> {
    fields.iter().filter(|(name, _)| !own.contains(&name.as_str()) && !beside.contains(&name.as_str()))
}

impl UnknownField {
    fn new(name: &str, own: &[&str], beside: &[&str]) -> Self {
        let name = format!("{name:.LONGEST_NAME$}");
        let remedy = match nearest(&name, &[own, beside].concat()) {
            Some(known) => format!("did you mean {known}?"),
            None if own.is_empty() => "leave it out".to_owned(),
            None => format!("the known ones are {}", own.join(", ")),
        };
        Self { name, complaint: format!("is not a known argument here; {remedy}") }
    }
}

/// The names of a struct's fields, as serde reads them.
pub fn of<T: DeserializeOwned>() -> &'static [&'static str] {
    let mut names: &[&str] = &[];
    drop(T::deserialize(Probe(&mut names)));
    names
}

/// Notes what it is asked for, and gives nothing.
struct Probe<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for Probe<'_> {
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
