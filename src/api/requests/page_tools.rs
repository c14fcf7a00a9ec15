//! The tools that a page offers through WebMCP.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, Request};

/// List the tools that the page offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "tools", example = "tabhand tools")]
pub struct ListPageTools {}

impl Request for ListPageTools {
    type Reply = Done;
}

/// Run a tool that the page offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "call", example = "tabhand call")]
pub struct CallPageTool {}

impl Request for CallPageTool {
    type Reply = Done;
}
