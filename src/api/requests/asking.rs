//! Asking a person for a hand.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::require;
use crate::api::{LookReply, OnPage, Request, Result};

const MAX_TEXT_CHARS: usize = 2000;

/// Ask a person to do something in the tab, and wait until they hand it back.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Ask {
    /// What the person is to do.
    pub text: String,
    /// Fail at once if no live view is open and none can be opened, so that the caller can tell the person.
    #[serde(default)]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub needs_view: bool,
}

impl Request for Ask {
    type Reply = OnPage<LookReply>;

    fn check(&self) -> Result<()> {
        require(!self.text.trim().is_empty(), "text is required: what the person is to do")?;
        require(self.text.chars().count() <= MAX_TEXT_CHARS, format!("text is at most {MAX_TEXT_CHARS} characters"))
    }
}
