//! The extension's set-up. No request makes or shows a pairing key: only the command line does.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Check, Request};

/// Say how far the extension's set-up has got.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ExtensionStatus {
    /// False only makes the relay follow the pairing. It neither waits for the extension nor attaches.
    pub connect: Option<bool>,
}

/// The steps of the set-up.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ExtensionStatusReply {
    /// Every step is done.
    pub ok: bool,
    pub profile: String,
    pub paired: bool,
    /// The port that the relay listens on.
    pub port: Option<u16>,
    pub connected: bool,
    pub extension_version: Option<String>,
    pub shared_tabs: Option<usize>,
    /// The steps, as far as the first that fails.
    pub checks: Vec<Check>,
}

impl Request for ExtensionStatus {
    type Reply = ExtensionStatusReply;
}
