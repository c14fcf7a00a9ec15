//! The screencast's WebSocket. Its ticket is its only credential.

use std::future::pending;
use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::watch;

use super::daemon::Daemon;
use super::http::exchange::Answer;
use super::http::websocket;
use crate::api::reply::decode;
use crate::api::{Failure, FailureKind, Result, ScreencastReply};
use crate::formats::framing::screencast::encode;
use crate::formats::http1::RequestHead;
use crate::ops::screencast::Admission;
use crate::page::capture::screencast::{Caption, Ending, ScreencastUpdate};
use crate::wire::http::fields_of_query;
use crate::wire::link::{CloseReason, Link, LinkEvent};

const MAX_MESSAGE_BYTES: usize = 16 * 1024;
const VIEW_ONLY: CloseReason = CloseReason(1003, "view_only");
const BLOCKED: CloseReason = CloseReason(4003, "navigation_blocked");
const CLOSED: CloseReason = CloseReason(4004, "target_closed");
const UNSUPPORTED: CloseReason = CloseReason(4005, "unsupported");
const REVOKED: CloseReason = CloseReason(4006, "authority_revoked");

pub fn upgrade(daemon: &Arc<Daemon>, head: &RequestHead) -> Result<Answer> {
    let query = fields_of_query(head.query());
    let admission = query.get("token").and_then(Value::as_str).and_then(|it| daemon.service.screencasts.redeem(it));
    let is_valid = |it: &Admission| it.authority.as_ref().is_none_or(|authority| authority.has_changed().is_ok());
    let admission = admission.filter(is_valid).ok_or_else(|| {
        Failure::new(FailureKind::Unauthorized, "Unauthorized: the token is missing, used or expired")
            .advice("POST /screencast gives a new one")
    })?;
    let daemon = Arc::clone(daemon);
    websocket::accept(head, MAX_MESSAGE_BYTES, |mut link| async move {
        let authority = admission.authority.clone();
        let reason = tokio::select! {
            biased;
            () = daemon.stopped() => CloseReason::SHUTTING_DOWN,
            () = revoked(authority) => REVOKED,
            reason = stream(&mut link, admission) => reason,
        };
        link.close(reason).await;
    })
}

/// Revokes the ticket in this reply to `POST /screencast`, and ends its stream, when the sender of `authority` is
/// dropped.
pub fn limit_ticket_to(daemon: &Daemon, reply: &str, authority: watch::Receiver<()>) {
    let token = decode::<ScreencastReply>(reply).unwrap_or_default().token;
    daemon.service.screencasts.amend(&token, |admission| admission.authority = Some(authority));
}

async fn revoked(authority: Option<watch::Receiver<()>>) {
    let Some(mut authority) = authority else { return pending().await };
    while authority.changed().await.is_ok() {}
}

async fn stream(link: &mut Link, admission: Admission) -> CloseReason {
    let Some(tab) = admission.tab.upgrade() else { return CLOSED };
    let mut viewer = tab.screencast(admission.options);
    let mut unsent_tab_id = Some(tab.target_id.0.as_str());
    loop {
        tokio::select! {
            arrival = link.next() => match arrival {
                LinkEvent::Ended(reason) => return reason,
                LinkEvent::Binary => return VIEW_ONLY,
                LinkEvent::Text(_) | LinkEvent::Drained => {}
            },
            sight = viewer.next(), if link.is_drained() => match sight {
                ScreencastUpdate::Page(caption) => link.queue(page_message(&caption, unsent_tab_id.take())),
                ScreencastUpdate::Picture(picture) => {
                    let Some(frame) = encode(&picture.header, &picture.jpeg) else { continue };
                    link.queue(frame);
                }
                ScreencastUpdate::Ended(Ending::Blocked) => return BLOCKED,
                ScreencastUpdate::Ended(Ending::Closed) => return CLOSED,
                ScreencastUpdate::Ended(Ending::Unsupported) => return UNSUPPORTED,
            },
        }
    }
}

/// The first message is `ready` and has the tab's id. Later ones are `meta`.
fn page_message(Caption { url, title, .. }: &Caption, tab: Option<&str>) -> String {
    match tab {
        Some(tab) => json!({ "type": "ready", "targetId": tab, "url": url, "title": title }),
        None => json!({ "type": "meta", "url": url, "title": title }),
    }
    .to_string()
}
