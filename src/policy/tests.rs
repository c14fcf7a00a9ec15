use std::net::Ipv4Addr;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn policy(reach: HostAccess, allowed: &[&str], blocked: &[&str]) -> Policy {
    let patterns = |texts: &[&str]| texts.iter().map(|text| Pattern::parse(text).unwrap()).collect();
    Policy { reach, allowed: patterns(allowed), blocked: patterns(blocked), ..Policy::default() }
}

/// The whole verdict on `url`, if its name resolves to `address`.
fn verdict(policy: &Policy, url: &str, address: &str) -> Result<(), Denial> {
    policy
        .judge_document(url)?
        .map_or(Ok(()), |(host, port)| policy.judge_addresses(&host, port, &[address.parse().unwrap()]))
}

const PUBLIC: &str = "93.184.216.34";

#[test]
fn only_web_urls_without_credentials_pass_even_an_open_policy() {
    let open = policy(HostAccess::Everywhere, &[], &[]);
    for (url, want) in [
        ("about:blank", Ok(())),
        ("HTTP://localhost:3000/", Ok(())),
        ("about:version", Err(Denial::Scheme)),
        ("file:///notes.txt", Err(Denial::Scheme)),
        ("view-source:https://example.com", Err(Denial::Scheme)),
        ("example.com", Err(Denial::Malformed)),
        ("https://:secret@example.com", Err(Denial::Credentials)),
    ] {
        assert_eq!(verdict(&open, url, PUBLIC), want, "{url}");
    }
}

#[test]
fn private_hosts_are_refused_in_every_spelling() {
    let hosts = "localhost LOCALHOST. localhost.. app.localhost printer.local db.internal 127.1 2130706433 0x7f.0.0.1 \
        0177.0.0.1 127.0.0.1.. 127。0。0。1 0 10.1.2.3 172.31.255.255 192.168.0.1 100.64.0.1 169.254.1.1 198.19.0.1 \
        255.255.255.255 [::] [::1] [::ffff:10.0.0.1] [::10.0.0.1] [64:ff9b::a00:1] [64:ff9b:1::1] [2002:a00:1::] \
        [2001:0:1::f5ff:fffe] [2606:4700::5efe:a00:1] [fd12::1] [fe80::1] [ff02::1] [2001:db8::1]";
    for host in hosts.split_whitespace() {
        assert!(verdict(&Policy::default(), &format!("http://{host}/"), PUBLIC).is_err(), "{host}");
    }
}

#[test]
fn neighbours_of_private_ranges_are_public() {
    let hosts = "example.com notlocalhost 172.15.255.255 172.32.0.0 100.128.0.0 198.20.0.0 223.255.255.255 \
        [2606:4700::1] [64:ff9b::808:808] [2002:808:808::] [2001:200::1] [2001:4:112::1]";
    for host in hosts.split_whitespace() {
        assert_eq!(verdict(&Policy::default(), &format!("http://{host}/"), PUBLIC), Ok(()), "{host}");
    }
}

#[test]
fn an_exact_entry_opens_private_addresses_but_not_reserved_ones() {
    let listed = policy(HostAccess::Public, &["localhost", "wiki.corp", "*.lab.corp"], &[]);
    for (url, address, want) in [
        ("http://localhost:1", "127.0.0.1", Ok(())),
        ("http://127.0.0.1:1", "127.0.0.1", Err(Denial::Private)),
        ("http://wiki.corp", "10.0.0.5", Ok(())),
        ("http://wiki.corp", "127.0.0.1", Ok(())),
        ("http://a.lab.corp", "127.0.0.1", Err(Denial::Private)),
        ("http://wiki.corp", "0.0.0.0", Err(Denial::Sinkholed)),
        ("http://ads.example", "::", Err(Denial::Sinkholed)),
        ("http://wiki.corp", "169.254.1.1", Err(Denial::Reserved)),
        ("http://wiki.corp", "::ffff:169.254.1.1", Err(Denial::Reserved)),
        ("http://a.lab.corp", "10.0.0.5", Err(Denial::Private)),
    ] {
        assert_eq!(verdict(&listed, url, address), want, "{url} at {address}");
    }
}

#[test]
fn a_port_narrows_an_allowed_entry_and_never_a_blocked_one() {
    let narrow = policy(HostAccess::Public, &["localhost:3000", "[::1]:443", "wiki.corp:80"], &["example.com:8443"]);
    for (url, want) in [
        ("http://localhost:3000", Ok(())),
        ("http://localhost:3001", Err(Denial::Private)),
        ("https://[::1]", Ok(())),
        ("http://[::1]", Err(Denial::Private)),
        ("http://wiki.corp", Ok(())),
        ("https://wiki.corp", Err(Denial::Private)),
        ("https://example.com", Err(Denial::Blocked)),
    ] {
        assert_eq!(verdict(&narrow, url, "10.0.0.5"), want, "{url}");
    }
    let is_new = |listed, entry| {
        policy(HostAccess::Public, &[listed], &[]).check_new_entry(&Pattern::parse(entry).unwrap()).unwrap()
    };
    assert!(is_new("localhost:3000", "localhost") && !is_new("localhost", "localhost:3000"));
}

#[test]
fn a_name_that_only_a_proxy_resolves_is_private_if_it_has_no_dot() {
    let judge = |name| policy(HostAccess::Public, &["wiki"], &[]).judge_addresses(&Host::parse(name).unwrap(), 80, &[]);
    assert_eq!(["example.com", "wiki", "payroll"].map(judge), [Ok(()), Ok(()), Err(Denial::Private)]);
}

#[test]
fn the_strict_list_governs_documents_only() {
    let strict = policy(HostAccess::Listed, &["*.example.com"], &[]);
    assert_eq!(verdict(&strict, "https://a.b.example.com", PUBLIC), Ok(()));
    assert_eq!(verdict(&strict, &format!("https://{PUBLIC}"), PUBLIC), Ok(()));
    assert_eq!(verdict(&strict, "https://example.com", PUBLIC), Err(Denial::Unlisted));
    assert_eq!(verdict(&strict, "https://badexample.com", PUBLIC), Err(Denial::Unlisted));
    assert_eq!(strict.judge_host(&Host::parse("cdn.example.net").unwrap(), 443), Ok(()));
}

#[test]
fn a_block_beats_everything() {
    let open = policy(HostAccess::Everywhere, &["bücher.example"], &["BÜCHER.example.", "10.0.0.9"]);
    assert_eq!(verdict(&open, "https://xn--bcher-kva.example", PUBLIC), Err(Denial::Blocked));
    assert_eq!(verdict(&open, "https://alias.example", "10.0.0.9"), Err(Denial::Blocked));
    assert_eq!(verdict(&open, "https://alias.example", "10.0.0.8"), Ok(()));
}

#[test]
fn the_fake_address_ranges_open_separately() {
    let fake = Policy { allow_benchmark_range: true, ..Policy::default() };
    assert_eq!(verdict(&fake, "https://example.com", "198.18.0.7"), Ok(()));
    assert_eq!(verdict(&fake, "https://example.com", "fc00::7"), Err(Denial::UniqueLocal));
    assert_eq!(verdict(&Policy::default(), "https://example.com", "198.18.0.7"), Err(Denial::Benchmark));
    let fake = Policy { allow_unique_local_range: true, ..Policy::default() };
    assert_eq!(verdict(&fake, "https://example.com", "fc00::7"), Ok(()));
    assert_eq!(verdict(&fake, "https://example.com", "fd00:ec2::254"), Err(Denial::Reserved));
}

#[test]
fn patterns_are_read_as_people_write_them() {
    for (text, want) in [
        (" LocalHost:3000 ", Some("localhost:3000")),
        ("http://localhost:80/app", Some("localhost:80")),
        ("https://*.example.com:443", Some("*.example.com:443")),
        ("::1", Some("::1")),
        ("localhost:70000", None),
        ("https://app.example.com/login?x", Some("app.example.com")),
        ("*.Example.com.", Some("*.example.com")),
        ("[::1]:8080", Some("[::1]:8080")),
        ("*", None),
        ("a*.example.com", None),
        (".example.com", None),
        ("a.com,b.com", None),
        ("10.0.0.0/8", None),
        ("", None),
    ] {
        assert_eq!(Pattern::parse(text).map(|pattern| pattern.to_string()).as_deref(), want, "{text}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn an_address_has_one_verdict_however_it_is_written(bits: u32) {
        let address = Ipv4Addr::from_bits(bits);
        let judge = |host: String| Policy::default().judge_document(&format!("http://{host}/")).is_ok();
        let want = judge(address.to_string());
        for host in [bits.to_string(), format!("{bits:#x}"), format!("[::ffff:{address}]"), format!("[64:ff9b::{address}]")] {
            prop_assert_eq!(judge(host), want);
        }
    }
}
