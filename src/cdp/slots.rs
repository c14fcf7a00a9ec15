//! Reads JSON into the generated types. One reader serves them all, as a derived one for each costs 300 kB.
//!
//! A value starts as its default and is filled in place, so a field that the browser leaves out keeps its default.

use std::fmt;

use serde::de::{Deserialize, DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

/// A value that JSON can be read into.
pub trait Slot {
    fn shape(&mut self) -> Shape<'_>;
}

pub enum Shape<'a> {
    Text(&'a mut String),
    Integer(&'a mut i64),
    Number(&'a mut f64),
    Flag(&'a mut bool),
    Any(&'a mut Value),
    AnyObject(&'a mut Map<String, Value>),
    Word(&'a mut dyn Word),
    Optional(&'a mut dyn Holder),
    List(&'a mut dyn Holder),
    Object(&'a mut dyn Object),
}

/// An enumeration.
pub trait Word {
    fn set(&mut self, text: &str);
}

/// An option or a list.
pub trait Holder {
    fn add(&mut self) -> &mut dyn Slot;
}

pub trait Object {
    /// `None` for a field that we don't keep.
    fn field(&mut self, name: &str) -> Option<&mut dyn Slot>;
}

pub fn read<'de, T: Slot + Default, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let mut value = T::default();
    value.shape().deserialize(deserializer).map(|()| value)
}

/// As `serde_json::from_str`, which would be compiled again for each type.
pub fn parse<T: Slot + Default>(json: &str) -> serde_json::Result<T> {
    let mut value = T::default();
    fill(&mut value, json).map(|()| value)
}

fn fill(slot: &mut dyn Slot, json: &str) -> serde_json::Result<()> {
    let mut reader = serde_json::Deserializer::from_str(json);
    slot.shape().deserialize(&mut reader).and_then(|()| reader.end())
}

/// Makes a struct readable, given the name of each field on the wire.
macro_rules! object {
    ($name:ident { $($field:ident = $text:literal,)* }) => {
        impl slots::Object for $name {
            fn field(&mut self, name: &str) -> Option<&mut dyn slots::Slot> {
                match name {
                    $($text => Some(&mut self.$field),)*
                    _ => None,
                }
            }
        }

        impl slots::Slot for $name {
            fn shape(&mut self) -> slots::Shape<'_> {
                slots::Shape::Object(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                slots::read(deserializer)
            }
        }
    };
}
pub(crate) use object;

macro_rules! plain_slots {
    ($($kind:ty => $shape:ident,)+) => {
        $(impl Slot for $kind {
            fn shape(&mut self) -> Shape<'_> {
                Shape::$shape(self)
            }
        })+
    };
}
plain_slots!(String => Text, i64 => Integer, f64 => Number, bool => Flag, Value => Any, Map<String, Value> => AnyObject,);

impl<T: Slot> Slot for Box<T> {
    fn shape(&mut self) -> Shape<'_> {
        T::shape(self)
    }
}

impl<T: Slot + Default> Slot for Option<T> {
    fn shape(&mut self) -> Shape<'_> {
        Shape::Optional(self)
    }
}

impl<T: Slot + Default> Holder for Option<T> {
    fn add(&mut self) -> &mut dyn Slot {
        self.get_or_insert_default()
    }
}

impl<T: Slot + Default> Slot for Vec<T> {
    fn shape(&mut self) -> Shape<'_> {
        Shape::List(self)
    }
}

impl<T: Slot + Default> Holder for Vec<T> {
    fn add(&mut self) -> &mut dyn Slot {
        let end = self.len();
        self.push(T::default());
        &mut self[end]
    }
}

impl<'de> DeserializeSeed<'de> for Shape<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        match self {
            Self::Text(text) => *text = String::deserialize(json)?,
            Self::Integer(integer) => *integer = i64::deserialize(json)?,
            // Chromium writes a number that is not finite, such as a cookie's `expires`, as `null`.
            Self::Number(number) => *number = Option::deserialize(json)?.unwrap_or_default(),
            Self::Flag(flag) => *flag = bool::deserialize(json)?,
            Self::Any(value) => *value = Value::deserialize(json)?,
            Self::AnyObject(fields) => *fields = Map::deserialize(json)?,
            Self::Word(word) => word.set(&String::deserialize(json)?),
            Self::Optional(option) => json.deserialize_option(Optional(option))?,
            Self::List(list) => json.deserialize_seq(Items(list))?,
            Self::Object(object) => json.deserialize_map(Fields(object))?,
        }
        Ok(())
    }
}

struct Optional<'a>(&'a mut dyn Holder);

impl<'de> Visitor<'de> for Optional<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a value or null")
    }

    fn visit_none<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        self.0.add().shape().deserialize(json)
    }
}

struct Items<'a>(&'a mut dyn Holder);

impl<'de> Visitor<'de> for Items<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while items.next_element_seed(NextItem(self.0))?.is_some() {}
        Ok(())
    }
}

/// Makes room for an item only once there is one.
struct NextItem<'a>(&'a mut dyn Holder);

impl<'de> DeserializeSeed<'de> for NextItem<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        self.0.add().shape().deserialize(json)
    }
}

struct Fields<'a>(&'a mut dyn Object);

impl<'de> Visitor<'de> for Fields<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        while let Some(field) = entries.next_key_seed(FieldName(self.0))? {
            match field {
                Some(slot) => entries.next_value_seed(slot.shape())?,
                None => entries.next_value().map(|IgnoredAny| ())?,
            }
        }
        Ok(())
    }
}

/// Finds a key's field without copying the key.
struct FieldName<'a>(&'a mut dyn Object);

impl<'de, 'a> DeserializeSeed<'de> for FieldName<'a> {
    type Value = Option<&'a mut dyn Slot>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_str(self)
    }
}

impl<'a> Visitor<'_> for FieldName<'a> {
    type Value = Option<&'a mut dyn Slot>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a field's name")
    }

    fn visit_str<E: Error>(self, name: &str) -> Result<Self::Value, E> {
        Ok(self.0.field(name))
    }
}

#[cfg(test)]
mod tests {
    use crate::cdp::protocol::{page, runtime};

    #[test]
    fn nested_lists_are_filled_and_unknown_fields_are_skipped() {
        let json = r#"{"new": [{}], "frame": {"id": "a", "parentId": null},
            "childFrames": [{"frame": {"id": "b", "parentId": "a"}}, {"childFrames": []}]}"#;
        let tree: page::FrameTree = serde_json::from_str(json).unwrap();
        assert_eq!((&*tree.frame.id.0, tree.frame.parent_id), ("a", None));
        let [first, second] = &tree.child_frames.unwrap()[..] else { panic!("there are two children") };
        assert_eq!((&first.frame.parent_id, &*second.frame.url), (&Some(tree.frame.id), ""));
    }

    #[test]
    fn a_new_word_and_a_null_number_pass_but_a_wrong_type_does_not() {
        let object: runtime::RemoteObject = serde_json::from_str(r#"{"type": "novel", "value": [1]}"#).unwrap();
        assert_eq!((object.r#type, object.value), (runtime::RemoteObjectType::Unlisted, Some([1].into())));
        let view: page::VisualViewport = serde_json::from_str(r#"{"pageX": null, "pageY": 2}"#).unwrap();
        assert_eq!((view.page_x, view.page_y), (0.0, 2.0));
        assert!(serde_json::from_str::<page::FrameTree>(r#"{"frame": {"id": 1}}"#).is_err());
    }
}
