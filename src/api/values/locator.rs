//! How a request says which element it means.

use std::borrow::Cow;
use std::fmt;
use std::str::FromStr;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::api::fields::{self, Fields};
use crate::api::{Failure, Ref, Result};

/// An element, as every request names one. Parse it from text such as `e12`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Locator(Ref);

impl Locator {
    pub(crate) fn reference(&self) -> Ref {
        self.0
    }
}

impl From<Ref> for Locator {
    fn from(reference: Ref) -> Self {
        Self(reference)
    }
}

impl FromStr for Locator {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        text.parse().map(Self)
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl JsonSchema for Locator {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Locator".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Ref::json_schema(generator)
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
            None => fields::trimmed(&value).unwrap_or_default().parse().map_err(D::Error::custom),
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
