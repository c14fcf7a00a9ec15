//! A tab's log of requests.

use std::collections::VecDeque;
use std::sync::Arc;

use super::exchange::{Exchange, RawHeaders};
use super::log::{Entry, Log};
use super::{clipped, mask_all, now};
use crate::api::PageRequest;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::{self, RequestId};
use crate::cdp::{NetError, Session};
use crate::host::policy_checker::PolicyChecker;
use crate::page::network::body::BodyKeeper;
use crate::runtime::bounded::push_bounded;

/// The most that a tab keeps of headers, payloads and bodies.
const BYTES_KEPT: usize = 4 << 20;
const RAW_HEADERS_WAITING: usize = 256;

pub struct Request {
    pub(super) listed: PageRequest,
    /// What the browser reported. `failure_text` may have our own words instead.
    net_error: NetError,
    pub(super) protocol_id: RequestId,
    pub(super) exchange: Exchange,
}

impl Entry for Request {
    const KEPT: usize = 500;

    fn is_important(&self) -> bool {
        let PageRequest { method, resource_type, .. } = &self.listed;
        !matches!(&**method, "GET" | "OPTIONS") || resource_type == "document" || self.has_failed_visibly()
    }
}

impl Request {
    pub fn masked(&self) -> PageRequest {
        let mut listed = self.listed.clone();
        mask_all([&mut listed.url].into_iter().chain(&mut listed.failure_text));
        listed
    }

    /// A missing picture is seldom what anyone looks for.
    pub(super) fn has_failed_visibly(&self) -> bool {
        let PageRequest { failure_text, status, resource_type, .. } = &self.listed;
        (failure_text.is_some() || status.is_some_and(|status| status >= 400)) && resource_type != "image"
    }
}

pub struct Requests {
    pub log: Log<Request>,
    pub(super) count: u64,
    /// Why we stopped requests that the browser has not reported yet.
    early_reasons: VecDeque<(RequestId, String)>,
    /// They come from another process than a request's other events, and so before or after them.
    raw_headers: VecDeque<RawHeaders>,
    pub(super) keeper: Arc<BodyKeeper>,
}

impl Default for Requests {
    fn default() -> Self {
        let (log, early_reasons, raw_headers) = Default::default();
        Self { log, count: 0, early_reasons, raw_headers, keeper: Arc::new(BodyKeeper::for_recent_bodies()) }
    }
}

impl Requests {
    pub(super) fn follow(&mut self, session: &Session, event: &Event, policy_checker: &PolicyChecker) {
        match event {
            Event::NetworkRequestWillBeSent(sent) => {
                // The hops of a redirect share one id.
                if let Some(response) = &sent.redirect_response {
                    self.note_response(&sent.request_id, response, sent.timestamp, sent.redirect_has_extra_info);
                    self.note_end(&sent.request_id, sent.timestamp);
                }
                let (request, kind) = (&sent.request, sent.r#type.unwrap_or_default().as_str());
                self.add(&sent.request_id, &request.method, &request.url, kind, Exchange::of(session, sent));
            }
            Event::NetworkRequestWillBeSentExtraInfo(extra) => {
                self.note_raw_headers(RawHeaders::new(&extra.request_id, None, &extra.headers));
            }
            Event::NetworkResponseReceivedExtraInfo(extra) => {
                self.note_raw_headers(RawHeaders::new(&extra.request_id, Some(extra.status_code), &extra.headers));
            }
            Event::NetworkResponseReceived(received) => {
                let network::ResponseReceived { request_id, response, timestamp, has_extra_info, .. } = received;
                self.note_response(request_id, response, *timestamp, *has_extra_info);
            }
            Event::FetchRequestPaused(paused) if paused.request.has_post_data == Some(true) => {
                let request = paused.network_id.as_ref().and_then(|id| self.latest(id));
                request.into_iter().for_each(|it| it.exchange.note_paused(&paused.request));
            }
            Event::NetworkDataReceived(data) => {
                self.latest(&data.request_id).into_iter().for_each(|it| it.exchange.note_data(data.data_length));
            }
            Event::NetworkLoadingFinished(finished) => self.note_end(&finished.request_id, finished.timestamp),
            Event::NetworkLoadingFailed(failed) => {
                self.note_failure(&failed.request_id, &failed.error_text, policy_checker);
                self.latest(&failed.request_id).into_iter().for_each(|it| it.exchange.blocked = why_blocked(failed));
                self.note_end(&failed.request_id, failed.timestamp);
            }
            Event::NetworkWebSocketCreated(socket) => {
                self.add(&socket.request_id, "GET", &socket.url, "websocket", Exchange::default());
            }
            Event::NetworkWebSocketFrameError(failed) => {
                self.note_failure(&failed.request_id, &failed.error_message, policy_checker)
            }
            _ => {}
        }
    }

    pub(super) fn explain_failure(&mut self, id: &RequestId, reason: String) {
        match self.latest(id) {
            Some(request) => request.listed.failure_text = Some(reason),
            None => push_bounded(&mut self.early_reasons, (id.clone(), reason), Request::KEPT),
        }
    }

    pub(super) fn find(&self, id: &str) -> Option<&Request> {
        self.log.entries.iter().rfind(|request| request.protocol_id.0 == id)
    }

    pub(super) fn failure_of(&self, id: &str) -> Option<(NetError, String)> {
        let request = self.find(id)?;
        Some((request.net_error, request.listed.failure_text.clone()?))
    }

    /// The id of a request for this URL that has no answer yet.
    pub fn unanswered(&self, method: &str, url: &str) -> Option<RequestId> {
        let is_it = |it: &PageRequest| it.ok.is_none() && !it.mocked && it.method == method && it.url == clipped(url);
        self.log.entries.iter().rfind(|request| is_it(&request.listed)).map(|request| request.protocol_id.clone())
    }

    pub fn has(&self, id: &RequestId) -> bool {
        self.find(&id.0).is_some()
    }

    /// Records that a route answered in the server's place.
    pub fn note_mocked(&mut self, id: &RequestId, body: Option<&str>) {
        if let Some(request) = self.latest(id) {
            request.listed.mocked = true;
            body.inspect(|body| request.exchange.keep_mocked_body(body));
        }
    }

    fn add(&mut self, id: &RequestId, method: &str, url: &str, kind: &str, exchange: Exchange) {
        self.count += 1;
        let listed = PageRequest {
            id: format!("r{}", self.count),
            timestamp: now(),
            method: clipped(method),
            url: clipped(url),
            resource_type: kind.to_ascii_lowercase(),
            ..PageRequest::default()
        };
        self.log.push(Request { listed, net_error: NetError::Other, protocol_id: id.clone(), exchange });
        self.make_room();
    }

    fn note_response(&mut self, id: &RequestId, response: &network::Response, time: f64, has_raw_headers: bool) {
        if let Some(Request { listed, exchange, .. }) = self.latest(id) {
            (listed.status, listed.ok) = (Some(response.status), Some((200..300).contains(&response.status)));
            exchange.note_response(response, time, has_raw_headers);
        }
    }

    fn note_failure(&mut self, id: &RequestId, cause: &str, policy_checker: &PolicyChecker) {
        let place = self.early_reasons.iter().position(|(known, _)| known == id);
        let early = place.and_then(|place| self.early_reasons.remove(place)).map(|(_, reason)| reason);
        if let Some(Request { listed, net_error, .. }) = self.latest(id) {
            (listed.ok, *net_error) = (Some(false), NetError::of(cause));
            listed.failure_text = listed.failure_text.take().or(early);
            listed.failure_text.get_or_insert_with(|| clipped(&policy_checker.explain(cause, &listed.url)));
        }
    }

    fn note_end(&mut self, id: &RequestId, time: f64) {
        self.latest(id).into_iter().for_each(|request| request.exchange.ended = Some(time));
        self.assign_raw_headers(id);
        self.make_room();
    }

    fn note_raw_headers(&mut self, headers: RawHeaders) {
        let id = headers.id.clone();
        push_bounded(&mut self.raw_headers, headers, RAW_HEADERS_WAITING);
        if self.latest(&id).is_some_and(|request| request.exchange.ended.is_some()) {
            self.assign_raw_headers(&id);
        }
    }

    /// Gives them to a request's hops, in order. Only its response tells whether a hop has any.
    pub(super) fn assign_raw_headers(&mut self, id: &RequestId) {
        let entries = &mut self.log.entries;
        self.raw_headers.retain_mut(|raw| {
            raw.id != *id || !entries.iter_mut().any(|hop| hop.protocol_id == *id && hop.exchange.take_raw(raw))
        });
    }

    /// Forgets the details of the oldest requests, and of the important ones last.
    pub(super) fn make_room(&mut self) {
        let mut size: usize = self.log.entries.iter().map(|request| request.exchange.size()).sum();
        for is_important in [false, true] {
            for request in &mut self.log.entries {
                if size <= BYTES_KEPT {
                    return;
                }
                // A request that runs may yet fail.
                if is_important || !(request.is_important() || request.listed.ok.is_none()) {
                    size -= request.exchange.size();
                    request.exchange.parts = None;
                }
            }
        }
    }

    pub(super) fn latest(&mut self, id: &RequestId) -> Option<&mut Request> {
        self.log.entries.iter_mut().rfind(|request| request.protocol_id == *id)
    }
}

/// For such a request the browser's error says only that it failed.
pub(super) fn why_blocked(failed: &network::LoadingFailed) -> Option<String> {
    let cors =
        failed.cors_error_status.as_ref().map(|it| format!("CORS: {} {}", it.cors_error.as_str(), it.failed_parameter));
    cors.or_else(|| failed.blocked_reason.map(|reason| reason.as_str().to_owned())).map(|why| clipped(why.trim()))
}
