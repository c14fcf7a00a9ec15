//! The hosts that bypass the user's proxy, in the syntax of `NO_PROXY` and of `--proxy-bypass-list`.

use std::net::IpAddr;

use super::network::Traffic;
use crate::policy::Host;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bypass {
    rules: Vec<Rule>,
    /// `<-loopback>`: this machine is reached through the proxy too, as a debugging proxy wants.
    pub proxies_loopback: bool,
}

#[derive(Clone, Debug, PartialEq)]
struct Rule {
    hosts: Hosts,
    port: Option<u16>,
    traffic: Option<Traffic>,
}

#[derive(Clone, Debug, PartialEq)]
enum Hosts {
    /// A name and its subdomains.
    Domain(String),
    /// A host in which `*` stands for any text.
    Wildcard(String),
    /// An address, and how many of its bits count.
    Range(IpAddr, u32),
    /// `<local>`.
    WithoutDot,
}

impl Bypass {
    /// Adds a list in the syntax of `NO_PROXY`, where a name covers its subdomains. Returns whether every entry could
    /// be read.
    pub fn add_list(&mut self, list: &str) -> bool {
        self.add(list, |name| Hosts::Domain(name.trim_start_matches('.').into()))
    }

    /// Adds a list in the browser's syntax, where `name` covers only itself and `.name` covers its subdomains.
    pub fn add_flag(&mut self, list: &str) {
        self.add(list, |name| Hosts::Wildcard(if name.starts_with('.') { format!("*{name}") } else { name.into() }));
    }

    fn add(&mut self, list: &str, named: fn(&str) -> Hosts) -> bool {
        let mut all_valid = true;
        for entry in list.to_lowercase().split([',', ';', ' ']).filter(|entry| !entry.is_empty()) {
            match Rule::parse(entry, named) {
                _ if entry == "<-loopback>" => self.proxies_loopback = true,
                Some(rule) => self.rules.push(rule),
                None => all_valid = false,
            }
        }
        all_valid
    }

    pub fn covers(&self, host: &Host, port: u16, traffic: Traffic) -> bool {
        let applies =
            |rule: &&Rule| rule.port.is_none_or(|it| it == port) && rule.traffic.is_none_or(|it| it == traffic);
        host.is_loopback() && !self.proxies_loopback
            || self.rules.iter().filter(applies).any(|rule| rule.hosts.matches(host))
    }
}

impl Rule {
    fn parse(entry: &str, named: fn(&str) -> Hosts) -> Option<Self> {
        let (traffic, entry) = match entry.split_once("://") {
            Some(("http" | "ws", rest)) => (Some(Traffic::Plain), rest),
            Some(("https" | "wss", rest)) => (Some(Traffic::Secure), rest),
            _ => (None, entry),
        };
        let (hosts, port) = match entry.trim_end_matches('/').split_once('/') {
            _ if entry == "<local>" => (Hosts::WithoutDot, None),
            Some((first, bits)) => {
                (Hosts::Range(first.trim_matches(['[', ']']).parse().ok()?, bits.parse().ok()?), None)
            }
            None => match Host::with_port(entry.trim_end_matches('/'))? {
                (Host::Address(address), port) => (Hosts::Range(address, u32::MAX), port),
                (Host::Name(name), port) if name.contains('*') => (Hosts::Wildcard(name), port),
                (Host::Name(name), port) => (named(&name), port),
            },
        };
        Some(Self { hosts, port, traffic })
    }
}

impl Hosts {
    fn matches(&self, host: &Host) -> bool {
        match (self, host) {
            (Self::Domain(domain), Host::Name(name)) => {
                name.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
            }
            (Self::Wildcard(pattern), _) => matches_wildcard(pattern, &host.to_string()),
            (Self::Range(IpAddr::V4(first), bits), Host::Address(IpAddr::V4(address))) => {
                (first.to_bits() ^ address.to_bits()).leading_zeros() >= u32::BITS.min(*bits)
            }
            (Self::Range(IpAddr::V6(first), bits), Host::Address(IpAddr::V6(address))) => {
                (first.to_bits() ^ address.to_bits()).leading_zeros() >= u128::BITS.min(*bits)
            }
            (Self::WithoutDot, _) => host.is_single_label(),
            _ => false,
        }
    }
}

fn matches_wildcard(pattern: &str, text: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == text };
    let (middle, end) = rest.rsplit_once('*').unwrap_or(("", rest));
    let between = text.strip_prefix(start).and_then(|text| text.strip_suffix(end));
    between.and_then(|text| middle.split('*').try_fold(text, |text, part| Some(text.split_once(part)?.1))).is_some()
}
