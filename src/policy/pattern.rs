//! Hosts in one canonical spelling, and the patterns that match them.

use std::fmt;
use std::net::{IpAddr, Ipv6Addr};

use url::Url;

use super::address::Range;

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

    /// The host and port that `url` leads to.
    pub fn and_port_of(url: &Url) -> Option<(Self, u16)> {
        Some((Self::of(url)?, url.port_or_known_default()?))
    }

    /// As `and_port_of`, for a URL that is still text.
    pub fn and_port_of_str(url: &str) -> Option<(Self, u16)> {
        Self::and_port_of(&Url::parse(url).ok()?)
    }

    /// Reads `HOST` or `HOST:PORT`.
    pub fn with_port(text: &str) -> Option<(Self, Option<u16>)> {
        Self::parse(text).map(|host| (host, None)).or_else(|| {
            let (host, port) = text.rsplit_once(':').filter(|(host, _)| host.ends_with(']') || !host.contains(':'))?;
            Some((Self::parse(host)?, Some(port.parse().ok().filter(|port| *port > 0)?)))
        })
    }

    /// `HOST:PORT`, as a URL has it.
    pub fn authority(&self, port: u16) -> String {
        match self {
            Self::Address(IpAddr::V6(address)) => format!("[{address}]:{port}"),
            _ => format!("{self}:{port}"),
        }
    }

    /// A name such as `intranet`, which no public site has.
    pub fn is_single_label(&self) -> bool {
        matches!(self, Self::Name(name) if !name.contains('.'))
    }

    pub fn is_loopback(&self) -> bool {
        match self {
            Self::Name(name) => name == "localhost" || name == "localhost.localdomain" || name.ends_with(".localhost"),
            Self::Address(address) => address.is_loopback(),
        }
    }

    /// Whether it is known to be private without a DNS lookup.
    pub fn is_private_without_dns(&self) -> bool {
        self.is_private_name() || matches!(self, Self::Address(address) if Range::of(*address) != Range::Public)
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

/// An entry of one of the policy's lists.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    hosts: Hosts,
    port: Option<u16>,
}

#[derive(Clone, Debug, PartialEq)]
enum Hosts {
    Exact(Host),
    /// `*.example.com`, stored as `.example.com`.
    Subdomains(String),
}

impl Pattern {
    /// People paste whole URLs too. Only the host counts, and the port if it is written out.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let (host, port) = Host::parse(text).map(|host| (host, None)).or_else(|| {
            let (_, rest) = text.split_once("://").unwrap_or(("", text));
            // `Url` drops a port that is its scheme's default, so we parse under two schemes to keep 80 and 443.
            let [url, other] = ["http", "https"].map(|scheme| Url::parse(&format!("{scheme}://{rest}")).ok());
            let (url, other) = (url?, other?);
            // `10.0.0.0/8` is a range, and reading it as one address would mislead.
            let is_range = rest == text && url.path()[1..].parse::<u8>().is_ok();
            Some((Host::of(&url).filter(|_| !is_range)?, url.port().or(other.port())))
        })?;
        let Host::Name(name) = &host else { return Some(Self { hosts: Hosts::Exact(host), port }) };
        let domain = name.strip_prefix("*.").unwrap_or(name);
        let is_label = |label: &str| {
            !label.is_empty() && label.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        };
        let hosts = if domain == name { Hosts::Exact(host.clone()) } else { Hosts::Subdomains(format!(".{domain}")) };
        domain.split('.').all(is_label).then_some(Self { hosts, port })
    }

    /// Ignores the entry's port, unlike `covers`.
    pub fn matches(&self, host: &Host) -> bool {
        match &self.hosts {
            Hosts::Exact(exact) => exact == host,
            Hosts::Subdomains(suffix) => matches!(host, Host::Name(name) if name.ends_with(suffix)),
        }
    }

    pub fn covers(&self, host: &Host, port: u16) -> bool {
        self.matches(host) && self.port.is_none_or(|only| only == port)
    }

    /// Whether its hosts are subdomains of `domain`.
    pub fn lies_under(&self, domain: &Host) -> bool {
        let (Hosts::Exact(Host::Name(name)) | Hosts::Subdomains(name)) = &self.hosts else { return false };
        name.ends_with(&format!(".{domain}"))
    }

    /// Text that every matching host has in its name.
    pub fn part_of_host(&self) -> String {
        match &self.hosts {
            Hosts::Exact(host) => host.to_string(),
            Hosts::Subdomains(suffix) => suffix.clone(),
        }
    }

    /// Whether `other` is this entry, or this entry narrowed to a port.
    pub(super) fn includes(&self, other: &Self) -> bool {
        self.hosts == other.hosts && (self.port.is_none() || self.port == other.port)
    }

    pub(super) fn exact_host(&self) -> Option<&Host> {
        if let Hosts::Exact(host) = &self.hosts { Some(host) } else { None }
    }

    pub(super) fn port(&self) -> Option<u16> {
        self.port
    }

    pub(super) fn is_address(&self) -> bool {
        matches!(self.hosts, Hosts::Exact(Host::Address(_)))
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (&self.hosts, self.port) {
            (Hosts::Exact(host), None) => host.fmt(f),
            (Hosts::Exact(host), Some(port)) => host.authority(port).fmt(f),
            (Hosts::Subdomains(suffix), None) => write!(f, "*{suffix}"),
            (Hosts::Subdomains(suffix), Some(port)) => write!(f, "*{suffix}:{port}"),
        }
    }
}
