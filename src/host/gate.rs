//! The policy in force, joined to name resolution: the one place that says whether a URL or a connection may go.

use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;

use super::config_file::ConfigFile;
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::policy::{Denial, Host};
use crate::sync::Locked;

const LOOKUP_TIME: Duration = Duration::from_secs(10);
const ANSWER_LIFETIME: Duration = Duration::from_secs(30);
const HOSTS_REMEMBERED: usize = 256;

pub type Resolver = Box<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

#[derive(Clone)]
pub struct Gate(Arc<Shared>);

struct Shared {
    config: Arc<ConfigFile>,
    resolver: Resolver,
    /// Addresses are remembered, never verdicts, so a change of policy holds at once.
    answers: Recent<(Instant, Vec<IpAddr>)>,
    failures: Recent<Failure>,
    /// The live view's, which no policy opens to the browser.
    reserved_port: Mutex<Option<u16>>,
}

/// Why a connection was not made. The browser reports all of these alike.
#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    Denied(Denial),
    Unresolved,
    Unreachable(io::ErrorKind),
}

impl Gate {
    pub fn new(config: Arc<ConfigFile>) -> Self {
        Self::with_resolver(config, Box::new(|name| Box::pin(system_lookup(name))))
    }

    pub fn with_resolver(config: Arc<ConfigFile>, resolver: Resolver) -> Self {
        Self(Arc::new(Shared {
            config,
            resolver,
            answers: Recent::new(),
            failures: Recent::new(),
            reserved_port: Mutex::default(),
        }))
    }

    pub fn config(&self) -> &ConfigFile {
        &self.0.config
    }

    /// Whether every http(s) host is allowed.
    pub fn is_open(&self) -> bool {
        self.0.config.in_force().policy.is_open()
    }

    /// Whether a document may be loaded from `url`, or read there.
    pub async fn check(&self, url: &str) -> Result<()> {
        if self.leads_to_reserved_port(url).await {
            return Err(Error::NavigationBlocked(
                "this is the live view, which is for a person; open it in a browser that tabhand does not drive".into(),
            ));
        }
        let config = self.0.config.in_force();
        let Some(host) = config.policy.judge_document(url)? else { return Ok(()) };
        let addresses = self.resolve(&host).await.map_err(|failure| Error::NavigationUnchecked(failure.to_string()))?;
        Ok(config.policy.judge_addresses(&host, &addresses)?)
    }

    pub fn reserve_port(&self, port: Option<u16>) {
        *self.0.reserved_port.locked() = port;
    }

    pub fn is_reserved(&self, addresses: &[IpAddr], port: u16) -> bool {
        let is_local = |address: IpAddr| address.is_loopback() || address.is_unspecified();
        *self.0.reserved_port.locked() == Some(port) && addresses.iter().map(IpAddr::to_canonical).any(is_local)
    }

    async fn leads_to_reserved_port(&self, url: &str) -> bool {
        let Some(port) = *self.0.reserved_port.locked() else { return false };
        let url = url::Url::parse(url).ok().filter(|url| url.port_or_known_default() == Some(port));
        let Some(host) = url.and_then(|url| Host::parse(url.host_str()?)) else { return false };
        self.resolve(&host).await.is_ok_and(|addresses| self.is_reserved(&addresses, port))
    }

    /// The addresses at which `host` may be reached. Connect to these, and never resolve the name again.
    pub async fn admit(&self, host: &Host) -> Result<Vec<IpAddr>, Failure> {
        self.0.config.in_force().policy.judge_host(host).map_err(Failure::Denied)?;
        let addresses = self.resolve(host).await?;
        self.0.config.in_force().policy.judge_addresses(host, &addresses).map_err(Failure::Denied)?;
        Ok(addresses)
    }

    /// Notes how the proxy's latest connection to `host` went.
    pub fn record(&self, host: &Host, failure: Option<Failure>) {
        self.0.failures.set(host, failure);
    }

    /// Why the proxy's latest connection to `host` failed, if it did.
    pub fn failure_for(&self, host: &str) -> Option<Failure> {
        self.0.failures.get(&Host::parse(host)?)
    }

    /// As `failure_for`, in words.
    pub fn refusal_for(&self, host: &str) -> Option<String> {
        self.failure_for(host).map(|failure| failure.to_string())
    }

    /// Looks `host` up without judging it.
    pub async fn resolve(&self, host: &Host) -> Result<Vec<IpAddr>, Failure> {
        let name = match host {
            Host::Address(address) => return Ok(vec![*address]),
            // As in browsers, these names never go to DNS.
            _ if host.is_loopback() => return Ok(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]),
            Host::Name(name) => name.clone(),
        };
        if let Some((_, addresses)) = self.0.answers.get(host).filter(|(at, _)| at.elapsed() < ANSWER_LIFETIME) {
            return Ok(addresses);
        }
        let answer = Deadline::after(LOOKUP_TIME).within((self.0.resolver)(name)).await;
        let addresses = answer.and_then(Result::ok).filter(|found| !found.is_empty()).ok_or(Failure::Unresolved)?;
        self.0.answers.set(host, Some((Instant::now(), addresses.clone())));
        Ok(addresses)
    }
}

impl std::fmt::Display for Failure {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Denied(denial) => write!(f, "blocked by policy: {denial}"),
            Self::Unresolved => {
                f.write_str("net::ERR_NAME_NOT_RESOLVED: no such host; check its spelling and the network")
            }
            Self::Unreachable(io::ErrorKind::ConnectionRefused) => {
                f.write_str("net::ERR_CONNECTION_REFUSED: nothing listens on that port; check that the server runs")
            }
            Self::Unreachable(io::ErrorKind::TimedOut) => f.write_str("net::ERR_CONNECTION_TIMED_OUT"),
            Self::Unreachable(cause) => write!(f, "net::ERR_CONNECTION_FAILED: {cause}"),
        }
    }
}

async fn system_lookup(name: String) -> io::Result<Vec<IpAddr>> {
    Ok(tokio::net::lookup_host((name, 0)).await?.map(|found| found.ip()).collect())
}

/// A value for each of the hosts that were set last.
struct Recent<T>(Mutex<VecDeque<(Host, T)>>);

impl<T: Clone> Recent<T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, host: &Host) -> Option<T> {
        self.0.locked().iter().find(|(known, _)| known == host).map(|(_, value)| value.clone())
    }

    fn set(&self, host: &Host, value: Option<T>) {
        let mut entries = self.0.locked();
        entries.retain(|(known, _)| known != host);
        if let Some(value) = value {
            entries.push_front((host.clone(), value));
            entries.truncate(HOSTS_REMEMBERED);
        }
    }
}
