//! How a ref is written.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::api::Result;
use schemars::json_schema;

/// The name that a snapshot gives to an element. It is never reused in a tab.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Ref {
    /// `e12` in the main frame; `f3e12` in the third frame document that the tab has had.
    Element { frame: Option<u32>, number: u32 },
    /// `ax12`, a node of the browser's own accessibility tree.
    Ax(u32),
}

impl FromStr for Ref {
    type Err = String;

    /// Also takes `12`, `@e12`, `ref=e12` and `[ref=e12]`.
    fn from_str(text: &str) -> Result<Self, String> {
        let bare = text.trim();
        let bare = bare.strip_prefix('[').and_then(|inner| inner.strip_suffix(']')).unwrap_or(bare);
        let bare = bare.strip_prefix('@').or_else(|| bare.strip_prefix("ref=")).unwrap_or(bare);
        parse_bare(bare).ok_or_else(|| "must be a ref from a snapshot, such as e12, f1e12 or ax12".to_owned())
    }
}

fn parse_bare(text: &str) -> Option<Ref> {
    let digits = |text: &str| text.parse().ok().filter(|_| !text.starts_with('+'));
    if let Some(number) = text.strip_prefix("ax") {
        return digits(number).map(Ref::Ax);
    }
    let (frame, number) = match text.strip_prefix('f') {
        Some(rest) => {
            let (frame, number) = rest.split_once('e')?;
            (Some(digits(frame)?), number)
        }
        None => (None, text.strip_prefix('e').unwrap_or(text)),
    };
    Some(Ref::Element { frame, number: digits(number)? })
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Element { frame: None, number } => write!(f, "e{number}"),
            Self::Element { frame: Some(frame), number } => write!(f, "f{frame}e{number}"),
            Self::Ax(number) => write!(f, "ax{number}"),
        }
    }
}

impl Serialize for Ref {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Ref {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

impl JsonSchema for Ref {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Ref".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "examples": ["e12"] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_means_the_same_ref() {
        for text in ["e12", "12", "@e12", "ref=e12", "[ref=e12]", " @12 "] {
            assert_eq!(text.parse(), Ok(Ref::Element { frame: None, number: 12 }), "{text}");
        }
        assert_eq!("f3e12".parse(), Ok(Ref::Element { frame: Some(3), number: 12 }));
        assert_eq!("ax7".parse(), Ok(Ref::Ax(7)));
    }

    #[test]
    fn selectors_and_malformed_numbers_are_not_refs() {
        for text in ["", "e", "#go", "e+1", "e-1", "fe1", "f1", "e1e2", "e99999999999", "button"] {
            assert!(text.parse::<Ref>().is_err(), "{text}");
        }
    }
}
