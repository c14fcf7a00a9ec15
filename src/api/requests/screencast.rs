//! A ticket for the WebSocket that streams a tab.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::Request;

/// Get a ticket for the WebSocket that streams the tab as JPEG frames.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Screencast {
    /// From 320 to 2000. The default is 1280.
    pub max_width: Option<f64>,
    /// From 320 to 2000. The default is 1280.
    pub max_height: Option<f64>,
    /// From 30 to 90. The default is 70.
    pub quality: Option<f64>,
}

/// A ticket that works once.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ScreencastReply {
    pub token: String,
    /// The WebSocket's path, with the token.
    pub ws_path: String,
    pub expires_at_ms: u64,
    pub target_id: String,
    pub url: String,
}

impl Request for Screencast {
    type Reply = ScreencastReply;
}
