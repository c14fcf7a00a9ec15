//! The HTTP server, byte by byte. No test here starts a browser.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;

use crate::support::*;

struct Client(BufReader<TcpStream>);

impl Client {
    fn of(daemon: &Daemon) -> Client {
        Client(BufReader::new(daemon.api.connect().unwrap()))
    }

    fn send(&mut self, bytes: &str) -> &mut Client {
        self.0.get_mut().write_all(bytes.as_bytes()).unwrap();
        self
    }

    /// The status and the body, which is null if there is none.
    fn reply(&mut self) -> (u16, Value) {
        let head: Vec<_> = (&mut self.0).lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
        let mut body = vec![0; length.unwrap_or(0)];
        self.0.read_exact(&mut body).unwrap();
        (head[0][9..12].parse().unwrap(), serde_json::from_slice(&body).unwrap_or_default())
    }

    fn is_closed(&mut self) -> bool {
        self.0.read(&mut [0]).is_ok_and(|count| count == 0)
    }
}

fn head(line: &str, headers: &str) -> String {
    format!("{line} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n{headers}\r\n")
}

fn create(name: &str) -> String {
    let body = json!({ "name": name }).to_string();
    head("POST /profiles/create", &format!("Content-Length: {}\r\n", body.len())) + &body
}

fn has_profile(daemon: &Daemon, name: &str) -> bool {
    daemon.api.in_profile(name).request("GET", "/", json!({})).status == 200
}

fn daemon() -> Daemon {
    Daemon::start(Home::new(json!({})))
}

#[test]
fn pipelined_requests_run_in_order_past_an_error() {
    let daemon = daemon();
    let mut client = Client::of(&daemon);
    client.send(&[create("a"), create("a"), head("GET /nowhere", ""), head("GET /?profile=a", "")].concat());
    let statuses: Vec<_> = (0..4).map(|_| client.reply().0).collect();
    assert_eq!(statuses, [200, 409, 404, 200]);
    assert_eq!(client.send(&head("GET /", "Connection: close\r\n")).reply().0, 200);
    assert!(client.is_closed());
}

#[test]
fn a_chunked_body_follows_100_continue_a_byte_at_a_time() {
    let daemon = daemon();
    let mut client = Client::of(&daemon);
    client.send(&head("POST /profiles/create", "Transfer-Encoding: chunked\r\nExpect: 100-continue\r\n"));
    assert_eq!(client.reply().0, 100);
    for byte in "8;note=1\r\n{\"name\":\r\n4\r\n\"b\"}\r\n0\r\nTrailer: 1\r\n\r\n".chars() {
        client.send(&byte.to_string());
    }
    assert_eq!(client.reply().1["profile"], "b");
}

#[test]
fn nothing_runs_after_a_request_whose_end_is_in_doubt() {
    let daemon = daemon();
    let stranger = format!("POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: {}\r\n\r\n", create("c").len());
    for (request, status) in [
        (head("POST /stop", "Content-Length: 5\r\nTransfer-Encoding: chunked\r\n") + "0\r\n\r\n", 400),
        (head("POST /stop", "Content-Length: 0\r\nContent-Length: 9\r\n"), 400),
        (head("POST /stop", "Content-Length: +0\r\n"), 400),
        (head("POST /stop", "Content-Length : 0\r\n"), 400),
        (head("POST /stop", "Transfer-Encoding:\r\n chunked\r\n") + "0\r\n\r\n", 400),
        (head("POST /stop", "Transfer-Encoding: chunked\r\n") + "0x0\r\n\r\n", 400),
        (head("POST /stop", "Content-Length: 1048577\r\nExpect: 100-continue\r\n"), 413),
        (head("GET /", &format!("Padding: {}\r\n", "x".repeat(70_000))), 431),
        (stranger, 401),
    ] {
        let mut client = Client::of(&daemon);
        let (found, body) = client.send(&(request.clone() + &create("c"))).reply();
        assert!(found == status && body["error"].is_string() && client.is_closed(), "{request:.200}: {found} {body}");
    }
    assert!(!has_profile(&daemon, "c"));
}

#[test]
fn other_sites_and_names_are_refused_even_with_the_secret() {
    let daemon = daemon();
    for (header, status) in [
        ("Origin: https://a.example", 403),
        ("Origin: null", 403),
        ("Referer: https://a.example/localhost", 403),
        ("Sec-Fetch-Site: cross-site\r\nOrigin: http://localhost", 403),
        ("Origin: http://localhost:3000\r\nReferer: https://a.example/", 200),
    ] {
        assert_eq!(
            Client::of(&daemon).send(&head("POST /stop", &format!("{header}\r\n"))).reply().0,
            status,
            "{header}"
        );
    }
    assert_eq!(Client::of(&daemon).send(&head("GET /", "").replace("localhost", "a.example")).reply().0, 403);
}

#[test]
fn the_port_cannot_end_the_daemon() {
    let daemon = daemon();
    daemon.api.request("POST", "/daemon", json!({ "action": "shutdown" })).error(404);
}

#[test]
fn a_changed_secret_holds_from_the_next_request() {
    let daemon = daemon();
    let mut client = Client::of(&daemon);
    assert_eq!(client.send(&head("GET /", "")).reply().0, 200);
    daemon.home.configure(json!({ "gateway": { "auth": { "mode": "password", "password": "p:w" } } }));
    assert_eq!(client.send(&head("GET /", "")).reply().0, 401);
    assert_eq!(client.send(&head("GET /", "X-OpenClaw-Password: p:w\r\n")).reply().0, 200);
    let basic = format!("basic {}", data_encoding::BASE64.encode(b"anyone:p:w"));
    assert_eq!(client.send(&head("GET /", "").replace(&format!("Bearer {TOKEN}"), &basic)).reply().0, 200);
}

const MAX_CONNECTIONS: usize = 384;

#[test]
fn idle_and_stalled_connections_make_way() {
    let daemon = daemon();
    let mut crowd: Vec<_> = (0..MAX_CONNECTIONS).map(|_| Client::of(&daemon)).collect();
    for client in &mut crowd {
        assert_eq!(client.send(&(head("GET /tabs", "") + "GET /ta")).reply().0, 200);
    }
    let mut newcomer = Client::of(&daemon);
    assert_eq!(newcomer.send(&(head("GET /tabs", "") + "GET /ta")).reply().0, 200);
    assert!(crowd[0].is_closed());
    crowd[0] = newcomer;

    // Once told to continue, a connection is at work.
    for client in &mut crowd {
        let rest = &head("GET /tabs", "Content-Length: 2\r\nExpect: 100-continue\r\n")["GET /ta".len()..];
        assert_eq!(client.send(rest).reply().0, 100);
    }
    daemon.api.request("GET", "/", json!({})).error(503);
    daemon.home.cli(&["status"]);
    assert!(crowd.iter_mut().all(|client| client.send("{}").reply().0 == 200));
}

#[test]
fn half_an_emoji_does_not_spoil_a_body() {
    let daemon = daemon();
    let body = r#"{"targetId": "\ud83d"}"#;
    let request = head("POST /stop", &format!("Content-Length: {}\r\n", body.len())) + body;
    assert_eq!(Client::of(&daemon).send(&request).reply().0, 200);
}
