//! Records the requests of all a browser's tabs, for a HAR file.

mod format;
mod journal;

use std::collections::{BTreeSet, HashMap, HashSet, VecDeque};
use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use serde_json::Value;
use tokio::sync::Notify;
use tokio::task::JoinSet;

use super::Draft;
use crate::api::{Failure, FailureKind};
use crate::cdp::Session;
use crate::cdp::protocol::network::{self, Headers, LoaderId, RequestId, ResourceType};
use crate::cdp::protocol::target::TargetId;
use crate::cdp::protocol::{Event, page};
use crate::host::policy_checker::PolicyChecker;
use crate::page::Tab;
use crate::page::network::body::{Body, Keeper};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;
pub use journal::recover;

const MOST_ENTRIES: usize = 20_000;
const MOST_BYTES: usize = 128 << 20;
const LARGEST_BODY: usize = 8 << 20;

pub struct Recording {
    /// Only if bodies are recorded.
    keeper: Option<Arc<Keeper>>,
    covered_tabs: HashSet<TargetId>,
    with_credentials: bool,
    log: Arc<Mutex<Log>>,
    /// The tasks that fetch bodies from the browser.
    fetches: JoinSet<()>,
    journal: JoinSet<()>,
}

pub struct Har {
    pub json: Value,
    pub entries: usize,
    pub truncated: bool,
}

#[derive(Default)]
struct Log {
    pages: Vec<Page>,
    exchanges: Vec<Exchange>,
    chains: HashMap<RequestId, Chain>,
    bytes: usize,
    truncated: bool,
    /// The exchanges that changed since the journal last wrote them.
    changed: BTreeSet<usize>,
    news: Arc<Notify>,
}

struct Page {
    tab: TargetId,
    loader: LoaderId,
    url: String,
    wall_time: f64,
    began: f64,
    parsed: Option<f64>,
    loaded: Option<f64>,
}

/// One request and its response.
#[derive(Default)]
struct Exchange {
    page: Option<usize>,
    /// The URL of the page that made the request. For a document, its own URL.
    document: String,
    sent: network::RequestWillBeSent,
    /// Whether the request's body is binary, and so is stored as base64.
    sent_base64: bool,
    response: Option<network::Response>,
    /// Whether it was answered without the network, as from the cache. It then has no raw headers.
    is_local: bool,
    request_headers: Option<Headers>,
    response_headers: Option<Headers>,
    decoded_size: i64,
    transfer_size: f64,
    /// The response body, or why it could not be recorded.
    body: Option<Result<Body, Failure>>,
    ended: Option<f64>,
    failure: Option<String>,
}

/// A request and its redirects, which share one id. Only the raw headers have the cookies. They come in separate
/// `ExtraInfo` events, before or after their hop, so they are queued here.
#[derive(Default)]
struct Chain {
    hops: Vec<usize>,
    request_headers: VecDeque<Headers>,
    response_headers: VecDeque<Headers>,
}

impl Recording {
    pub fn new(with_bodies: bool, with_credentials: bool) -> Self {
        let (keeper, covered_tabs) = (with_bodies.then(Arc::default), HashSet::new());
        let (log, fetches, journal) = Default::default();
        Self { keeper, covered_tabs, with_credentials, log, fetches, journal }
    }

    pub(super) fn keep_journal(&mut self, draft: Draft, policy_checker: PolicyChecker) {
        let writer = format::Writer { with_credentials: self.with_credentials };
        self.journal.spawn(journal::keep(Arc::clone(&self.log), writer, draft, policy_checker));
    }

    /// Tells the browser to keep the response bodies of these tabs. For a later tab, its first event does that.
    pub fn cover(&mut self, tabs: Vec<Arc<Tab>>) -> impl Future<Output = ()> + use<> {
        self.covered_tabs.extend(tabs.iter().map(|tab| tab.target_id.clone()));
        let keeper = self.keeper.clone();
        async move {
            let Some(keeper) = keeper else { return };
            join_all(tabs.iter().map(|tab| keeper.cover_tab(tab))).await;
        }
    }

    pub(super) fn follow(&mut self, tab: &Arc<Tab>, session: &Session, event: &Event) {
        if self.keeper.is_some() && !self.covered_tabs.contains(&tab.target_id) {
            let covering = self.cover(vec![Arc::clone(tab)]);
            self.fetches.spawn(covering);
        }
        let shared = Arc::clone(&self.log);
        let mut log = shared.locked();
        log.follow(tab, event);
        while self.fetches.try_join_next().is_some() {}
        match event {
            // The event omits a long body, and decodes a binary one as Latin-1, so we ask for these separately.
            Event::NetworkRequestWillBeSent(network::RequestWillBeSent { request_id, request, .. })
                if request.has_post_data == Some(true)
                    && request.post_data.as_ref().is_none_or(|body| !body.is_ascii()) =>
            {
                let Some(index) = log.last_hop(request_id) else { return };
                let (log, reply) = (
                    Arc::clone(&self.log),
                    session.send(network::GetRequestPostData { request_id: request_id.clone() }),
                );
                self.fetches.spawn(async move {
                    let Ok(reply) = reply.await else { return };
                    log.locked().add_body(index, reply.post_data.len(), |it| {
                        (it.sent.request.post_data, it.sent_base64) = (Some(reply.post_data), reply.base64_encoded);
                    });
                });
            }
            Event::TargetAttachedToTarget(child) if child.target_info.r#type == "iframe" => {
                let Some(keeper) = self.keeper.clone() else { return };
                let (tab, id) = (Arc::clone(tab), child.target_info.target_id.clone());
                self.fetches.spawn(async move { drop(keeper.cover(&tab, id).await) });
            }
            Event::NetworkLoadingFinished(network::LoadingFinished { request_id, .. }) => {
                let (Some(keeper), Some(index)) = (self.keeper.clone(), log.last_hop(request_id)) else { return };
                let exchange = &log.exchanges[index];
                if exchange.decoded_size > LARGEST_BODY as i64 {
                    log.truncated = true;
                    return log.add_response_body(index, Err(too_large()));
                }
                let has_body =
                    exchange.sent.request.method != "HEAD" && exchange.sent.r#type != Some(ResourceType::Preflight);
                let Some(response) = exchange.response.clone().filter(|_| has_body) else { return };
                let (log, tab, session, id) =
                    (Arc::clone(&self.log), Arc::clone(tab), session.clone(), request_id.clone());
                self.fetches.spawn(async move {
                    let body = keeper.body(&tab, &session, id, &response).await;
                    log.locked().add_response_body(index, body);
                });
            }
            _ => {}
        }
    }

    /// `browser` is its name and version, as in `Chrome/140.0`.
    pub async fn finish(mut self, browser: &str, policy_checker: &PolicyChecker, deadline: Deadline) -> Har {
        let fetched = deadline.within(async { while self.fetches.join_next().await.is_some() {} }).await;
        self.journal.shutdown().await;
        let mut log = std::mem::take(&mut *self.log.locked());
        log.chains.values_mut().for_each(|chain| chain.deal_out_headers(&mut log.exchanges, |_| true));
        let refusals = Refusals::of(log.exchanges.iter().map(Exchange::site).collect(), policy_checker).await;
        log.exchanges.retain(|exchange| refusals.allow(exchange));
        log.drop_pages_without_request();
        log.exchanges.sort_by(|a, b| a.sent.timestamp.total_cmp(&b.sent.timestamp));
        let json = format::Writer { with_credentials: self.with_credentials }.log(&log.pages, &log.exchanges, browser);
        Har { json, entries: log.exchanges.len(), truncated: log.truncated || fetched.is_none() }
    }
}

impl Log {
    fn follow(&mut self, tab: &Tab, event: &Event) {
        match event {
            Event::NetworkRequestWillBeSent(sent) => self.begin(tab, sent),
            Event::NetworkRequestWillBeSentExtraInfo(extra) => {
                let chain = self.chain(&extra.request_id, weight(&extra.headers));
                chain.into_iter().for_each(|chain| chain.request_headers.push_back(extra.headers.clone()));
            }
            Event::NetworkResponseReceivedExtraInfo(extra) => {
                let chain = self.chain(&extra.request_id, weight(&extra.headers));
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
        let (index, size) = (self.exchanges.len(), document.len() + request.url.len() + weight(&request.headers));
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

    fn answer(&mut self, id: &RequestId, response: &network::Response, from_the_wire: bool) {
        if self.has_room(response.url.len() + weight(&response.headers)) {
            self.change(id, |it| (it.response, it.is_local) = (Some(response.clone()), !from_the_wire));
        }
    }

    /// `None` once the log is full.
    fn chain(&mut self, id: &RequestId, added_bytes: usize) -> Option<&mut Chain> {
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

    fn last_hop(&self, id: &RequestId) -> Option<usize> {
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
        self.news.notify_one();
    }

    fn add_body(&mut self, index: usize, bytes: usize, add: impl FnOnce(&mut Exchange)) {
        if self.has_room(bytes) {
            self.change_at(index, add);
        }
    }

    fn add_response_body(&mut self, index: usize, body: Result<Body, Failure>) {
        let fits = body.as_ref().map_or(true, |body| body.size() <= LARGEST_BODY && self.has_room(body.size()));
        self.truncated |= !fits;
        let body = if fits { body } else { Err(too_large()) };
        self.change_at(index, |it| it.body = Some(body));
    }

    fn drop_pages_without_request(&mut self) {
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

impl Chain {
    /// Gives the queued raw headers to the hops, in order. Only its response tells whether a hop has any.
    fn deal_out_headers(&mut self, exchanges: &mut [Exchange], is_due: fn(&Exchange) -> bool) {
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
    fn site(&self) -> String {
        self.document.split_inclusive('/').take(3).collect()
    }
}

/// The sites that the policy blocks. A tab that is not ours can show one, and its requests must stay out of the file.
struct Refusals(HashMap<String, Failure>);

impl Refusals {
    async fn of(sites: HashSet<String>, policy_checker: &PolicyChecker) -> Self {
        let sites = sites.into_iter().filter(|site| site.starts_with("http"));
        let verdicts = join_all(sites.map(async |site| policy_checker.check(&site).await.err().map(|why| (site, why))));
        Self(verdicts.await.into_iter().flatten().collect())
    }

    fn allow(&self, exchange: &Exchange) -> bool {
        match self.0.get(&exchange.site()) {
            None => true,
            // A navigation to a host that was not found is worth recording, and reveals no page content.
            Some(Failure { kind: FailureKind::NavigationUnchecked, .. }) => {
                exchange.response.is_none() && exchange.sent.r#type == Some(ResourceType::Document)
            }
            Some(_) => false,
        }
    }
}

fn too_large() -> Failure {
    Failure::failed("the body is too large for the recording")
}

fn weight(headers: &Headers) -> usize {
    headers.iter().map(|(name, value)| name.len() + value.as_str().map_or(0, str::len)).sum()
}
