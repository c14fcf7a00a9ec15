//! The writes that a bounded session holds: waiting for a person's answer, and giving it.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, Effects, OnTab, Request};

/// A request that waits for a person's answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct HeldWrite {
    pub id: String,
    pub method: String,
    pub url: String,
}

/// Wait until a person has answered the session's held writes. Fails unless they were approved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "waitforapproval", example = "tabhand --session shop waitforapproval --observe")]
pub struct WaitForApproval {
    /// one held write (default: all that have not been waited for)
    #[argh(positional)]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub id: Option<String>,
}

impl Request for WaitForApproval {
    type Reply = OnTab<Effects>;
}

/// List the writes that wait for your approval, with what each would send.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "approvals", example = "tabhand approvals")]
pub struct ListApprovals {}

/// The held writes of all sessions, oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListApprovalsReply {
    pub approvals: Vec<Approval>,
}

/// What a person is shown of a held write. Secrets are masked.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Approval {
    #[serde(flatten)]
    pub write: HeldWrite,
    pub session: String,
    /// The tab that sent it. A service worker or a shared worker has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
    /// The lines of the body: a form's fields, or else its text. Nothing in them is unprintable.
    pub payload: Vec<String>,
    /// What `payload` leaves out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<String>,
    /// When no answer becomes a no.
    pub expires_at: String,
}

impl Request for ListApprovals {
    type Reply = ListApprovalsReply;
}

/// Send a held write, or stop it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AnswerApproval {
    pub id: String,
    pub decision: Decision,
}

/// A person's answer to a held write.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Decision {
    #[default]
    Deny,
    Once,
    /// Also each later write of the session with the same method, origin and path.
    Always,
}

impl Request for AnswerApproval {
    type Reply = Done<HeldWrite>;
}
