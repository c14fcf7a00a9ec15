//! What is kept of one request beyond its line in the log: its times, headers, payload and body.
//!
//! Each part is kept whole or not at all, because a secret that was cut could not be masked later.

use data_encoding::BASE64;

use crate::cdp::Session;
use crate::cdp::protocol::network::{self, Headers, RequestId};
use crate::page::network::body::Body;

/// Of a payload, and of the body of a failed or mocked response.
pub const LARGEST_PART: usize = 64 << 10;
const LARGEST_HEADERS: usize = 16 << 10;

#[derive(Clone, Default)]
pub struct Exchange {
    /// Where the browser has the rest. A WebSocket has none.
    pub session: Option<Session>,
    /// In seconds of the browser's clock.
    pub began: f64,
    pub answered: Option<f64>,
    pub ended: Option<f64>,
    pub has_payload: bool,
    /// As the page got it, without compression.
    pub body_size: usize,
    /// Why the browser itself stopped it.
    pub blocked: Option<String>,
    /// The status of a response that the browser kept from the page.
    pub raw_status: Option<i64>,
    /// It was answered without the network, as from the cache.
    pub is_local: bool,
    pub has_raw_request_headers: bool,
    /// `None` once they have had to make room.
    pub parts: Option<Box<Parts>>,
}

#[derive(Clone, Default)]
pub struct Parts {
    pub status_text: String,
    pub request_headers: HeaderLines,
    pub response_headers: HeaderLines,
    pub payload: Option<Vec<u8>>,
    pub body: Option<Body>,
}

/// A line `name: value` for each. One string takes a fraction of a map's memory.
#[derive(Clone, Default)]
pub struct HeaderLines(String);

/// The headers as they were on the wire. Only these have the cookies.
pub struct RawHeaders {
    pub id: RequestId,
    /// `None` for a request's.
    status: Option<i64>,
    lines: HeaderLines,
}

impl RawHeaders {
    pub fn new(id: &RequestId, status: Option<i64>, headers: &Headers) -> Self {
        Self { id: id.clone(), status, lines: HeaderLines::of(headers) }
    }
}

impl HeaderLines {
    fn of(headers: &Headers) -> Self {
        let mut lines = String::new();
        // HTTP/2's own fields only repeat the method and the URL.
        for (name, values) in headers.iter().filter(|(name, _)| !name.starts_with(':')) {
            // The browser joins the values of a repeated header with line feeds.
            for value in values.as_str().unwrap_or_default().split('\n') {
                let fits = lines.len() + name.len() + value.len() < LARGEST_HEADERS;
                if fits || lines.len() + name.len() < LARGEST_HEADERS + 1024 {
                    lines.extend([
                        name.to_ascii_lowercase().as_str(),
                        ": ",
                        if fits { value } else { "(too long)" },
                        "\n",
                    ]);
                }
            }
        }
        lines.shrink_to_fit();
        Self(lines)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.lines().filter_map(|line| line.split_once(": "))
    }

    pub fn get(&self, wanted: &str) -> Option<&str> {
        self.iter().find(|(name, _)| *name == wanted).map(|(_, value)| value)
    }
}

impl Exchange {
    pub fn of(session: &Session, sent: &network::RequestWillBeSent) -> Self {
        let request = &sent.request;
        let request_headers = HeaderLines::of(&request.headers);
        let parts = Parts { payload: payload(request, &request_headers), request_headers, ..Parts::default() };
        Self {
            session: Some(session.clone()),
            began: sent.timestamp,
            has_payload: request.has_post_data == Some(true),
            parts: Some(Box::new(parts)),
            ..Self::default()
        }
    }

    pub fn note_response(&mut self, response: &network::Response, time: f64, has_raw_headers: bool) {
        // The event's own time is when the page got round to it. A cached response has the times of an earlier request.
        let on_wire = response.timing.as_ref().map(|it| it.request_time + it.receive_headers_end / 1000.0);
        self.answered = Some(on_wire.filter(|moment| (self.began..time).contains(moment)).unwrap_or(time));
        self.is_local = !has_raw_headers;
        if let Some(parts) = &mut self.parts {
            parts.status_text = super::clipped(&response.status_text);
            if self.raw_status.is_none() {
                parts.response_headers = HeaderLines::of(&response.headers);
            }
        }
    }

    /// A form with a file is told only when its request is paused. The browser forgets it at the redirect that follows.
    pub fn note_paused(&mut self, request: &network::Request) {
        if let Some(parts) = self.parts.as_mut().filter(|parts| self.has_payload && parts.payload.is_none()) {
            parts.payload = payload(request, &HeaderLines::of(&request.headers));
        }
    }

    pub fn note_data(&mut self, length: i64) {
        self.body_size = self.body_size.saturating_add(usize::try_from(length).unwrap_or_default());
    }

    /// Returns false if they must be those of another hop.
    pub fn take_raw(&mut self, raw: &mut RawHeaders) -> bool {
        let has_own = if raw.status.is_some() { self.raw_status.is_some() } else { self.has_raw_request_headers };
        if has_own || self.is_local {
            return false;
        }
        self.raw_status = self.raw_status.or(raw.status);
        self.has_raw_request_headers |= raw.status.is_none();
        match (&mut self.parts, raw.status) {
            (Some(parts), None) => parts.request_headers = std::mem::take(&mut raw.lines),
            // The raw headers of a 304 say nothing of the cached body that the page got.
            (Some(parts), Some(status)) if status != 304 => parts.response_headers = std::mem::take(&mut raw.lines),
            _ => {}
        }
        true
    }

    pub fn keep_mocked_body(&mut self, body: &str) {
        if body.len() <= LARGEST_PART {
            self.keep_body(Body::Text(body.into()));
        }
    }

    pub fn keep_body(&mut self, body: Body) {
        if let Some(parts) = &mut self.parts {
            parts.body = Some(body);
        }
    }

    pub fn size(&self) -> usize {
        self.parts.as_deref().map_or(0, |Parts { status_text, request_headers, response_headers, payload, body }| {
            let contents = payload.as_ref().map_or(0, Vec::len) + body.as_ref().map_or(0, Body::size);
            status_text.len() + request_headers.0.len() + response_headers.0.len() + contents
        })
    }
}

/// `None` if the event leaves any of it out, as it does for a long one. A form's files are not needed.
fn payload(request: &network::Request, headers: &HeaderLines) -> Option<Vec<u8>> {
    let is_form = headers.get("content-type").is_some_and(|kind| kind.starts_with("multipart/form-data"));
    let (mut bytes, mut is_file) = (Vec::new(), false);
    for entry in request.post_data_entries.as_ref()? {
        // Only a file's content is an entry of its own, right after the head of its part.
        is_file = is_form && !is_file && bytes.ends_with(b"\r\n\r\n");
        let encoded = if is_file { "" } else { entry.bytes.as_deref()? };
        if bytes.len() + encoded.len() / 4 * 3 > LARGEST_PART {
            return None;
        }
        bytes.extend(BASE64.decode(encoded.as_bytes()).ok()?);
    }
    Some(bytes)
}
