//! What the generated bindings are built from.

use serde::Serialize;

use super::slots::{Object, Shape, Slot};

pub trait Command: Serialize {
    const METHOD: &'static str;
    type Reply: Slot + Default;
}

/// The reply of a command that returns nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Empty {}

impl Object for Empty {
    fn field(&mut self, _: &str) -> Option<&mut dyn Slot> {
        None
    }
}

impl Slot for Empty {
    fn shape(&mut self) -> Shape<'_> {
        Shape::Object(self)
    }
}

macro_rules! text_id {
    ($name:ident) => {
        #[derive(Clone, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub String);

        impl slots::Slot for $name {
            fn shape(&mut self) -> slots::Shape<'_> {
                slots::Shape::Text(&mut self.0)
            }
        }
    };
}

macro_rules! number_id {
    ($name:ident) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        pub struct $name(pub i64);

        impl slots::Slot for $name {
            fn shape(&mut self) -> slots::Shape<'_> {
                slots::Shape::Integer(&mut self.0)
            }
        }
    };
}

/// An enumeration in which a value from a newer browser is `Unlisted`, not an error.
macro_rules! open_enum {
    ($name:ident { $($variant:ident = $text:literal,)* }) => {
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub enum $name {
            $($variant,)*
            #[default]
            Unlisted,
        }

        impl $name {
            pub fn named(text: &str) -> Self {
                match text {
                    $($text => Self::$variant,)*
                    _ => Self::Unlisted,
                }
            }

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                    Self::Unlisted => "other",
                }
            }
        }

        impl slots::Word for $name {
            fn set(&mut self, text: &str) {
                *self = Self::named(text);
            }
        }

        impl slots::Slot for $name {
            fn shape(&mut self) -> slots::Shape<'_> {
                slots::Shape::Word(self)
            }
        }

        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(self.as_str())
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                <String as serde::Deserialize>::deserialize(deserializer).map(|text| Self::named(&text))
            }
        }
    };
}

pub(crate) use {number_id, open_enum, text_id};
