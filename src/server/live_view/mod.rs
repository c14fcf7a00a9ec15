//! The live view: a page on a loopback port of its own, from which a person watches tabs and takes them over.

mod reloads;
mod session;
mod site;

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use site::answer;

use super::daemon::Daemon;
use super::http::auth;
use super::http::listener::{Listener, ListenerKind};
use super::workload::Workload;
use crate::api::{Failure, Result};
use crate::host::random;
use crate::ops::dispatch::tickets::Tickets;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// Time enough to set up a tunnel.
const TICKET_LIFETIME: Duration = Duration::from_secs(10 * 60);
/// The port closes when nobody has been connected for this long.
const IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
const MAX_KEYS: usize = 64;

pub struct View {
    port: tokio::sync::Mutex<Option<u16>>,
    tickets: Tickets<()>,
    /// A ticket works once, and is exchanged for a key with which the viewer's tab can reconnect.
    keys: Mutex<VecDeque<String>>,
    viewers: Workload,
    reloads: Arc<reloads::Reloads>,
}

impl Default for View {
    fn default() -> Self {
        let (port, keys, viewers, reloads) = Default::default();
        Self { port, tickets: Tickets::lasting(TICKET_LIFETIME), keys, viewers, reloads }
    }
}

impl View {
    fn redeem_ticket(&self, ticket: &str) -> Option<String> {
        self.tickets.redeem(ticket)?;
        let (key, mut keys) = (random::hex(24), self.keys.locked());
        keys.push_front(key.clone());
        keys.truncate(MAX_KEYS);
        Some(key)
    }

    fn has_key(&self, given: &str) -> bool {
        self.keys.locked().iter().any(|key| auth::matches_secret(given.as_bytes(), key))
    }
}

/// Opens the view's port unless it is open, and gives a URL that works once.
pub async fn new_link(daemon: &Arc<Daemon>, wanted_port: Option<u16>) -> Result<String> {
    daemon.service.config.current()?.require_enabled()?;
    let view = &daemon.view;
    let _postpones_closing = view.viewers.busy();
    let mut open_port = view.port.lock().await;
    let port = match (*open_port, wanted_port) {
        (Some(open), Some(wanted @ 1..)) if open != wanted => {
            return Err(Failure::conflict(format!("the view is open on port {open} already"))
                .advice("use that, or leave --port out"));
        }
        (Some(open), _) => open,
        (None, _) => {
            let (listener, port) = Listener::on_port(wanted_port.unwrap_or(0), ListenerKind::View).await?;
            daemon.service.profiles.policy_checker().reserve_port(Some(port));
            spawn(serve_while_used(Arc::clone(daemon), listener));
            *open_port.insert(port)
        }
    };
    Ok(format!("http://127.0.0.1:{port}/?{}={}", site::TICKET_FIELD, view.tickets.issue(())))
}

/// Lets a request for a hand open the view on the desktop.
pub fn offer_links(daemon: &Arc<Daemon>) {
    let weak = Arc::downgrade(daemon);
    daemon.service.requests.link_maker.get_or_init(|| {
        Box::new(move || {
            let daemon = weak.upgrade().ok_or_else(|| Failure::failed("the daemon has ended"));
            Box::pin(async move { new_link(&daemon?, None).await })
        })
    });
}

async fn serve_while_used(daemon: Arc<Daemon>, listener: Listener) {
    tokio::select! {
        () = listener.serve(Arc::clone(&daemon)) => {}
        () = daemon.view.viewers.idle_for(IDLE_LIMIT) => {}
    }
    *daemon.view.port.lock().await = None;
    daemon.view.keys.locked().clear();
    daemon.service.profiles.policy_checker().reserve_port(None);
}
