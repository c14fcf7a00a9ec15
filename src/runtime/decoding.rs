//! Reads a type out of parsed JSON with little code for each type.
//!
//! `serde_json` compiles its parser anew into every type, and reads each struct from a list as well as from an object.
//! For the many small replies of the daemon and of page scripts, that took hundreds of kilobytes of the binary.

use serde::de::value::BorrowedStrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};
use serde_json::{Error, Result, Value};

/// An enum that is renamed `tagged by NAME` is read as one with `#[serde(tag = "NAME")]` would be. That attribute compiles
/// each variant's reading several times over, and more so where such enums nest.
pub fn from_value<T: DeserializeOwned>(value: &Value) -> Result<T> {
    T::deserialize(Reader(value))
}

#[derive(Clone, Copy)]
struct Reader<'a>(&'a Value);

impl<'a> Reader<'a> {
    fn variant(self, enum_name: &str) -> Option<Variant<'a>> {
        match (enum_name.strip_prefix("tagged by "), self.0) {
            (Some(tag), whole) => Some(Variant(whole.get(tag)?.as_str()?, self)),
            (None, Value::Object(members)) => members.iter().next().map(|(name, content)| Variant(name, Self(content))),
            (None, other) => Some(Variant(other.as_str()?, Self(&Value::Null))),
        }
    }
}

#[inline(never)]
fn expected<T>(found: Option<T>, what: &str) -> Result<T> {
    found.ok_or_else(|| mismatch(what))
}

#[cold]
fn mismatch(what: &str) -> Error {
    Error::custom(format_args!("expected {what}"))
}

macro_rules! deserialize_by {
    ($($visit:ident($read:ident, $what:literal): $($method:ident)+;)+) => {$($(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(expected(self.0.$read(), $what)?)
        }
    )+)+};
}

impl<'de> Deserializer<'de> for Reader<'de> {
    type Error = Error;

    deserialize_by! {
        visit_bool(as_bool, "true or false"): deserialize_bool;
        visit_u64(as_u64, "a whole number, 0 or more"): deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64;
        visit_i64(as_i64, "a whole number"): deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64;
        visit_f64(as_f64, "a number"): deserialize_f32 deserialize_f64;
        visit_borrowed_str(as_str, "a string"): deserialize_char deserialize_str deserialize_string deserialize_identifier;
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.0.deserialize_any(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        if self.0.is_null() { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        expected(self.0.as_null(), "null").and_then(|()| visitor.visit_unit())
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(Items(expected(self.0.as_array(), "a list")?.iter()))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(Members { rest: expected(self.0.as_object(), "an object")?.iter(), value: self })
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, name: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        visitor.visit_enum(expected(self.variant(name), "one of a choice")?)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    serde::forward_to_deserialize_any!(bytes byte_buf unit_struct);
}

struct Items<'a>(std::slice::Iter<'a, Value>);

impl<'de> de::SeqAccess<'de> for Items<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.0.next().map(|item| seed.deserialize(Reader(item))).transpose()
    }
}

struct Members<'a> {
    rest: serde_json::map::Iter<'a>,
    /// That of the key which was read last.
    value: Reader<'a>,
}

impl<'de> de::MapAccess<'de> for Members<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some((key, value)) = self.rest.next() else { return Ok(None) };
        self.value = Reader(value);
        seed.deserialize(BorrowedStrDeserializer::new(key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.value)
    }
}

/// Its name and its content.
struct Variant<'a>(&'a str, Reader<'a>);

impl<'de> de::EnumAccess<'de> for Variant<'de> {
    type Error = Error;
    type Variant = Reader<'de>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Reader<'de>)> {
        Ok((seed.deserialize(BorrowedStrDeserializer::<Error>::new(self.0))?, self.1))
    }
}

impl<'de> de::VariantAccess<'de> for Reader<'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }
}

#[cfg(test)]
mod tests {
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize)]
    enum Shape {
        Dot,
        Line(f64, i32),
        Named { name: Option<String>, parts: Vec<Shape>, more: Value },
    }

    #[test]
    fn it_reads_and_refuses_what_serde_json_does() {
        for value in [
            json!({ "Named": { "other": 1, "parts": ["Dot", { "Line": [1, -2] }], "more": { "a": [null] } } }),
            json!({ "Line": [1, 2.5] }),
            json!({ "Line": [1, 1_u64 << 40] }),
            json!({ "Named": { "name": 1, "parts": [], "more": 1 } }),
            json!("Ring"),
            json!({}),
        ] {
            assert_eq!(from_value::<Shape>(&value).ok(), Shape::deserialize(&value).ok(), "{value}");
        }
    }
}
