//! Commands that record requests.

use argh::{ArgsInfo, FromArgs};

use super::files::with_aside_remarks;
use super::output::inline;
use super::{Command, Invocation, Printed, Scope, subcommands};
use crate::ops::har::{StartHar, StopHar};

/// Record the requests of all tabs in a HAR file.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "har", example = "tabhand har start\ntabhand har stop --out checkout.har")]
pub struct Har {
    #[argh(subcommand)]
    command: OfHar,
}

impl Command for Har {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        self.command.run(cli)
    }
}

subcommands! { OfHar: .Start, .Stop }

/// Start recording.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "start", example = "tabhand har start --bodies")]
struct Start {
    /// keep the bodies of responses too
    #[argh(switch)]
    bodies: bool,
    /// keep cookies, passwords and tokens, which are otherwise masked
    #[argh(switch)]
    credentials: bool,
}

impl Command for Start {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&StartHar { bodies: Some(self.bodies), credentials: Some(self.credentials) })?;
        Ok(with_aside_remarks(reply, "recording started"))
    }
}

/// Stop recording, and save the file.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "stop", example = "tabhand har stop --out checkout.har")]
struct Stop {
    /// the file's name, inside the recordings folder
    #[argh(option, arg_name = "name")]
    out: Option<String>,
}

impl Command for Stop {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&StopHar { path: self.out })?;
        let text = format!("HAR:{}", inline(&reply["path"]));
        Ok(with_aside_remarks(reply, text))
    }
}
