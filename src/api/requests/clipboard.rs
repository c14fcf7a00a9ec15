//! What a page copied.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, Request};

/// Print what the page last copied.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "clipboard", example = "tabhand clipboard")]
pub struct ReadClipboard {}

impl Request for ReadClipboard {
    type Reply = Done;
}
