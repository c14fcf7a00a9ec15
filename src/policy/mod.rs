//! Which hosts a page may reach. A host is judged twice: by its name, then by the addresses that it resolves to.

mod address;
mod bounds;
mod denial;
mod pattern;
#[cfg(test)]
mod tests;

use std::net::IpAddr;

use url::Url;

use self::address::Range;
use crate::api::{Explanation, Failure, FailureKind};
pub use bounds::{BoundRules, place_of, write_method};
pub use denial::{Denial, with_host_to_allow};
pub use pattern::{Host, Pattern};

/// Which hosts are allowed. It follows the value of `dangerouslyAllowPrivateNetwork`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum HostAccess {
    /// `true`.
    Everywhere,
    /// Unset.
    #[default]
    Public,
    /// `false`: as `Public`, and a document's host name must be listed too.
    Listed,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Policy {
    pub reach: HostAccess,
    pub allowed: Vec<Pattern>,
    /// Public sites whose pages may reach the allowed private hosts.
    pub trusted: Vec<Pattern>,
    /// Each blocks its host on every port.
    pub blocked: Vec<Pattern>,
    pub allow_benchmark_range: bool,
    pub allow_unique_local_range: bool,
}

impl Policy {
    /// Whether every http(s) host is allowed, so that nothing needs watching.
    pub fn is_open(&self) -> bool {
        self.reach == HostAccess::Everywhere && self.blocked.is_empty()
    }

    /// Judges a document's URL. A returned host and port are allowed only if `judge_addresses` agrees.
    pub fn judge_document(&self, url: &str) -> Result<Option<(Host, u16)>, Denial> {
        if url == "about:blank" {
            return Ok(None);
        }
        let url = Url::parse(url).map_err(|_| Denial::Malformed)?;
        if !matches!(url.scheme(), "http" | "https") {
            return Err(Denial::Scheme);
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Denial::Credentials);
        }
        let (host, port) = Host::and_port_of(&url).ok_or(Denial::Malformed)?;
        self.judge_host(&host, port)?;
        let Host::Name(_) = host else { return Ok(None) };
        if self.reach == HostAccess::Listed && !self.allowed.iter().any(|entry| entry.covers(&host, port)) {
            return Err(Denial::Unlisted);
        }
        let addresses_matter = self.reach != HostAccess::Everywhere || self.blocked.iter().any(Pattern::is_address);
        Ok(addresses_matter.then_some((host, port)))
    }

    /// The checks that need no DNS lookup. If the host is an IP address, they are complete.
    pub fn judge_host(&self, host: &Host, port: u16) -> Result<(), Denial> {
        if self.blocks(host) {
            return Err(Denial::Blocked);
        }
        match host {
            Host::Address(address) => self.judge_addresses(host, port, &[*address]),
            _ if host.is_private_name() && !self.allows_private(host, port) => Err(Denial::Private),
            Host::Name(_) => Ok(()),
        }
    }

    /// One bad address refuses the host, whichever of them a connection would have used. `addresses` is empty if only a
    /// proxy or a remote browser can resolve the name.
    pub fn judge_addresses(&self, host: &Host, port: u16, addresses: &[IpAddr]) -> Result<(), Denial> {
        if addresses.iter().any(|address| self.blocks(&Host::Address(address.to_canonical()))) {
            return Err(Denial::Blocked);
        }
        let allows_private = self.allows_private(host, port);
        let applies = |denial: &Denial| !allows_private || matches!(denial, Denial::Reserved | Denial::Sinkholed);
        self.address_denials(host, addresses).find(applies).map_or(Ok(()), Err)
    }

    /// Whether the host, with these addresses, is refused unless it is in `allowed`.
    pub fn is_private(&self, host: &Host, addresses: &[IpAddr]) -> bool {
        self.reach != HostAccess::Everywhere && host.is_private_name()
            || self.address_denials(host, addresses).next().is_some()
    }

    /// Why these addresses would be refused if the host were not in `allowed`.
    fn address_denials(&self, host: &Host, addresses: &[IpAddr]) -> impl Iterator<Item = Denial> {
        let is_name = matches!(host, Host::Name(_));
        let denial_of = move |address: &IpAddr| match Range::of(*address) {
            Range::Public => None,
            Range::Benchmark if self.allow_benchmark_range => None,
            Range::UniqueLocal if self.allow_unique_local_range => None,
            Range::Benchmark if is_name => Some(Denial::Benchmark),
            Range::UniqueLocal if is_name => Some(Denial::UniqueLocal),
            Range::Reserved if is_name && address.to_canonical().is_unspecified() => Some(Denial::Sinkholed),
            Range::Reserved => Some(Denial::Reserved),
            _ => Some(Denial::Private),
        };
        let unresolved_name = (addresses.is_empty() && host.is_single_label()).then_some(Denial::Private);
        addresses.iter().filter_map(denial_of).chain(unresolved_name).filter(|_| self.reach != HostAccess::Everywhere)
    }

    /// Refuses a new entry of `allowed` that would have no effect. Returns whether it allows anything that the list
    /// does not.
    pub fn check_new_entry(&self, entry: &Pattern) -> Result<bool, Failure> {
        let no_effect =
            |why| Failure::explained(FailureKind::Invalid, why).about(format!("allowing {entry} would have no effect"));
        match entry.exact_host().map(|host| self.judge_host(host, entry.port().unwrap_or_default())) {
            Some(Err(denial @ (Denial::Blocked | Denial::Reserved))) => Err(no_effect(denial.explanation())),
            None if self.reach != HostAccess::Listed => Err(no_effect(
                Explanation::new(
                    "a wildcard opens no private host, and public ones need listing only if \
                  browser.ssrfPolicy.dangerouslyAllowPrivateNetwork is false",
                )
                .ask_user("allow each host by name"),
            )),
            _ => Ok(!self.allowed.iter().any(|listed| listed.includes(entry))),
        }
    }

    pub fn blocks(&self, host: &Host) -> bool {
        self.blocked.iter().any(|pattern| pattern.matches(host))
    }

    /// The allowed entries that can open a private host, each with its port if it has one. A wildcard cannot: it would
    /// cover names that others control.
    pub fn exact_entries(&self) -> impl Iterator<Item = (&Host, Option<u16>)> {
        self.allowed.iter().filter_map(|entry| Some((entry.exact_host()?, entry.port())))
    }

    pub fn lists(&self, host: &Host, port: u16) -> bool {
        self.exact_entries().any(|(listed, only)| listed == host && only.is_none_or(|only| only == port))
    }

    fn allows_private(&self, host: &Host, port: u16) -> bool {
        self.reach == HostAccess::Everywhere || self.lists(host, port)
    }
}
