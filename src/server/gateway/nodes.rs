//! The nodes that are connected, and calls to them.

use std::collections::{BTreeMap, HashMap};
use std::sync::Mutex;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::{GatewayPeer, REVOKED};
use crate::api::{Failure, FailureKind, NodeInfo, Result};
use crate::config::{NAME_RULE, is_profile_name};
use crate::host::log;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;
use crate::wire::gateway::{self, Connect, Frame, Refusal};
use crate::wire::link::{CloseReason, Link, LinkEvent};
use crate::wire::node_protocol::{HAS_BROWSER, MAX_IN_FLIGHT, NodeReply, NodeRequest};

#[derive(Default)]
pub struct Nodes(Mutex<BTreeMap<String, Node>>);

#[derive(Clone)]
pub struct Node {
    pub info: NodeInfo,
    commands: mpsc::Sender<Command>,
}

enum Command {
    Call(Box<NodeRequest>, oneshot::Sender<NodeReply>),
    /// Another connection has taken the name.
    Replaced,
}

impl Nodes {
    pub fn list(&self) -> Vec<Node> {
        self.0.locked().values().cloned().collect()
    }

    pub fn named(&self, name: &str) -> Result<Node> {
        let found = self.0.locked().get(name).cloned();
        found.ok_or_else(|| {
            Failure::new(FailureKind::Unavailable, format!("node {name:?} is not connected"))
                .advice(self.describe_connected())
        })
    }

    pub fn describe_connected(&self) -> String {
        match self.0.locked().keys().cloned().collect::<Vec<_>>() {
            names if names.is_empty() => "none is, and `tabhand node` connects one".to_owned(),
            names => format!("connected: {}", names.join(", ")),
        }
    }
}

impl Node {
    /// Dropping the future cancels the call on the node.
    pub async fn call(&self, request: NodeRequest) -> Result<NodeReply> {
        let (reply, replied) = oneshot::channel();
        self.commands.send(Command::Call(Box::new(request), reply)).await.ok();
        replied.await.map_err(|_| {
            let name = &self.info.name;
            Failure::new(
                FailureKind::Unavailable,
                format!("node {name:?} went away during the call, which may or may not have taken effect"),
            )
        })
    }
}

pub fn check_connect(connect: &Connect) -> Result<(), Refusal> {
    if !connect.client.display_name.as_deref().is_some_and(is_profile_name) {
        return Err(Refusal::invalid(format!("invalid node name: {NAME_RULE}")));
    }
    if !connect.commands.iter().any(|offered| offered == gateway::BROWSER_PROXY) {
        return Err(Refusal::invalid("a node must offer the command browser.proxy"));
    }
    Ok(())
}

/// Registers the node for as long as its connection lasts. A new connection replaces an old one of the same name,
/// because after a network fault the old one can seem alive for a minute.
pub async fn serve(peer: &GatewayPeer, link: &mut Link, connect: Connect) -> CloseReason {
    let (commands, inbox) = mpsc::channel(1);
    let name = connect.client.display_name.unwrap_or_default();
    let node = Node {
        info: NodeInfo {
            name: name.clone(),
            has_browser: connect.caps.iter().any(|cap| cap == HAS_BROWSER),
            platform: format!("{:.64}", connect.client.platform),
            version: format!("{:.64}", connect.client.version),
        },
        commands,
    };
    let nodes = &peer.daemon.nodes;
    let _registration = Registration { nodes, node: node.clone() };
    if let Some(former) = nodes.0.locked().insert(name.clone(), node) {
        spawn(async move { former.commands.send(Command::Replaced).await.ok() });
    }
    log::info(format_args!("node {name} connected"));
    relay(peer, link, inbox).await
}

/// Removes the node from the list when dropped, unless a newer connection has replaced it.
struct Registration<'a> {
    nodes: &'a Nodes,
    node: Node,
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.nodes.0.locked().retain(|_, node| !node.commands.same_channel(&self.node.commands));
        log::info(format_args!("node {} left", self.node.info.name));
    }
}

async fn relay(peer: &GatewayPeer, link: &mut Link, mut inbox: mpsc::Receiver<Command>) -> CloseReason {
    let mut pending = HashMap::<String, _>::new();
    let mut calls = FuturesUnordered::new();
    let mut sent = 0_u64;
    loop {
        // A call is taken only when the last one has been written, so the queue holds at most one call's files.
        let has_room = calls.len() < MAX_IN_FLIGHT && link.is_drained();
        tokio::select! {
            () = peer.daemon.stopped() => return CloseReason::SHUTTING_DOWN,
            Some(id) = calls.next() => {
                if pending.remove(&id).is_some() {
                    link.queue(gateway::event(gateway::CANCEL, json!(gateway::Cancel { id })));
                }
            }
            Some(command) = inbox.recv(), if has_room => match command {
                _ if peer.is_revoked() => return REVOKED,
                Command::Call(request, caller) => {
                    sent += 1;
                    let (id, (reply, replied)) = (sent.to_string(), oneshot::channel());
                    link.queue(gateway::request(&id, gateway::BROWSER_PROXY, &request));
                    pending.insert(id.clone(), reply);
                    calls.push(forward_reply(id, replied, caller));
                }
                Command::Replaced => {
                    link.queue(gateway::event(gateway::REPLACED, json!({})));
                    return CloseReason::DONE;
                }
            },
            arrival = link.next() => match arrival {
                LinkEvent::Ended(reason) => return reason,
                _ if peer.is_revoked() => return REVOKED,
                LinkEvent::Text(text) => {
                    let Some((id, reply)) = read_reply(&text) else { return CloseReason(1008, "invalid_frame") };
                    pending.remove(&id).map(|waiter| waiter.send(reply));
                }
                LinkEvent::Drained | LinkEvent::Binary => {}
            },
        }
    }
}

/// Returns the call's id once the reply has been passed on or the caller has gone.
async fn forward_reply(
    id: String,
    replied: oneshot::Receiver<NodeReply>,
    mut caller: oneshot::Sender<NodeReply>,
) -> String {
    tokio::select! {
        Ok(reply) = replied => drop(caller.send(reply)),
        () = caller.closed() => {}
    }
    id
}

fn read_reply(text: &str) -> Option<(String, NodeReply)> {
    let Frame::Res { id, payload, .. } = serde_json::from_str(text).ok()? else { return None };
    Some((id, serde_json::from_value(payload).ok()?))
}
