//! Resolves names and applies the policy in force. It is the only place that decides whether a URL or a connection is
//! allowed, and which proxy it goes through.

mod connect_error;
mod files;
mod sites;

use std::collections::VecDeque;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use url::Url;

use super::config_file::ConfigFile;
use super::route::Route;
use super::upstream::{self, UpstreamProxy};
use crate::api::{Failure, FailureKind, Remedy, Result};
use crate::cdp::may_be_closed_by_proxy;
use crate::config::{Endpoint, ProxySetting, Traffic};
use crate::policy::{Denial, Host};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;
pub use connect_error::{ConnectError, HOW_TO_TRUST};
pub use files::is_file_url;
pub use sites::SiteLimit;

const LOOKUP_TIME: Duration = Duration::from_secs(10);
/// For a name that a proxy or a remote browser may resolve instead. On a network where a proxy is the only way out, DNS
/// often does not answer for outside names.
const QUICK_LOOKUP_TIME: Duration = Duration::from_secs(1);
const ANSWER_LIFETIME: Duration = Duration::from_secs(30);
/// A lookup that timed out is remembered for long, so that we seldom wait for it again.
const TIMEOUT_LIFETIME: Duration = Duration::from_secs(600);
const HOSTS_REMEMBERED: usize = 256;

pub type Resolver = Box<dyn Fn(String) -> BoxFuture<'static, io::Result<Vec<IpAddr>>> + Send + Sync>;

#[derive(Clone)]
pub struct PolicyChecker {
    shared: Arc<Shared>,
    /// Those of a bounded session. They are judged first, as even the lookup of a name tells something to its owner.
    sites: Option<Arc<SiteLimit>>,
    failures: Arc<Recent<(Host, u16), ConnectError>>,
}

struct Shared {
    config: Arc<ConfigFile>,
    resolver: Resolver,
    /// DNS answers and when they expire. Verdicts are never cached, so a change of policy applies at once.
    answers: Recent<Host, (Instant, Vec<IpAddr>)>,
    /// The live view's port. The browser may never reach it, whatever the policy says.
    reserved_port: Mutex<Option<u16>>,
}

impl PolicyChecker {
    pub fn new(config: Arc<ConfigFile>) -> Self {
        Self::with_resolver(config, Box::new(|name| Box::pin(system_lookup(name))))
    }

    pub fn with_resolver(config: Arc<ConfigFile>, resolver: Resolver) -> Self {
        let shared = Shared { config, resolver, answers: Recent::new(), reserved_port: Mutex::default() };
        Self { shared: Arc::new(shared), sites: None, failures: Arc::new(Recent::new()) }
    }

    /// The same policy, for a bounded session.
    pub fn within(&self, sites: &Arc<SiteLimit>) -> Self {
        Self { shared: Arc::clone(&self.shared), sites: Some(Arc::clone(sites)), failures: Arc::new(Recent::new()) }
    }

    pub fn is_bounded(&self) -> bool {
        self.sites.is_some()
    }

    pub fn config(&self) -> &ConfigFile {
        &self.shared.config
    }

    /// Whether every http(s) host is allowed.
    pub fn is_open(&self) -> bool {
        self.shared.config.in_force().policy.is_open() && !self.is_bounded()
    }

    /// Whether a document may be loaded from `url`, or read there.
    pub async fn check(&self, url: &str) -> Result<()> {
        self.sites.as_ref().map_or(Ok(()), |sites| sites.check(url))?;
        if self.leads_to_reserved_port(url).await {
            return Err(Failure::new(FailureKind::NavigationBlocked, "this is the live view, which is for a person")
                .advice("open it in a browser that tabhand does not drive"));
        }
        let config = self.shared.config.in_force();
        let Some((host, port)) = config.policy.judge_document(url)? else { return Ok(()) };
        let traffic = Url::parse(url).map_or(Traffic::Plain, |url| Traffic::of(&url));
        // A browser in a container or on a Grid's node knows names that this machine does not.
        let addresses = if config.policy.lists(&host, port) || config.network.proxy_for(&host, port, traffic).is_some()
        {
            self.resolve_quickly(&host).await
        } else {
            self.resolve(&host).await.map_err(|failure| unchecked(&host, &failure))?
        };
        Ok(config.policy.judge_addresses(&host, port, &addresses)?)
    }

    /// Whether `host` is private, and so is denied unless the policy lists it.
    pub async fn is_private(&self, host: &Host) -> bool {
        let config = self.shared.config.in_force();
        let addresses = match config.network.choices().next() {
            Some(_) => self.resolve_quickly(host).await,
            None => self.resolve(host).await.unwrap_or_default(),
        };
        config.policy.is_private(host, &addresses)
    }

    pub fn reserve_port(&self, port: Option<u16>) {
        *self.shared.reserved_port.locked() = port;
    }

    pub fn is_reserved(&self, addresses: &[IpAddr], port: u16) -> bool {
        *self.shared.reserved_port.locked() == Some(port) && addresses.iter().any(is_this_machine)
    }

    async fn leads_to_reserved_port(&self, url: &str) -> bool {
        let Some(reserved) = *self.shared.reserved_port.locked() else { return false };
        let Some((host, port)) = Host::and_port_of_str(url).filter(|(_, port)| *port == reserved) else { return false };
        self.resolve(&host).await.is_ok_and(|addresses| self.is_reserved(&addresses, port))
    }

    /// The route to `host`, if the policy allows it.
    pub async fn admit(&self, host: &Host, port: u16, traffic: Traffic) -> Result<Route, ConnectError> {
        self.route_via(self.shared.config.in_force().network.proxy_for(host, port, traffic), host, port).await
    }

    /// The checks of a connection that need no lookup.
    pub fn judge_name(&self, host: &Host, port: u16) -> Result<(), Denial> {
        if self.sites.as_ref().is_some_and(|sites| !sites.admits(host, port)) {
            return Err(Denial::OutsideSites);
        }
        self.shared.config.in_force().policy.judge_host(host, port)
    }

    /// As `admit`, with this proxy or none.
    pub async fn route_via(
        &self,
        choice: Option<&ProxySetting>,
        host: &Host,
        port: u16,
    ) -> Result<Route, ConnectError> {
        let config = self.shared.config.in_force();
        self.judge_name(host, port).map_err(ConnectError::Denied)?;
        let addresses = if choice.is_some() { self.resolve_quickly(host).await } else { self.resolve(host).await? };
        self.shared.config.in_force().policy.judge_addresses(host, port, &addresses).map_err(ConnectError::Denied)?;
        // This machine is reached directly, since a remote proxy would take a loopback name to mean itself.
        let choice = choice.filter(|_| config.network.carries_loopback() || !addresses.iter().any(is_this_machine));
        let hop = match choice {
            Some(choice) => Some(self.locate(choice).await?),
            None => None,
        };
        Ok(Route { host: host.clone(), port, addresses, hop })
    }

    /// Resolves the user's proxy.
    pub async fn locate(&self, choice: &ProxySetting) -> Result<UpstreamProxy, ConnectError> {
        let upstream = choice.clone().map_err(ConnectError::Upstream)?;
        let addresses =
            self.resolve(&upstream.host).await.map_err(|_| upstream::unreachable(&upstream, &"no such host"))?;
        Ok(UpstreamProxy { upstream, addresses })
    }

    /// Why the policy refuses a browser's endpoint. A name that does not resolve yet is judged at every connection.
    pub async fn denial_of(&self, endpoint: &Endpoint) -> Option<Denial> {
        let admitted = self.admit(endpoint.host(), endpoint.port(), Traffic::of(endpoint.url())).await;
        if let Err(ConnectError::Denied(denial)) = admitted { Some(denial) } else { None }
    }

    /// Records the outcome of our proxy's latest connection to this host and port.
    pub fn record(&self, host: &Host, port: u16, failure: Option<ConnectError>) {
        self.failures.set((host.clone(), port), failure);
    }

    /// Why the proxy's latest connection to the host and port of `url` failed, if it did.
    pub fn failure_at(&self, url: &str) -> Option<String> {
        self.failures.get(&Host::and_port_of_str(url)?).map(|failure| failure.to_string())
    }

    /// Each host and port to which the proxy's latest connection met with `denial`.
    pub fn refused_for(&self, denial: Denial) -> Vec<String> {
        let failures = self.failures.0.locked();
        let refused = failures.iter().filter(|(_, failure)| *failure == ConnectError::Denied(denial));
        refused.map(|((host, port), _)| host.authority(*port)).collect()
    }

    /// The real cause of the error that the browser reported for `url`. Behind our proxy, all failures to connect look
    /// the same to it.
    pub fn explain(&self, reported: &str, url: &str) -> String {
        let may_be_ours = may_be_closed_by_proxy(reported);
        let with_hint = || Some(format!("{reported}: {}", connect_error::hint_for(reported, url)?));
        may_be_ours.then(|| self.failure_at(url)).flatten().or_else(with_hint).unwrap_or_else(|| reported.into())
    }

    /// Resolves `host` without checking it against the policy.
    pub async fn resolve(&self, host: &Host) -> Result<Vec<IpAddr>, ConnectError> {
        let addresses = match self.cached(host) {
            Some(addresses) if !addresses.is_empty() => addresses,
            _ => self.look_up(host, LOOKUP_TIME).await,
        };
        if addresses.is_empty() { Err(ConnectError::Unresolved) } else { Ok(addresses) }
    }

    /// As `resolve`, for a name that need not resolve here. It waits only briefly, and may return no address.
    async fn resolve_quickly(&self, host: &Host) -> Vec<IpAddr> {
        match self.cached(host) {
            Some(addresses) => addresses,
            None => self.look_up(host, QUICK_LOOKUP_TIME).await,
        }
    }

    fn cached(&self, host: &Host) -> Option<Vec<IpAddr>> {
        match host {
            Host::Address(address) => Some(vec![*address]),
            // As in browsers, these names never go to DNS.
            _ if host.is_loopback() => Some(vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]),
            _ => self.shared.answers.get(host).filter(|(expiry, _)| Instant::now() < *expiry).map(|(_, found)| found),
        }
    }

    /// The lookup continues after `patience` runs out, so that a late answer is still cached.
    async fn look_up(&self, host: &Host, patience: Duration) -> Vec<IpAddr> {
        let (policy_checker, name) = (self.clone(), host.clone());
        let lookup = spawn(async move {
            let began = Instant::now();
            let found = (policy_checker.shared.resolver)(name.to_string()).await.unwrap_or_default();
            let lifetime = if found.is_empty() && began.elapsed() > QUICK_LOOKUP_TIME {
                TIMEOUT_LIFETIME
            } else {
                ANSWER_LIFETIME
            };
            policy_checker.shared.answers.set(name, Some((Instant::now() + lifetime, found.clone())));
            found
        });
        let answer = Deadline::after(patience).within(lookup).await.and_then(Result::ok);
        answer.or_else(|| self.cached(host)).unwrap_or_else(|| {
            self.shared.answers.set(host.clone(), Some((Instant::now() + TIMEOUT_LIFETIME, Vec::new())));
            Vec::new()
        })
    }
}

fn unchecked(host: &Host, failure: &ConnectError) -> Failure {
    let text = "a name that only a remote browser knows needs `tabhand allow HOST`".into();
    Failure::new(FailureKind::NavigationUnchecked, failure.to_string())
        .with_remedy(host.is_single_label().then_some(Remedy::AskUser { text }))
}

fn is_this_machine(address: &IpAddr) -> bool {
    address.to_canonical().is_loopback() || address.to_canonical().is_unspecified()
}

async fn system_lookup(name: String) -> io::Result<Vec<IpAddr>> {
    Ok(tokio::net::lookup_host((name, 0)).await?.map(|found| found.ip()).collect())
}

/// A map that keeps only the most recently set keys.
struct Recent<K, T>(Mutex<VecDeque<(K, T)>>);

impl<K: PartialEq, T: Clone> Recent<K, T> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    fn get(&self, key: &K) -> Option<T> {
        self.0.locked().iter().find(|(known, _)| known == key).map(|(_, value)| value.clone())
    }

    fn set(&self, key: K, value: Option<T>) {
        let mut entries = self.0.locked();
        entries.retain(|(known, _)| *known != key);
        if let Some(value) = value {
            entries.push_front((key, value));
            entries.truncate(HOSTS_REMEMBERED);
        }
    }
}
