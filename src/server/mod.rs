//! The daemon: the HTTP API on the local socket and, if asked for, on a loopback port.

mod control;
mod daemon;
pub mod daemon_lock;
mod gateway;
pub mod http;
pub mod live_view;
mod screencast;
mod workload;

use std::sync::Arc;
use std::time::Duration;

use self::daemon::{Daemon, Origin};
use self::http::listener::{Listener, ListenerKind};
pub use daemon_lock::{DaemonLock, LockResult};

use crate::api::{Failure, Result};
use crate::host::home::Home;
use crate::host::{block_on, env, log};
use crate::ops::Service;
use crate::os::{self, Signals};
use crate::runtime::task::spawn;

const DEFAULT_IDLE_LIMIT: Duration = Duration::from_secs(30 * 60);
/// Covers the connection limits of both listeners and of several policy proxies. macOS starts a process with 256.
const OPEN_FILES: u32 = 8192;
/// How long a stopping daemon waits for calls to be answered and WebSockets to close, before it stops the browsers.
const CLOSING_LIMIT: Duration = Duration::from_secs(2);

/// Serves until a signal or `tabhand shutdown`. With no port, it also ends when it has long been unused. `on_ready`
/// gets the port once all listeners are open.
pub fn run(home: Home, lock: &DaemonLock, port: Option<u16>, on_ready: impl FnOnce(Option<u16>)) -> Result<()> {
    block_on(serve(home, lock, port, on_ready))?
}

async fn serve(home: Home, lock: &DaemonLock, port: Option<u16>, on_ready: impl FnOnce(Option<u16>)) -> Result<()> {
    let idle_limit = idle_limit()?;
    let mut signals = Signals::new()?;
    log::init(&home);
    log_panics();
    os::raise_open_file_limit(OPEN_FILES);
    let service = Service::new(home)?;
    let (port_listener, port) = match port {
        Some(port) => {
            let bound = Listener::on_port(port, ListenerKind::Port(None)).await?;
            service.config.ensure_credential()?;
            Some(bound).unzip()
        }
        None => (None, None),
    };
    let (socket_listener, socket_file) = lock.bind()?;
    let daemon = Daemon::new(service, port.map_or(Origin::Automatic, |port| Origin::Serving { port }));
    for listener in port_listener.into_iter().chain([Listener::Socket(socket_listener)]) {
        spawn(listener.serve(Arc::clone(&daemon)));
    }
    log::info(format!("daemon {} started: {:?}", crate::wire::control::VERSION, daemon.origin));
    on_ready(port);

    let cause = tokio::select! {
        () = signals.next() => "a signal",
        () = daemon.stopped() => "a request",
        () = daemon.unused_for(idle_limit, &socket_file), if daemon.origin == Origin::Automatic => "being unused",
    };
    log::info(format!("daemon stopping after {cause}"));
    daemon.stop();
    drop(socket_file);
    tokio::select! {
        () = shut_down(&daemon) => {}
        () = signals.next() => {}
    }
    Ok(())
}

async fn shut_down(daemon: &Daemon) {
    // Lets the listener accept clients that connected before the socket file was removed, so that they get an answer.
    tokio::task::yield_now().await;
    tokio::time::timeout(CLOSING_LIMIT, daemon.work_finished()).await.ok();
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

fn idle_limit() -> Result<Duration> {
    let Some(text) = env("TABHAND_IDLE_EXIT") else { return Ok(DEFAULT_IDLE_LIMIT) };
    let limit = humantime::parse_duration(&text).ok().filter(|limit| *limit >= Duration::from_secs(1));
    limit.ok_or_else(|| {
        Failure::invalid(format!("TABHAND_IDLE_EXIT is {text:?}")).advice("give a time from 1s, such as 10m or 2h")
    })
}
