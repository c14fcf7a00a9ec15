//! Reads a tab: each frame by our reader in `js/read/`, joined into one outline.

mod aria;
mod content;
mod document;
mod naming;
mod notices;
mod pdf;
mod secrets;
mod settle;
mod spot;
mod survey;
pub mod wait;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use serde::Serialize;

pub use content::{Excerpt, TextRequest};
pub(super) use document::{Memory, open_closed_roots};
pub use naming::{Located, Search};
pub(super) use notices::Notices;
pub(super) use settle::LastAction;
pub use settle::{PageReading, Start, Unfinished};

use super::tab::frames::LoadState;
use super::{Element, Frame, State, Tab, World};
use crate::api::values::refs::Ref;
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::network::ResourceType;
use crate::cdp::protocol::page::FrameId;
use crate::mask::{self, Place};
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::order::Order;
use crate::snapshot::{Baselines, Outline, Subject};
use crate::text::quote::quoted;

/// A frame times out this much sooner than its parent, so that the parent can still answer.
const TIME_FOR_PARENT: Duration = Duration::from_millis(250);
/// A request that runs for longer is probably a long poll, and not a part of loading.
const LONGEST_START: Duration = Duration::from_secs(15);

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    pub purpose: Purpose,
    /// Leaves out all but controls and frames, which is faster.
    pub controls_only: bool,
    pub finds_landmark: bool,
    /// Makes the addresses of links absolute.
    pub resolves_urls: bool,
    /// Keeps the wrappers and the wording by which `snapshot::naming` finds an element.
    pub is_for_names: bool,
    /// Adds the layout and the drawn states that `snapshot::view` needs.
    pub is_for_view: bool,
    /// Gives plain text no refs, which is faster.
    pub skips_text_refs: bool,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Purpose {
    #[default]
    Snapshot,
    /// A snapshot of a part of the page. Its refs never move to a re-rendered element.
    Scoped,
    /// A reading to compare with another. It marks clocks, and leaves it to snapshots to move refs.
    Comparison,
}

pub struct Reading {
    pub outline: Outline,
    /// The worlds of the documents that were read, the outermost first.
    worlds: Vec<World>,
}

/// Why a frame's content is missing. It is printed as a state of the frame.
type Absence = &'static str;

impl Reading {
    /// The text and address of each link in the outermost document.
    pub async fn links(&self) -> Result<Vec<(String, String)>> {
        let mut links: Vec<(String, String)> = self.worlds[0].call("read/page.links", ()).await?;
        links.iter_mut().flat_map(|(text, url)| [text, url]).for_each(|text| mask::in_place(Place::Page, text));
        Ok(links)
    }

    /// Gives access to earlier snapshots of the outermost document. They are dropped with it.
    pub fn with_baselines<T>(&self, work: impl FnOnce(&mut Baselines) -> T) -> T {
        work(&mut self.worlds[0].memory().baselines)
    }

    /// Each frame that was read, with a number that changes with its document.
    pub fn documents(&self) -> Vec<(String, Option<u32>)> {
        self.worlds.iter().map(|world| (world.frame_id().0.clone(), world.frame_number())).collect()
    }
}

impl Tab {
    /// Reads again if the page is replaced meanwhile. Frames that have not answered near `deadline` are marked.
    pub async fn outline(self: &Arc<Self>, subject: &Subject, request: Request, deadline: Deadline) -> Result<Reading> {
        loop {
            let before = self.read(documents);
            match self.read_subject(subject, request, deadline).await {
                Err(Failure { kind: FailureKind::DocumentGone, .. }) => self.documents_changed(&before).await,
                result => {
                    // Send the input scripts now. The page parses them while the caller reads, so the first action
                    // starts sooner.
                    self.main_frame()
                        .world
                        .inspect(|world| ["act/pointer", "act/typing"].iter().for_each(|it| world.prepare(it)));
                    return result;
                }
            }
        }
    }

    /// Whether the document, or a script or data that it asked for, has yet to arrive.
    pub fn is_still_loading(&self) -> bool {
        use ResourceType::{Document, Fetch, Script, XHR};
        self.read(|state| {
            let main = state.frames.main();
            let is_fetching = state.traffic.in_flight().any(|request| {
                matches!(request.kind, Document | Fetch | Script | XHR) && request.began.elapsed() < LONGEST_START
            });
            main.pending.is_some() || main.load_state < LoadState::Loaded || is_fetching
        })
    }

    async fn documents_changed(&self, before: &[Document]) {
        self.until(|state| (documents(state) != before).then_some(())).await;
    }

    async fn read_subject(
        self: &Arc<Self>,
        subject: &Subject,
        request: Request,
        deadline: Deadline,
    ) -> Result<Reading> {
        if let Some(reference) = &subject.reference {
            let Element { world, key } = self.readable_element(reference).await?;
            return self.read_tree(world, Some(key), request, deadline).await;
        }
        let world = match &subject.frame {
            Some(selector) => self.world_in_frame(selector).await?,
            None => self.main_world().await?,
        };
        let Some(selector) = &subject.selector else { return self.read_tree(world, None, request, deadline).await };
        world.find_secrets().await?;
        match world.call("read/page.only", (selector,)).await? {
            Some(key) => self.read_tree(world, Some(key), request, deadline).await,
            None => Ok(Reading { outline: Outline::default(), worlds: vec![world] }),
        }
    }

    async fn readable_element(self: &Arc<Self>, reference: &Ref) -> Result<Element> {
        let element = self.element(reference).await?;
        self.check_frame(&self.frame(element.world.frame_id()).ok_or(Failure::document_gone())?).await?;
        element.world.find_secrets().await?;
        Ok(element)
    }

    /// A browser that we only attach to may show a denied host in a frame.
    async fn check_frame(&self, frame: &Frame) -> Result<()> {
        let is_judged = frame.parent.is_some() && frame.url.starts_with("http");
        if is_judged { self.policy_denial(&frame.url).await.map_or(Ok(()), Err) } else { Ok(()) }
    }

    /// Waits for the frame to appear.
    async fn world_in_frame(self: &Arc<Self>, selector: &str) -> Result<World> {
        loop {
            let before = self.read(documents);
            let outer = self.main_world().await?;
            outer.find_secrets().await?;
            if let Some(key) = outer.call::<Option<i64>>("read/page.only", (selector,)).await? {
                let mut frames = self.frames_in(&outer).await.into_iter();
                let (_, frame) = frames.find(|(owner, _)| *owner == key).ok_or_else(|| {
                    Failure::failed(format!("{} is not a frame", quoted(selector)))
                        .advice("pass it as the selector instead")
                })?;
                if frame.pending.is_none() || !is_blank(&frame) {
                    self.check_frame(&frame).await?;
                    return self.world(&frame).await;
                }
            }
            self.documents_changed(&before).await;
        }
    }

    /// The frames directly in a document, each with the key of its owner element.
    async fn frames_in(self: &Arc<Self>, world: &World) -> Vec<(i64, Frame)> {
        let children = self.frames().into_iter().filter(|frame| frame.parent.as_ref() == Some(world.frame_id()));
        let owned = children.map(|frame| async { Some((self.frame_owner(&frame).await.ok()?.key, frame)) });
        join_all(owned).await.into_iter().flatten().collect()
    }

    /// Reads a document, then all the frames that it shows at once.
    fn read_tree(
        self: &Arc<Self>,
        world: World,
        root: Option<i64>,
        request: Request,
        deadline: Deadline,
    ) -> BoxFuture<'_, Result<Reading>> {
        Box::pin(async move {
            let mut outline = self.read_document(&world, root, request).await?;
            if request.is_for_view && self.shows_pdf(&world) {
                self.add_pdf_lines(&world, &mut outline, request.purpose, deadline).await;
            }
            let owners = outline.nodes.iter().enumerate();
            let owners: Vec<_> = owners.filter_map(|(index, node)| Some((index, node.details().owner?))).collect();
            let frames = if owners.is_empty() { Vec::new() } else { self.frames_in(&world).await };
            let sooner = Deadline::after(deadline.remaining().saturating_sub(TIME_FOR_PARENT));
            let inner = Request { finds_landmark: false, ..request };
            let readings = join_all(owners.iter().map(|(_, key)| async {
                let (_, frame) = frames.iter().find(|(owner, _)| *owner == *key).ok_or("not loaded")?;
                self.read_frame(&frame.id, &world, inner, sooner).await
            }));
            let readings = readings.await;
            let (mut worlds, mut contents) = (vec![world], Vec::new());
            for ((index, _), reading) in owners.into_iter().zip(readings) {
                match reading {
                    Ok(reading) => {
                        worlds.extend(reading.worlds);
                        contents.push((index, reading.outline));
                    }
                    Err(absence) => outline.nodes[index].add_state(absence),
                }
            }
            Ok(Reading { outline: outline.with_frames(contents), worlds })
        })
    }

    async fn read_frame(
        self: &Arc<Self>,
        id: &FrameId,
        parent: &World,
        request: Request,
        deadline: Deadline,
    ) -> Result<Reading, Absence> {
        let frame = self.frame(id).ok_or("not loaded")?;
        let silence = if frame.pending.is_some() { "loading" } else { "not responding" };
        let reading = async {
            self.check_frame(&frame).await.map_err(|_| "blocked")?;
            if frame.shows_error_page {
                return Err("failed to load");
            }
            if frame.session != *parent.session() && !document::responds(parent, &frame).await {
                return Err(silence);
            }
            let world = self.world(&frame).await.map_err(|_| "loading")?;
            self.read_tree(world, None, request, deadline).await.map_err(|_| "loading")
        };
        let reading = deadline.within(reading).await.ok_or(silence)??;
        match reading.outline.nodes.is_empty() {
            true if frame.pending.is_some() => Err("loading"),
            true if frame.url.is_empty() => Err("not loaded"),
            _ => Ok(reading),
        }
    }
}

/// A frame's document, whether another is on its way, and whether our world in it is set up.
type Document = (u64, bool, bool);

fn documents(state: &State) -> Vec<Document> {
    let describe = |frame: &Frame| {
        (frame.document, frame.pending.is_some(), state.frames.context(frame, super::ContextKind::Isolated).is_some())
    };
    let mut documents: Vec<_> = state.frames.iter().map(describe).collect();
    documents.order();
    documents
}

fn is_blank(frame: &Frame) -> bool {
    matches!(frame.url.as_str(), "" | "about:blank")
}
