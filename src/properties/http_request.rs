//! A connection's requests are the same however its bytes are split, and any body survives both ways of framing it.

use bytes::BytesMut;

use super::deliveries;
use crate::formats::http1::{BodyReader, Headers, ParseError, RequestHead, RequestReader, encode_request};

pub const EXAMPLES: &[&[u8]] = &[
    b"GET /tabs?profile=a HTTP/1.1\r\nHost: a\r\n\r\n\r\nGET / HTTP/1.0\r\nConnection: keep-alive\r\n\r\n",
    b"POST /act HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n{}DELETE /",
    b"POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n2;x=y\r\n{}\r\nA\r\n0123456789\r\n0\r\nT: 1\r\n\r\n",
    b"POST / HTTP/1.1\r\nHost: a\r\nContent-Length: 99999999999999999999\r\nTransfer-Encoding: chunked\r\n\r\n",
];

const BODY_LIMIT: usize = 256;

#[derive(Debug, Default, PartialEq)]
struct Connection {
    requests: Vec<(RequestHead, Vec<u8>)>,
    fault: Option<ParseError>,
}

pub fn check(input: &[u8]) {
    let whole = read(&[input]);
    for pieces in deliveries(input) {
        assert_eq!(read(&pieces), whole);
    }
    for (head, body) in &whole.requests {
        let framings = ["content-length", "transfer-encoding"].into_iter().flat_map(|name| head.headers.all(name));
        assert!(framings.count() <= 1, "ambiguous framing was accepted: {head:?}");
        assert!(body.len() <= BODY_LIMIT && head.path().starts_with('/'));
    }
    check_round_trips(&input[..input.len().min(BODY_LIMIT)]);
}

fn check_round_trips(body: &[u8]) {
    // The header's value tries to start other fields.
    let headers = Headers::default().with("Host", "a").with("Note", String::from_utf8_lossy(body));
    let mut wire = encode_request("POST", "/", &headers, body);
    wire.extend(b"POST / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n");
    let [_, chunks] = deliveries(body);
    for chunk in chunks.into_iter().chain([&[][..]]) {
        wire.extend([format!("{:x}\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    let connection = read(&[&wire]);
    assert_eq!(connection.fault, None);
    assert_eq!(connection.requests.iter().map(|(_, body)| body).collect::<Vec<_>>(), [body, body]);
}

fn read(pieces: &[&[u8]]) -> Connection {
    let mut requests = Vec::new();
    let fault = read_into(&mut requests, pieces).err();
    Connection { requests, fault }
}

fn read_into(requests: &mut Vec<(RequestHead, Vec<u8>)>, pieces: &[&[u8]]) -> Result<(), ParseError> {
    let (mut buffer, mut heads, mut unfinished) = (BytesMut::new(), RequestReader::default(), None);
    for piece in pieces {
        buffer.extend_from_slice(piece);
        loop {
            let (head, mut reader) = match unfinished.take() {
                Some(request) => request,
                None => {
                    let Some(head) = heads.advance(&mut buffer)? else { break };
                    let reader = BodyReader::new(head.framing, BODY_LIMIT)?;
                    (head, reader)
                }
            };
            let Some(body) = reader.advance(&mut buffer)? else {
                unfinished = Some((head, reader));
                break;
            };
            requests.push((head, body));
        }
    }
    Ok(())
}
