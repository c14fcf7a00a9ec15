//! One blocking connection to the daemon's local socket.

use std::io::{self, ErrorKind, Read, Write};
use std::time::Duration;

use bytes::BytesMut;

use crate::api::{Failure, FailureKind, Result};
use crate::formats::http1::{Headers, Response, ResponseReader, encode_request};
use crate::host::home::Home;
use crate::os::LocalStream;
use crate::wire::control::{self, Control};
use crate::wire::http::MAX_REPLY_BYTES;
use crate::wire::{Outcome, no_reply_within, outcome_of};

/// How long the daemon may take to answer a control request, or to stop its browsers and exit.
const CONTROL_TIMEOUT: Duration = Duration::from_secs(60);
const HOW_TO_KILL: &str = "daemon.lock in its home folder has the id to kill";

pub struct Socket(LocalStream);

impl Socket {
    /// `None` if no daemon listens, whether or not one left its socket file behind.
    pub fn connect(home: &Home) -> Result<Option<Self>> {
        let path = home.socket();
        if !path.starts_with(home.root()) {
            // If the home's path is long, the socket is in a shared folder. Check that no other user created that
            // first.
            home.prepare()?;
        }
        let stream = LocalStream::connect(&path);
        Ok(stream.map_err(|cause| Failure::while_trying(format!("connect to {}", path.display()))(cause))?.map(Self))
    }

    pub fn control(&mut self, control: &Control) -> Outcome {
        self.control_within(control, CONTROL_TIMEOUT)
    }

    fn control_within(&mut self, control: &Control, patience: Duration) -> Outcome {
        let body = serde_json::to_vec(control).unwrap_or_default();
        let request = encode_request("POST", control::PATH, &Headers::default().with("Host", "localhost"), &body);
        self.exchange(&request, patience)
    }

    /// Returns when the daemon's process has ended.
    pub fn shut_down(&mut self, patience: Option<Duration>) -> Result<()> {
        let patience = patience.unwrap_or(CONTROL_TIMEOUT);
        let asked = self.control_within(&Control::Shutdown, patience);
        // A daemon that is already stopping may close the connection without an answer.
        let is_stuck =
            asked.is_err_and(|failure| failure.kind == FailureKind::NoReply) || !self.is_closed_within(Some(patience));
        if is_stuck {
            return Err(Failure::new(FailureKind::NoReply, "the daemon did not end").advice(HOW_TO_KILL));
        }
        Ok(())
    }

    pub fn exchange(&mut self, request: &[u8], patience: Duration) -> Outcome {
        outcome(self.round_trip(request, patience, &|| false), no_reply_within(patience))
    }

    /// Waits with no limit while `is_alive` returns true. That is called after each `interval` with no data.
    pub fn exchange_while(&mut self, request: &[u8], interval: Duration, is_alive: &dyn Fn() -> bool) -> Outcome {
        let frozen = Failure::new(FailureKind::NoReply, "the daemon has stopped answering").advice(HOW_TO_KILL);
        outcome(self.round_trip(request, interval, is_alive), frozen)
    }

    /// Returns when the daemon has closed the connection, or after `CONTROL_TIMEOUT`.
    pub fn wait_for_close(&mut self) {
        self.is_closed_within(Some(CONTROL_TIMEOUT));
    }

    pub fn is_closed_within(&mut self, patience: Option<Duration>) -> bool {
        // macOS refuses the option on a socket that is already closed.
        self.0.set_read_timeout(patience).ok();
        !io::copy(&mut self.0, &mut io::sink()).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }

    pub(super) fn clone_stream(&self) -> Result<LocalStream> {
        self.0.try_clone().map_err(Failure::while_trying("reach the daemon"))
    }

    fn round_trip(
        &mut self,
        request: &[u8],
        interval: Duration,
        keeps_waiting: &dyn Fn() -> bool,
    ) -> io::Result<Response> {
        self.0.set_read_timeout(Some(interval))?;
        self.0.set_write_timeout(Some(interval))?;
        self.0.write_all(request)?;
        let (mut reader, mut input) = (ResponseReader::new(MAX_REPLY_BYTES), BytesMut::new());
        let mut piece = [0; 64 * 1024];
        loop {
            match self.0.read(&mut piece) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(count) => input.extend_from_slice(&piece[..count]),
                // A read with a timeout is interrupted by Ctrl-Z and `fg`.
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if is_timeout(&error) && keeps_waiting() => {}
                Err(error) => return Err(error),
            }
            if let Some(response) = reader.advance(&mut input).map_err(|fault| io::Error::other(fault.to_string()))? {
                return Ok(response);
            }
        }
    }
}

fn outcome(exchanged: io::Result<Response>, on_timeout: Failure) -> Outcome {
    match exchanged {
        Ok(response) => outcome_of(response),
        Err(error) if is_timeout(&error) => Err(on_timeout),
        Err(error) => Err(Failure::new(
            FailureKind::Unreachable,
            format!("the daemon went away during the call ({error}), which may or may not have taken effect"),
        )),
    }
}

fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slow_daemon_is_waited_for_and_a_frozen_one_is_not() {
        let (ours, daemon) = LocalStream::pair().unwrap();
        let (mut socket, interval) = (Socket(ours), Duration::from_millis(1));
        let replies_late =
            || daemon.try_clone().unwrap().write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}").is_ok();
        assert_eq!(socket.exchange_while(b"?", interval, &replies_late).unwrap(), "{}");
        assert!(
            socket.exchange_while(b"?", interval, &|| false).unwrap_err().to_string().contains("stopped answering")
        );
    }
}
