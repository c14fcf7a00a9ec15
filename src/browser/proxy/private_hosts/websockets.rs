//! Checks WebSockets to private hosts. The browser cannot pause them, so the proxy asks here before it forwards a byte.

use std::time::Duration;

use bytes::BytesMut;
use tokio::io::AsyncReadExt;
use tokio::net::TcpStream;

use super::PrivateHostGuard;
use super::sources::Source;
use super::verdict::TIME_TO_REPORT;
use crate::formats::http1::RequestReader;
use crate::policy::Host;
use crate::runtime::sync::Locked;

impl PrivateHostGuard {
    pub async fn checks_websockets_to(&self, host: &Host) -> bool {
        self.guards(host).await && self.state.locked().has_seen_public_page
    }

    /// Whether a trusted page opened this WebSocket. Bytes that it reads from `client` are appended to `early`.
    pub async fn admits_websocket(&self, host: &Host, port: u16, client: &mut TcpStream, early: &mut Vec<u8>) -> bool {
        let Ok(origin) = tokio::time::timeout(TIME_TO_REPORT, origin_in(client, early)).await else { return false };
        let everyone: Vec<_> = self.state.locked().sources.all().cloned().collect();
        let is_sure = origin.is_some() || self.require_trust(&everyone).await.is_ok();
        // Consume the page's report even if we don't need it, so that it cannot be matched to a later socket.
        let (limit, to) = (if is_sure { Duration::ZERO } else { TIME_TO_REPORT }, (host.clone(), port));
        let reported = self.wait_for(limit, |state| state.sources.take_socket(&to)).await;
        match origin.or(reported) {
            Some(source) => self.trusts(&source).await,
            None => is_sure,
        }
    }
}

/// The site in the handshake's `Origin` header. `None` under TLS, and for a sandboxed page.
async fn origin_in(client: &mut TcpStream, early: &mut Vec<u8>) -> Option<Source> {
    let (mut reader, mut input) = (RequestReader::default(), BytesMut::from(&early[..]));
    loop {
        if let Some(head) = reader.advance(&mut input).ok()? {
            return Source::at(head.headers.get("origin")?);
        }
        let known = early.len();
        client.read_buf(early).await.ok().filter(|read| *read > 0)?;
        input.extend_from_slice(&early[known..]);
    }
}
