//! Answers a request that a route matches. A mocked response counts as the caller's script, so it is withheld wherever
//! a script would be refused.

mod response;
mod shared_workers;

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use tokio::time::{sleep, timeout};
use url::Url;

use super::Browser;
use crate::api::{Failure, Result};
use crate::cdp::protocol::fetch::FailRequest;
use crate::cdp::protocol::network::{ErrorReason, LoaderId, RequestId, ResourceType};
use crate::cdp::{self, header};
use crate::page::Tab;
use crate::page::network::mocks::{Matched, Mock, MockServer, announced_method};
use crate::page::network::writes::WriteStage;
use crate::policy::write_method;
use crate::runtime::join::join_all;
use crate::runtime::sync::Locked;

/// A page reports a request at once, but from another process than the one that pauses it.
const TIME_TO_REPORT: Duration = Duration::from_secs(2);
/// A page that waits for the response without yielding cannot answer.
const TIME_FOR_BUSY_PAGE: Duration = Duration::from_millis(500);
/// A service worker can hand a response of such a type on as a page or a script.
const TYPES_THAT_RUN: [&str; 4] = ["html", "script", "xml", "wasm"];

impl MockServer for Browser {
    fn answer(self: Arc<Self>, mut matched: Matched) -> BoxFuture<'static, bool> {
        Box::pin(async move {
            let worker = matched.tab.read(|state| state.service_workers.url_of(&matched.session).map(str::to_owned));
            let mut logged_as = matched.paused.network_id.clone().filter(|_| worker.is_none());
            if worker.is_some()
                && let Some((id, tab)) = self.tab_waiting_for(&matched).await
            {
                (logged_as, matched.tab) = (Some(id), tab);
            }
            let Some(call) = MockedCall::new(self, matched, worker) else { return false };
            MockedCall { logged_as, ..call }.answer().await
        })
    }
}

struct MockedCall {
    browser: Arc<Browser>,
    /// Its tab is the one that asked, even if a service worker sends for it.
    matched: Matched,
    mock: Arc<Mock>,
    /// The URL of the service worker or shared worker that sends it.
    worker: Option<String>,
    /// Under which the tab's log has it.
    logged_as: Option<RequestId>,
}

impl MockedCall {
    /// `None` unless a route is that of the tab's own caller.
    fn new(browser: Arc<Browser>, matched: Matched, worker: Option<String>) -> Option<Self> {
        let (tab, sessions) = (&matched.tab, matched.tab.sessions());
        // Routes without a session keep out of the tabs of sessions, and of those that a person uses by themselves.
        let is_shared = || {
            let has_owner = browser.listed_tab(&tab.target_id).is_ok_and(|listed| listed.owner.is_some());
            browser.host_of(tab).is_some() || (!has_owner && tab.read(|state| state.ours || state.claimed))
        };
        let is_own = |mock: &&Arc<Mock>| mock.setter.0.as_ref().map_or_else(is_shared, |name| sessions.contains(name));
        let mock = Arc::clone(matched.mocks.iter().find(is_own)?);
        Some(Self { browser, matched, mock, worker, logged_as: None })
    }

    async fn answer(self) -> bool {
        let (Matched { tab, session, paused, .. }, route) = (&self.matched, &self.mock.route);
        if self.browser.is_near_person(tab) {
            self.mock.note_withheld("a person has the tab");
            return false;
        }
        if announced_method(&paused.request).is_some() {
            let is_kept_from_server = route.abort || route.responds();
            return is_kept_from_server && session.send(response::of_preflight(paused)).await.is_ok();
        }
        if let Some(delay) = route.delay_ms {
            tokio::select! { () = sleep(Duration::from_millis(delay)) => {}, () = tab.closed() => return true }
        }
        // Once the request is in the log, the tab also knows of the document that sent it.
        if let Some(id) = &self.logged_as {
            timeout(TIME_TO_REPORT, tab.until(|state| state.logs.requests.has(id).then_some(()))).await.ok();
        }
        if route.responds() && paused.resource_type != ResourceType::Document {
            timeout(TIME_FOR_BUSY_PAGE, self.browser.note_returned_secrets(tab)).await.ok();
        }
        // The browser would keep a prefetched response for a page that nothing here knows of.
        if route.abort || (route.responds() && header(&paused.request.headers, "sec-purpose").is_some()) {
            self.note_answered(None);
            return self.fail(ErrorReason::ConnectionFailed);
        }
        if !route.responds() {
            self.mock.note_hit();
            return false;
        }
        let may_run = tab.environment.policy_checker.config().in_force().evaluate_enabled;
        if let Err(refusal) = self.check_kind(may_run).and_then(|()| self.admit()) {
            return self.withhold(&refusal);
        }
        self.note_answered(Some(route.text()));
        session.post(response::of_route(route, paused, may_run));
        true
    }

    fn check_kind(&self, may_run: bool) -> Result<()> {
        use ResourceType::{Document, Fetch, Other, Script, XHR};
        let (request, kind) = (&self.matched.paused.request, self.matched.paused.resource_type);
        if header(&request.headers, "service-worker").is_some()
            || (self.worker.is_some() && !matches!(kind, Fetch | XHR))
        {
            return Err(Failure::conflict("a route never gives a script to a service worker or a shared worker"));
        }
        let content_type = response::content_type(&self.mock.route, kind).to_ascii_lowercase();
        let is_passed_on = self.worker.is_some() && TYPES_THAT_RUN.iter().any(|it| content_type.contains(it));
        if !may_run && (matches!(kind, Document | Script | Other) || is_passed_on) {
            return Err(Failure::conflict("with evaluateEnabled false, a route gives no document, script or worker"));
        }
        Ok(())
    }

    /// Marks every page that the response can get into.
    fn admit(&self) -> Result<()> {
        let (browser, Matched { tab, paused, .. }) = (&self.browser, &self.matched);
        let origin_of = |url: &str| Url::parse(url).ok().map(|url| url.origin().ascii_serialization());
        let unknown = || Failure::conflict("the page that asked is not known");
        if let Some(worker) = &self.worker {
            return browser.admit_to_worker(tab, &origin_of(worker).ok_or_else(unknown)?);
        }
        let frame = tab.frame(&paused.frame_id).ok_or_else(unknown)?;
        if paused.resource_type == ResourceType::Document {
            let next_page = paused.network_id.as_ref().filter(|_| frame.parent.is_none());
            let next_page = next_page.map(|id| LoaderId(id.0.clone()));
            return browser.admit_document(tab, &origin_of(&paused.request.url).ok_or_else(unknown)?, next_page);
        }
        if !self.logged_as.as_ref().is_some_and(|id| tab.read(|state| state.logs.requests.has(id))) {
            return Err(unknown());
        }
        if tab.frame_origin(&frame).is_some() {
            return browser.admit_script(tab, &frame);
        }
        // A document asks for its scripts before it has a context to run them in.
        let address = tab.read(|state| state.frames.web_address_of(&frame).map(str::to_owned));
        browser.admit_document(tab, &origin_of(&address.unwrap_or(frame.url)).ok_or_else(unknown)?, None)
    }

    /// A read goes to the server instead. A write fails, since the caller meant it never to arrive.
    fn withhold(&self, refusal: &Failure) -> bool {
        let (Matched { tab, paused, .. }, request) = (&self.matched, &self.matched.paused.request);
        let headers = request.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
        let is_write = write_method(&request.method, headers).is_some();
        let outcome = if is_write { "was neither mocked nor sent" } else { "went to the server, not its route" };
        let words = format!("{outcome}: {refusal}");
        self.mock.note_withheld(&refusal.to_string());
        tab.update(|state| {
            state.problems.note_withheld_mock(self.logged_as.as_ref(), request, &words);
            state.logs.explain_failure(self.logged_as.as_ref().filter(|_| is_write), words);
        });
        if is_write {
            tab.note_write(paused, WriteStage::Judged);
        }
        // Any other reason would replace a page with an error page.
        is_write && self.fail(ErrorReason::Aborted)
    }

    fn note_answered(&self, body: Option<&str>) {
        let Matched { tab, paused, .. } = &self.matched;
        self.mock.note_hit();
        // It never leaves, so a session's bounds have nothing to judge.
        tab.note_write(paused, WriteStage::Judged);
        if let Some(id) = &self.logged_as {
            tab.update(|state| state.logs.requests.note_mocked(id, body));
        }
    }

    fn fail(&self, error_reason: ErrorReason) -> bool {
        self.matched.session.post(FailRequest { request_id: self.matched.paused.request_id.clone(), error_reason });
        true
    }
}

impl Browser {
    /// The tab for which a service worker sends the request, and that tab's own id for it.
    async fn tab_waiting_for(&self, Matched { tab, paused, .. }: &Matched) -> Option<(RequestId, Arc<Tab>)> {
        let mut tabs = self.tabs();
        tabs.retain(|other| other.browser_context == tab.browser_context);
        let waiting = |tab: &Arc<Tab>| {
            let id = tab.read(|state| state.logs.requests.unanswered(&paused.request.method, &paused.request.url))?;
            Some((id, Arc::clone(tab)))
        };
        if tabs.iter().find_map(waiting).is_none() {
            // A page has reported its request by the time that it answers a later call.
            let pings = tabs.iter().flat_map(|tab| tab.frame_sessions()).map(|session| session.send(cdp::ping()));
            timeout(TIME_FOR_BUSY_PAGE, join_all(pings)).await.ok();
        }
        tabs.iter().find_map(waiting)
    }

    /// Whether any route could put a script into the tab again as it reloads.
    pub(super) fn has_routes(tab: &Tab) -> bool {
        tab.environment.emulation.locked().mocks.hold_for(&tab.sessions())
    }
}
