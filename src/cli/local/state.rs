//! `tabhand state`. This process opens the file, so it may be anywhere.

use std::io;
use std::path::Path;

use argh::{ArgsInfo, FromArgs};

use super::Local;
use crate::api::{Done, Failure, FailureKind, LoadState, Result, SaveState, StateReply, Verbatim};
use crate::cli::invocation::unreadable;
use crate::cli::{Invocation, subcommands};
use crate::commands::{Output, Reach, inapplicable, path_line};
use crate::host::{saving, user_file};

const MOST_SKIPS_SHOWN: usize = 20;

/// Save the cookies and local storage to a file, or load them from one.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "state")]
#[argh(
    example = "tabhand state save shop.json --site shop.example\ntabhand --session a --isolated state load shop.json"
)]
pub struct State {
    #[argh(subcommand)]
    command: OfState,
}

subcommands! { OfState: .Save, .Load }

impl Local for State {
    const REACH: Reach = Reach::NewTab;

    fn run(self, cli: &Invocation) -> Result<Output> {
        if cli.flags.url.is_some() || cli.flags.node.is_some() {
            return Err(Failure::invalid("logins are saved and loaded only on the browser's own machine")
                .advice("run the command there, without --url or --node"));
        }
        if cli.flags.observe {
            return Err(inapplicable("--observe"));
        }
        self.command.execute(cli)
    }
}

/// Write them in Playwright's storageState format, to a file that only you can read.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "save")]
struct Save {
    /// the file, or - for stdout
    #[argh(positional)]
    file: String,
    /// only the logins of this host, or of *.example.com; may be repeated
    #[argh(option, arg_name = "host")]
    site: Vec<Verbatim>,
}

impl Local for Save {
    const REACH: Reach = Reach::NewTab;

    fn run(self, cli: &Invocation) -> Result<Output> {
        let mut reply = cli.ask(&SaveState { hosts: self.site }, &cli.scope())?;
        let (text, path) = (std::mem::take(&mut reply.rest.text), Path::new(&self.file));
        let mut output = report(&reply, "saved", &format!("to {}", path_line(path)));
        if reply.cookies + reply.origins == 0 {
            output = output.warning(["there were no logins to save"]);
        }
        if self.file == "-" {
            return Ok(Output { json: Some(text.clone()), text, is_data: true, ..output });
        }
        Ok(output.moved_aside(saving::save_privately(path, format!("{text}\n").as_bytes())?.as_ref()))
    }
}

/// Add those of a storageState file, of the output of `tabhand cookies`, or of a cookies.txt.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "load")]
struct Load {
    /// the file, or - for stdin
    #[argh(positional)]
    file: String,
}

impl Local for Load {
    const REACH: Reach = Reach::NewTab;

    fn run(self, cli: &Invocation) -> Result<Output> {
        let limit = LoadState::MAX_FILE_BYTES as u64;
        let (source, text) = match self.file.as_str() {
            "-" => ("stdin".to_owned(), user_file::read_from(io::stdin(), limit)),
            path => (path_line(path.as_ref()), user_file::read(path.as_ref(), limit)),
        };
        let text = text.map_err(|cause| unreadable(&source, cause))?.body().into();
        let about = format!("cannot load {source}");
        let reply = cli.ask(&LoadState { text }, &cli.scope()).map_err(|failure| match failure.kind {
            FailureKind::Invalid => failure.about(about.clone()),
            _ => failure,
        })?;
        let output = report(&reply, "loaded", &format!("from {source}"));
        match &reply.skipped[..] {
            [first, ..] if reply.cookies + reply.origins == 0 => {
                let failure = Failure::invalid(format!("everything in it was skipped, such as {first}")).about(about);
                Ok(Output { warnings: output.warnings, ..Output::failed(&failure) })
            }
            _ => Ok(output),
        }
    }
}

fn report(reply: &Done<StateReply>, verb: &str, place: &str) -> Output {
    let StateReply { cookies, origins, skipped, .. } = &reply.rest;
    let mut lines: Vec<_> = skipped.iter().take(MOST_SKIPS_SHOWN).map(|what| format!("skipped {what}")).collect();
    if skipped.len() > lines.len() {
        lines.push(format!("skipped {} more; --json lists them", skipped.len() - lines.len()));
    }
    let text = format!("{verb} {cookies} cookie(s) and the local storage of {origins} origin(s) {place}");
    Output::new(text).with_json(reply).warning(lines)
}
