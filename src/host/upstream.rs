//! Connects through the user's own proxy. No failure quotes the password, or the proxy's reply, which might contain it.

use std::net::IpAddr;
use std::time::Duration;
use std::{fmt, io};

use tokio::io::{AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::time::timeout;

use super::net::{self, Stream};
use super::policy_checker::ConnectError;
use crate::api::Explanation;
use crate::config::{Protocol, Upstream};
use crate::formats::http1::{Headers, RawHead, encode_request};
use crate::formats::socks::client as socks;
use crate::policy::Host;

/// How long the proxy may take to reach the host and answer.
const ANSWER_TIME: Duration = Duration::from_secs(60);
/// It can be small, because reads that are longer bypass the buffer.
const HEAD_BUFFER: usize = 256;
const BYPASS_ADVICE: &str = "if the host is to be reached directly, list it in browser.proxyBypass";

/// The user's proxy and its addresses. The user configured it, so it is not checked against the policy.
#[derive(Clone)]
pub struct UpstreamProxy {
    pub upstream: Upstream,
    pub addresses: Vec<IpAddr>,
}

impl UpstreamProxy {
    /// A connection to the proxy itself.
    pub async fn open(&self) -> Result<Box<dyn Stream>, ConnectError> {
        let Self { upstream, addresses } = self;
        let connecting = async {
            let stream: Box<dyn Stream> = Box::new(net::connect(addresses, upstream.port).await?);
            if upstream.protocol == Protocol::Https {
                net::secure(stream, upstream.host.to_string()).await
            } else {
                Ok(stream)
            }
        };
        connecting.await.map_err(|cause| unreachable(upstream, &cause))
    }

    /// A connection to `host` through the proxy.
    pub async fn tunnel(&self, host: &Host, port: u16) -> Result<Box<dyn Stream>, ConnectError> {
        let mut stream = BufReader::with_capacity(HEAD_BUFFER, self.open().await?);
        let handshake = async {
            match self.upstream.protocol {
                Protocol::Socks5 => socks_handshake(&mut stream, &self.upstream, host, port).await,
                _ => connect_handshake(&mut stream, &self.upstream, host, port).await,
            }
        };
        let answer = timeout(ANSWER_TIME, handshake).await.unwrap_or_else(|late| Err(late.into()));
        answer.map_err(|cause| bad_answer(&self.upstream, &cause))??;
        Ok(Box::new(stream))
    }
}

type BufferedStream = BufReader<Box<dyn Stream>>;
/// The outer error is the connection's, and the inner one the proxy's refusal.
type Answer = io::Result<Result<(), ConnectError>>;

async fn connect_handshake(stream: &mut BufferedStream, upstream: &Upstream, host: &Host, port: u16) -> Answer {
    let authority = host.authority(port);
    let mut headers = Headers::default().with("Host", &authority);
    if let Some(login) = &upstream.login {
        headers = headers.with("Proxy-Authorization", login.basic());
    }
    send(stream, &encode_request("CONNECT", &authority, &headers, b"")).await?;
    let head = net::read_head(stream).await?;
    Ok(match head.status().ok_or(io::ErrorKind::InvalidData)? {
        200..300 => Ok(()),
        403 if port != 443 => Err(failure(
            format!("{upstream} refused a tunnel to port {port} (HTTP 403), and many allow only 443"),
            format!("ask its administrator, or {BYPASS_ADVICE}"),
        )),
        status => Err(refusal(upstream, status, &head)),
    })
}

async fn socks_handshake(stream: &mut BufferedStream, upstream: &Upstream, host: &Host, port: u16) -> Answer {
    let login = upstream.login.as_ref();
    send(stream, socks::greeting(login.is_some())).await?;
    let mut answer = [0; 2];
    stream.read_exact(&mut answer).await?;
    match (socks::wants_login(answer).map_err(|_| io::ErrorKind::InvalidData)?, login) {
        (false, _) => {}
        (true, None) => return Ok(Err(login_failure(upstream, "SOCKS5"))),
        (true, Some(login)) => {
            send(stream, &socks::login(&login.user, &login.password).ok_or(io::ErrorKind::InvalidInput)?).await?;
            stream.read_exact(&mut answer).await?;
            if !socks::is_signed_in(answer) {
                return Ok(Err(login_failure(upstream, "SOCKS5")));
            }
        }
    }
    send(stream, &socks::connect(host, port).ok_or(io::ErrorKind::InvalidInput)?).await?;
    let mut start = [0; 5];
    stream.read_exact(&mut start).await?;
    Ok(match socks::rest_of_reply(start) {
        Ok(length) => stream.read_exact(&mut vec![0; length]).await.map(|_| Ok(()))?,
        Err(code) => {
            Err(failure(format!("{upstream} did not connect to the host (SOCKS5 reply {code})"), BYPASS_ADVICE))
        }
    })
}

async fn send(stream: &mut BufferedStream, message: &[u8]) -> io::Result<()> {
    stream.write_all(message).await?;
    stream.flush().await
}

/// Explains an error status that comes from the proxy itself.
pub fn refusal(upstream: &Upstream, status: u16, head: &RawHead) -> ConnectError {
    let offers_basic = || {
        let mut offers = head.values("proxy-authenticate").peekable();
        offers.peek().is_none() || offers.any(|offer| offer.to_ascii_lowercase().contains("basic"))
    };
    match status {
        407 if offers_basic() => login_failure(upstream, "HTTP 407"),
        407 => failure(
            format!("{upstream} wants a sign-in other than Basic, such as NTLM or Kerberos (HTTP 407)"),
            "run a local relay such as px or cntlm, and name that as the proxy",
        ),
        500.. => failure(
            format!("{upstream} could not reach the host (HTTP {status})"),
            format!("check its spelling, and {BYPASS_ADVICE}"),
        ),
        _ => failure(
            format!("{upstream} refused the request (HTTP {status})"),
            format!("ask its administrator, or {BYPASS_ADVICE}"),
        ),
    }
}

fn login_failure(upstream: &Upstream, status: &str) -> ConnectError {
    match upstream.login {
        Some(_) => failure(format!("{upstream} refused the user name or password ({status})"), "correct them there"),
        None => failure(format!("{upstream} wants a password ({status})"), "put USER:PASSWORD@ before its host there"),
    }
}

pub fn unreachable(upstream: &Upstream, cause: &dyn fmt::Display) -> ConnectError {
    failure(format!("{upstream} cannot be reached: {cause}"), "check that address and the network")
}

pub fn bad_answer(upstream: &Upstream, cause: &io::Error) -> ConnectError {
    failure(format!("{upstream} gave no usable answer: {cause}"), "check its scheme and port")
}

fn failure(cause: String, remedy: impl Into<String>) -> ConnectError {
    ConnectError::Upstream(Explanation::new(cause).ask_user(remedy))
}
