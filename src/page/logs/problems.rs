//! Failed requests and uncaught exceptions that are worth reporting: the page's own, unless they recur on a timer.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use tokio::time::Instant;
use url::Url;

use super::requests::why_blocked;
use super::{Logs, PageError, clipped};
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::{Request, RequestId, RequestWillBeSent, ResourceType};
use crate::cdp::protocol::runtime::ExceptionDetails;
use crate::host::policy_checker::PolicyChecker;
use crate::page::Frame;
use crate::page::tab::frames::Frames;
use crate::runtime::bounded::push_bounded;

const PROBLEMS_KEPT: usize = 64;
const REQUESTS_TRACKED: usize = 256;
const MOST_RECURRENCES: usize = 256;
const MOST_CODE_HOSTS: usize = 16;
/// How far a timer may drift, in addition to a quarter of its period.
const JITTER: Duration = Duration::from_millis(200);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Problem {
    /// `place` is the path, after the origin if that is not the page's. A query may hold secrets, and is left out.
    Request {
        method: String,
        place: String,
        outcome: String,
    },
    Exception(String),
    /// A request that a route matched and was not allowed to answer, and what became of it.
    WithheldMock(String),
}

/// What the tab knows when an event arrives.
pub struct EventContext<'a> {
    pub frames: &'a Frames,
    /// The event has already been added to them.
    pub logs: &'a Logs,
    pub policy_checker: &'a PolicyChecker,
    /// Whether an operation is under way.
    pub in_operation: bool,
}

#[derive(Clone, Copy)]
struct Moment {
    time: Instant,
    in_operation: bool,
}

struct Sent {
    id: RequestId,
    method: String,
    place: String,
    url: String,
    began: Moment,
}

/// Identifies a problem, so that a later event can withdraw it.
#[derive(PartialEq)]
enum Subject {
    /// Withdrawn if the same request succeeds later, for example after the page has renewed a token.
    Request { method: String, url: String },
    /// Withdrawn if the rejected promise gets a handler later.
    Exception(i64),
    /// Never withdrawn.
    WithheldMock,
}

/// How a problem has recurred with no operation to cause it.
struct Recurrence {
    last: Instant,
    period: Option<Duration>,
}

#[derive(Default)]
pub struct Problems {
    unanswered: VecDeque<Sent>,
    recent: VecDeque<(Instant, Subject, Problem)>,
    recurrences: HashMap<Problem, Recurrence>,
    /// Other hosts that serve the page's own code. Modules and bundles are fetched with CORS; trackers and adverts
    /// seldom are.
    code_hosts: VecDeque<String>,
    /// The frame that the latest action was aimed at, as it was then. It counts as the page's own, whatever its site.
    pub aimed_frame: Option<Frame>,
}

impl Problems {
    /// Those that began at `start` or later, each once.
    pub fn since(&self, start: Instant) -> Vec<Problem> {
        let mut found = Vec::new();
        for (began, _, problem) in &self.recent {
            if *began >= start && !found.contains(problem) {
                found.push(problem.clone());
            }
        }
        found
    }

    pub fn follow(&mut self, event: &Event, context: &EventContext) {
        let now = || Moment { time: Instant::now(), in_operation: context.in_operation };
        match event {
            Event::NetworkRequestWillBeSent(sent) => self.note_sent(sent, context.frames, now()),
            Event::NetworkResponseReceived(received) => {
                let Some(sent) = self.take(&received.request_id) else { return };
                if received.response.status >= 400 {
                    self.note_failure(sent, received.response.status.to_string());
                } else {
                    self.withdraw(&Subject::Request { method: sent.method, url: sent.url });
                }
            }
            Event::NetworkLoadingFailed(failed) => {
                if let Some(sent) = self.take(&failed.request_id).filter(|_| failed.canceled != Some(true)) {
                    let cause = why_blocked(failed)
                        .filter(|_| failed.cors_error_status.is_some())
                        .unwrap_or_else(|| context.policy_checker.explain(&failed.error_text, &sent.url));
                    self.note_failure(sent, cause);
                }
            }
            Event::RuntimeExceptionThrown(thrown) if self.is_own_code(&thrown.exception_details, context.frames) => {
                let Some(PageError { name, message, .. }) = context.logs.errors.entries.back() else { return };
                let text = name.as_ref().map_or_else(|| message.clone(), |name| format!("{name}: {message}"));
                self.note(now(), Subject::Exception(thrown.exception_details.exception_id), Problem::Exception(text));
            }
            Event::RuntimeExceptionRevoked(revoked) => self.withdraw(&Subject::Exception(revoked.exception_id)),
            Event::PageFrameNavigated(navigated) if navigated.frame.parent_id.is_none() => {
                self.recurrences.clear();
                self.code_hosts.clear();
            }
            _ => {}
        }
    }

    /// Tells of a request that a route matched and was not allowed to answer, whatever becomes of it.
    pub fn note_withheld_mock(&mut self, id: Option<&RequestId>, request: &Request, outcome: &str) {
        id.and_then(|id| self.take(id));
        let place = crate::mask::start(request.url.split('?').next().unwrap_or_default(), 120);
        let problem = Problem::WithheldMock(clipped(&format!("{} {place} {outcome}", request.method)));
        push_bounded(&mut self.recent, (Instant::now(), Subject::WithheldMock, problem), PROBLEMS_KEPT);
    }

    fn note_sent(&mut self, sent: &RequestWillBeSent, frames: &Frames, began: Moment) {
        use ResourceType::{Document, Fetch, Script, Stylesheet, XHR};
        let (kind, main) = (sent.r#type.unwrap_or_default(), frames.main());
        let frame = sent.frame_id.as_ref().and_then(|id| frames.get(id));
        let is_in_main = frame.is_some_and(|frame| frame.id == main.id);
        // A redirect keeps the URL that the page first asked for. The main document's status is reported elsewhere.
        if sent.redirect_response.is_some()
            || !matches!(kind, Document | Fetch | Script | Stylesheet | XHR)
            || (kind == Document && is_in_main)
        {
            return;
        }
        let Ok(url) = Url::parse(&sent.request.url) else { return };
        let Some(host) = url.host_str() else { return };
        let has_header = |wanted: &str| sent.request.headers.keys().any(|name| name.eq_ignore_ascii_case(wanted));
        if kind == Script && is_in_main && has_header("origin") && !self.code_hosts.iter().any(|known| known == host) {
            push_bounded(&mut self.code_hosts, host.to_owned(), MOST_CODE_HOSTS);
        }
        let is_own = is_of_site(host, main)
            // A request with an `Authorization` header goes to the page's own API, whatever its host.
            || (is_in_main && has_header("authorization"))
            // Only the frame that got the input, and those around it, have a gesture.
            || (sent.has_user_gesture == Some(true) && frame.is_some_and(|frame| is_of_site(host, frame)));
        if is_own {
            let is_home = Url::parse(&main.url).is_ok_and(|page| page.origin() == url.origin());
            let origin = if is_home { String::new() } else { url.origin().ascii_serialization() };
            let (method, place) = (clipped(&sent.request.method), clipped(&format!("{origin}{}", url.path())));
            let sent = Sent { id: sent.request_id.clone(), method, place, url: clipped(url.as_str()), began };
            push_bounded(&mut self.unanswered, sent, REQUESTS_TRACKED);
        }
    }

    fn take(&mut self, id: &RequestId) -> Option<Sent> {
        let index = self.unanswered.iter().rposition(|sent| sent.id == *id)?;
        self.unanswered.remove(index)
    }

    fn note_failure(&mut self, Sent { method, place, url, began, .. }: Sent, outcome: String) {
        self.note(began, Subject::Request { method: method.clone(), url }, Problem::Request { method, place, outcome });
    }

    fn note(&mut self, began: Moment, subject: Subject, problem: Problem) {
        if !self.is_routine(&problem, began) {
            push_bounded(&mut self.recent, (began.time, subject, problem), PROBLEMS_KEPT);
        }
    }

    fn withdraw(&mut self, subject: &Subject) {
        self.recent.retain(|(_, other, _)| other != subject);
    }

    /// Whether the problem recurs at the interval of a poll or a timer that was already failing. The caller's own
    /// retries don't count.
    fn is_routine(&mut self, problem: &Problem, Moment { time, in_operation }: Moment) -> bool {
        let Some(recurrence) = self.recurrences.get_mut(problem) else {
            if !in_operation && self.recurrences.len() < MOST_RECURRENCES {
                self.recurrences.insert(problem.clone(), Recurrence { last: time, period: None });
            }
            return false;
        };
        let gap = time.saturating_duration_since(recurrence.last);
        let is_routine = recurrence.period.is_some_and(|period| gap.abs_diff(period) <= period / 4 + JITTER);
        if is_routine || !in_operation {
            *recurrence = Recurrence { last: time, period: Some(gap) };
        }
        is_routine
    }

    /// Whether any script on the stack is the page's own. A script without a web URL counts as the page's.
    fn is_own_code(&self, details: &ExceptionDetails, frames: &Frames) -> bool {
        let stack = details.stack_trace.iter().flat_map(|stack| &stack.call_frames).map(|call| &call.url);
        let scripts: Vec<Url> = details.url.iter().chain(stack).filter_map(|url| Url::parse(url).ok()).collect();
        let is_own = |host: &str| {
            self.aimed_frame.iter().chain([frames.main()]).any(|frame| is_of_site(host, frame))
                || self.code_hosts.iter().any(|known| known == host)
        };
        scripts.is_empty()
            || scripts.iter().any(|script| match script.scheme() {
                "http" | "https" => script.host_str().is_some_and(is_own),
                scheme => scheme != "chrome-extension",
            })
    }
}

/// Whether `host` is the frame's, or has the same registrable domain.
fn is_of_site(host: &str, frame: &Frame) -> bool {
    if frame.site.is_empty() {
        return Url::parse(&frame.url).is_ok_and(|url| url.host_str() == Some(host));
    }
    host.strip_suffix(&frame.site).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Which of these failures are routine. Each has its time in milliseconds, and whether an operation was running.
    fn routine(failures: &[(u64, bool)]) -> Vec<bool> {
        let (mut problems, start, problem) = (Problems::default(), Instant::now(), Problem::Exception("lost".into()));
        let moment = |&(at, in_operation)| Moment { time: start + Duration::from_millis(at), in_operation };
        failures.iter().map(|failure| problems.is_routine(&problem, moment(failure))).collect()
    }

    #[test]
    fn a_poll_that_was_failing_before_is_not_reported() {
        assert_eq!(routine(&[(0, false), (2000, false), (4050, true), (6000, true)]), [false, false, true, true]);
    }

    #[test]
    fn a_failure_between_two_polls_is_reported() {
        assert_eq!(routine(&[(0, false), (2000, false), (2700, true), (4000, true)]), [false, false, false, true]);
    }

    #[test]
    fn a_caller_who_tries_at_even_intervals_hears_of_each_failure() {
        assert_eq!(routine(&[(0, false), (1000, true), (2000, true), (3000, true)]), [false; 4]);
    }
}
