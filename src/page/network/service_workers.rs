//! A service worker sends requests for its pages, so headers, credentials, routes and the offline setting must reach it
//! too. We stay attached to a worker only while one of those applies to it, as an attached worker is never stopped.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use super::sites::Site;
use crate::cdp::protocol::target::{self, SessionId, TargetId};
use crate::cdp::protocol::{fetch, network, runtime};
use crate::cdp::{self, Session};
use crate::page::tab::emulation::network_conditions;
use crate::page::tab::targets::{detach, resume};
use crate::page::{State, Tab};
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// A frozen worker must not hold up the tab.
const TIME_TO_ANSWER: Duration = Duration::from_secs(2);

pub struct ServiceWorker {
    pub session: Session,
    pub parent: Session,
    pub target_id: TargetId,
    pub url: String,
}

#[derive(Default)]
pub struct ServiceWorkers(HashMap<Option<SessionId>, ServiceWorker>);

impl ServiceWorkers {
    pub fn url_of(&self, session: &Session) -> Option<&str> {
        self.0.get(&session.id().cloned()).map(|worker| worker.url.as_str())
    }

    pub fn sessions(&self) -> impl Iterator<Item = &Session> {
        self.0.values().map(|worker| &worker.session)
    }

    /// Whether another session already leads from `parent` to that worker.
    pub fn has(&self, parent: &Session, id: &TargetId) -> bool {
        self.0.values().any(|worker| worker.parent == *parent && worker.target_id == *id)
    }

    /// Forgets the worker on `session`, and those that were reached through it.
    pub fn remove(&mut self, session: &Session) {
        self.0.retain(|_, worker| worker.session != *session && worker.parent != *session);
    }
}

/// Which of the settings apply to a worker.
#[derive(Default, PartialEq)]
struct WorkerSettings {
    is_offline: bool,
    has_headers: bool,
    has_credentials: bool,
    has_routes: bool,
}

impl WorkerSettings {
    fn has_secrets(&self) -> bool {
        self.has_headers || self.has_credentials
    }
}

impl Tab {
    fn settings_for(&self, worker_url: &str) -> WorkerSettings {
        let shared = self.environment.emulation.locked();
        WorkerSettings {
            is_offline: shared.is_offline(self),
            has_routes: shared.mocks.hold_for(&self.sessions()),
            has_headers: shared.secrets.headers.trusts(worker_url, &self.sessions()),
            has_credentials: shared.secrets.credentials.trusts(worker_url, &self.sessions()),
        }
    }

    /// Applies the settings to a worker and resumes it. Detaches from it if none applies.
    pub fn set_up_service_worker(self: &Arc<Self>, state: &mut State, worker: ServiceWorker) {
        let (session, settings) = (worker.session.clone(), self.settings_for(&worker.url));
        state.service_workers.0.insert(session.id().cloned(), worker);
        if settings == WorkerSettings::default() {
            return self.release_service_worker(session);
        }
        if settings.is_offline {
            session.post(network::Enable::default());
            session.post(network_conditions(true));
        }
        if settings.has_secrets() || settings.has_routes {
            session.post(fetch::Enable { patterns: None, handle_auth_requests: Some(settings.has_credentials) });
        } else {
            session.post(fetch::Disable {});
        }
        session.post(runtime::RunIfWaitingForDebugger {});
    }

    /// The worker stays on our list until we detach. The browser does not announce it again before then, so a setting
    /// made in between would never reach it.
    fn release_service_worker(self: &Arc<Self>, session: Session) {
        let (tab, resumed) = (Arc::clone(self), resume(&session));
        spawn(async move {
            resumed.await;
            tab.update(|state| {
                let worker = state.service_workers.0.get(&session.id().cloned());
                if let Some(worker) = worker.filter(|worker| tab.settings_for(&worker.url) == WorkerSettings::default())
                {
                    detach(&worker.parent, &session);
                    state.service_workers.remove(&session);
                }
            });
        });
    }

    /// Attaches to the running workers that get secrets, and to those of `destination` if any setting applies to them.
    /// The browser announces a running worker only after a navigation to its site, when it has already sent requests.
    pub async fn attach_running_workers(&self, destination: Option<&str>) {
        if !self.environment.emulation.locked().affects_requests() {
            return;
        }
        let filter = vec![target::FilterEntry { r#type: Some("service_worker".into()), exclude: None }];
        // An extension may not list targets.
        let Ok(running) = self.session.send(target::GetTargets { filter: Some(filter) }).await else { return };
        let site = destination.and_then(Site::of);
        let wanted = running.target_infos.into_iter().filter(|info| {
            let settings = self.settings_for(&info.url);
            let is_next = site.as_ref().is_some_and(|site| site.includes(&info.url));
            (settings.has_secrets() || ((settings.is_offline || settings.has_routes) && is_next))
                && info.browser_context_id == self.browser_context
                && !self.read(|state| state.service_workers.has(&self.session, &info.target_id))
        });
        if !join_all(wanted.map(|info| self.session.send(attach_to(info.target_id)))).await.is_empty() {
            self.workers_have_settings().await;
        }
    }

    /// Waits until the workers have received what was sent to them.
    pub async fn workers_have_settings(&self) {
        let pings: Vec<_> =
            self.read(|state| state.service_workers.sessions().map(|it| it.send(cdp::ping())).collect());
        Deadline::after(TIME_TO_ANSWER).within(join_all(pings)).await;
    }

    /// The browser detaches from a worker when the tab leaves its site. A link or a redirect may bring the tab back
    /// while the worker still runs.
    pub fn keep_worker_with_secrets(&self, state: &State, detached: &Session) {
        let worker = state.service_workers.0.get(&detached.id().cloned());
        if let Some(worker) = worker.filter(|worker| self.settings_for(&worker.url).has_secrets()) {
            self.session.post(attach_to(worker.target_id.clone()));
        }
    }

    /// Call it when the settings change. The browser then announces again the workers that we had detached from.
    pub fn refresh_service_workers(self: &Arc<Self>) {
        self.update(|state| {
            let is_offline = self.environment.emulation.locked().is_offline(self);
            for (_, worker) in std::mem::take(&mut state.service_workers.0) {
                // Detaching would also end offline mode, but only some round trips later.
                worker.session.post(network_conditions(is_offline));
                self.set_up_service_worker(state, worker);
            }
        });
        self.frame_sessions().iter().for_each(|session| session.post(crate::page::auto_attach()));
    }
}

/// The new session is announced like one that the browser opened by itself.
fn attach_to(target_id: TargetId) -> target::AttachToTarget {
    target::AttachToTarget { target_id, flatten: Some(true) }
}
