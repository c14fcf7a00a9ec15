//! The handshake in which we and the extension prove to each other that we have the key, without sending it.
//!
//! We send `{nonce}`, it sends `{nonce, proof}`, we send `{proof}`, it sends `{version}`. All that follows is CDP.

use bytes::BytesMut;
use futures_util::{SinkExt, StreamExt};
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role};

use super::pairing::{Nonces, Pairing, Side};
use crate::cdp::Transport;
use crate::formats::framing::pipe::MAX_MESSAGE;
use crate::formats::http1::{RequestHead, RequestReader, Response};
use crate::host::net::websocket_limits;
use crate::host::random;

/// The largest message that we accept from a caller that has not yet proved the key.
const LARGEST_HANDSHAKE_MESSAGE: usize = 1024;

/// A connection that claims to be the extension, but has not proved it yet.
pub struct Caller(WebSocketStream<TcpStream>);

impl Caller {
    pub async fn accept(mut stream: TcpStream, port: u16) -> Option<Self> {
        stream.set_nodelay(true).ok()?;
        let (mut reader, mut input) = (RequestReader::default(), BytesMut::new());
        let head = loop {
            stream.read_buf(&mut input).await.ok().filter(|count| *count > 0)?;
            if let Some(head) = reader.advance(&mut input).ok()? {
                break head;
            }
        };
        let Some(upgrade) = Response::to_websocket(&head).filter(|_| is_from_extension(&head, port)) else {
            let refusal = Response::json(403, json!({ "error": "this port is for tabhand's extension" }).to_string());
            stream.write_all(&refusal.with_header("Connection", "close").encode()).await.ok();
            return None;
        };
        stream.write_all(&upgrade.encode()).await.ok()?;
        Some(Self(open(stream, LARGEST_HANDSHAKE_MESSAGE).await))
    }

    /// Checks the caller's proof, and returns ours for `admit` to send. `None` if the caller sent no proof.
    pub async fn challenge(&mut self, pairing: &Pairing) -> Option<Result<String, WrongKey>> {
        let relay = random::hex(32);
        let answer = self.exchange(json!({ "nonce": relay })).await?;
        let nonces = Nonces { relay, extension: answer["nonce"].as_str()?.to_owned() };
        let is_valid = pairing.is_proof(answer["proof"].as_str()?, Side::Extension, &nonces);
        Some(is_valid.then(|| pairing.proof(Side::Relay, &nonces)).ok_or(WrongKey))
    }

    /// Sends our proof, and returns the extension's version and the transport to it.
    pub async fn admit(mut self, proof: &str) -> Option<(String, Transport)> {
        let version = self.exchange(json!({ "proof": proof })).await?["version"].as_str()?.to_owned();
        // The extension now waits for our first call, so reopening the socket with a higher limit loses no data.
        Some((version, Transport::websocket(open(self.0.into_inner(), MAX_MESSAGE).await)))
    }

    /// The extension's pages explain each `reason` to the user.
    pub async fn refuse(mut self, reason: &'static str) {
        self.0.close(Some(CloseFrame { code: CloseCode::Policy, reason: reason.into() })).await.ok();
        while let Some(Ok(_)) = self.0.next().await {}
    }

    async fn exchange(&mut self, message: Value) -> Option<Value> {
        self.0.send(Message::text(message.to_string())).await.ok()?;
        serde_json::from_slice(&self.0.next().await?.ok()?.into_data()).ok()
    }
}

pub struct WrongKey;

async fn open(stream: TcpStream, limit: usize) -> WebSocketStream<TcpStream> {
    WebSocketStream::from_raw_socket(stream, Role::Server, Some(websocket_limits(limit))).await
}

/// A web page cannot forge `Origin`, and one that uses DNS rebinding has its own name in `Host`.
fn is_from_extension(head: &RequestHead, port: u16) -> bool {
    let id = head.headers.get("origin").and_then(|origin| origin.strip_prefix("chrome-extension://"));
    id.is_some_and(|id| id.len() == 32 && id.bytes().all(|letter| (b'a'..=b'p').contains(&letter)))
        && head.headers.get("host") == Some(&format!("127.0.0.1:{port}"))
        && head.target == "/extension"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_extension_that_dials_our_address_is_let_in() {
        let admits = |host: &str, origin: &str| {
            let text = format!("GET /extension HTTP/1.1\r\nHost: {host}\r\n{origin}\r\n");
            is_from_extension(&RequestReader::default().advance(&mut text.as_str().into()).unwrap().unwrap(), 7)
        };
        let extension = format!("Origin: chrome-extension://{}\r\n", "ap".repeat(16));
        assert!(admits("127.0.0.1:7", &extension));
        assert!(!admits("rebound.test:7", &extension));
        for origin in ["https://a.test", "http://127.0.0.1:7", "null", "chrome-extension://a.test"] {
            assert!(!admits("127.0.0.1:7", &format!("Origin: {origin}\r\n")), "{origin}");
        }
        assert!(!admits("127.0.0.1:7", ""));
    }
}
