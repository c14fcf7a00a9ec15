//! A service worker sends requests for its pages, so headers, credentials and the offline setting must reach it too. We
//! stay attached to a worker only while one of those applies to it, as an attached worker is never stopped.

use std::collections::HashMap;
use std::sync::Arc;

use crate::cdp::Session;
use crate::cdp::protocol::target::SessionId;
use crate::cdp::protocol::{fetch, network, runtime};
use crate::page::tab::emulation::network_conditions;
use crate::page::tab::targets::{detach, resume};
use crate::page::{State, Tab};
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

pub struct ServiceWorker {
    pub session: Session,
    pub parent: Session,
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
}

impl Tab {
    fn settings_for(&self, worker: &ServiceWorker) -> WorkerSettings {
        let shared = self.environment.emulation.locked();
        WorkerSettings {
            is_offline: shared.is_offline(self),
            has_headers: shared.secrets.headers.trusts(&worker.url, &self.sessions()),
            has_credentials: shared.secrets.credentials.trusts(&worker.url, &self.sessions()),
        }
    }

    /// Applies the settings to a worker and resumes it. Detaches from it if none applies.
    pub fn set_up_service_worker(self: &Arc<Self>, state: &mut State, worker: ServiceWorker) {
        let (session, settings) = (worker.session.clone(), self.settings_for(&worker));
        state.service_workers.0.insert(session.id().cloned(), worker);
        if settings == WorkerSettings::default() {
            return self.release_service_worker(session);
        }
        if settings.is_offline {
            session.post(network::Enable::default());
            session.post(network_conditions(true));
        }
        if settings.has_headers || settings.has_credentials {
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
                if let Some(worker) = worker.filter(|worker| tab.settings_for(worker) == WorkerSettings::default()) {
                    detach(&worker.parent, &session);
                    state.service_workers.remove(&session);
                }
            });
        });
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
