//! Which hosts a page may reach. A host is judged twice: by its name, then by the addresses that it resolves to.

mod address;
mod pattern;
#[cfg(test)]
mod tests;

use std::fmt;
use std::net::IpAddr;

use url::Url;

use self::address::Range;
pub use self::pattern::{Host, Pattern};
use crate::error::Error;

const ALLOW_COMMAND: &str = "tabhand allow";
const ANY_HOST: &str = "HOST";

/// The three values of `dangerouslyAllowPrivateNetwork`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Reach {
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
    pub reach: Reach,
    pub allowed: Vec<Pattern>,
    pub blocked: Vec<Pattern>,
    pub allow_benchmark_range: bool,
    pub allow_unique_local_range: bool,
}

/// Why a URL or host is refused. The text never repeats the URL, which may hold a secret or a page's words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial {
    Malformed,
    Credentials,
    Scheme,
    Unlisted,
    Blocked,
    Private,
    /// Listed, but at an address that no listing opens.
    Reserved,
}

impl Policy {
    /// Whether every http(s) host is allowed, so that nothing needs watching.
    pub fn is_open(&self) -> bool {
        self.reach == Reach::Everywhere && self.blocked.is_empty()
    }

    /// Judges a document's URL. A returned host is allowed only if `judge_addresses` agrees.
    pub fn judge_document(&self, url: &str) -> Result<Option<Host>, Denial> {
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
        let host = Host::of(&url).ok_or(Denial::Malformed)?;
        self.judge_host(&host)?;
        let Host::Name(_) = host else { return Ok(None) };
        if self.reach == Reach::Listed && !self.allowed.iter().any(|pattern| pattern.matches(&host)) {
            return Err(Denial::Unlisted);
        }
        let addresses_matter = self.reach != Reach::Everywhere || self.blocked.iter().any(Pattern::is_address);
        Ok(addresses_matter.then_some(host))
    }

    /// What can be said of any connection before resolving. For an address, that is all there is to say.
    pub fn judge_host(&self, host: &Host) -> Result<(), Denial> {
        if self.blocks(host) {
            return Err(Denial::Blocked);
        }
        match host {
            Host::Address(address) => self.judge_addresses(host, &[*address]),
            _ if host.is_private_name() && self.reach != Reach::Everywhere && !self.lists(host) => Err(Denial::Private),
            Host::Name(_) => Ok(()),
        }
    }

    /// One bad address refuses the host, whichever of them a connection would have used.
    pub fn judge_addresses(&self, host: &Host, addresses: &[IpAddr]) -> Result<(), Denial> {
        addresses.iter().try_for_each(|address| self.judge_address(host, *address))
    }

    fn judge_address(&self, host: &Host, address: IpAddr) -> Result<(), Denial> {
        if self.blocks(&Host::Address(address.to_canonical())) {
            return Err(Denial::Blocked);
        }
        match Range::of(address) {
            _ if self.reach == Reach::Everywhere => Ok(()),
            Range::Public => Ok(()),
            Range::Benchmark if self.allow_benchmark_range => Ok(()),
            Range::UniqueLocal if self.allow_unique_local_range => Ok(()),
            Range::Reserved => Err(Denial::Reserved),
            Range::Loopback if !host.is_loopback() => Err(Denial::Reserved),
            _ if self.lists(host) => Ok(()),
            _ => Err(Denial::Private),
        }
    }

    pub fn blocks(&self, host: &Host) -> bool {
        self.blocked.iter().any(|pattern| pattern.matches(host))
    }

    /// Only an exact entry opens a private address: a wildcard would cover names that others control.
    fn lists(&self, host: &Host) -> bool {
        self.allowed.iter().any(|pattern| matches!(pattern, Pattern::Exact(listed) if listed == host))
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Malformed => "that is not a URL; give a whole one, such as https://example.com/",
            Self::Credentials => "a URL may not hold a user name or password; use `tabhand set credentials` instead",
            Self::Scheme => "only about:blank and URLs that start with http:// or https:// can be opened",
            Self::Unlisted => {
                let cause = "the host is not in browser.ssrfPolicy.allowedHostnames";
                return write!(f, "{cause}; the user can add it with `{ALLOW_COMMAND} {ANY_HOST}`");
            }
            Self::Blocked => "the host is in browser.ssrfPolicy.blockedHostnames; the user can take it off that list",
            Self::Private => {
                let cause = "the host is on this machine or a private network";
                return write!(f, "{cause}; the user can open it with `{ALLOW_COMMAND} {ANY_HOST}`");
            }
            Self::Reserved => {
                "the host leads to a link-local, metadata or unspecified address, or to this machine under another \
                 name; only browser.ssrfPolicy.dangerouslyAllowPrivateNetwork opens those"
            }
        })
    }
}

/// A message that holds a denial, with `host` in its remedy.
pub fn naming_host(message: &str, host: &str) -> String {
    message.replace(&format!("{ALLOW_COMMAND} {ANY_HOST}"), &format!("{ALLOW_COMMAND} {host}"))
}

impl From<Denial> for Error {
    fn from(denial: Denial) -> Self {
        Self::NavigationBlocked(format!("navigation blocked: {denial}"))
    }
}
