//! The deserializer behind `parse`: it coerces values, and refuses a name that a struct does not have.

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde_json::Value;

use super::{boolean, names, text, trimmed};
use crate::api::{Failure, Remedy};

fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()).filter(|number| number.is_finite())
}

fn whole_number(value: &Value) -> Option<u64> {
    number(value).filter(|number| number.fract() == 0.0 && *number >= 0.0).map(|number| number as u64)
}

/// What is wrong with a field, and the path to that field.
#[derive(Debug)]
pub struct FieldError {
    pub path: String,
    problem: String,
    advice: Option<String>,
    /// The field is a boolean, and its value is not.
    pub expected_boolean: bool,
}

impl FieldError {
    pub fn to_failure(&self) -> Failure {
        Failure::invalid(self.to_string()).with_remedy(self.advice.clone().map(|text| Remedy::Advice { text }))
    }

    pub fn unknown_name(name: &str, advice: String) -> Self {
        Self { advice: Some(advice), ..Self::custom("is not a known argument here").inside(name) }
    }

    fn inside(mut self, step: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') { "" } else { "." };
        self.path = format!("{step}{dot}{}", self.path);
        self
    }
}

impl std::fmt::Display for FieldError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(format!("{} {}", self.path, self.problem).trim_start())
    }
}

impl std::error::Error for FieldError {}

impl de::Error for FieldError {
    fn custom<T: std::fmt::Display>(problem: T) -> Self {
        Self { path: String::new(), problem: problem.to_string(), advice: None, expected_boolean: false }
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom("is required").inside(field)
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self::custom(format_args!("must be one of {}", expected.join(", ")))
    }
}

#[derive(Clone, Copy)]
pub struct Coerced<'a> {
    pub value: &'a Value,
    /// Extra field names that are allowed because other code reads them. They do not apply to nested objects.
    pub beside: &'a [&'a str],
}

impl<'a> Coerced<'a> {
    fn new(value: &'a Value) -> Self {
        Self { value, beside: &[] }
    }
}

fn must_be(what: &str) -> FieldError {
    FieldError::custom(format_args!("must be {what}"))
}

macro_rules! deserialize_as {
    ($target:ident: $($method:ident)*) => {
        $(fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
            self.$target(visitor)
        })*
    };
}

impl<'de> Deserializer<'de> for Coerced<'de> {
    type Error = FieldError;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        self.value.deserialize_any(visitor).map_err(FieldError::custom)
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        let wrong_type = || FieldError { expected_boolean: true, ..must_be("true or false") };
        visitor.visit_bool(boolean(self.value).ok_or_else(wrong_type)?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        let value = whole_number(self.value).ok_or_else(|| must_be("a whole number, 0 or more"))?;
        visitor.visit_u64::<FieldError>(value).map_err(|_| FieldError::custom(format_args!("cannot be {value}")))
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        let value = number(self.value).filter(|number| number.fract() == 0.0);
        visitor.visit_i64(value.ok_or_else(|| must_be("a whole number"))? as i64)
    }

    fn deserialize_f64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_f64(number(self.value).ok_or_else(|| must_be("a number"))?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        let text = trimmed(self.value).filter(|_| *self.value != false);
        visitor.visit_string(text.ok_or_else(|| must_be("a string that is not blank"))?)
    }

    /// A blank string counts as absent here. A field that must keep one is read with `Verbatim::some`.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        match self.value {
            Value::Null => visitor.visit_none(),
            Value::String(text) if text.trim().is_empty() => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        if name != "Verbatim" {
            return visitor.visit_newtype_struct(self);
        }
        visitor.visit_newtype_struct(StrDeserializer::new(&text(self.value).ok_or_else(|| must_be("a string"))?))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        visitor.visit_seq(Items(self.value.as_array().ok_or_else(|| must_be("a list"))?.iter().enumerate()))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
        let rest = self.value.as_object().ok_or_else(|| must_be("an object"))?.iter();
        visitor.visit_map(Entries { rest, current: None })
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        own: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        if let Some(unknown) = self.value.as_object().and_then(|fields| names::first_unknown(fields, own, self.beside))
        {
            return Err(unknown);
        }
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, FieldError> {
        visitor.visit_enum(StrDeserializer::new(&trimmed(self.value).unwrap_or_default()))
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, FieldError> {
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
    type Error = FieldError;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, FieldError> {
        let Some((index, item)) = self.0.next() else { return Ok(None) };
        seed.deserialize(Coerced::new(item)).map(Some).map_err(|error| error.inside(&format!("[{index}]")))
    }
}

struct Entries<'a> {
    rest: serde_json::map::Iter<'a>,
    current: Option<(&'a String, &'a Value)>,
}

impl<'de> de::MapAccess<'de> for Entries<'de> {
    type Error = FieldError;

    /// An entry that is `null` counts as absent.
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, FieldError> {
        self.current = self.rest.find(|(_, value)| !value.is_null());
        self.current.map(|(key, _)| seed.deserialize(StrDeserializer::new(key))).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, FieldError> {
        let (key, value) = self.current.ok_or_else(|| must_be("a key and a value"))?;
        seed.deserialize(Coerced::new(value)).map_err(|error| error.inside(key))
    }
}
