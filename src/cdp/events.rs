//! Reads the browser's messages, in the order in which it sent them.

use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::sync::mpsc::Receiver;

use super::connection::{Connection, Outcome};
use super::protocol::Event;
use super::protocol::target::SessionId;
use crate::api::Failure;
use crate::formats::framing::json;

/// Replies are delivered from here too, in order with the events. So when a caller gets a reply, every earlier event
/// has been handled, and higher layers rely on that. An event handler must therefore never await a reply.
pub struct Events {
    connection: Connection,
    incoming: Receiver<String>,
}

/// The payloads are parsed later, so an unreadable one fails only its own call.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Envelope<'a> {
    id: Option<i32>,
    session_id: Option<SessionId>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    #[serde(borrow)]
    error: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProtocolError {
    code: i64,
    message: String,
}

impl Events {
    pub(super) fn new(connection: Connection, incoming: Receiver<String>) -> Self {
        Self { connection, incoming }
    }

    /// The next event and the session that it belongs to; `None` when the browser is gone.
    pub async fn next(&mut self) -> Option<(Option<SessionId>, Event)> {
        loop {
            let message = self.incoming.recv().await?;
            if let Some(event) = self.take(message) {
                return Some(event);
            }
        }
    }

    fn take(&self, message: String) -> Option<(Option<SessionId>, Event)> {
        let envelope: Envelope = serde_json::from_str(&message).ok()?;
        let Some(id) = envelope.id else {
            let (method, params) = (envelope.method?, envelope.params.map_or("{}", RawValue::get));
            if let Some(id) = &envelope.session_id
                && let Some(event_handler) = self.connection.event_handler(id)
            {
                event_handler(&self.connection.session(id.clone()), method, params);
                return None;
            }
            let event = json::decode_with(params, |params| Event::decode(method, params)).ok()??;
            return Some((envelope.session_id, event));
        };
        let outcome = match (envelope.error, envelope.result) {
            (Some(error), _) => {
                let ProtocolError { code, message } = json::decode(error.get()).unwrap_or_default();
                Outcome::Refused { code, message }
            }
            (None, Some(result)) => {
                let start = result.get().as_ptr().addr() - message.as_ptr().addr();
                Outcome::Reply { result: start..start + result.get().len(), message }
            }
            (None, None) => Outcome::Failed(Failure::failed("the browser sent a reply with no result")),
        };
        self.connection.deliver_reply(id, outcome);
        None
    }
}

impl Drop for Events {
    fn drop(&mut self) {
        self.connection.close();
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::FailureKind;
    use crate::cdp::protocol::{browser, page};
    use crate::cdp::scripted::ScriptedBrowser;

    fn connect() -> (Connection, ScriptedBrowser) {
        let (transport, script) = ScriptedBrowser::new();
        let (connection, mut events) = Connection::open(transport);
        tokio::spawn(async move { while events.next().await.is_some() {} });
        (connection, script)
    }

    #[tokio::test]
    async fn calls_are_pipelined_and_answered_in_any_order() {
        let (connection, mut script) = connect();
        let session = connection.browser_session();
        let (first, second) = (session.send(browser::GetVersion {}), session.send(browser::GetVersion {}));
        let calls = [script.next_call().await, script.next_call().await];
        script.reply(&calls[1], json!({ "product": "second", "fromTheFuture": 1 })).await;
        script.reply(&calls[0], json!({ "product": "first" })).await;
        assert_eq!([first.await.unwrap().product, second.await.unwrap().product], ["first", "second"]);
    }

    #[tokio::test]
    async fn an_unreadable_reply_fails_its_caller_and_half_a_surrogate_does_not() {
        let (connection, script) = connect();
        let session = connection.browser_session();
        let (unreadable, halved) = (session.send(browser::GetVersion {}), session.send(browser::GetVersion {}));
        script.send("not JSON").await;
        script.send(r#"{"id":1,"result":{"product":7}}"#).await;
        script.send(r#"{"id":2,"result":{"product":"a\ud83d"}}"#).await;
        assert!(unreadable.await.unwrap_err().to_string().contains("Browser.getVersion"));
        assert_eq!(halved.await.unwrap().product, "a\u{fffd}");
    }

    #[tokio::test]
    async fn a_reply_is_held_until_the_events_before_it_were_taken() {
        let (transport, script) = ScriptedBrowser::new();
        let (connection, mut events) = Connection::open(transport);
        let mut call = connection.browser_session().send(page::BringToFront {});
        script.emit(None, "Page.frameDetached", json!({ "frameId": "F", "reason": "newReason" })).await;
        script.send(r#"{"id":1,"result":{}}"#).await;
        let Some((None, Event::PageFrameDetached(event))) = events.next().await else { panic!("no event") };
        assert_eq!(event.reason, page::FrameDetachedReason::Unlisted);
        assert!(futures_util::FutureExt::now_or_never(&mut call).is_none());
        drop(script);
        assert!(events.next().await.is_none());
        call.await.unwrap();
    }

    #[tokio::test]
    async fn ending_a_session_fails_its_calls_alone_and_a_lost_browser_fails_all() {
        let (connection, script) = connect();
        let [ended, other] = ["a", "b"].map(|id| connection.session(SessionId(id.into())));
        let (failed, spared) = (ended.send(page::BringToFront {}), other.send(page::BringToFront {}));
        ended.fail_pending(&Failure::document_gone());
        assert_eq!(failed.await.unwrap_err(), Failure::document_gone());
        drop(script);
        assert!(matches!(spared.await, Err(Failure { kind: FailureKind::TabGone, .. })));
        assert!(matches!(other.send(page::BringToFront {}).await, Err(Failure { kind: FailureKind::TabGone, .. })));
    }
}
