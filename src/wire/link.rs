//! A WebSocket that reads while it writes, so that two peers that both send a lot cannot deadlock.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::io::AsyncWriteExt;
use tokio::time::{Instant, Interval, MissedTickBehavior, interval_at, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Bytes, Error, Message, Utf8Bytes};

use crate::host::net::{Stream, websocket_limits};

const PING_EVERY: Duration = Duration::from_secs(15);
/// A peer that sends nothing during this many pings is assumed to be dead.
const MAX_UNANSWERED_PINGS: u32 = 3;
pub const MAX_QUEUED_BYTES: usize = 64 * 1024 * 1024;
const CLOSING_LIMIT: Duration = Duration::from_secs(1);

/// A close code and its reason.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CloseReason(pub u16, pub &'static str);

impl CloseReason {
    pub const DONE: Self = Self(1000, "");
    pub const TOO_BIG: Self = Self(1009, "message_too_big");
    pub const SHUTTING_DOWN: Self = Self(1012, "shutting_down");
}

#[derive(Debug, PartialEq)]
pub enum LinkEvent {
    Text(Utf8Bytes),
    Binary,
    /// Everything that was queued has been written.
    Drained,
    /// Nothing more will arrive. The caller should close the link with this reason.
    Ended(CloseReason),
}

pub fn limited_to(message_bytes: usize) -> WebSocketConfig {
    websocket_limits(message_bytes).read_buffer_size(16 * 1024)
}

pub struct Link<S = Box<dyn Stream>> {
    socket: WebSocketStream<S>,
    queue: VecDeque<Message>,
    queued_bytes: usize,
    is_drained: bool,
    pings: Interval,
    unanswered_pings: u32,
}

impl<S: Stream> Link<S> {
    pub fn new(socket: WebSocketStream<S>) -> Self {
        let mut pings = interval_at(Instant::now() + PING_EVERY, PING_EVERY);
        pings.set_missed_tick_behavior(MissedTickBehavior::Delay);
        Self { socket, queue: VecDeque::new(), queued_bytes: 0, is_drained: true, pings, unanswered_pings: 0 }
    }

    /// The message is written while `next` or `close` is awaited.
    pub fn queue(&mut self, message: impl Into<Message>) {
        let message = message.into();
        self.queued_bytes += message.len();
        self.is_drained = false;
        self.queue.push_back(message);
    }

    pub fn is_drained(&self) -> bool {
        self.is_drained
    }

    /// Safe to cancel.
    pub async fn next(&mut self) -> LinkEvent {
        poll_fn(|cx| self.poll_next(cx)).await.unwrap_or_else(|error| match error {
            Error::Capacity(_) => LinkEvent::Ended(CloseReason::TOO_BIG),
            _ => LinkEvent::Ended(CloseReason(1002, "protocol_error")),
        })
    }

    /// Writes what is queued, then the close frame, and gives the peer a moment to answer it.
    pub async fn close(mut self, CloseReason(code, reason): CloseReason) {
        self.queue(Message::Close(Some(CloseFrame { code: code.into(), reason: reason.into() })));
        let closing = async {
            poll_fn(|cx| self.poll_write(cx)).await.ok();
            while let Some(Ok(_)) = self.socket.next().await {}
            // The rest of a message that was too big is still coming. Left unread, it would reset the connection before
            // the peer has read why.
            if code == CloseReason::TOO_BIG.0 {
                let stream = self.socket.get_mut();
                stream.shutdown().await.ok();
                tokio::io::copy(stream, &mut tokio::io::sink()).await.ok();
            }
        };
        timeout(CLOSING_LIMIT, closing).await.ok();
    }

    /// For a server whose peer has authenticated. Call it only while nothing is queued and the peer is sending nothing.
    pub async fn with_limit_raised(self, message_bytes: usize) -> Self {
        let config = Some(limited_to(message_bytes));
        Self::new(WebSocketStream::from_raw_socket(self.socket.into_inner(), Role::Server, config).await)
    }

    fn poll_next(&mut self, cx: &mut Context<'_>) -> Poll<Result<LinkEvent, Error>> {
        while self.pings.poll_tick(cx).is_ready() {
            self.unanswered_pings += 1;
            self.queue(Message::Ping(Bytes::new()));
        }
        if !self.is_drained && self.poll_write(cx)?.is_ready() {
            self.is_drained = true;
            return Poll::Ready(Ok(LinkEvent::Drained));
        }
        if self.queued_bytes > MAX_QUEUED_BYTES {
            return Poll::Ready(Ok(LinkEvent::Ended(CloseReason(1008, "slow_reader"))));
        }
        match self.poll_read(cx) {
            Poll::Pending if self.unanswered_pings > MAX_UNANSWERED_PINGS => {
                Poll::Ready(Ok(LinkEvent::Ended(CloseReason(1001, "no_pong"))))
            }
            read => read,
        }
    }

    fn poll_read(&mut self, cx: &mut Context<'_>) -> Poll<Result<LinkEvent, Error>> {
        loop {
            let message = ready!(self.socket.poll_next_unpin(cx)).transpose()?;
            self.unanswered_pings = 0;
            return Poll::Ready(Ok(match message {
                Some(Message::Text(text)) => LinkEvent::Text(text),
                Some(Message::Binary(_)) => LinkEvent::Binary,
                Some(Message::Close(_)) | None => LinkEvent::Ended(CloseReason::DONE),
                Some(_) => continue,
            }));
        }
    }

    fn poll_write(&mut self, cx: &mut Context<'_>) -> Poll<Result<(), Error>> {
        loop {
            ready!(self.socket.poll_flush_unpin(cx))?;
            let Some(message) = self.queue.pop_front() else { return Poll::Ready(Ok(())) };
            self.queued_bytes -= message.len();
            self.socket.start_send_unpin(message)?;
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{DuplexStream, duplex};

    use super::*;

    async fn pair() -> (Link<DuplexStream>, Link<DuplexStream>) {
        let (near, far) = duplex(64);
        let open = async |stream, role| Link::new(WebSocketStream::from_raw_socket(stream, role, None).await);
        (open(near, Role::Server).await, open(far, Role::Client).await)
    }

    async fn next_except_drained(link: &mut Link<DuplexStream>) -> LinkEvent {
        loop {
            match link.next().await {
                LinkEvent::Drained => {}
                arrival => return arrival,
            }
        }
    }

    #[tokio::test(start_paused = true)]
    async fn both_ends_can_send_more_than_the_socket_holds() {
        let (mut near, mut far) = pair().await;
        let text = "x".repeat(10_000);
        near.queue(text.as_str());
        far.queue(text.as_str());
        let exchange = async |link: &mut Link<_>| [link.next().await, link.next().await];
        let (heard_near, heard_far) = tokio::join!(exchange(&mut near), exchange(&mut far));
        assert!([heard_near, heard_far].iter().all(|heard| heard.contains(&LinkEvent::Text(text.as_str().into()))));
    }

    #[tokio::test(start_paused = true)]
    async fn a_peer_can_finish_a_message_that_is_too_big_and_then_learns_of_it() {
        let (near, far) = duplex(64);
        let mut near = Link::new(WebSocketStream::from_raw_socket(near, Role::Server, Some(limited_to(100))).await);
        let mut far = WebSocketStream::from_raw_socket(far, Role::Client, None).await;
        let refusing = async move {
            assert_eq!(near.next().await, LinkEvent::Ended(CloseReason::TOO_BIG));
            near.close(CloseReason::TOO_BIG).await;
        };
        let sending = async move {
            far.send(Message::text("x".repeat(100_000))).await.unwrap();
            far.next().await
        };
        let ((), heard) = tokio::join!(refusing, sending);
        assert!(matches!(heard, Some(Ok(Message::Close(Some(frame)))) if u16::from(frame.code) == 1009));
    }

    #[tokio::test(start_paused = true)]
    async fn a_quiet_peer_stays_and_a_frozen_one_goes() {
        let (mut near, mut far) = pair().await;
        let both = futures_util::future::select(
            Box::pin(next_except_drained(&mut near)),
            Box::pin(next_except_drained(&mut far)),
        );
        assert!(timeout(100 * PING_EVERY, both).await.is_err());
        assert_eq!(next_except_drained(&mut near).await, LinkEvent::Ended(CloseReason(1001, "no_pong")));
    }
}
