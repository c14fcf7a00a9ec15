//! Snapshots in each style: whole, in part, searched, or compared with the last.

use std::sync::Arc;

use super::{Context, Handler, on_page};
use crate::api::spec::timeouts;
use crate::api::{
    self, Failure, FailureKind, ImageType, Nothing, OnPage, Ref, RefStyle, Result, Snapshot, SnapshotFormat,
    SnapshotReply,
};
use crate::page::Tab;
use crate::page::capture::screenshot::{Area, Picture};
use crate::page::read::{Purpose, Reading, Request};
use crate::runtime::deadline::Deadline;
use crate::snapshot::{self, Baseline, Draft, Options, Outline, RefInfo, Style, Subject, Window};

const MAX_CHARS: u64 = 40_000;
/// For efficient snapshots and for matches.
const SHORT_MAX_CHARS: u64 = 8000;
const ARIA_NODES: u64 = 500;
const MOST_ARIA_NODES: u64 = 2000;

impl Handler for Snapshot {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        // The caller now has this tab's refs, so it becomes current even if it only replaces a tab that has closed.
        cx.make_current(&*cx.browser().await?, &tab);
        let (deadline, format) = (cx.deadline(), self.format.unwrap_or_default());
        let awaited = if self.frame.is_some() { "the frame to appear and be read" } else { "the snapshot" };
        let is_dialog = |failure: &Failure| failure.kind == FailureKind::DialogOpen;
        let root = match cx.locate_optional(&tab, self.element.as_ref(), deadline).await {
            // The reading is held up too, and says so.
            Err(failure) if is_dialog(&failure) => None,
            root => root?,
        };
        let subject = Subject { reference: root, selector: self.selector.clone(), frame: self.frame.clone() };
        let reply = match format {
            SnapshotFormat::Aria => match tab.run(deadline, awaited, self.tree(&tab)).await {
                Err(failure) if is_dialog(&failure) => {
                    SnapshotReply { nodes: Some(Vec::new()), blocked_by_dialog: true, ..SnapshotReply::default() }
                }
                tree => tree?,
            },
            SnapshotFormat::Ai => match tab.run(deadline, awaited, self.text(cx, &tab, subject, deadline)).await {
                Err(failure) if is_dialog(&failure) => {
                    SnapshotReply { blocked_by_dialog: true, ..reply_of(snapshot::Snapshot::default()) }
                }
                Ok(text) if self.labels => with_labelled_picture(&tab, text).await?,
                text => reply_of(text?),
            },
        };
        let browser_state = Some(tab.browser_state()).filter(|state| !state.is_empty());
        let OnPage { ok, target_id, url, .. } = on_page(&tab, Nothing {}).await?;
        Ok(SnapshotReply { ok, target_id, url, format, browser_state, found: cx.found(), ..reply })
    }
}

fn reply_of(text: snapshot::Snapshot) -> SnapshotReply {
    let refs = text
        .refs
        .into_iter()
        .map(|RefInfo { reference, role, name, nth }| (reference, api::RefInfo { role, name, nth }));
    SnapshotReply {
        snapshot: Some(text.text),
        refs: Some(refs.collect()),
        stats: Some(text.stats),
        truncated: text.truncated,
        next_offset: text.next_offset,
        left_out: text.left_out,
        new_elements: text.new_elements,
        match_count: text.match_count,
        diff: text.diff,
        ..SnapshotReply::default()
    }
}

async fn with_labelled_picture(tab: &Arc<Tab>, text: snapshot::Snapshot) -> Result<SnapshotReply> {
    let picture = tab.screenshot(&Area::View, ImageType::Png, Some(text.refs.clone()));
    let Picture { bytes, image_type, scale, labels, .. } =
        tab.run(timeouts::WAITING.start(None), "the screenshot", picture).await?;
    let image_path = Some(super::pictures::save(tab, image_type.extension(), &bytes).await?);
    Ok(SnapshotReply { image_path, image_type: Some(image_type), scale: Some(scale), labels, ..reply_of(text) })
}

/// The refs of an uncut role snapshot of the page or of one element. Call it inside `Tab::run`.
pub async fn role_refs(tab: &Arc<Tab>, reference: Option<Ref>, deadline: Deadline) -> Result<Vec<RefInfo>> {
    let request = Request { purpose: Purpose::Comparison, ..Request::default() };
    let reading = tab.outline(&Subject { reference, ..Subject::default() }, request, deadline).await?;
    let options = Options { style: Style::Role, ..Options::default() };
    Ok(Draft::of(&reading.outline, &options).finish(Window::default()).refs)
}

impl Snapshot {
    async fn tree(&self, tab: &Arc<Tab>) -> Result<SnapshotReply> {
        let limit = self.limit.filter(|limit| *limit > 0).unwrap_or(ARIA_NODES).min(MOST_ARIA_NODES) as usize;
        let mut nodes = tab.aria_nodes(limit + 1).await?;
        let truncated = nodes.len() > limit;
        nodes.truncate(limit);
        Ok(SnapshotReply { nodes: Some(nodes), truncated, ..SnapshotReply::default() })
    }

    async fn text(
        &self,
        cx: &Context,
        tab: &Arc<Tab>,
        subject: Subject,
        deadline: Deadline,
    ) -> Result<snapshot::Snapshot> {
        let options = self.options();
        let request = self.request(&options);
        let mut reading = tab.outline(&subject, request, deadline).await?;
        let links = if self.urls && !options.urls { reading.links().await? } else { Vec::new() };
        let outline = Arc::new(std::mem::take(&mut reading.outline));
        if subject == Subject::default() {
            tab.keep_outline(&outline);
        }
        Ok(match &self.query {
            Some(query) => Draft::matching(&outline, &options, query).finish(self.window()),
            None => self.write(cx, &reading, outline, subject, &links, tab.is_still_loading()),
        })
    }

    fn options(&self) -> Options {
        let efficient = self.mode.is_some();
        // A search is for anything on the page, whatever the mode.
        let interactive = self.interactive.unwrap_or(efficient && self.query.is_none());
        let compact = self.compact.unwrap_or(efficient);
        let depth = self.depth.map(|depth| depth as usize);
        let has_css_scope = self.has_css_scope();
        let keeps_ai_style = self.refs == Some(RefStyle::Aria);
        let has_role_option = compact || depth.is_some() || has_css_scope || self.urls || self.labels;
        let is_role = interactive || efficient || (has_role_option && !keeps_ai_style);
        Options {
            style: if is_role { Style::Role } else { Style::Ai },
            interactive,
            compact,
            efficient,
            depth,
            urls: self.urls && !has_css_scope && !keeps_ai_style,
            scoped: has_css_scope || self.element.is_some(),
        }
    }

    fn request(&self, options: &Options) -> Request {
        let purpose = if self.has_css_scope() {
            Purpose::Scoped
        } else if self.diff {
            Purpose::Comparison
        } else {
            Purpose::Snapshot
        };
        Request {
            purpose,
            controls_only: options.interactive && !options.efficient && options.depth.is_none() && self.query.is_none(),
            finds_landmark: options.efficient && !options.scoped,
            resolves_urls: options.urls,
            is_for_view: self.query.is_some(),
            ..Request::default()
        }
    }

    fn window(&self) -> Window {
        let usual = if self.mode.is_some() || self.query.is_some() { SHORT_MAX_CHARS } else { MAX_CHARS };
        let max_chars = Some(self.max_chars.unwrap_or(usual) as usize).filter(|most| *most > 0);
        let max_lines = self.limit.filter(|most| *most > 0).map(|most| most as usize);
        Window { offset: self.offset.unwrap_or(0) as usize, max_chars, max_lines }
    }

    /// Writes the snapshot against the last one, and keeps it for the next.
    fn write(
        &self,
        cx: &Context,
        reading: &Reading,
        outline: Arc<Outline>,
        subject: Subject,
        links: &[(String, String)],
        is_loading: bool,
    ) -> snapshot::Snapshot {
        let options = self.options();
        let mut draft = Draft::of(&outline, &options);
        let current = Baseline {
            session: cx.scope.session.clone(),
            subject,
            options: options.clone(),
            max_chars: self.window().max_chars,
            documents: reading.documents(),
            controls_only: self.request(&options).controls_only,
            outline: Some(Arc::clone(&outline)),
            refs: draft.refs(),
        };
        reading.with_baselines(|baselines| {
            let earlier = baselines.outline_before(&current).filter(|_| self.diff);
            if let Some((before, controls_only)) = &earlier {
                // What the last snapshot did not read cannot be compared.
                let options = Options {
                    interactive: options.interactive || *controls_only,
                    efficient: options.efficient && !controls_only,
                    ..options
                };
                draft = Draft::since(before, &outline, &options);
            } else if let Some(known) = baselines.refs_before(&current) {
                draft.mark_new(known);
            }
            if is_loading && earlier.is_none() {
                draft.note_loading();
            }
            draft.append_links(links);
            let written =
                snapshot::Snapshot { diff: self.diff.then_some(earlier.is_some()), ..draft.finish(self.window()) };
            // Keep the old baseline after a cut diff, so that the caller can ask for the rest.
            if !(earlier.is_some() && written.truncated) {
                baselines.keep(current);
            }
            written
        })
    }
}
