//! The frames of a tab, whichever process each lives in, and the script contexts in them.

use std::collections::HashMap;

use tokio::time::Instant;

use crate::cdp::Session;
use crate::cdp::protocol::network::LoaderId;
use crate::cdp::protocol::page::{self, FrameId};
use crate::cdp::protocol::runtime::{ExecutionContextDescription, ExecutionContextId};
use crate::page::script::world::World;
use crate::runtime::order::Order;

pub const WORLD_NAME: &str = "tabhand";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LoadState {
    Committed,
    DomContentLoaded,
    Loaded,
}

/// A navigation that has neither committed nor failed.
#[derive(Clone, Debug)]
pub struct PendingNavigation {
    /// `None` while the page has only asked for it.
    pub loader: Option<LoaderId>,
    pub since: Instant,
}

#[derive(Clone)]
pub struct Frame {
    pub id: FrameId,
    pub parent: Option<FrameId>,
    /// The session of the nearest frame, this one included, that is a target of its own.
    pub session: Session,
    /// On an error page, the URL that failed. Empty until the frame has a document.
    pub url: String,
    /// The registrable domain, such as `example.co.uk`. Empty for an IP address or a local name.
    pub site: String,
    pub shows_error_page: bool,
    pub is_pdf: bool,
    /// Changes with each new document, and never repeats in a tab.
    pub document: u64,
    pub loader: LoaderId,
    pub load_state: LoadState,
    pub pending: Option<PendingNavigation>,
    pub world: Option<World>,
    /// The world of the parent frame, and the key there of the element that holds this frame.
    pub owner: Option<(World, i64)>,
    /// Orders frames as they were attached.
    serial: u64,
}

#[derive(Clone)]
pub struct Context {
    pub session: Session,
    pub id: ExecutionContextId,
    /// Unlike `id`, never reused by another process.
    pub unique_id: String,
    /// The document's own, so a blank one has that of its maker. Set only for a page's own world.
    pub origin: String,
    frame: FrameId,
    kind: ContextKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ContextKind {
    Main,
    Isolated,
}

pub struct Frames {
    main: Frame,
    children: HashMap<FrameId, Frame>,
    /// Stored apart from the frames, because a context may be announced before its document or its frame's new session.
    contexts: Vec<Context>,
    last_serial: u64,
    /// The main frame has set out for another page of its history.
    pub is_returning: bool,
    /// It has dropped its contexts on that way. Those of a page from the back/forward cache come before its commit.
    pub is_between_pages: bool,
}

impl Frame {
    fn new(id: FrameId, parent: Option<FrameId>, session: Session, serial: u64) -> Self {
        Self {
            id,
            parent,
            session,
            url: String::new(),
            site: String::new(),
            shows_error_page: false,
            is_pdf: false,
            document: serial,
            loader: LoaderId::default(),
            load_state: LoadState::Committed,
            pending: None,
            world: None,
            owner: None,
            serial,
        }
    }

    fn describe(&mut self, frame: &page::Frame) {
        self.shows_error_page = frame.unreachable_url.is_some();
        self.is_pdf = frame.mime_type.ends_with("/pdf");
        self.loader = frame.loader_id.clone();
        self.site = frame.domain_and_registry.clone();
        self.url = match (&frame.unreachable_url, frame.url.as_str()) {
            (Some(failed), _) => failed.clone(),
            // A new window's first, empty document.
            (None, "" | ":") if self.parent.is_none() => "about:blank".to_owned(),
            (None, url) => format!("{url}{}", frame.url_fragment.as_deref().unwrap_or_default()),
        };
    }
}

impl Frames {
    pub fn new(id: FrameId, session: Session, url: String) -> Self {
        let main = Frame { url, ..Frame::new(id, None, session, 0) };
        Self {
            main,
            children: HashMap::new(),
            contexts: Vec::new(),
            last_serial: 0,
            is_returning: false,
            is_between_pages: false,
        }
    }

    pub fn main(&self) -> &Frame {
        &self.main
    }

    pub fn get(&self, id: &FrameId) -> Option<&Frame> {
        if *id == self.main.id { Some(&self.main) } else { self.children.get(id) }
    }

    pub fn get_mut(&mut self, id: &FrameId) -> Option<&mut Frame> {
        if *id == self.main.id { Some(&mut self.main) } else { self.children.get_mut(id) }
    }

    /// The main frame, then the others in no order.
    pub fn iter(&self) -> impl Iterator<Item = &Frame> {
        std::iter::once(&self.main).chain(self.children.values())
    }

    /// The main frame, then the others in the order in which they appeared.
    pub fn in_order(&self) -> Vec<Frame> {
        let mut frames: Vec<_> = self.iter().cloned().collect();
        frames.order_by_key(|frame| frame.serial);
        frames
    }

    /// The URL that gives `frame` its origin. A blank or script-written frame has the origin of its parent.
    pub fn web_address_of<'a>(&'a self, frame: &'a Frame) -> Option<&'a str> {
        let lineage = std::iter::successors(Some(frame), |frame| self.get(frame.parent.as_ref()?));
        let mut addresses = lineage.take(self.children.len() + 1).map(|frame| frame.url.as_str());
        addresses.find(|url| url.starts_with("http") || url.starts_with("blob:http"))
    }

    pub fn context(&self, frame: &Frame, kind: ContextKind) -> Option<&Context> {
        self.contexts.iter().rfind(|c| c.frame == frame.id && c.kind == kind && c.session == frame.session)
    }

    /// The origins of all documents, each once.
    pub fn origins(&self) -> Vec<String> {
        let own = self.contexts.iter().filter(|context| context.kind == ContextKind::Main);
        own.map(|context| context.origin.clone()).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    /// The origin of the document that has this context, in any of its worlds.
    pub fn origin_around(&self, session: &Session, id: ExecutionContextId) -> Option<String> {
        let frame = self.get(&self.contexts.iter().rfind(|c| c.id == id && c.session == *session)?.frame)?;
        Some(self.context(frame, ContextKind::Main)?.origin.clone())
    }

    /// `session` now renders the frame, which may be new or may have moved between processes.
    pub fn attach(&mut self, id: &FrameId, parent: Option<&FrameId>, session: &Session) {
        if self.get(id).is_some_and(|frame| frame.session == *session) || *id == self.main.id {
            return;
        }
        if self.children.contains_key(id) {
            self.remove_descendants(id);
        }
        self.last_serial += 1;
        let parent = parent.cloned().or_else(|| self.children.get(id)?.parent.clone());
        // If the parent is not known yet, the frame's tree or its commit corrects this later.
        let mut frame =
            Frame::new(id.clone(), parent.or(Some(self.main.id.clone())), session.clone(), self.last_serial);
        if let Some(before) = self.children.remove(id) {
            frame = Frame { serial: before.serial, pending: before.pending, ..frame };
        }
        self.children.insert(id.clone(), frame);
    }

    /// Adds the frames that existed before `session` was attached.
    pub fn add_tree(&mut self, tree: &page::FrameTree, session: &Session) {
        if let Some(frame) = self.place(&tree.frame, session) {
            frame.describe(&tree.frame);
        }
        for child in tree.child_frames.iter().flatten() {
            self.add_tree(child, session);
        }
    }

    pub fn commit(&mut self, committed: &page::Frame, session: &Session, load_state: LoadState) {
        self.remove_descendants(&committed.id);
        self.last_serial += 1;
        let document = self.last_serial;
        let Some(frame) = self.place(committed, session) else { return };
        frame.describe(committed);
        (frame.document, frame.load_state, frame.world) = (document, load_state, None);
        // An error page can commit after the next navigation has started.
        frame.pending.take_if(|pending| pending.loader.as_ref().is_none_or(|loader| *loader == committed.loader_id));
    }

    /// A page from the back/forward cache does not load again, and keeps the loader that it first came by.
    pub fn restore(&mut self, restored: &page::Frame, session: &Session) {
        // Its frames in other processes were attached before this. Those of the page that it replaces get detached.
        let remote: Vec<_> = self.children.extract_if(|_, frame| frame.session != *session).collect();
        self.children.clear();
        self.commit(restored, session, LoadState::Loaded);
        self.children.extend(remote);
        self.main.pending = None;
    }

    fn place(&mut self, reported: &page::Frame, session: &Session) -> Option<&mut Frame> {
        if reported.parent_id.is_none() && *session == self.main.session {
            self.main.id = reported.id.clone();
            return Some(&mut self.main);
        }
        self.attach(&reported.id, reported.parent_id.as_ref(), session);
        let frame = self.children.get_mut(&reported.id)?;
        frame.parent = reported.parent_id.clone().or(frame.parent.take());
        Some(frame)
    }

    pub fn remove(&mut self, id: &FrameId) {
        self.remove_descendants(id);
        self.children.remove(id);
    }

    /// A frame that returns to its parent's process is announced again by the parent's session.
    pub fn remove_session(&mut self, session: &Session) {
        let owned = self.children.values().filter(|frame| frame.session == *session);
        for id in owned.map(|frame| frame.id.clone()).collect::<Vec<_>>() {
            self.remove(&id);
        }
        self.drop_contexts(session, None);
    }

    fn remove_descendants(&mut self, id: &FrameId) {
        let mut emptied = vec![id.clone()];
        while let Some(parent) = emptied.pop() {
            let children = self.children.extract_if(|_, frame| frame.parent.as_ref() == Some(&parent));
            emptied.extend(children.map(|(id, _)| id));
        }
    }

    pub fn add_context(&mut self, session: &Session, context: &ExecutionContextDescription) {
        let Some(about) = &context.aux_data else { return };
        let Some(frame) = about.get("frameId").and_then(|id| id.as_str()) else { return };
        let kind = match about.get("isDefault").and_then(|flag| flag.as_bool()) {
            Some(true) => ContextKind::Main,
            _ if context.name == WORLD_NAME => ContextKind::Isolated,
            _ => return,
        };
        let (session, unique_id, frame) = (session.clone(), context.unique_id.clone(), FrameId(frame.to_owned()));
        self.contexts.push(Context { session, id: context.id, unique_id, origin: context.origin.clone(), frame, kind });
    }

    /// Drops one context of `session`, or all.
    pub fn drop_contexts(&mut self, session: &Session, only: Option<&str>) {
        let ended = |c: &mut Context| c.session == *session && only.is_none_or(|id| c.unique_id == id);
        for context in self.contexts.extract_if(.., ended).collect::<Vec<_>>() {
            if let Some(frame) = self.get_mut(&context.frame) {
                frame.world.take_if(|world| world.context().unique_id == context.unique_id);
            }
        }
    }
}
