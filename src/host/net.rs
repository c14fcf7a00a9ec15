//! Connects to addresses that the caller has already checked against the policy.

use std::io;
use std::net::IpAddr;
use std::time::Duration;

use bytes::BytesMut;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use crate::config::{Endpoint, Traffic};
use crate::formats::http1::{RawHead, Response, ResponseReader};

/// The browser allows a URL of 2 MiB, and 256 KiB of headers.
const LONGEST_HEAD: u64 = 3 << 20;
const CONNECT_TIME: Duration = Duration::from_secs(30);
/// How long we wait for one address before we also try the next (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(250);

/// Any open connection: TCP, TLS or the local socket.
pub trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<S: AsyncRead + AsyncWrite + Send + Unpin> Stream for S {}

/// A connection to the endpoint, with TLS if its scheme asks for that.
pub async fn open(endpoint: &Endpoint, addresses: &[IpAddr]) -> io::Result<Box<dyn Stream>> {
    secure_if_asked(Box::new(connect(addresses, endpoint.port()).await?), endpoint).await
}

pub async fn secure_if_asked(stream: Box<dyn Stream>, endpoint: &Endpoint) -> io::Result<Box<dyn Stream>> {
    match Traffic::of(endpoint.url()) {
        Traffic::Secure => secure(stream, endpoint.host().to_string()).await,
        Traffic::Plain => Ok(stream),
    }
}

/// Reads the head of an HTTP message, and nothing after it.
pub async fn read_head(stream: &mut (impl AsyncBufRead + Unpin)) -> io::Result<RawHead> {
    let (mut stream, mut head) = (stream.take(LONGEST_HEAD), Vec::new());
    loop {
        let start = head.len();
        if stream.read_until(b'\n', &mut head).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        if matches!(&head[start..], b"\r\n" | b"\n") {
            head.truncate(start);
            return Ok(RawHead(head));
        }
    }
}

/// Sends one HTTP request, and reads its response.
pub async fn exchange(mut stream: Box<dyn Stream>, request: &[u8], max_reply_bytes: usize) -> io::Result<Response> {
    stream.write_all(request).await?;
    stream.flush().await?;
    let (mut reader, mut input) = (ResponseReader::new(max_reply_bytes), BytesMut::new());
    let unreadable = |fault| io::Error::other(format!("its answer cannot be read: {fault}"));
    while stream.read_buf(&mut input).await? > 0 {
        if let Some(response) = reader.advance(&mut input).map_err(unreadable)? {
            return Ok(response);
        }
    }
    reader.finish().map_err(unreadable)
}

/// Sets the frame limit too, because a whole message may come as one frame.
pub fn websocket_limits(message_bytes: usize) -> WebSocketConfig {
    WebSocketConfig::default().max_message_size(Some(message_bytes)).max_frame_size(Some(message_bytes))
}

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
                // "Connection refused" is more useful than the "no route" of the other address family.
                Some(Err(cause)) if cause.kind() == io::ErrorKind::ConnectionRefused => failure = Some(cause),
                Some(Err(cause)) => failure = failure.or(Some(cause)),
                None => return Err(failure.unwrap_or_else(|| io::ErrorKind::HostUnreachable.into())),
            },
            () = sleep(HEAD_START) => {}
        }
    }
}

/// Alternates between IPv4 and IPv6, starting with the family of the first address.
fn alternating(addresses: &[IpAddr]) -> impl Iterator<Item = IpAddr> {
    let (first, other): (Vec<IpAddr>, Vec<IpAddr>) =
        addresses.iter().partition(|address| address.is_ipv4() == addresses[0].is_ipv4());
    (0..addresses.len()).flat_map(move |at| [first.get(at).copied(), other.get(at).copied()]).flatten()
}

#[cfg(feature = "tls")]
pub async fn secure(stream: Box<dyn Stream>, host: String) -> io::Result<Box<dyn Stream>> {
    use std::sync::{Arc, LazyLock};

    use tokio_rustls::rustls::{ClientConfig, RootCertStore};

    /// Reading the roots takes milliseconds, and a proxy may be connected to for every request.
    static CONFIG: LazyLock<Arc<ClientConfig>> = LazyLock::new(|| {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but its successor is a far larger build")]
        Arc::new(ClientConfig::builder().with_root_certificates(roots).with_no_client_auth())
    });
    let connector = tokio_rustls::TlsConnector::from(CONFIG.clone());
    let secured = connector.connect(host.try_into().map_err(io::Error::other)?, stream).await;
    let explain = |cause| io::Error::other(format!("TLS failed: {cause} (SSL_CERT_FILE can name a private CA)"));
    Ok(Box::new(secured.map_err(explain)?))
}

#[cfg(not(feature = "tls"))]
pub async fn secure(_: Box<dyn Stream>, _: String) -> io::Result<Box<dyn Stream>> {
    Err(io::Error::other("this tabhand was built without the tls feature"))
}
