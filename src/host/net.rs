//! Connecting to addresses that the gate has already judged.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};

const CONNECT_TIME: Duration = Duration::from_secs(30);
/// How long one address may stay silent before the next is tried beside it (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

/// Any open connection: TCP, TLS or a Unix socket.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

/// Connects to whichever address answers first, so that a broken IPv6 route costs little.
pub async fn connect(addresses: &[IpAddr], port: u16) -> io::Result<TcpStream> {
    let stream = timeout(CONNECT_TIME, race(alternating(addresses), port)).await??;
    stream.set_nodelay(true)?;
    Ok(stream)
}

async fn race(mut untried: impl Iterator<Item = IpAddr>, port: u16) -> io::Result<TcpStream> {
    let mut attempts = FuturesUnordered::new();
    let mut failure: Option<io::Error> = None;
    loop {
        attempts.extend(untried.next().map(|address| TcpStream::connect((address, port))));
        tokio::select! {
            outcome = attempts.next() => match outcome {
                Some(Ok(stream)) => return Ok(stream),
                // A refusal says more than the "no route" of the other address family.
                Some(Err(cause)) if cause.kind() == io::ErrorKind::ConnectionRefused => failure = Some(cause),
                Some(Err(cause)) => failure = failure.or(Some(cause)),
                None => return Err(failure.unwrap_or_else(|| io::ErrorKind::HostUnreachable.into())),
            },
            () = sleep(HEAD_START) => {}
        }
    }
}

fn alternating(addresses: &[IpAddr]) -> impl Iterator<Item = IpAddr> {
    let (first, other): (Vec<IpAddr>, Vec<IpAddr>) =
        addresses.iter().partition(|address| address.is_ipv4() == addresses[0].is_ipv4());
    (0..addresses.len()).flat_map(move |at| [first.get(at).copied(), other.get(at).copied()]).flatten()
}
