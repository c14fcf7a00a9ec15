//! The browser contexts that give isolated and bounded sessions their own cookies and storage.

use std::sync::{Arc, Mutex};

use super::handles::Owner;
use crate::api::{Failure, FailureKind, Result, Step};
use crate::browser::bounds::Enclosure;
use crate::browser::{AgentSession, Browser};
use crate::cdp::protocol::browser::{self, BrowserContextId};
use crate::cdp::protocol::target;
use crate::page::{Environment, Tab};
use crate::runtime::sync::Locked;

/// The state that belongs to the browser context of an isolated session.
#[derive(Clone)]
pub struct Isolated {
    pub session: Arc<AgentSession>,
    /// Its tabs use this instead of the browser's environment.
    pub environment: Arc<Environment>,
    /// For a bounded session.
    enclosure: Option<Arc<Enclosure>>,
}

impl Isolated {
    /// Closes a bounded context's proxy, so that nothing leaves as its pages unload.
    pub fn cut_off(&self) {
        self.enclosure.iter().for_each(|enclosure| enclosure.cut_off());
        self.session.bounds.iter().for_each(|bounds| bounds.ledger.withdraw_all());
    }
}

impl Browser {
    /// The isolated session whose cookies the tab has.
    pub fn host_of(&self, tab: &Tab) -> Owner {
        self.isolated.locked().get(tab.browser_context.as_ref()?).map(|isolated| Arc::clone(&isolated.session))
    }

    pub fn isolated_context(&self, tab: &Tab) -> Option<BrowserContextId> {
        tab.browser_context.clone().filter(|context| self.isolated.locked().contains_key(context))
    }

    /// The environment of the session's tabs. An isolated session gets its context if it has none yet.
    pub async fn environment_of(self: &Arc<Self>, session: Option<&Arc<AgentSession>>) -> Result<Arc<Environment>> {
        let Some(session) = session.filter(|session| session.isolated) else {
            return Ok(Arc::clone(&self.environment));
        };
        let context = session.context_in(self).await?;
        let own = context.and_then(|id| Some(Arc::clone(&self.isolated.locked().get(&id)?.environment)));
        own.ok_or_else(|| Failure::conflict(format!("session \"{}\" was ended during the call", session.name)))
    }

    /// The names of the isolated sessions that have a context in this browser.
    pub fn isolated_sessions(&self) -> Vec<String> {
        self.isolated.locked().values().map(|isolated| isolated.session.name.clone()).collect()
    }

    /// Creates a context with its own cookies, storage, headers and credentials. Unless it is bounded, it uses the
    /// browser's proxy.
    pub(super) async fn new_context(self: &Arc<Self>, session: Arc<AgentSession>) -> Result<BrowserContextId> {
        let policy_checker = session.policy_checker(&self.environment.policy_checker);
        let enclosure = match &session.bounds {
            Some(bounds) => Some(Arc::new(self.enclose(bounds, &policy_checker).await?)),
            None => None,
        };
        let request = enclosure.as_ref().map(|enclosure| enclosure.context_request(self)).unwrap_or_default();
        let request = target::CreateBrowserContext { dispose_on_detach: Some(true), ..request };
        let downloads = self.download_behavior()?;
        let context = match self.session().send(request).await {
            Ok(created) => created.browser_context_id,
            Err(failure) if failure.kind == FailureKind::Protocol => {
                let message = failure.browser_message();
                return Err(Failure::unsupported(format!("this browser cannot isolate a session ({message})"))
                    .suggest(Step::Isolate, "needs a managed profile"));
            }
            Err(error) => return Err(error),
        };
        self.session().post(browser::SetDownloadBehavior { browser_context_id: Some(context.clone()), ..downloads });
        let Environment { ownership, is_headless, ref home, ref mock_server, .. } = *self.environment;
        let own = Environment {
            ownership,
            is_headless,
            policy_checker,
            home: home.clone(),
            emulation: Mutex::default(),
            mock_server: mock_server.clone(),
        };
        let own = Arc::new(own);
        if let Some(bounds) = session.bounds.as_ref().filter(|bounds| bounds.confinement.has_logins) {
            let dispose = target::DisposeBrowserContext { browser_context_id: context.clone() };
            self.copy_logins(bounds, &context).await.inspect_err(|_| self.session().post(dispose))?;
        }
        self.tab_memory.carried_settings.move_to(&own, Some(&session));
        self.grant_again(&own, Some(&context));
        self.isolated.locked().insert(context.clone(), Isolated { session, environment: own, enclosure });
        self.end_chrome_traces().await;
        Ok(context)
    }
}
