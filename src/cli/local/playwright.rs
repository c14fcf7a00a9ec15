//! `tabhand playwright`.

use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use argh::{ArgsInfo, FromArgs};
use serde_json::json;

use super::Local;
use crate::api::{Failure, OpenRelay, Result, Scope};
use crate::browser::playwright::install;
use crate::cli::invocation::unreadable;
use crate::cli::{Invocation, subcommands};
use crate::commands::{Output, Reach};
use crate::host::user_file;
use crate::os;

const SCRIPT_TIME: Duration = Duration::from_secs(300);
const LARGEST_SCRIPT: u64 = 64 << 20;
const OUTPUT_KEPT: u64 = 64 << 20;

/// Install Playwright, or run a Playwright script on a tab.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "playwright", example = "tabhand playwright install\ntabhand playwright run export.mjs")]
pub struct Playwright {
    #[argh(subcommand)]
    command: OfPlaywright,
}

impl Local for Playwright {
    const REACH: Reach = Reach::Tab;

    fn run(self, cli: &Invocation) -> Result<Output> {
        self.command.execute(cli)
    }
}

subcommands! { OfPlaywright: .Install, .RunScript }

/// Fetch the tested release of playwright-core into the home folder. Needs npm, and fetches no browser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "install", example = "tabhand playwright install")]
struct Install {}

impl Local for Install {
    const REACH: Reach = Reach::Machine;

    fn run(self, cli: &Invocation) -> Result<Output> {
        cli.refuse_timeout()?;
        let (path, version) = (install::install(&cli.home)?, install::VERSION);
        let text = format!("playwright-core {version} is in {}", path.display());
        Ok(Output::new(text).with_json(&json!({ "ok": true, "version": version, "path": path.to_string_lossy() })))
    }
}

/// Run a script in which `page` is the current tab, and print what it returns.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "run", example = "tabhand playwright run export.mjs 2026")]
#[argh(note = "The script also has `context`, `browser` and `args`. It gets five minutes, or --timeout-ms.")]
struct RunScript {
    /// a JavaScript file
    #[argh(positional)]
    file: String,
    /// what the script gets as `args`
    #[argh(positional)]
    args: Vec<String>,
}

impl Local for RunScript {
    const REACH: Reach = Reach::Tab;

    /// The script is the user's own code, so it runs as a child of their command and never in the daemon.
    fn run(self, cli: &Invocation) -> Result<Output> {
        if cli.flags.url.is_some() || cli.flags.node.is_some() {
            return Err(Failure::invalid("a script runs beside its browser").advice("leave out --url and --node"));
        }
        let file = std::fs::canonicalize(&self.file).ok().filter(|file| file.is_file());
        let file = file.ok_or_else(|| Failure::invalid(format!("there is no file {:?}", self.file)))?;
        let text = user_file::read(&file, LARGEST_SCRIPT).map_err(|cause| unreadable(&self.file, cause))?;
        let mut node = install::Playwright::find(&cli.home)?.command("run.mjs")?;
        // `--timeout-ms` is the script's limit, not this call's.
        let relay = cli.ask(&OpenRelay { tab: true }, &Scope { timeout_ms: None, ..cli.scope() })?.rest;
        let script = json!({ "file": file.to_string_lossy(), "source": text.body(), "isPlain": text.is_plain() });
        let job = json!({ "url": relay.url, "targetId": relay.target_id, "script": script, "args": self.args });
        node.stdin(Stdio::piped()).stdout(if cli.flags.json { Stdio::piped() } else { Stdio::inherit() });
        let mut child = node.spawn().map_err(Failure::while_trying("start node"))?;
        // Other users can read a process's arguments, so the address goes by stdin.
        child.stdin.take().map(|mut input| input.write_all(job.to_string().as_bytes()));
        let limit = [cli.flags.timeout_ms, cli.flags.timeout].into_iter().flatten().min();
        let output = finish(child, limit.map_or(SCRIPT_TIME, Duration::from_millis))?;
        Ok(Output::new("").with_json(&json!({ "ok": true, "targetId": relay.target_id, "output": output })))
    }
}

/// Waits for the script to succeed, and gives its output if that was piped.
fn finish(mut child: Child, limit: Duration) -> Result<String> {
    let (pid, (done, outcome)) = (child.id(), mpsc::channel());
    thread::spawn(move || {
        let mut output = Vec::new();
        child.stdout.take().map(|pipe| pipe.take(OUTPUT_KEPT).read_to_end(&mut output));
        let _ = done.send((child.wait(), output));
    });
    match outcome.recv_timeout(limit) {
        Ok((Ok(status), output)) if status.success() => Ok(String::from_utf8_lossy(&output).into_owned()),
        Ok((status, _)) => Err(Failure::failed(format!(
            "the script failed: {}",
            status.map_err(Failure::while_trying("wait for node"))?
        ))),
        Err(_) => {
            os::kill(pid);
            Err(Failure::timeout(format!("the script was ended after {} ms", limit.as_millis()))
                .advice("--timeout-ms gives it more"))
        }
    }
}
