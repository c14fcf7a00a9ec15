//! Keeps public pages away from the private hosts that the user has allowed.
//!
//! The proxy cannot see which page makes a request, and Chromium's own check of local network access does not work
//! behind a proxy. So we have the browser pause each request to a listed host until we know which page made it. Nothing
//! is paused until the first public page loads.

mod navigations;
mod sources;
mod verdict;
mod websockets;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, OnceLock, Weak};
use std::time::Duration;

use tokio::sync::mpsc::Receiver;
use tokio::sync::watch;

use self::navigations::Navigations;
use self::sources::{Source, Sources};
use crate::api::Result;
use crate::browser::Browser;
use crate::cdp::Session;
use crate::cdp::protocol::network::ResourceType;
use crate::cdp::protocol::target::{self, SessionId, TargetId};
use crate::cdp::protocol::{Event, fetch};
use crate::host::policy_checker::PolicyChecker;
use crate::page::Tab;
use crate::policy::{Host, HostAccess};
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// A pattern that matches no URL. Interception cannot be turned on for a document that has already loaded, so we keep
/// it on with this pattern.
const NO_URL: &str = "none:";

pub struct PrivateHostGuard {
    policy_checker: PolicyChecker,
    /// The guard has its own CDP session, because a session has only one set of interception patterns.
    link: OnceLock<(Weak<Browser>, Session)>,
    state: Mutex<State>,
    changed: watch::Sender<()>,
}

#[derive(Default)]
struct State {
    sources: Sources,
    navigations: Navigations,
    has_seen_public_page: bool,
    /// No connection to a guarded host is admitted.
    is_closed: bool,
    /// The hosts of the policy's exact entries.
    listed: HashSet<Host>,
    /// Listed hosts that turned out to be public, so requests to them need no pause.
    public: HashSet<Host>,
    /// Listed hosts to which we have allowed a request.
    opened: HashSet<Host>,
    tabs: HashMap<SessionId, (TargetId, Receiver<()>)>,
}

impl PrivateHostGuard {
    pub fn new(policy_checker: PolicyChecker) -> Arc<Self> {
        Arc::new(Self {
            policy_checker,
            link: OnceLock::new(),
            state: Mutex::default(),
            changed: watch::Sender::new(()),
        })
    }

    /// Begins to guard a browser that has no tab yet.
    pub async fn watch(self: &Arc<Self>, browser: &Arc<Browser>) -> Result<()> {
        let id = browser.session().send(target::AttachToBrowserTarget {}).await?.session_id;
        let session = browser.session().connection().session(id);
        let _ = self.link.set((Arc::downgrade(browser), session.clone()));
        let guard = Arc::clone(self);
        session.on_events(move |event| match event {
            Event::FetchRequestPaused(paused) => drop(spawn(Arc::clone(&guard).judge(paused))),
            _ => guard.follow_browser(&event),
        });
        let workers = ["service_worker", "shared_worker"]
            .map(|kind| target::FilterEntry { r#type: Some(kind.into()), exclude: None });
        session.post(target::SetDiscoverTargets { discover: true, filter: Some(workers.into()) });
        self.follow_policy();

        let guard = Arc::clone(self);
        let listening = browser.listeners.subscribe(move |_, event| -> Option<()> {
            guard.follow_browser(event);
            None
        });
        let (guard, browser, mut changes) =
            (Arc::clone(self), Arc::clone(browser), self.policy_checker.config().changes());
        spawn(async move {
            let following = async {
                while changes.changed().await.is_ok() {
                    guard.follow_policy();
                }
            };
            tokio::select! { () = following => {}, () = browser.closed() => {} }
            drop(listening);
        });
        Ok(())
    }

    /// For a browser that nothing is attached to, so that no request can be traced to its page. The page that it is
    /// opened at stands for them all.
    pub async fn go_by_first_page(&self, url: &str) {
        let is_trusted = self.trusts(&Source::at(url).unwrap_or(Source::Unknown)).await;
        self.state.locked().is_closed = !is_trusted;
    }

    pub async fn is_closed_to(&self, host: &Host) -> bool {
        let is_closed = self.state.locked().is_closed;
        is_closed && self.guards(host).await
    }

    /// Whether the proxy may connect to `host`. A guarded host needs a request that we allowed, because a request that
    /// started just before the host was listed was never paused.
    pub async fn admits(&self, host: &Host) -> bool {
        if !self.guards(host).await {
            return true;
        }
        let mut state = self.state.locked();
        if !state.has_seen_public_page {
            state.opened.insert(host.clone());
        }
        if state.public.remove(host) {
            self.update_patterns(&state);
        }
        state.opened.contains(host)
    }

    fn follow_policy(&self) {
        let config = self.policy_checker.config().in_force();
        let policy = &config.policy;
        let mut state = self.state.locked();
        let entries = policy.exact_entries().filter(|_| policy.reach != HostAccess::Everywhere);
        let listed: HashSet<_> = entries.map(|(host, _)| host.clone()).collect();
        state.opened.retain(|host| listed.contains(host));
        state.public.clear();
        state.listed = listed;
        self.update_patterns(&state);
    }

    fn update_patterns(&self, state: &State) {
        let paused_hosts = state.listed.difference(&state.public).filter(|_| state.has_seen_public_page);
        let urls: HashSet<_> = paused_hosts.flat_map(url_patterns).collect();
        // A download from anywhere may be redirected to such a host, and counts as a document.
        let downloads = (!urls.is_empty())
            .then(|| fetch::RequestPattern { resource_type: Some(ResourceType::Document), ..Default::default() });
        let by_url = |url| fetch::RequestPattern { url_pattern: Some(url), ..Default::default() };
        let patterns = urls.into_iter().chain([NO_URL.to_owned()]).map(by_url).chain(downloads);
        self.post(fetch::Enable { patterns: Some(patterns.collect()), ..Default::default() });
    }

    fn post(&self, command: impl crate::cdp::Command) {
        self.link.get().inspect(|(_, session)| session.post(command));
    }

    fn tabs(&self) -> Vec<Arc<Tab>> {
        self.link.get().and_then(|(browser, _)| browser.upgrade()).map(|browser| browser.tabs()).unwrap_or_default()
    }

    fn follow_browser(self: &Arc<Self>, event: &Event) {
        let mut state = self.state.locked();
        match event {
            Event::TargetAttachedToTarget(attached) => {
                let Some(tab) = self.tabs().into_iter().find(|tab| tab.session.id() == Some(&attached.session_id))
                else {
                    return;
                };
                state.sources.add_tab(&tab);
                state.navigations.add_tab(&tab);
                let (guard, followed) = (Arc::downgrade(self), Arc::downgrade(&tab));
                let listening = tab.listeners.subscribe(move |session, event| {
                    guard.upgrade()?.follow_tab(&*followed.upgrade()?, session, event);
                    None
                });
                state.tabs.insert(attached.session_id.clone(), (tab.target_id.clone(), listening));
            }
            Event::TargetDetachedFromTarget(detached) => {
                if let Some((tab, _)) = state.tabs.remove(&detached.session_id) {
                    state.sources.remove_tab(&tab);
                    state.navigations.remove_tab(&tab);
                }
            }
            Event::TargetTargetCreated(target::TargetCreated { target_info: worker }) => {
                let source = Source::at(&worker.url).unwrap_or(Source::Unknown);
                self.note_source(&mut state, &source);
                state.sources.set_worker(&worker.target_id, Some(source));
            }
            Event::TargetTargetDestroyed(gone) => state.sources.set_worker(&gone.target_id, None),
            _ => {}
        }
    }

    fn follow_tab(&self, tab: &Tab, session: &Session, event: &Event) {
        let state = &mut *self.state.locked();
        state.sources.follow(tab, session, event);
        state.navigations.follow(tab, || state.sources.of_session(session), &|host| state.listed.contains(host), event);
        let paused_site = |url| {
            Host::and_port_of_str(url).filter(|(host, _)| state.has_seen_public_page && state.listed.contains(host))
        };
        match event {
            Event::NetworkRequestWillBeSent(sent) if sent.is_navigation() => {
                Source::at(&sent.request.url).inspect(|source| self.note_source(state, source));
            }
            Event::NetworkRequestWillBeSent(sent) if paused_site(&sent.request.url).is_some() => {
                state.sources.note_request(session, &sent.request_id);
            }
            Event::NetworkWebSocketCreated(socket) => {
                paused_site(&socket.url).inspect(|site| state.sources.note_socket(session, site.clone()));
            }
            Event::PageFrameRequestedNavigation(_) | Event::PageWindowOpen(_) => {}
            _ => return,
        }
        self.changed.send_replace(());
    }

    /// Starts pausing requests at the first source that may be public. This runs before that page's document is
    /// requested, so none of the page's requests is missed.
    fn note_source(&self, state: &mut State, source: &Source) {
        if !state.has_seen_public_page && may_be_public(source) {
            state.has_seen_public_page = true;
            self.update_patterns(state);
        }
    }

    /// Waits up to `limit` for `look` to find something. A page's process may report an event after its request
    /// arrived.
    async fn wait_for<T>(&self, limit: Duration, mut look: impl FnMut(&mut State) -> Option<T>) -> Option<T> {
        let mut changes = self.changed.subscribe();
        let search = async {
            loop {
                if let Some(found) = look(&mut self.state.locked()) {
                    return found;
                }
                let _ = changes.changed().await;
            }
        };
        tokio::time::timeout(limit, search).await.ok()
    }

    /// Whether the pages of `source` may reach private hosts.
    async fn trusts(&self, source: &Source) -> bool {
        let Source::Site(host) = source else { return *source == Source::Caller };
        let config = self.policy_checker.config().in_force();
        config.policy.trusted.iter().any(|pattern| pattern.matches(host)) || self.guards(host).await
    }

    /// Whether `host` is private, and is allowed only because the user listed it.
    async fn guards(&self, host: &Host) -> bool {
        let is_listed =
            self.policy_checker.config().in_force().policy.exact_entries().any(|(listed, _)| listed == host);
        is_listed && self.policy_checker.is_private(host).await
    }
}

/// Judges without a DNS lookup, so a name that resolves to a private address also counts.
fn may_be_public(source: &Source) -> bool {
    match source {
        Source::Caller => false,
        Source::Site(host) => !host.is_private_without_dns(),
        Source::Unknown => true,
    }
}

/// The patterns also match a URL with a user name or a trailing dot, and every IPv6 spelling of an address.
fn url_patterns(host: &Host) -> Vec<String> {
    let starts = match host {
        Host::Name(name) => vec![name.clone()],
        Host::Address(address) => vec![address.to_string(), "[".to_owned()],
    };
    starts
        .iter()
        .flat_map(|start| ["http://", "https://", "http*@"].map(|before| format!("{before}{start}*")))
        .collect()
}
