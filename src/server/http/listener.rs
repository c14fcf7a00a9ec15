//! Accepts connections. Each listener has its own limit, so that a busy port cannot lock out the command line.

use std::io;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::net::TcpListener;
use tokio::sync::Notify;
use tokio::task::JoinSet;

use super::connection::Connection;
use super::exchange;
use crate::api::{Failure, FailureKind, Result};
use crate::config::Credential;
use crate::formats::http1::Response;
use crate::host::log;
use crate::os::LocalListener;
use crate::server::daemon::Daemon;

const MAX_CONNECTIONS: usize = 384;
/// The pause after a failed accept, which means that descriptors or memory ran out.
const RETRY_PAUSE: Duration = Duration::from_millis(100);
/// How long a refused client gets to read why.
const REFUSAL_LIMIT: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq)]
pub enum ListenerKind {
    /// Only the user can open it, so it needs no secret.
    Socket,
    /// The API on a TCP port. With no secret of its own, it uses the config's.
    Port(Option<Credential>),
    /// Serves only the live view.
    View,
}

impl ListenerKind {
    /// The secret that a caller needs now. While the config is broken, the last good config's secret applies.
    pub fn secret(&self, daemon: &Daemon) -> Result<Option<Credential>> {
        let config = &daemon.service.config;
        match self {
            Self::Socket => Ok(None),
            Self::View => Err(Failure::not_found("the live view's port has no API")),
            Self::Port(Some(own)) => Ok(Some(own.clone())),
            Self::Port(None) => {
                config.in_force().auth.credential().cloned().map_or_else(|| config.ensure_credential(), Ok).map(Some)
            }
        }
    }
}

pub enum Listener {
    Socket(LocalListener),
    Port(TcpListener, ListenerKind),
}

impl Listener {
    /// Also gives the port, which the system picks if it is 0.
    pub async fn on_port(port: u16, kind: ListenerKind) -> Result<(Self, u16)> {
        let failed = |cause| {
            Failure::conflict(format!("could not listen on 127.0.0.1:{port}: {cause}")).advice("try another --port")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(failed)?;
        let port = listener.local_addr().map_err(failed)?.port();
        Ok((Self::Port(listener, kind), port))
    }

    /// Never ends. Dropping it closes the listener and every connection.
    /// Boxed because a connection may itself start a listener.
    pub fn serve(self, daemon: Arc<Daemon>) -> BoxFuture<'static, ()> {
        Box::pin(self.accept_for_ever(daemon))
    }

    async fn accept_for_ever(self, daemon: Arc<Daemon>) {
        let mut connections = JoinSet::new();
        let make_room = Arc::new(Notify::new());
        loop {
            let accepted = tokio::select! {
                biased;
                Some(_) = connections.join_next() => continue,
                accepted = self.accept() => accepted,
            };
            match accepted {
                Ok((connection, kind)) if connections.len() < MAX_CONNECTIONS || evict_one(&make_room) => {
                    connections.spawn(exchange::serve(Arc::clone(&daemon), kind, connection, Arc::clone(&make_room)));
                    // Lets an evicted connection end, and this one be read, before the next is counted.
                    tokio::task::yield_now().await;
                }
                Ok((connection, _)) => refuse_as_full(connection).await,
                Err(cause) => {
                    log::warn(format!("could not accept a connection: {cause}"));
                    tokio::time::sleep(RETRY_PAUSE).await;
                }
            }
        }
    }

    async fn accept(&self) -> io::Result<(Connection, ListenerKind)> {
        match self {
            Self::Socket(listener) => Ok((Connection::new(listener.accept().await?), ListenerKind::Socket)),
            Self::Port(listener, kind) => {
                let (stream, _) = listener.accept().await?;
                stream.set_nodelay(true).ok();
                Ok((Connection::new(stream), kind.clone()))
            }
        }
    }
}

/// Closes the connection that has waited longest for a request. False if all are busy with one.
fn evict_one(make_room: &Notify) -> bool {
    make_room.notify_one();
    // With nobody waiting the notification is stored, and this takes it back.
    make_room.notified().now_or_never().is_none()
}

async fn refuse_as_full(mut connection: Connection) {
    let failure = Failure::new(FailureKind::Unavailable, format!("{MAX_CONNECTIONS} connections are at work"))
        .advice("try again when one has ended");
    connection.write(&Response::from(failure).with_header("Connection", "close").encode()).await.ok();
    tokio::time::timeout(REFUSAL_LIMIT, connection.close_gently()).await.ok();
}
