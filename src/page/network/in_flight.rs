//! The requests that a tab has under way.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::writes::WriteStage;
use crate::cdp::protocol::network::{LoaderId, RequestId, RequestWillBeSent, ResourceType};
use crate::cdp::protocol::page::{self, FrameId};
use crate::cdp::protocol::{Event, fetch};
use crate::page::{Frame, Tab};
use crate::policy::write_method;
use crate::runtime::bounded::push_bounded;

const IDLE_TIME: Duration = Duration::from_millis(500);
/// Past this many, further requests are not waited for.
const REQUESTS_TRACKED: usize = 2000;
const CHALLENGES_KEPT: usize = 64;
const EARLY_WRITES_KEPT: usize = 64;

impl RequestWillBeSent {
    /// A navigation's request has the id of its loader.
    pub fn is_navigation(&self) -> bool {
        self.request_id.0 == self.loader_id.0
    }
}

pub struct Request {
    pub kind: ResourceType,
    pub began: Instant,
    pub is_answered: bool,
    frame: Option<FrameId>,
    loader: LoaderId,
    /// Its URL and how far it has come, if it is a write.
    write: Option<(String, WriteStage)>,
}

impl Request {
    fn is_write_at(&self, stage: WriteStage) -> bool {
        self.write.as_ref().is_some_and(|(_, own)| *own == stage)
    }
}

#[derive(Default)]
pub struct Traffic {
    in_flight: HashMap<RequestId, Request>,
    last_change: Option<Instant>,
    challenged: VecDeque<fetch::RequestId>,
    /// Writes that were judged before their page reported them.
    early_writes: VecDeque<(RequestId, WriteStage)>,
    /// Whether any write was ever held, which spares other tabs the search for one.
    has_held_writes: bool,
}

impl Traffic {
    /// Leaves out favicons, event streams, workers' scripts and held writes, which nobody waits for.
    pub fn in_flight(&self) -> impl Iterator<Item = &Request> {
        self.in_flight.values().filter(|request| !request.is_write_at(WriteStage::Held))
    }

    pub fn holds_frame(&self, frame: &FrameId) -> bool {
        self.held_forms().any(|form| form.frame.as_ref() == Some(frame))
    }

    pub fn holds_form_to(&self, url: &str) -> bool {
        self.held_forms().any(|form| form.write.as_ref().is_some_and(|(own, _)| own == url))
    }

    fn held_forms(&self) -> impl Iterator<Item = &Request> {
        let all = self.in_flight.values().filter(|_| self.has_held_writes);
        all.filter(|request| request.kind == ResourceType::Document && request.is_write_at(WriteStage::Held))
    }

    pub(super) fn forget_held_forms(&mut self) {
        self.in_flight.retain(|_, it| it.kind != ResourceType::Document || !it.is_write_at(WriteStage::Held));
    }

    /// Whether a write that has no answer yet is at this stage.
    pub(super) fn has_write_at(&self, stage: WriteStage) -> bool {
        self.in_flight.values().any(|request| !request.is_answered && request.is_write_at(stage))
    }

    /// A write that a service worker passes on has another id, so it is found by its URL.
    pub(super) fn note_write(&mut self, id: Option<&RequestId>, url: &str, stage: WriteStage) {
        self.has_held_writes |= stage == WriteStage::Held;
        let is_same = |(known, earlier): &&mut (String, WriteStage)| {
            known == url && *earlier != stage && matches!(earlier, WriteStage::Unjudged | WriteStage::Held)
        };
        let write = match id.and_then(|id| self.in_flight.get_mut(id)) {
            Some(request) => Some(request.write.get_or_insert_with(|| (url.to_owned(), stage))),
            None => self.in_flight.values_mut().filter_map(|request| request.write.as_mut()).find(is_same),
        };
        match (write, id) {
            (Some(write), _) => write.1 = stage,
            (None, Some(id)) => push_bounded(&mut self.early_writes, (id.clone(), stage), EARLY_WRITES_KEPT),
            (None, None) => {}
        }
    }

    pub(super) fn give_up_unjudged_writes(&mut self) {
        let unjudged = self.in_flight.values_mut().filter(|request| request.is_write_at(WriteStage::Unjudged));
        unjudged.for_each(|request| request.write = None);
    }

    fn write_of(&mut self, sent: &RequestWillBeSent) -> Option<(String, WriteStage)> {
        let early = self.early_writes.iter().rfind(|(id, _)| *id == sent.request_id).map(|(_, stage)| *stage);
        self.early_writes.retain(|(id, _)| *id != sent.request_id);
        let stage =
            early.or_else(|| write_method(&sent.request.method, std::iter::empty()).map(|_| WriteStage::Unjudged));
        stage.map(|stage| (sent.request.url.clone(), stage))
    }

    /// For how long no request has begun or ended.
    pub fn quiet_for(&self) -> Duration {
        self.last_change.map_or(Duration::MAX, |at| at.elapsed())
    }

    pub fn is_first_challenge(&mut self, id: &fetch::RequestId) -> bool {
        let is_first = !self.challenged.contains(id);
        push_bounded(&mut self.challenged, id.clone(), CHALLENGES_KEPT);
        is_first
    }

    pub fn follow(&mut self, event: &Event, main: &Frame) {
        let before = self.in_flight.len();
        match event {
            Event::NetworkRequestWillBeSent(sent) => {
                let kind = sent.r#type.unwrap_or_default();
                // No event reports that a shared worker's script has arrived.
                let is_for_worker = sent.loader_id.0.is_empty() && kind == ResourceType::Script;
                let is_background =
                    is_for_worker || kind == ResourceType::EventSource || sent.request.url.ends_with("/favicon.ico");
                if !is_background && before < REQUESTS_TRACKED {
                    let (frame, loader) = (sent.frame_id.clone(), sent.loader_id.clone());
                    let write = self.write_of(sent);
                    let request = Request { kind, began: Instant::now(), is_answered: false, frame, loader, write };
                    self.in_flight.insert(sent.request_id.clone(), request);
                }
            }
            Event::NetworkResponseReceived(received) => {
                self.in_flight.entry(received.request_id.clone()).and_modify(|request| request.is_answered = true);
            }
            Event::NetworkLoadingFinished(finished) => drop(self.in_flight.remove(&finished.request_id)),
            Event::NetworkLoadingFailed(failed) => drop(self.in_flight.remove(&failed.request_id)),
            // When a document is replaced, the browser does not always report the end of its requests.
            Event::PageFrameNavigated(page::FrameNavigated { frame, .. }) => self.in_flight.retain(|_, request| {
                request.loader == frame.loader_id || (frame.id != main.id && request.frame.as_ref() != Some(&frame.id))
            }),
            Event::PageFrameDetached(detached) if detached.reason != page::FrameDetachedReason::Swap => {
                self.in_flight.retain(|_, request| request.frame.as_ref() != Some(&detached.frame_id));
            }
            _ => {}
        }
        if self.in_flight.len() != before {
            self.last_change = Some(Instant::now());
        }
    }
}

impl Tab {
    /// Waits until no frame has had a request under way for half a second.
    pub async fn network_idle(&self) {
        loop {
            let quiet_since =
                self.until(|state| state.traffic.in_flight.is_empty().then_some(state.traffic.last_change)).await;
            let Some(since) = quiet_since else { return };
            sleep_until(since + IDLE_TIME).await;
            if self.read(|state| state.traffic.last_change) == quiet_since {
                return;
            }
        }
    }
}
