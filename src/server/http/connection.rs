//! One client's socket, with a time limit on everything that the client can hold up.

use std::future::pending;
use std::time::Duration;

use bytes::BytesMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::time::timeout;

use crate::api::{Failure, FailureKind};
use crate::formats::http1::{BodyReader, CONTINUE, ParseError, RequestHead, RequestReader};
use crate::host::net::Stream;

pub const MAX_BODY_BYTES: usize = 1024 * 1024;
/// How many bytes of pipelined requests are read while an earlier request runs.
const MAX_READ_AHEAD: usize = 2 * MAX_BODY_BYTES;
const READ_SIZE: usize = 16 * 1024;
/// How long a connection may be idle between requests.
const IDLE_LIMIT: Duration = Duration::from_secs(300);
/// How long a whole head or a whole body may take to arrive, and how long a write may make no progress.
const STALL_LIMIT: Duration = Duration::from_secs(30);

/// Why a connection serves no further request.
#[derive(Debug)]
pub enum ConnectionError {
    Closed,
    /// The client is still connected, and should be sent this failure.
    Refused(Failure),
}

impl From<ParseError> for ConnectionError {
    fn from(fault: ParseError) -> Self {
        Self::Refused(fault.into())
    }
}

pub struct Connection {
    stream: Box<dyn Stream>,
    input: BytesMut,
}

impl Connection {
    pub fn new(stream: impl Stream + 'static) -> Self {
        Self { stream: Box::new(stream), input: BytesMut::new() }
    }

    pub async fn read_head(&mut self) -> Result<RequestHead, ConnectionError> {
        if self.input.is_empty() {
            timeout(IDLE_LIMIT, self.fill()).await.map_err(|_| ConnectionError::Closed)??;
        }
        let mut reader = RequestReader::default();
        self.read(|input| reader.advance(input)).await
    }

    pub async fn read_body(&mut self, head: &RequestHead, max_bytes: usize) -> Result<Vec<u8>, ConnectionError> {
        let mut reader = BodyReader::new(head.framing, max_bytes)?;
        if head.expects_continue() {
            self.write(CONTINUE).await?;
        }
        self.read(|input| reader.advance(input)).await
    }

    /// Returns when the client closes its side. What it sends meanwhile is kept for the next request.
    pub async fn hung_up(&mut self) {
        while self.input.len() < MAX_READ_AHEAD {
            if self.fill().await.is_err() {
                return;
            }
        }
        pending().await
    }

    pub async fn write(&mut self, mut bytes: &[u8]) -> Result<(), ConnectionError> {
        while !bytes.is_empty() {
            match timeout(STALL_LIMIT, self.stream.write(bytes)).await {
                Ok(Ok(written @ 1..)) => bytes = &bytes[written..],
                _ => return Err(ConnectionError::Closed),
            }
        }
        Ok(())
    }

    /// Reads and discards the rest of the request before closing. Closing with unread input resets the connection, and
    /// the client would then miss our answer.
    pub async fn close_gently(mut self) {
        let drain = async {
            self.stream.shutdown().await?;
            tokio::io::copy(&mut self.stream, &mut tokio::io::sink()).await
        };
        timeout(STALL_LIMIT, drain).await.ok();
    }

    /// Keeps the socket open until the process ends.
    pub fn leave_open(self) {
        Box::leak(self.stream);
    }

    /// The socket and the bytes read past the last request, for another protocol to carry on with.
    pub fn into_parts(self) -> (Box<dyn Stream>, Vec<u8>) {
        (self.stream, self.input.into())
    }

    async fn read<T>(
        &mut self,
        mut advance: impl FnMut(&mut BytesMut) -> Result<Option<T>, ParseError>,
    ) -> Result<T, ConnectionError> {
        let whole = async {
            loop {
                match advance(&mut self.input)? {
                    Some(read) => return Ok(read),
                    None => self.fill().await?,
                }
            }
        };
        timeout(STALL_LIMIT, whole).await.unwrap_or_else(|_| {
            let message = format!("the request did not arrive whole within {} s", STALL_LIMIT.as_secs());
            Err(ConnectionError::Refused(Failure::new(FailureKind::RequestTooSlow, message)))
        })
    }

    async fn fill(&mut self) -> Result<(), ConnectionError> {
        self.input.reserve(READ_SIZE);
        match self.stream.read_buf(&mut self.input).await {
            Ok(1..) => Ok(()),
            _ => Err(ConnectionError::Closed),
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::duplex;

    use super::*;

    #[tokio::test(start_paused = true)]
    async fn a_silent_client_is_dropped_and_a_stalled_one_is_told() {
        let (ours, mut theirs) = duplex(64);
        let mut connection = Connection::new(ours);
        assert!(matches!(connection.read_head().await, Err(ConnectionError::Closed)));
        theirs.write_all(b"GET / HT").await.unwrap();
        assert!(matches!(
            connection.read_head().await,
            Err(ConnectionError::Refused(Failure { kind: FailureKind::RequestTooSlow, .. }))
        ));
    }

    #[tokio::test(start_paused = true)]
    async fn a_client_that_never_reads_is_dropped() {
        let (ours, _theirs) = duplex(64);
        assert!(matches!(Connection::new(ours).write(&[0; 100]).await, Err(ConnectionError::Closed)));
    }
}
