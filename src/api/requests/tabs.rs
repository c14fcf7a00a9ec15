//! Listing, opening, focusing, labelling and closing tabs.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::{require, require_or};
use crate::api::values::choice::choice;
use crate::api::{Done, Effects, FailureData, OnTab, Request, Result, Shortfall, Stage};

/// A tab, with each of its handles.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TabInfo {
    /// The browser's id for it.
    pub target_id: String,
    /// Its short id, such as `t3`.
    pub tab_id: String,
    /// Its label, or else its short id.
    pub suggested_target_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The session that opened it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    /// Its number in the user's own browser, if the extension shares it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub web_extension_tab_id: Option<u32>,
    pub title: String,
    /// Empty if the policy denies it.
    pub url: String,
    /// Always `page`.
    pub r#type: String,
    /// Why `url` is empty: `navigation_blocked` or `navigation_check_failed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url_unavailable_reason: Option<String>,
}

/// List the tabs.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "tabs", example = "tabhand tabs")]
pub struct ListTabs {}

/// The tabs that the caller may see.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ListTabsReply {
    pub running: bool,
    pub tabs: Vec<TabInfo>,
    /// The `tabId` of the session's current tab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub current: Option<String>,
    /// Why a browser that someone else runs could not be reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// The same as data.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<FailureData>,
}

impl Request for ListTabs {
    type Reply = ListTabsReply;
}

/// Open a URL in a new tab, which becomes the current one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "open", example = "tabhand open https://example.com --label docs")]
pub struct OpenTab {
    /// an http or https address
    #[argh(positional)]
    pub url: String,
    /// a name to call the tab by
    #[argh(option)]
    pub label: Option<String>,
    /// commit, domcontentloaded or load (default: domcontentloaded, but commit over HTTP)
    #[argh(option, arg_name = "stage", from_str_fn(choice))]
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub wait_until: Option<Stage>,
}

impl OpenTab {
    /// Waits until the page has loaded.
    pub fn new(url: &str) -> Self {
        Self { url: url.to_owned(), label: None, wait_until: Some(Stage::Load) }
    }
}

/// The new tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OpenTabReply {
    #[serde(flatten)]
    pub tab: TabInfo,
    /// The profile that it is in.
    pub resolved_profile: String,
    #[serde(flatten)]
    pub effects: Effects,
}

impl Request for OpenTab {
    type Reply = OpenTabReply;

    fn feed_detail(&self) -> Option<String> {
        Some(crate::mask::host_and_path(&self.url))
    }

    fn shortfall(reply: &Self::Reply) -> Option<Shortfall> {
        reply.effects.shortfall()
    }
}

/// Bring a tab to the front, and make it the current one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "focus", example = "tabhand focus t2")]
pub struct FocusTab {
    /// its label, tN id or target id
    #[argh(positional, arg_name = "tab")]
    pub target_id: String,
}

impl Request for FocusTab {
    type Reply = OnTab;
}

/// Close a tab.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CloseTab {
    /// Its label, `tN` id or target id.
    pub target_id: String,
    /// `raw` takes only a whole target id.
    pub target_id_mode: Option<String>,
}

impl Request for CloseTab {
    type Reply = OnTab;

    fn check(&self) -> Result<()> {
        require(
            self.target_id_mode.as_ref().is_none_or(|mode| mode == "raw"),
            "targetIdMode must be raw, or be left out",
        )
    }
}

/// List the tabs, open a blank one, label one, or focus or close one by its position.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TabAction {
    pub action: TabVerb,
    /// For `new` and `label`.
    pub label: Option<String>,
    /// For `select` and `close`: a position in the listing, from 0.
    pub index: Option<u32>,
}

/// What to do with the tabs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TabVerb {
    #[default]
    List,
    New,
    Label,
    Select,
    Close,
}

/// The listing, the tab that was opened or labelled, or the id of the one that was focused or closed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TabActionReply {
    #[serde(flatten)]
    pub listing: Option<ListTabsReply>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tab: Option<TabInfo>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
}

impl Request for TabAction {
    type Reply = Done<TabActionReply>;

    fn check(&self) -> Result<()> {
        let takes_index = matches!(self.action, TabVerb::Select | TabVerb::Close);
        require(self.index.is_none() || takes_index, "index goes only with the actions select and close")?;
        let takes_label = matches!(self.action, TabVerb::New | TabVerb::Label);
        require_or(
            self.label.is_none() || takes_label,
            "label does not go with this action",
            "to pick a tab, give targetId",
        )
    }
}
