//! Listens on loopback for a profile's extension, and holds its connection until the profile needs it.

use std::net::Ipv4Addr;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc::{Receiver, Sender};
use tokio::sync::{Mutex, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, timeout, timeout_at};

use super::handshake::{Caller, WrongKey};
use super::{Pairing, bundle};
use crate::api::{Failure, Result};
use crate::browser::loopback_server::accept_for_ever;
use crate::cdp::Transport;
use crate::config::ProfileConfig;
use crate::host::home::Home;
use crate::host::log;

const MOST_CALLERS: usize = 32;
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long to wait for a running extension, which tries to connect every second.
const DIALLING_TIME: Duration = Duration::from_secs(6);
/// How long to wait after the browser stopped the extension's service worker. An alarm restarts it every 30 s.
const WAKING_TIME: Duration = Duration::from_secs(36);

/// Opens its port only when the profile is paired and is first used.
#[derive(Default)]
pub struct Relay(Mutex<Option<Listening>>);

struct Listening {
    pairing: Pairing,
    line: watch::Sender<Line>,
    /// Dropping it closes the port and every connection.
    task: JoinSet<()>,
}

#[derive(Default)]
struct Line {
    /// The extension's version, while it is connected.
    version: Option<String>,
    /// The transport to the extension, until `connect` takes it.
    untaken: Option<Transport>,
    /// When the extension last disconnected. `None` if it was we who closed the connection.
    lost: Option<Instant>,
    saw_wrong_key: bool,
}

/// How long to wait for an extension that is not connected.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    None,
    /// Long enough for a running extension to connect.
    Dialling,
    /// Also long enough for a service worker that the browser just stopped to restart.
    Waking,
}

impl Relay {
    /// Takes the transport to the extension. When it is dropped, the extension detaches from its tabs and reconnects.
    pub async fn connect(&self, home: &Home, profile: &ProfileConfig) -> Result<Transport> {
        let (_, line) = self.line(home, profile).await?;
        wait(&line, Patience::Waking, |line| line.untaken.is_some()).await;
        let mut taken = None;
        line.send_modify(|line| taken = line.untaken.take());
        taken.ok_or_else(|| absence(&line.borrow(), home, profile))
    }

    /// The version of the extension that is connected.
    pub async fn version(&self, home: &Home, profile: &ProfileConfig, patience: Patience) -> Result<String> {
        let (_, line) = self.line(home, profile).await?;
        wait(&line, patience, |line| line.version.is_some()).await;
        let line = line.borrow();
        line.version.clone().ok_or_else(|| absence(&line, home, profile))
    }

    /// Listens for the pairing that is stored now, stops listening for an earlier one, and returns the port.
    pub async fn listen(&self, home: &Home, profile: &ProfileConfig) -> Result<u16> {
        Ok(self.line(home, profile).await?.0)
    }

    async fn line(&self, home: &Home, profile: &ProfileConfig) -> Result<(u16, watch::Sender<Line>)> {
        let mut listening = self.0.lock().await;
        let pairing = Pairing::load(home, profile);
        let wanted = pairing.as_ref().ok().and_then(Option::as_ref);
        if let Some(mut outdated) = listening.take_if(|listening| Some(&listening.pairing) != wanted) {
            outdated.task.shutdown().await;
        }
        let pairing = pairing?.ok_or_else(|| {
            let name = &profile.name;
            Failure::conflict(format!("profile \"{name}\" is not paired with the extension"))
                .advice(format!("{}", steps(home, profile)))
        })?;
        let port = pairing.port;
        let kept = match listening.take() {
            Some(kept) => kept,
            None => Listening::start(pairing).await?,
        };
        Ok((port, listening.insert(kept).line.clone()))
    }
}

impl Listening {
    async fn start(pairing: Pairing) -> Result<Self> {
        let port = pairing.port;
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(|cause| {
            Failure::conflict(format!("could not listen for the extension on 127.0.0.1:{port}: {cause}")).ask_user(
                "free that port, or pair on another (`tabhand extension pair --new`, or the profile's cdpPort)",
            )
        })?;
        let (line, mut task) = (watch::Sender::<Line>::default(), JoinSet::new());
        let (key, shared) = (pairing.clone(), line.clone());
        let serve = Box::new(move |stream| serve(stream, key.clone(), shared.clone()).boxed());
        task.spawn(accept_for_ever(listener, MOST_CALLERS, serve));
        Ok(Self { pairing, line, task })
    }
}

async fn wait(line: &watch::Sender<Line>, patience: Patience, is_there: impl FnMut(&Line) -> bool) {
    let (now, lost) = (Instant::now(), line.borrow().lost);
    let until = match patience {
        Patience::None => now,
        Patience::Dialling => now + DIALLING_TIME,
        Patience::Waking => lost.map_or(now, |lost| lost + WAKING_TIME).max(now + DIALLING_TIME),
    };
    let _ = timeout_at(until, line.subscribe().wait_for(is_there)).await;
}

async fn serve(stream: TcpStream, pairing: Pairing, line: watch::Sender<Line>) {
    let Ok(Some((version, mut extension))) = timeout(HANDSHAKE_TIME, greet(stream, &pairing, &line)).await else {
        return;
    };
    if line.borrow().version.is_some() {
        return;
    }
    log::info(format_args!("the extension connected on port {}", pairing.port));
    let (offered, mut ours) = Transport::pair();
    line.send_replace(Line { version: Some(version), untaken: Some(offered), ..Line::default() });
    // We forward messages instead of handing the socket over, so that we notice when the connection ends.
    let lost = tokio::select! {
        biased;
        () = pass_on(&mut ours.incoming, &extension.outgoing) => extension.outgoing.is_closed(),
        () = pass_on(&mut extension.incoming, &ours.outgoing) => !ours.outgoing.is_closed(),
    };
    line.send_replace(Line { lost: lost.then(Instant::now), ..Line::default() });
}

async fn greet(stream: TcpStream, pairing: &Pairing, line: &watch::Sender<Line>) -> Option<(String, Transport)> {
    let mut caller = Caller::accept(stream, pairing.port).await?;
    let reason = match caller.challenge(pairing).await? {
        Ok(proof) if line.borrow().version.is_none() => return caller.admit(&proof).await,
        // The first browser keeps the connection. Otherwise two would keep displacing each other.
        Ok(_) => "taken",
        Err(WrongKey) => {
            line.send_modify(|line| line.saw_wrong_key = true);
            "wrong_key"
        }
    };
    caller.refuse(reason).await;
    None
}

async fn pass_on(from: &mut Receiver<String>, to: &Sender<String>) {
    while let Some(message) = from.recv().await {
        if to.send(message).await.is_err() {
            return;
        }
    }
}

fn absence(line: &Line, home: &Home, profile: &ProfileConfig) -> Failure {
    let name = &profile.name;
    Failure::conflict(match line.saw_wrong_key {
        true => format!("the extension that calls profile \"{name}\" has another key; {}", pairing_step(profile)),
        false => format!(
            "the extension of profile \"{name}\" is not connected; open its browser, or if it is not set up, {}",
            steps(home, profile)
        ),
    })
}

fn steps(home: &Home, profile: &ProfileConfig) -> String {
    let folder = match bundle::is_unpacked(home) {
        true => bundle::folder(home).display().to_string(),
        false => "the folder that `tabhand extension path` prints".into(),
    };
    format!("load {folder} at chrome://extensions, then {}", pairing_step(profile))
}

fn pairing_step(profile: &ProfileConfig) -> String {
    let flag = if profile.name == "chrome" { String::new() } else { format!(" --browser-profile {}", profile.name) };
    format!("paste what `tabhand extension pair{flag}` prints into the extension's settings")
}
