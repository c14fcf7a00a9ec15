//! A server that the user names: its HTTP API, or its gateway socket.

use std::time::Duration;

use tokio::time::{sleep, timeout};
use tokio_tungstenite::client_async_with_config;
use url::Position;

use super::{PING_EVERY, ping};
use crate::api::{Call, Failure, FailureKind, Result};
use crate::config::{Credential, Endpoint};
use crate::formats::http1::Headers;
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::net::{self, Stream};
use crate::host::{block_on, env};
use crate::wire::control::VERSION;
use crate::wire::gateway::{self, BrowserRequest, Connect, Frame, Peer, Secrets};
use crate::wire::http::{MAX_REPLY_BYTES, encode_call};
use crate::wire::link::{CloseReason, Link, LinkEvent, limited_to};
use crate::wire::{Outcome, no_reply_within, outcome_of};

pub struct Remote {
    endpoint: Endpoint,
    secret: String,
}

impl Remote {
    /// This machine's own secret is tried only on loopback, so that a mistyped host never sees it.
    pub fn new(home: &Home, url: &str, token: Option<&str>) -> Result<Self> {
        let endpoint = Endpoint::parse(url)
            .ok_or_else(|| Failure::invalid("a server's address starts with http://, https://, ws:// or wss://"))?;
        let given = token.map(str::to_owned).or_else(|| env("OPENCLAW_GATEWAY_TOKEN"));
        let own = || match ConfigFile::new(home).current().ok()?.auth.credential()? {
            Credential::Token(secret) | Credential::Password(secret) => {
                endpoint.host().is_loopback().then(|| secret.clone())
            }
        };
        let secret = given.or_else(|| env("OPENCLAW_GATEWAY_PASSWORD")).or_else(own).ok_or_else(|| {
            Failure::invalid("the server's secret is needed").advice("give --token, or set OPENCLAW_GATEWAY_TOKEN")
        })?;
        Ok(Self { endpoint, secret: secret.trim().to_owned() })
    }

    /// Blocks until the reply comes or `patience` runs out.
    pub fn send(&self, call: &Call, patience: Option<Duration>) -> Outcome {
        let timed_out = async {
            let Some(patience) = patience else { return self.until_unresponsive().await };
            sleep(patience).await;
            no_reply_within(patience)
        };
        block_on(async {
            tokio::select! {
                biased;
                outcome = self.ask(call) => outcome,
                failure = timed_out => Err(failure),
            }
        })?
    }

    pub fn authority(&self) -> &str {
        &self.endpoint.url()[Position::BeforeHost..Position::AfterPort]
    }

    /// Opens the gateway socket and sends `connect`, with our version and the secret added.
    pub async fn join(&self, connect: Connect, max_message_bytes: usize) -> Result<Link> {
        let url = format!("ws://{}{}", self.authority(), self.endpoint.url().path());
        let opened = client_async_with_config(url, self.open().await?, Some(limited_to(max_message_bytes))).await;
        let mut link = Link::new(opened.map_err(|cause| self.unreachable(cause))?.0);
        self.next_frame(&mut link).await?;
        let connect = Connect {
            min_protocol: gateway::PROTOCOL,
            max_protocol: gateway::PROTOCOL,
            client: Peer { version: VERSION.to_owned(), platform: std::env::consts::OS.to_owned(), ..connect.client },
            auth: Secrets::either(&self.secret),
            ..connect
        };
        link.queue(gateway::request(gateway::CONNECT, gateway::CONNECT, &connect));
        self.response(&mut link).await?;
        Ok(link)
    }

    async fn ask(&self, call: &Call) -> Outcome {
        let is_gateway = self.endpoint.url().scheme().starts_with("ws");
        if is_gateway { self.over_gateway(call).await } else { self.over_http(call).await }
    }

    /// Returns when the server no longer answers pings. A refusal counts as an answer.
    async fn until_unresponsive(&self) -> Failure {
        loop {
            sleep(PING_EVERY).await;
            match timeout(2 * PING_EVERY, self.ask(&ping())).await {
                Ok(Err(failure)) if failure.kind == FailureKind::Unreachable => return failure,
                Ok(_) => {}
                Err(_) => return self.unreachable("it has fallen silent"),
            }
        }
    }

    async fn over_gateway(&self, call: &Call) -> Outcome {
        let client = Peer { id: "gateway-client".to_owned(), mode: "backend".to_owned(), ..Peer::default() };
        let connect = Connect { client, scopes: vec![gateway::ADMIN_SCOPE.to_owned()], ..Connect::default() };
        let mut link = self.join(connect, MAX_REPLY_BYTES).await?;
        link.queue(gateway::request("1", gateway::BROWSER_REQUEST, &BrowserRequest::from(call.clone())));
        let outcome = self.response(&mut link).await;
        link.close(CloseReason::DONE).await;
        outcome
    }

    async fn over_http(&self, call: &Call) -> Outcome {
        let headers = Headers::default()
            .with("Host", self.authority())
            .with("Authorization", format!("Bearer {}", self.secret))
            .with("x-openclaw-password", &self.secret);
        let path = format!("{}{}", self.endpoint.url().path().trim_end_matches('/'), call.path);
        let request = encode_call(&Call { path, ..call.clone() }, headers);
        let response = net::exchange(self.open().await?, &request, MAX_REPLY_BYTES).await;
        outcome_of(response.map_err(|cause| self.unreachable(cause))?)
    }

    async fn open(&self) -> Result<Box<dyn Stream>> {
        let found = tokio::net::lookup_host((self.endpoint.host().to_string(), 0)).await;
        let addresses: Vec<_> = found.map_err(|cause| self.unreachable(cause))?.map(|found| found.ip()).collect();
        net::open(&self.endpoint, &addresses).await.map_err(|cause| self.unreachable(cause))
    }

    /// Only one request is open at a time, so the next response belongs to it.
    async fn response(&self, link: &mut Link) -> Outcome {
        loop {
            if let Frame::Res { payload, error, .. } = self.next_frame(link).await? {
                return gateway::outcome_of(&payload, error);
            }
        }
    }

    async fn next_frame(&self, link: &mut Link) -> Result<Frame> {
        loop {
            match link.next().await {
                LinkEvent::Text(text) => return serde_json::from_str(&text).map_err(|cause| self.unreachable(cause)),
                LinkEvent::Ended(_) => return Err(self.unreachable("it closed the connection")),
                LinkEvent::Binary | LinkEvent::Drained => {}
            }
        }
    }

    fn unreachable(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::new(FailureKind::Unreachable, format!("no answer from {}: {cause}", self.authority()))
            .ask_user("is `tabhand serve` running there?")
    }
}
