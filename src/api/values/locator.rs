//! How a request says which element it means.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use crate::api::fields::{self, Fields};
use crate::api::{Failure, Found, Name, Ref, Result};

/// An element, as every request names one. Parse it from a ref such as `e12`, or a name such as `Save` or
/// `button "Cancel" in "Grace Desk"`.
#[derive(Clone, Debug, PartialEq)]
pub enum Locator {
    Ref(Ref),
    Name(Name),
}

const NEITHER: &str =
    r#"must be a ref from a snapshot, such as e12, or a name with its text in double quotes, such as button "Save""#;

impl Locator {
    pub(crate) fn is_name(&self) -> bool {
        matches!(self, Self::Name(_))
    }

    /// As HTTP takes it: a name's text has to be in quotes.
    fn from_wire(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(reference) => Ok(Self::Ref(reference)),
            Err(_) if text.contains('"') => Name::parse(text).map(Self::Name),
            // As in `textbox nth 2`, which has no text.
            Err(_) => {
                Name::parse(text).ok().filter(|_| text.trim().contains(' ')).map(Self::Name).ok_or(NEITHER.to_owned())
            }
        }
    }

    /// Whether a field of this name takes a locator, in a request or anywhere inside one.
    pub(crate) fn is_field(name: &str) -> bool {
        matches!(name, "ref" | "startRef" | "endRef" | "inputRef" | "next")
    }

    /// Gives bare words their quotes, at any depth. What is no locator is left for the request's reader to refuse.
    pub(crate) fn quote_bare_words(fields: &mut Fields) {
        for (field, value) in fields {
            match value {
                Value::String(text) if Self::is_field(field) => {
                    if let Ok(Self::Name(name)) = text.parse() {
                        *text = name.to_string();
                    }
                }
                Value::Array(items) => {
                    items.iter_mut().filter_map(Value::as_object_mut).for_each(Self::quote_bare_words)
                }
                _ => {}
            }
        }
    }

    /// As a message calls it.
    pub(crate) fn described(&self) -> String {
        match self {
            Self::Ref(reference) => format!("ref {reference}"),
            Self::Name(name) => name.to_string(),
        }
    }
}

/// `#id`, `.class`, `[attr]`, `input[name=q]` and the like. `#42` and `report.pdf` are words.
fn reads_as_css(text: &str) -> bool {
    let is_of_identifier = |c: char| c.is_ascii_alphabetic() || matches!(c, '_' | '-');
    let after_tag = text.trim_start_matches(|c: char| c.is_ascii_lowercase());
    text.strip_prefix('.').or(after_tag.strip_prefix('#')).is_some_and(|rest| rest.starts_with(is_of_identifier))
        || (after_tag.strip_prefix('[').is_some_and(|rest| rest.starts_with(is_of_identifier)) && text.ends_with(']'))
}

impl From<Ref> for Locator {
    fn from(reference: Ref) -> Self {
        Self::Ref(reference)
    }
}

/// Bare words are a name.
impl FromStr for Locator {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.parse() {
            Ok(reference) => Ok(Self::Ref(reference)),
            Err(_) if text.trim().is_empty() => Err(NEITHER.to_owned()),
            Err(_) if reads_as_css(text.trim()) => Err(format!("{NEITHER}, and never CSS")),
            Err(_) => Name::parse_typed(text).map(Self::Name),
        }
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Ref(reference) => reference.fmt(f),
            Self::Name(name) => name.fmt(f),
        }
    }
}

impl Serialize for Locator {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Locator {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_wire(&String::deserialize(deserializer)?).map_err(D::Error::custom)
    }
}

impl JsonSchema for Locator {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Locator".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string", "examples": ["e12", "button \"Cancel\" in \"Grace Desk\""] })
    }
}

/// The element of an action that can also take a CSS selector, if `browser.actionSelectors` allows that.
///
/// On the wire these are two fields, such as `ref` and `selector`. The table of actions pairs them.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(untagged)]
#[schemars(with = "Locator")]
pub enum LocatorOrSelector {
    Locator(Locator),
    Selector { selector: String },
}

impl LocatorOrSelector {
    pub(crate) fn is_name(&self) -> bool {
        matches!(self, Self::Locator(Locator::Name(_)))
    }

    /// As a line of success calls it. A name gives way to the element that it meant.
    pub(crate) fn described(&self, found: &Found) -> String {
        match (self, found.line()) {
            (_, Some(line)) => line,
            (Self::Locator(locator), None) => locator.described(),
            (Self::Selector { selector }, None) => format!("ref {selector}"),
        }
    }

    /// Moves a selector into the field of the locator, where this type reads it.
    pub(crate) fn join(fields: &mut Fields, (name, selector_name): (&str, &str)) -> Result<()> {
        let selector = fields.shift_remove(selector_name).filter(|value| !fields::is_unused(value));
        match (fields.get(name).filter(|value| !fields::is_unused(value)), selector) {
            (Some(Value::Object(_)), _) => Err(Failure::invalid(format!("{name} must be a string that is not blank"))),
            (Some(_), Some(_)) => {
                Err(Failure::invalid(format!("{name} does not go with a selector")).advice("give one of them"))
            }
            (None, Some(selector)) => {
                let unusable = || Failure::invalid(format!("{selector_name} must be a string that is not blank"));
                let selector = fields::trimmed(&selector).ok_or_else(unusable)?;
                fields.insert(name.to_owned(), json!(Self::Selector { selector }));
                Ok(())
            }
            (_, None) => Ok(()),
        }
    }

    /// The reverse of `join`.
    pub(crate) fn split(fields: &mut Fields, (name, selector_name): (&str, &str)) {
        if let Some(Ok(Self::Selector { selector })) = fields.get(name).map(Self::deserialize) {
            fields.shift_remove(name);
            fields.insert(selector_name.to_owned(), selector.into());
        }
    }
}

impl<'de> Deserialize<'de> for LocatorOrSelector {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        match value.get("selector").and_then(Value::as_str) {
            Some(selector) => Ok(Self::Selector { selector: selector.to_owned() }),
            None => Locator::from_wire(&fields::trimmed(&value).unwrap_or_default())
                .map(Self::Locator)
                .map_err(D::Error::custom),
        }
    }
}

impl<T: Into<Locator>> From<T> for LocatorOrSelector {
    fn from(locator: T) -> Self {
        Self::Locator(locator.into())
    }
}

/// Text is always read as a locator.
impl FromStr for LocatorOrSelector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self::Locator)
    }
}

impl fmt::Display for LocatorOrSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Locator(locator) => locator.fmt(f),
            Self::Selector { selector } => f.write_str(selector),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn refs_stay_refs_and_css_is_refused() {
        let read = |text: &str| text.parse::<Locator>().map(|locator| locator.is_name()).ok();
        assert_eq!(["12", "e12", "[ref=f1e2]"].map(read), [Some(false); 3]);
        assert_eq!(["#go", ".item", "[name=q]", "input[name=q]", "a#top", " "].map(read), [None; 6]);
        assert_eq!(["#42", "report.pdf", "\"12\"", "\"#go\"", "C#", "[1]x"].map(read), [Some(true); 6]);
    }

    #[test]
    fn only_the_wire_needs_quotes() {
        assert!(serde_json::from_value::<Locator>(json!("Save")).is_err());
        assert_eq!(serde_json::from_value::<Locator>(json!("\"Save\"")).ok(), "Save".parse().ok());
    }
}
