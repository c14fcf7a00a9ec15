//! Snapshots: a page as text, with refs to act on.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::require_or;
use crate::api::{BrowserState, Effects, Found, ImageType, Labels, Locator, Ref, Request, Result, Shortfall};

const LONGEST_QUERY: usize = 1000;

/// Read the page as text with refs: all of it, a part, the matches of a search, or what changed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct Snapshot {
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub format: Option<SnapshotFormat>,
    pub mode: Option<SnapshotMode>,
    #[schemars(extend("x-mcp" = "unlisted"))]
    pub refs: Option<RefStyle>,
    /// Only controls and frames.
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub interactive: Option<bool>,
    /// Leaves out unnamed structure.
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub compact: Option<bool>,
    /// Leaves out what is nested deeper.
    pub depth: Option<u64>,
    /// Only the one element that this CSS selector matches, and what is in it.
    pub selector: Option<String>,
    /// Only the document of the one frame that this CSS selector matches.
    pub frame: Option<String>,
    /// Only this element and what is in it.
    #[serde(rename = "ref")]
    pub element: Option<Locator>,
    /// Adds the full addresses of links.
    pub urls: bool,
    /// Also saves a screenshot with the refs drawn on it.
    pub labels: bool,
    /// Only the lines that have all these words, with their surroundings.
    pub query: Option<String>,
    /// Only what changed since the session's last snapshot.
    pub diff: bool,
    /// Lines to skip, to go on where a snapshot was cut.
    pub offset: Option<u64>,
    /// 0 means no limit.
    #[schemars(extend("x-mcp" = "offIsMeant"))]
    pub max_chars: Option<u64>,
    /// The most lines, or nodes of the format `aria`.
    pub limit: Option<u64>,
}

/// `ai` is text. `aria` is the browser's own accessibility tree, as nodes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SnapshotFormat {
    #[default]
    Ai,
    Aria,
}

/// `efficient` gives controls, alerts and group labels, from an open modal or the viewport on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SnapshotMode {
    Efficient,
}

/// `aria` keeps the default style's nesting under `compact` and `depth`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RefStyle {
    Role,
    Aria,
}

/// A snapshot. It has `snapshot`, `refs` and `stats`, or for the format `aria` it has `nodes`.
// Not wrapped in `OnPage`: each level of `flatten` makes a reader copy the whole of a large reply.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnapshotReply {
    pub ok: bool,
    pub target_id: String,
    pub url: String,
    pub format: SnapshotFormat,
    #[serde(flatten)]
    pub found: Found,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub snapshot: Option<String>,
    /// The elements that `snapshot` shows, in its order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub refs: Option<IndexMap<Ref, RefInfo>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<SnapshotStats>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nodes: Option<Vec<AriaNode>>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    /// The `offset` that continues a truncated snapshot.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<usize>,
    /// Present if `snapshot` ends in advice on how to get the rest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub left_out: Option<LeftOut>,
    /// How many elements are marked `[new]`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_elements: Option<usize>,
    /// With `query`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_count: Option<usize>,
    /// With `diff`: false if there was no earlier snapshot, so that this one is whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<bool>,
    /// With `labels`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub image_type: Option<ImageType>,
    /// Pixels of the image for each CSS pixel.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scale: Option<f64>,
    #[serde(flatten)]
    pub labels: Option<Labels>,
    /// A dialog holds the page, so nothing was read.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub blocked_by_dialog: bool,
    /// Present if the tab has or has had dialogs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser_state: Option<BrowserState>,
}

/// What a ref stands for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RefInfo {
    pub role: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Tells apart elements of the same role and name, from 0.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub nth: Option<usize>,
}

/// The size of a snapshot's text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SnapshotStats {
    pub lines: usize,
    pub chars: usize,
    pub refs: usize,
    /// How many of the refs are of controls.
    pub interactive: usize,
}

/// What a cut snapshot lacks.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LeftOut {
    pub lines: usize,
    pub controls: usize,
    /// How many lines of the text are the page's. The advice follows them.
    pub after_lines: usize,
}

/// A node of the browser's own accessibility tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct AriaNode {
    #[serde(rename = "ref")]
    pub reference: Ref,
    pub role: String,
    pub name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub value: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub description: String,
    #[serde(rename = "backendDOMNodeId")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<i64>,
    pub depth: usize,
}

impl Snapshot {
    pub(crate) fn has_css_scope(&self) -> bool {
        self.selector.is_some() || self.frame.is_some()
    }
}

impl Request for Snapshot {
    type Reply = SnapshotReply;

    fn check(&self) -> Result<()> {
        let is_text_only = self.mode.is_some() || self.labels || self.query.is_some() || self.diff || self.urls;
        let is_part = self.has_css_scope() || self.element.is_some() || self.depth.is_some();
        let is_thinned = self.interactive == Some(true) || self.compact == Some(true);
        let is_cut = self.offset.max(self.max_chars) > Some(0);
        require_or(
            self.format != Some(SnapshotFormat::Aria) || !(is_text_only || is_part || is_thinned || is_cut),
            "format=aria takes only limit",
            "mode=efficient, labels, query, ref and the other options need format=ai",
        )?;
        if self.has_css_scope() {
            require_or(
                self.refs != Some(RefStyle::Aria),
                "refs=aria does not go with selector or frame",
                "leave it out",
            )?;
            require_or(self.element.is_none(), "ref does not go with selector or frame", "give one of them")?;
        }
        let Some(query) = &self.query else { return Ok(()) };
        require_or(!self.diff, "query does not go with diff", "give one of them")?;
        let is_short = query.chars().count() <= LONGEST_QUERY;
        require_or(is_short, format!("query is over {LONGEST_QUERY} characters"), "search for a few words")
    }

    fn shortfall(reply: &SnapshotReply) -> Option<Shortfall> {
        reply.blocked_by_dialog.then_some(Shortfall::DialogOpen)
    }
}

impl SnapshotReply {
    /// What it says of a dialog, in the form that actions use.
    pub(crate) fn dialog_effects(&self) -> Effects {
        Effects {
            blocked_by_dialog: self.blocked_by_dialog,
            browser_state: self.browser_state.clone(),
            ..Effects::default()
        }
    }

    /// The first element in the snapshot that has this role and exactly this name.
    pub fn find(&self, role: &str, name: &str) -> Option<Ref> {
        let mut refs = self.refs.iter().flatten();
        refs.find(|(_, info)| info.role == role && info.name.as_deref() == Some(name)).map(|(reference, _)| *reference)
    }
}

impl LeftOut {
    /// The last line of a cut snapshot.
    pub(crate) const MARKER: &str = "[...TRUNCATED - page too large]";

    /// The end of a cut snapshot, given a door's names for the two options.
    pub(crate) fn advice(&self, offset: usize, [offset_option, size_option]: [&str; 2]) -> String {
        let (Self { lines, controls, .. }, marker) = (self, Self::MARKER);
        format!(
            "Left out: {lines} lines, {controls} controls. Go on with {offset_option} {offset}, raise {size_option}, \
             or search with find (query).\n{marker}"
        )
    }
}
