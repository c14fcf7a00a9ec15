//! A page's text, and the facts of one element.

use argh::{ArgsInfo, FromArgs};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::require_or;
use crate::api::{Found, Locator, OnPage, Ref, Request, Result};

/// Read the page's article, or else its main part or all of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "text", example = "tabhand text --markdown\ntabhand text --ref e12")]
pub struct ReadText {
    /// keep headings, links, lists, tables and code
    #[argh(switch)]
    #[serde(default)]
    pub markdown: bool,
    /// read this element instead
    #[argh(option, long = "ref", arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
    /// read the first element that matches instead
    #[argh(option, arg_name = "css")]
    pub selector: Option<String>,
    /// the most characters (default and limit: 40000)
    #[argh(option, arg_name = "n")]
    pub max_chars: Option<u64>,
    /// characters to skip, to go on where the text was cut
    #[argh(option, arg_name = "n")]
    pub offset: Option<u64>,
}

/// A page's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ReadTextReply {
    pub text: String,
    /// The `offset` that continues a text which was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    /// What a person sees there and the text lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    pub truncated: bool,
    #[serde(flatten)]
    pub found: Found,
}

impl Request for ReadText {
    type Reply = OnPage<ReadTextReply>;

    fn check(&self) -> Result<()> {
        require_or(
            self.element.is_none() || self.selector.is_none(),
            "ref does not go with selector",
            "give one of them",
        )
    }
}

/// Show one element's value, states, attributes and box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "get", example = "tabhand get e12")]
pub struct GetElement {
    /// a ref or a name
    #[argh(positional, arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: Locator,
}

/// An element and its ref.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GetElementReply {
    #[serde(rename = "ref")]
    pub reference: Ref,
    #[serde(flatten)]
    pub facts: ElementFacts,
}

/// What can be seen of an element.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ElementFacts {
    pub role: String,
    pub name: String,
    pub tag: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
    /// What a field offers to complete its text with.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suggestions: String,
    pub states: Vec<String>,
    /// Why a field is invalid.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub error: String,
    pub visible: bool,
    pub attributes: IndexMap<String, String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub attributes_left_out: Option<usize>,
    /// In the tab's viewport.
    pub r#box: Rect,
}

/// A box, in CSS pixels unless its field says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Request for GetElement {
    type Reply = OnPage<GetElementReply>;
}
