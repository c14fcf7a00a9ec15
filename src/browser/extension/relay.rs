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
use crate::browser::loopback_server::accept_forever;
use crate::cdp::Transport;
use crate::config::ProfileConfig;
use crate::host::home::Home;
use crate::host::log;

const MOST_CALLERS: usize = 32;
const HANDSHAKE_TIME: Duration = Duration::from_secs(10);
/// How long to wait for a running extension, which tries to connect every second.
const CONNECT_TIME: Duration = Duration::from_secs(6);
/// How long to wait after the browser stopped the extension's service worker. An alarm restarts it every 30 s.
const RESTART_TIME: Duration = Duration::from_secs(36);

/// Opens its port only when the profile is paired and is first used.
#[derive(Default)]
pub struct ExtensionRelay(Mutex<Option<Listening>>);

struct Listening {
    pairing: Pairing,
    status: watch::Sender<Status>,
    /// Dropping it closes the port and every connection.
    task: JoinSet<()>,
}

#[derive(Default)]
struct Status {
    /// The extension's version, while it is connected.
    version: Option<String>,
    /// The transport to the extension, until `connect` takes it.
    transport: Option<Transport>,
    /// When the extension last disconnected. `None` if it was we who closed the connection.
    lost_at: Option<Instant>,
    saw_wrong_key: bool,
}

/// How long to wait for an extension that is not connected.
#[derive(Clone, Copy, PartialEq)]
pub enum WaitFor {
    None,
    /// Long enough for a running extension to connect.
    Dialling,
    /// Also long enough for a service worker that the browser just stopped to restart.
    WorkerRestart,
}

impl ExtensionRelay {
    /// Takes the transport to the extension. When it is dropped, the extension detaches from its tabs and reconnects.
    pub async fn connect(&self, home: &Home, profile: &ProfileConfig) -> Result<Transport> {
        let (_, status) = self.ensure_listening(home, profile).await?;
        wait(&status, WaitFor::WorkerRestart, |status| status.transport.is_some()).await;
        let mut taken = None;
        status.send_modify(|status| taken = status.transport.take());
        taken.ok_or_else(|| not_connected(&status.borrow(), home, profile))
    }

    /// The version of the extension that is connected.
    pub async fn version(&self, home: &Home, profile: &ProfileConfig, patience: WaitFor) -> Result<String> {
        let (_, status) = self.ensure_listening(home, profile).await?;
        wait(&status, patience, |status| status.version.is_some()).await;
        let status = status.borrow();
        status.version.clone().ok_or_else(|| not_connected(&status, home, profile))
    }

    /// Listens for the pairing that is stored now, stops listening for an earlier one, and returns the port.
    pub async fn listen(&self, home: &Home, profile: &ProfileConfig) -> Result<u16> {
        Ok(self.ensure_listening(home, profile).await?.0)
    }

    async fn ensure_listening(&self, home: &Home, profile: &ProfileConfig) -> Result<(u16, watch::Sender<Status>)> {
        let mut listening = self.0.lock().await;
        let pairing = Pairing::load(home, profile);
        let wanted = pairing.as_ref().ok().and_then(Option::as_ref);
        if let Some(mut outdated) = listening.take_if(|listening| Some(&listening.pairing) != wanted) {
            outdated.task.shutdown().await;
        }
        let pairing = pairing?.ok_or_else(|| {
            let name = &profile.name;
            Failure::conflict(format!("profile \"{name}\" is not paired with the extension"))
                .ask_user(setup_steps(home, profile))
        })?;
        let port = pairing.port;
        let kept = match listening.take() {
            Some(kept) => kept,
            None => Listening::start(pairing).await?,
        };
        Ok((port, listening.insert(kept).status.clone()))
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
        let (status, mut task) = (watch::Sender::<Status>::default(), JoinSet::new());
        let (key, shared) = (pairing.clone(), status.clone());
        let serve = Box::new(move |stream| serve(stream, key.clone(), shared.clone()).boxed());
        task.spawn(accept_forever(listener, MOST_CALLERS, serve));
        Ok(Self { pairing, status, task })
    }
}

async fn wait(status: &watch::Sender<Status>, patience: WaitFor, is_ready: impl FnMut(&Status) -> bool) {
    let (now, lost_at) = (Instant::now(), status.borrow().lost_at);
    let until = match patience {
        WaitFor::None => now,
        WaitFor::Dialling => now + CONNECT_TIME,
        WaitFor::WorkerRestart => lost_at.map_or(now, |lost_at| lost_at + RESTART_TIME).max(now + CONNECT_TIME),
    };
    let _ = timeout_at(until, status.subscribe().wait_for(is_ready)).await;
}

async fn serve(stream: TcpStream, pairing: Pairing, status: watch::Sender<Status>) {
    let Ok(Some((version, mut extension))) = timeout(HANDSHAKE_TIME, handshake(stream, &pairing, &status)).await else {
        return;
    };
    if status.borrow().version.is_some() {
        return;
    }
    log::info(format_args!("the extension connected on port {}", pairing.port));
    let (offered, mut ours) = Transport::pair();
    status.send_replace(Status { version: Some(version), transport: Some(offered), ..Status::default() });
    // We forward messages instead of handing the socket over, so that we notice when the connection ends.
    let was_lost = tokio::select! {
        biased;
        () = forward(&mut ours.incoming, &extension.outgoing) => extension.outgoing.is_closed(),
        () = forward(&mut extension.incoming, &ours.outgoing) => !ours.outgoing.is_closed(),
    };
    status.send_replace(Status { lost_at: was_lost.then(Instant::now), ..Status::default() });
}

async fn handshake(
    stream: TcpStream,
    pairing: &Pairing,
    status: &watch::Sender<Status>,
) -> Option<(String, Transport)> {
    let mut caller = Caller::accept(stream, pairing.port).await?;
    let reason = match caller.challenge(pairing).await? {
        Ok(proof) if status.borrow().version.is_none() => return caller.admit(&proof).await,
        // The first browser keeps the connection. Otherwise two would keep displacing each other.
        Ok(_) => "taken",
        Err(WrongKey) => {
            status.send_modify(|status| status.saw_wrong_key = true);
            "wrong_key"
        }
    };
    caller.refuse(reason).await;
    None
}

async fn forward(from: &mut Receiver<String>, to: &Sender<String>) {
    while let Some(message) = from.recv().await {
        if to.send(message).await.is_err() {
            return;
        }
    }
}

fn not_connected(status: &Status, home: &Home, profile: &ProfileConfig) -> Failure {
    let name = &profile.name;
    if status.saw_wrong_key {
        return Failure::conflict(format!("the extension that calls profile \"{name}\" has another key"))
            .ask_user(pairing_step(profile));
    }
    Failure::conflict(format!("the extension of profile \"{name}\" is not connected"))
        .ask_user(format!("open its browser, or if it is not set up, {}", setup_steps(home, profile)))
}

fn setup_steps(home: &Home, profile: &ProfileConfig) -> String {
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
