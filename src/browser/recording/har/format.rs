//! Writes what was recorded as HAR 1.2.

use std::time::{Duration, SystemTime};

use data_encoding::BASE64;
use serde_json::{Value, json};
use url::Url;

use super::request_log::{Exchange, Page};
use crate::cdp::protocol::network::{Headers, ResourceTiming};
use crate::mask::{self, MASK, Place, http};
use crate::page::network::body::Body;

/// HAR's value for what is unknown or does not apply.
const UNKNOWN: f64 = -1.0;

pub struct Writer {
    pub with_credentials: bool,
}

impl Writer {
    pub fn log(&self, pages: &[Page], exchanges: &[Exchange], browser: &str) -> Value {
        let (name, version) = browser.split_once('/').unwrap_or((browser, ""));
        json!({ "log": {
            "version": "1.2",
            "creator": { "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") },
            "browser": { "name": name, "version": version },
            "pages": pages.iter().enumerate().map(|(index, page)| self.page(index, page)).collect::<Vec<_>>(),
            "entries": exchanges.iter().map(|exchange| self.entry(exchange)).collect::<Vec<_>>(),
        }})
    }

    fn page(&self, index: usize, page: &Page) -> Value {
        let since_start = |moment: Option<f64>| moment.map_or(UNKNOWN, |moment| milliseconds(moment - page.began));
        json!({
            "id": page_id(index),
            "startedDateTime": date(page.wall_time),
            "title": self.url(&page.url),
            "pageTimings": { "onContentLoad": since_start(page.parsed), "onLoad": since_start(page.loaded) },
        })
    }

    pub fn entry(&self, exchange: &Exchange) -> Value {
        let timings = timings(exchange);
        // In HAR, `connect` already includes `ssl`.
        let phases = timings.iter().filter(|(name, _)| *name != "ssl");
        let mut entry = json!({
            "startedDateTime": date(exchange.sent.wall_time),
            "time": rounded(phases.map(|(_, time)| time.max(0.0)).sum()),
            "request": self.request(exchange),
            "response": self.response(exchange),
            "cache": {},
            "timings": Value::from_iter(timings),
            "_resourceType": exchange.sent.r#type.unwrap_or_default().as_str().to_ascii_lowercase(),
        });
        // Not even `with_credentials` keeps a stored secret.
        ["request", "response"].iter().for_each(|part| mask::json::stored_in_strings(&mut entry[part]));
        if let Some(index) = exchange.page {
            entry["pageref"] = page_id(index).into();
        }
        entry
    }

    fn request(&self, exchange: &Exchange) -> Value {
        let request = &exchange.sent.request;
        let headers = lines(exchange.request_headers.as_ref().unwrap_or(&request.headers));
        let url = self.url(&request.url);
        let query = Url::parse(&url).map(|url| url.query_pairs().map(|(name, value)| pair(&name, &value)).collect());
        let sent: Vec<_> = values_of(&headers, "cookie").map(|line| mask::text(Place::Data, line)).collect();
        let cookies = sent.iter().flat_map(|line| line.split(';')).map(|cookie| self.cookie(cookie));
        let mut written = json!({
            "method": request.method,
            "url": url,
            "httpVersion": http_version(exchange),
            "cookies": cookies.collect::<Vec<_>>(),
            "headers": self.headers(&headers),
            "queryString": query.unwrap_or_else(|_| json!([])),
            "headersSize": -1,
            "bodySize": if request.has_post_data == Some(true) { -1 } else { 0 },
        });
        if let Some(body) = &request.post_data {
            let mime_type = values_of(&headers, "content-type").next().unwrap_or_default();
            let text = if self.with_credentials {
                let binary = exchange.sent_base64.then(|| BASE64.decode(body.as_bytes()).ok()).flatten();
                Some(binary.map_or_else(|| body.clone(), |bytes| BASE64.encode(&mask::data(&bytes))))
            } else {
                http::structured_body(mime_type, body).filter(|_| !exchange.sent_base64)
            };
            written["bodySize"] = body.len().into();
            written["postData"] = json!({ "mimeType": mime_type, "text": text.as_deref().unwrap_or(MASK) });
            if exchange.sent_base64 {
                written["bodySize"] = (body.trim_end_matches('=').len() * 3 / 4).into();
                if self.with_credentials {
                    written["postData"]["_encoding"] = "base64".into();
                }
            }
        }
        written
    }

    fn response(&self, exchange: &Exchange) -> Value {
        let response = exchange.response.clone().unwrap_or_default();
        let headers = lines(exchange.response_headers.as_ref().unwrap_or(&response.headers));
        let cookies = values_of(&headers, "set-cookie")
            .map(|line| self.cookie(mask::text(Place::Data, line).split(';').next().unwrap_or_default()));
        let mime_type = if response.mime_type.is_empty() { "x-unknown" } else { &response.mime_type };
        // The browser reports a size of 0 for a body that the page reads as a blob.
        let kept = exchange.body.iter().flatten().next().filter(|_| exchange.decoded_size == 0);
        let size = kept.map_or(exchange.decoded_size, |body| body.size() as i64);
        let mut content = json!({ "size": size, "mimeType": mime_type });
        match &exchange.body {
            Some(Ok(Body::Binary(bytes))) => {
                let shown = self.body(mime_type, bytes);
                match str::from_utf8(&shown).ok().filter(|_| shown != *bytes) {
                    Some(masked) => content["text"] = masked.into(),
                    None => (content["text"], content["encoding"]) = (BASE64.encode(&shown).into(), "base64".into()),
                }
            }
            Some(Ok(Body::Text(text))) => {
                content["text"] = String::from_utf8_lossy(&self.body(mime_type, text.as_bytes())).into();
            }
            Some(Err(why)) => content["comment"] = why.to_string().into(),
            None => {}
        }
        let mut written = json!({
            "status": response.status,
            "statusText": response.status_text,
            "httpVersion": http_version(exchange),
            "cookies": cookies.collect::<Vec<_>>(),
            "headers": self.headers(&headers),
            "content": content,
            "redirectURL": self.url(values_of(&headers, "location").next().unwrap_or_default()),
            "headersSize": -1,
            "bodySize": -1,
            "_transferSize": exchange.transfer_size as u64,
        });
        if let Some(failure) = exchange.failure.as_deref().or(exchange.ended.is_none().then_some("unfinished")) {
            written["_error"] = failure.into();
        }
        written
    }

    fn headers(&self, lines: &[(&str, &str)]) -> Value {
        let header = |&(name, value): &(&str, &str)| match self.with_credentials {
            true => pair(name, value),
            false => pair(name, &http::header(name, value)),
        };
        lines.iter().map(header).collect()
    }

    fn body(&self, mime_type: &str, body: &[u8]) -> Vec<u8> {
        if self.with_credentials { mask::data(body).into() } else { http::response_body(mime_type, body) }
    }

    fn cookie(&self, text: &str) -> Value {
        let (name, value) = text.trim().split_once('=').unwrap_or(("", text));
        pair(name, if self.with_credentials { value } else { MASK })
    }

    fn url(&self, url: &str) -> String {
        if self.with_credentials { mask::text(Place::Data, url).into() } else { http::url(url) }
    }
}

/// The browser joins the values of a repeated header with line feeds.
fn lines(headers: &Headers) -> Vec<(&str, &str)> {
    let texts = headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
    texts.flat_map(|(name, values)| values.split('\n').map(move |value| (name, value))).collect()
}

fn values_of<'a>(lines: &'a [(&str, &str)], wanted: &'a str) -> impl Iterator<Item = &'a str> {
    lines.iter().filter(move |(name, _)| name.eq_ignore_ascii_case(wanted)).map(|(_, value)| *value)
}

fn pair(name: &str, value: &str) -> Value {
    json!({ "name": name, "value": value })
}

fn page_id(index: usize) -> String {
    format!("page_{}", index + 1)
}

fn http_version(exchange: &Exchange) -> String {
    match exchange.response.as_ref().and_then(|response| response.protocol.as_deref()).unwrap_or_default() {
        "h2" => "HTTP/2.0".into(),
        "h3" => "HTTP/3.0".into(),
        other => other.to_ascii_uppercase(),
    }
}

/// The browser gives the phases in milliseconds from `request_time`, and -1 for those that did not happen.
fn timings(exchange: &Exchange) -> [(&'static str, f64); 7] {
    let began = exchange.sent.timestamp;
    let measured = exchange.response.as_ref().and_then(|response| response.timing.clone());
    // A response from the cache carries the times of the request that fetched it.
    let timing = measured.filter(|timing| timing.request_time >= began).unwrap_or(ResourceTiming {
        request_time: began,
        dns_start: UNKNOWN,
        connect_start: UNKNOWN,
        ssl_start: UNKNOWN,
        ..Default::default()
    });
    let span = |start: f64, end: f64| if start < 0.0 { UNKNOWN } else { rounded((end - start).max(0.0)) };
    let (dns, connect) = (span(timing.dns_start, timing.dns_end), span(timing.connect_start, timing.connect_end));
    let before_sending = milliseconds(timing.request_time - began) + timing.send_start;
    let end = exchange.ended.map_or(0.0, |ended| milliseconds(ended - timing.request_time));
    [
        ("blocked", span(0.0, before_sending - dns.max(0.0) - connect.max(0.0))),
        ("dns", dns),
        ("connect", connect),
        ("ssl", span(timing.ssl_start, timing.ssl_end)),
        ("send", span(timing.send_start.max(0.0), timing.send_end)),
        ("wait", span(timing.send_end.max(0.0), timing.receive_headers_end)),
        ("receive", span(timing.receive_headers_end.max(0.0), end)),
    ]
}

fn milliseconds(seconds: f64) -> f64 {
    rounded(seconds * 1000.0)
}

fn rounded(milliseconds: f64) -> f64 {
    (milliseconds * 1000.0).round() / 1000.0
}

fn date(seconds: f64) -> String {
    let since_epoch = Duration::try_from_secs_f64(seconds.min(u32::MAX.into())).unwrap_or_default();
    humantime::format_rfc3339_millis(SystemTime::UNIX_EPOCH + since_epoch).to_string()
}
