//! Snapshots in each style: whole, in part, searched, or compared with the last.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::screenshot::LabelledView;
use super::{Context, Method, OnPage, Operation, OperationClass};
use crate::api::fields::Count;
use crate::api::values::refs::Ref;
use crate::error::{Error, Result};
use crate::page::Tab;
use crate::page::read::{AriaNode, Purpose, Reading, Request};
use crate::page::tab::dialogs::BrowserState;
use crate::runtime::deadline::{Deadline, TimeoutRange};
use crate::snapshot::{self, Baseline, Draft, RefInfo, Style, Subject, View, Window};

pub const READING_TIME: TimeoutRange = TimeoutRange::new(5000, 500..=60_000);
const MAX_CHARS: u64 = 40_000;
/// For efficient snapshots and for matches.
const SHORT_MAX_CHARS: u64 = 8000;
const ARIA_NODES: u64 = 500;
const MOST_ARIA_NODES: u64 = 2000;
const LONGEST_QUERY: usize = 1000;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    #[default]
    Ai,
    Aria,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Efficient,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Refs {
    Role,
    /// Applies the options of the role style to the AI style.
    Aria,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Snapshot {
    pub format: Option<Format>,
    pub mode: Option<Mode>,
    pub refs: Option<Refs>,
    pub interactive: Option<bool>,
    pub compact: Option<bool>,
    pub depth: Count,
    pub selector: Option<String>,
    pub frame: Option<String>,
    #[serde(rename = "ref")]
    pub reference: Option<Ref>,
    pub urls: bool,
    pub labels: bool,
    pub query: Option<String>,
    pub diff: bool,
    /// In lines.
    pub offset: Count,
    pub max_chars: Count,
    /// In nodes, or in lines of text.
    pub limit: Count,
    pub timeout_ms: Count,
    /// Whose earlier snapshots `[new]` and `diff` compare with.
    pub session: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Taken {
    format: Format,
    #[serde(flatten)]
    content: Content,
    #[serde(flatten)]
    picture: Option<LabelledView>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    blocked_by_dialog: bool,
    #[serde(skip_serializing_if = "BrowserState::is_empty")]
    browser_state: BrowserState,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Content {
    Text(snapshot::Snapshot),
    Tree {
        nodes: Vec<AriaNode>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        truncated: bool,
    },
}

impl Operation for Snapshot {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/snapshot";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Taken>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        self.check()?;
        let tab = cx.tab().await?;
        // The caller's refs are this tab's from now on, even if it only stands in for one that has gone.
        cx.make_current(&*cx.browser().await?, &tab);
        let deadline = READING_TIME.start(self.timeout_ms.0);
        let format = self.format.unwrap_or_default();
        let awaited = if self.frame.is_some() { "the frame to appear and be read" } else { "the snapshot" };
        let (content, blocked_by_dialog) = match tab.run(deadline, awaited, self.take(&tab, deadline)).await {
            Err(Error::DialogOpen) if format == Format::Aria => {
                (Content::Tree { nodes: Vec::new(), truncated: false }, true)
            }
            Err(Error::DialogOpen) => (Content::Text(snapshot::Snapshot::default()), true),
            content => (content?, false),
        };
        let picture = match &content {
            Content::Text(text) if self.labels && !blocked_by_dialog => {
                Some(LabelledView::of(&tab, text.refs.clone()).await?)
            }
            _ => None,
        };
        OnPage::with(&tab, Taken { format, content, picture, blocked_by_dialog, browser_state: tab.browser_state() })
            .await
    }
}

/// The refs of a role snapshot of the whole page or of one element, uncut, with their roles and names. Call it inside `Tab::run`.
pub async fn role_refs(tab: &Arc<Tab>, reference: Option<Ref>, deadline: Deadline) -> Result<Vec<RefInfo>> {
    let request = Request { purpose: Purpose::Comparison, ..Request::default() };
    let reading = tab.outline(&Subject { reference, ..Subject::default() }, request, deadline).await?;
    let view = View { style: Style::Role, ..View::default() };
    Ok(Draft::of(&reading.outline, &view).finish(Window::default()).refs)
}

impl Snapshot {
    fn check(&self) -> Result<()> {
        let has_css_scope = self.selector.is_some() || self.frame.is_some();
        let is_text_only = self.mode.is_some() || self.labels || self.query.is_some() || self.diff || self.urls;
        let is_part = has_css_scope || self.reference.is_some() || self.depth.0.is_some();
        let is_thinned = self.interactive == Some(true) || self.compact == Some(true);
        let is_cut = self.offset.0.max(self.max_chars.0) > Some(0);
        let complaint = if self.format == Some(Format::Aria) && (is_text_only || is_part || is_thinned || is_cut) {
            "format=aria takes only limit; mode=efficient, labels, query, ref and the other options need format=ai"
        } else if self.refs == Some(Refs::Aria) && has_css_scope {
            "refs=aria does not go with selector or frame; leave it out"
        } else if self.reference.is_some() && has_css_scope {
            "ref does not go with selector or frame; give one of them"
        } else if self.query.is_some() && self.diff {
            "query does not go with diff; give one of them"
        } else if self.query.as_ref().is_some_and(|query| query.chars().count() > LONGEST_QUERY) {
            return Err(Error::Invalid(format!("query is over {LONGEST_QUERY} characters; search for a few words")));
        } else {
            return Ok(());
        };
        Err(Error::Invalid(complaint.to_owned()))
    }

    async fn take(&self, tab: &Arc<Tab>, deadline: Deadline) -> Result<Content> {
        if self.format == Some(Format::Aria) {
            let limit = self.limit.0.filter(|limit| *limit > 0).unwrap_or(ARIA_NODES).min(MOST_ARIA_NODES);
            let mut nodes = tab.aria_nodes(limit as usize + 1).await?;
            let truncated = nodes.len() > limit as usize;
            nodes.truncate(limit as usize);
            return Ok(Content::Tree { nodes, truncated });
        }
        let view = self.view();
        let request = self.request(&view);
        let reading = tab.outline(&self.subject(), request, deadline).await?;
        let links = if self.urls && !view.urls { reading.links().await? } else { Vec::new() };
        Ok(Content::Text(match &self.query {
            Some(query) => Draft::matching(&reading.outline, &view, query).finish(self.window()),
            None => self.write(reading, view, request, &links, tab.is_still_loading()),
        }))
    }

    fn subject(&self) -> Subject {
        Subject { reference: self.reference, selector: self.selector.clone(), frame: self.frame.clone() }
    }

    fn view(&self) -> View {
        let efficient = self.mode.is_some();
        // A search is for anything on the page, whatever the mode.
        let interactive = self.interactive.unwrap_or(efficient && self.query.is_none());
        let compact = self.compact.unwrap_or(efficient);
        let depth = self.depth.0.map(|depth| depth as usize);
        let has_css_scope = self.selector.is_some() || self.frame.is_some();
        let keeps_ai_style = self.refs == Some(Refs::Aria);
        let has_role_option = compact || depth.is_some() || has_css_scope || self.urls || self.labels;
        let is_role = interactive || efficient || (has_role_option && !keeps_ai_style);
        View {
            style: if is_role { Style::Role } else { Style::Ai },
            interactive,
            compact,
            efficient,
            depth,
            urls: self.urls && !has_css_scope && !keeps_ai_style,
            scoped: has_css_scope || self.reference.is_some(),
        }
    }

    fn request(&self, view: &View) -> Request {
        let purpose = if self.selector.is_some() || self.frame.is_some() {
            Purpose::Scoped
        } else if self.diff {
            Purpose::Comparison
        } else {
            Purpose::Snapshot
        };
        Request {
            purpose,
            controls_only: view.interactive && !view.efficient && view.depth.is_none() && self.query.is_none(),
            finds_landmark: view.efficient && !view.scoped,
            resolves_urls: view.urls,
        }
    }

    fn window(&self) -> Window {
        let usual = if self.mode.is_some() || self.query.is_some() { SHORT_MAX_CHARS } else { MAX_CHARS };
        let max_chars = Some(self.max_chars.0.unwrap_or(usual) as usize).filter(|most| *most > 0);
        let max_lines = self.limit.0.filter(|most| *most > 0).map(|most| most as usize);
        Window { offset: self.offset.0.unwrap_or(0) as usize, max_chars, max_lines }
    }

    /// Writes the snapshot against the last one, and keeps it for the next.
    fn write(
        &self,
        mut reading: Reading,
        view: View,
        request: Request,
        links: &[(String, String)],
        is_loading: bool,
    ) -> snapshot::Snapshot {
        let outline = Arc::new(std::mem::take(&mut reading.outline));
        let mut draft = Draft::of(&outline, &view);
        let current = Baseline {
            session: self.session.clone(),
            subject: self.subject(),
            view: view.clone(),
            max_chars: self.window().max_chars,
            documents: reading.documents(),
            controls_only: request.controls_only,
            outline: Some(Arc::clone(&outline)),
            refs: draft.refs(),
        };
        reading.with_baselines(|baselines| {
            let earlier = baselines.outline_before(&current).filter(|_| self.diff);
            if let Some((before, controls_only)) = &earlier {
                // What the last snapshot did not read cannot be compared.
                let view = View {
                    interactive: view.interactive || *controls_only,
                    efficient: view.efficient && !controls_only,
                    ..view
                };
                draft = Draft::since(before, &outline, &view);
            } else if let Some(known) = baselines.refs_before(&current) {
                draft.mark_new(known);
            }
            if is_loading && earlier.is_none() {
                draft.note_loading();
            }
            draft.append_links(links);
            let written =
                snapshot::Snapshot { diff: self.diff.then_some(earlier.is_some()), ..draft.finish(self.window()) };
            // The rest of a cut diff can only be had against the same baseline.
            if !(earlier.is_some() && written.truncated) {
                baselines.keep(current);
            }
            written
        })
    }
}
