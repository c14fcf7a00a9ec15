//! Actions that set the controls of a form.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Kind, UnderPlaywright, aside};
use crate::api::request::require;
use crate::api::{ActReply, Failure, Locator, LocatorOrSelector, Result, Verbatim, fields};

/// Choose options of a select, or of a list that a script draws.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "select", example = "tabhand select Country Norway\ntabhand select e5 Small Large")]
pub struct Select {
    /// a ref such as e12, or a name such as Save or 'button "Save"'
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
    /// the value or label of each option
    #[argh(positional)]
    pub values: Vec<Verbatim>,
}

impl Select {
    pub(crate) fn texts(&self) -> Vec<&str> {
        self.values.iter().map(|value| value.0.as_str()).collect()
    }
}

impl Kind for Select {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("selected {}{}", self.texts().join(", "), aside(reply))
    }

    fn check(&self) -> Result<()> {
        require(!self.values.is_empty(), "values must list at least one value or label")
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::SentByPlaywright
    }
}

/// Check a checkbox, radio or switch, unless it is checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "check", example = "tabhand check 'Gift wrap'")]
pub struct Check {
    /// a ref or a name
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
}

impl Kind for Check {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("checked {}", self.element.described(&reply.effects.found))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::SentByPlaywright
    }
}

/// Uncheck a checkbox or switch, if it is checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "uncheck", example = "tabhand uncheck 'Gift wrap'")]
pub struct Uncheck {
    /// a ref or a name
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: LocatorOrSelector,
}

impl Kind for Uncheck {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("unchecked {}", self.element.described(&reply.effects.found))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        vec![self.element.clone()]
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::SentByPlaywright
    }
}

/// Fill several fields, in order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fill {
    pub fields: Vec<FillField>,
}

/// A control, and what to set it to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FillField {
    #[serde(rename = "ref")]
    pub element: Locator,
    /// `checkbox` or `radio` for a control that is checked or not.
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub r#type: Option<String>,
    #[serde(default, deserialize_with = "Verbatim::some")]
    pub value: Option<Verbatim>,
    /// The name of a stored secret, in place of `value`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl FillField {
    pub(crate) fn is_toggle(&self) -> bool {
        matches!(self.r#type.as_deref(), Some("checkbox" | "radio"))
    }

    pub(crate) fn text(&self) -> &str {
        self.value.as_ref().map_or("", |value| &value.0)
    }

    pub(crate) fn is_checked(&self) -> Option<bool> {
        if self.text().is_empty() { Some(false) } else { fields::boolean(&self.text().into()) }
    }
}

impl Kind for Fill {
    fn success_line(&self, reply: &ActReply) -> String {
        format!("filled {} field(s){}", self.fields.len(), aside(reply))
    }

    fn check(&self) -> Result<()> {
        require(!self.fields.is_empty(), "fields must list at least one {ref, value}")?;
        for (index, field) in self.fields.iter().enumerate().filter(|(_, field)| field.secret.is_some()) {
            let is_alone = field.text().is_empty() && !field.is_toggle();
            require(is_alone, format!("fields[{index}].secret does not go with a value, a checkbox or a radio"))?;
        }
        let unclear = self.fields.iter().position(|field| field.is_toggle() && field.is_checked().is_none());
        unclear.map_or(Ok(()), |index| Err(Failure::invalid(format!("fields[{index}].value must be true or false"))))
    }

    fn elements(&self) -> Vec<LocatorOrSelector> {
        self.fields.iter().map(|field| field.element.clone().into()).collect()
    }

    fn under_playwright(&self) -> UnderPlaywright {
        let has_secret = self.fields.iter().any(|field| field.secret.is_some());
        if has_secret { UnderPlaywright::Refused } else { UnderPlaywright::SentByPlaywright }
    }

    fn feed_detail(&self) -> Option<String> {
        Some(format!("{} fields", self.fields.len()))
    }
}
