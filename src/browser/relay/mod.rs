//! A loopback WebSocket through which other programs speak CDP to a browser that has no debugging port.

mod client;
mod rules;

use std::collections::HashMap;
use std::net::Ipv4Addr;
use std::sync::{Arc, Weak};

use futures_util::FutureExt;
use tokio::net::TcpListener;
use tokio::task::AbortHandle;

use super::loopback_server::accept_forever;
use super::{AgentSession, Browser};
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::target::TargetId;
use crate::cdp::{RelayClient, TargetFilter};
use crate::host::random;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

const MOST_CLIENTS: usize = 64;

/// Who uses a relay. The relay of an isolated session has that session's browser context, and hides all others.
pub(super) enum Audience {
    /// The clients of calls that name no session.
    User,
    Session(Option<BrowserContextId>),
    /// Playwright. It traces every tab that it sees, so without a context it is shown no isolated session.
    Sidecar(Option<BrowserContextId>),
}

impl Audience {
    fn context(&self) -> Option<&BrowserContextId> {
        match self {
            Self::User => None,
            Self::Session(context) | Self::Sidecar(context) => context.as_ref(),
        }
    }

    fn sight(&self, browser: &Arc<Browser>) -> Option<TargetFilter> {
        let browser = Arc::downgrade(browser);
        match (self, self.context().cloned()) {
            (_, Some(own)) => Some(TargetFilter::new(move |context| *context == own)),
            (Self::Sidecar(_), None) => Some(TargetFilter::new(move |context| {
                browser.upgrade().is_some_and(|browser| !browser.isolated.locked().contains_key(context))
            })),
            _ => None,
        }
    }
}

/// A browser's relays, by session name.
pub(super) type Relays = HashMap<Option<String>, Relay>;

/// Dropping it closes the port and every client's socket.
pub struct Relay {
    url: String,
    task: AbortHandle,
    /// The listener and each client hold a strong reference, so the count tells whether there are clients.
    audience: Weak<Audience>,
}

impl Relay {
    pub(super) async fn open(browser: &Arc<Browser>, audience: Audience) -> Result<Self> {
        RelayClient::admit(browser.session(), None, None).await.map_err(|error| match error {
            Failure { kind: FailureKind::Protocol, .. } => {
                Failure::unsupported("this profile's browser cannot be shared with another CDP client")
                    .advice("use a managed profile")
            }
            error => error,
        })?;
        let failed = || Failure::while_trying("listen for CDP clients");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed())?;
        let path = format!("/devtools/browser/{}", random::hex(24));
        let url = format!("ws://{}{path}", listener.local_addr().map_err(failed())?);
        let (browser, served, path) = (Arc::clone(browser), Arc::clone(browser), Arc::<str>::from(path));
        let (is_for_sidecar, audience) = (matches!(audience, Audience::Sidecar(_)), Arc::new(audience));
        let held = Arc::downgrade(&audience);
        let serve = Box::new(move |stream| {
            client::serve(stream, Arc::clone(&served), Arc::clone(&path), Arc::clone(&audience)).map(drop).boxed()
        });
        let task = spawn(async move {
            // A CDP client can run any script, so the relay closes when the config forbids scripts.
            let scripts_forbidden =
                browser.environment.policy_checker.config().until(&|config| !config.evaluate_enabled);
            tokio::select! {
                () = accept_forever(listener, MOST_CLIENTS, serve) => {}
                // A sidecar's relay stays open, as Playwright discards its trace when it sees the browser close.
                () = browser.closed(), if !is_for_sidecar => {}
                () = scripts_forbidden, if !is_for_sidecar => {}
            }
        });
        Ok(Self { url, task: task.abort_handle(), audience: held })
    }

    fn is_open(&self) -> bool {
        !self.task.is_finished()
    }

    pub fn url(&self) -> &str {
        &self.url
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Browser {
    /// The address of the session's relay. The first call opens its port.
    pub async fn relay_url(self: &Arc<Self>, session: Option<&Arc<AgentSession>>) -> Result<String> {
        let name = session.map(|session| session.name.clone());
        self.relays.locked().retain(|_, relay| relay.is_open());
        let audience = match session {
            Some(session) => Audience::Session(session.context_in(self).await?),
            None => Audience::User,
        };
        self.check_client(&audience.context().cloned())?;
        if let Some(known) = self.relays.locked().get(&name) {
            return Ok(known.url.clone());
        }
        let opened = Relay::open(self, audience).await?;
        Ok(self.relays.locked().entry(name).or_insert(opened).url.clone())
    }

    /// Closes the session's port, or without a session all of them. Returns whether one was open.
    pub fn close_relay(&self, session: Option<&AgentSession>) -> bool {
        let mut relays = self.relays.locked();
        let closed = relays.extract_if(|name, _| session.is_none_or(|session| name.as_ref() == Some(&session.name)));
        closed.filter(|(_, relay)| relay.is_open()).count() > 0
    }

    /// The sessions whose port has a client. `None` stands for the calls that name no session.
    pub fn relay_users(&self) -> Vec<Option<String>> {
        let relays = self.relays.locked();
        relays.iter().filter(|(_, relay)| relay.audience.strong_count() > 1).map(|(name, _)| name.clone()).collect()
    }
}

/// The relay's address for a single page. It behaves like that page's own debugging socket.
pub fn page_url(relay_url: &str, page: &TargetId) -> String {
    format!("{relay_url}{}{}", rules::PAGE, page.0)
}
