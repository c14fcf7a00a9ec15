//! A tab's console messages, uncaught errors and requests. Each log drops its oldest entries.

use std::collections::VecDeque;
use std::time::SystemTime;

use serde::Serialize;
use url::Url;

use crate::cdp::protocol::network::{self, RequestId};
use crate::cdp::protocol::runtime::{self, RemoteObject, RemoteObjectSubtype};
use crate::cdp::protocol::{Event, log};
use crate::host::gate::Gate;

const MESSAGES_KEPT: usize = 500;
const ERRORS_KEPT: usize = 200;
const REQUESTS_KEPT: usize = 500;
const LONGEST_TEXT: usize = 2048;

#[derive(Clone, Serialize)]
pub struct Message {
    pub r#type: &'static str,
    pub text: String,
    timestamp: String,
    location: Location,
}

#[derive(Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Location {
    url: String,
    line_number: i64,
    column_number: i64,
}

#[derive(Clone, Serialize)]
pub struct PageError {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    stack: Option<String>,
    timestamp: String,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    id: String,
    timestamp: String,
    method: String,
    pub url: String,
    pub resource_type: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    ok: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    failure_text: Option<String>,
    #[serde(skip)]
    protocol_id: RequestId,
}

#[derive(Default)]
pub struct Logs {
    pub messages: VecDeque<Message>,
    pub errors: VecDeque<PageError>,
    pub requests: VecDeque<Request>,
    request_count: u64,
}

impl Logs {
    pub(super) fn follow(&mut self, event: &Event, gate: &Gate) {
        match event {
            Event::RuntimeConsoleAPICalled(call) => {
                push_bounded(&mut self.messages, console_message(call), MESSAGES_KEPT)
            }
            // A worker's messages come from its own session as well.
            Event::LogEntryAdded(log::EntryAdded { entry }) if entry.source != log::LogEntrySource::Worker => {
                push_bounded(&mut self.messages, browser_message(entry), MESSAGES_KEPT);
            }
            Event::RuntimeExceptionThrown(thrown) => {
                push_bounded(&mut self.errors, page_error(&thrown.exception_details), ERRORS_KEPT);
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
            Event::NetworkLoadingFailed(failed) => self.note_failure(&failed.request_id, &failed.error_text, gate),
            Event::NetworkWebSocketCreated(socket) => {
                self.note_request(&socket.request_id, "GET", &socket.url, "websocket")
            }
            Event::NetworkWebSocketFrameError(failed) => {
                self.note_failure(&failed.request_id, &failed.error_message, gate)
            }
            _ => {}
        }
    }

    /// For a failure of ours that no request is left to report.
    pub(super) fn note_error(&mut self, text: &str) {
        let message = Message { r#type: "error", text: clipped(text), timestamp: now(), location: Location::default() };
        push_bounded(&mut self.messages, message, MESSAGES_KEPT);
    }

    /// Gives a request that is about to fail a better reason than the browser will.
    pub(super) fn explain_failure(&mut self, id: Option<&RequestId>, reason: String) {
        if let Some(request) = id.and_then(|id| self.request(id)) {
            request.failure_text = Some(reason);
        }
    }

    /// A navigation that ends with no document, though its server sent something, became a download.
    pub(super) fn was_answered_with_content(&self, id: &str) -> bool {
        let request = self.requests.iter().rfind(|request| request.protocol_id.0 == id);
        request.is_some_and(|request| matches!(request.status, Some(200..=203)))
    }

    pub(super) fn failure_of(&self, id: &str) -> Option<String> {
        self.requests.iter().rfind(|request| request.protocol_id.0 == id)?.failure_text.clone()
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
            protocol_id: id.clone(),
        };
        push_bounded(&mut self.requests, request, REQUESTS_KEPT);
    }

    fn note_response(&mut self, id: &RequestId, response: &network::Response) {
        if let Some(request) = self.request(id) {
            (request.status, request.ok) = (Some(response.status), Some((200..300).contains(&response.status)));
        }
    }

    fn note_failure(&mut self, id: &RequestId, cause: &str, gate: &Gate) {
        if let Some(request) = self.request(id) {
            request.ok = Some(false);
            request.failure_text.get_or_insert_with(|| clipped(&true_cause(cause, &request.url, gate)));
        }
    }

    fn request(&mut self, id: &RequestId) -> Option<&mut Request> {
        self.requests.iter_mut().rfind(|request| request.protocol_id == *id)
    }
}

/// Behind our proxy the browser reports every failure to connect alike; the gate knows which it was.
pub fn true_cause(reported: &str, url: &str, gate: &Gate) -> String {
    let from_gate = || gate.refusal_for(Url::parse(url).ok()?.host_str()?);
    reported.contains("ERR_SOCKS_CONNECTION").then(from_gate).flatten().unwrap_or_else(|| reported.to_owned())
}

fn console_message(call: &runtime::ConsoleAPICalled) -> Message {
    let caller = call.stack_trace.as_ref().and_then(|stack| stack.call_frames.first());
    let location = caller.map(|frame| Location {
        url: clipped(&frame.url),
        line_number: frame.line_number,
        column_number: frame.column_number,
    });
    let text = call.args.iter().map(describe).collect::<Vec<_>>().join(" ");
    Message {
        r#type: call.r#type.as_str(),
        text: clipped(&text),
        timestamp: now(),
        location: location.unwrap_or_default(),
    }
}

fn browser_message(entry: &log::LogEntry) -> Message {
    let r#type = if entry.level == log::LogEntryLevel::Verbose { "debug" } else { entry.level.as_str() };
    let url = clipped(entry.url.as_deref().unwrap_or_default());
    let location = Location { url, line_number: entry.line_number.unwrap_or_default(), column_number: 0 };
    Message { r#type, text: clipped(&entry.text), timestamp: now(), location }
}

fn page_error(details: &runtime::ExceptionDetails) -> PageError {
    let text = details.exception.as_ref().map_or_else(|| details.text.clone(), describe);
    let Some(error) = details.exception.as_ref().filter(|thrown| thrown.subtype == Some(RemoteObjectSubtype::Error))
    else {
        return PageError { message: clipped(&text), name: None, stack: None, timestamp: now() };
    };
    let heading = text.split("\n    at ").next().unwrap_or_default();
    let (name, message) = heading.split_once(": ").unwrap_or((error.class_name.as_deref().unwrap_or("Error"), heading));
    PageError { message: clipped(message), name: Some(clipped(name)), stack: Some(clipped(&text)), timestamp: now() }
}

/// A value as a console would show it, one level deep.
fn describe(object: &RemoteObject) -> String {
    if let Some(value) = &object.value {
        return value.as_str().map_or_else(|| value.to_string(), clipped);
    }
    let is_array = object.subtype == Some(RemoteObjectSubtype::Array);
    if let Some(preview) = object.preview.as_ref().filter(|_| is_array || object.subtype.is_none()) {
        let mut items: Vec<_> = preview
            .properties
            .iter()
            .map(|property| {
                let value = property.value.as_deref().unwrap_or_default();
                if is_array { value.to_owned() } else { format!("{}: {value}", property.name) }
            })
            .collect();
        items.extend(preview.overflow.then(|| "…".to_owned()));
        return if is_array { format!("[{}]", items.join(", ")) } else { format!("{{{}}}", items.join(", ")) };
    }
    let is_null = object.subtype == Some(RemoteObjectSubtype::Null);
    clipped(object.description.as_deref().unwrap_or(if is_null { "null" } else { "undefined" }))
}

pub(super) fn push_bounded<T>(log: &mut VecDeque<T>, entry: T, most: usize) {
    if log.len() == most {
        log.pop_front();
    }
    log.push_back(entry);
}

pub fn clipped(text: &str) -> String {
    text.chars().take(LONGEST_TEXT).collect()
}

pub(super) fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}
