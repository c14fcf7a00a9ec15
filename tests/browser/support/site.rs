//! A web server on loopback. `127.0.0.1` and `localhost` reach it as two sites, which Chromium keeps in two processes.

use std::collections::{BTreeSet, HashMap};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::{fs, thread};

use serde_json::Value;

use super::eventually_some;

const PRELUDE: &str = concat!("<!doctype html><script>", include_str!("../../fixtures/report.js"), "</script>");

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

#[derive(Default)]
struct State {
    routes: HashMap<String, Handler>,
    folder: Option<PathBuf>,
    requests: Vec<Request>,
    reports: Vec<Value>,
    closed: bool,
}

pub struct Site {
    pub port: u16,
    state: Arc<Mutex<State>>,
}

impl Site {
    pub fn start() -> Site {
        let listener = listen_on_unused_port();
        let site = Site { port: listener.local_addr().unwrap().port(), state: Arc::default() };
        let state = site.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.lock().unwrap().closed) {
                let state = state.clone();
                // A browser may hang up at any point, and that is no fault.
                thread::spawn(move || answer(stream, &state).ok());
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://127.0.0.1:{}{path}", self.port)
    }

    /// The same address on the other site.
    pub fn cross_site(&self, url: &str) -> String {
        url.replacen("127.0.0.1", "localhost", 1)
    }

    /// Serves a page at a new path and returns its URL. Its scripts can call `report(value)`.
    pub fn page(&self, html: &str) -> String {
        let number = self.state.lock().unwrap().routes.len();
        self.page_at(&format!("/page-{number}"), html)
    }

    pub fn page_at(&self, path: &str, html: &str) -> String {
        let page = Response::page(html);
        self.route(path, move |_| page.clone())
    }

    /// Answers a path with `handler`, and returns its URL. Each request has its own thread, so a handler may block.
    pub fn route(&self, path: &str, handler: impl Fn(&Request) -> Response + Send + Sync + 'static) -> String {
        self.state.lock().unwrap().routes.insert(path.into(), Arc::new(handler));
        self.url(path)
    }

    /// Answers paths that have no route with the files in `folder`.
    pub fn serve_folder(&self, folder: impl Into<PathBuf>) {
        self.state.lock().unwrap().folder = Some(folder.into());
    }

    /// The requests for `path` so far.
    pub fn requests(&self, path: &str) -> Vec<Request> {
        self.state.lock().unwrap().requests.iter().filter(|request| request.path == path).cloned().collect()
    }

    /// The path of every request so far.
    pub fn paths(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.iter().map(|request| request.path.clone()).collect()
    }

    /// What pages have passed to `report`, in order. A report is here by the time that `report` returns.
    pub fn reports(&self) -> Vec<Value> {
        self.state.lock().unwrap().reports.clone()
    }

    #[track_caller]
    pub fn wait_for_reports(&self, count: usize) -> Vec<Value> {
        eventually_some(&format!("pages have made {count} reports"), || {
            Some(self.reports()).filter(|reports| reports.len() >= count)
        })
    }
}

/// The system hands out a port again. In a shared browser, the new site would then get the earlier one's service
/// worker, storage and cache.
pub fn listen_on_unused_port() -> TcpListener {
    static USED: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    let mut listeners = std::iter::repeat_with(|| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.find(|listener| USED.lock().unwrap().insert(listener.local_addr().unwrap().port())).unwrap()
}

impl Drop for Site {
    fn drop(&mut self) {
        self.state.lock().unwrap().closed = true;
        // Wakes the accepting thread, so that it sees the flag.
        TcpStream::connect(("127.0.0.1", self.port)).ok();
    }
}

fn answer(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let request = Request::read(&mut BufReader::new(&stream))?;
    let (handler, folder) = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        if request.path == "/report" {
            state.reports.push(serde_json::from_slice(&request.body)?);
        }
        (state.routes.get(&request.path).cloned(), state.folder.clone())
    };
    let response = match (handler, request.path.as_str()) {
        (Some(handler), _) => handler(&request),
        // A 404 for the icon would show up in the console log.
        (None, "/report" | "/favicon.ico") => Response::new(204, "").header("Access-Control-Allow-Origin", "*"),
        (None, path) => {
            folder.and_then(|folder| Response::file(&folder, path)).unwrap_or(Response::new(404, "Not here"))
        }
    };
    stream.write_all(&response.encode())
}

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    /// By name, in lower case.
    pub headers: HashMap<String, String>,
    pub body: Vec<u8>,
}

impl Request {
    fn read(reader: &mut impl BufRead) -> io::Result<Request> {
        let mut head = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let first = head.next().unwrap_or_default();
        let [method, target, _] = first.split(' ').collect::<Vec<_>>()[..] else {
            return Err(io::ErrorKind::InvalidData.into());
        };
        let (path, query) = target.split_once('?').unwrap_or((target, ""));
        let headers: HashMap<String, String> = head
            .filter_map(|line| line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into())))
            .collect();
        let mut body = Vec::new();
        let length = headers.get("content-length").and_then(|length| length.parse().ok()).unwrap_or(0);
        reader.take(length).read_to_end(&mut body)?;
        Ok(Request { method: method.into(), path: path.into(), query: query.into(), headers, body })
    }
}

#[derive(Clone, Debug)]
pub struct Response {
    status: u16,
    headers: Vec<(String, String)>,
    body: Vec<u8>,
}

impl Response {
    /// HTML, unless a `Content-Type` header is added.
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Response {
        Response { status, headers: Vec::new(), body: body.into() }
    }

    /// A document that has `report`.
    pub fn page(html: &str) -> Response {
        Response::new(200, [PRELUDE, html].concat())
    }

    pub fn redirect(url: &str) -> Response {
        Response::new(302, "").header("Location", url)
    }

    pub fn header(mut self, name: &str, value: &str) -> Response {
        self.headers.push((name.into(), value.into()));
        self
    }

    fn file(folder: &Path, path: &str) -> Option<Response> {
        if path.contains("..") {
            return None;
        }
        let kind = match path.rsplit('.').next()? {
            "html" => "text/html; charset=utf-8",
            "css" => "text/css",
            "js" => "text/javascript",
            "svg" => "image/svg+xml",
            _ => "application/octet-stream",
        };
        Some(Response::new(200, fs::read(folder.join(path.trim_start_matches('/'))).ok()?).header("Content-Type", kind))
    }

    fn encode(&self) -> Vec<u8> {
        let mut head = format!("HTTP/1.1 {} Status\r\nConnection: close\r\n", self.status);
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        let length = self.body.len().to_string();
        for (name, value) in [("Content-Type", "text/html; charset=utf-8"), ("Content-Length", &length)] {
            if !self.headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(name)) {
                head += &format!("{name}: {value}\r\n");
            }
        }
        [head.as_bytes(), b"\r\n", &self.body].concat()
    }
}
