//! What every connection shares: the service, and whether the daemon is in use or stopping.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::timeout;

use super::daemon_lock::SocketFile;
use super::gateway::{self, Nodes};
use super::live_view::View;
use crate::api::{Call, Door, Failure, FailureKind};
use crate::ops::Service;
use crate::wire::Outcome;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    /// A command needed it. It ends when it has long been unused.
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

/// Counts the `Busy` values that it has given out.
#[derive(Default)]
pub struct Workload(watch::Sender<usize>);

impl Workload {
    pub fn busy(&self) -> Busy {
        self.0.send_modify(|count| *count += 1);
        Busy(self.0.clone())
    }

    /// Ends after a whole spell with none.
    pub async fn idle_for(&self, spell: Duration) {
        let mut count = self.0.subscribe();
        loop {
            count.wait_for(|&count| count == 0).await.ok();
            if timeout(spell, count.changed()).await.is_err() {
                return;
            }
        }
    }
}

/// While one lives the daemon is not idle, and a stopping daemon gives it a moment to say goodbye.
pub struct Busy(watch::Sender<usize>);

impl Drop for Busy {
    fn drop(&mut self) {
        self.0.send_modify(|count| *count -= 1);
    }
}

impl Daemon {
    pub fn new(service: Arc<Service>, origin: Origin) -> Arc<Self> {
        Arc::new(Self {
            service,
            nodes: Nodes::default(),
            view: View::default(),
            origin,
            stopping: watch::Sender::new(false),
            tasks: Workload::default(),
        })
    }

    /// The local socket takes every call. The port and the gateway take only what the tables offer there.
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

    pub fn busy(&self) -> Busy {
        self.tasks.busy()
    }

    /// Whether stopping would cost nothing, asked by a request that is itself in progress.
    pub fn is_dispensable(&self) -> bool {
        self.origin == Origin::Automatic && *self.tasks.0.borrow() <= 1 && !self.service.profiles.any_in_use()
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

    pub async fn quiet(&self) {
        self.tasks.0.subscribe().wait_for(|&count| count == 0).await.ok();
    }

    /// Ends after a spell with no request, at whose end no browser runs, or no command could reach one. It wakes only
    /// once a spell.
    pub async fn unused_for(&self, spell: Duration, socket: &SocketFile) {
        loop {
            self.tasks.idle_for(spell).await;
            if !(self.service.profiles.any_in_use() && socket.is_in_place()) {
                return;
            }
        }
    }
}
