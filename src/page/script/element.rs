//! Resolves a ref, a node or a frame to an element that our scripts can work on.

use std::collections::HashMap;
use std::sync::Arc;

use crate::api::values::refs::Ref;
use crate::api::{Failure, FailureKind, Remedy, Result};
use crate::cdp::protocol::dom::{self, BackendNodeId};
use crate::cdp::protocol::runtime::ExecutionContextId;
use crate::page::{Frame, Handle, State, Tab, World};

/// An element in one document. On each use, `resolve` in `js/refs.js` checks that it exists and still means the same.
#[derive(Clone)]
pub struct Element {
    pub world: World,
    pub key: i64,
}

/// The counters that keep a tab from ever reusing a ref.
pub struct RefNumbers {
    pub next_element: u32,
    last_frame: u32,
    last_ax: u32,
    ax_numbers: HashMap<BackendNodeId, u32>,
}

impl Default for RefNumbers {
    fn default() -> Self {
        Self { next_element: 1, last_frame: 0, last_ax: 0, ax_numbers: HashMap::new() }
    }
}

impl RefNumbers {
    pub fn next_frame(&mut self) -> u32 {
        self.last_frame = self.last_frame.wrapping_add(1);
        self.last_frame
    }

    pub fn forget_document(&mut self) {
        self.ax_numbers = HashMap::new();
    }

    fn ax(&mut self, node: Option<BackendNodeId>) -> Ref {
        let mut fresh = || {
            self.last_ax = self.last_ax.wrapping_add(1);
            self.last_ax
        };
        Ref::Ax(match node {
            Some(node) => *self.ax_numbers.entry(node).or_insert_with(fresh),
            None => fresh(),
        })
    }
}

impl Tab {
    /// Fails at once for a ref of an earlier document.
    pub async fn element(self: &Arc<Self>, reference: &Ref) -> Result<Element> {
        let stale = || {
            Failure::act_failed(format!(
                "{reference} is not on this page: the page has navigated since, or no snapshot gave that ref"
            ))
            .with_remedy(Remedy::NEW_SNAPSHOT)
        };
        match *reference {
            Ref::Element { frame, number } => {
                Ok(Element { world: self.world_of(frame, number).ok_or_else(stale)?, key: number.into() })
            }
            Ref::Ax(number) => {
                let node =
                    self.read(|state| state.refs.ax_numbers.iter().find(|(_, n)| **n == number).map(|(node, _)| *node));
                let node = node.ok_or_else(stale)?;
                self.main_world().await?.adopt(node).await.map_err(|error| match error {
                    Failure { kind: FailureKind::Protocol | FailureKind::DocumentGone, .. } => stale(),
                    error => error,
                })
            }
        }
    }

    /// Whether the ref is one of the reader's, in a document that the tab still shows.
    pub fn knows(&self, reference: Ref) -> bool {
        let Ref::Element { frame, number } = reference else { return false };
        self.world_of(frame, number).is_some() && self.has_given(reference)
    }

    /// Whether a reading may have given this ref, now or earlier.
    pub fn has_given(&self, reference: Ref) -> bool {
        self.read(|State { refs, .. }| match reference {
            Ref::Element { frame: None, number } => number < refs.next_element,
            Ref::Element { frame: Some(frame), .. } => frame <= refs.last_frame,
            Ref::Ax(number) => number <= refs.last_ax,
        })
    }

    fn world_of(&self, frame: Option<u32>, number: u32) -> Option<World> {
        self.read(|state| {
            let mut worlds = state.frames.iter().filter_map(|frame| frame.world.as_ref());
            worlds.find(|world| world.frame_number() == frame && number >= world.first_number()).cloned()
        })
    }

    /// Refs for nodes of the browser's accessibility tree of `document`, the main frame's. A node keeps its ref.
    pub fn ax_refs(&self, document: u64, nodes: impl Iterator<Item = Option<BackendNodeId>>) -> Result<Vec<Ref>> {
        self.update(|state| {
            let is_current = state.frames.main().document == document;
            is_current.then(|| nodes.map(|node| state.refs.ax(node)).collect()).ok_or(Failure::document_gone())
        })
    }

    /// The `<iframe>` or the like that holds `frame`, in its parent's world. Only the first call asks the browser.
    pub async fn frame_owner(self: &Arc<Self>, frame: &Frame) -> Result<Element> {
        let parent = frame.parent.as_ref().and_then(|id| self.frame(id)).ok_or(Failure::document_gone())?;
        let world = self.world(&parent).await?;
        let known = self.read(|state| state.frames.get(&frame.id)?.owner.clone());
        if let Some((world, key)) = known.filter(|(owners_world, _)| *owners_world == world) {
            return Ok(Element { world, key });
        }
        let owner = parent.session.send(dom::GetFrameOwner { frame_id: frame.id.clone() }).await;
        let owner = world.adopt(owner.map_err(|_| Failure::document_gone())?.backend_node_id).await?;
        self.update(|state| state.frames.get_mut(&frame.id).map(|frame| frame.owner = Some((world, owner.key))));
        Ok(owner)
    }
}

impl World {
    /// `node` must be in this world's document.
    pub async fn adopt(&self, node: BackendNodeId) -> Result<Element> {
        let handle = self.resolve(node, self.context().id).await?;
        Ok(Element { world: self.clone(), key: self.call_with("refs.adopt", &[&handle], ()).await? })
    }

    /// `node` as an object of `context`, which may be another world of the same frame.
    pub async fn resolve(&self, node: BackendNodeId, context: ExecutionContextId) -> Result<Handle> {
        let request =
            dom::ResolveNode { backend_node_id: Some(node), execution_context_id: Some(context), ..Default::default() };
        let id = self.session().send(request).await?.object.object_id.ok_or(Failure::document_gone())?;
        Ok(Handle { session: self.session().clone(), id })
    }
}

impl Element {
    /// The element as an object of our isolated world.
    pub async fn handle(&self) -> Result<Handle> {
        self.world.call_for_handle("refs.resolve", (self.key,)).await?.ok_or(Failure::document_gone())
    }

    pub async fn backend_node(&self) -> Result<BackendNodeId> {
        let handle = self.handle().await?;
        let request = dom::DescribeNode { object_id: Some(handle.id.clone()), depth: Some(0), ..Default::default() };
        Ok(handle.session.send(request).await?.node.backend_node_id)
    }
}
