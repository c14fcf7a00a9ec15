//! Turns a request into a WebSocket.

use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::exchange::Answer;
use crate::http1::{Headers, RequestHead, Response};
use crate::wire::Failure;
use crate::wire::link::{Link, limited_to};

/// Accepts the upgrade, and gives the open socket to `serve`.
pub fn accept<F>(
    head: &RequestHead,
    max_message_bytes: usize,
    serve: impl FnOnce(Link) -> F + Send + 'static,
) -> Result<Answer, Failure>
where
    F: Future<Output = ()> + Send,
{
    let is_ours = head.wants_websocket() && head.headers.get("sec-websocket-version") == Some("13");
    let key = head.headers.get("sec-websocket-key").filter(|_| is_ours);
    let key = key.ok_or_else(|| Failure::new(400, "this path takes a WebSocket handshake, of version 13"))?;
    let headers = Headers::default()
        .with("Upgrade", "websocket")
        .with("Connection", "Upgrade")
        .with("Sec-WebSocket-Accept", derive_accept_key(key.as_bytes()));
    Ok(Answer::handover(Response { status: 101, headers, body: Vec::new() }, move |connection| async move {
        let (stream, read_ahead) = connection.into_parts();
        let config = Some(limited_to(max_message_bytes));
        serve(Link::new(WebSocketStream::from_partially_read(stream, read_ahead, Role::Server, config).await)).await;
    }))
}
