//! Several actions in one call.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Kind, UnderPlaywright};
use crate::api::ActReply;

/// Run several actions in one call, until one fails or the page navigates.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    // The reader fills this in, as it counts the steps at every depth.
    #[schemars(required, !default)]
    #[serde(default)]
    pub actions: Vec<BatchStep>,
    /// On by default.
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub stop_on_error: Option<bool>,
}

/// One action of a batch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct BatchStep {
    #[serde(flatten)]
    pub action: Action,
    /// Has to name the batch's own tab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
    /// In place of the batch's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub timeout_ms: Option<u64>,
}

impl<A: Into<Action>> From<A> for BatchStep {
    fn from(action: A) -> Self {
        Self { action: action.into(), target_id: None, timeout_ms: None }
    }
}

impl Kind for Batch {
    fn success_line(&self, _: &ActReply) -> String {
        format!("batch ran {} action(s)", self.actions.len())
    }

    fn under_playwright(&self) -> UnderPlaywright {
        UnderPlaywright::Unchanged
    }

    fn feed_detail(&self) -> Option<String> {
        Some(format!("{} steps", self.actions.len()))
    }
}
