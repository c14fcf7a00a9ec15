//! Listing and ending sessions. A session begins with the first call whose scope names it.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Bounds, Done, Request};

/// List the sessions.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "sessions", example = "tabhand --session shop open https://example.com\ntabhand sessions")]
pub struct ListSessions {}

/// The sessions, by name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListSessionsReply {
    pub sessions: Vec<SessionInfo>,
}

/// One session.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SessionInfo {
    pub name: String,
    /// It has its own cookies and storage.
    pub isolated: bool,
    /// What it may reach and change, if it is bounded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bounds: Option<Bounds>,
    pub idle_seconds: u64,
}

impl Request for ListSessions {
    type Reply = ListSessionsReply;
}

/// End a session, and close the tabs that it opened.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct EndSession {
    pub name: String,
}

/// What was ended.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EndSessionReply {
    /// False if there was no such session, as after it has expired.
    pub ended: bool,
    pub closed_tabs: usize,
    /// The files of the recordings that it had running.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub saved: Vec<PathBuf>,
}

impl Request for EndSession {
    type Reply = Done<EndSessionReply>;
}
