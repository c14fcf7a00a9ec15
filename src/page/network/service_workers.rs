//! A service worker sends requests for its pages, so headers, credentials and the offline setting must reach it too. We
//! stay attached to a worker only while one of those applies to it.

use std::collections::HashMap;

use crate::cdp::Session;
use crate::cdp::protocol::target::SessionId;
use crate::cdp::protocol::{fetch, network, runtime};
use crate::page::tab::emulation::network_conditions;
use crate::page::{State, Tab, release};
use crate::runtime::sync::Locked;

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

impl Tab {
    /// Applies the settings to a worker and resumes it. Detaches from it if none applies.
    pub fn set_up_service_worker(&self, state: &mut State, worker: ServiceWorker) {
        let shared = self.environment.emulation.locked();
        let is_offline = shared.is_offline(self);
        let (session, secrets) = (&worker.session, &shared.secrets);
        let has_credentials = secrets.credentials.trusts(&worker.url, &self.sessions());
        let has_secrets = has_credentials || secrets.headers.trusts(&worker.url, &self.sessions());
        if !is_offline && !has_secrets {
            return release(&worker.parent, session);
        }
        if is_offline {
            session.post(network::Enable::default());
            session.post(network_conditions(true));
        }
        if has_secrets {
            session.post(fetch::Enable { patterns: None, handle_auth_requests: Some(has_credentials) });
        } else {
            session.post(fetch::Disable {});
        }
        session.post(runtime::RunIfWaitingForDebugger {});
        state.service_workers.0.insert(session.id().cloned(), worker);
    }

    /// Call it when the settings change. The browser then announces again the workers that we had detached from.
    pub fn refresh_service_workers(&self) {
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
