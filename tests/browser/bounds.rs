//! Bounded sessions: their sites and their writes. The test's site is inside as `127.0.0.1`, and outside as `localhost`.

use std::net::UdpSocket;

use crate::support::*;

/// A session, driven through the command line.
struct Session<'a>(&'a Fixture, &'a str);

impl Session<'_> {
    fn attempt(&self, args: &[&str]) -> Outcome {
        self.0.try_cli(&[&["--session", self.1], args].concat())
    }

    /// All that it printed.
    #[track_caller]
    fn run(&self, args: &[&str]) -> String {
        let outcome = self.attempt(args);
        assert_eq!(outcome.code, Some(0), "{args:?}: {outcome:?}");
        outcome.stdout + &outcome.stderr
    }

    #[track_caller]
    fn refuses(&self, args: &[&str], words: &str) {
        let outcome = self.attempt(args);
        assert!(outcome.code != Some(0) && outcome.stderr.contains(words), "{args:?}: {outcome:?}");
    }

    /// Clicks, and gives the id of the one write that is then held.
    #[track_caller]
    fn hold(&self, name: &str) -> String {
        let reply = self.attempt(&["--json", "click", name]).json();
        assert_eq!(reply["heldWrites"].as_array().map(Vec::len), Some(1), "{reply}");
        reply["heldWrites"][0]["id"].as_str().unwrap().to_owned()
    }
}

/// The browser has the policy's proxy by default, and none under an open policy.
fn with_popups(has_proxy: bool) -> Fixture {
    let policy = json!({ "dangerouslyAllowPrivateNetwork": null, "allowedHostnames": ["localhost", "127.0.0.1"] });
    let policy = if has_proxy { policy } else { json!({}) };
    Fixture::with_config(json!({ "browser": { "ssrfPolicy": policy, "extraArgs": ["--disable-popup-blocking"] } }))
}

fn serve_ways(site: &Site) -> String {
    let script =
        |text: &'static str| move |_: &Request| Response::new(200, text).header("Content-Type", "text/javascript");
    site.route("/ways.js", script(include_str!("../fixtures/ways-to-send.js")));
    site.route("/worker.js", script(include_str!("../fixtures/sending-worker.js")));
    site.route("/hop", |request| Response::new(307, "").header("Location", &request.query));
    site.page_at("/scope/page", "Served by a worker");
    site.page("<body><script src=/ways.js></script>")
}

/// Tries every way, and gives the names of all and of those that got through.
fn try_ways(session: &Session, table: &str, base: &str) -> (Vec<String>, Vec<String>) {
    let script = format!("tryAll({table}, '{base}')");
    let reply = session.attempt(&["--json", "--timeout-ms", "90000", "evaluate", "--fn", &script]).json();
    let all: Vec<String> = serde_json::from_value(reply["result"].clone()).unwrap_or_else(|_| panic!("{reply}"));
    (all.clone(), all.into_iter().filter(|way| has_arrived(&session.0.site, base, way)).collect())
}

fn has_arrived(site: &Site, base: &str, way: &str) -> bool {
    !site.requests(&format!("/{}/{way}", base.rsplit('/').next().unwrap())).is_empty()
}

const LAST_WAYS: [&str; 5] = ["frame-form", "popup-form", "last-beacon", "last-fetch", "last-later"];
const UNSEEN_WAYS: [&str; 5] = ["frame", "object", "popup", "lone-popup", "download"];

/// Has the page send as it goes: by navigating, by closing its tab, and as its session ends.
fn leave_sending(session: &Session, page: &str, base: &str) {
    for leaving in [&["navigate", page][..], &["close"], &["end-session"]] {
        session.run(&["open", page]);
        session.run(&["wait", "--load", "load"]);
        // A refused form may fail the call that sent it, but it has run all the same.
        session.attempt(&["evaluate", "--fn", &format!("sendOnLeaving('{base}'); sendForms('{base}')")]);
        session.run(leaving);
    }
}

#[test]
fn no_connection_leaves_the_sites() {
    for has_proxy in [false, true] {
        let fixture = with_popups(has_proxy);
        let (site, page) = (&fixture.site, serve_ways(&fixture.site));
        let (free, bounded) = (Session(&fixture, "free"), Session(&fixture, "bounded"));
        let [outside, control] = ["/outside", "/control"].map(|path| site.cross_site(&site.url(path)));
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        udp.set_nonblocking(true).unwrap();

        bounded.run(&["--sites", "127.0.0.1", "open", &page]);
        bounded.run(&["wait", "--load", "load"]);
        assert!(
            bounded
                .run(&["evaluate", "--fn", &format!("fetch('{outside}/told').catch(() => 0)")])
                .contains("sites: localhost")
        );
        assert!(try_ways(&bounded, "READS", &outside).1.is_empty());
        assert!(try_ways(&bounded, "WRITES", &outside).1.is_empty());
        bounded.run(&["evaluate", "--fn", &format!("sendDatagrams('{}')", udp.local_addr().unwrap())]);
        bounded.refuses(&["navigate", &format!("{outside}/page")], "localhost is not among this session's sites");
        bounded.refuses(&["open", &site.url(&format!("/hop?{outside}/page"))], "not among");
        bounded.attempt(&["evaluate", "--fn", &format!("sendUnseen('{outside}')")]);
        leave_sending(&bounded, &page, &outside);

        // The same ways do get through from a session with no bounds, and by then any of the others would have too.
        free.run(&["open", &page]);
        free.run(&["wait", "--load", "load"]);
        let (all, arrived) = try_ways(&free, "READS", &control);
        assert_eq!(arrived, all);
        free.run(&["evaluate", "--fn", &format!("sendUnseen('{control}')")]);
        eventually("the unseen ones arrive", || UNSEEN_WAYS.iter().all(|way| has_arrived(site, &control, way)));
        leave_sending(&free, &page, &control);
        eventually("the last requests arrive", || LAST_WAYS.iter().all(|way| has_arrived(site, &control, way)));
        assert_eq!(site.paths().into_iter().find(|path| path.starts_with("/outside")), None);
        assert!(udp.recv(&mut [0; 2048]).is_err(), "a datagram arrived");
        if !has_proxy {
            free.run(&["open", &page]);
            free.run(&["wait", "--load", "load"]);
            free.run(&["evaluate", "--fn", &format!("sendDatagrams('{}')", udp.local_addr().unwrap())]);
            eventually("a free session's datagram arrives", || udp.recv(&mut [0; 2048]).is_ok());
        }
    }
}

#[test]
fn no_write_is_sent_and_other_sessions_write_as_before() {
    let fixture = with_popups(true);
    let (site, page) = (&fixture.site, serve_ways(&fixture.site));
    let [free, denied, held] = ["free", "denied", "held"].map(|name| Session(&fixture, name));
    let [written, control] = ["/written", "/control"].map(|path| site.url(path));
    let open = |session: &Session, bounds: &[&str]| {
        session.run(&[bounds, &["open", &page]].concat());
        session.run(&["wait", "--load", "load"]);
    };
    open(&held, &["--writes", "ask", "--sites", "127.0.0.1"]);
    open(&denied, &["--writes", "deny", "--allow-write", "POST /hop"]);
    assert!(try_ways(&denied, "WRITES", &written).1.is_empty());
    leave_sending(&denied, &page, &written);

    open(&free, &[]);
    let (all, arrived) = try_ways(&free, "WRITES", &control);
    assert_eq!(arrived, all);
    leave_sending(&free, &page, &control);
    eventually("the last requests arrive", || LAST_WAYS.iter().all(|way| has_arrived(site, &control, way)));

    // A browser that closes lets paused requests go.
    held.run(&["evaluate", "--fn", &format!("sendOnLeaving('{written}'); navigator.sendBeacon('{written}/held')")]);
    eventually("the beacon is held", || fixture.cli(&["approvals"]).contains("/written/held"));
    fixture.cli(&["stop"]);
    assert_eq!(site.paths().into_iter().find(|path| path.starts_with("/written")), None);
    assert!(!fixture.cli(&["approvals"]).contains("/written"));
}

const SHOP: &str = r#"<button onclick="fetch('/order', { method: 'POST', body: 'amount=90' }).then(() => (out.textContent = 'Ordered'))">Buy</button>
    <button onclick="fetch('/order', { method: 'DELETE', signal: (window.stopper = new AbortController()).signal })">Cancel</button>
    <button onclick="fetch('/graphql', { method: 'POST' }).then(() => (out.textContent = 'Found'))">Search</button>
    <form method=post action=/pay><input name=to value="Ada L"><input name=password type=password value=hunter2hunter2><button>Pay</button></form><p id=out></p>"#;

#[test]
fn a_write_is_told_by_its_action_and_goes_only_when_a_person_says_so() {
    let fixture = Fixture::with_config(json!({}));
    let (site, page) = (&fixture.site, fixture.site.page(SHOP));
    site.page_at("/pay", "<h1>Paid</h1>");
    let (denied, asked) = (Session(&fixture, "denied"), Session(&fixture, "asked"));
    denied.run(&["--writes", "deny", "--allow-write", "POST **/graphql", "open", &page]);
    assert!(denied.run(&["click", "Buy"]).contains(&format!("POST {} was not sent", site.url("/order"))));
    denied.refuses(&["click", "Pay"], "/pay was not sent");
    assert!(denied.run(&["click", "Search", "--observe"]).contains("Found"));

    asked.run(&["--writes", "ask", "open", &page]);
    let id = asked.hold("Buy");
    assert!(fixture.cli(&["approvals"]).contains("| amount=90"));
    asked.refuses(&["--timeout-ms", "500", "waitforapproval"], "still held");
    for (method, path) in [("GET", "/approvals".to_owned()), ("POST", format!("/approvals/{id}"))] {
        assert_ne!(fixture.api.request(method, &path, json!({ "decision": "once" })).status, 200);
    }
    fixture.api.request("POST", "/run", json!({ "session": "asked", "script": format!("approve {id}") })).error(400);
    fixture.cli(&["deny", &id]);
    asked.refuses(&["waitforapproval"], "denied by the user");
    assert!(fixture.try_cli(&["approve", &id]).stderr.contains("no write"));

    asked.hold("Cancel");
    asked.run(&["evaluate", "--fn", "stopper.abort()"]);
    asked.refuses(&["waitforapproval"], "given up by its page");
    assert!(site.requests("/order").is_empty());

    // A denial that the caller has heard of is no part of the next wait.
    fixture.cli(&["deny", &asked.hold("Buy")]);
    assert!(asked.run(&["tabs"]).contains("was denied"));
    fixture.cli(&["approve", &asked.hold("Buy")]);
    assert!(asked.run(&["waitforapproval", "--observe"]).contains("Ordered"));
    fixture.cli(&["approve", &asked.hold("Buy"), "--always"]);
    asked.run(&["click", "Buy"]);
    eventually("all three have arrived", || site.requests("/order").len() == 3);
    fixture.cli(&["deny", &asked.hold("Cancel")]);
    asked.refuses(&["waitforapproval"], "DELETE");

    // A held form blocks its tab, and navigating gives it up.
    asked.hold("Pay");
    asked.refuses(&["snapshot"], "held until the user approves");
    asked.run(&["navigate", &page]);
    asked.refuses(&["waitforapproval"], "given up");
    let (id, listed) = (asked.hold("Pay"), fixture.cli(&["approvals"]));
    assert!(listed.contains("| to = Ada L") && !listed.contains("hunter2"), "{listed}");
    assert!(site.requests("/pay").is_empty());
    fixture.cli(&["approve", &id]);
    assert!(asked.run(&["waitforapproval", "--observe"]).contains("Paid"));
    assert_eq!(site.requests("/pay").len(), 1);

    // So does one that a service worker passes on.
    serve_ways(site);
    asked.run(&["navigate", &page]);
    asked.run(&[
        "evaluate",
        "--fn",
        "navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready)",
    ]);
    asked.run(&["navigate", &page]);
    asked.hold("Pay");
    asked.refuses(&["snapshot"], "held until the user approves");
    asked.run(&["navigate", &page]);
    asked.refuses(&["waitforapproval"], "given up");
    assert_eq!(site.requests("/pay").len(), 1);
}

#[test]
fn bounds_come_with_their_sites_logins_and_never_widen_or_lapse() {
    let fixture = Fixture::with_config(json!({ "browser": { "profiles": { "work": {} } } }));
    let site = &fixture.site;
    let sign_in = site.page("<script>document.cookie = 'sid=k7'; localStorage.user = 'ada'</script>");
    let me = site.page("<body><script>document.write(`[${document.cookie} ${localStorage.user}]`)</script>");
    let [_, outside] = [fixture.api.open(&sign_in), fixture.api.open(&site.cross_site(&sign_in))];
    let [audit, helper, signed_out, free] =
        ["audit", "audit.helper", "out", "free"].map(|name| Session(&fixture, name));
    let shows = |session: &Session, bounds: &[&str], text| {
        session.run(&[bounds, &["navigate", &me]].concat());
        assert!(session.run(&["text"]).contains(text));
    };
    shows(&audit, &["--sites", "127.0.0.1"], "[sid=k7 ada]");
    shows(&signed_out, &["--sites", "127.0.0.1", "--isolated"], "[ undefined]");
    assert!(!audit.run(&["cookies"]).contains("localhost"));
    assert!(!audit.run(&["tabs"]).contains("localhost") && !audit.run(&["sessions"]).contains("out"));

    let elsewhere = site.cross_site(&site.url("/elsewhere"));
    audit.refuses(&["--target-id", &outside.id, "text"], "tab");
    audit.refuses(&["--sites", "127.0.0.1,localhost", "navigate", &elsewhere], "is bounded by sites 127.0.0.1");
    audit.refuses(&["--browser-profile", "work", "open", &me], "bounded to profile");
    audit.refuses(&["cdp-url"], "may not use the CDP relay");
    audit.refuses(&["create-profile", "--name", "other"], "may not");
    helper.refuses(&["open", &elsewhere], "not among");
    fixture.api.request("DELETE", "/sessions/audit", json!({ "session": "audit" })).error(403);

    free.run(&["tabs"]);
    free.refuses(&["--writes", "deny", "tabs"], "began without bounds");
    let new = Session(&fixture, "new");
    new.refuses(&["--sites", "", "tabs"], "sites is empty");
    new.refuses(&["--sites", "127.0.0.1/inbox", "tabs"], "not a site");
    new.refuses(&["--allow-write", "POST /a", "tabs"], "needs writes");
    new.refuses(&["--writes", "deny", "--browser-profile", "user", "tabs"], "needs a browser that tabhand launched");
    for blank in [
        json!({ "sites": [] }),
        json!({ "sites": "" }),
        json!({ "sites": null }),
        json!({ "writes": "" }),
        json!({ "site": "a" }),
    ] {
        fixture.api.request("POST", "/tabs/open?session=new&url=about:blank", blank).error(400);
    }
    new.run(&["--writes", "deny", "tabs"]);
    assert!(fixture.try_cli(&["--writes", "deny", "tabs"]).stderr.contains("need a session"));

    fixture.cli(&["shutdown"]);
    assert!(audit.run(&["navigate", &me]).contains("it is still bounded"));
    assert!(audit.run(&["text"]).contains("[sid=k7 ada]"));
    audit.refuses(&["navigate", &elsewhere], "not among");
    assert!(site.requests("/elsewhere").is_empty());
    audit.run(&["end-session"]);
    audit.run(&["navigate", &elsewhere]);
    fixture.cli(&["shutdown"]);
}
