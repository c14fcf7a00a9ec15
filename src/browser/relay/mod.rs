//! A loopback WebSocket through which other programs speak CDP to a browser that has no debugging port.

mod client;
mod rules;

use std::net::Ipv4Addr;
use std::sync::Arc;

use futures_util::FutureExt;
use tokio::net::TcpListener;
use tokio::task::AbortHandle;

use super::Browser;
use super::accept::accept_for_ever;
use crate::cdp::Guest;
use crate::cdp::protocol::target::TargetId;
use crate::error::{Error, Result};
use crate::host::random;
use crate::sync::Locked;
use crate::task::spawn;

const MOST_CLIENTS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Audience {
    /// They can run any script, so they stay only while the config allows that.
    Anyone,
    Sidecar,
}

/// Dropping it closes the port and every client's socket.
pub struct Relay {
    url: String,
    task: AbortHandle,
}

impl Relay {
    pub(super) async fn open(browser: &Arc<Browser>, audience: Audience) -> Result<Self> {
        Guest::admit(browser.session(), None).await.map_err(|error| match error {
            Error::Protocol { .. } => Error::Unsupported(
                "this profile's browser cannot be shared with another CDP client; use a managed profile".into(),
            ),
            error => error,
        })?;
        let failed = || Error::while_trying("listen for CDP clients");
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await.map_err(failed())?;
        let path = format!("/devtools/browser/{}", random::hex(24));
        let url = format!("ws://{}{path}", listener.local_addr().map_err(failed())?);
        let (browser, served, path) = (Arc::clone(browser), Arc::clone(browser), Arc::<str>::from(path));
        let serve =
            Box::new(move |stream| client::serve(stream, Arc::clone(&served), Arc::clone(&path)).map(drop).boxed());
        let task = spawn(async move {
            let scripts_forbidden = browser.environment.gate.config().until(&|config| !config.evaluate_enabled);
            tokio::select! {
                () = accept_for_ever(listener, MOST_CLIENTS, serve) => {}
                () = browser.closed() => {}
                () = scripts_forbidden, if audience == Audience::Anyone => {}
            }
        });
        Ok(Self { url, task: task.abort_handle() })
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
    /// The first call opens the port.
    pub async fn relay_url(self: &Arc<Self>) -> Result<String> {
        let is_open = |relay: &Relay| !relay.task.is_finished();
        let known = self.relay.locked().as_ref().filter(|relay| is_open(relay)).map(|relay| relay.url.clone());
        if let Some(url) = known {
            return Ok(url);
        }
        let opened = Relay::open(self, Audience::Anyone).await?;
        let mut relay = self.relay.locked();
        relay.take_if(|relay| !is_open(relay));
        Ok(relay.get_or_insert(opened).url.clone())
    }

    /// Returns whether a port was open.
    pub fn close_relay(&self) -> bool {
        self.relay.locked().take().is_some_and(|relay| !relay.task.is_finished())
    }
}

/// The address at which one page is served as a page's own debugging socket would serve it.
pub fn page_url(relay_url: &str, page: &TargetId) -> String {
    format!("{relay_url}{}{}", rules::PAGE, page.0)
}
