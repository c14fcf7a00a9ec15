//! Company proxies, browser policies and other users of the machine. `tests/interop` has a real Squid.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Command, Stdio};

use crate::support::*;

const LOGIN: &str = "ada:tulip@9";
const LOGIN_IN_URL: &str = "ada:tulip%409";

fn at_shop(url: &str) -> String {
    url.replace("127.0.0.1", "shop.test")
}

fn text_at(fixture: &Fixture, url: &str) -> Value {
    fixture.api.open(url).eval("document.body.innerText")
}

#[track_caller]
fn refusal(fixture: &Fixture, url: &str) -> String {
    let outcome = fixture.try_cli(&["open", url]);
    assert_eq!(outcome.code, Some(1), "{outcome:?}");
    outcome.stderr
}

/// The browser's `cmdline` or `environ`.
fn of_browser(fixture: &Fixture, file: &str) -> String {
    let pid = fixture.api.get("/", json!({}))["pid"].take();
    String::from_utf8_lossy(&fs::read(format!("/proc/{pid}/{file}")).unwrap()).into()
}

/// Makes the browser a shell script, in which `$BROWSER` is the real one.
fn wrap_browser(fixture: &Fixture, real: &Value, script: &str) {
    let path = fixture.home().path.join(format!("wrapper-{:08x}", getrandom::u32().unwrap()));
    fs::write(&path, format!("#!/bin/sh\nBROWSER={real}\n{script}\n")).unwrap();
    fs::set_permissions(&path, fs::Permissions::from_mode(0o700)).unwrap();
    fixture.home().configure(json!({ "browser": { "executablePath": path, "ssrfPolicy": null } }));
}

#[test]
fn a_proxy_with_a_password_is_used_wherever_it_is_named_and_the_browser_never_has_it() {
    let proxy = OfficeProxy::start(Some(LOGIN));
    let url = format!("http://{LOGIN_IN_URL}@{}", proxy.address);
    let homes = [
        Home::new(json!({})).with_env("http_proxy", &url),
        Home::new(json!({ "browser": { "extraArgs": [format!("--proxy-server={url}")] } })),
        Home::new(json!({ "browser": { "proxy": "${OFFICE}" } })).with_env("OFFICE", &url),
    ];
    for fixture in homes.into_iter().map(Fixture::in_home) {
        let page = fixture.site.page("Shop");
        assert_eq!([text_at(&fixture, &at_shop(&page)), text_at(&fixture, &page)], ["Shop", "Shop"]);
        assert!(proxy.has_served(&format!("GET shop.test:{}", fixture.site.port)));
        let mut shown = fixture.cli(&["status", "--json"]) + &fixture.cli(&["doctor", "--json"]);
        if cfg!(target_os = "linux") {
            shown.extend(["cmdline", "environ"].map(|file| of_browser(&fixture, file)));
        }
        assert!(!shown.contains("tulip"));
    }
}

#[test]
fn the_policy_holds_behind_a_proxy_and_each_failure_names_its_cause() {
    let (proxy, fixture) = (OfficeProxy::start(Some(LOGIN)), Fixture::with_config(json!({})));
    let use_proxy = |url: String| {
        let policy = json!({ "dangerouslyAllowPrivateNetwork": null, "blockedHostnames": ["ads.test"] });
        fixture.home().configure(json!({ "browser": { "proxy": url, "ssrfPolicy": policy } }));
    };
    let (port, page) = (fixture.site.port, at_shop(&fixture.site.page("Shop")));
    use_proxy(format!("http://{LOGIN_IN_URL}@{}", proxy.address));
    let tab = fixture.api.open(&page);
    for host in ["ads.test", "localhost", "wiki"] {
        let fetched = format!("fetch('//{host}:{port}/denied', {{ mode: 'no-cors' }}).catch(() => 'refused')");
        assert_eq!(tab.eval(&fetched), "refused");
        assert!(refusal(&fixture, &format!("http://{host}:{port}/denied")).contains("navigation blocked"));
    }
    assert!(fixture.site.requests("/denied").is_empty());
    tab.eval("new Promise((done) => (new WebSocket(`ws://${location.host}/socket`).onclose = () => done(0)))");
    assert!(proxy.has_served(&format!("CONNECT shop.test:{port}")) && fixture.site.requests("/socket").len() == 1);
    assert!(refusal(&fixture, "https://shop.example/").contains("refused the request (HTTP 403)"));

    use_proxy(format!("socks5://{LOGIN_IN_URL}@{}", proxy.address));
    assert_eq!(text_at(&fixture, &at_shop(&fixture.site.page("By SOCKS")).replace("shop", "mall")), "By SOCKS");
    assert!(proxy.has_served(&format!("SOCKS mall.test:{port}")));

    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let faults = [
        (proxy.address.clone(), "wants a password (HTTP 407)"),
        (format!("socks5://ada:wrong@{}", proxy.address), "refused the user name or password"),
        (closed.to_string(), "cannot be reached"),
        (format!("socks4://{closed}"), "kind of proxy"),
    ];
    for (number, (url, cause)) in faults.into_iter().enumerate() {
        use_proxy(url);
        for url in [format!("http://site{number}.test:{port}/"), format!("https://site{number}.test/")] {
            let said = refusal(&fixture, &url);
            assert!(said.contains(cause), "{url}: {said}");
        }
    }
}

#[test]
fn proxy_flags_work_under_any_policy_and_a_script_only_under_an_open_one() {
    let proxy = OfficeProxy::start(None);
    let flags = json!([format!("--proxy-server={}", proxy.address), "--proxy-bypass-list=<-loopback>"]);
    let listed = json!({ "dangerouslyAllowPrivateNetwork": null, "allowedHostnames": ["localhost"] });
    for policy in [json!({}), listed] {
        let fixture = Fixture::with_config(json!({ "browser": { "extraArgs": flags, "ssrfPolicy": policy } }));
        assert_eq!(text_at(&fixture, &fixture.site.cross_site(&fixture.site.page("App"))), "App");
        assert!(proxy.has_served(&format!("GET localhost:{}", fixture.site.port)));
    }

    let script = format!("function FindProxyForURL() {{ return 'PROXY {}' }}", proxy.address);
    let flags = json!([format!("--proxy-pac-url=data:;base64,{}", data_encoding::BASE64.encode(script.as_bytes()))]);
    let fixture = Fixture::with_config(json!({ "browser": { "extraArgs": flags } }));
    let page = at_shop(&fixture.site.page("Shop"));
    assert_eq!(text_at(&fixture, &page), "Shop");
    fixture.home().configure(json!({ "browser": { "extraArgs": flags, "ssrfPolicy": null } }));
    assert!(refusal(&fixture, &page).contains("(PAC)"));
}

#[test]
fn a_remote_browser_is_dialled_through_the_proxy() {
    let (proxy, fixture) = (OfficeProxy::start(Some(LOGIN)), Fixture::with_config(json!({})));
    let outside = OutsideBrowser::start(&fixture);
    let profiles = json!({ "far": { "cdpUrl": at_shop(&outside.url) }, "grid": { "gridUrl": "http://grid.test:1" } });
    let use_proxy = |url: &str| fixture.home().configure(json!({ "browser": { "proxy": url, "profiles": profiles } }));
    use_proxy(&proxy.address);
    for name in ["far", "grid"] {
        assert!(fixture.try_cli(&["--browser-profile", name, "start"]).stderr.contains("wants a password (HTTP 407)"));
    }
    use_proxy(&format!("{LOGIN_IN_URL}@{}", proxy.address));
    assert_eq!(fixture.api.in_profile("far").open(&fixture.site.page("Far")).eval("document.body.innerText"), "Far");
}

/// Only root can start a program as someone else.
#[test]
#[cfg(target_os = "linux")]
fn another_user_is_not_served_by_our_proxy() {
    // SAFETY: takes nothing and cannot fail.
    if unsafe { libc::geteuid() } != 0 {
        return eprintln!("skipped: this test needs root");
    }
    let fixture = Fixture::with_config(json!({ "browser": { "ssrfPolicy": null } }));
    fixture.cli(&["start"]);
    let flags = of_browser(&fixture, "cmdline");
    let ports: Vec<_> = flags
        .split("socks5://127.0.0.1:")
        .skip(1)
        .flat_map(|it| it.split(|c: char| !c.is_ascii_digit()).next())
        .collect();
    assert_eq!(ports.len(), 3);
    for port in ports {
        let welcome_for = |user| {
            let mut shell = Command::new("bash");
            shell.args(["-c", &format!("exec 3<>/dev/tcp/127.0.0.1/{port}; cat >&3; head -c2 <&3")]).uid(user);
            let mut shell = shell.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            shell.stdin.take().unwrap().write_all(&[5, 1, 0]).unwrap();
            shell.wait_with_output().unwrap().stdout
        };
        assert_eq!([welcome_for(0), welcome_for(65534)], [vec![5, 0], vec![]]);
    }
}

/// Wrappers stand in for policy files, which would bind every browser on the machine.
#[test]
fn a_browser_that_ignores_our_proxy_or_forbids_debugging_is_refused() {
    let fixture = Fixture::with_config(json!({}));
    let real = fixture.api.get("/", json!({}))["detectedExecutablePath"].take();
    wrap_browser(&fixture, &real, r#"exec "$BROWSER" "$@" --no-proxy-server"#);
    assert!(fixture.try_cli(&["start"]).stderr.contains("ProxySettings"));
    assert_eq!(fixture.api.get("/", json!({}))["running"], false);

    wrap_browser(&fixture, &real, "echo 'DevTools remote debugging is disallowed by the system admin.' >&2");
    assert!(fixture.try_cli(&["start"]).stderr.contains("RemoteDebuggingAllowed"));

    // A browser that asks the proxy for nothing of its own is tried out, and that leaves no trace.
    wrap_browser(&fixture, &real, r#"exec "$BROWSER" "$@" '--proxy-bypass-list=<-loopback>;*.com'"#);
    assert_eq!(fixture.api.post("/tabs/open", json!({ "url": "about:blank" }))["tabId"], "t1");
    assert_eq!(fixture.api.tab_ids().len(), 1);
}

/// The bypass stands in for an extension or a policy that takes some hosts from our proxy after the launch.
#[test]
fn what_is_sent_round_our_proxy_arrives_nowhere() {
    let fixture = Fixture::with_config(json!({}));
    let real = fixture.api.get("/", json!({}))["detectedExecutablePath"].take();
    let denied = Site::start();
    let url = denied.url("/secret");
    let bypass = format!("<-loopback>;{}", url.split('/').nth(2).unwrap());
    wrap_browser(&fixture, &real, &format!(r#"exec "$BROWSER" "$@" '--proxy-bypass-list={bypass}'"#));
    fixture.cli(&["allow", "localhost"]);
    let tab = fixture.api.open(&fixture.site.cross_site(&fixture.site.page("Allowed")));
    assert_eq!(
        tab.eval(&format!("fetch('{url}', {{ mode: 'no-cors' }}).then(() => 'sent', () => 'failed')")),
        "failed"
    );
    assert!(denied.requests("/secret").is_empty());
}
