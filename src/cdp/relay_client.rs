//! Lets another program use our connection to a browser.
//!
//! Each client gets its own browser session, which looks to it like a whole connection. Its calls are sent with our
//! ids, because the browser's error for a call to a closed session does not name the session. Each client has its own
//! message queue, so one that stops reading blocks nobody else.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::sync::{OwnedSemaphorePermit, Semaphore, mpsc};
use tokio::time::Instant;

use super::connection::Outcome;
use super::errors::SESSION_NOT_FOUND;
use super::protocol::target::{self, SessionId, TargetId};
use super::protocol::{Event, runtime};
use super::{Command, Session, TargetFilter};
use crate::api::Result;
use crate::formats::framing::json;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

const MOST_PENDING_CALLS: usize = 2048;
/// The size of a client's queue. A message counts as half of this at most, so that one of any size fits.
const UNREAD_BYTES: usize = 64 << 20;
/// How long a client may keep a new target paused. A client that has been silent for longer may pause none.
const TIME_TO_RESUME: Duration = Duration::from_secs(2);
/// Only the client can resume a request or a script that it paused. If it then stays silent this long, we drop it.
const TIME_TO_ANSWER: Duration = Duration::from_secs(5);
const PAUSE_EVENTS: [&str; 3] = ["Fetch.requestPaused", "Fetch.authRequired", "Debugger.paused"];
const SERVER_ERROR: i64 = -32000;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientCall {
    id: i64,
    pub method: String,
    pub params: Option<Box<RawValue>>,
    pub session_id: Option<SessionId>,
}

/// A message for the client. It counts against the queue's size until it is dropped.
pub type QueuedMessage = (String, OwnedSemaphorePermit);

pub struct RelayClient {
    browser: Session,
    root: Session,
    /// Where calls without a session go: the root, or one page.
    default_session: Session,
    calls: Arc<Semaphore>,
    outbox: Arc<Outbox>,
}

struct Outbox {
    messages: mpsc::UnboundedSender<QueuedMessage>,
    capacity: Arc<Semaphore>,
    state: Mutex<State>,
}

struct State {
    default_session: Option<SessionId>,
    /// Each of the client's sessions, with its parent.
    sessions: HashMap<SessionId, Option<SessionId>>,
    paused: HashMap<SessionId, Instant>,
    /// The client left a target paused for too long, and has resumed none since.
    is_late: bool,
    last_heard: Instant,
    /// When the client paused a request or a script, if it has been silent since.
    pausing_since: Option<Instant>,
    /// Why the client must be dropped.
    drop_reason: Option<&'static str>,
    filter: Option<TargetFilter>,
}

impl RelayClient {
    /// With `page`, calls that name no session go to that page, as DevTools expects.
    pub async fn admit(
        browser: &Session,
        page: Option<TargetId>,
        filter: Option<TargetFilter>,
    ) -> Result<(Self, mpsc::UnboundedReceiver<QueuedMessage>)> {
        let root_id = browser.send(target::AttachToBrowserTarget {}).await?.session_id;
        let root = browser.connection().session(root_id.clone());
        let (messages, received) = mpsc::unbounded_channel();
        let state = State {
            default_session: page.is_none().then(|| root_id.clone()),
            sessions: HashMap::from([(root_id, None)]),
            paused: HashMap::new(),
            is_late: false,
            last_heard: Instant::now(),
            pausing_since: None,
            drop_reason: None,
            filter,
        };
        let outbox =
            Arc::new(Outbox { messages, capacity: Arc::new(Semaphore::new(UNREAD_BYTES)), state: state.into() });
        outbox.route_events_of(&root);
        let calls = Arc::new(Semaphore::new(MOST_PENDING_CALLS));
        let mut client = Self { browser: browser.clone(), default_session: root.clone(), root, calls, outbox };
        if let Some(target_id) = page {
            let id = client.root.send(target::AttachToTarget { target_id, flatten: Some(true) }).await?.session_id;
            client.default_session = browser.connection().session(id.clone());
            client.outbox.state.locked().default_session = Some(id);
        }
        Ok((client, received))
    }

    /// Passes a call on, waiting while too many are under way.
    pub async fn forward(&self, call: ClientCall) {
        let Ok(permit) = Arc::clone(&self.calls).acquire_owned().await else { return };
        let session = match &call.session_id {
            Some(id) if self.outbox.state.locked().sessions.contains_key(id) => {
                self.browser.connection().session(id.clone())
            }
            Some(_) => return self.outbox.refuse(&call, SESSION_NOT_FOUND, "Session with given id not found."),
            None => self.default_session.clone(),
        };
        if call.method == runtime::RunIfWaitingForDebugger::METHOD {
            let mut state = self.outbox.state.locked();
            state.paused.retain(|id, _| Some(id) != session.id());
            state.is_late = false;
        }
        let (outbox, mut call) = (Arc::clone(&self.outbox), call);
        let (method, params) = (call.method.clone(), call.params.take());
        let deliver = Box::new(move |outcome| {
            drop(permit);
            match outcome {
                Outcome::Reply { message, result } => outbox.deliver(&call, &message[result]),
                Outcome::Refused { code, message } => outbox.refuse(&call, code, &message),
                Outcome::Failed(error) => outbox.refuse(&call, SERVER_ERROR, &error.to_string()),
            }
        });
        match params {
            Some(params) => session.queue(&method, &params, deliver),
            None => session.queue(&method, &json!({}), deliver),
        };
    }

    /// Answers a call without sending it to the browser.
    pub fn answer(&self, call: &ClientCall, verdict: Result<(), &str>) {
        match verdict {
            Ok(()) => self.outbox.answer(call, "result", "{}"),
            Err(why) => self.outbox.refuse(call, SERVER_ERROR, why),
        }
    }

    /// Records that the client has sent something.
    pub fn heard(&self) {
        let mut state = self.outbox.state.locked();
        (state.last_heard, state.pausing_since) = (Instant::now(), None);
    }

    /// Resumes the targets that the client has kept paused for too long. Returns a reason if it must be dropped.
    pub fn check_health(&self) -> Option<&'static str> {
        self.resume(TIME_TO_RESUME);
        let state = self.outbox.state.locked();
        let is_stuck = state.pausing_since.is_some_and(|since| since.elapsed() > TIME_TO_ANSWER);
        state.drop_reason.or(is_stuck.then_some("it held up a page and fell silent"))
    }

    fn resume(&self, paused_for: Duration) {
        let mut state = self.outbox.state.locked();
        let overdue: Vec<_> = state.paused.extract_if(|_, since| since.elapsed() >= paused_for).collect();
        state.is_late |= !overdue.is_empty();
        drop(state);
        for (id, _) in overdue {
            self.browser.connection().session(id).post(runtime::RunIfWaitingForDebugger {});
        }
    }
}

impl Drop for RelayClient {
    fn drop(&mut self) {
        self.resume(Duration::ZERO);
        // We keep routing the client's sessions until the browser ends them, and resume any target that they pause.
        self.outbox.state.locked().is_late = true;
        let detach = target::DetachFromTarget { session_id: self.root.id().cloned(), target_id: None };
        let (outbox, root, detached) = (Arc::clone(&self.outbox), self.root.clone(), self.browser.send(detach));
        spawn(async move {
            let _ = detached.await;
            outbox.forget(&root);
        });
    }
}

impl Outbox {
    fn route_events_of(self: &Arc<Self>, session: &Session) {
        let outbox = Arc::clone(self);
        session.set_event_handler(Some(Arc::new(move |session, method, params| {
            outbox.route_event(session, method, params)
        })));
    }

    fn route_event(self: &Arc<Self>, session: &Session, method: &str, params: &str) {
        let (is_default, is_hidden) = {
            let mut state = self.state.locked();
            if PAUSE_EVENTS.contains(&method) {
                state.pausing_since.get_or_insert_with(Instant::now);
            }
            let is_default = state.default_session.as_ref() == session.id();
            let is_root = session.id().and_then(|id| state.sessions.get(id)).is_some_and(Option::is_none);
            let is_filtered_out = state.filter.as_ref().is_some_and(|filter| filter.hides_event(method, params));
            (is_default, is_root && !is_default || is_filtered_out)
        };
        if !is_hidden {
            self.post(
                format!("{{\"method\":{},\"params\":{params}", json!(method)),
                session.id().filter(|_| !is_default),
            );
        }
        if !method.starts_with("Target.") {
            return;
        }
        match json::decode_with(params, |params| Event::decode(method, params)) {
            Ok(Some(Event::TargetAttachedToTarget(attached))) => self.add_session(session, attached, is_hidden),
            Ok(Some(Event::TargetDetachedFromTarget(detached))) => {
                self.forget(&session.connection().session(detached.session_id));
            }
            _ => {}
        }
    }

    /// A hidden target stays attached, because detaching from a page clears the overrides that we set on it.
    fn add_session(self: &Arc<Self>, parent: &Session, attached: target::AttachedToTarget, is_hidden: bool) {
        let child = parent.connection().session(attached.session_id.clone());
        self.route_events_of(&child);
        let mut state = self.state.locked();
        state.sessions.insert(attached.session_id.clone(), parent.id().cloned());
        if !attached.waiting_for_debugger {
            return;
        }
        if is_hidden || state.is_late || state.last_heard.elapsed() > TIME_TO_RESUME {
            drop(state);
            child.post(runtime::RunIfWaitingForDebugger {});
        } else {
            state.paused.insert(attached.session_id, Instant::now());
        }
    }

    /// When sessions end together, the browser reports only the topmost, and answers none of their pending calls.
    fn forget(&self, session: &Session) {
        session.set_event_handler(None);
        session.fail_pending(&crate::api::Failure::failed("Target closed"));
        let mut state = self.state.locked();
        state.sessions.retain(|id, _| Some(id) != session.id());
        state.paused.retain(|id, _| Some(id) != session.id());
        if state.default_session.as_ref() == session.id() {
            state.drop_reason = Some("its target closed");
        }
        let children = state.sessions.iter().filter(|(_, parent)| parent.as_ref() == session.id());
        let children: Vec<_> = children.map(|(id, _)| session.connection().session(id.clone())).collect();
        drop(state);
        children.iter().for_each(|child| self.forget(child));
    }

    fn deliver(&self, call: &ClientCall, result: &str) {
        let changed = self.state.locked().filter.as_mut().and_then(|filter| filter.filter_reply(&call.method, result));
        self.answer(call, "result", changed.as_deref().unwrap_or(result));
    }

    fn refuse(&self, call: &ClientCall, code: i64, message: &str) {
        self.answer(call, "error", &json!({ "code": code, "message": message }).to_string());
    }

    fn answer(&self, call: &ClientCall, key: &str, json: &str) {
        self.post(format!("{{\"id\":{},\"{key}\":{json}", call.id), call.session_id.as_ref());
    }

    /// `message` is an object that still lacks its closing brace.
    fn post(&self, mut message: String, session: Option<&SessionId>) {
        message.extend(session.map(|id| format!(",\"sessionId\":{}", json!(id))));
        message.push('}');
        let size = u32::try_from(message.len().min(UNREAD_BYTES / 2)).unwrap_or(u32::MAX);
        match Arc::clone(&self.capacity).try_acquire_many_owned(size) {
            Ok(capacity) => drop(self.messages.send((message, capacity))),
            Err(_) => {
                // This message is lost, so the client must get no later ones.
                self.capacity.close();
                self.state.locked().drop_reason = Some("it stopped reading");
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::cdp::Connection;
    use crate::cdp::protocol::browser;
    use crate::cdp::scripted::ScriptedBrowser;

    async fn admitted() -> (RelayClient, mpsc::UnboundedReceiver<QueuedMessage>, ScriptedBrowser) {
        let (transport, mut script) = ScriptedBrowser::new();
        let (connection, mut events) = Connection::open(transport);
        tokio::spawn(async move { while events.next().await.is_some() {} });
        let browser = connection.browser_session();
        let (admitted, ()) = tokio::join!(RelayClient::admit(&browser, None, None), async {
            let call = script.next_call().await;
            script.reply(&call, json!({ "sessionId": "root" })).await;
        });
        let (client, messages) = admitted.unwrap();
        (client, messages, script)
    }

    async fn next(messages: &mut mpsc::UnboundedReceiver<QueuedMessage>) -> Value {
        serde_json::from_str(&messages.recv().await.unwrap().0).unwrap()
    }

    #[tokio::test]
    async fn an_error_without_a_session_reaches_the_client_and_not_our_call_of_that_id() {
        let (client, mut messages, script) = admitted().await;
        let ours = client.browser.send(browser::GetVersion {});
        client.forward(json::decode(r#"{"id":2,"method":"A.b"}"#).unwrap()).await;
        script.send(r#"{"id":3,"error":{"code":-32001,"message":"gone"}}"#).await;
        script.send(r#"{"id":2,"result":{"product":"ours"}}"#).await;
        assert_eq!(next(&mut messages).await, json!({ "id": 2, "error": { "code": -32001, "message": "gone" } }));
        assert_eq!(ours.await.unwrap().product, "ours");
    }

    #[tokio::test]
    async fn a_client_cannot_call_a_session_that_is_not_its_own() {
        let (client, mut messages, _script) = admitted().await;
        client.forward(json::decode(r#"{"id":1,"method":"A.b","sessionId":"ours"}"#).unwrap()).await;
        assert_eq!(next(&mut messages).await["error"]["code"], SESSION_NOT_FOUND);
    }

    #[tokio::test]
    async fn a_client_that_does_not_read_is_dropped_and_our_calls_go_on() {
        let (client, _letters, script) = admitted().await;
        let ours = client.browser.send(browser::GetVersion {});
        let event = format!(r#"{{"method":"A.b","sessionId":"root","params":{{"a":"{}"}}}}"#, "x".repeat(8 << 20));
        for _ in 0..=UNREAD_BYTES / event.len() {
            script.send(&event).await;
        }
        script.send(r#"{"id":2,"result":{}}"#).await;
        ours.await.unwrap();
        assert_eq!(client.check_health(), Some("it stopped reading"));
    }
}
