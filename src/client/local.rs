//! The daemon of one home folder on this machine.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::{PING_EVERY, Socket, ping, starter};
use crate::api::{Call, Failure, FailureKind, Result};
use crate::formats::http1::Headers;
use crate::host::home::Home;
use crate::os::LocalStream;
use crate::runtime::sync::Locked;
use crate::wire::Outcome;
use crate::wire::control::{self, Control};
use crate::wire::http::encode_call;

/// A call may meet a stopping daemon twice in a row, for example while one of another version is being replaced.
const MAX_ATTEMPTS: usize = 4;

#[derive(Clone, Debug)]
pub struct LocalDaemon {
    pub(super) home: Home,
    /// The tabhand program that starts a daemon. `None` means the program that is running.
    pub(super) program: Option<PathBuf>,
}

impl LocalDaemon {
    /// For tabhand's own commands.
    pub fn new(home: Home) -> Self {
        Self { home, program: None }
    }

    /// Blocks until the reply comes. If `patience` runs out first, it hangs up, which cancels the call.
    pub fn send(&self, call: &Call, patience: Option<Duration>) -> Outcome {
        self.deliver(call, patience, |_| Ok(()))
    }

    /// Dropping the future cancels the call.
    pub async fn send_async(&self, call: Call) -> Outcome {
        let cancel = CancelOnDrop(Arc::new(Mutex::new(CallState::Connecting)));
        let (daemon, state) = (self.clone(), Arc::clone(&cancel.0));
        let delivery = move || daemon.deliver(&call, None, |socket| state.locked().set_open(socket));
        tokio::task::spawn_blocking(delivery).await.map_err(Failure::while_trying("reach the daemon"))?
    }

    fn deliver(&self, call: &Call, patience: Option<Duration>, on_connect: impl Fn(&Socket) -> Result<()>) -> Outcome {
        let (request, mut has_started_one) = (encode(call), false);
        for _ in 0..MAX_ATTEMPTS {
            let Some(mut socket) = Socket::connect(&self.home)? else {
                starter::start_daemon(&self.home, self.program.as_deref())?;
                has_started_one = true;
                continue;
            };
            on_connect(&socket)?;
            let outcome = match patience {
                Some(patience) => socket.exchange(&request, patience),
                None => socket.exchange_while(&request, PING_EVERY, &|| self.is_answering()),
            };
            // Nothing has run after either of these refusals, so the call can be sent again.
            match outcome {
                Err(refusal) if refusal.kind == FailureKind::ShuttingDown => socket.wait_for_close(),
                Err(refusal) if refusal.kind == FailureKind::VersionMismatch && has_started_one => {
                    return Err(refusal.ask_user("use a tabhand program of the client's version"));
                }
                Err(refusal) if refusal.kind == FailureKind::VersionMismatch => {
                    socket.control(&Control::Retire).map_err(|_| refusal)?;
                    socket.wait_for_close();
                }
                outcome => return outcome,
            }
        }
        Err(Failure::new(FailureKind::Unavailable, "the daemon keeps stopping")
            .ask_user("run `tabhand serve` to see why"))
    }

    /// A refusal counts as an answer, since it shows that the daemon is alive.
    fn is_answering(&self) -> bool {
        let Ok(Some(mut socket)) = Socket::connect(&self.home) else { return false };
        !socket.exchange(&encode(&ping()), 2 * PING_EVERY).is_err_and(|failure| failure.kind == FailureKind::NoReply)
    }
}

fn encode(call: &Call) -> Vec<u8> {
    encode_call(call, Headers::default().with("Host", "localhost").with(control::VERSION_HEADER, control::VERSION))
}

/// Closes the connection when dropped, which wakes the thread that waits for the reply.
struct CancelOnDrop(Arc<Mutex<CallState>>);

enum CallState {
    Connecting,
    Open(LocalStream),
    Cancelled,
}

impl CallState {
    fn set_open(&mut self, socket: &Socket) -> Result<()> {
        if matches!(self, Self::Cancelled) {
            return Err(Failure::failed("the call was cancelled"));
        }
        *self = Self::Open(socket.clone_stream()?);
        Ok(())
    }
}

impl Drop for CancelOnDrop {
    fn drop(&mut self) {
        if let CallState::Open(stream) = std::mem::replace(&mut *self.0.locked(), CallState::Cancelled) {
            stream.shut_down().ok();
        }
    }
}
