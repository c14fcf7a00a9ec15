//! Gets response bodies from the browser.
//!
//! The page's process keeps bodies as text, decoded with a guessed encoding, and drops those that the page read as a
//! blob. The network service can keep the raw bytes instead. But a session that turns this on loses the page's copies,
//! which are the only ones for a service worker's responses and for requests that were already running. So we turn it
//! on in separate sessions.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use data_encoding::BASE64;
use tokio::sync::OnceCell;

use super::Body;
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::network::{self, GetResponseBodyReply, RequestId};
use crate::cdp::protocol::target::{self, TargetId};
use crate::cdp::{Session, header};
use crate::page::Tab;
use crate::runtime::join::join_all;
use crate::runtime::sync::Locked;

/// Past this the browser forgets the oldest bodies.
const BYTES_KEPT: i64 = 128 << 20;
const RECENT_BYTES_KEPT: i64 = 16 << 20;

/// Holds `None` if the browser, or a relay in front of it, does not allow the session.
type Attempt = OnceCell<Option<Session>>;

/// Makes the browser keep response bodies, until it is dropped.
#[derive(Default)]
pub struct BodyKeeper {
    root: Attempt,
    targets: Mutex<HashMap<TargetId, Arc<Attempt>>>,
    only_recent: bool,
}

impl BodyKeeper {
    /// Takes less of the browser's memory, for a keeper that lasts as long as its tab.
    pub fn for_recent_bodies() -> Self {
        Self { root: Attempt::new(), targets: Mutex::default(), only_recent: true }
    }

    /// Covers the tab's page, and the frames that it has in other processes.
    pub async fn cover_tab(&self, tab: &Tab) {
        let mut frames = tab.frames();
        frames.retain(|frame| {
            frame.parent.as_ref().and_then(|id| tab.frame(id)).is_none_or(|it| it.session != frame.session)
        });
        join_all(frames.into_iter().map(|frame| self.cover(tab, TargetId(frame.id.0)))).await;
    }

    pub async fn cover(&self, tab: &Tab, target_id: TargetId) -> Option<Session> {
        let connection = tab.session.connection();
        let attach_root = async || {
            let attached = connection.browser_session().send(target::AttachToBrowserTarget {}).await;
            Some(connection.session(attached.ok()?.session_id))
        };
        let attempt = Arc::clone(self.targets.locked().entry(target_id.clone()).or_default());
        let attach = async || {
            let root = self.root.get_or_init(attach_root).await.as_ref()?;
            let attached = root.send(target::AttachToTarget { target_id, flatten: Some(true) }).await;
            let session = connection.session(attached.ok()?.session_id);
            let bytes_kept = if self.only_recent { RECENT_BYTES_KEPT } else { BYTES_KEPT };
            // The browser acts on this at once, but answers only when the page is free.
            session.post(network::ConfigureDurableMessages {
                max_total_buffer_size: Some(bytes_kept),
                max_resource_buffer_size: Some(bytes_kept / 4),
            });
            Some(session)
        };
        attempt.get_or_init(attach).await.clone()
    }

    /// The body of a response that has ended on `session`. Its request is not sent again.
    pub async fn body(
        &self,
        tab: &Tab,
        session: &Session,
        id: RequestId,
        response: &network::Response,
    ) -> Result<Body> {
        let content_type = header(&response.headers, "content-type").unwrap_or(&response.mime_type);
        if matches!(response.status, 204 | 205) || header(&response.headers, "content-length") == Some("0") {
            return Ok(Body::Text(String::new()));
        }
        self.body_of_type(tab, session, id, content_type).await
    }

    pub async fn body_of_type(&self, tab: &Tab, session: &Session, id: RequestId, content_type: &str) -> Result<Body> {
        let request = network::GetResponseBody { request_id: id };
        if let Some(own) = self.cover(tab, tab.target_id.clone()).await
            && let Ok(sent) = tab.unless_gone(own.send(request.clone())).await
        {
            return Ok(Body::from_bytes(bytes_of(sent)?, content_type));
        }
        match session.send(request).await {
            Ok(copy) => Body::from_pages_copy(copy, content_type),
            Err(failure) if failure.kind == FailureKind::Protocol => Err(not_kept(failure.browser_message())),
            Err(other) => Err(other),
        }
    }
}

impl Body {
    pub fn from_pages_copy(copy: GetResponseBodyReply, content_type: &str) -> Result<Self> {
        match copy {
            _ if copy.body.is_empty() => Err(not_kept("the page read it as a blob, or it was empty")),
            _ if copy.base64_encoded => Ok(Self::from_bytes(bytes_of(copy)?, content_type)),
            _ => Ok(Self::from_browsers_text(copy.body, content_type)),
        }
    }
}

impl Drop for BodyKeeper {
    fn drop(&mut self) {
        // Detaching the root session ends the others too.
        if let Some(Some(root)) = self.root.get() {
            let detach = target::DetachFromTarget { session_id: root.id().cloned(), target_id: None };
            root.connection().browser_session().post(detach);
        }
    }
}

fn bytes_of(reply: GetResponseBodyReply) -> Result<Vec<u8>> {
    match reply.base64_encoded {
        true => BASE64.decode(reply.body.as_bytes()).map_err(Failure::while_trying("decode the body")),
        false => Ok(reply.body.into_bytes()),
    }
}

fn not_kept(why: &str) -> Failure {
    Failure::failed(format!("the browser did not keep the body of that response ({why})"))
}
