//! A `cdpUrl` or `gridUrl`. It may hold secrets, so it prints without them.

use std::fmt;

use url::{Position, Url};

use crate::policy::Host;

#[derive(Clone, PartialEq)]
pub struct Endpoint {
    url: Url,
    host: Host,
}

impl Endpoint {
    pub const RULE: &str = "a URL that starts with http://, https://, ws:// or wss://";

    pub fn parse(text: &str) -> Option<Self> {
        let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss"))?;
        Some(Self { host: Host::of(&url)?, url })
    }

    pub fn loopback(port: u16) -> Self {
        Self::parse(&format!("http://127.0.0.1:{port}")).expect("any port makes a URL")
    }

    /// Uses `port` unless the URL names one.
    pub(super) fn or_port(mut self, port: Option<u16>) -> Self {
        if self.url.port().is_none() {
            let _ = self.url.set_port(port);
        }
        self
    }

    /// The URL with its secrets. Use it to connect, and never show it.
    pub fn url(&self) -> &Url {
        &self.url
    }

    pub fn host(&self) -> &Host {
        &self.host
    }

    pub fn is_http(&self) -> bool {
        self.url.scheme().starts_with("http")
    }

    pub fn port(&self) -> u16 {
        self.url.port_or_known_default().unwrap_or_default()
    }
}

/// Hides the query and all but plain words of the path. Services put API keys there, and the id of a browser's socket
/// is enough to control that browser.
impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.url.scheme(), &self.url[Position::BeforeHost..Position::AfterPort])?;
        for segment in self.url.path().split('/').filter(|segment| !segment.is_empty()) {
            let is_word = segment.len() <= 12 && segment.bytes().all(|byte| byte.is_ascii_lowercase());
            write!(f, "/{}", if is_word { segment } else { "***" })?;
        }
        f.write_str(if self.url.query().is_some() { "?***" } else { "" })
    }
}

impl fmt::Debug for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
