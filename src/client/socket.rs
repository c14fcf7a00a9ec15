//! One blocking connection to the daemon's Unix socket.

use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use bytes::BytesMut;

use crate::api::{Failure, FailureKind, Result};
use crate::formats::http1::{Headers, Response, ResponseReader, encode_request};
use crate::host::home::Home;
use crate::wire::control::{self, Control};
use crate::wire::http::MAX_REPLY_BYTES;
use crate::wire::{Outcome, no_reply_within, outcome_of};

/// For the daemon to answer about itself, and to stop its browsers and exit.
const CONTROL_PATIENCE: Duration = Duration::from_secs(60);

pub struct Socket(UnixStream);

impl Socket {
    /// `None` if no daemon listens, whether or not one left its socket file behind.
    pub fn connect(home: &Home) -> Result<Option<Self>> {
        let path = home.socket();
        if !path.starts_with(home.root()) {
            // A long home's socket is in a shared place, where another user may have come first.
            home.prepare()?;
        }
        match UnixStream::connect(&path) {
            Ok(stream) => Ok(Some(Self(stream))),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => Ok(None),
            Err(error) => Err(Failure::while_trying(format!("connect to {}", path.display()))(error)),
        }
    }

    pub fn control(&mut self, control: &Control) -> Outcome {
        self.control_within(control, CONTROL_PATIENCE)
    }

    fn control_within(&mut self, control: &Control, patience: Duration) -> Outcome {
        let body = serde_json::to_vec(control).unwrap_or_default();
        let request = encode_request("POST", control::PATH, &Headers::default().with("Host", "localhost"), &body);
        self.exchange(&request, patience)
    }

    /// Returns when the daemon's process has ended.
    pub fn shut_down(&mut self, patience: Option<Duration>) -> Result<(), Failure> {
        let patience = patience.unwrap_or(CONTROL_PATIENCE);
        let asked = self.control_within(&Control::Shutdown, patience);
        // A daemon that was on its way out may close the connection without an answer.
        let is_stuck =
            asked.is_err_and(|failure| failure.kind == FailureKind::NoReply) || !self.is_closed_within(Some(patience));
        if is_stuck {
            return Err(Failure::new(FailureKind::NoReply, "the daemon did not end")
                .advice("daemon.lock in its home folder has the id to kill"));
        }
        Ok(())
    }

    pub fn exchange(&mut self, request: &[u8], patience: Duration) -> Outcome {
        outcome(self.round_trip(request, patience, &|| false), no_reply_within(patience))
    }

    /// Waits for as long as `is_alive`, which is asked after each `silence`.
    pub fn exchange_while(&mut self, request: &[u8], silence: Duration, is_alive: &dyn Fn() -> bool) -> Outcome {
        let frozen = "the daemon has stopped answering; daemon.lock in its home folder has the id to kill";
        outcome(self.round_trip(request, silence, is_alive), Failure::new(FailureKind::NoReply, frozen))
    }

    /// Returns when the daemon has closed the connection, or has taken too long over it.
    pub fn wait_for_close(&mut self) {
        self.is_closed_within(Some(CONTROL_PATIENCE));
    }

    pub fn is_closed_within(&mut self, patience: Option<Duration>) -> bool {
        // macOS refuses the option on a socket that is already closed.
        self.0.set_read_timeout(patience).ok();
        !io::copy(&mut self.0, &mut io::sink()).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }

    pub(super) fn duplicate(&self) -> Result<UnixStream> {
        self.0.try_clone().map_err(Failure::while_trying("reach the daemon"))
    }

    fn round_trip(&mut self, request: &[u8], silence: Duration, waits_on: &dyn Fn() -> bool) -> io::Result<Response> {
        self.0.set_read_timeout(Some(silence))?;
        self.0.set_write_timeout(Some(silence))?;
        self.0.write_all(request)?;
        let (mut reader, mut input) = (ResponseReader::new(MAX_REPLY_BYTES), BytesMut::new());
        let mut piece = [0; 64 * 1024];
        loop {
            match self.0.read(&mut piece) {
                Ok(0) => return Err(ErrorKind::UnexpectedEof.into()),
                Ok(count) => input.extend_from_slice(&piece[..count]),
                // A read with a timeout is interrupted by Ctrl-Z and `fg`.
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if is_timeout(&error) && waits_on() => {}
                Err(error) => return Err(error),
            }
            if let Some(response) = reader.advance(&mut input).map_err(|fault| io::Error::other(fault.to_string()))? {
                return Ok(response);
            }
        }
    }
}

fn outcome(exchanged: io::Result<Response>, when_late: Failure) -> Outcome {
    match exchanged {
        Ok(response) => outcome_of(response),
        Err(error) if is_timeout(&error) => Err(when_late),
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
        let (ours, daemon) = UnixStream::pair().unwrap();
        let (mut socket, silence) = (Socket(ours), Duration::from_millis(1));
        let replies_late = || (&daemon).write_all(b"HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\n{}").is_ok();
        assert_eq!(socket.exchange_while(b"?", silence, &replies_late).unwrap(), "{}");
        assert!(socket.exchange_while(b"?", silence, &|| false).unwrap_err().to_string().contains("stopped answering"));
    }
}
