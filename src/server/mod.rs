//! The daemon: the HTTP API on a Unix socket and, if asked for, on a loopback port.

mod control;
mod daemon;
pub mod daemon_lock;
mod gateway;
pub mod http;
pub mod live_view;
mod screencast;

use std::sync::Arc;
use std::time::Duration;

use self::daemon::{Daemon, Origin};
use self::http::listener::{Listener, ListenerKind};
pub use daemon_lock::{DaemonLock, LockResult};

use crate::api::{Failure, Result};
use crate::host::home::Home;
use crate::host::signals::Signals;
use crate::host::{env, log, os, run_to_end};
use crate::ops::Service;
use crate::runtime::task::spawn;

const DEFAULT_IDLE_SPELL: Duration = Duration::from_secs(30 * 60);
/// Covers the connection limits of both listeners and of several policy proxies. macOS starts a process with 256.
const DESCRIPTORS: u32 = 8192;
/// For calls to be answered and WebSockets closed, before the browsers are stopped.
const PARTING_LIMIT: Duration = Duration::from_secs(2);

/// Serves until a signal or `tabhand shutdown`; or, with no port, until it has long been unused.
/// `on_ready` is told the port once everything listens.
pub fn run(home: Home, claim: &DaemonLock, port: Option<u16>, on_ready: impl FnOnce(Option<u16>)) -> Result<()> {
    run_to_end(serve(home, claim, port, on_ready))?
}

async fn serve(home: Home, claim: &DaemonLock, port: Option<u16>, on_ready: impl FnOnce(Option<u16>)) -> Result<()> {
    let idle_spell = idle_spell()?;
    let mut signals = Signals::new()?;
    log::init(&home);
    log_panics();
    os::allow_descriptors(DESCRIPTORS);
    let service = Service::new(home)?;
    let (port_listener, port) = match port {
        Some(port) => {
            let bound = Listener::on_port(port, ListenerKind::Port(None)).await?;
            service.config.ensure_credential()?;
            Some(bound).unzip()
        }
        None => (None, None),
    };
    let (socket_listener, socket_file) = claim.bind()?;
    let daemon = Daemon::new(service, port.map_or(Origin::Automatic, |port| Origin::Serving { port }));
    for listener in port_listener.into_iter().chain([Listener::Socket(socket_listener)]) {
        spawn(listener.serve(Arc::clone(&daemon)));
    }
    log::info(format!("daemon {} started: {:?}", crate::wire::control::VERSION, daemon.origin));
    on_ready(port);

    let cause = tokio::select! {
        () = signals.next() => "a signal",
        () = daemon.stopped() => "a request",
        () = daemon.unused_for(idle_spell, &socket_file), if daemon.origin == Origin::Automatic => "being unused",
    };
    log::info(format!("daemon stopping after {cause}"));
    daemon.stop();
    drop(socket_file);
    tokio::select! {
        () = wind_down(&daemon) => {}
        () = signals.next() => {}
    }
    Ok(())
}

async fn wind_down(daemon: &Daemon) {
    // Connections that were made before the socket went are still to be accepted and told.
    tokio::task::yield_now().await;
    tokio::time::timeout(PARTING_LIMIT, daemon.quiet()).await.ok();
    daemon.service.shutdown().await;
}

/// A daemon in the background has no stderr. The message is left out, as it may quote a page.
fn log_panics() {
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        panic.location().inspect(|place| log::error(format_args!("a task panicked at {place}")));
        print(panic);
    }));
}

fn idle_spell() -> Result<Duration> {
    let Some(text) = env("TABHAND_IDLE_EXIT") else { return Ok(DEFAULT_IDLE_SPELL) };
    let spell = humantime::parse_duration(&text).ok().filter(|spell| *spell >= Duration::from_secs(1));
    spell.ok_or_else(|| {
        Failure::invalid(format!("TABHAND_IDLE_EXIT is {text:?}")).advice("give a time from 1s, such as 10m or 2h")
    })
}
