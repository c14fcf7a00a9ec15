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
use crate::wire::link::{Arrival, CloseReason, Link};
use crate::wire::node_protocol::{HAS_BROWSER, MAX_IN_FLIGHT, NodeReply, NodeRequest};

#[derive(Default)]
pub struct Nodes(Mutex<BTreeMap<String, Node>>);

#[derive(Clone)]
pub struct Node {
    pub info: NodeInfo,
    orders: mpsc::Sender<Order>,
}

enum Order {
    Call(Box<NodeRequest>, oneshot::Sender<NodeReply>),
    /// Another connection has taken the name.
    MakeWay,
}

impl Nodes {
    pub fn list(&self) -> Vec<Node> {
        self.0.locked().values().cloned().collect()
    }

    pub fn named(&self, name: &str) -> Result<Node, Failure> {
        let found = self.0.locked().get(name).cloned();
        found.ok_or_else(|| {
            Failure::new(FailureKind::Unavailable, format!("node {name:?} is not connected"))
                .advice(format!("{}", self.roll_call()))
        })
    }

    pub fn roll_call(&self) -> String {
        match self.0.locked().keys().cloned().collect::<Vec<_>>() {
            names if names.is_empty() => "none is, and `tabhand node` connects one".to_owned(),
            names => format!("connected: {}", names.join(", ")),
        }
    }
}

impl Node {
    /// Dropping the future cancels the call on the node.
    pub async fn call(&self, request: NodeRequest) -> Result<NodeReply, Failure> {
        let (reply, replied) = oneshot::channel();
        self.orders.send(Order::Call(Box::new(request), reply)).await.ok();
        replied.await.map_err(|_| {
            let name = &self.info.name;
            Failure::new(
                FailureKind::Unavailable,
                format!("node {name:?} went away during the call, which may or may not have taken effect"),
            )
        })
    }
}

pub fn check_offer(connect: &Connect) -> Result<(), Refusal> {
    if !connect.client.display_name.as_deref().is_some_and(is_profile_name) {
        return Err(Refusal::invalid(format!("invalid node name: {NAME_RULE}")));
    }
    if !connect.commands.iter().any(|command| command == gateway::BROWSER_PROXY) {
        return Err(Refusal::invalid("a node must offer the command browser.proxy"));
    }
    Ok(())
}

/// Lists the node for as long as its connection lasts. The newer of two with one name wins: after a network fault,
/// the old connection can seem alive for a minute.
pub async fn attend(peer: &GatewayPeer, link: &mut Link, connect: Connect) -> CloseReason {
    let (orders, inbox) = mpsc::channel(1);
    let name = connect.client.display_name.unwrap_or_default();
    let node = Node {
        info: NodeInfo {
            name: name.clone(),
            has_browser: connect.caps.iter().any(|cap| cap == HAS_BROWSER),
            platform: format!("{:.64}", connect.client.platform),
            version: format!("{:.64}", connect.client.version),
        },
        orders,
    };
    let nodes = &peer.daemon.nodes;
    let _listing = Listing(nodes, node.clone());
    if let Some(former) = nodes.0.locked().insert(name.clone(), node) {
        spawn(async move { former.orders.send(Order::MakeWay).await.ok() });
    }
    log::info(format_args!("node {name} connected"));
    relay(peer, link, inbox).await
}

struct Listing<'a>(&'a Nodes, Node);

impl Drop for Listing<'_> {
    fn drop(&mut self) {
        self.0.0.locked().retain(|_, node| !node.orders.same_channel(&self.1.orders));
        log::info(format_args!("node {} left", self.1.info.name));
    }
}

async fn relay(peer: &GatewayPeer, link: &mut Link, mut inbox: mpsc::Receiver<Order>) -> CloseReason {
    let mut awaited = HashMap::<String, _>::new();
    let mut calls = FuturesUnordered::new();
    let mut sent = 0_u64;
    loop {
        // Taking a call only when the last has been written keeps at most one call's files in the queue.
        let has_room = calls.len() < MAX_IN_FLIGHT && link.is_drained();
        tokio::select! {
            () = peer.daemon.stopped() => return CloseReason::SHUTTING_DOWN,
            Some(id) = calls.next() => {
                if awaited.remove(&id).is_some() {
                    link.queue(gateway::event(gateway::CANCEL, json!(gateway::Cancel { id })));
                }
            }
            Some(order) = inbox.recv(), if has_room => match order {
                _ if peer.is_revoked() => return REVOKED,
                Order::Call(request, caller) => {
                    sent += 1;
                    let (id, (reply, replied)) = (sent.to_string(), oneshot::channel());
                    link.queue(gateway::request(&id, gateway::BROWSER_PROXY, &request));
                    awaited.insert(id.clone(), reply);
                    calls.push(pass_back(id, replied, caller));
                }
                Order::MakeWay => {
                    link.queue(gateway::event(gateway::REPLACED, json!({})));
                    return CloseReason::DONE;
                }
            },
            arrival = link.next() => match arrival {
                Arrival::Ended(farewell) => return farewell,
                _ if peer.is_revoked() => return REVOKED,
                Arrival::Text(text) => {
                    let Some((id, reply)) = read_reply(&text) else { return CloseReason(1008, "invalid_frame") };
                    awaited.remove(&id).map(|waiter| waiter.send(reply));
                }
                Arrival::Drained | Arrival::Binary => {}
            },
        }
    }
}

/// Ends, with the call's id, when the reply is passed on or the caller has gone.
async fn pass_back(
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
