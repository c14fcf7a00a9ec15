//! Commands about the daemon and this machine's config.

use std::io::Write;
use std::path::{Path, PathBuf};

use argh::{ArgsInfo, FromArgs};
use serde::Serialize;
use serde_json::json;

use super::Local;
use crate::api::{Done, Failure, FailureKind, Result};
use crate::browser::recording::unclaimed;
use crate::cli::Invocation;
use crate::cli::print::tell;
use crate::client::Socket;
use crate::commands::{Output, Reach};
use crate::config::{self, Credential};
use crate::formats::certificate::Anchor;
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::{certificates, env};
use crate::os;
use crate::server::{self, DaemonLock, LockResult};
use crate::wire::control::{Control, Listening, READY};

/// Run the daemon in the foreground, with the HTTP API and the gateway socket on a loopback port.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "serve")]
#[argh(example = "tabhand serve\ncurl -H \"Authorization: Bearer $TOKEN\" http://127.0.0.1:18791/tabs")]
#[argh(note = "Other commands need no `serve`: they start the daemon themselves, with no port.")]
pub struct Serve {
    /// the port on 127.0.0.1 (default 18791); 0 picks a free one
    #[argh(option)]
    port: Option<u16>,
    /// how other commands start the daemon
    #[argh(switch, hidden_help)]
    background: bool,
}

impl Local for Serve {
    const REACH: Reach = Reach::Machine;

    fn run(self, cli: &Invocation) -> Result<Output> {
        cli.refuse_timeout()?;
        if self.background {
            // The starter reads our stdout, and shows the user anything but `READY`.
            return serve_in_background(&cli.home)
                .map(|()| Output::default())
                .inspect_err(|reason| say(&reason.to_string()));
        }
        let config = ConfigFile::new(&cli.home).current()?;
        config.warnings.iter().for_each(|warning| tell(&warning.to_string()));
        serve_in_foreground(&cli.home, self.port.unwrap_or(config.control_port())).map(|()| Output::default())
    }
}

fn serve_in_background(home: &Home) -> Result<(), Failure> {
    os::detach().map_err(Failure::while_trying("move the daemon to the background"))?;
    let LockResult::Acquired(lock) = DaemonLock::acquire(home)? else {
        say(READY);
        return Ok(());
    };
    let is_eager = env("OPENCLAW_EAGER_BROWSER_CONTROL_SERVER").as_deref().and_then(config::switch) == Some(true);
    let port = if is_eager { Some(ConfigFile::new(home).current()?.control_port()) } else { None };
    server::run(home.clone(), &lock, port, |_| say(READY))
}

/// Replaces a daemon that a command started, unless that would close the user's tabs. Then it opens a port in that
/// daemon.
fn serve_in_foreground(home: &Home, port: u16) -> Result<(), Failure> {
    loop {
        match DaemonLock::acquire(home)? {
            LockResult::Acquired(lock) => {
                return server::run(home.clone(), &lock, Some(port), |bound| announce(home, bound.unwrap_or(port)));
            }
            LockResult::AlreadyRunning(mut running) => match running.control(&Control::Retire) {
                Ok(_) => running.wait_for_close(),
                Err(_) => return serve_through(running, home, port),
            },
        }
    }
}

fn serve_through(mut running: Socket, home: &Home, port: u16) -> Result<(), Failure> {
    // The daemon reads the same file, but does not have our environment.
    let credential = ConfigFile::new(home).ensure_credential()?;
    let is_from_env = match &credential {
        Credential::Token(_) => env("OPENCLAW_GATEWAY_TOKEN").is_some(),
        Credential::Password(_) => env("OPENCLAW_GATEWAY_PASSWORD").is_some(),
    };
    let secrets = if is_from_env { credential.into() } else { Default::default() };
    let reply = running.control(&Control::Listen { port, secrets })?;
    let Listening { port } = serde_json::from_str(&reply).map_err(Failure::while_trying("read the daemon's reply"))?;
    announce(home, port);
    say("The daemon was running already, and keeps its tabs. Ending this command closes only the port.");
    running.is_closed_within(None);
    Ok(())
}

fn announce(home: &Home, port: u16) {
    say(&format!("listening on http://127.0.0.1:{port} (secret: gateway.auth in {})", home.config_file().display()));
}

/// Ignores a closed stdout.
fn say(line: &str) {
    writeln!(std::io::stdout(), "{line}").ok();
}

/// End the daemon, and the browsers that it launched.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "shutdown", example = "tabhand shutdown")]
pub struct Shutdown {}

#[derive(Serialize)]
struct ShutdownReply {
    stopped: bool,
    /// The files of the recordings that were running.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saved: Vec<PathBuf>,
}

impl Local for Shutdown {
    const REACH: Reach = Reach::Machine;

    fn run(self, cli: &Invocation) -> Result<Output> {
        let Some(mut daemon) = DaemonLock::find_daemon(&cli.home, cli.patience())? else {
            return Ok(Output::new("no daemon was running")
                .with_json(&Done::with(ShutdownReply { stopped: false, saved: Vec::new() })));
        };
        // Only a clear refusal stops the shutdown. A daemon of another version may not know this question.
        if let Some(session) = cli.scope().session
            && let Err(refusal @ Failure { kind: FailureKind::Conflict, .. }) =
                daemon.control(&Control::MayShutDown { session })
        {
            return Err(refusal);
        }
        let earlier = unclaimed::paths(&cli.home);
        daemon.shut_down(cli.patience())?;
        let saved: Vec<_> = unclaimed::paths(&cli.home).into_iter().filter(|path| !earlier.contains(path)).collect();
        let output = Output::new("daemon stopped").saved_recordings(&saved);
        Ok(output.with_json(&Done::with(ShutdownReply { stopped: true, saved })))
    }
}

/// Let the browser reach a host such as localhost, use a project's folder, or trust a certificate.
#[derive(FromArgs, ArgsInfo)]
#[argh(
    subcommand,
    name = "allow",
    example = "tabhand allow localhost:3000\ntabhand allow --folder .\ntabhand allow --certificate rootCA.pem"
)]
#[argh(note = "It adds an entry to the config; delete that to take it back. A host or a folder holds at once.")]
pub struct Allow {
    /// a host, or HOST:PORT or a URL with a port to open that port alone
    #[argh(positional)]
    host: Option<String>,
    /// a folder whose files may be uploaded and opened, and in which pictures may be saved
    #[argh(option, arg_name = "dir")]
    folder: Option<PathBuf>,
    /// a PEM or DER file with an authority's certificate, or a server's self-signed one
    #[argh(option, arg_name = "file")]
    certificate: Option<PathBuf>,
}

impl Local for Allow {
    const REACH: Reach = Reach::Machine;

    fn run(self, cli: &Invocation) -> Result<Output> {
        let config = ConfigFile::new(&cli.home);
        let (key, (what, added)) = match (self.host, self.folder, self.certificate) {
            (Some(host), None, None) => ("host", config.allow(&host)?),
            (None, Some(folder), None) => {
                let (folder, added) = config.allow_folder(&folder)?;
                ("folder", (folder.display().to_string(), added))
            }
            (None, None, Some(file)) => return allow_certificate(&config, &file),
            _ => return Err(Failure::invalid("allow takes one of HOST, --folder DIR and --certificate FILE")),
        };
        Ok(Output::new(allowed(&what, added)).with_json(&json!({ "ok": true, key: what, "added": added })))
    }
}

fn allowed(what: &str, added: bool) -> String {
    if added { format!("allowed {what}") } else { format!("{what} was allowed already") }
}

fn allow_certificate(config: &ConfigFile, file: &Path) -> Result<Output> {
    let anchors = certificates::read(file)?;
    let (copy, added) = config.allow_certificates(&anchors)?;
    let describe = |anchor: &Anchor| {
        allowed(&format!("the {} {:?}", if anchor.is_authority { "authority" } else { "server" }, anchor.name), added)
    };
    let mut output = Output::new(anchors.iter().map(describe).collect::<Vec<_>>().join("\n"));
    if added && matches!(Socket::connect(config.home()), Ok(Some(_))) {
        let later = "a browser that is in use trusts it from its next start; `tabhand stop` closes it and its tabs";
        output.warnings.push(later.into());
    }
    Ok(output.with_json(&json!({ "ok": true, "certificate": copy.to_string_lossy(), "added": added })))
}
