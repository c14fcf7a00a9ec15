//! The SOCKS5 proxy that carries every connection of a managed browser, and asks the policy checker about each.

mod forward;
mod private_hosts;
#[cfg(test)]
mod tests;
mod tunnel;
mod tunnel_slots;

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;

use futures_util::FutureExt;
use futures_util::future::join;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::sync::watch;
use tokio::task::JoinHandle;

pub(super) use self::private_hosts::PrivateHostGuard;
use self::tunnel_slots::TunnelSlots;
use super::bounds::SessionBounds;
use super::loopback_server::accept_forever;
use crate::api::{Failure, Result};
use crate::host::log;
use crate::host::policy_checker::PolicyChecker;
use crate::os;
use crate::runtime::task::spawn;

/// A page can open hundreds of connections at once, and TCP retries only after a second if the backlog is full.
const BACKLOG: u32 = 1024;

/// In a browser that we gave a proxy, no other name or port of this machine resolves.
pub const CONTEXT_PROXY_HOST: &str = "tabhand-proxy.invalid";

/// Dropping it closes the ports and every tunnel.
pub struct Proxy {
    pub ports: Ports,
    shared: Arc<Shared>,
    task: JoinHandle<((), ())>,
}

/// SOCKS does not say what a connection is for, so WebSockets have a port of their own.
#[derive(Clone, Copy)]
pub struct Ports {
    pub requests: u16,
    pub websockets: u16,
}

impl Ports {
    /// As Chromium takes a proxy. WebSockets go by the `socks` entry.
    pub fn rules(self, host: &str) -> String {
        let Self { requests, websockets } = self;
        format!("http=socks5://{host}:{requests};https=socks5://{host}:{requests};socks=socks5://{host}:{websockets}")
    }

    pub fn for_context(self, browser_has_proxy: bool) -> String {
        self.rules(if browser_has_proxy { CONTEXT_PROXY_HOST } else { "127.0.0.1" })
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Requests,
    WebSocket,
}

struct Shared {
    policy_checker: PolicyChecker,
    guard: Arc<PrivateHostGuard>,
    /// The bounds that forbid WebSockets, if any do.
    without_websockets: Option<Arc<SessionBounds>>,
    kernel_tells_owners: bool,
    /// Whether the browser has asked for any connection yet.
    is_used: watch::Sender<bool>,
}

impl Proxy {
    pub async fn start(policy_checker: PolicyChecker) -> Result<Self> {
        Self::serve(PrivateHostGuard::new(policy_checker.clone()), policy_checker, None).await
    }

    /// For the browser context of a bounded session. `guard` is that of the browser's own proxy, if it has one.
    pub(super) async fn start_for_context(
        policy_checker: PolicyChecker,
        guard: Option<&Arc<PrivateHostGuard>>,
        bounds: &Arc<SessionBounds>,
    ) -> Result<Self> {
        let guard = guard.cloned().unwrap_or_else(|| PrivateHostGuard::new(policy_checker.clone()));
        Self::serve(guard, policy_checker, bounds.rules().writes.map(|_| Arc::clone(bounds))).await
    }

    async fn serve(
        guard: Arc<PrivateHostGuard>,
        policy_checker: PolicyChecker,
        without_websockets: Option<Arc<SessionBounds>>,
    ) -> Result<Self> {
        let failed = |cause: io::Error| Failure::while_trying("start the policy proxy")(cause);
        let (requests, websockets) = (listen().map_err(failed)?, listen().map_err(failed)?);
        let address = requests.local_addr().map_err(failed)?;
        let ports = Ports { requests: address.port(), websockets: websockets.local_addr().map_err(failed)?.port() };
        let kernel_tells_owners = os::has_fast_owner_lookup(address);
        if !kernel_tells_owners && policy_checker.config().in_force().network.has_login() {
            let trial = TcpStream::connect(address).await.map_err(failed)?;
            if !os::is_own_connection_slow(trial.local_addr().map_err(failed)?, address).await.unwrap_or(false) {
                let cause = io::Error::other("it cannot keep your proxy's password from other users");
                return Err(failed(cause).ask_user("install lsof"));
            }
        }
        let is_used = watch::Sender::new(false);
        let shared = Arc::new(Shared { policy_checker, guard, without_websockets, kernel_tells_owners, is_used });
        let accept = |listener, purpose| {
            let shared = shared.clone();
            // No limit here: `TunnelSlots` limits the connections, and never makes a new one wait.
            accept_forever(listener, usize::MAX, Box::new(move |client| shared.clone().serve(client, purpose).boxed()))
        };
        let task = spawn(join(accept(requests, Purpose::Requests), accept(websockets, Purpose::WebSocket)));
        Ok(Self { ports, shared, task })
    }

    pub fn guard(&self) -> &Arc<PrivateHostGuard> {
        &self.shared.guard
    }

    pub fn close(&self) {
        self.task.abort();
    }

    /// Waits until the browser has asked for a connection.
    pub async fn used(&self) {
        drop(self.shared.is_used.subscribe().wait_for(|is_used| *is_used).await);
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.close();
    }
}

fn listen() -> io::Result<TcpListener> {
    let socket = TcpSocket::new_v4()?;
    socket.bind((Ipv4Addr::LOCALHOST, 0).into())?;
    socket.listen(BACKLOG)
}

impl Shared {
    async fn serve(self: Arc<Self>, client: TcpStream, purpose: Purpose) {
        if !self.may_serve(&client).await.unwrap_or(false) {
            return log::debug("the proxy refused a connection that is not this user's");
        }
        let slot = TunnelSlots::of_this_process().take();
        tokio::select! {
            _ = tunnel::serve(client, purpose, &self, &slot) => {}
            () = slot.evicted() => log::debug("the proxy closed its idlest connection, to make room"),
        }
    }

    /// Chromium cannot authenticate to a SOCKS proxy, so we ask the OS which user owns the connection.
    async fn may_serve(&self, client: &TcpStream) -> io::Result<bool> {
        let (from, to) = (client.peer_addr()?, client.local_addr()?);
        if self.kernel_tells_owners {
            return os::is_own_connection(from, to);
        }
        // The slow check is needed only if we add a proxy password. Without one, other users gain nothing through us.
        Ok(!self.policy_checker.config().in_force().network.has_login() || os::is_own_connection_slow(from, to).await?)
    }
}
