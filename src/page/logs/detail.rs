//! Tells all about one request after the fact, and sees to it that the bodies which matter are still there.

use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64;
use url::Url;

use super::exchange::{Exchange, HeaderLines, LARGEST_PART, Parts};
use super::requests::Requests;
use crate::api::fields::Fields;
use crate::api::{Failure, PageRequest, RequestDetail, RequestTiming, Result};
use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::{GetRequestPostData, GetResponseBody, RequestId};
use crate::mask::exchange::{self as masked, Masker};
use crate::page::network::body::{Body, media_type};
use crate::page::{Ownership, Tab};
use crate::runtime::deadline::Deadline;
use crate::runtime::task::spawn;

/// The browser sends a body in one message, which we would have to hold.
const LARGEST_FETCHED: usize = 4 << 20;
/// Short, because a request is often read when the page is stuck.
const FETCHING_TIME: Duration = Duration::from_secs(2);

impl Requests {
    fn copy_of(&mut self, id: &str) -> Result<(PageRequest, RequestId, Exchange)> {
        let number = id.strip_prefix('r').unwrap_or(id).parse().ok().filter(|number| (1..=self.count).contains(number));
        let missing = |why: &str| Failure::not_found(format!("request {id:.40} {why}")).advice("requests lists them");
        let id = format!("r{}", number.ok_or_else(|| missing("is not one of this tab's"))?);
        let place = self.log.entries.iter().position(|request| request.listed.id == id);
        let place = place.ok_or_else(|| missing("is gone from the log, which was full or was cleared"))?;
        let protocol_id = self.log.entries[place].protocol_id.clone();
        self.assign_raw_headers(&protocol_id);
        let request = &self.log.entries[place];
        Ok((request.listed.clone(), protocol_id, request.exchange.clone()))
    }
}

impl Tab {
    /// Call it once the event has changed the tab's state.
    pub fn keep_bodies(self: &Arc<Self>, session: &Session, event: &Event) {
        match event {
            Event::NetworkLoadingFinished(finished) => self.keep_body_if_failed(session, &finished.request_id),
            Event::PageFrameNavigated(navigated)
                if navigated.frame.parent_id.is_none()
                    && self.environment.ownership == Ownership::Managed
                    && is_on_this_machine(&navigated.frame.url) =>
            {
                self.have_browser_keep_bodies();
            }
            _ => {}
        }
    }

    /// The page's own copy goes with the page, and a failure often leads elsewhere.
    fn keep_body_if_failed(self: &Arc<Self>, session: &Session, id: &RequestId) {
        let content_type = self.read(|state| {
            let request = state.logs.requests.find(&id.0).filter(|it| it.has_failed_visibly())?;
            let parts = request.exchange.parts.as_ref().filter(|parts| parts.body.is_none())?;
            let content_type = parts.response_headers.get("content-type").unwrap_or_default();
            (1..=LARGEST_PART).contains(&request.exchange.body_size).then(|| content_type.to_owned())
        });
        let (Some(content_type), tab, id) = (content_type, Arc::downgrade(self), id.clone()) else { return };
        session.on_reply(GetResponseBody { request_id: id.clone() }, move |copy| {
            let (Some(tab), Ok(body)) = (tab.upgrade(), Body::from_pages_copy(copy, &content_type)) else { return };
            tab.update(|state| {
                if let Some(request) = state.logs.requests.latest(&id) {
                    request.exchange.keep_body(body);
                }
                state.logs.requests.make_room();
            });
        });
    }

    /// A page has no copy of a `no-store` body that it does not read, and apps often look only at an error's status.
    fn have_browser_keep_bodies(self: &Arc<Self>) {
        let (tab, keeper) = (Arc::clone(self), self.read(|state| Arc::clone(&state.logs.requests.keeper)));
        spawn(async move { keeper.cover_tab(&tab).await });
    }

    /// Secrets are masked, and then the payload and the body are each cut to `most_chars`.
    pub async fn request_detail(self: &Arc<Self>, id: &str, most_chars: usize) -> Result<RequestDetail> {
        let (mut request, protocol_id, mut exchange) = self.update(|state| state.logs.requests.copy_of(id))?;
        // A browser without our proxy can have fetched what the policy denies.
        if exchange.answered.is_some() && !request.mocked && !request.url.starts_with("data:") {
            let url = request.url.strip_prefix("blob:").unwrap_or(&request.url);
            self.policy_denial(url).await.map_or(Ok(()), Err)?;
        }
        let mut notes = Vec::from_iter(exchange.blocked.iter().map(|why| format!("the browser blocked it ({why})")));
        let mut detail = RequestDetail { timing: timing(&exchange), ..RequestDetail::default() };
        request.status = request.status.or(exchange.raw_status);
        match exchange.parts.take().zip(exchange.session.clone()) {
            Some((mut parts, session)) => {
                let source = Source { tab: self, session, id: protocol_id, request: &request, exchange: &exchange };
                notes.extend(source.fetch_the_rest(&mut parts).await);
                notes.extend(show(*parts, request.status >= Some(400), most_chars, &mut detail));
            }
            None if exchange.session.is_none() => notes.push("a WebSocket's messages are not kept".into()),
            None => notes.push("its headers, payload and body are gone, as newer requests needed the room".into()),
        }
        super::mask_all(&mut request.failure_text);
        super::mask_all(&mut notes);
        request.url = masked::url(&request.url);
        Ok(RequestDetail { request, notes, ..detail })
    }
}

/// Where the browser may still have what we did not keep.
struct Source<'a> {
    tab: &'a Arc<Tab>,
    session: Session,
    id: RequestId,
    request: &'a PageRequest,
    exchange: &'a Exchange,
}

impl Source<'_> {
    /// Returns what could not be had, and why.
    async fn fetch_the_rest(&self, parts: &mut Parts) -> Vec<String> {
        let (deadline, mut notes) = (Deadline::after(FETCHING_TIME), Vec::new());
        let is_for_server = self.request.url.starts_with("http") && !self.request.mocked;
        if is_for_server && self.exchange.is_local && !self.exchange.has_raw_request_headers {
            notes.push("a cache or a service worker answered, so the request's headers have no cookies".into());
        }
        if self.exchange.has_payload && parts.payload.is_none() {
            match deadline.within(self.payload(&parts.request_headers)).await.unwrap_or(Err(BUSY)) {
                Ok(payload) => parts.payload = Some(payload),
                Err(why) => notes.push(format!("the payload {why}")),
            }
        }
        if self.has_body(parts) && parts.body.is_none() {
            match deadline.within(self.body(&parts.response_headers)).await.unwrap_or(Err(BUSY)) {
                Ok(body) => parts.body = Some(body),
                Err(why) => notes.push(format!("the body {why}")),
            }
            let length = parts.response_headers.get("content-length").and_then(|length| length.parse().ok());
            if self.exchange.ended.is_none() && parts.body.as_ref().is_some_and(|body| Some(body.size()) != length) {
                notes.push("the page has not read the response to its end, so there may be more".into());
            }
        }
        notes
    }

    fn has_body(&self, parts: &Parts) -> bool {
        // The hops of a redirect share one id, under which the browser has the last one's body.
        let is_redirect = matches!(self.request.status, Some(300..400));
        self.exchange.answered.is_some()
            && !(is_redirect || matches!(self.request.status, Some(204 | 205)) || self.request.method == "HEAD")
            && self.request.resource_type != "preflight"
            && parts.response_headers.get("content-length") != Some("0")
    }

    async fn payload(&self, headers: &HeaderLines) -> Result<Vec<u8>, &'static str> {
        if is_too_large(headers) {
            return Err(TOO_LARGE);
        }
        let sent = self.session.send(GetRequestPostData { request_id: self.id.clone() }).await.map_err(|_| GONE)?;
        match sent.base64_encoded {
            true => BASE64.decode(sent.post_data.as_bytes()).map_err(|_| GONE),
            false => Ok(sent.post_data.into_bytes()),
        }
    }

    async fn body(&self, headers: &HeaderLines) -> Result<Body, &'static str> {
        if self.exchange.body_size > LARGEST_FETCHED || is_too_large(headers) {
            return Err(TOO_LARGE);
        }
        let keeper = self.tab.read(|state| Arc::clone(&state.logs.requests.keeper));
        let content_type = headers.get("content-type").unwrap_or_default();
        let body = keeper.body_of_type(self.tab, &self.session, self.id.clone(), content_type).await;
        body.map_err(|_| match self.exchange.body_size {
            0 => "is gone, as the page did not read it as text; repeat the request, and it may be kept",
            _ if self.exchange.ended.is_none() => "is still coming",
            _ => GONE,
        })
    }
}

const BUSY: &str = "cannot be read while the page is busy or has a dialog open";
const GONE: &str = "is gone: the browser no longer keeps it";
const TOO_LARGE: &str = "has more than 4 MB, which is too large to show";

fn is_too_large(headers: &HeaderLines) -> bool {
    headers.get("content-length").and_then(|length| length.parse().ok()) > Some(LARGEST_FETCHED)
}

/// Returns what it left out.
fn show(parts: Parts, has_failed: bool, most_chars: usize, detail: &mut RequestDetail) -> Vec<String> {
    let (mut masker, mut notes) = (Masker::default(), Vec::new());
    let [sent_type, received_type] =
        [&parts.request_headers, &parts.response_headers].map(|it| it.get("content-type").unwrap_or_default());
    let mut cut = |name: &str, shown: Result<String, usize>| match shown {
        Ok(mut text) => {
            if let Some((end, _)) = text.char_indices().nth(most_chars) {
                notes.push(format!("the {name} was cut at maxChars, and has {} characters", text.chars().count()));
                text.truncate(end);
            }
            Some(text)
        }
        Err(size) => {
            notes.push(format!("the {name} is not text, and has {size} bytes"));
            None
        }
    };
    detail.payload = parts.payload.and_then(|it| cut("payload", masker.payload(sent_type, &it).ok_or(it.len())));
    detail.body = parts.body.and_then(|body| match body {
        Body::Text(text) => cut("body", Ok(masker.body(&media_type(received_type), &text, has_failed))),
        Body::Binary(bytes) => cut("body", Err(bytes.len())),
    });
    detail.status_text = Some(parts.status_text).filter(|text| !text.is_empty());
    (detail.request_headers, detail.response_headers) = (shown(&parts.request_headers), shown(&parts.response_headers));
    notes
}

fn shown(headers: &HeaderLines) -> Fields {
    let mut shown = Fields::new();
    for (name, value) in headers.iter() {
        let (name, value) = masked::header(name, value);
        let earlier = shown.get(&name).and_then(|earlier| earlier.as_str());
        let joined = earlier.map_or_else(|| value.clone(), |earlier| format!("{earlier}\n{value}"));
        shown.insert(name, joined.into());
    }
    shown
}

fn timing(exchange: &Exchange) -> RequestTiming {
    let since_start = |moment: f64| ((moment - exchange.began) * 1000.0).round() as u64;
    let answered = exchange.answered.map(|moment| moment.min(exchange.ended.unwrap_or(moment)));
    RequestTiming { waited_ms: answered.map(since_start), total_ms: exchange.ended.map(since_start) }
}

fn is_on_this_machine(url: &str) -> bool {
    Url::parse(url).is_ok_and(|url| match url.host() {
        Some(url::Host::Domain(name)) => name.rsplit('.').next() == Some("localhost"),
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        None => false,
    })
}
