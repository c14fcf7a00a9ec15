//! Hosts in one canonical spelling, and the patterns that match them.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

use url::Url;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Host {
    /// Lower case, in Punycode, without trailing dots.
    Name(String),
    Address(IpAddr),
}

impl Host {
    /// Reads a host as a browser does, so `0x7f.1` is an address. IPv6 may come with or without brackets.
    pub fn parse(text: &str) -> Option<Self> {
        let host = match text.parse::<Ipv6Addr>() {
            Ok(address) => url::Host::Ipv6(address),
            Err(_) => url::Host::parse(text.trim_end_matches('.')).ok()?,
        };
        match host {
            // Dots from other scripts become ASCII only now, and may have hidden a number.
            url::Host::Domain(name) if name.ends_with('.') => Self::parse(&name),
            url::Host::Domain(name) => Some(Self::Name(name)),
            url::Host::Ipv4(address) => Some(Self::Address(address.into())),
            url::Host::Ipv6(address) => Some(Self::Address(address.to_canonical())),
        }
    }

    pub fn of(url: &Url) -> Option<Self> {
        Self::parse(url.host_str()?)
    }

    pub fn is_loopback(&self) -> bool {
        match self {
            Self::Name(name) => name == "localhost" || name == "localhost.localdomain" || name.ends_with(".localhost"),
            Self::Address(address) => address.is_loopback(),
        }
    }

    pub(super) fn is_private_name(&self) -> bool {
        matches!(self, Self::Name(name) if self.is_loopback() || name.ends_with(".local") || name.ends_with(".internal"))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(f),
            Self::Address(address) => address.fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    Exact(Host),
    /// `*.example.com`, held as `.example.com`.
    Subdomains(String),
}

impl Pattern {
    /// People paste `localhost:3000` and whole URLs too; only the host counts.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let host = Host::parse(text).or_else(|| {
            let (_, rest) = text.split_once("://").unwrap_or(("", text));
            let url = Url::parse(&format!("http://{rest}")).ok()?;
            // `10.0.0.0/8` is a range, and reading it as one address would mislead.
            let is_range = rest == text && url.path()[1..].parse::<u8>().is_ok();
            Host::of(&url).filter(|_| !is_range)
        })?;
        let Host::Name(name) = &host else { return Some(Self::Exact(host)) };
        let domain = name.strip_prefix("*.").unwrap_or(name);
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let pattern = if domain == name { Self::Exact(host.clone()) } else { Self::Subdomains(format!(".{domain}")) };
        domain.split('.').all(is_label).then_some(pattern)
    }

    pub fn matches(&self, host: &Host) -> bool {
        match self {
            Self::Exact(exact) => exact == host,
            Self::Subdomains(suffix) => matches!(host, Host::Name(name) if name.ends_with(suffix)),
        }
    }

    pub(super) fn is_address(&self) -> bool {
        matches!(self, Self::Exact(Host::Address(_)))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(host) => host.fmt(f),
            Self::Subdomains(suffix) => write!(f, "*{suffix}"),
        }
    }
}
