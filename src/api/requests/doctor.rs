//! Checks of what a profile needs.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::fields::{self, Fields};
use crate::api::{Request, Result, StatusReply, openclaw};

/// Check the set-up, and say how to fix what is wrong.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "doctor", example = "tabhand start && tabhand doctor --deep")]
pub struct Doctor {
    /// also take a snapshot of the current tab
    #[argh(switch)]
    #[schemars(extend("x-mcp" = "unlisted"))]
    #[serde(default)]
    pub deep: bool,
}

/// The checks, and the status that they were made on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DoctorReply {
    /// No check failed.
    pub ok: bool,
    pub profile: String,
    pub transport: String,
    pub checks: Vec<Check>,
    pub status: StatusReply,
    pub daemon: DaemonInfo,
}

/// The daemon's process.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DaemonInfo {
    pub pid: u32,
    /// A count that keeps growing is a leak.
    pub tasks: usize,
}

/// One check, and how it went.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Check {
    pub id: String,
    pub label: String,
    pub status: Grade,
    pub summary: String,
    /// What the user can do about it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix_hint: Option<String>,
}

impl Check {
    /// The id of the check that `deep` adds.
    pub(crate) const LIVE_SNAPSHOT: &str = "live-snapshot";
}

/// How a check went.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Grade {
    Pass,
    Info,
    Warn,
    Fail,
}

impl Request for Doctor {
    type Reply = DoctorReply;

    fn parse(mut fields: Fields, beside: &[&str]) -> Result<Self> {
        openclaw::read_live_as_deep(&mut fields);
        fields::parse_beside(fields, beside)
    }
}
