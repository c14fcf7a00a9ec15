//! Catching the body of a response that a tab receives.

use data_encoding::BASE64;
use serde::Serialize;

use super::Tab;
use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::{self, RequestId, ResourceType};
use crate::error::{Error, Result};

#[derive(Serialize)]
pub struct Response {
    pub url: String,
    status: i64,
    headers: serde_json::Map<String, serde_json::Value>,
    body: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

/// A response that has ended, with the session that holds its body: a frame's document ends on the frame's own.
type Ended = Result<(Session, RequestId, network::Response)>;

impl Tab {
    /// The next response whose URL is `wanted`, with at most `most_chars` of its body.
    pub async fn next_response(
        &self,
        wanted: impl Fn(&str) -> bool + Send + 'static,
        most_chars: usize,
    ) -> Result<Response> {
        let mut ends = self.listeners.subscribe(follower(wanted));
        let (session, request_id, response) =
            ends.recv().await.ok_or_else(|| Error::TabGone("the tab closed before the response came".into()))??;
        let content = session.send(network::GetResponseBody { request_id }).await.map_err(|error| match error {
            Error::Protocol { message, .. } => {
                Error::Failed(format!("the browser did not keep the body of that response ({message})"))
            }
            other => other,
        })?;
        let mut body = content.body;
        if content.base64_encoded {
            let bytes = BASE64.decode(body.as_bytes()).map_err(Error::while_trying("decode the body"))?;
            body = String::from_utf8_lossy(&bytes).into_owned();
        }
        let cut = body.char_indices().nth(most_chars).map(|(at, _)| body.truncate(at));
        let headers = response.headers.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)).collect();
        Ok(Response { url: response.url, status: response.status, headers, body, truncated: cut.is_some() })
    }
}

fn follower(wanted: impl Fn(&str) -> bool) -> impl FnMut(&Session, &Event) -> Option<Ended> {
    let mut followed: Option<(RequestId, network::Response)> = None;
    move |session, event| match event {
        Event::NetworkResponseReceived(received) if followed.is_none() => {
            let is_it = received.r#type != ResourceType::Preflight && wanted(&received.response.url);
            followed = is_it.then(|| (received.request_id.clone(), received.response.clone()));
            None
        }
        Event::NetworkLoadingFinished(finished) => {
            let (id, response) = followed.take_if(|(id, _)| *id == finished.request_id)?;
            Some(Ok((session.clone(), id, response)))
        }
        Event::NetworkLoadingFailed(failed) => {
            followed.take_if(|(id, _)| *id == failed.request_id)?;
            Some(Err(Error::Failed(format!("the response broke off: {}", failed.error_text))))
        }
        _ => None,
    }
}
