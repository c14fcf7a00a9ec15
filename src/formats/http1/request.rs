//! Requests. The head is read before the body, so that a server can refuse a caller without buffering the body.

use bytes::BytesMut;

use super::head::{self, HeadScanner};
use super::{Framing, Headers, ParseError};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestHead {
    pub method: String,
    /// The path and query, still percent-encoded.
    pub target: String,
    pub is_http_1_0: bool,
    pub headers: Headers,
    /// For `BodyReader::new`.
    pub framing: Framing,
}

impl RequestHead {
    pub fn path(&self) -> &str {
        self.target.split_once('?').map_or(&self.target, |(path, _)| path)
    }

    pub fn query(&self) -> &str {
        self.target.split_once('?').map_or("", |(_, query)| query)
    }

    pub fn keeps_alive(&self) -> bool {
        let says = |token| self.headers.lists("connection", token);
        !says("close") && (!self.is_http_1_0 || says("keep-alive"))
    }

    pub fn expects_continue(&self) -> bool {
        !self.is_http_1_0 && self.headers.lists("expect", "100-continue")
    }

    pub fn wants_websocket(&self) -> bool {
        self.method == "GET"
            && self.headers.lists("connection", "upgrade")
            && self.headers.lists("upgrade", "websocket")
    }

    fn parse(bytes: &[u8]) -> Result<Self, ParseError> {
        let mut fields = [httparse::EMPTY_HEADER; head::MAX_HEADERS];
        let mut parsed = httparse::Request::new(&mut fields);
        head::completed(parsed.parse(bytes))?;
        let headers = Headers::from_parsed(parsed.headers);
        let head = Self {
            method: parsed.method.unwrap_or_default().to_owned(),
            target: parsed.path.unwrap_or_default().to_owned(),
            is_http_1_0: parsed.version == Some(0),
            framing: Framing::declared(&headers)?.unwrap_or(Framing::Length(0)),
            headers,
        };
        head.check().map(|()| head)
    }

    fn check(&self) -> Result<(), ParseError> {
        if self.headers.single("host", "Host is repeated")?.is_none() && !self.is_http_1_0 {
            return Err(ParseError::Malformed("HTTP/1.1 needs a Host header"));
        }
        if self.is_http_1_0 && self.framing == Framing::Chunked {
            return Err(ParseError::Malformed("HTTP/1.0 has no Transfer-Encoding"));
        }
        if !self.target.starts_with('/') {
            return Err(ParseError::Malformed("the request's target must be a path; this server is no proxy"));
        }
        Ok(())
    }
}

/// Reads the heads of a connection's requests, one after another.
#[derive(Debug, Default)]
pub struct RequestReader(HeadScanner);

impl RequestReader {
    pub fn advance(&mut self, input: &mut BytesMut) -> Result<Option<RequestHead>, ParseError> {
        self.0.take(input)?.map(|bytes| RequestHead::parse(&bytes)).transpose()
    }
}

/// `target` is already percent-encoded. `headers` holds `Host`, and no length.
pub fn encode_request(method: &str, target: &str, headers: &Headers, body: &[u8]) -> Vec<u8> {
    let mut head = format!("{method} {target} HTTP/1.1\r\n");
    headers.write(&mut head);
    if !body.is_empty() || method == "POST" {
        head.push_str(&format!("Content-Length: {}\r\n", body.len()));
    }
    [head.as_bytes(), b"\r\n", body].concat()
}
