//! One connection of the browser, from its SOCKS handshake to its end.

use std::io;
use std::pin::pin;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, split};
use tokio::net::TcpStream;
use tokio::time::timeout;

use super::private_hosts::PrivateHostGuard;
use super::tunnel_slots::{Side, Slot};
use super::{Purpose, Shared, forward};
use crate::config::{Protocol, Traffic};
use crate::formats::socks::{self, Connect, Parsed, Reply};
use crate::host::log;
use crate::host::policy_checker::{ConnectError, PolicyChecker};
use crate::host::route::Route;
use crate::policy::{Denial, Host, Policy};

const HANDSHAKE_TIME: Duration = Duration::from_secs(30);
/// How long to keep reading from a server after writing to it has failed.
const DRAIN_TIME: Duration = Duration::from_secs(5);
/// A buffer grows only while data fills it, so that thousands of idle tunnels take little memory.
const SMALLEST_BUFFER: usize = 2 << 10;
const LARGEST_BUFFER: usize = 64 << 10;
const TLS_PORT: u16 = 443;
const TLS_HANDSHAKE: u8 = 0x16;

pub(super) struct Tunnel<'a> {
    pub client: TcpStream,
    /// Bytes that we have read from the browser, but not yet sent to the server.
    pub early: Vec<u8>,
    pub policy_checker: &'a PolicyChecker,
    pub slot: &'a Slot<'a>,
    purpose: Purpose,
    host: Host,
    port: u16,
    /// Whether the browser has been told that it is connected.
    is_answered: bool,
}

pub async fn serve(mut client: TcpStream, purpose: Purpose, shared: &Shared, slot: &Slot<'_>) -> io::Result<()> {
    client.set_nodelay(true)?;
    let mut early = Vec::new();
    let Connect { host, port } = timeout(HANDSHAKE_TIME, handshake(&mut client, &mut early)).await??;
    shared.is_used.send_replace(true);
    let policy_checker = &shared.policy_checker;
    let tunnel = Tunnel { client, early, policy_checker, slot, purpose, host, port, is_answered: false };
    match &shared.without_websockets {
        Some(bounds) if purpose == Purpose::WebSocket => {
            bounds.ledger.tell_once(format!("a WebSocket to {} was refused, as it could carry writes", tunnel.host));
            tunnel.refuse(ConnectError::Denied(Denial::WebSocket)).await
        }
        _ => tunnel.run(&shared.guard).await,
    }
}

impl Tunnel<'_> {
    async fn run(mut self, guard: &PrivateHostGuard) -> io::Result<()> {
        let config = self.policy_checker.config().in_force();
        // Plain HTTP and TLS go to the user's proxy in different ways, and only the first byte tells them apart.
        let mut first = None;
        if self.port != TLS_PORT && config.network.may_use_proxy(&self.host, self.port) {
            if let Err(denial) = self.policy_checker.judge_name(&self.host, self.port) {
                return self.refuse(ConnectError::Denied(denial)).await;
            }
            first = Some(self.first_byte().await?);
        }
        let traffic = if first.is_none_or(|byte| byte == TLS_HANDSHAKE) { Traffic::Secure } else { Traffic::Plain };
        let route = match self.admit(traffic).await {
            Ok(route) => route,
            Err(failure) => return self.refuse(failure).await,
        };
        if !self.passes(guard).await? {
            return self.refuse(ConnectError::Denied(Denial::PublicPage)).await;
        }
        let is_request = self.purpose == Purpose::Requests && first.is_some_and(|byte| byte.is_ascii_graphic());
        let policy_checker = self.policy_checker;
        let carrying = async {
            match route.hop.as_ref().filter(|hop| is_request && hop.upstream.protocol != Protocol::Socks5) {
                Some(hop) => forward::request(self, &route, hop).await,
                None => self.connect(&route).await,
            }
        };
        tokio::select! {
            biased;
            () = revoked(policy_checker, &route) => Ok(()),
            carried = carrying => carried,
        }
    }

    async fn first_byte(&mut self) -> io::Result<u8> {
        self.answer().await?;
        read(&mut self.client, &mut self.early, |bytes| Ok(bytes.first().map(|byte| (*byte, 0)))).await
    }

    async fn admit(&self, traffic: Traffic) -> Result<Route, ConnectError> {
        let route = self.policy_checker.admit(&self.host, self.port, traffic).await?;
        if self.policy_checker.is_reserved(&route.addresses, self.port) {
            return Err(ConnectError::Unreachable(io::ErrorKind::PermissionDenied));
        }
        Ok(route)
    }

    async fn passes(&mut self, guard: &PrivateHostGuard) -> io::Result<bool> {
        Ok(match self.purpose {
            _ if guard.is_closed_to(&self.host).await => false,
            Purpose::Requests => guard.admits(&self.host).await,
            Purpose::WebSocket if guard.checks_websockets_to(&self.host).await => {
                self.answer().await?;
                guard.admits_websocket(&self.host, self.port, &mut self.client, &mut self.early).await
            }
            Purpose::WebSocket => true,
        })
    }

    async fn connect(mut self, route: &Route) -> io::Result<()> {
        let (from_server, to_server) = match route.connect().await {
            Ok(server) => split(server),
            Err(failure) => return self.refuse(failure).await,
        };
        self.policy_checker.record(&self.host, self.port, None);
        self.answer().await?;
        let (from_client, to_client) = self.client.split();
        let up = pump(self.early.as_slice().chain(from_client), to_server, self.slot, Side::Browser);
        both_ways(up, pump(from_server, to_client, self.slot, Side::Server)).await
    }

    async fn answer(&mut self) -> io::Result<()> {
        if !std::mem::replace(&mut self.is_answered, true) {
            self.slot.note_data(Side::Server);
            self.client.write_all(&Reply::Connected.encode()).await?;
        }
        Ok(())
    }

    async fn refuse(mut self, failure: ConnectError) -> io::Result<()> {
        let reply = if let ConnectError::Denied(denial) = &failure {
            log::debug(format_args!("the proxy refused a connection: {denial:?}"));
            Reply::NotAllowed
        } else {
            Reply::Unreachable
        };
        self.policy_checker.record(&self.host, self.port, Some(failure));
        if self.is_answered { Ok(()) } else { self.client.write_all(&reply.encode()).await }
    }
}

/// Copies until `from` ends, and then shuts `to` down.
pub async fn pump(
    mut from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    slot: &Slot<'_>,
    sender: Side,
) -> io::Result<()> {
    let mut buffer = Vec::with_capacity(SMALLEST_BUFFER);
    while from.read_buf(&mut buffer).await? > 0 {
        slot.note_data(sender);
        to.write_all(&buffer).await?;
        to.flush().await?;
        let size = if buffer.len() == buffer.capacity() { LARGEST_BUFFER } else { SMALLEST_BUFFER };
        buffer.clear();
        if size != buffer.capacity() {
            buffer = Vec::with_capacity(size);
        }
    }
    to.shutdown().await
}

/// Runs both directions. The end of `up` ends both, because a browser never half-closes a connection, and a server may
/// keep its half open for ever.
pub async fn both_ways(
    up: impl Future<Output = io::Result<()>>,
    down: impl Future<Output = io::Result<()>>,
) -> io::Result<()> {
    let (mut up, mut down) = (pin!(up), pin!(down));
    tokio::select! {
        sent = &mut up => match sent {
            Ok(()) => Ok(()),
            // A server that stopped reading may still have sent an answer.
            Err(_) => timeout(DRAIN_TIME, down).await?,
        },
        received = &mut down => match received {
            Ok(()) => up.await,
            failed => failed,
        },
    }
}

/// Ends when a change of policy denies an open tunnel, which the browser would otherwise go on using.
async fn revoked(policy_checker: &PolicyChecker, Route { host, port, addresses, .. }: &Route) {
    let mut changes = policy_checker.config().changes();
    let is_denied =
        |policy: &Policy| policy.judge_host(host, *port).and(policy.judge_addresses(host, *port, addresses)).is_err();
    drop(changes.wait_for(|config| is_denied(&config.policy)).await);
}

async fn handshake(client: &mut TcpStream, input: &mut Vec<u8>) -> io::Result<Connect> {
    read(client, input, socks::parse_greeting).await?;
    client.write_all(&socks::WELCOME).await?;
    read(client, input, socks::parse_connect).await
}

async fn read<T>(client: &mut TcpStream, input: &mut Vec<u8>, parse: fn(&[u8]) -> Parsed<T>) -> io::Result<T> {
    loop {
        if let Some((message, length)) = parse(input).map_err(|_| io::ErrorKind::InvalidData)? {
            input.drain(..length);
            return Ok(message);
        }
        if client.read_buf(input).await? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
}
