//! Runs an operator's `browser.request`s concurrently. They are cancelled when its connection ends.

use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, interval_at, timeout};

use super::{GatewayPeer, REVOKED};
use crate::api::fields::{self, Fields};
use crate::api::{Failure, FailureKind, Operation, Result};
use crate::formats::framing::json::decode;
use crate::host::epoch_ms;
use crate::server::daemon::Daemon;
use crate::server::screencast;
use crate::wire::gateway::{self, BrowserRequest, Connect, Frame, Refusal};
use crate::wire::link::{CloseReason, Link, LinkEvent};

/// OpenClaw's clients assume that a gateway is dead if it sends no ticks.
pub const TICK: &str = "tick";
pub const TICK_EVERY: Duration = Duration::from_secs(30);
const MAX_IN_FLIGHT: usize = 64;

pub async fn serve(peer: &GatewayPeer, link: &mut Link, connect: &Connect) -> CloseReason {
    let mut requests = JoinSet::new();
    // Dropping this revokes the screencast tickets that this connection asked for.
    let authority = watch::Sender::new(());
    let mut ticks = interval_at(Instant::now() + TICK_EVERY, TICK_EVERY);
    loop {
        let arrival = tokio::select! {
            biased;
            Some(Ok(response)) = requests.join_next() => {
                link.queue(response);
                continue;
            }
            () = peer.daemon.stopped(), if requests.is_empty() => return CloseReason::SHUTTING_DOWN,
            _ = ticks.tick() => {
                link.queue(gateway::event(TICK, json!({ "ts": epoch_ms() })));
                continue;
            }
            arrival = link.next() => arrival,
        };
        let frame = match arrival {
            LinkEvent::Ended(reason) => return reason,
            _ if peer.is_revoked() => return REVOKED,
            LinkEvent::Drained => continue,
            LinkEvent::Binary => None,
            LinkEvent::Text(text) => decode(&text).ok(),
        };
        let Some(Frame::Req { id, method, params }) = frame else {
            link.queue(gateway::response(
                "invalid",
                Err(Refusal::invalid("a frame is JSON: {type: \"req\", id, method}")),
            ));
            continue;
        };
        match check(connect, &method, requests.len()) {
            Ok(()) => {
                let (daemon, authority) = (Arc::clone(&peer.daemon), authority.subscribe());
                requests.spawn(async move {
                    gateway::response(&id, run(&daemon, params, authority).await.map_err(Refusal::from))
                });
            }
            Err(refusal) => link.queue(gateway::response(&id, Err(refusal))),
        }
    }
}

fn check(connect: &Connect, method: &str, in_flight: usize) -> Result<(), Refusal> {
    if method != gateway::BROWSER_REQUEST {
        return Err(Refusal::invalid(format!("unknown method {method:.80}; this gateway has only browser.request")));
    }
    if !connect.scopes.iter().any(|scope| scope == gateway::ADMIN_SCOPE) {
        return Err(Refusal::forbidden(format!("missing scope: {}", gateway::ADMIN_SCOPE)));
    }
    if in_flight >= MAX_IN_FLIGHT {
        return Err(Failure::new(FailureKind::Unavailable, format!("{MAX_IN_FLIGHT} requests are running"))
            .advice("wait for one to end")
            .into());
    }
    Ok(())
}

async fn run(daemon: &Daemon, params: Value, authority: watch::Receiver<()>) -> Result<String> {
    let params = if let Value::Object(params) = params { params } else { Fields::new() };
    let request: BrowserRequest = fields::parse_beside(params, &[]).map_err(|cause| cause.about("invalid params"))?;
    let limit = request.timeout_ms.filter(|&limit| limit > 0).map_or(Duration::MAX, Duration::from_millis);
    let call = request.into_call()?;
    let asks_for_ticket = call.route().is_ok_and(|route| route.operation == Operation::Screencast);
    let reply = timeout(limit, daemon.dispatch_from_port(call)).await.unwrap_or_else(|_| {
        Err(Failure::new(FailureKind::NoReply, format!("timed out after {} ms (timeoutMs)", limit.as_millis())))
    })?;
    if asks_for_ticket {
        screencast::limit_ticket_to(daemon, &reply, authority);
    }
    Ok(reply)
}
