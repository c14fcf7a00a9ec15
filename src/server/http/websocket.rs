//! Turns a request into a WebSocket.

use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::Role;

use super::exchange::Answer;
use crate::api::{Failure, Result};
use crate::formats::http1::{RequestHead, Response};
use crate::wire::link::{Link, limited_to};

/// Accepts the upgrade, and gives the open socket to `serve`.
pub fn accept<F>(
    head: &RequestHead,
    max_message_bytes: usize,
    serve: impl FnOnce(Link) -> F + Send + 'static,
) -> Result<Answer>
where
    F: Future<Output = ()> + Send,
{
    let upgrade = Response::to_websocket(head);
    let upgrade = upgrade.ok_or_else(|| Failure::invalid("this path takes a WebSocket handshake, of version 13"))?;
    Ok(Answer::handover(upgrade, move |connection| async move {
        let (stream, read_ahead) = connection.into_parts();
        let config = Some(limited_to(max_message_bytes));
        serve(Link::new(WebSocketStream::from_partially_read(stream, read_ahead, Role::Server, config).await)).await;
    }))
}
