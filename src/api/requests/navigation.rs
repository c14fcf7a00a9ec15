//! Taking a tab to a URL, back, forward or to the same page again.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::values::choice::choice;
use crate::api::{Effects, OnPage, Request, Shortfall};

/// How far a page must have loaded before the reply comes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Commit,
    DomContentLoaded,
    Load,
}

/// Load a URL in a tab that is open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "navigate", example = "tabhand navigate https://example.com/pricing")]
pub struct Navigate {
    /// an http or https address, or a file: one in an allowed folder
    #[argh(positional)]
    pub url: String,
    /// commit, domcontentloaded or load (default: load)
    #[argh(option, arg_name = "stage", from_str_fn(choice))]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub wait_until: Option<Stage>,
}

impl Request for Navigate {
    type Reply = OnPage<Effects>;

    fn feed_detail(&self) -> Option<String> {
        Some(crate::mask::host_and_path(&self.url))
    }

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.shortfall()
    }
}

/// Go back in the tab's history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "back", example = "tabhand back")]
pub struct Back {
    /// commit, domcontentloaded or load (default: load)
    #[argh(option, arg_name = "stage", from_str_fn(choice))]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub wait_until: Option<Stage>,
}

impl Request for Back {
    type Reply = OnPage<Effects>;

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.shortfall()
    }
}

/// Go forward in the tab's history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "forward", example = "tabhand forward")]
pub struct Forward {
    /// commit, domcontentloaded or load (default: load)
    #[argh(option, arg_name = "stage", from_str_fn(choice))]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub wait_until: Option<Stage>,
}

impl Request for Forward {
    type Reply = OnPage<Effects>;

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.shortfall()
    }
}

/// Load the page again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "reload", example = "tabhand reload")]
pub struct Reload {
    /// send the form again that the page is the answer to
    #[argh(switch)]
    #[serde(default)]
    pub resend: bool,
    /// commit, domcontentloaded or load (default: load)
    #[argh(option, arg_name = "stage", from_str_fn(choice))]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub wait_until: Option<Stage>,
}

impl Request for Reload {
    type Reply = OnPage<Effects>;

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.shortfall()
    }
}
