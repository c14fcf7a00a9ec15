//! Commands that show what a page logged and fetched.

use super::{Output, Reach, Simple, listing};
use crate::api::fields::Fields;
use crate::api::{
    Console, Errors, LogLosses, PageError, PageRequest, PageResponse, ReadRequest, RequestDetail, Requests,
    ResponseBody,
};
use crate::text::quote::{inert, one_line};

/// The starts of the names of headers that the browser or the connection sets, and that explain no failure.
const ROUTINE_HEADERS: [&str; 7] =
    ["accept-encoding", "connection", "keep-alive", "priority", "sec-ch-", "transfer-encoding", "user-agent"];

impl Simple for Console {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        // The text has to stay JSON, so the losses go to stderr.
        Output::of_data(&reply.messages).warning(losses(&reply.losses))
    }
}

impl Simple for Errors {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        let text =
            listing(&reply.errors, "No page errors.", |PageError { timestamp, name, message, location, .. }| {
                let name = name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
                let place = location.as_ref().map(|place| format!(" (at {place})")).unwrap_or_default();
                one_line(&format!("{timestamp} {name}{message}{place}"))
            });
        with_losses(text, &reply.losses)
    }
}

impl Simple for Requests {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        with_losses(listing(&reply.requests, "No requests recorded.", request_line), &reply.losses)
    }
}

pub fn losses(LogLosses { dropped, cleared, .. }: &LogLosses) -> Option<String> {
    let dropped = (*dropped > 0).then(|| format!("the log was full, and dropped {dropped} of its older entries"));
    let cleared = (*cleared > 0).then(|| format!("--clear also discarded {cleared} not shown here"));
    dropped.into_iter().chain(cleared).reduce(|first, second| format!("{first}; {second}"))
}

fn with_losses(text: String, lost: &LogLosses) -> Output {
    Output::new(text + &losses(lost).map(|losses| format!("\n({losses})")).unwrap_or_default())
}

fn request_line(
    PageRequest { timestamp, method, status, ok, url, failure_text, id, mocked, .. }: &PageRequest,
) -> String {
    let outcome = match ok {
        Some(true) => " ok",
        Some(false) if matches!(status, Some(301..=303 | 307 | 308)) && failure_text.is_none() => " redirect",
        Some(false) => " fail",
        None => "",
    };
    let status = status.map(|status| format!(" {status}")).unwrap_or_default();
    let failure = failure_text.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
    let mocked = if *mocked { ", mocked" } else { "" };
    one_line(&format!("{timestamp} {method}{status}{outcome} {url}{failure} [{id}{mocked}]"))
}

impl Simple for ReadRequest {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(request_in_detail(&reply.rest))
    }
}

/// Whatever a page or a server wrote over several lines is indented, so that none of it can pass for a heading.
pub fn request_in_detail(detail: &RequestDetail) -> String {
    let RequestDetail { request, status_text, timing, notes, .. } = detail;
    let mut outcome = Vec::from_iter(
        request
            .status
            .map(|status| format!("{status} {}", status_text.as_deref().unwrap_or_default()).trim_end().to_owned()),
    );
    outcome.extend(request.failure_text.as_ref().map(|why| format!("failed: {why}")));
    outcome.extend(outcome.is_empty().then(|| "no answer yet".to_owned()));
    outcome.extend(request.mocked.then(|| "mocked".to_owned()));
    outcome.extend(timing.waited_ms.map(|ms| format!("answered after {ms} ms")));
    outcome.extend(timing.total_ms.map(|ms| format!("ended after {ms} ms")));
    let first = format!("{} {} {} ({})", request.id, request.method, request.url, request.resource_type);
    let notes = notes.iter().map(|note| format!("note: {note}"));
    let mut lines: Vec<String> =
        [first, outcome.join(", ")].into_iter().chain(notes).map(|it| inert(&it).into()).collect();
    // What was said comes before the headers, where a cut loses least.
    for (heading, text) in [
        ("payload", detail.payload.clone().unwrap_or_default()),
        ("body", detail.body.clone().unwrap_or_default()),
        ("request headers", header_lines(&detail.request_headers)),
        ("response headers", header_lines(&detail.response_headers)),
    ] {
        lines.extend((!text.is_empty()).then(|| format!("{heading}:")));
        lines.extend(text.lines().map(|line| format!("  {}", inert(&line.replace('\t', "  ")))));
    }
    lines.join("\n")
}

fn header_lines(headers: &Fields) -> String {
    let mut lines = String::new();
    for (name, values) in headers.iter().filter(|(name, _)| !ROUTINE_HEADERS.iter().any(|it| name.starts_with(it))) {
        values.as_str().unwrap_or_default().split('\n').for_each(|value| lines.extend([name, ": ", value, "\n"]));
    }
    lines
}

impl Simple for ResponseBody {
    const REACH: Reach = Reach::Tab;

    fn output(&self, reply: Self::Reply) -> Output {
        let PageResponse { body, base64, truncated, .. } = reply.rest.response;
        let cut = truncated.then_some("the body was truncated; raise --max-chars");
        let binary = base64.map(|_| "the body is not text; --json gives its bytes as base64");
        Output { is_data: true, ..Output::new(body).warning(cut.into_iter().chain(binary)) }
    }
}
