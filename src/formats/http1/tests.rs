use bytes::BytesMut;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const LIMIT: usize = 300;

type Read = Result<(RequestHead, Vec<u8>), ParseError>;

/// Every request in a stream that arrives `step` bytes at a time, up to the first fault.
fn requests(stream: &[u8], step: usize) -> Vec<Read> {
    let (mut pieces, mut input) = (stream.chunks(step), BytesMut::new());
    let mut reader = RequestReader::default();
    let mut next = || -> Result<Option<(RequestHead, Vec<u8>)>, ParseError> {
        let Some(head) = feed(&mut pieces, &mut input, |input| reader.advance(input))? else { return Ok(None) };
        let mut body = BodyReader::new(head.framing, LIMIT)?;
        Ok(feed(&mut pieces, &mut input, |input| body.advance(input))?.map(|body| (head, body)))
    };
    let mut all = Vec::new();
    while let Some(read) = next().transpose() {
        all.push(read);
        if all.last().is_some_and(Result::is_err) {
            break;
        }
    }
    all
}

fn feed<'a, T>(
    pieces: &mut impl Iterator<Item = &'a [u8]>,
    input: &mut BytesMut,
    mut advance: impl FnMut(&mut BytesMut) -> Result<Option<T>, ParseError>,
) -> Result<Option<T>, ParseError> {
    loop {
        if let Some(read) = advance(input)? {
            return Ok(Some(read));
        }
        let Some(piece) = pieces.next() else { return Ok(None) };
        input.extend_from_slice(piece);
    }
}

fn response(stream: &[u8], step: usize) -> Result<Response, ParseError> {
    let mut reader = ResponseReader::new(LIMIT);
    feed(&mut stream.chunks(step), &mut BytesMut::new(), |input| reader.advance(input))?
        .map_or_else(|| reader.finish(), Ok)
}

fn chunked(body: &[u8], size: usize) -> Vec<u8> {
    let mut stream = b"POST / HTTP/1.1\r\nHost: h\r\nTransfer-Encoding: Chunked\r\n\r\n".to_vec();
    for chunk in body.chunks(size) {
        stream.extend([format!("{:X};note=1\r\n", chunk.len()).as_bytes(), chunk, b"\r\n"].concat());
    }
    stream.extend(b"0\r\nChecksum: 1\r\n\r\n");
    stream
}

fn sized(body: &[u8]) -> Vec<u8> {
    encode_request("POST", "/", &Headers::default().with("Host", "h"), body)
}

fn status_of_fault(stream: &str) -> Option<u16> {
    requests(stream.as_bytes(), 7).pop()?.err().map(|fault| fault.status())
}

#[test]
fn ambiguous_or_oversized_framing_is_refused() {
    for (rest, status) in [
        ("Content-Length: 1\r\nContent-Length: 1\r\n\r\nx", 400),
        ("Content-Length: 1, 1\r\n\r\nx", 400),
        ("Content-Length: +1\r\n\r\nx", 400),
        ("Content-Length:\r\n\r\n", 400),
        ("Content-Length : 1\r\n\r\nx", 400),
        ("Content-Length: 1\n\nx", 400),
        ("Folded: a\r\n b\r\n\r\n", 400),
        ("Host: other\r\n\r\n", 400),
        ("Content-Length: 5\r\nTransfer-Encoding: chunked\r\n\r\n0\r\n\r\n", 400),
        ("Transfer-Encoding: chunked\r\n\r\n1\nx\r\n0\r\n\r\n", 400),
        ("Transfer-Encoding: chunked\r\n\r\n1\r\nxy\r\n0\r\n\r\n", 400),
        ("Transfer-Encoding: chunked\r\n\r\n0x1\r\nx\r\n0\r\n\r\n", 400),
        ("Transfer-Encoding: gzip, chunked\r\n\r\n", 501),
        ("Content-Length: 301\r\n\r\n", 413),
        ("Content-Length: 99999999999999999999999\r\n\r\n", 413),
        ("Transfer-Encoding: chunked\r\n\r\n1\r\nx\r\nFFFFFFFFFFFFFFFFFF\r\n", 413),
        (&format!("Cookie: {}", "x".repeat(head::MAX_BYTES)), 431),
        (&format!("{}\r\n", "A: b\r\n".repeat(head::MAX_HEADERS)), 431),
    ] {
        assert_eq!(status_of_fault(&format!("POST / HTTP/1.1\r\nHost: h\r\n{rest}")), Some(status), "{rest:.80}");
    }
}

#[test]
fn a_first_line_that_is_not_ours_is_refused() {
    for stream in [
        "\x16\x03\x01",
        "GET / HTTP/1.1\r\n\r\n",
        "GET http://h/ HTTP/1.1\r\nHost: h\r\n\r\n",
        "PRI * HTTP/2.0\r\n\r\n",
    ] {
        assert_eq!(status_of_fault(stream), Some(400), "{stream}");
    }
}

#[test]
fn keep_alive_follows_the_version_and_the_connection_header() {
    for (version, connection, expected) in
        [("1.1", "TE", true), ("1.1", "TE, Close", false), ("1.0", "TE", false), ("1.0", "Keep-Alive", true)]
    {
        let stream = format!("\r\nGET /a?b=c HTTP/{version}\r\nHost: h\r\nConnection: {connection}\r\n\r\n");
        let (head, _) = requests(stream.as_bytes(), 1).remove(0).unwrap();
        assert_eq!((head.path(), head.query(), head.keeps_alive()), ("/a", "b=c", expected));
    }
}

#[test]
fn a_header_value_cannot_start_another_header() {
    let sent = Response::json(200, "{}".into()).with_header("Note", "a\r\nSet-Cookie: b");
    assert_eq!(response(&sent.encode(), 5).unwrap().headers.get("set-cookie"), None);
}

#[test]
fn a_response_ends_by_length_by_chunks_or_by_closing() {
    for stream in [
        "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 200 OK\r\nContent-Length:2\r\n\r\nokignored",
        "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\n\r\n",
        "HTTP/1.0 200 OK\r\n\r\nok",
    ] {
        assert_eq!(response(stream.as_bytes(), 3).unwrap().body, b"ok");
    }
    assert!(response(b"HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nok", 3).is_err());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn pipelined_bodies_come_back_whole(
        sent in vec((vec(any::<u8>(), 0..=LIMIT), prop::option::of(1..40_usize)), 1..4),
        step in 1..90_usize,
    ) {
        let stream: Vec<u8> =
            sent.iter().flat_map(|(body, size)| size.map_or_else(|| sized(body), |size| chunked(body, size))).collect();
        let read: Vec<_> = requests(&stream, step).into_iter().map(|read| read.unwrap().1).collect();
        prop_assert_eq!(read, sent.into_iter().map(|(body, _)| body).collect::<Vec<_>>());
    }

    #[test]
    fn damaged_requests_read_the_same_however_they_are_split(
        damage in vec((any::<prop::sample::Index>(), prop::sample::select(b"\r\n :;0F\xff\0".to_vec())), 1..4),
        step in 1..20_usize,
    ) {
        let mut stream = [chunked(b"first body", 4), sized(b"second")].concat();
        for (at, byte) in damage {
            *at.get_mut(&mut stream) = byte;
        }
        prop_assert_eq!(requests(&stream, step), requests(&stream, stream.len()));
    }

    #[test]
    fn a_response_round_trips(status in 400..600_u16, body in vec(any::<u8>(), 0..=LIMIT), step in 1..90_usize) {
        let read = response(&Response::new(status, "image/png", body.clone()).encode(), step).unwrap();
        prop_assert_eq!((read.status, read.headers.get("content-type"), &read.body), (status, Some("image/png"), &body));
    }
}
