//! Decides whose browser a call is for: this host's, or a node's.

use serde_json::json;

use super::nodes::Node;
use crate::api::fields::{self, Fields};
use crate::api::reply::decode;
use crate::api::{
    AddRoute, Call, Failure, FailureKind, ListNodes, ListNodesReply, Machine, Operation, Result, Scope, Status,
    StatusReply, routes,
};
use crate::commands::flow::plan;
use crate::config::NodeMode;
use crate::ops::dispatch::{bounds, sessions};
use crate::server::daemon::Daemon;
use crate::wire::Outcome;
use crate::wire::node_protocol::{self, NodeRequest};

pub async fn route(daemon: &Daemon, mut call: Call) -> Outcome {
    if call.route()?.operation == Operation::ListNodes {
        routes::read::<ListNodes>(call.query)?;
        let nodes = daemon.nodes.list().into_iter().map(|node| node.info).collect();
        return Ok(json!(ListNodesReply { nodes }).to_string());
    }
    let Some(node) = choose_node(daemon, &mut call).await? else { return daemon.service.dispatch(call).await };
    let config = daemon.service.config.current()?;
    config.require_enabled()?;
    if !config.evaluate_enabled {
        refuse_scripts(&call).and_then(|()| plan::check_lines(&call, refuse_scripts))?;
    }
    if bounds::is_bounded(&daemon.service, &Scope::read_place(&call.clone().into_fields()?.1)?)? {
        return Err(bounds::refusal_of_node());
    }
    sessions::carry_isolation(&daemon.service, &mut call)?;
    node_protocol::check_offered(&call)?;
    let (home, (route, fields)) = (&daemon.service.home, call.clone().into_fields()?);
    let observe = Scope::read(&fields, route)?.observe;
    let folders = daemon.service.profiles.policy_checker().folders(&call.folders);
    node.call(NodeRequest::pack(&folders, call, observe)?).await?.unpack(home, observe)
}

fn refuse_scripts(call: &Call) -> Result<()> {
    // Only the node could tell which requests a route's body would answer.
    let is_body = call.route()?.operation == Operation::AddRoute
        && !routes::read::<AddRoute>(call.clone().into_fields()?.1)?.text().is_empty();
    match is_body || call.action()?.is_some_and(|action| action.with_steps().any(|it| it.kind().runs_script())) {
        true => Err(Failure::scripts_disabled()),
        false => Ok(()),
    }
}

/// `None` means this host. A call for a node never falls back to the host, which has other tabs and logins.
async fn choose_node(daemon: &Daemon, call: &mut Call) -> Result<Option<Node>> {
    let mut machine = Fields::new();
    for name in ["target", "node"] {
        for value in call.query.shift_remove(name).into_iter().chain(call.body.shift_remove(name)) {
            fields::merge(&mut machine, name, value)?;
        }
    }
    fields::check_shared(&mut machine)?;
    let (wants_node, named) = match Machine::read(&machine)? {
        Machine::Host => return Ok(None),
        Machine::Node(name) => (true, name),
        Machine::Configured => (false, None),
    };
    let config = daemon.service.config.in_force();
    match (config.nodes.mode, named.as_ref().or(config.nodes.pinned.as_ref())) {
        (NodeMode::Off, _) if wants_node => {
            Err(Failure::new(FailureKind::Unavailable, "nodes are turned off by gateway.nodes.browser.mode"))
        }
        (NodeMode::Off, _) => Ok(None),
        (_, Some(name)) => daemon.nodes.named(name).map(Some),
        (_, None) if wants_node => only(daemon.nodes.list()).map(Some).ok_or_else(|| {
            Failure::new(FailureKind::Unavailable, "with no node named, exactly one must be connected")
                .advice(daemon.nodes.describe_connected())
        }),
        (NodeMode::Manual, None) => Ok(None),
        (NodeMode::Auto, None) => Ok(fallback_node(daemon, call).await),
    }
}

/// The one node that has a browser, if this host has none.
async fn fallback_node(daemon: &Daemon, call: &Call) -> Option<Node> {
    let node = only(daemon.nodes.list().into_iter().filter(|node| node.info.has_browser).collect())?;
    // Profiles are managed on the machine that has them.
    if node_protocol::check_offered(call).is_err_and(|refusal| refusal.kind == FailureKind::Forbidden) {
        return None;
    }
    let profile = call.query.get("profile").or(call.body.get("profile")).and_then(fields::trimmed);
    let status = daemon.service.dispatch(Call::new(&Status {}, &Scope { profile, ..Scope::default() })).await.ok()?;
    (!decode::<StatusReply>(&status).ok()?.has_usable_browser()).then_some(node)
}

fn only(nodes: Vec<Node>) -> Option<Node> {
    <[Node; 1]>::try_from(nodes).ok().map(|[node]| node)
}
