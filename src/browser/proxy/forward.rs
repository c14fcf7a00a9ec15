//! Forwards a plain HTTP request to the user's proxy as a browser would, because most proxies allow `CONNECT` only to
//! port 443.
//!
//! Each connection carries one request, so no body needs parsing.

use std::io;

use tokio::io::{AsyncBufRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader, split};

use super::tunnel::{Tunnel, both_ways, pump};
use super::tunnel_slots::Side;
use crate::config::{Login, Upstream};
use crate::formats::http1::RawHead;
use crate::host::net;
use crate::host::policy_checker::ConnectError;
use crate::host::route::Route;
use crate::host::upstream::{self, UpstreamProxy};

const HEAD_BUFFER: usize = 2 << 10;
/// The browser treats a 407 from a site as a network error. If we just closed the connection, it would repeat the
/// request.
const FAILED: &[u8] = b"HTTP/1.1 407 Failed\r\nContent-Length: 0\r\nConnection: close\r\n\r\n";

pub async fn request(tunnel: Tunnel<'_>, route: &Route, hop: &UpstreamProxy) -> io::Result<()> {
    let Tunnel { mut client, early, policy_checker, slot, .. } = tunnel;
    let (from_client, to_client) = client.split();
    let mut from_client = BufReader::with_capacity(HEAD_BUFFER, early.as_slice().chain(from_client));
    let authority = route.host.authority(route.port);
    let authorization = hop.upstream.login.as_ref().map(Login::basic);
    let head = net::read_head(&mut from_client).await?;
    let head = head.for_proxy(authority.strip_suffix(":80").unwrap_or(&authority), authorization.as_deref());
    let head = head.ok_or(io::ErrorKind::InvalidData)?;
    let (from_server, to_server) = match hop.open().await {
        Ok(server) => split(server),
        Err(failure) => {
            policy_checker.record(&route.host, route.port, Some(failure));
            return fail(to_client).await;
        }
    };
    let down = async {
        let mut from_server = BufReader::with_capacity(HEAD_BUFFER, from_server);
        let answer = final_head(&mut from_server, &hop.upstream).await;
        policy_checker.record(&route.host, route.port, answer.as_ref().err().cloned());
        match answer {
            Ok(head) => {
                pump(head.as_closing_response().as_slice().chain(from_server), to_client, slot, Side::Server).await
            }
            Err(_) => fail(to_client).await,
        }
    };
    both_ways(pump(head.as_slice().chain(from_client), to_server, slot, Side::Browser), down).await
}

async fn fail(mut to_client: impl AsyncWrite + Unpin) -> io::Result<()> {
    to_client.write_all(FAILED).await?;
    to_client.shutdown().await
}

/// Reads the head of the site's response, skipping 1xx ones. Fails on the proxy's own error page, which the site's
/// scripts must not read: Squid's page quotes the request, including the proxy password.
async fn final_head(from_server: &mut (impl AsyncBufRead + Unpin), proxy: &Upstream) -> Result<RawHead, ConnectError> {
    let bad_answer = |cause| upstream::bad_answer(proxy, &cause);
    loop {
        let head = net::read_head(from_server).await.map_err(bad_answer)?;
        let is_own_error = head.values("x-squid-error").next().is_some()
            || head.values("proxy-status").any(|report| report.contains("error="));
        match head.status().ok_or_else(|| bad_answer(io::ErrorKind::InvalidData.into()))? {
            100..200 => {}
            status if status == 407 || status >= 400 && is_own_error => {
                return Err(upstream::refusal(proxy, status, &head));
            }
            _ => return Ok(head),
        }
    }
}
