//! Running a flow, and printing a session's steps as one.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::require;
use crate::api::{Change, FailureData, Request, Result, Shortfall, Verbatim};

/// Run commands one after another, across pages, tabs and dialogs, until one fails.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunFlow {
    /// One command a line, as on the command line, without the program's name.
    pub script: Verbatim,
    /// What each `${NAME}` stands for.
    #[schemars(extend("x-mcp" = "unlisted"))]
    #[serde(default)]
    pub vars: IndexMap<String, Verbatim>,
    /// The line to start at, counted from 1.
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub from: Option<usize>,
}

/// How far a flow came, and what it has to tell.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RunFlowReply {
    /// Every line was done.
    pub ok: bool,
    /// The tab that it ended in.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
    /// The numbers of the lines that were done.
    pub done: Vec<usize>,
    pub output: Vec<LineOutput>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<FlowStop>,
    /// With `observe`, what changed in the page. After a stop, a view of it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
    /// The same as data, with `observe: "list"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change_list: Option<Vec<Change>>,
}

/// What one line read, or a person would have noticed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LineOutput {
    pub line: usize,
    /// What it read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// The file that it saved. For a comparison that failed, the picture of the difference.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// In place of `path`, for a file that stayed on a node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_path: Option<PathBuf>,
    /// Alerts, notes, failed requests, new tabs and downloads.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// Where and why a flow stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FlowStop {
    pub line: usize,
    /// Its first word.
    pub command: String,
    /// The line was done, and must not be repeated. What it led to stopped the flow.
    pub performed: bool,
    /// The first line that is still to do, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<usize>,
    /// In the words of the HTTP API.
    pub error: String,
    /// The same as data.
    pub failure: FailureData,
}

impl Request for RunFlow {
    type Reply = RunFlowReply;

    fn check(&self) -> Result<()> {
        require(self.from != Some(0), "from counts lines from 1")
    }

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.stopped.as_ref().map(|stop| Shortfall::StepFailed(stop.line))
    }
}

/// Print the session's successful steps as a flow, which `tabhand run` repeats.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(default)]
#[argh(
    subcommand,
    name = "history",
    example = "tabhand history > job.flow\ntabhand history --playwright > job.spec.js"
)]
pub struct GetHistory {
    /// as a Playwright test instead
    #[argh(switch)]
    pub playwright: bool,
    /// forget the steps afterwards
    #[argh(switch)]
    pub clear: bool,
}

/// A session's steps.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GetHistoryReply {
    /// The flow, or the test.
    pub script: String,
    pub steps: usize,
}

impl Request for GetHistory {
    type Reply = GetHistoryReply;
}
