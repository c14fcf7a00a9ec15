//! A tab's console messages, uncaught errors and requests. They are masked when read, so secrets learned later are
//! hidden too.

mod detail;
mod exchange;
mod log;
mod logged;
pub(super) mod problems;
mod requests;
mod source_maps;
mod value;
mod wording;

use std::sync::Arc;
use std::time::SystemTime;

use self::log::Entry;
use self::logged::Logged;
use self::requests::Requests;
use self::source_maps::{Origin, Wanted};
use super::Tab;
use crate::api::{self, SourceLocation};
use crate::cdp::protocol::Event;
use crate::cdp::protocol::log::{EntryAdded, LogEntry, LogEntryLevel, LogEntrySource};
use crate::cdp::protocol::network::RequestId;
use crate::cdp::protocol::runtime::{self, RemoteObjectSubtype};
use crate::cdp::{NetError, Session};
use crate::host::policy_checker::PolicyChecker;
use crate::mask::{self, Place};
use crate::text::stack;
pub use log::Log;

const LONGEST_TEXT: usize = 2048;

#[derive(Clone)]
pub struct Message {
    pub r#type: &'static str,
    pub text: String,
    timestamp: String,
    location: SourceLocation,
    logged: Option<Logged>,
    /// Which of the tab's pages it came from.
    pub page: u64,
    /// `None` unless a script wrote it.
    origin: Option<Arc<Origin>>,
}

#[derive(Clone)]
pub struct PageError {
    pub message: String,
    pub name: Option<String>,
    stack: String,
    timestamp: String,
    /// Where it was thrown, for one that has no stack.
    location: Option<SourceLocation>,
    logged: Option<Logged>,
    origin: Arc<Origin>,
}

impl PageError {
    pub fn page(&self) -> u64 {
        self.origin.page
    }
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

impl From<Message> for api::ConsoleMessage {
    fn from(Message { r#type, text, timestamp, location, .. }: Message) -> Self {
        Self { r#type: r#type.to_owned(), text, timestamp, location }
    }
}

impl From<PageError> for api::PageError {
    fn from(PageError { message, name, stack, timestamp, location, .. }: PageError) -> Self {
        let location = stack::own_calls(&stack).into_iter().next().map(|call| call.place).or(location);
        Self { message, name, stack: Some(stack).filter(|stack| !stack.is_empty()), timestamp, location }
    }
}

fn mask_all<'a>(texts: impl IntoIterator<Item = &'a mut String>) {
    texts.into_iter().for_each(|text| mask::in_place(Place::Log, text));
}

#[derive(Default)]
pub struct Logs {
    pub messages: Log<Message>,
    pub errors: Log<PageError>,
    pub requests: Requests,
    /// Counts the documents of the main frame.
    pub page: u64,
}

impl Logs {
    pub(super) fn follow(&mut self, session: &Session, event: &Event, policy_checker: &PolicyChecker) {
        match event {
            Event::RuntimeConsoleAPICalled(call) => self.messages.push(console_message(session, call, self.page)),
            // A worker's messages come from its own session as well.
            Event::LogEntryAdded(EntryAdded { entry }) if entry.source != LogEntrySource::Worker => {
                self.messages.push(browser_message(entry, self.page));
            }
            Event::RuntimeExceptionThrown(thrown) => {
                self.errors.push(page_error(session, &thrown.exception_details, self.page));
            }
            Event::PageFrameNavigated(navigated) if navigated.frame.parent_id.is_none() => self.page += 1,
            _ => self.requests.follow(session, event, policy_checker),
        }
    }

    /// Logs one of our own failures, when no call is running that could report it.
    pub fn note_error(&mut self, text: &str) {
        self.messages.push(Message::plain("error", clipped(text), SourceLocation::default(), self.page));
    }

    /// Gives a request that is about to fail a better reason than the browser will.
    pub fn explain_failure(&mut self, id: Option<&RequestId>, reason: String) {
        if let Some(id) = id {
            self.requests.explain_failure(id, reason);
        }
    }

    /// Whether the server sent a body. If so, a navigation that ended with no document became a download.
    pub(super) fn was_answered_with_content(&self, id: &str) -> bool {
        self.requests.find(id).is_some_and(|request| matches!(request.listed.status, Some(200..=203)))
    }

    /// Whether the request is known to be a GET that succeeded.
    pub(super) fn was_plain_success(&self, id: &str) -> bool {
        self.requests.find(id).is_some_and(|request| request.listed.method == "GET" && request.listed.ok == Some(true))
    }

    pub(super) fn failure_of(&self, id: &str) -> Option<(NetError, String)> {
        self.requests.failure_of(id)
    }
}

impl Tab {
    /// Expands the objects in the messages and maps their places, if the page still has them, and masks the result.
    pub async fn complete_messages(&self, messages: &mut [Message]) {
        let wanted = |it: &Message| Some(Wanted::new(it.origin.as_ref()?, Some(&it.location), &it.text));
        let mapping = self.map_places(messages.iter().filter_map(wanted).collect());
        let objects = messages.iter_mut().filter_map(|it| Some((it.logged.as_ref()?, &mut it.text))).collect();
        tokio::join!(self.complete(objects), mapping);
        for Message { origin, location, text, .. } in messages {
            origin.as_ref().inspect(|origin| origin.apply(Some(location), text));
            mask_all([text, &mut location.url]);
        }
    }

    /// As `complete_messages`. Only thrown values that are not `Error`s are expanded.
    pub async fn complete_errors(&self, errors: &mut [PageError]) {
        let wanted = |it: &PageError| Wanted::new(&it.origin, it.location.as_ref(), &it.stack);
        let mapping = self.map_places(errors.iter().map(wanted).collect());
        let objects = errors.iter_mut().filter_map(|it| Some((it.logged.as_ref()?, &mut it.message))).collect();
        tokio::join!(self.complete(objects), mapping);
        for PageError { origin, location, message, name, stack, .. } in errors {
            origin.apply(location.as_mut(), stack);
            mask_all([message, stack].into_iter().chain(name).chain(location.as_mut().map(|it| &mut it.url)));
        }
    }
}

impl Message {
    fn plain(r#type: &'static str, text: String, location: SourceLocation, page: u64) -> Self {
        Self { r#type, text, timestamp: now(), location, logged: None, page, origin: None }
    }
}

fn place(url: &str, line_number: i64, column_number: i64) -> SourceLocation {
    SourceLocation { url: clipped(url), line_number, column_number }
}

fn top_of(stack: Option<&runtime::StackTrace>) -> Option<SourceLocation> {
    stack?.call_frames.first().map(|call| place(&call.url, call.line_number, call.column_number))
}

fn console_message(session: &Session, call: &runtime::ConsoleAPICalled, page: u64) -> Message {
    let ((text, logged), stack) = (Logged::describe(session, &call.args, true), call.stack_trace.as_ref());
    let message = Message::plain(call.r#type.as_str(), text, top_of(stack).unwrap_or_default(), page);
    Message { logged, origin: Some(Origin::new(session, page, stack)), ..message }
}

fn browser_message(entry: &LogEntry, page: u64) -> Message {
    let r#type = if entry.level == LogEntryLevel::Verbose { "debug" } else { entry.level.as_str() };
    let location = place(entry.url.as_deref().unwrap_or_default(), entry.line_number.unwrap_or_default(), 0);
    Message::plain(r#type, clipped(&entry.text), location, page)
}

fn page_error(session: &Session, details: &runtime::ExceptionDetails, page: u64) -> PageError {
    let script = || details.url.as_ref().map(|url| place(url, details.line_number, details.column_number));
    let location = top_of(details.stack_trace.as_ref()).or_else(script).filter(|place| !place.url.is_empty());
    let origin = Origin::new(session, page, details.stack_trace.as_ref());
    let (message, name, stack, logged) = Default::default();
    let bare = PageError { message, name, stack, timestamp: now(), location, logged, origin };
    let Some(error) = details.exception.as_ref().filter(|thrown| thrown.subtype == Some(RemoteObjectSubtype::Error))
    else {
        let (message, logged) = match details.exception.as_slice() {
            [] => (clipped(&details.text), None),
            thrown => Logged::describe(session, thrown, false),
        };
        return PageError { message, logged, ..bare };
    };
    let text = error.description.as_deref().unwrap_or_default();
    let heading = stack::heading(text);
    let (name, message) = heading.split_once(": ").unwrap_or((error.class_name.as_deref().unwrap_or("Error"), heading));
    PageError { message: clipped(message), name: Some(clipped(name)), stack: clipped(text), ..bare }
}

/// A text that is cut ends in `…`.
pub fn clipped(text: &str) -> String {
    if text.chars().nth(LONGEST_TEXT).is_none() { text.into() } else { mask::start(text, LONGEST_TEXT - 1) + "…" }
}

pub(super) fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}
