//! A blocking client for the HTTP API.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use super::{PATIENCE, Tab};

#[derive(Clone, Debug)]
pub struct Api {
    pub port: u16,
    pub token: String,
    pub profile: Option<String>,
}

impl Api {
    pub fn in_profile(&self, name: &str) -> Api {
        Api { profile: Some(name.into()), ..self.clone() }
    }

    #[track_caller]
    pub fn get(&self, path: &str, query: Value) -> Value {
        self.request("GET", path, query).ok()
    }

    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.request("POST", path, body).ok()
    }

    /// Sends `fields` as the body of a POST, or else as the query. The reply may be an error.
    #[track_caller]
    pub fn request(&self, method: &str, path: &str, fields: Value) -> Reply {
        let request = self.encode(method, path, &fields);
        let bytes = self.exchange(request.as_bytes()).unwrap_or_else(|error| panic!("{method} {path}: {error}"));
        Reply::parse(&bytes, format!("{method} {path} {fields:.300}"))
    }

    /// Opens a tab and waits for its load event.
    #[track_caller]
    pub fn open(&self, url: &str) -> Tab {
        let opened = self.post("/tabs/open", json!({ "url": url }));
        let tab = self.tab(opened["targetId"].as_str().unwrap());
        tab.act("wait", json!({ "loadState": "load", "timeoutMs": PATIENCE.as_secs() * 1000 }));
        tab
    }

    /// A tab that is already open, by any of its handles.
    pub fn tab(&self, id: &str) -> Tab {
        Tab { api: self.clone(), id: id.into() }
    }

    #[track_caller]
    pub fn tab_ids(&self) -> Vec<String> {
        let listing = self.get("/tabs", json!({}));
        listing["tabs"].as_array().unwrap().iter().map(|tab| tab["targetId"].as_str().unwrap().into()).collect()
    }

    /// A bare connection, for tests that write their own bytes or hang up early.
    pub fn connect(&self) -> io::Result<TcpStream> {
        let stream = TcpStream::connect(("127.0.0.1", self.port))?;
        stream.set_read_timeout(Some(2 * PATIENCE))?;
        Ok(stream)
    }

    /// The bytes that `request` sends.
    pub fn encode(&self, method: &str, path: &str, fields: &Value) -> String {
        let mut query = url::form_urlencoded::Serializer::new(String::new());
        query.extend_pairs(self.profile.iter().map(|name| ("profile", name)));
        let mut body = String::new();
        if method == "POST" {
            body = fields.to_string();
        } else {
            for (name, value) in fields.as_object().into_iter().flatten() {
                query.append_pair(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
            }
        }
        let query = query.finish();
        let joint = match (query.is_empty(), path.contains('?')) {
            (true, _) => "",
            (false, true) => "&",
            (false, false) => "?",
        };
        format!(
            "{method} {path}{joint}{query} HTTP/1.1\r\nHost: 127.0.0.1:{}\r\nAuthorization: Bearer {}\r\n\
             Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{body}",
            self.port,
            self.token,
            body.len(),
        )
    }

    fn exchange(&self, request: &[u8]) -> io::Result<Vec<u8>> {
        let mut stream = self.connect()?;
        stream.write_all(request)?;
        let mut reply = Vec::new();
        stream.read_to_end(&mut reply)?;
        Ok(reply)
    }
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub body: Value,
    asked: String,
}

impl Reply {
    #[track_caller]
    fn parse(bytes: &[u8], asked: String) -> Reply {
        let text = std::str::from_utf8(bytes).expect("a reply is UTF-8");
        let (head, body) = text.split_once("\r\n\r\n").unwrap_or_else(|| panic!("{asked}: no reply in {text:?}"));
        let status = head.split(' ').nth(1).and_then(|code| code.parse().ok()).expect("a status line");
        let body = serde_json::from_str(body).unwrap_or_else(|error| panic!("{asked}: {error} in {body:?}"));
        Reply { status, body, asked }
    }

    /// The body of a reply that must be a success.
    #[track_caller]
    pub fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}: {}", self.asked, self.body);
        self.body
    }

    /// The message of a reply that must be an error with this status.
    #[track_caller]
    pub fn error(&self, status: u16) -> &str {
        assert_eq!(self.status, status, "{}: {}", self.asked, self.body);
        self.body["error"].as_str().expect("an error has a message")
    }
}
