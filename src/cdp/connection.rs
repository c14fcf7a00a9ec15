//! Calls to a browser, and the replies that they wait for.

use std::collections::HashMap;
use std::marker::PhantomData;
use std::ops::Range;
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll};

use serde::Serialize;
use tokio::sync::{mpsc, oneshot};

use super::errors::classify;
use super::protocol::Event;
use super::protocol::target::SessionId;
use super::{Command, Events, Transport, slots};
use crate::api::{Failure, Result, Step};
use crate::formats::framing::json;
use crate::runtime::sync::Locked;

pub(super) enum Outcome {
    /// The whole message and the range of its result, so that a large reply is not copied.
    Reply {
        message: String,
        result: Range<usize>,
    },
    Refused {
        code: i64,
        message: String,
    },
    Failed(Failure),
}

impl Outcome {
    fn decode<C: Command>(self) -> Result<C::Reply> {
        match self {
            Self::Reply { message, result } => json::decode_with(&message[result], slots::parse)
                .map_err(|cause| Failure::failed(format!("could not read the reply to {}: {cause}", C::METHOD))),
            Self::Refused { code, message } => Err(classify(C::METHOD, code, message)),
            Self::Failed(error) => Err(error),
        }
    }
}

struct Call {
    session: Option<SessionId>,
    deliver: Deliver,
}

type Deliver = Box<dyn FnOnce(Outcome) + Send>;

/// Takes an event's session, method and undecoded parameters.
type EventHandler = Arc<dyn Fn(&Session, &str, &str) + Send + Sync>;

struct Calls {
    /// `None` once the connection is closed.
    outgoing: Option<mpsc::Sender<String>>,
    last_id: i32,
    waiting: HashMap<i32, Call>,
    event_handlers: HashMap<SessionId, EventHandler>,
}

impl Calls {
    fn write(&self, message: String) -> Result<()> {
        self.outgoing.as_ref().ok_or_else(disconnected)?.try_send(message).map_err(|error| match error {
            mpsc::error::TrySendError::Closed(_) => disconnected(),
            mpsc::error::TrySendError::Full(_) => Failure::failed("the browser is not responding")
                .suggest(Step::StopBrowser, "ends it, and then try again"),
        })
    }
}

#[derive(Clone)]
pub struct Connection(Arc<Mutex<Calls>>);

impl Connection {
    /// No call is answered unless `Events::next` is being awaited.
    pub fn open(transport: Transport) -> (Self, Events) {
        let calls = Calls {
            outgoing: Some(transport.outgoing),
            last_id: 0,
            waiting: HashMap::new(),
            event_handlers: HashMap::new(),
        };
        let connection = Self(Arc::new(Mutex::new(calls)));
        (connection.clone(), Events::new(connection, transport.incoming))
    }

    pub fn browser_session(&self) -> Session {
        Session { connection: self.clone(), id: None }
    }

    pub fn session(&self, id: SessionId) -> Session {
        Session { connection: self.clone(), id: Some(id) }
    }

    /// Fails every call, now and later, and closes the transport once what was sent has been written.
    pub fn close(&self) {
        let mut calls = self.0.locked();
        calls.outgoing = None;
        calls.waiting.clear();
        calls.event_handlers.clear();
    }

    pub(super) fn event_handler(&self, session: &SessionId) -> Option<EventHandler> {
        self.0.locked().event_handlers.get(session).cloned()
    }

    /// A reply that nobody waits for any more is dropped.
    pub(super) fn deliver_reply(&self, id: i32, outcome: Outcome) {
        let call = self.0.locked().waiting.remove(&id);
        if let Some(call) = call {
            (call.deliver)(outcome);
        }
    }
}

/// The browser itself, or one target in it.
#[derive(Clone)]
pub struct Session {
    connection: Connection,
    id: Option<SessionId>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Request<'a, C> {
    id: i32,
    method: &'a str,
    params: &'a C,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a SessionId>,
}

impl Session {
    pub fn id(&self) -> Option<&SessionId> {
        self.id.as_ref()
    }

    pub fn connection(&self) -> &Connection {
        &self.connection
    }

    /// Queues the call at once, so calls that are made before awaiting any are pipelined, in order.
    pub fn send<C: Command>(&self, command: C) -> Pending<C> {
        let (sender, outcome) = oneshot::channel();
        let id = self.queue(C::METHOD, &command, Box::new(move |outcome| drop(sender.send(outcome))));
        Pending { connection: self.connection.clone(), id, outcome, command: PhantomData }
    }

    /// Passes a successful reply to `handle` before any later event is handled.
    pub fn on_reply<C: Command>(&self, command: C, handle: impl FnOnce(C::Reply) + Send + 'static) {
        self.queue(C::METHOD, &command, Box::new(|outcome| drop(outcome.decode::<C>().map(handle))));
    }

    /// Passes this session's events to `handle` instead of `Events::next`, in order with other sessions' events.
    pub fn on_events(&self, handle: impl Fn(Event) + Send + Sync + 'static) {
        self.set_event_handler(Some(Arc::new(move |_, method, params| {
            if let Ok(Some(event)) = json::decode_with(params, |params| Event::decode(method, params)) {
                handle(event);
            }
        })));
    }

    /// Undoes `on_events`.
    pub fn stop_events(&self) {
        self.set_event_handler(None);
    }

    /// Sets or removes the handler that gets this session's events undecoded.
    pub(super) fn set_event_handler(&self, event_handler: Option<EventHandler>) {
        let Some(id) = self.id.clone() else { return };
        let event_handlers = &mut self.connection.0.locked().event_handlers;
        match event_handler {
            Some(event_handler) => event_handlers.insert(id, event_handler),
            None => event_handlers.remove(&id),
        };
    }

    pub(super) fn queue(&self, method: &str, params: &impl Serialize, deliver: Deliver) -> i32 {
        let mut calls = self.connection.0.locked();
        // Chromium takes only 32-bit ids.
        let id = calls.last_id.checked_add(1).unwrap_or(1);
        calls.last_id = id;
        let request = serde_json::to_string(&Request { id, method, params, session_id: self.id() });
        match request.map_err(Failure::while_trying("encode a call")).and_then(|text| calls.write(text)) {
            Ok(()) => drop(calls.waiting.insert(id, Call { session: self.id.clone(), deliver })),
            Err(error) => deliver(Outcome::Failed(error)),
        }
        id
    }

    /// Sends a call and ignores its reply.
    pub fn post<C: Command>(&self, command: C) {
        drop(self.send(command));
    }

    /// The browser never answers calls that were under way when their target detached or crashed.
    pub fn fail_pending(&self, error: &Failure) {
        for (_, call) in self.connection.0.locked().waiting.extract_if(|_, call| call.session == self.id) {
            (call.deliver)(Outcome::Failed(error.clone()));
        }
    }
}

impl PartialEq for Session {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// A call that was sent. Dropping it discards the reply, but does not cancel the call.
#[must_use = "use `post` for a call whose outcome does not matter"]
pub struct Pending<C> {
    connection: Connection,
    id: i32,
    outcome: oneshot::Receiver<Outcome>,
    command: PhantomData<fn() -> C>,
}

impl<C: Command> Future for Pending<C> {
    type Output = Result<C::Reply>;

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        Pin::new(&mut self.outcome).poll(cx).map(|outcome| outcome.map_err(|_| disconnected())?.decode::<C>())
    }
}

impl<C> Drop for Pending<C> {
    fn drop(&mut self) {
        self.connection.0.locked().waiting.remove(&self.id);
    }
}

pub fn disconnected() -> Failure {
    Failure::tab_gone("the browser closed or crashed, or the connection to it was lost").advice("open the page again")
}
