//! What an action, a navigation, an upload or a download led to.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BrowserState, Change, Dialog, Explanation, Found, Shortfall, Step};

/// What a person would have noticed. Every field is left out unless there is something to say.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Effects {
    #[serde(flatten)]
    pub found: Found,
    /// Something unusual about work that succeeded.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// What a field holds, if the page has reformatted the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub value: Option<String>,
    /// The file that a navigation or a download saved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub download: Option<DownloadedFile>,
    /// The files that an action saved.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub downloads: Vec<DownloadedFile>,
    /// A dialog holds the page. `browserState` describes it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked_by_dialog: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser_state: Option<BrowserState>,
    /// With `blockedByDialog`: the work was all done before the dialog opened, so it must not be repeated.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub performed: Option<bool>,
    #[serde(flatten)]
    pub landing: Landing,
    /// What changed in the page, with `observe: true`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<String>,
    /// The same as data, with `observe: "list"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub change_list: Option<Vec<Change>>,
    /// The changes end in a view of another page.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub navigated: bool,
}

/// What is wrong with the place that a navigation led to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Landing {
    /// Only if it is 400 or more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status: Option<i64>,
    /// How the server asks for a password, such as `Basic realm="Staff"`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub auth_challenge: Option<String>,
    /// Why no server answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub load_error: Option<String>,
    /// An address that the page wanted an app to open.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub app_link: Option<String>,
    /// What the caller may have expected the page to get, and why it did not.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withheld: Vec<String>,
    /// The same as `withheld`, as data.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub withheld_list: Vec<Explanation>,
}

/// A file that the browser saved.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DownloadedFile {
    pub url: String,
    pub suggested_filename: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    /// In place of `path`, for a file that stayed on a node.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node_path: Option<PathBuf>,
    /// Where the file went that had this name before.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_aside: Option<PathBuf>,
}

impl Effects {
    /// Whether a dialog kept the work, or a part of it, from being done. A dialog that the work led to did not.
    pub fn is_held_up(&self) -> bool {
        self.blocked_by_dialog && self.performed != Some(true)
    }

    /// The dialogs that wait for an answer.
    pub fn pending_dialogs(&self) -> &[Dialog] {
        self.browser_state.as_ref().map_or(&[], |state| &state.dialogs.pending)
    }

    pub(crate) fn shortfall(&self) -> Option<Shortfall> {
        self.blocked_by_dialog.then_some(Shortfall::DialogOpen)
    }
}

impl Landing {
    pub(crate) fn withholding(self, withheld_list: Vec<Explanation>) -> Self {
        let withheld = withheld_list.iter().map(|it| it.worded(Step::in_http_words)).collect();
        Self { withheld, withheld_list, ..self }
    }
}
