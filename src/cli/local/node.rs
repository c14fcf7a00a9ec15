//! `tabhand node`.

use argh::{ArgsInfo, FromArgs};

use super::Local;
use crate::api::{Failure, Result};
use crate::cli::Invocation;
use crate::cli::print::tell;
use crate::client::{self, LocalDaemon};
use crate::commands::{Output, Reach};
use crate::config::{NAME_RULE, is_profile_name};
use crate::host::block_on;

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

impl Local for Node {
    const REACH: Reach = Reach::Machine;
    const ALSO_TAKES: &[&str] = &["--token"];

    fn run(self, cli: &Invocation) -> Result<Output> {
        cli.refuse_timeout()?;
        if !is_profile_name(&self.name) {
            return Err(Failure::invalid(format!("--name must be {NAME_RULE}")));
        }
        let node = client::Node {
            name: self.name,
            gateway: cli.remote(&self.gateway)?,
            local: LocalDaemon::new(cli.home.clone()),
        };
        Err(block_on(node.run(tell))?)
    }
}
