//! What every connection shares: the service, and whether the daemon is in use or stopping.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use super::gateway::{self, Nodes};
use super::live_view::{self, View};
use super::workload::{Busy, Workload};
use crate::api::{Call, Door, Failure, FailureKind};
use crate::ops::Service;
use crate::os::SocketFile;
use crate::wire::Outcome;

/// Why the daemon was started.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// Started by a command that needed a daemon. It exits when it has long been unused.
    Automatic,
    /// The user asked for this port to be served.
    Serving { port: u16 },
}

pub struct Daemon {
    pub service: Arc<Service>,
    pub nodes: Nodes,
    pub view: View,
    pub origin: Origin,
    stopping: watch::Sender<bool>,
    /// Requests and WebSockets in progress.
    tasks: Workload,
}

impl Daemon {
    pub fn new(service: Arc<Service>, origin: Origin) -> Arc<Self> {
        let daemon = Arc::new(Self {
            service,
            nodes: Nodes::default(),
            view: View::default(),
            origin,
            stopping: watch::Sender::new(false),
            tasks: Workload::default(),
        });
        live_view::offer_links(&daemon);
        daemon
    }

    /// For the TCP port and the gateway, which may make only the calls that the API tables offer there.
    pub async fn dispatch_from_port(&self, call: Call) -> Outcome {
        if !call.is_offered(Door::Port)? {
            return Err(Failure::new(FailureKind::Forbidden, "only the user's own command line may ask for this"));
        }
        self.dispatch(call).await
    }

    pub async fn dispatch(&self, call: Call) -> Outcome {
        tokio::select! {
            biased;
            () = self.stopped() => Err(Failure::new(FailureKind::Unavailable, "the daemon was shut down during the call")),
            outcome = gateway::route(self, call) => outcome,
        }
    }

    /// While the result lives the daemon is not idle, and a stopping daemon waits briefly for it.
    pub fn busy(&self) -> Busy {
        self.tasks.busy()
    }

    /// Whether the daemon was started automatically and has no browser and no work, apart from the request that asks.
    pub fn is_safe_to_stop(&self) -> bool {
        self.origin == Origin::Automatic && self.tasks.count() <= 1 && !self.service.profiles.any_in_use()
    }

    pub fn stop(&self) {
        self.stopping.send_replace(true);
    }

    pub fn is_stopping(&self) -> bool {
        *self.stopping.borrow()
    }

    pub async fn stopped(&self) {
        self.stopping.subscribe().wait_for(|&stopping| stopping).await.ok();
    }

    pub async fn work_finished(&self) {
        self.tasks.finished().await;
    }

    /// Returns once there has been no request for `limit`, unless a browser is running that commands can still reach
    /// through the socket file. In that case it waits for another `limit`.
    pub async fn unused_for(&self, limit: Duration, socket: &SocketFile) {
        loop {
            self.tasks.idle_for(limit).await;
            if !(self.service.profiles.any_in_use() && socket.is_in_place()) {
                return;
            }
        }
    }
}
