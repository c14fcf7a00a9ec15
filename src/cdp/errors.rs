//! The one place where Chromium's error messages are matched by their text.
//!
//! Chromium gives most errors the same code, so only the text tells them apart. Other code branches on what these
//! functions return.

use super::protocol::runtime::ExceptionDetails;
use crate::api::failure::Facts;
use crate::api::{Failure, FailureKind};

pub(super) const SESSION_NOT_FOUND: i64 = -32001;
/// Our extension's code for a call that `chrome.debugger` cannot make. The message gives the reason.
const UNSUPPORTED_BY_EXTENSION: i64 = -32501;
const NO_SUCH_CONTEXT: &str = "uniqueContextId not found";

/// A part of a protocol error's message, and what it means.
const PROTOCOL_ERRORS: [(&str, FailureKind); 7] = [
    ("Execution context was destroyed", FailureKind::DocumentGone),
    ("Cannot find context with specified id", FailureKind::DocumentGone),
    ("Cannot find default execution context", FailureKind::DocumentGone),
    ("Inspected target navigated or closed", FailureKind::DocumentGone),
    ("Not attached to an active page", FailureKind::DocumentGone),
    ("No frame for given id found", FailureKind::DocumentGone),
    // Another tab in the same process has set the time zone or the locale.
    ("already in effect", FailureKind::SettingInUse),
];

/// The failure for a call that the browser refused.
pub(super) fn classify(method: &'static str, code: i64, message: String) -> Failure {
    let kind = PROTOCOL_ERRORS.iter().find(|(text, _)| message.contains(text)).map(|(_, kind)| *kind);
    match (code, kind) {
        _ if message.contains(NO_SUCH_CONTEXT) => Failure::document_gone().with_facts(Facts::NeverRan),
        (SESSION_NOT_FOUND, _) | (_, Some(FailureKind::DocumentGone)) => Failure::document_gone(),
        (_, Some(kind)) => Failure::new(kind, message),
        (UNSUPPORTED_BY_EXTENSION, None) => Failure::unsupported(message),
        (_, None) => Failure::new(FailureKind::Protocol, format!("the browser refused {method}: {message}"))
            .with_facts(Facts::BrowserMessage(message)),
    }
}

/// Why a request failed, as far as we treat the reasons differently.
#[derive(Clone, Copy, PartialEq)]
pub enum NetError {
    /// The server did answer: with an error status and no body, or by asking for a password.
    HttpStatus,
    Aborted,
    CacheMiss,
    Offline,
    BlockedByClient,
    BlockedByAdministrator,
    UntrustedCertificate,
    CertificateOfAnotherHost,
    Other,
}

impl NetError {
    /// `error_text` must be the browser's own, with nothing added.
    pub fn of(error_text: &str) -> Self {
        match error_text {
            "net::ERR_HTTP_RESPONSE_CODE_FAILURE" | "net::ERR_INVALID_AUTH_CREDENTIALS" => Self::HttpStatus,
            "net::ERR_ABORTED" => Self::Aborted,
            "net::ERR_CACHE_MISS" => Self::CacheMiss,
            "net::ERR_INTERNET_DISCONNECTED" => Self::Offline,
            "net::ERR_BLOCKED_BY_CLIENT" => Self::BlockedByClient,
            "net::ERR_BLOCKED_BY_ADMINISTRATOR" => Self::BlockedByAdministrator,
            "net::ERR_CERT_AUTHORITY_INVALID" => Self::UntrustedCertificate,
            "net::ERR_CERT_COMMON_NAME_INVALID" => Self::CertificateOfAnotherHost,
            _ => Self::Other,
        }
    }
}

/// Whether this is what the browser reports when a proxy gives up: at its handshake, or after the first bytes.
pub fn may_be_closed_by_proxy(error_text: &str) -> bool {
    const NAMES: [&str; 6] = [
        "ERR_SOCKS_CONNECTION",
        "ERR_UNEXPECTED_PROXY_AUTH",
        "ERR_CONNECTION_CLOSED",
        "ERR_CONNECTION_RESET",
        "ERR_EMPTY_RESPONSE",
        "ERR_SOCKET_NOT_CONNECTED",
    ];
    NAMES.iter().any(|name| error_text.contains(name))
}

/// Whether a call about a paused request failed because that request, or the browser, has gone.
pub fn says_request_is_gone(failure: &Failure) -> bool {
    failure.kind != FailureKind::Protocol || failure.browser_message().contains("Invalid InterceptionId")
}

/// Whether the exception is that of a rejected promise.
pub fn is_rejection(exception: &ExceptionDetails) -> bool {
    exception.text.contains("(in promise)")
}

/// Whether the debugging port refused a request because its `Host` is neither an IP address nor `localhost`.
pub(super) fn is_host_refusal(status: u16, body: &[u8]) -> bool {
    status == 500 && body.starts_with(b"Host header")
}
