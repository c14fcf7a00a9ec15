//! HAR files and traces.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::require_or;
use crate::api::{Done, Engine, OnTab, Request, Result};

/// Start recording the requests of all tabs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "start", example = "tabhand har start --bodies")]
pub struct StartHar {
    /// keep the bodies of responses too
    #[argh(switch)]
    #[serde(default)]
    pub bodies: bool,
    /// keep cookies, passwords and tokens, which are otherwise masked
    #[argh(switch)]
    #[serde(default)]
    pub credentials: bool,
}

/// The recording has begun.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartHarReply {
    /// Where an earlier recording is that was never stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Request for StartHar {
    type Reply = Done<StartHarReply>;
}

/// Stop recording requests, and save the HAR file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "stop", example = "tabhand har stop --out checkout.har")]
pub struct StopHar {
    /// the file's name, inside the recordings folder
    #[argh(option, long = "out", arg_name = "name")]
    pub path: Option<String>,
}

impl Request for StopHar {
    type Reply = Done<SavedRecording>;
}

/// Begin a trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartTrace {
    /// On by default.
    pub screenshots: Option<bool>,
    /// Copies of the page. On by default.
    pub snapshots: Option<bool>,
    /// Source files, in a Playwright trace.
    #[serde(default)]
    pub sources: bool,
    /// By default Playwright, if it is installed.
    pub engine: Option<Engine>,
}

/// The trace has begun.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartTraceReply {
    pub kind: Engine,
    /// Where an earlier trace is that was never stopped.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Request for StartTrace {
    type Reply = OnTab<StartTraceReply>;

    fn check(&self) -> Result<()> {
        let can_have_sources = self.engine != Some(Engine::Tabhand);
        require_or(
            !self.sources || can_have_sources,
            "sources goes only with a Playwright trace",
            "leave one of the two out",
        )
    }
}

/// End the trace, and save it as a zip.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "stop", example = "tabhand trace stop --out checkout.zip")]
pub struct StopTrace {
    /// where to put it, inside the recordings folder (default: a fresh name)
    #[argh(option, long = "out", arg_name = "name")]
    pub path: Option<String>,
}

/// A saved trace.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StopTraceReply {
    /// Left out if the trace has outlasted its tabs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
    #[serde(flatten)]
    pub saved: SavedRecording,
}

impl Request for StopTrace {
    type Reply = Done<StopTraceReply>;
}

/// A recording on the disk.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SavedRecording {
    pub path: PathBuf,
    /// How many requests a HAR file has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entries: Option<usize>,
    /// What made a trace: `tabhand` or `playwright`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    /// Some of it did not fit, or was lost.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// Where the file went that had this name before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_aside: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}
