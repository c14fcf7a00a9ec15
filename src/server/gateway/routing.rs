//! Decides whose browser a call is for: this host's, or a node's.

use serde_json::{Value, json};

use super::nodes::Node;
use crate::api::fields;
use crate::config::NodeMode;
use crate::error::Error;
use crate::ops::lifecycle::Status;
use crate::ops::{self, Call, Fields, Method};
use crate::server::daemon::Daemon;
use crate::wire::node_protocol::{self, ProxyRequest};
use crate::wire::{Failure, Outcome};

pub async fn route(daemon: &Daemon, mut call: Call) -> Outcome {
    if call.method == Method::Get && call.path == node_protocol::NODES_PATH {
        fields::parse::<Status>(call.query)?;
        return Ok(json!({ "nodes": daemon.nodes.list() }).to_string());
    }
    let Some(node) = choose(daemon, &mut call).await? else { return Ok(daemon.service.dispatch(call).await?) };
    let config = daemon.service.config.current()?;
    config.require_enabled()?;
    if !config.evaluate_enabled && ops::runs_script(&call)? {
        return Err(Error::ActEvaluateDisabled.into());
    }
    ops::sessions::carry_isolation(&daemon.service, &mut call)?;
    node_protocol::check_allowed(&call)?;
    let home = &daemon.service.home;
    node.call(ProxyRequest::pack(home, call)?).await?.unpack(home)
}

/// `None` is the host. A node that was asked for is used or the call fails: the host has other tabs and logins.
async fn choose(daemon: &Daemon, call: &mut Call) -> Result<Option<Node>, Failure> {
    let mut machine = Fields::new();
    for name in ["target", "node"] {
        for value in call.query.shift_remove(name).into_iter().chain(call.body.shift_remove(name)) {
            fields::merge(&mut machine, name, value)?;
        }
    }
    fields::check_shared(&mut machine)?;
    let [target, named] = ["target", "node"].map(|name| machine.get(name).and_then(fields::trimmed));
    let wants_node = match (target.as_deref(), &named) {
        (Some("host"), None) => return Ok(None),
        (Some("host"), Some(_)) => return Err(Failure::new(400, "node needs target \"node\"")),
        (Some("node"), _) | (None, Some(_)) => true,
        (None, None) => false,
        (Some(_), _) => return Err(Failure::new(400, "target must be host or node; there is no sandbox")),
    };
    let config = daemon.service.config.in_force();
    match (config.nodes.mode, named.as_ref().or(config.nodes.pinned.as_ref())) {
        (NodeMode::Off, _) if wants_node => {
            Err(Failure::new(503, "nodes are turned off by gateway.nodes.browser.mode"))
        }
        (NodeMode::Off, _) => Ok(None),
        (_, Some(name)) => daemon.nodes.named(name).map(Some),
        (_, None) if wants_node => only(daemon.nodes.list()).map(Some).ok_or_else(|| {
            Failure::new(
                503,
                format!("with no node named, exactly one must be connected; {}", daemon.nodes.roll_call()),
            )
        }),
        (NodeMode::Manual, None) => Ok(None),
        (NodeMode::Auto, None) => Ok(stand_in(daemon, call).await),
    }
}

/// The one node that has a browser, if this host has none.
async fn stand_in(daemon: &Daemon, call: &Call) -> Option<Node> {
    let node = only(daemon.nodes.list().into_iter().filter(|node| node.has_browser).collect())?;
    if node_protocol::check_allowed(call).is_err_and(|refusal| refusal.status == 403) {
        // Profiles are managed where they are.
        return None;
    }
    let profile = call.query.get("profile").or(call.body.get("profile")).and_then(fields::trimmed);
    let status = daemon.service.dispatch(Call::of(&Status {}).in_profile(profile)).await.ok()?;
    let status: Value = serde_json::from_str(&status).ok()?;
    (!node_protocol::has_usable_browser(&status)).then_some(node)
}

fn only(nodes: Vec<Node>) -> Option<Node> {
    <[Node; 1]>::try_from(nodes).ok().map(|[node]| node)
}
