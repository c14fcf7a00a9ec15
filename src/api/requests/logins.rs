//! A profile's or a session's logins, as the text of a file. Only the local socket takes these.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, Request, Verbatim};

/// Read the cookies and the local storage, in the format of Playwright's `storageState`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SaveState {
    /// Only those of these hosts.
    #[serde(default)]
    pub hosts: Vec<Verbatim>,
}

/// Add the cookies and the local storage of a file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LoadState {
    /// A `storageState`, a JSON list of cookies or a `cookies.txt`.
    pub text: Verbatim,
}

/// What was saved or loaded.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct StateReply {
    pub cookies: usize,
    /// How many origins had local storage.
    pub origins: usize,
    /// What was left out, and why.
    pub skipped: Vec<String>,
    /// The saved state, unmasked.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub text: String,
}

impl LoadState {
    /// A site may store megabytes, so this request may be larger than others.
    pub(crate) const MAX_FILE_BYTES: usize = 32 << 20;
}

impl Request for SaveState {
    type Reply = Done<StateReply>;
}

impl Request for LoadState {
    type Reply = Done<StateReply>;
}
