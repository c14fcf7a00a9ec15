//! The pages, requests and responses of a HAR recording, collected in memory from the browser's events.

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::Arc;

use tokio::sync::Notify;

use crate::api::Failure;
use crate::cdp::protocol::network::{self, Headers, LoaderId, RequestId, ResourceType};
use crate::cdp::protocol::target::TargetId;
use crate::cdp::protocol::{Event, page};
use crate::page::Tab;
use crate::page::network::body::Body;

const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: usize = 128 << 20;
pub const LARGEST_BODY: usize = 8 << 20;

#[derive(Default)]
pub struct RequestLog {
    pub pages: Vec<Page>,
    pub exchanges: Vec<Exchange>,
    pub chains: HashMap<RequestId, RedirectChain>,
    bytes: usize,
    pub truncated: bool,
    /// The exchanges that changed since the journal last wrote them.
    pub changed: BTreeSet<usize>,
    pub on_change: Arc<Notify>,
}

pub struct Page {
    tab: TargetId,
    loader: LoaderId,
    pub url: String,
    pub wall_time: f64,
    pub began: f64,
    pub parsed: Option<f64>,
    pub loaded: Option<f64>,
}

/// One request and its response.
#[derive(Default)]
pub struct Exchange {
    pub page: Option<usize>,
    /// The URL of the page that made the request. For a document, its own URL.
    document: String,
    pub sent: network::RequestWillBeSent,
    /// Whether the request's body is binary, and so is stored as base64.
    pub sent_base64: bool,
    pub response: Option<network::Response>,
    /// Whether it was answered without the network, as from the cache. It then has no raw headers.
    is_local: bool,
    pub request_headers: Option<Headers>,
    pub response_headers: Option<Headers>,
    pub decoded_size: i64,
    pub transfer_size: f64,
    /// The response body, or why it could not be recorded.
    pub body: Option<Result<Body, Failure>>,
    pub ended: Option<f64>,
    pub failure: Option<String>,
}

/// A request and its redirects, which share one id. Only the raw headers have the cookies. They come in separate
/// `ExtraInfo` events, before or after their hop, so they are queued here.
#[derive(Default)]
pub struct RedirectChain {
    hops: Vec<usize>,
    request_headers: VecDeque<Headers>,
    response_headers: VecDeque<Headers>,
}

impl RequestLog {
    pub fn follow(&mut self, tab: &Tab, event: &Event) {
        match event {
            Event::NetworkRequestWillBeSent(sent) => self.begin(tab, sent),
            Event::NetworkRequestWillBeSentExtraInfo(extra) => {
                let chain = self.chain(&extra.request_id, header_bytes(&extra.headers));
                chain.into_iter().for_each(|chain| chain.request_headers.push_back(extra.headers.clone()));
            }
            Event::NetworkResponseReceivedExtraInfo(extra) => {
                let chain = self.chain(&extra.request_id, header_bytes(&extra.headers));
                chain.into_iter().for_each(|chain| chain.response_headers.push_back(extra.headers.clone()));
            }
            Event::NetworkResponseReceived(received) => {
                self.answer(&received.request_id, &received.response, received.has_extra_info);
            }
            Event::NetworkDataReceived(data) => {
                // Don't mark the exchange as changed, or a stream would flood the journal.
                let Some(index) = self.last_hop(&data.request_id) else { return };
                let size = &mut self.exchanges[index].decoded_size;
                *size = size.saturating_add(data.data_length);
            }
            Event::NetworkLoadingFinished(finished) => self.change(&finished.request_id, |it| {
                (it.ended, it.transfer_size) = (Some(finished.timestamp), finished.encoded_data_length);
            }),
            Event::NetworkLoadingFailed(failed) => self.change(&failed.request_id, |it| {
                it.ended = Some(failed.timestamp);
                it.failure = Some(tab.environment.policy_checker.explain(&failed.error_text, &it.sent.request.url));
            }),
            Event::PageLifecycleEvent(page::LifecycleEvent { loader_id, name, timestamp, .. }) => {
                match (self.pages.iter_mut().rfind(|page| page.loader == *loader_id), name.as_str()) {
                    (Some(page), "DOMContentLoaded") => page.parsed = Some(*timestamp),
                    (Some(page), "load") => page.loaded = Some(*timestamp),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn begin(&mut self, tab: &Tab, sent: &network::RequestWillBeSent) {
        let (id, request) = (&sent.request_id, &sent.request);
        if let Some(response) = &sent.redirect_response {
            self.answer(id, response, sent.redirect_has_extra_info);
            self.change(id, |it| it.ended = Some(sent.timestamp));
        }
        // `data:` and `blob:` URLs are not network traffic.
        if !request.url.starts_with("http") {
            return;
        }
        let document = if sent.r#type == Some(ResourceType::Document) { request.url.clone() } else { tab.url() };
        let (index, size) = (self.exchanges.len(), document.len() + request.url.len() + header_bytes(&request.headers));
        let Some(chain) = self.chain(id, size) else { return drop(self.chains.remove(id)) };
        chain.hops.push(index);
        let in_main_frame = sent.frame_id.as_ref().is_some_and(|frame| frame.0 == tab.target_id.0);
        if in_main_frame && sent.r#type == Some(ResourceType::Document) && sent.redirect_response.is_none() {
            self.pages.push(Page {
                tab: tab.target_id.clone(),
                loader: sent.loader_id.clone(),
                url: request.url.clone(),
                wall_time: sent.wall_time,
                began: sent.timestamp,
                parsed: None,
                loaded: None,
            });
        }
        let page = self.pages.iter().rposition(|page| page.tab == tab.target_id);
        let sent = network::RequestWillBeSent { redirect_response: None, ..sent.clone() };
        self.exchanges.push(Exchange { page, document, sent, ..Exchange::default() });
        self.change_at(index, |_| {});
    }

    fn answer(&mut self, id: &RequestId, response: &network::Response, has_raw_headers: bool) {
        if self.has_room(response.url.len() + header_bytes(&response.headers)) {
            self.change(id, |it| (it.response, it.is_local) = (Some(response.clone()), !has_raw_headers));
        }
    }

    /// `None` once the log is full.
    fn chain(&mut self, id: &RequestId, added_bytes: usize) -> Option<&mut RedirectChain> {
        let is_full = self.exchanges.len().max(self.chains.len()) >= MOST_ENTRIES;
        self.truncated |= is_full;
        (!is_full && self.has_room(added_bytes)).then(|| self.chains.entry(id.clone()).or_default())
    }

    fn has_room(&mut self, bytes: usize) -> bool {
        let fits = self.bytes + bytes <= MOST_BYTES;
        self.bytes += if fits { bytes } else { 0 };
        self.truncated |= !fits;
        fits
    }

    pub fn last_hop(&self, id: &RequestId) -> Option<usize> {
        self.chains.get(id)?.hops.last().copied()
    }

    fn change(&mut self, id: &RequestId, change: impl FnOnce(&mut Exchange)) {
        if let Some(index) = self.last_hop(id) {
            self.change_at(index, change);
        }
    }

    fn change_at(&mut self, index: usize, change: impl FnOnce(&mut Exchange)) {
        let Some(exchange) = self.exchanges.get_mut(index) else { return };
        change(exchange);
        self.changed.insert(index);
        self.on_change.notify_one();
    }

    pub fn add_body(&mut self, index: usize, bytes: usize, add: impl FnOnce(&mut Exchange)) {
        if self.has_room(bytes) {
            self.change_at(index, add);
        }
    }

    pub fn add_response_body(&mut self, index: usize, body: Result<Body, Failure>) {
        let fits = body.as_ref().map_or(true, |body| body.size() <= LARGEST_BODY && self.has_room(body.size()));
        self.truncated |= !fits;
        let body = if fits { body } else { Err(too_large()) };
        self.change_at(index, |it| it.body = Some(body));
    }

    pub fn drop_pages_without_request(&mut self) {
        let asked: HashSet<_> = self.exchanges.iter().map(|it| (&it.sent.loader_id.0, &it.sent.request.url)).collect();
        let mut places = Vec::new();
        for page in std::mem::take(&mut self.pages) {
            let is_kept = asked.contains(&(&page.loader.0, &page.url));
            places.push(is_kept.then_some(self.pages.len()));
            self.pages.extend(is_kept.then_some(page));
        }
        for exchange in &mut self.exchanges {
            exchange.page = exchange.page.and_then(|index| *places.get(index)?);
        }
    }
}

impl RedirectChain {
    /// Gives the queued raw headers to the hops, in order. Only its response tells whether a hop has any.
    pub fn assign_raw_headers(&mut self, exchanges: &mut [Exchange], is_due: fn(&Exchange) -> bool) {
        for &index in &self.hops {
            let hop = &mut exchanges[index];
            if !hop.is_local && is_due(hop) {
                hop.request_headers = hop.request_headers.take().or_else(|| self.request_headers.pop_front());
                hop.response_headers = hop.response_headers.take().or_else(|| self.response_headers.pop_front());
            }
        }
    }
}

impl Exchange {
    pub fn site(&self) -> String {
        self.document.split_inclusive('/').take(3).collect()
    }
}

pub fn too_large() -> Failure {
    Failure::failed("the body is too large for the recording")
}

fn header_bytes(headers: &Headers) -> usize {
    headers.iter().map(|(name, value)| name.len() + value.as_str().map_or(0, str::len)).sum()
}
