//! The machines that offer their browsers to this daemon.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::Request;

/// List the nodes that are connected.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "nodes", example = "tabhand nodes\ntabhand --node laptop tabs")]
pub struct ListNodes {}

/// The nodes, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListNodesReply {
    pub nodes: Vec<NodeInfo>,
}

/// One node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct NodeInfo {
    pub name: String,
    /// Whether it had a browser that it could use when it connected.
    pub has_browser: bool,
    pub platform: String,
    /// Of its tabhand.
    pub version: String,
}

impl Request for ListNodes {
    type Reply = ListNodesReply;
}
