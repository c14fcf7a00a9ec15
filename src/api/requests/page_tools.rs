//! The tools that a page offers through WebMCP.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::api::{ActReply, OnPage, OnTab, Request, Shortfall};

/// List the tools that the page offers through WebMCP.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "tools", example = "tabhand tools")]
pub struct ListPageTools {}

/// The tools of a page and its frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListPageToolsReply {
    pub tools: Vec<PageTool>,
    /// What was left out, or why the page can have none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A tool, in the page's own words.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PageTool {
    /// If an earlier frame has the same name, this one ends in `@2`, `@3` and so on.
    pub name: String,
    pub description: String,
    /// A JSON Schema.
    pub input_schema: Value,
    /// The origin of its frame, unless that is the main one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<String>,
}

impl Request for ListPageTools {
    type Reply = OnPage<ListPageToolsReply>;
}

/// Run a tool that the page offers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CallPageTool {
    /// As the list of tools gives it.
    pub name: String,
    /// The tool's arguments.
    #[serde(default)]
    pub input: Map<String, Value>,
}

impl Request for CallPageTool {
    type Reply = OnTab<ActReply>;

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.effects.shortfall()
    }
}
