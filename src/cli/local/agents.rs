//! Commands that hand tabhand to an agent or to another program.

use std::path::PathBuf;

use argh::{ArgsInfo, FromArgs};

use super::Local;
use crate::api::{Failure, Result, Scope};
use crate::browser::check_name;
use crate::cli::Invocation;
use crate::commands::{Output, Reach};
use crate::host::block_on;
use crate::host::config_file::ConfigFile;
use crate::host::safe_paths::AllowedFolders;
use crate::mcp;
use crate::policy::BoundRules;

/// Serve the `browser` tool over the Model Context Protocol, on stdin and stdout.
#[derive(FromArgs, ArgsInfo)]
#[argh(
    subcommand,
    name = "mcp",
    example = "tabhand mcp --folder .\ntabhand mcp --isolated --browser-profile work\ntabhand mcp --sites mail.example --writes ask"
)]
pub struct Mcp {
    /// allow this folder, as `allow --folder` does, for this server alone; relative paths start in the first
    #[argh(option, arg_name = "dir")]
    folder: Vec<PathBuf>,
}

impl Local for Mcp {
    const REACH: Reach = Reach::Profile;

    fn run(self, cli: &Invocation) -> Result<Output> {
        if cli.flags.url.is_some() {
            return Err(Failure::invalid("mcp uses this machine's daemon").advice("reach another's with --node"));
        }
        cli.refuse_timeout()?;
        let config = ConfigFile::new(&cli.home);
        let folders = self.folder.iter().map(|folder| AllowedFolders::check_new(&config, folder));
        let scope = Scope { folders: folders.collect::<Result<_>>()?, ..cli.scope() };
        scope.session.as_deref().map_or(Ok(()), |name| check_name("a session's name", name.trim()))?;
        BoundRules::of(&scope.bounds)?;
        block_on(mcp::serve(cli.home.clone(), scope))??;
        Ok(Output::default())
    }
}

/// Print a SKILL.md that teaches these commands to an agent with a shell.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "skill", example = "tabhand skill")]
pub struct Skill {}

impl Local for Skill {
    const REACH: Reach = Reach::Machine;

    fn run(self, _: &Invocation) -> Result<Output> {
        Ok(Output::plain(include_str!("SKILL.md").trim_end()))
    }
}

/// Print an OpenAPI 3.1 document of the HTTP API.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "openapi", example = "tabhand openapi > openapi.json")]
pub struct OpenApi {}

impl Local for OpenApi {
    const REACH: Reach = Reach::Machine;

    fn run(self, _: &Invocation) -> Result<Output> {
        let document = crate::api::openapi::document();
        Ok(Output::of_data(&document).with_json(&document))
    }
}
