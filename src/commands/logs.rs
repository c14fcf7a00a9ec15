//! Commands that show what a page logged and fetched.

use super::{Output, Reach, Simple, listing};
use crate::api::{Console, Errors, LogLosses, PageError, PageRequest, PageResponse, Requests, ResponseBody};
use crate::text::quote::one_line;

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
        let text = listing(&reply.errors, "No page errors.", |PageError { timestamp, name, message, .. }| {
            let name = name.as_ref().map(|name| format!("{name}: ")).unwrap_or_default();
            one_line(&format!("{timestamp} {name}{message}"))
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

fn losses(LogLosses { dropped, cleared }: &LogLosses) -> Option<String> {
    let dropped = (*dropped > 0).then(|| format!("the log was full, and dropped {dropped} of its older entries"));
    let cleared = (*cleared > 0).then(|| format!("--clear also discarded {cleared} not shown here"));
    dropped.into_iter().chain(cleared).reduce(|first, second| format!("{first}; {second}"))
}

fn with_losses(text: String, lost: &LogLosses) -> Output {
    Output::new(text + &losses(lost).map(|losses| format!("\n({losses})")).unwrap_or_default())
}

fn request_line(PageRequest { timestamp, method, status, ok, url, failure_text, .. }: &PageRequest) -> String {
    let status = status.map(|status| format!(" {status}")).unwrap_or_default();
    let outcome = ok.map_or("", |ok| if ok { " ok" } else { " fail" });
    let failure = failure_text.as_ref().map(|text| format!(" ({text})")).unwrap_or_default();
    one_line(&format!("{timestamp} {method}{status}{outcome} {url}{failure}"))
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
