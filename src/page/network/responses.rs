//! Waits for a response that a tab receives, and reads its body.

use data_encoding::BASE64;

use super::body::{Body, BodyKeeper};
use crate::api::{Failure, PageResponse, Result};
use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::{self, RequestId, ResourceType};
use crate::cdp::protocol::target::TargetId;
use crate::mask::{self, Place};
use crate::page::Tab;

enum ResponseEvent {
    /// A frame was attached in another process.
    Frame(TargetId),
    /// Has the session that holds the body. For a frame's document, that is the frame's own session.
    Ended(Session, RequestId, Box<network::Response>),
    Failed(String),
}

impl Tab {
    /// The next response whose URL is `wanted`, with at most `most_chars` of its body.
    pub async fn next_response(
        &self,
        wanted: impl Fn(&str) -> bool + Send + 'static,
        most_chars: usize,
    ) -> Result<PageResponse> {
        let (mut events, keeper) = (self.listeners.subscribe(response_events(wanted)), BodyKeeper::default());
        keeper.cover_tab(self).await;
        loop {
            match events.recv().await.ok_or_else(|| Failure::tab_gone("the tab closed before the response came"))? {
                ResponseEvent::Frame(id) => drop(keeper.cover(self, id).await),
                ResponseEvent::Failed(cause) => {
                    return Err(Failure::failed(format!("the response broke off: {cause}")));
                }
                ResponseEvent::Ended(session, id, response) => {
                    let body = keeper.body(self, &session, id, &response).await?;
                    return Ok(PageResponse::of(*response, body, most_chars));
                }
            }
        }
    }
}

impl PageResponse {
    fn of(response: network::Response, body: Body, most_chars: usize) -> Self {
        let (mut body, base64, mut truncated) = match body {
            Body::Text(text) => (mask::text(Place::Data, &text).into_owned(), None, false),
            Body::Binary(bytes) => {
                let bytes = mask::data(&bytes);
                let kept = &bytes[..bytes.len().min(most_chars)];
                (String::from_utf8_lossy(kept).into_owned(), Some(BASE64.encode(kept)), kept.len() < bytes.len())
            }
        };
        truncated |= body.char_indices().nth(most_chars).map(|(at, _)| body.truncate(at)).is_some();
        let headers = response.headers.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)).collect();
        Self { url: response.url, status: response.status, headers, body, base64, truncated }
    }
}

fn response_events(wanted: impl Fn(&str) -> bool) -> impl FnMut(&Session, &Event) -> Option<ResponseEvent> {
    let mut followed: Option<(RequestId, network::Response)> = None;
    move |session, event| match event {
        Event::TargetAttachedToTarget(child) if child.target_info.r#type == "iframe" => {
            Some(ResponseEvent::Frame(child.target_info.target_id.clone()))
        }
        Event::NetworkResponseReceived(received) if followed.is_none() => {
            let is_it =
                received.r#type != ResourceType::Preflight && wanted(&mask::text(Place::Data, &received.response.url));
            followed = is_it.then(|| (received.request_id.clone(), received.response.clone()));
            None
        }
        Event::NetworkLoadingFinished(finished) => {
            let (id, response) = followed.take_if(|(id, _)| *id == finished.request_id)?;
            Some(ResponseEvent::Ended(session.clone(), id, Box::new(response)))
        }
        Event::NetworkLoadingFailed(failed) => {
            let (id, response) = followed.take_if(|(id, _)| *id == failed.request_id)?;
            // The browser reports a request as cancelled if its status allows no body.
            Some(match response.status {
                204 | 205 => ResponseEvent::Ended(session.clone(), id, Box::new(response)),
                _ => ResponseEvent::Failed(failed.error_text.clone()),
            })
        }
        _ => None,
    }
}
