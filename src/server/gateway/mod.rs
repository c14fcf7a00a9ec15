//! The gateway socket: a WebSocket at `/`. A peer sends the secret, and then acts as an operator or a node.

mod nodes;
mod operator;
mod routing;

use std::sync::Arc;
use std::time::Duration;

pub use nodes::Nodes;
pub use routing::route;
use serde_json::json;
use tokio::time::timeout;

use super::daemon::Daemon;
use super::http::exchange::Answer;
use super::http::listener::ListenerKind;
use super::http::{auth, websocket};
use crate::api::Result;
use crate::config::Credential;
use crate::formats::framing::json::decode;
use crate::formats::http1::RequestHead;
use crate::host::{epoch_ms, random};
use crate::wire::control::VERSION;
use crate::wire::gateway::{self, Connect, Frame, Refusal, Role, Secrets};
use crate::wire::link::{self, CloseReason, Link, LinkEvent};

const HANDSHAKE_LIMIT: Duration = Duration::from_secs(10);
const REFUSED: CloseReason = CloseReason(1008, "connect_refused");
const REVOKED: CloseReason = CloseReason(4001, "authority_revoked");

/// One connection to the gateway, with the secret that was required when it opened.
struct GatewayPeer {
    daemon: Arc<Daemon>,
    listener: ListenerKind,
    secret: Option<Credential>,
}

impl GatewayPeer {
    /// Whether the required secret has changed since the connection opened.
    fn is_revoked(&self) -> bool {
        !self.listener.secret(&self.daemon).is_ok_and(|secret| secret == self.secret)
    }
}

/// `Host` is not checked, so that a tunnel's host name works. That is safe, because a page always sends `Origin` with a
/// WebSocket.
pub fn upgrade(daemon: &Arc<Daemon>, listener: &ListenerKind, head: &RequestHead) -> Result<Answer> {
    auth::check_site(head)?;
    let peer = GatewayPeer { daemon: Arc::clone(daemon), listener: listener.clone(), secret: listener.secret(daemon)? };
    websocket::accept(head, gateway::MAX_REQUEST_BYTES, |link| serve(peer, link))
}

async fn serve(peer: GatewayPeer, mut link: Link) {
    link.queue(gateway::event(gateway::CHALLENGE, json!({ "nonce": random::uuid(), "ts": epoch_ms() })));
    let Ok(Some(Frame::Req { id, method, params })) = timeout(HANDSHAKE_LIMIT, first_frame(&mut link)).await else {
        return link.close(REFUSED).await;
    };
    let connect = match check_connect(&peer, &method, params) {
        Ok(connect) => connect,
        Err(refusal) => {
            link.queue(gateway::response(&id, Err(refusal)));
            return link.close(REFUSED).await;
        }
    };
    if connect.role == Role::Node {
        link = link.with_limit_raised(gateway::MAX_NODE_MESSAGE_BYTES).await;
    }
    link.queue(gateway::response(&id, Ok(hello(&connect))));
    let reason = match connect.role {
        Role::Operator => operator::serve(&peer, &mut link, &connect).await,
        Role::Node => nodes::serve(&peer, &mut link, connect).await,
    };
    link.close(reason).await;
}

async fn first_frame(link: &mut Link) -> Option<Frame> {
    loop {
        match link.next().await {
            LinkEvent::Drained => {}
            LinkEvent::Text(text) => return decode(&text).ok(),
            LinkEvent::Binary | LinkEvent::Ended(_) => return None,
        }
    }
}

fn check_connect(peer: &GatewayPeer, method: &str, params: serde_json::Value) -> Result<Connect, Refusal> {
    if method != gateway::CONNECT {
        return Err(Refusal::invalid("the first request must be connect"));
    }
    // Serde's message would quote the value, which may be the secret.
    let connect: Connect = serde_json::from_value(params).map_err(|_| Refusal::invalid("invalid connect params"))?;
    if !peer.secret.as_ref().is_none_or(|secret| has_secret(&connect.auth, secret)) {
        return Err(Refusal::invalid(
            "unauthorized: the secret is missing, or is not that of the gateway's gateway.auth",
        ));
    }
    if !(connect.min_protocol..=connect.max_protocol).contains(&gateway::PROTOCOL) {
        return Err(Refusal::invalid(format!("protocol mismatch: this gateway speaks {}", gateway::PROTOCOL)));
    }
    if connect.role == Role::Node {
        nodes::check_connect(&connect)?;
    }
    Ok(connect)
}

fn has_secret(given: &Secrets, secret: &Credential) -> bool {
    let (given, secret) = match secret {
        Credential::Token(token) => (&given.token, token),
        Credential::Password(password) => (&given.password, password),
    };
    given.as_ref().is_some_and(|given| auth::matches_secret(given.as_bytes(), secret))
}

fn hello(connect: &Connect) -> String {
    json!({
        "type": "hello-ok",
        "protocol": gateway::PROTOCOL,
        "server": { "version": VERSION, "connId": random::uuid() },
        "features": { "methods": [gateway::BROWSER_REQUEST], "events": [gateway::CHALLENGE, operator::TICK] },
        "snapshot": { "presence": [], "health": {}, "stateVersion": { "presence": 0, "health": 0 }, "uptimeMs": 0 },
        "auth": { "role": connect.role, "scopes": connect.scopes },
        "policy": {
            "maxPayload": gateway::MAX_REQUEST_BYTES,
            "maxBufferedBytes": link::MAX_QUEUED_BYTES,
            "tickIntervalMs": operator::TICK_EVERY.as_millis(),
        },
    })
    .to_string()
}
