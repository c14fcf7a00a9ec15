//! Sends calls to a daemon. The local one is started if need be, and reaching it takes no async runtime.

mod node;
mod remote;
mod socket;
mod starter;

use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use node::Node;
pub use remote::Remote;
pub use socket::Socket;

use crate::error::Error;
use crate::formats::http1::Headers;
use crate::host::home::Home;
use crate::ops::Call;
use crate::runtime::sync::Locked;
use crate::wire::control::{self, Control};
use crate::wire::http::encode_call;
use crate::wire::node_protocol::list_nodes;
use crate::wire::{Failure, Outcome};

/// A daemon may be on its way out twice in a row, as when one of another version makes way.
const MAX_ATTEMPTS: usize = 4;

/// Operations end by their own deadlines, which only the daemon knows. So a client waits for as long as the daemon still
/// answers a trifle, which it asks this often and waits twice as long for.
const CHECK_EVERY: Duration = Duration::from_secs(15);

/// A client of the daemon of one home folder.
#[derive(Clone)]
pub struct Client {
    home: Home,
}

impl Client {
    pub fn new(home: Home) -> Self {
        Self { home }
    }

    /// Blocks until the reply, or for `patience`, after which hanging up cancels the call.
    pub fn send(&self, call: &Call, patience: Option<Duration>) -> Outcome {
        self.deliver(call, patience, |_| Ok(()))
    }

    /// Dropping the future cancels the call.
    pub async fn send_async(&self, call: Call) -> Outcome {
        let hangup = Hangup(Arc::new(Mutex::new(Line::Dialling)));
        let (client, line) = (self.clone(), Arc::clone(&hangup.0));
        let delivery = move || client.deliver(&call, None, |socket| line.locked().connect(socket));
        tokio::task::spawn_blocking(delivery).await.map_err(Error::while_trying("reach the daemon"))?
    }

    fn deliver(
        &self,
        call: &Call,
        patience: Option<Duration>,
        on_connect: impl Fn(&Socket) -> Result<(), Error>,
    ) -> Outcome {
        let request = encode(call);
        for _ in 0..MAX_ATTEMPTS {
            let Some(mut socket) = Socket::connect(&self.home)? else {
                starter::start_daemon(&self.home)?;
                continue;
            };
            on_connect(&socket)?;
            let outcome = match patience {
                Some(patience) => socket.exchange(&request, patience),
                None => socket.exchange_while(&request, CHECK_EVERY, &|| self.is_answering()),
            };
            match outcome {
                Err(refusal) if refusal.code() == Some(control::SHUTTING_DOWN) => socket.wait_for_close(),
                Err(refusal) if refusal.code() == Some(control::VERSION_MISMATCH) => {
                    socket.control(&Control::Retire).map_err(|_| refusal)?;
                    socket.wait_for_close();
                }
                outcome => return outcome,
            }
        }
        Err(Failure::new(503, "the daemon keeps stopping; run `tabhand serve` to see why"))
    }

    /// A refusal is an answer too.
    fn is_answering(&self) -> bool {
        let Ok(Some(mut socket)) = Socket::connect(&self.home) else { return false };
        !socket.exchange(&encode(&list_nodes()), 2 * CHECK_EVERY).is_err_and(|failure| failure.status == 504)
    }
}

fn encode(call: &Call) -> Vec<u8> {
    encode_call(call, Headers::default().with("Host", "localhost").with(control::VERSION_HEADER, control::VERSION))
}

/// Ends a blocked delivery from another thread, when dropped.
struct Hangup(Arc<Mutex<Line>>);

enum Line {
    Dialling,
    Open(UnixStream),
    HungUp,
}

impl Line {
    fn connect(&mut self, socket: &Socket) -> Result<(), Error> {
        if matches!(self, Self::HungUp) {
            return Err(Error::Failed("the call was cancelled".to_owned()));
        }
        *self = Self::Open(socket.duplicate()?);
        Ok(())
    }
}

impl Drop for Hangup {
    fn drop(&mut self) {
        if let Line::Open(stream) = std::mem::replace(&mut *self.0.locked(), Line::HungUp) {
            stream.shutdown(std::net::Shutdown::Both).ok();
        }
    }
}
