//! `tabhand playwright`.

use std::io::{self, BufRead, BufReader, Read, Write};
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
use crate::host::secret_store::SecretStore;
use crate::host::user_file;
use crate::{mask, os};

const SCRIPT_TIME: Duration = Duration::from_secs(300);
/// A process that the script started may keep its output open after it.
const TIME_TO_DRAIN: Duration = Duration::from_secs(10);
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
        let secrets = SecretStore::new(&cli.home).current()?;
        let piped_if = |is_read| if is_read { Stdio::piped() } else { Stdio::inherit() };
        node.stdin(Stdio::piped()).stdout(piped_if(cli.flags.json || !secrets.is_empty()));
        let mut child =
            node.stderr(piped_if(!secrets.is_empty())).spawn().map_err(Failure::while_trying("start node"))?;
        let by_lines = secrets.iter().all(|secret| !secret.value.contains('\n'));
        let printed = child
            .stdout
            .take_if(|_| !cli.flags.json)
            .map(|pipe| pass_masked(Box::new(pipe), Box::new(io::stdout()), by_lines));
        let told = child.stderr.take().map(|pipe| pass_masked(Box::new(pipe), Box::new(io::stderr()), by_lines));
        // Other users can read a process's arguments, so the address goes by stdin.
        child.stdin.take().map(|mut input| input.write_all(job.to_string().as_bytes()));
        let limit = [cli.flags.timeout_ms, cli.flags.timeout].into_iter().flatten().min();
        let output = finish(child, limit.map_or(SCRIPT_TIME, Duration::from_millis));
        printed.into_iter().chain(told).for_each(|ended| ended.recv_timeout(TIME_TO_DRAIN).unwrap_or_default());
        let output = mask::text(mask::Place::Data, &output?).into_owned();
        Ok(Output::new("").with_json(&json!({ "ok": true, "targetId": relay.target_id, "output": output })))
    }
}

/// Copies a script's output without the stored secrets. The receiver wakes when that has ended.
fn pass_masked(from: Box<dyn Read + Send>, mut to: Box<dyn Write + Send>, by_lines: bool) -> mpsc::Receiver<()> {
    let (running, ended) = mpsc::channel();
    thread::spawn(move || {
        let (_running, mut from, mut part) = (running, BufReader::new(from), Vec::new());
        loop {
            part.clear();
            let mut limited = from.by_ref().take(OUTPUT_KEPT);
            let read = if by_lines { limited.read_until(b'\n', &mut part) } else { limited.read_to_end(&mut part) };
            if read.unwrap_or(0) == 0 || to.write_all(&mask::data(&part)).and_then(|()| to.flush()).is_err() {
                return;
            }
        }
    });
    ended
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
