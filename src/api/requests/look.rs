//! Views: a page as a person reads it, with a line for each record.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Found, Locator, OnPage, Request};

/// Show the page as a person reads it: a line for each row, form or menu, with refs to act on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "look", example = "tabhand look\ntabhand look --ref 'table \"Invoices\"' --max-chars 0")]
pub struct Look {
    /// only this element and what is in it
    #[argh(option, long = "ref", arg_name = "target")]
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
    /// the most characters, or 0 for all (default: 8000)
    #[argh(option, arg_name = "n")]
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub max_chars: Option<u64>,
    /// read on from this line, in the page's order; a cut view says which
    #[argh(option, arg_name = "n")]
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub offset: Option<u64>,
}

/// A view of a page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LookReply {
    pub view: String,
    /// Lines are left out. The view says where, and which `offset` gives them.
    pub truncated: bool,
    #[serde(flatten)]
    pub found: Found,
}

impl Request for Look {
    type Reply = OnPage<LookReply>;
}
