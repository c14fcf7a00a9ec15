//! Commands that bring other programs to our browser.

use std::io::{Read, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use argh::{ArgsInfo, FromArgs};
use serde_json::json;

use super::input::unreadable;
use super::output::inline;
use super::{Command, Invocation, Output, Printed, Scope, subcommands};
use crate::browser::playwright::install;
use crate::error::{Error, Result};
use crate::host::{os, user_file};
use crate::ops::relay;

const SCRIPT_TIME: Duration = Duration::from_secs(300);
const LARGEST_SCRIPT: u64 = 64 << 20;
const OUTPUT_KEPT: u64 = 64 << 20;

/// Print a WebSocket address at which Playwright, Puppeteer or DevTools can join the browser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "cdp-url", example = "tabhand cdp-url\ntabhand cdp-url --tab\ntabhand cdp-url --close")]
#[argh(note = "Whoever has the address controls the browser. It is good until the browser stops, or --close.")]
pub struct CdpUrl {
    /// the address of one tab, for DevTools
    #[argh(switch)]
    tab: bool,
    /// disconnect all clients, and close the port
    #[argh(switch)]
    close: bool,
}

impl Command for CdpUrl {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        if self.close && (self.tab || cli.flags.target_id.is_some()) {
            return Err(Error::Invalid("--close ends the relay for all tabs; name none with it".into()).into());
        }
        if self.close {
            let reply = cli.send(&relay::CloseRelay {})?;
            let text = if reply["closed"] == true { "relay closed" } else { "no relay was open" };
            return Ok(Output::new(reply, text));
        }
        let reply = cli.send(&relay::CdpUrl { tab: Some(self.tab) })?;
        let text = inline(reply.get("tabUrl").unwrap_or(&reply["url"]));
        Ok(Output::new(reply, text))
    }
}

/// Install Playwright, or run a Playwright script on a tab.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "playwright", example = "tabhand playwright install\ntabhand playwright run export.mjs")]
pub struct Playwright {
    #[argh(subcommand)]
    command: OfPlaywright,
}

impl Command for Playwright {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        self.command.run(cli)
    }
}

subcommands! { OfPlaywright: .Install, .Run }

/// Fetch the tested release of playwright-core into the home folder. Needs npm, and fetches no browser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "install", example = "tabhand playwright install")]
struct Install {}

impl Command for Install {
    const SCOPE: Scope = Scope::Machine;

    fn run(self, cli: &Invocation) -> Printed {
        cli.refuse_timeout()?;
        let (path, version) = (install::install(&cli.home)?, install::VERSION);
        let text = format!("playwright-core {version} is in {}", path.display());
        Ok(Output::new(json!({ "ok": true, "version": version, "path": path.to_string_lossy() }), text))
    }
}

/// Run a script in which `page` is the current tab, and print what it returns.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "run", example = "tabhand playwright run export.mjs 2026")]
#[argh(note = "The script also has `context`, `browser` and `args`. It gets five minutes, or --timeout-ms.")]
struct Run {
    /// a JavaScript file
    #[argh(positional)]
    file: String,
    /// what the script gets as `args`
    #[argh(positional)]
    args: Vec<String>,
}

impl Command for Run {
    const SCOPE: Scope = Scope::Tab;

    /// The script is the user's own code, so it runs as a child of their command and never in the daemon.
    fn run(self, cli: &Invocation) -> Printed {
        if cli.flags.url.is_some() || cli.flags.node.is_some() {
            return Err(Error::Invalid("a script runs beside its browser; leave out --url and --node".into()).into());
        }
        let file = std::fs::canonicalize(&self.file).ok().filter(|file| file.is_file());
        let file = file.ok_or_else(|| Error::Invalid(format!("there is no file {:?}", self.file)))?;
        let text = user_file::read(&file, LARGEST_SCRIPT).map_err(|cause| unreadable(&self.file, cause))?;
        let mut node = install::Playwright::find(&cli.home)?.command("run.mjs")?;
        let mut job = cli.send_call(cli.call(&relay::CdpUrl { tab: Some(true) }))?;
        job["script"] = json!({ "file": file.to_string_lossy(), "source": text.body(), "isPlain": text.is_plain() });
        job["args"] = self.args.into();
        node.stdin(Stdio::piped()).stdout(if cli.flags.json { Stdio::piped() } else { Stdio::inherit() });
        let mut child = node.spawn().map_err(Error::while_trying("start node"))?;
        // Other users can read a process's arguments, so the address goes by stdin.
        child.stdin.take().map(|mut input| input.write_all(job.to_string().as_bytes()));
        let limit = [cli.flags.timeout_ms, cli.flags.timeout].into_iter().flatten().min();
        let output = finish(child, limit.map_or(SCRIPT_TIME, Duration::from_millis))?;
        Ok(Output::new(json!({ "ok": true, "targetId": job["targetId"], "output": output }), ""))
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
        Ok((status, _)) => {
            Err(Error::Failed(format!("the script failed: {}", status.map_err(Error::while_trying("wait for node"))?)))
        }
        Err(_) => {
            os::kill(pid);
            Err(Error::Timeout(format!(
                "the script was ended after {} ms; --timeout-ms gives it more",
                limit.as_millis()
            )))
        }
    }
}
