//! A tab's console messages, uncaught errors and requests. They are masked when read, so secrets learned later are
//! hidden too.

mod log;
mod logged;
pub(super) mod problems;
mod value;
mod wording;

use std::collections::VecDeque;
use std::time::SystemTime;

use self::log::Entry;
use self::logged::Logged;
use super::Tab;
use crate::api::{self, SourceLocation};
use crate::cdp::protocol::Event;
use crate::cdp::protocol::log::{EntryAdded, LogEntry, LogEntryLevel, LogEntrySource};
use crate::cdp::protocol::network::{self, RequestId};
use crate::cdp::protocol::runtime::{self, RemoteObjectSubtype};
use crate::cdp::{NetError, Session};
use crate::host::policy_checker::PolicyChecker;
use crate::mask::{self, Place};
use crate::runtime::bounded::push_bounded;
pub use log::Log;

const LONGEST_TEXT: usize = 2048;

#[derive(Clone)]
pub struct Message {
    pub r#type: &'static str,
    pub text: String,
    timestamp: String,
    location: SourceLocation,
    logged: Option<Logged>,
}

#[derive(Clone)]
pub struct PageError {
    pub message: String,
    pub name: Option<String>,
    stack: Option<String>,
    timestamp: String,
    logged: Option<Logged>,
}

#[derive(Clone)]
pub struct Request {
    id: String,
    timestamp: String,
    method: String,
    pub url: String,
    pub resource_type: String,
    status: Option<i64>,
    ok: Option<bool>,
    failure_text: Option<String>,
    /// What the browser reported. `failure_text` may have our own words instead.
    net_error: NetError,
    protocol_id: RequestId,
}

impl Entry for Message {
    const KEPT: usize = 500;

    fn is_important(&self) -> bool {
        matches!(self.r#type, "error" | "assert")
    }
}

impl Entry for PageError {
    const KEPT: usize = 200;

    fn is_important(&self) -> bool {
        true
    }
}

impl Entry for Request {
    const KEPT: usize = 500;

    fn is_important(&self) -> bool {
        let has_failed = self.failure_text.is_some() || self.status.is_some_and(|status| status >= 400);
        let is_picture = self.resource_type == "image";
        !matches!(&*self.method, "GET" | "OPTIONS") || self.resource_type == "document" || (has_failed && !is_picture)
    }
}

impl From<Message> for api::ConsoleMessage {
    fn from(Message { r#type, text, timestamp, location, .. }: Message) -> Self {
        Self { r#type: r#type.to_owned(), text, timestamp, location }
    }
}

impl From<PageError> for api::PageError {
    fn from(PageError { message, name, stack, timestamp, .. }: PageError) -> Self {
        Self { message, name, stack, timestamp }
    }
}

impl From<Request> for api::PageRequest {
    fn from(Request { id, timestamp, method, url, resource_type, status, ok, failure_text, .. }: Request) -> Self {
        Self { id, timestamp, method, url, resource_type, status, ok, failure_text }
    }
}

impl Request {
    pub fn masked(mut self) -> Self {
        mask_all([&mut self.url].into_iter().chain(&mut self.failure_text));
        self
    }
}

fn mask_all<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| mask::in_place(Place::Log, text));
}

#[derive(Default)]
pub struct Logs {
    pub messages: Log<Message>,
    pub errors: Log<PageError>,
    pub requests: Log<Request>,
    request_count: u64,
    /// Why we stopped requests that the browser has not reported yet.
    early_reasons: VecDeque<(RequestId, String)>,
}

impl Logs {
    pub(super) fn follow(&mut self, session: &Session, event: &Event, policy_checker: &PolicyChecker) {
        match event {
            Event::RuntimeConsoleAPICalled(call) => self.messages.push(console_message(session, call)),
            // A worker's messages come from its own session as well.
            Event::LogEntryAdded(EntryAdded { entry }) if entry.source != LogEntrySource::Worker => {
                self.messages.push(browser_message(entry));
            }
            Event::RuntimeExceptionThrown(thrown) => {
                self.errors.push(page_error(session, &thrown.exception_details));
            }
            Event::NetworkRequestWillBeSent(sent) => {
                // The hops of a redirect share one id.
                if let Some(response) = &sent.redirect_response {
                    self.note_response(&sent.request_id, response);
                }
                let kind = sent.r#type.unwrap_or_default().as_str();
                self.note_request(&sent.request_id, &sent.request.method, &sent.request.url, kind);
            }
            Event::NetworkResponseReceived(received) => self.note_response(&received.request_id, &received.response),
            Event::NetworkLoadingFailed(failed) => {
                self.note_failure(&failed.request_id, &failed.error_text, policy_checker)
            }
            Event::NetworkWebSocketCreated(socket) => {
                self.note_request(&socket.request_id, "GET", &socket.url, "websocket")
            }
            Event::NetworkWebSocketFrameError(failed) => {
                self.note_failure(&failed.request_id, &failed.error_message, policy_checker)
            }
            _ => {}
        }
    }

    /// Logs one of our own failures, when no call is running that could report it.
    pub(super) fn note_error(&mut self, text: &str) {
        let message = Message {
            r#type: "error",
            text: clipped(text),
            timestamp: now(),
            location: SourceLocation::default(),
            logged: None,
        };
        self.messages.push(message);
    }

    /// Gives a request that is about to fail a better reason than the browser will.
    pub(super) fn explain_failure(&mut self, id: Option<&RequestId>, reason: String) {
        let Some(id) = id else { return };
        match self.request(id) {
            Some(request) => request.failure_text = Some(reason),
            None => push_bounded(&mut self.early_reasons, (id.clone(), reason), Request::KEPT),
        }
    }

    /// Whether the server sent a body. If so, a navigation that ended with no document became a download.
    pub(super) fn was_answered_with_content(&self, id: &str) -> bool {
        let request = self.requests.entries.iter().rfind(|request| request.protocol_id.0 == id);
        request.is_some_and(|request| matches!(request.status, Some(200..=203)))
    }

    /// Whether the request is known to be a GET that succeeded.
    pub(super) fn was_plain_success(&self, id: &str) -> bool {
        let request = self.requests.entries.iter().rfind(|request| request.protocol_id.0 == id);
        request.is_some_and(|request| request.method == "GET" && request.ok == Some(true))
    }

    pub(super) fn failure_of(&self, id: &str) -> Option<(NetError, String)> {
        let request = self.requests.entries.iter().rfind(|request| request.protocol_id.0 == id)?;
        Some((request.net_error, request.failure_text.clone()?))
    }

    fn note_request(&mut self, id: &RequestId, method: &str, url: &str, kind: &str) {
        self.request_count += 1;
        let request = Request {
            id: format!("r{}", self.request_count),
            timestamp: now(),
            method: clipped(method),
            url: clipped(url),
            resource_type: kind.to_ascii_lowercase(),
            status: None,
            ok: None,
            failure_text: None,
            net_error: NetError::Other,
            protocol_id: id.clone(),
        };
        self.requests.push(request);
    }

    fn note_response(&mut self, id: &RequestId, response: &network::Response) {
        if let Some(request) = self.request(id) {
            (request.status, request.ok) = (Some(response.status), Some((200..300).contains(&response.status)));
        }
    }

    fn note_failure(&mut self, id: &RequestId, cause: &str, policy_checker: &PolicyChecker) {
        let place = self.early_reasons.iter().position(|(known, _)| known == id);
        let early = place.and_then(|place| self.early_reasons.remove(place)).map(|(_, reason)| reason);
        if let Some(request) = self.request(id) {
            (request.ok, request.net_error) = (Some(false), NetError::of(cause));
            request.failure_text = request.failure_text.take().or(early);
            request.failure_text.get_or_insert_with(|| clipped(&policy_checker.explain(cause, &request.url)));
        }
    }

    fn request(&mut self, id: &RequestId) -> Option<&mut Request> {
        self.requests.entries.iter_mut().rfind(|request| request.protocol_id == *id)
    }
}

impl Tab {
    /// Expands the objects in the messages, if the page still has them, and masks the result.
    pub async fn complete_messages(&self, messages: &mut [Message]) {
        self.complete(messages.iter_mut().filter_map(|it| Some((it.logged.as_ref()?, &mut it.text))).collect()).await;
        mask_all(messages.iter_mut().flat_map(|it| [&mut it.text, &mut it.location.url]));
    }

    /// As `complete_messages`, for thrown values that are not `Error`s.
    pub async fn complete_errors(&self, errors: &mut [PageError]) {
        self.complete(errors.iter_mut().filter_map(|it| Some((it.logged.as_ref()?, &mut it.message))).collect()).await;
        mask_all(
            errors.iter_mut().flat_map(|it| [&mut it.message].into_iter().chain(&mut it.name).chain(&mut it.stack)),
        );
    }
}

fn console_message(session: &Session, call: &runtime::ConsoleAPICalled) -> Message {
    let caller = call.stack_trace.as_ref().and_then(|stack| stack.call_frames.first());
    let location = caller.map(|frame| SourceLocation {
        url: clipped(&frame.url),
        line_number: frame.line_number,
        column_number: frame.column_number,
    });
    let (text, logged) = Logged::describe(session, &call.args, true);
    Message { r#type: call.r#type.as_str(), text, timestamp: now(), location: location.unwrap_or_default(), logged }
}

fn browser_message(entry: &LogEntry) -> Message {
    let r#type = if entry.level == LogEntryLevel::Verbose { "debug" } else { entry.level.as_str() };
    let url = clipped(entry.url.as_deref().unwrap_or_default());
    let location = SourceLocation { url, line_number: entry.line_number.unwrap_or_default(), column_number: 0 };
    Message { r#type, text: clipped(&entry.text), timestamp: now(), location, logged: None }
}

fn page_error(session: &Session, details: &runtime::ExceptionDetails) -> PageError {
    let Some(error) = details.exception.as_ref().filter(|thrown| thrown.subtype == Some(RemoteObjectSubtype::Error))
    else {
        let (message, logged) = match details.exception.as_slice() {
            [] => (clipped(&details.text), None),
            thrown => Logged::describe(session, thrown, false),
        };
        return PageError { message, name: None, stack: None, timestamp: now(), logged };
    };
    let text = error.description.as_deref().unwrap_or_default();
    let heading = text.split("\n    at ").next().unwrap_or_default();
    let (name, message) = heading.split_once(": ").unwrap_or((error.class_name.as_deref().unwrap_or("Error"), heading));
    let (name, stack) = (Some(clipped(name)), Some(clipped(text)));
    PageError { message: clipped(message), name, stack, timestamp: now(), logged: None }
}

/// A text that is cut ends in `…`.
pub fn clipped(text: &str) -> String {
    if text.chars().nth(LONGEST_TEXT).is_none() { text.into() } else { mask::start(text, LONGEST_TEXT - 1) + "…" }
}

pub(super) fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}
