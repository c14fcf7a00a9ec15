//! HAR recordings. This file passes the tabs' events to the request log, fetches bodies, and builds the finished HAR.

mod format;
mod journal;
mod request_log;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use serde_json::Value;
use tokio::task::JoinSet;

use self::request_log::{Exchange, LARGEST_BODY, RequestLog, too_large};
use super::Draft;
use crate::api::{Failure, FailureKind};
use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::{self, ResourceType};
use crate::cdp::protocol::target::TargetId;
use crate::host::policy_checker::PolicyChecker;
use crate::page::Tab;
use crate::page::network::body::BodyKeeper;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::order::Order;
use crate::runtime::sync::Locked;
pub use journal::recover;

pub struct Recording {
    /// Only if bodies are recorded.
    keeper: Option<Arc<BodyKeeper>>,
    covered_tabs: HashSet<TargetId>,
    with_credentials: bool,
    log: Arc<Mutex<RequestLog>>,
    /// The tasks that fetch bodies from the browser.
    fetches: JoinSet<()>,
    journal: JoinSet<()>,
}

pub struct Har {
    pub json: Value,
    pub entries: usize,
    pub truncated: bool,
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
        log.chains.values_mut().for_each(|chain| chain.assign_raw_headers(&mut log.exchanges, |_| true));
        let blocked = BlockedSites::of(log.exchanges.iter().map(Exchange::site).collect(), policy_checker).await;
        log.exchanges.retain(|exchange| blocked.allow(exchange));
        log.drop_pages_without_request();
        log.exchanges.order_by(|a, b| a.sent.timestamp.total_cmp(&b.sent.timestamp));
        let json = format::Writer { with_credentials: self.with_credentials }.log(&log.pages, &log.exchanges, browser);
        Har { json, entries: log.exchanges.len(), truncated: log.truncated || fetched.is_none() }
    }
}

/// The sites that the policy blocks. A tab that is not ours can show one, and its requests must stay out of the file.
struct BlockedSites(HashMap<String, Failure>);

impl BlockedSites {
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
