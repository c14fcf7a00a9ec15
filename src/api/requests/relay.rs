//! The relay, through which other programs speak CDP to the browser.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::{Done, Request};

/// Get a WebSocket address at which Playwright, Puppeteer or DevTools can join the browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct OpenRelay {
    /// Also gives the address of the request's tab alone.
    #[serde(default)]
    pub tab: bool,
}

/// The relay's addresses. Whoever has one controls the browser.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OpenRelayReply {
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab_url: Option<String>,
}

impl Request for OpenRelay {
    type Reply = Done<OpenRelayReply>;
}

/// Disconnect the relay's clients, and close its port.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CloseRelay {}

/// Whether a relay was open.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct CloseRelayReply {
    pub closed: bool,
}

impl Request for CloseRelay {
    type Reply = Done<CloseRelayReply>;
}
