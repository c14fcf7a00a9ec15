//! What a page copied.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{OnTab, Request};

/// Print what a page last copied after one of your actions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "clipboard", example = "tabhand click 'Copy link' && tabhand clipboard")]
pub struct ReadClipboard {}

/// What a page copied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ReadClipboardReply {
    /// Empty if there is none to give.
    pub text: String,
    /// Why there is no text, or that it was cut.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Request for ReadClipboard {
    type Reply = OnTab<ReadClipboardReply>;
}
