//! Follows the browser's events to know which site's code runs in each target.

use std::collections::{HashMap, VecDeque};

use url::Url;

use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::RequestId;
use crate::cdp::protocol::page::FrameId;
use crate::cdp::protocol::target::{SessionId, TargetId};
use crate::page::Tab;
use crate::policy::Host;
use crate::runtime::bounded::push_bounded;

const REQUESTS_KEPT: usize = 4096;
const SOCKETS_KEPT: usize = 256;

/// Who is behind a document or a request.
#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    /// Our caller: a blank tab that no page opened, or a file of an allowed folder.
    Caller,
    Site(Host),
    Unknown,
}

impl Source {
    /// `None` for an address that has no site of its own, such as `about:blank` or `data:`.
    pub fn at(url: &str) -> Option<Self> {
        let Some(path) = url.strip_prefix("file:///") else { return host_of(url).map(Self::Site) };
        // The files of an allowed folder are the user's own, except for those that sites sent.
        let path = percent_encoding::percent_decode_str(path).decode_utf8_lossy();
        let is_downloaded = path.split('/').any(|folder| folder.eq_ignore_ascii_case("downloads"));
        Some(if is_downloaded { Self::Unknown } else { Self::Caller })
    }
}

pub fn host_of(url: &str) -> Option<Host> {
    let url = Url::parse(url.strip_prefix("blob:").unwrap_or(url)).ok()?;
    Host::of(&url).filter(|_| matches!(url.scheme(), "http" | "https"))
}

/// Chromium gives each site its own targets, so all frames of a target have the source of its top frame.
struct Target {
    tab: TargetId,
    top: FrameId,
    source: Source,
    /// The source of the previous document, whose last requests can arrive after it has gone.
    earlier: Source,
}

#[derive(Default)]
pub struct Sources {
    targets: HashMap<SessionId, Target>,
    /// Service workers and shared workers, which belong to no tab. Their requests have the worker's id as the frame id.
    workers: HashMap<FrameId, Source>,
    requests: VecDeque<(RequestId, Source)>,
    sockets: VecDeque<((Host, u16), Source)>,
}

impl Sources {
    pub fn add_tab(&mut self, tab: &Tab) {
        let source = if tab.opener.is_some() { Source::Unknown } else { Source::Caller };
        let Some(session) = tab.session.id() else { return };
        self.add(session, &tab.target_id, &tab.target_id, source);
    }

    fn add(&mut self, session: &SessionId, tab: &TargetId, id: &TargetId, source: Source) {
        let target = Target { tab: tab.clone(), top: FrameId(id.0.clone()), source, earlier: Source::Caller };
        self.targets.insert(session.clone(), target);
    }

    pub fn remove_tab(&mut self, tab: &TargetId) {
        self.targets.retain(|_, target| target.tab != *tab);
    }

    pub fn set_worker(&mut self, id: &TargetId, source: Option<Source>) {
        match source {
            Some(source) => self.workers.insert(FrameId(id.0.clone()), source),
            None => self.workers.remove(&FrameId(id.0.clone())),
        };
    }

    pub fn follow(&mut self, tab: &Tab, session: &Session, event: &Event) {
        match event {
            Event::TargetAttachedToTarget(child)
                if tab.owns(&session.connection().session(child.session_id.clone())) =>
            {
                self.add(&child.session_id, &tab.target_id, &child.target_info.target_id, self.of_session(session));
            }
            Event::TargetDetachedFromTarget(_) => self.targets.retain(|id, target| {
                target.tab != tab.target_id || tab.owns(&session.connection().session(id.clone()))
            }),
            Event::PageFrameNavigated(navigated) => self.enter(session, &navigated.frame.id.0, &navigated.frame.url),
            // Only this event gives the origin of a blank document.
            Event::RuntimeExecutionContextCreated(created) => {
                let frame = created.context.aux_data.as_ref().and_then(|about| about.get("frameId")?.as_str());
                self.enter(session, frame.unwrap_or_default(), &created.context.origin);
            }
            _ => {}
        }
    }

    fn enter(&mut self, session: &Session, frame: &str, url: &str) {
        if let Some(target) = session.id().and_then(|id| self.targets.get_mut(id))
            && target.top.0 == frame
            && let Some(source) = Source::at(url).filter(|source| *source != target.source)
        {
            target.earlier = std::mem::replace(&mut target.source, source);
        }
    }

    pub fn note_request(&mut self, session: &Session, id: &RequestId) {
        let request = (id.clone(), self.of_session(session));
        push_bounded(&mut self.requests, request, REQUESTS_KEPT);
    }

    pub fn note_socket(&mut self, session: &Session, to: (Host, u16)) {
        let socket = (to, self.of_session(session));
        push_bounded(&mut self.sockets, socket, SOCKETS_KEPT);
    }

    pub fn of_session(&self, session: &Session) -> Source {
        self.target(session).map_or(Source::Unknown, |target| target.source.clone())
    }

    pub fn before(&self, session: &Session) -> Source {
        self.target(session).map_or(Source::Unknown, |target| target.earlier.clone())
    }

    fn target(&self, session: &Session) -> Option<&Target> {
        self.targets.get(session.id()?)
    }

    pub fn of_worker(&self, id: &FrameId) -> Option<Source> {
        self.workers.get(id).cloned()
    }

    pub fn of_request(&self, id: &RequestId) -> Option<Source> {
        self.requests.iter().rfind(|(known, _)| known == id).map(|(_, source)| source.clone())
    }

    /// Removes and returns the source that most recently opened a WebSocket to this host and port.
    pub fn take_socket(&mut self, to: &(Host, u16)) -> Option<Source> {
        let index = self.sockets.iter().rposition(|(known, _)| known == to)?;
        self.sockets.remove(index).map(|(_, source)| source)
    }

    pub fn in_tab(&self, tab: &TargetId) -> impl Iterator<Item = &Source> {
        self.targets.values().filter(move |target| target.tab == *tab).map(|target| &target.source)
    }

    pub fn all(&self) -> impl Iterator<Item = &Source> {
        self.targets.values().map(|target| &target.source).chain(self.workers.values())
    }
}
