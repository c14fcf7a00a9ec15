//! Connects to a browser by its `cdpUrl`. The URL may hold secrets, so no error quotes it or the server's reply.

use std::io;

use serde_json::Value;
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{self, http};
use url::{Position, Url};

use super::Transport;
use super::errors::is_host_refusal;
use crate::config::Endpoint;
use crate::formats::framing::pipe::MAX_MESSAGE;
use crate::formats::http1::{Headers, Response, encode_request};
use crate::host::net::{self, Stream};
use crate::host::route::Route;

/// A large Grid's status lists every slot.
const LARGEST_REPLY: usize = 8 << 20;

pub struct Dialer<'a> {
    endpoint: &'a Endpoint,
    route: &'a Route,
}

/// Where the socket is, and the `Host` that the server accepts.
struct Socket {
    host: String,
    target: String,
}

impl<'a> Dialer<'a> {
    /// Every connection takes `route`, whatever address the server gives for itself.
    pub fn new(endpoint: &'a Endpoint, route: &'a Route) -> Self {
        Self { endpoint, route }
    }

    pub async fn connect(&self) -> io::Result<Transport> {
        let url = self.endpoint.url();
        let as_given =
            Socket { host: self.authority(), target: url[Position::BeforePath..Position::AfterQuery].into() };
        let discovered = async { self.open_socket(&self.discover().await?).await };
        match self.is_socket() {
            false => discovered.await,
            true if url.path().starts_with("/devtools/") => self.open_socket(&as_given).await,
            true => match discovered.await {
                Ok(transport) => Ok(transport),
                Err(_) => self.open_socket(&as_given).await,
            },
        }
    }

    /// Checks that the endpoint answers. It opens no WebSocket, because a hosted service would start a browser for one.
    pub async fn probe(&self) -> io::Result<()> {
        if self.is_socket() { self.open().await.map(drop) } else { self.discover().await.map(drop) }
    }

    fn is_socket(&self) -> bool {
        self.endpoint.url().scheme().starts_with("ws")
    }

    fn authority(&self) -> String {
        self.endpoint.url()[Position::BeforeHost..Position::AfterPort].into()
    }

    async fn discover(&self) -> io::Result<Socket> {
        let url = self.endpoint.url();
        let base = url.path().trim_end_matches('/').trim_end_matches("/json/version");
        let target = self.target(&format!("{base}/json/version"));
        let mut host = self.authority();
        let mut reply = self.exchange("GET", &host, &target, "").await?;
        // Chromium accepts only an IP address or localhost as the `Host`, so it refuses a container's name.
        if is_host_refusal(reply.status, &reply.body) {
            host = format!("localhost:{}", self.endpoint.port());
            reply = self.exchange("GET", &host, &target, "").await?;
        }
        if reply.status != 200 {
            return Err(refusal(reply.status));
        }
        let version: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
        let socket = version["webSocketDebuggerUrl"].as_str().and_then(|text| Url::parse(text).ok());
        let socket = socket.ok_or_else(|| io::Error::other("it answers, but not as a browser's debugging port"))?;
        Ok(Socket { host, target: socket_target(socket, url) })
    }

    /// Opens the socket at `path` on the endpoint's host.
    pub async fn connect_at(&self, path: &str) -> io::Result<Transport> {
        self.open_socket(&Socket { host: self.authority(), target: self.target(path) }).await
    }

    /// One HTTP request for `path` below the endpoint's own. `json` may be empty.
    pub async fn request(&self, method: &str, path: &str, json: &str) -> io::Result<Response> {
        let target = self.target(&format!("{}{path}", self.endpoint.url().path().trim_end_matches('/')));
        let response = self.exchange(method, &self.authority(), &target, json).await?;
        if matches!(response.status, 401 | 403) { Err(refusal(response.status)) } else { Ok(response) }
    }

    fn target(&self, path: &str) -> String {
        format!("{path}{}", &self.endpoint.url()[Position::AfterPath..Position::AfterQuery])
    }

    async fn exchange(&self, method: &str, host: &str, target: &str, json: &str) -> io::Result<Response> {
        let mut headers = Headers::default().with("Host", host).with("Connection", "close");
        if !json.is_empty() {
            headers = headers.with("Content-Type", "application/json; charset=utf-8");
        }
        if let Some(authorization) = self.authorization() {
            headers = headers.with("Authorization", authorization);
        }
        net::exchange(self.open().await?, &encode_request(method, target, &headers, json.as_bytes()), LARGEST_REPLY)
            .await
    }

    async fn open_socket(&self, place: &Socket) -> io::Result<Transport> {
        let mut request = format!("ws://{}{}", place.host, place.target).into_client_request().map_err(without_url)?;
        if let Some(authorization) = self.authorization() {
            request.headers_mut().insert(http::header::AUTHORIZATION, authorization.parse().map_err(io::Error::other)?);
        }
        let limits = net::websocket_limits(MAX_MESSAGE);
        let (socket, _) =
            client_async_with_config(request, self.open().await?, Some(limits)).await.map_err(without_url)?;
        Ok(Transport::websocket(socket))
    }

    async fn open(&self) -> io::Result<Box<dyn Stream>> {
        self.route.open(self.endpoint).await
    }

    fn authorization(&self) -> Option<String> {
        let url = self.endpoint.url();
        let pair = format!("{}:{}", url.username(), url.password().unwrap_or_default());
        let decoded: Vec<u8> = percent_encoding::percent_decode_str(&pair).collect();
        (pair != ":").then(|| format!("Basic {}", data_encoding::BASE64.encode(&decoded)))
    }
}

/// The discovered socket's path and query, plus the configured parameters that it lacks.
fn socket_target(mut socket: Url, configured: &Url) -> String {
    for (name, value) in configured.query_pairs() {
        if !socket.query_pairs().any(|(known, _)| known == name) {
            socket.query_pairs_mut().append_pair(&name, &value);
        }
    }
    socket[Position::BeforePath..Position::AfterQuery].into()
}

fn refusal(status: u16) -> io::Error {
    match status {
        401 | 403 => io::Error::new(io::ErrorKind::PermissionDenied, format!("access was refused (HTTP {status})")),
        _ => io::Error::other(format!("it answered HTTP {status}")),
    }
}

/// The library's own messages may quote the URL.
fn without_url(error: tungstenite::Error) -> io::Error {
    match error {
        tungstenite::Error::Io(cause) => cause,
        tungstenite::Error::Http(response) => refusal(response.status().as_u16()),
        _ => io::Error::other("the WebSocket handshake failed"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_configured_query_goes_with_the_discovered_socket() {
        let target =
            |socket: &str, configured: &str| socket_target(socket.parse().unwrap(), &configured.parse().unwrap());
        assert_eq!(
            target("ws://0.0.0.0:3000/devtools/browser/1", "https://a.test?token=t"),
            "/devtools/browser/1?token=t"
        );
        assert_eq!(target("ws://a.test/?token=own", "https://a.test?token=t&b=2"), "/?token=own&b=2");
    }
}
