//! Offers this machine's browser to a gateway. Calls go to the local daemon, so its config and policy govern them.

use std::collections::HashMap;
use std::time::Duration;

use serde_json::Value;
use tokio::task::{AbortHandle, JoinSet};
use tokio::time::{sleep, timeout};

use super::LocalDaemon;
use super::remote::Remote;
use crate::api::reply::decode;
use crate::api::{Call, Failure, FailureKind, Result, Scope, Status, StatusReply};
use crate::wire::Outcome;
use crate::wire::gateway::{self, Connect, Frame, Peer, Role};
use crate::wire::link::{Link, LinkEvent};
use crate::wire::node_protocol::{self, NodeReply, NodeRequest};

const FIRST_PAUSE: Duration = Duration::from_millis(200);
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
const CONNECT_LIMIT: Duration = Duration::from_secs(20);

pub struct Node {
    pub name: String,
    pub gateway: Remote,
    pub local: LocalDaemon,
}

impl Node {
    /// Keeps reconnecting, and returns only a failure that retrying cannot fix. `report` is called when the
    /// connection's state changes.
    pub async fn run(&self, report: impl Fn(&str)) -> Failure {
        if let Err(failure) = self.status().await {
            return failure;
        }
        let (mut pause, mut last_problem) = (FIRST_PAUSE, None);
        loop {
            let connect_params = self.connect_params().await;
            let joined =
                timeout(CONNECT_LIMIT, self.gateway.join(connect_params, gateway::MAX_NODE_MESSAGE_BYTES)).await;
            let problem = match joined {
                Ok(Ok(link)) => {
                    report(&format!("connected to {} as {}", self.gateway.authority(), self.name));
                    (pause, last_problem) = (FIRST_PAUSE, None);
                    match self.serve(link).await {
                        Ok(()) => "the connection ended".to_owned(),
                        Err(failure) => return failure,
                    }
                }
                Ok(Err(failure)) if failure.kind == FailureKind::Unreachable => failure.to_string(),
                Ok(Err(refusal)) => return refusal,
                Err(_) => format!("no answer from {}", self.gateway.authority()),
            };
            if last_problem.as_ref() != Some(&problem) {
                report(&format!("retrying: {problem}"));
            }
            sleep(pause).await;
            (pause, last_problem) = (LONGEST_PAUSE.min(pause * 2), Some(problem));
        }
    }

    async fn status(&self) -> Result<StatusReply> {
        decode(&self.local.send_async(Call::new(&Status {}, &Scope::on_host())).await?)
    }

    /// Ignores a failed status call, so that a briefly broken config does not end a running node.
    async fn connect_params(&self) -> Connect {
        let status = self.status().await.unwrap_or_default();
        let (id, mode) = ("node-host".to_owned(), "node".to_owned());
        Connect {
            client: Peer { id, mode, display_name: Some(self.name.clone()), ..Peer::default() },
            role: Role::Node,
            commands: vec![gateway::BROWSER_PROXY.to_owned()],
            caps: status.has_usable_browser().then(|| node_protocol::HAS_BROWSER.to_owned()).into_iter().collect(),
            ..Connect::default()
        }
    }

    /// Returning cancels the calls that are running.
    async fn serve(&self, mut link: Link) -> Result<()> {
        let mut calls = JoinSet::<(String, Outcome)>::new();
        let mut running = HashMap::<String, AbortHandle>::new();
        loop {
            let arrival = tokio::select! {
                // Waits until the last reply is written, so that the queue holds only one reply's files.
                Some(ended) = calls.join_next(), if link.is_drained() => {
                    if let Ok((id, outcome)) = ended {
                        running.remove(&id);
                        link.queue(reply(&id, outcome));
                    }
                    continue;
                }
                arrival = link.next() => arrival,
            };
            let frame = match arrival {
                LinkEvent::Ended(_) => return Ok(()),
                LinkEvent::Text(text) => serde_json::from_str(&text).ok(),
                LinkEvent::Binary | LinkEvent::Drained => None,
            };
            match frame {
                Some(Frame::Req { id, method, params })
                    if method == gateway::BROWSER_PROXY && running.len() < node_protocol::MAX_IN_FLIGHT =>
                {
                    let (local, key) = (self.local.clone(), id.clone());
                    running.insert(key, calls.spawn(async move { (id, forward(&local, params).await) }));
                }
                Some(Frame::Req { id, .. }) => {
                    link.queue(reply(&id, Err(Failure::new(FailureKind::Unavailable, "the node cannot take that"))))
                }
                Some(Frame::Event { event, payload }) if event == gateway::CANCEL => {
                    let cancel = serde_json::from_value::<gateway::Cancel>(payload).ok();
                    cancel.and_then(|cancel| running.remove(&cancel.id)).inspect(|call| call.abort());
                }
                Some(Frame::Event { event, .. }) if event == gateway::REPLACED => {
                    return Err(Failure::conflict(format!("another node has connected as {}", self.name))
                        .ask_user("give each its own --name"));
                }
                _ => {}
            }
        }
    }
}

async fn forward(local: &LocalDaemon, params: Value) -> Outcome {
    let request: NodeRequest = serde_json::from_value(params).map_err(|cause| Failure::invalid(cause.to_string()))?;
    local.send_async(request.unpack(&local.home)?).await
}

/// Replaces a reply that is too large for the gateway, since that would end the connection and every other call.
fn reply(id: &str, outcome: Outcome) -> String {
    let frame = |outcome| gateway::response(id, Ok(serde_json::json!(NodeReply::pack(outcome)).to_string()));
    let whole = frame(outcome);
    if whole.len() <= gateway::MAX_NODE_MESSAGE_BYTES {
        return whole;
    }
    let limit = gateway::MAX_NODE_MESSAGE_BYTES >> 20;
    frame(Err(Failure::new(FailureKind::TooLarge, format!("a node's reply may be at most {limit} MiB"))
        .advice("ask for less")))
}
