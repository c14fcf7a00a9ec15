//! No spelling of a URL gets past the policy, and a stricter policy never allows more.

use std::net::IpAddr;

use url::Url;

use super::two_texts;
use crate::policy::{Host, HostAccess, Pattern, Policy};

/// A host pattern, a line break and a URL.
pub const EXAMPLES: &[&[u8]] = &[
    b"*.example.com\nhttps://A.Example.com.:8443/x?y#z",
    b"localhost:3000\nhttp://app.localhost/",
    b"127.0.0.1\nhttp://0x7f.1/",
    b"[::1]\nhttp://[::ffff:10.0.0.1]/",
    b"http://b\xc3\xbccher.test/\nhttp://192.168.0.1\xe3\x80\x82/",
    b"10.0.0.0/8\nhttp://user:secret@%31%30.0.0.1\\@a/",
    b"*\nfile:///",
    b"\nabout:blank",
];

pub fn check(input: &[u8]) {
    let (pattern, url) = two_texts(input);
    let patterns = Vec::from_iter(Pattern::parse(&pattern));
    for pattern in &patterns {
        assert_eq!(Pattern::parse(&pattern.to_string()).as_ref(), Some(pattern));
    }
    let listing = |reach| Policy { reach, allowed: patterns.clone(), ..Policy::default() };
    let verdicts =
        [HostAccess::Listed, HostAccess::Public, HostAccess::Everywhere].map(|reach| allows(&listing(reach), &url));
    assert!(verdicts.is_sorted(), "{url:?}: {verdicts:?}");
    if allows(&listing(HostAccess::Everywhere), &url) && url != "about:blank" {
        check_allowed_somewhere(&Url::parse(&url).unwrap(), patterns);
    }
}

fn check_allowed_somewhere(url: &Url, patterns: Vec<Pattern>) {
    assert!(["http", "https"].contains(&url.scheme()) && url.username().is_empty() && url.password().is_none());
    let host = Host::of(url).unwrap();
    assert_eq!(Host::parse(&host.to_string()).as_ref(), Some(&host));
    assert!(!(looks_private(&host) && allows(&Policy::default(), url.as_str())), "{url} is private");

    let is_blocked = patterns.iter().any(|pattern| pattern.matches(&host));
    let blocking =
        Policy { reach: HostAccess::Everywhere, allowed: patterns.clone(), blocked: patterns, ..Policy::default() };
    assert_eq!(allows(&blocking, url.as_str()), !is_blocked);
    assert_eq!(blocking.judge_host(&host, 80).is_ok(), !is_blocked, "the proxy and the document check disagree");
}

fn allows(policy: &Policy, url: &str) -> bool {
    policy.judge_document(url).is_ok()
}

/// An independent check, with the standard library's tables instead of ours.
fn looks_private(host: &Host) -> bool {
    let text = host.to_string();
    match text.trim_end_matches('.').parse::<IpAddr>().map(|address| address.to_canonical()) {
        Ok(IpAddr::V4(a)) => a.is_private() || a.is_loopback() || a.is_link_local() || a.is_unspecified(),
        Ok(IpAddr::V6(a)) => a.is_unique_local() || a.is_loopback() || a.is_unicast_link_local() || a.is_unspecified(),
        Err(_) => text.trim_end_matches('.').rsplit('.').next() == Some("localhost"),
    }
}
