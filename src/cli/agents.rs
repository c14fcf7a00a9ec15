//! Commands that hand tabhand to an agent.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Invocation, Output, Printed, Scope};
use crate::browser::check_name;
use crate::error::Error;
use crate::host::run_to_end;
use crate::mcp::{self, Settings};

/// Serve the `browser` tool over the Model Context Protocol, on stdin and stdout.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "mcp", example = "tabhand mcp\ntabhand mcp --isolated --browser-profile work")]
pub struct Mcp {}

impl Command for Mcp {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        if cli.flags.url.is_some() {
            return Err(Error::Invalid("mcp uses this machine's daemon; reach another's with --node".into()).into());
        }
        cli.refuse_timeout()?;
        let settings = Settings {
            session: cli.session(),
            isolated: cli.is_isolated(),
            profile: cli.flags.browser_profile.clone(),
            host: cli.flags.host,
            node: cli.flags.node.clone(),
        };
        settings.session.as_deref().map_or(Ok(()), |name| check_name("a session's name", name.trim()))?;
        run_to_end(mcp::serve(cli.home.clone(), settings))??;
        Ok(Output::default())
    }
}

/// Print a SKILL.md that teaches these commands to an agent with a shell.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "skill", example = "tabhand skill")]
pub struct Skill {}

impl Command for Skill {
    const SCOPE: Scope = Scope::Machine;

    fn run(self, _: &Invocation) -> Printed {
        Ok(Output::plain(include_str!("SKILL.md").trim_end()))
    }
}
