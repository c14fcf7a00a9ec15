//! Whole messages to and from a browser, with one reader task and one writer task.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};
use tokio::sync::mpsc::{Receiver, Sender, channel};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use crate::formats::framing::pipe::{MAX_MESSAGE, Splitter};
use crate::runtime::task::spawn;

/// Past this many unread messages the reader stops, and the browser waits for us.
const INCOMING_QUEUE: usize = 64;
/// Past this many unsent messages calls fail: the browser has stopped reading.
const OUTGOING_QUEUE: usize = 8192;
const READ_SIZE: usize = 64 << 10;
/// Proxies in front of hosted browsers drop sockets that stay silent.
const PING_INTERVAL: Duration = Duration::from_secs(25);

/// Dropping either half closes that direction.
pub struct Transport {
    pub incoming: Receiver<String>,
    pub outgoing: Sender<String>,
}

impl Transport {
    /// Two connected transports: what one sends, the other receives.
    pub fn pair() -> (Self, Self) {
        let (to_us, incoming) = channel(INCOMING_QUEUE);
        let (outgoing, from_us) = channel(OUTGOING_QUEUE);
        (Self { incoming, outgoing }, Self { incoming: from_us, outgoing: to_us })
    }

    pub fn pipe(
        reader: impl AsyncRead + Send + Unpin + 'static,
        mut writer: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        let (near, Self { mut incoming, outgoing }) = Self::pair();
        spawn(read_pipe(reader, outgoing));
        spawn(async move {
            while let Some(mut batch) = incoming.recv().await {
                batch.push('\0');
                while let Ok(next) = incoming.try_recv() {
                    batch.extend([next.as_str(), "\0"]);
                }
                if writer.write_all(batch.as_bytes()).await.is_err() {
                    break;
                }
            }
        });
        near
    }

    pub fn websocket<S: AsyncRead + AsyncWrite + Send + Unpin + 'static>(socket: WebSocketStream<S>) -> Self {
        let (near, Self { mut incoming, outgoing }) = Self::pair();
        let (mut sink, mut stream) = socket.split();
        spawn(async move {
            while let Some(Ok(message)) =
                tokio::select! { next = stream.next() => next, () = outgoing.closed() => None }
            {
                // Some proxies turn text frames into binary ones.
                if (message.is_text() || message.is_binary())
                    && outgoing.send(into_text(message.into_data().into())).await.is_err()
                {
                    break;
                }
            }
        });
        spawn(async move {
            loop {
                let message = match tokio::time::timeout(PING_INTERVAL, incoming.recv()).await {
                    Ok(Some(text)) => Message::text(text),
                    Ok(None) => break,
                    Err(_) => Message::Ping(Default::default()),
                };
                // Calls that were sent together leave in one write.
                let sent = if incoming.is_empty() { sink.send(message).await } else { sink.feed(message).await };
                if sent.is_err() {
                    break;
                }
            }
            let _ = sink.close().await;
        });
        near
    }
}

async fn read_pipe(mut reader: impl AsyncRead + Unpin, messages: Sender<String>) -> Option<()> {
    let mut splitter = Splitter::new(MAX_MESSAGE);
    let mut buffer = vec![0; READ_SIZE];
    loop {
        let count = reader.read(&mut buffer).await.ok().filter(|count| *count > 0)?;
        let mut unread = &buffer[..count];
        while let Some(message) = splitter.next(&mut unread).ok()? {
            messages.send(into_text(message)).await.ok()?;
        }
    }
}

fn into_text(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}
