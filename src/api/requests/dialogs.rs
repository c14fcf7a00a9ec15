//! A tab's alerts, confirmations and prompts.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::reply::is_zero;
use crate::api::request::require_or;
use crate::api::{Done, Effects, OnPage, Request, Result, Verbatim};

/// Answer the open alert, confirm or prompt, or else that of the next action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AnswerDialog {
    /// True presses OK, and false Cancel.
    pub accept: bool,
    /// The answer to a prompt.
    #[serde(default, deserialize_with = "Verbatim::some")]
    pub prompt_text: Option<Verbatim>,
    /// Answers only this open dialog.
    pub dialog_id: Option<String>,
}

/// What became of an answer.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AnswerDialogReply {
    /// The id of the dialog that was open. Without one, the answer waits for the next dialog.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub answered: Option<String>,
    #[serde(flatten)]
    pub effects: Effects,
}

impl Request for AnswerDialog {
    type Reply = Done<AnswerDialogReply>;

    fn check(&self) -> Result<()> {
        let has_text = self.prompt_text.as_ref().is_some_and(|text| !text.0.is_empty());
        require_or(
            self.accept || !has_text,
            "a prompt that is dismissed takes no text",
            "accept it, or leave the text out",
        )
    }
}

/// List the tab's open and recent dialogs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListDialogs {}

/// A tab's dialogs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ListDialogsReply {
    pub browser_state: BrowserState,
    /// An answer waits for the next dialog.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub armed: bool,
    /// Why the last such answer went unused.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lapsed: Option<String>,
}

impl Request for ListDialogs {
    type Reply = OnPage<ListDialogsReply>;
}

/// What the browser shows over a page.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct BrowserState {
    pub dialogs: DialogLists,
}

/// The dialogs that wait for an answer, and those that have had one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct DialogLists {
    pub pending: Vec<Dialog>,
    /// Oldest first.
    pub recent: Vec<Dialog>,
    /// How many older ones `recent` has lost.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub dropped: usize,
}

/// One dialog.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Dialog {
    pub id: String,
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub r#type: String,
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub default_value: Option<String>,
    pub opened_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_at: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub closed_by: Option<Answerer>,
}

/// Who answered a dialog: a call, an answer that was waiting, or someone at the browser.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Answerer {
    Agent,
    Armed,
    Remote,
}
