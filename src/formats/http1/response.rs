//! Responses: written by our server, and read by our clients.

use bytes::BytesMut;
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;

use super::head::{self, HeadScanner};
use super::{BodyReader, Framing, Headers, ParseError, RequestHead};

pub const CONTINUE: &[u8] = b"HTTP/1.1 100 Continue\r\n\r\n";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Response {
    pub status: u16,
    pub headers: Headers,
    pub body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Headers::default().with("Content-Type", content_type), body: body.into() }
    }

    pub fn json(status: u16, body: String) -> Self {
        Self::new(status, "application/json; charset=utf-8", body)
    }

    /// Accepts a WebSocket handshake, if the request is one.
    pub fn to_websocket(head: &RequestHead) -> Option<Self> {
        let is_ours = head.wants_websocket() && head.headers.get("sec-websocket-version") == Some("13");
        let key = head.headers.get("sec-websocket-key").filter(|_| is_ours)?;
        let headers = Headers::default()
            .with("Upgrade", "websocket")
            .with("Connection", "Upgrade")
            .with("Sec-WebSocket-Accept", derive_accept_key(key.as_bytes()));
        Some(Self { status: 101, headers, body: Vec::new() })
    }

    pub fn with_header(self, name: &str, value: impl Into<String>) -> Self {
        Self { headers: self.headers.with(name, value), ..self }
    }

    /// The status line and headers, with the body's length.
    pub fn encode_head(&self) -> Vec<u8> {
        let mut head = format!("HTTP/1.1 {} {}\r\n", self.status, reason(self.status));
        self.headers.write(&mut head);
        if may_have_body(self.status) {
            head.push_str(&format!("Content-Length: {}\r\n", self.body.len()));
        }
        head.push_str("\r\n");
        head.into_bytes()
    }

    pub fn encode(&self) -> Vec<u8> {
        [self.encode_head().as_slice(), &self.body].concat()
    }
}

fn may_have_body(status: u16) -> bool {
    !matches!(status, 100..200 | 204 | 304)
}

fn reason(status: u16) -> &'static str {
    match status {
        101 => "Switching Protocols",
        200 => "OK",
        400 => "Bad Request",
        401 => "Unauthorized",
        403 => "Forbidden",
        404 => "Not Found",
        405 => "Method Not Allowed",
        408 => "Request Timeout",
        409 => "Conflict",
        413 => "Content Too Large",
        431 => "Request Header Fields Too Large",
        500 => "Internal Server Error",
        501 => "Not Implemented",
        503 => "Service Unavailable",
        _ => "",
    }
}

/// Reads the response to one request that was not a HEAD.
#[derive(Debug)]
pub struct ResponseReader {
    body_limit: usize,
    scanner: HeadScanner,
    begun: Option<(Response, BodyReader)>,
}

impl ResponseReader {
    pub fn new(body_limit: usize) -> Self {
        Self { body_limit, scanner: HeadScanner::default(), begun: None }
    }

    pub fn advance(&mut self, input: &mut BytesMut) -> Result<Option<Response>, ParseError> {
        loop {
            if let Some((_, reader)) = &mut self.begun {
                let Some(body) = reader.advance(input)? else { return Ok(None) };
                return Ok(self.begun.take().map(|(response, _)| Response { body, ..response }));
            }
            let Some(bytes) = self.scanner.take(input)? else { return Ok(None) };
            let (response, framing) = parse_head(&bytes)?;
            let is_interim = matches!(response.status, 100 | 102..200);
            if !is_interim {
                self.begun = Some((response, BodyReader::new(framing, self.body_limit)?));
            }
        }
    }

    /// Call this when the peer closes the connection before `advance` has given a response.
    pub fn finish(self) -> Result<Response, ParseError> {
        let (response, reader) = self.begun.ok_or(ParseError::Malformed("the connection closed with no response"))?;
        Ok(Response { body: reader.finish()?, ..response })
    }
}

fn parse_head(bytes: &[u8]) -> Result<(Response, Framing), ParseError> {
    let mut fields = [httparse::EMPTY_HEADER; head::MAX_HEADERS];
    let mut parsed = httparse::Response::new(&mut fields);
    head::completed(parsed.parse(bytes))?;
    let (status, headers) = (parsed.code.unwrap_or_default(), Headers::from_parsed(parsed.headers));
    let framing = if may_have_body(status) {
        Framing::declared(&headers)?.unwrap_or(Framing::UntilClose)
    } else {
        Framing::Length(0)
    };
    Ok((Response { status, headers, body: Vec::new() }, framing))
}
