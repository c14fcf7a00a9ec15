//! A profile's browser: its status, and starting, stopping and resetting it.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, OpenClawStatus, Request};

/// Show the profile's browser and how it is set up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "status", example = "tabhand status --json")]
pub struct Status {}

/// A profile's browser and its settings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StatusReply {
    /// The config's `browser.enabled`.
    pub enabled: bool,
    pub profile: String,
    pub driver: String,
    pub transport: String,
    pub running: bool,
    /// The browser answers.
    pub cdp_ready: bool,
    /// Of a browser that tabhand launched.
    pub pid: Option<u32>,
    pub cdp_port: Option<u16>,
    pub cdp_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid_url: Option<String>,
    pub version: Option<String>,
    /// The kind of browser that was launched.
    pub chosen_browser: Option<String>,
    /// The kind of browser that a launch would use.
    pub detected_browser: Option<String>,
    pub detected_executable_path: Option<PathBuf>,
    /// Why no browser was found.
    pub detect_error: Option<String>,
    /// The one that the config names.
    pub executable_path: Option<PathBuf>,
    pub user_data_dir: Option<PathBuf>,
    pub headless: bool,
    /// The setting that decided `headless`.
    pub headless_source: String,
    pub no_sandbox: bool,
    pub attach_only: bool,
    /// Whether every connection of the running browser goes through the policy proxy.
    pub policy_proxy: bool,
    /// What is wrong with the config.
    pub warnings: Vec<String>,
    #[serde(flatten)]
    pub openclaw: OpenClawStatus,
}

impl StatusReply {
    /// A profile that attaches needs no browser to be installed.
    pub(crate) fn has_usable_browser(&self) -> bool {
        self.enabled && (self.running || self.attach_only || self.detected_executable_path.is_some())
    }
}

impl Request for Status {
    type Reply = StatusReply;
}

/// Start the browser. Requests that need it do so themselves.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Start {
    /// For this launch only.
    #[schemars(extend("x-mcp" = "refused"))]
    pub headless: Option<bool>,
}

/// The browser runs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StartReply {
    pub profile: String,
}

impl Request for Start {
    type Reply = Done<StartReply>;
}

/// End the browser, or leave one that was attached to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "stop", example = "tabhand stop")]
#[argh(note = "In a session, while others use the browser, it only closes that session's tabs.")]
pub struct Stop {}

/// What was ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StopReply {
    pub profile: String,
    /// False if the browser was not running, or was left to others.
    pub stopped: bool,
    /// Of a session that left the browser to others.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_tabs: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The files of the recordings that were running.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub saved: Vec<PathBuf>,
}

impl Request for Stop {
    type Reply = Done<StopReply>;
}

/// Stop the browser, and move the profile's logins and data to the trash.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "reset-profile", example = "tabhand reset-profile --browser-profile work")]
pub struct ResetProfile {}

/// Where the profile's data went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ResetProfileReply {
    pub profile: String,
    /// False if it had no data.
    pub moved: bool,
    pub from: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub to: Option<PathBuf>,
    /// The files of the recordings that were running.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub saved: Vec<PathBuf>,
}

impl Request for ResetProfile {
    type Reply = Done<ResetProfileReply>;
}
