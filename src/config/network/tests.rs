use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value, json};

use super::*;

fn network(browser: Value, variables: &[(&str, &str)]) -> Network {
    let env = |name: &str| variables.iter().find(|it| it.0 == name).map(|it| it.1.to_owned());
    Network::read(&Section::root(browser.as_object().unwrap()), &env, &mut Warnings::default()).unwrap()
}

/// The proxy that carries `url`, or `direct`, or why the proxy cannot be used.
fn route(network: &Network, url: &str) -> String {
    let url = Url::parse(url).unwrap();
    let (host, port) = Host::and_port_of(&url).unwrap();
    match network.proxy_for(&host, port, Traffic::of(&url)) {
        None => "direct".into(),
        Some(choice) => choice.as_ref().map_or_else(ToString::to_string, |proxy| proxy.host.authority(proxy.port)),
    }
}

fn routes(network: &Network) -> [String; 2] {
    ["http://a.test", "https://a.test"].map(|url| route(network, url))
}

#[test]
fn the_key_beats_the_flags_which_beat_the_environment() {
    let env = [("HTTP_PROXY", "upper:1"), ("http_proxy", "lower:2"), ("ALL_PROXY", "socks5h://[::1]")];
    for (browser, want) in [
        (json!({}), ["lower:2", "[::1]:1080"]),
        (json!({ "extraArgs": ["--proxy-server=old:1", "-proxy-server=http://flag:3/"] }), ["flag:3", "flag:3"]),
        (json!({ "extraArgs": ["--proxy-server=https=tls:4"] }), ["direct", "tls:4"]),
        (json!({ "extraArgs": ["--proxy-server=http=web:5;socks=socks5://rest:6"] }), ["web:5", "rest:6"]),
        (json!({ "extraArgs": ["--no-proxy-server"] }), ["direct", "direct"]),
        (json!({ "proxy": "https://key", "extraArgs": ["--proxy-server=flag:3"] }), ["key:443", "key:443"]),
        (json!({ "proxy": false }), ["direct", "direct"]),
    ] {
        assert_eq!(routes(&network(browser.clone(), &env)), want, "{browser}");
    }
}

#[test]
fn nothing_bypasses_a_proxy_that_cannot_be_used() {
    for (browser, cause) in [
        (json!({ "proxy": "socks4://ada:tulip@old" }), "kind of proxy"),
        (json!({ "proxy": "http://ada:tulip@wpad/proxy.pac" }), "(PAC)"),
        (json!({ "proxy": "http://ada:tulip" }), "not the address"),
        (json!({ "proxy": "http://ada:${UNSET}@proxy" }), "variable UNSET"),
        (json!({ "extraArgs": ["--proxy-server=a:1,b:2"] }), "no list"),
        (json!({ "extraArgs": ["--proxy-auto-detect"] }), "(PAC)"),
    ] {
        let [message, _] = routes(&network(browser, &[]));
        assert!(message.contains(cause) && !message.contains("tulip"), "{message}");
    }
}

#[test]
fn each_list_of_exceptions_is_read_in_its_own_way() {
    let list = "Corp.test, .lab.test,*.wild.test,10.0.0.0/8,fd00::/8,192.168.*,[2001:db8::1]:81,only.test:81,<local>";
    let from_env = network(json!({}), &[("all_proxy", "proxy:1"), ("NO_PROXY", list)]);
    let from_flag =
        network(json!({ "extraArgs": ["--proxy-server=proxy:1", format!("--proxy-bypass-list={list}")] }), &[]);
    for (host, want) in [
        ("localhost", [true, true]),
        ("corp.test", [true, true]),
        ("a.corp.test", [true, false]),
        ("notcorp.test", [false, false]),
        ("lab.test", [true, false]),
        ("a.b.lab.test", [true, true]),
        ("a.wild.test", [true, true]),
        ("10.9.8.7", [true, true]),
        ("11.0.0.1", [false, false]),
        ("[fd12::1]", [true, true]),
        ("192.168.3.4", [true, true]),
        ("[2001:db8::1]:81", [true, true]),
        ("only.test:81", [true, true]),
        ("only.test", [false, false]),
        ("wiki", [true, true]),
    ] {
        assert_eq!([&from_env, &from_flag].map(|it| route(it, &format!("http://{host}")) == "direct"), want, "{host}");
    }
    let keyed = network(json!({ "proxy": "key:1", "proxyBypass": ["https://a.test"] }), &[("NO_PROXY", "*")]);
    assert_eq!(routes(&keyed), ["key:1", "direct"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn a_password_is_read_bare_or_encoded_and_never_printed(password in "tulip[!-$&-~]{0,12}", scheme in "(http://)?") {
        let encoded = percent_encoding::utf8_percent_encode(&password, percent_encoding::NON_ALPHANUMERIC).to_string();
        for written in [&password, &encoded] {
            let proxy = Upstream::parse(&format!("{scheme}ada:{written}@proxy:1"), KEY).unwrap();
            let shown = format!("{proxy} {proxy:?}");
            prop_assert!(!shown.contains("tulip"));
            prop_assert_eq!(proxy.login.unwrap().password, password.as_bytes());
        }
    }

    #[test]
    fn any_text_can_be_read(text in "[a-c0-2:/@*.,;=<>\\[\\]%é -]{0,24}") {
        let flags = [format!("--proxy-server={text}"), format!("--proxy-bypass-list={text}")];
        routes(&network(json!({ "extraArgs": flags, "proxyBypass": [text] }), &[]));
    }
}
