//! Reads one document. Tells the reader about listeners and closed shadow roots, which no script can see.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::sync::watch;

use super::pdf::Extraction;
use super::{PageReading, Request};
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::dom::{self, BackendNodeId};
use crate::cdp::protocol::{dom_debugger, runtime};
use crate::cdp::{self, Session};
use crate::page::{ContextKind, Frame, Handle, Tab, World};
use crate::runtime::join::join_all;
use crate::snapshot::{Baselines, Node, Outline};

const PRESSES: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
/// Each listening node costs one call when we first see it.
const MOST_LISTENERS: usize = 10_000;
/// Closed shadow roots inside one another are found one reading at a time.
const MOST_READINGS: usize = 8;
/// How long a frame in another process has to answer a ping.
const TIME_TO_RESPOND: Duration = Duration::from_millis(1500);

/// What is kept from one reading of a document to the next.
#[derive(Default)]
pub struct Memory {
    pub(super) baselines: Baselines,
    pub(super) last_look: Option<PageReading>,
    pub(super) pdf: Option<Extraction>,
    /// The document in the page's own world. Asking for listeners from our isolated world crashes the renderer later.
    document: Option<Arc<Handle>>,
    /// The listening nodes that the reader knows by their ids.
    registered: HashSet<BackendNodeId>,
    /// Frames in this document that did not answer in time, and whether each has answered since.
    silent: Vec<(Session, watch::Receiver<bool>)>,
}

impl Memory {
    pub(super) fn silent_sessions(&mut self) -> Vec<Session> {
        self.silent.retain(|(_, answered)| !*answered.borrow() && answered.has_changed().is_ok());
        self.silent.iter().map(|(session, _)| session.clone()).collect()
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    nodes: Vec<Node>,
    landmark: usize,
    title: String,
    suspects: Suspects,
}

/// How many new elements the reader met that may host a closed shadow root.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Suspects {
    None,
    Few,
    Many,
}

/// A node in the protocol's deep serialization.
#[derive(Deserialize)]
pub(super) struct Described {
    pub value: Description,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Description {
    pub backend_node_id: BackendNodeId,
    shadow_root: Option<Box<Described>>,
}

impl Tab {
    pub(super) async fn read_document(
        self: &Arc<Self>,
        world: &World,
        root: Option<i64>,
        request: Request,
    ) -> Result<Outline> {
        let listeners = self.press_listeners(world).await?;
        let read = || async {
            world.find_secrets().await?;
            world.call_for_bulk::<Answer>("read/page.read", (request, root, &listeners)).await
        };
        let mut answer = read().await?;
        for _ in 1..MOST_READINGS {
            if !open_closed_roots(world, answer.suspects).await? {
                break;
            }
            answer = read().await?;
        }
        let Answer { mut nodes, landmark, title, .. } = answer;
        nodes.iter_mut().for_each(|node| node.frame = world.frame_number());
        Ok(Outline { nodes, landmark, title }.masked())
    }

    async fn press_listeners(self: &Arc<Self>, world: &World) -> Result<HashSet<BackendNodeId>> {
        let Some(document) = self.document_object(world).await? else { return Ok(HashSet::new()) };
        let nodes = pressable_below(&document).await?;
        let mut new_nodes: Vec<_> = nodes.difference(&world.memory().registered).copied().collect();
        if !new_nodes.is_empty() {
            let framed = self.pressable_in_frames(world).await;
            new_nodes.retain(|node| !framed.contains(node));
        }
        register_nodes(world, &new_nodes).await?;
        world.memory().registered.clone_from(&nodes);
        Ok(nodes)
    }

    /// The browser's list of listeners includes frames in the same process, and we must leave their nodes out. A node
    /// that is resolved in `world` keeps that world's prototypes, and then fails every `instanceof` in its own frame.
    async fn pressable_in_frames(self: &Arc<Self>, world: &World) -> HashSet<BackendNodeId> {
        let mut frames = self.frames();
        frames.retain(|frame| frame.parent.as_ref() == Some(world.frame_id()) && frame.session == *world.session());
        let listings = frames.iter().map(|frame| async {
            let inner = self.world(frame).await.ok()?;
            pressable_below(&document_in(&inner, inner.context().unique_id.clone()).await.ok()??).await.ok()
        });
        join_all(listings).await.into_iter().flatten().flatten().collect()
    }

    /// `None` where no script has run, so that nothing listens either.
    async fn document_object(&self, world: &World) -> Result<Option<Arc<Handle>>> {
        if let Some(document) = &world.memory().document {
            return Ok(Some(Arc::clone(document)));
        }
        let context = self.read(|state| {
            let frame = state.frames.get(world.frame_id())?;
            Some(state.frames.context(frame, ContextKind::Main)?.unique_id.clone())
        });
        let Some(context) = context else { return Ok(None) };
        let document = document_in(world, context).await?.map(Arc::new);
        world.memory().document.clone_from(&document);
        Ok(document)
    }
}

async fn document_in(world: &World, context: String) -> Result<Option<Handle>> {
    let request =
        runtime::Evaluate { expression: "document".into(), unique_context_id: Some(context), ..Default::default() };
    let id = world.session().send(request).await?.result.object_id;
    Ok(id.map(|id| Handle { session: world.session().clone(), id }))
}

async fn pressable_below(document: &Handle) -> Result<HashSet<BackendNodeId>> {
    let request =
        dom_debugger::GetEventListeners { object_id: document.id.clone(), depth: Some(-1), pierce: Some(true) };
    let listeners = match document.session.send(request).await {
        // The document is gone. The reading that follows will report that.
        Err(Failure { kind: FailureKind::Protocol, .. }) => Vec::new(),
        reply => reply?.listeners,
    };
    let presses = listeners.iter().filter(|listener| PRESSES.contains(&listener.r#type.as_str()));
    Ok(presses.filter_map(|listener| listener.backend_node_id).take(MOST_LISTENERS).collect())
}

/// Gives the reader access to closed shadow roots. Returns whether there were any.
pub async fn open_closed_roots(world: &World, suspects: Suspects) -> Result<bool> {
    match suspects {
        Suspects::None => return Ok(false),
        Suspects::Many if !has_closed_roots(world).await? => {
            return world.call::<()>("read/unseen.clearSuspects", ()).await.map(|()| false);
        }
        Suspects::Few | Suspects::Many => {}
    }
    let hosts: Vec<Described> = world.call_for_nodes("read/unseen.listSuspects").await?;
    let roots: Vec<_> =
        hosts.into_iter().filter_map(|host| Some(host.value.shadow_root?.value.backend_node_id)).collect();
    register_nodes(world, &roots).await?;
    drop(world.call::<()>("read/unseen.clearListedSuspects", ()));
    Ok(!roots.is_empty())
}

/// Searches the page's HTML, which on a long page is much faster than describing each element.
async fn has_closed_roots(world: &World) -> Result<bool> {
    let Some(document) = world.call_for_handle("read/unseen.wholeDocument", ()).await? else { return Ok(false) };
    let request = dom::GetOuterHTML {
        object_id: Some(document.id.clone()),
        include_shadow_dom: Some(true),
        ..Default::default()
    };
    Ok(world.session().send(request).await?.outer_html.contains("shadowrootmode=\"closed\""))
}

/// Gives nodes to the reader. Skips those that are gone or in a frame of another origin.
async fn register_nodes(world: &World, nodes: &[BackendNodeId]) -> Result<()> {
    for batch in nodes.chunks(500) {
        let resolved = join_all(batch.iter().map(|node| world.resolve(*node, world.context().id))).await;
        let found = batch.iter().zip(&resolved).filter_map(|(node, handle)| Some((*node, handle.as_ref().ok()?)));
        let (ids, handles): (Vec<BackendNodeId>, Vec<&Handle>) = found.unzip();
        world.call_with::<()>("read/unseen.learnNodes", &handles, (ids,)).await?;
    }
    Ok(())
}

/// Whether the process of `frame` answers. After one timeout, we don't wait for it again until it has answered.
pub(super) async fn responds(parent: &World, frame: &Frame) -> bool {
    if parent.memory().silent_sessions().contains(&frame.session) {
        return false;
    }
    let (answer, mut answered) = watch::channel(false);
    frame.session.on_reply(cdp::ping(), move |_| answer.send_modify(|answered| *answered = true));
    let in_time = tokio::time::timeout(TIME_TO_RESPOND, answered.changed()).await.is_ok();
    if !in_time {
        parent.memory().silent.push((frame.session.clone(), answered));
    }
    in_time
}
