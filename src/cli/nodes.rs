//! Commands about other machines' browsers.

use argh::{ArgsInfo, FromArgs};

use super::output::{inline, listing, tell};
use super::{Command, Invocation, Output, Printed, Scope};
use crate::client::{self, Client};
use crate::config::{NAME_RULE, is_profile_name};
use crate::error::Error;
use crate::host::run_to_end;
use crate::wire::node_protocol;

/// Offer this machine's browser to a gateway, until interrupted.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "node")]
#[argh(example = "tabhand node --gateway ws://127.0.0.1:18791 --name laptop --token \"$TOKEN\"")]
pub struct Node {
    /// the address of the gateway's `tabhand serve`
    #[argh(option, arg_name = "url")]
    gateway: String,
    /// what callers give as --node
    #[argh(option)]
    name: String,
}

impl Command for Node {
    const SCOPE: Scope = Scope::Machine;
    const ALSO_TAKES: &[&str] = &["--token"];

    fn run(self, cli: &Invocation) -> Printed {
        cli.refuse_timeout()?;
        if !is_profile_name(&self.name) {
            return Err(Error::Invalid(format!("--name must be {NAME_RULE}")).into());
        }
        let node =
            client::Node { name: self.name, gateway: cli.remote(&self.gateway)?, local: Client::new(cli.home.clone()) };
        Err(run_to_end(node.run(tell))?)
    }
}

/// List the nodes that are connected.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "nodes", example = "tabhand nodes\ntabhand --node laptop tabs")]
pub struct Nodes {}

impl Command for Nodes {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send_call(node_protocol::list_nodes())?;
        let text = listing(&reply["nodes"], "No nodes are connected.", |node| {
            let lack = if node["hasBrowser"] == true { "" } else { " [no browser]" };
            format!(
                "{}: {}, tabhand {}{lack}",
                inline(&node["name"]),
                inline(&node["platform"]),
                inline(&node["version"])
            )
        });
        Ok(Output::new(reply, text))
    }
}
