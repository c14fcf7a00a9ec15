//! The routes that callers have set, and which of them a request matches. `browser::mocks` gives their answers.

use std::sync::{Arc, Mutex};

use futures_util::future::BoxFuture;

use super::interception::{Needs, Rule, Verdict};
use super::sites::Setter;
use crate::api::{AddRoute, Failure, MockedRoute, Result};
use crate::cdp::protocol::fetch::RequestPaused;
use crate::cdp::protocol::network::Request;
use crate::cdp::{self, Session};
use crate::mask::{self, Place};
use crate::page::{State, Tab};
use crate::runtime::join::join_all;
use crate::runtime::sync::Locked;
use crate::text::glob::Glob;

const MOST_ROUTES: usize = 64;
/// A longer URL matches no route, which bounds the work for each request.
const LONGEST_URL: usize = 16 << 10;

pub struct Mock {
    pub route: AddRoute,
    pub setter: Setter,
    glob: Glob,
    listed: Mutex<MockedRoute>,
}

impl Mock {
    pub fn note_hit(&self) {
        self.listed.locked().hits += 1;
    }

    pub fn note_withheld(&self, why: &str) {
        let mut listed = self.listed.locked();
        (listed.withheld, listed.why_withheld) = (listed.withheld + 1, Some(why.into()));
    }

    fn matches(&self, method: &str, url: &str) -> bool {
        let place = url.split('?').next().unwrap_or_default();
        self.route.method.as_ref().is_none_or(|own| own.eq_ignore_ascii_case(method))
            && (self.glob.matches(place) || (place != url && self.glob.matches(url)))
    }
}

/// Oldest first.
#[derive(Default)]
pub struct Mocks {
    all: Vec<Arc<Mock>>,
    /// Whether tabs may have their cache turned off.
    were_used: bool,
}

impl Mocks {
    /// Replaces the setter's route for the same glob and method.
    pub fn add(&mut self, setter: &Setter, mut route: AddRoute) -> Result<()> {
        route.method.iter_mut().for_each(|method| method.make_ascii_uppercase());
        self.all.retain(|it| !(it.setter == *setter && it.route.url == route.url && it.route.method == route.method));
        if self.listed(setter).len() == MOST_ROUTES {
            return Err(Failure::conflict(format!("there are {MOST_ROUTES} routes already")).advice("unroute some"));
        }
        let glob = Glob::new(&match route.url.as_str() {
            "*" => "**".to_owned(),
            path if path.starts_with('/') => format!("*://*{path}"),
            glob => glob.to_owned(),
        });
        let AddRoute { url, method, status, delay_ms, abort, .. } = &route;
        let (url, method, status) = (url.clone(), method.clone(), route.responds().then(|| status.unwrap_or(200)));
        let listed = MockedRoute { url, method, status, delay_ms: *delay_ms, abort: *abort, ..MockedRoute::default() };
        self.all.push(Arc::new(Mock { route, setter: setter.clone(), glob, listed: Mutex::new(listed) }));
        self.were_used = true;
        Ok(())
    }

    /// Returns how many there were.
    pub fn remove(&mut self, setter: &Setter, glob: Option<&str>) -> usize {
        self.all.extract_if(.., |it| it.setter == *setter && glob.is_none_or(|glob| it.route.url == glob)).count()
    }

    pub fn listed(&self, setter: &Setter) -> Vec<MockedRoute> {
        self.all.iter().filter(|mock| mock.setter == *setter).map(|mock| mock.listed.locked().clone()).collect()
    }

    pub fn setters(&self) -> impl Iterator<Item = &Setter> {
        self.all.iter().map(|mock| &mock.setter)
    }

    pub fn hold_for(&self, sessions: &[String]) -> bool {
        self.setters().any(|setter| setter.holds_for(sessions))
    }

    /// Those that match, the newest first. A preflight matches what the request that it announces would.
    pub fn matching(&self, request: &Request) -> Vec<Arc<Mock>> {
        if self.all.is_empty() || !request.url.starts_with("http") || request.url.len() > LONGEST_URL {
            return Vec::new();
        }
        // A glob sees only what the log shows, or its hits could spell a secret out.
        let url = mask::text(Place::Log, &request.url);
        let method = announced_method(request).unwrap_or(&request.method);
        self.all.iter().rev().filter(|mock| mock.matches(method, &url)).cloned().collect()
    }
}

/// `None` unless the request is a CORS preflight.
pub fn announced_method(request: &Request) -> Option<&str> {
    cdp::header(&request.headers, "access-control-request-method").filter(|_| request.method == "OPTIONS")
}

/// A request that some routes match.
pub struct Matched {
    pub tab: Arc<Tab>,
    pub session: Session,
    pub paused: RequestPaused,
    /// The newest first. They may be other sessions'.
    pub mocks: Vec<Arc<Mock>>,
}

/// Whether a route may answer depends on the other tabs, of which a tab knows nothing.
pub trait MockServer: Send + Sync {
    /// Resolves to whether the request was answered or failed. If not, it goes on to the server.
    fn answer(self: Arc<Self>, matched: Matched) -> BoxFuture<'static, bool>;
}

/// Hands the requests that a route matches to the `MockServer`.
pub(super) struct MockRule;

impl Rule for MockRule {
    fn add_needs(&self, tab: &Tab, _: &State, needs: &mut Needs) {
        let mocks = &tab.environment.emulation.locked().mocks;
        let has_routes = mocks.were_used && mocks.hold_for(&tab.sessions());
        // The browser would match a pattern against the URL with its secrets.
        needs.all_requests |= has_routes;
        // What a page takes from its memory cache is never paused.
        needs.bypasses_cache = mocks.were_used.then_some(has_routes);
    }

    fn judge(&self, tab: &Arc<Tab>, session: &Session, paused: &RequestPaused) -> Verdict {
        let mocks = tab.environment.emulation.locked().mocks.matching(&paused.request);
        let server = tab.environment.mock_server.as_ref().and_then(|server| server.upgrade());
        let Some(server) = server.filter(|_| !mocks.is_empty()) else { return Verdict::Pass };
        let matched = Matched { tab: Arc::clone(tab), session: session.clone(), paused: paused.clone(), mocks };
        let answer = server.answer(matched);
        Verdict::Pending(Box::pin(async { if answer.await { Verdict::Answered } else { Verdict::Pass } }))
    }
}

impl Tab {
    /// Waits until the page, its frames and its service workers have received a change of the routes.
    pub async fn routes_applied(&self) -> Result<()> {
        join_all(self.frame_sessions().iter().map(|session| session.send(cdp::ping()))).await;
        self.attach_running_workers(Some(&self.url())).await;
        self.workers_have_settings().await;
        Ok(())
    }
}
