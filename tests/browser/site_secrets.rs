//! Headers and credentials reach the site that they were set for, and no other. Settings outlive a lost browser.

use crate::support::*;

/// The `X-Key` of each request for `path`, or "" where there was none.
fn keys(site: &Site, path: &str) -> Vec<String> {
    site.requests(path).iter().map(|sent| sent.headers.get("x-key").cloned().unwrap_or_default()).collect()
}

fn set_key(tab: &Tab, key: &str, sites: Value) -> Value {
    tab.post("/set/headers", json!({ "headers": { "X-Key": key }, "site": sites }))["sites"].take()
}

fn fetch(tab: &Tab, url: &str) {
    tab.eval(&format!("fetch('{url}', {{ mode: 'no-cors', cache: 'no-store' }}).then(() => 1)"));
}

/// A policy has documents held for its own sake, which must change nothing.
fn with_policy() -> Value {
    let policy = json!({ "dangerouslyAllowPrivateNetwork": false, "allowedHostnames": ["127.0.0.1", "localhost"] });
    json!({ "browser": { "ssrfPolicy": policy } })
}

#[test]
fn headers_stay_with_the_tabs_site_through_redirects_frames_and_popups() {
    for config in [json!({}), with_policy()] {
        let fixture = Fixture::with_config(config);
        tour_with_headers(&fixture, &Site::start());
        assert_eq!(keys(&fixture.site, "/popup"), ["k"]);
    }
}

/// The extension hears of a popup only once that has asked for its page.
#[test]
fn headers_stay_with_their_site_through_the_extension() {
    let fixture = Fixture::with_config(json!({ "browser": { "defaultProfile": "chrome" } }));
    let _user = UserBrowser::paired_with(fixture.home());
    tour_with_headers(&fixture, &Site::start());
}

fn tour_with_headers(fixture: &Fixture, other: &Site) {
    let (own, tab) = (&fixture.site, fixture.open("<p>x"));
    assert_eq!(set_key(&tab, "k", json!("")), json!([own.url("")]));
    let out = own.route("/out", |request| Response::redirect(&request.query));
    let hop = other.route("/hop", |request| Response::redirect(&request.query));
    let frame = other.cross_site(&other.page_at("/frame", &format!("<img src={}>", own.url("/from-frame"))));
    let back = own.page_at(
        "/back",
        &format!(
            "<meta name=referrer content=no-referrer><img src=/own><img src={}><iframe src={frame}></iframe>
             <button onclick=\"window.open('/popup')\">Open</button>",
            other.url("/pixel")
        ),
    );
    tab.post("/navigate", json!({ "url": format!("{out}?{hop}?{back}") }));
    tab.click("Open");
    eventually("the popup has asked", || !keys(own, "/popup").is_empty());
    assert_eq!(["/out", "/back", "/own", "/from-frame"].map(|path| keys(own, path)), [["k"], ["k"], ["k"], [""]]);
    assert_eq!(["/hop", "/pixel", "/frame"].map(|path| keys(other, path)), [[""], [""], [""]]);

    let form =
        other.page(&format!("<form method=post action={}><button>Send</button></form>", own.page_at("/forged", "x")));
    let arrived = tab.post("/navigate", json!({ "url": form }));
    assert!(arrived["withheld"][0].as_str().unwrap().contains(&format!("--site {}", other.url(""))), "{arrived}");
    fetch(&tab, &own.url("/called"));
    tab.click("Send");
    assert_eq!([keys(own, "/called"), keys(own, "/forged")], [[""], [""]]);
}

#[test]
fn headers_go_to_the_next_site_opened_or_to_those_named() {
    let (fixture, api) = (Fixture::with_config(json!({})), Site::start());
    let app = &fixture.site;
    assert_eq!(fixture.cli(&["set", "headers", r#"{"X-Key": 1}"#]), "headers set\nfor the next site that is opened\n");
    let tab = fixture.api.open(&app.page_at("/first", "x"));
    fetch(&tab, &api.url("/api"));
    set_key(&tab, "2", json!(api.url("/any")));
    fetch(&tab, &api.url("/api"));
    fetch(&tab, "/first");
    tab.post("/set/headers", json!({ "headers": {}, "site": [api.url("")] }));
    fetch(&tab, &api.url("/api"));
    fetch(&tab, "/first");
    assert_eq!([keys(app, "/first"), keys(&api, "/api")], [["1", "1", "1"], ["", "2", ""]]);

    for (body, cause) in [
        (json!({ "headers": { "X-Key": [1] } }), "a value is"),
        (json!({ "headers": { "Host": "a.example" } }), "leave it out"),
        (json!({ "headers": { "X-Key": "3" }, "site": "*.a.example" }), "wildcard"),
    ] {
        assert!(tab.request("POST", "/set/headers", body).error(400).contains(cause));
    }
}

/// From now on, a service worker makes all of the site's requests.
fn install_worker(site: &Site, tab: &Tab) {
    let script = "onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))";
    site.route("/worker.js", move |_| Response::new(200, script).header("Content-Type", "text/javascript"));
    tab.eval("navigator.serviceWorker.register('/worker.js').then(() => 1)");
    tab.eventually("navigator.serviceWorker.controller");
}

#[test]
fn a_service_worker_that_runs_while_no_tab_shows_its_site_sends_the_headers() {
    let (fixture, other) = (Fixture::with_config(json!({})), Site::start());
    let (site, tab) = (&fixture.site, fixture.open("<p>x"));
    install_worker(site, &tab);
    let away = other.cross_site(&other.page(&format!("<a href={}>Back</a>", site.page_at("/back", "<img src=/logo>"))));
    tab.post("/navigate", json!({ "url": away }));
    set_key(&tab, "1", json!(site.url("")));
    tab.click("Back");
    eventually("the picture is asked for", || !keys(site, "/logo").is_empty());
    assert_eq!([keys(site, "/back"), keys(site, "/logo")], [["1"], ["1"]]);

    // Now the browser has attached us to the worker, and detaches us as the tab leaves.
    tab.post("/set/headers", json!({ "headers": {} }));
    set_key(&tab, "2", json!(null));
    tab.post("/navigate", json!({ "url": away }));
    tab.click("Back");
    assert_eq!(keys(site, "/back"), ["1", "2"]);

    let _blank = fixture.api.open("about:blank");
    tab.act("close", json!({}));
    fixture.api.open(&site.page_at("/in-new-tab", "x"));
    assert_eq!(keys(site, "/in-new-tab"), ["2"]);
}

#[test]
fn a_service_worker_that_runs_while_no_tab_shows_its_site_obeys_offline() {
    let fixture = Fixture::with_config(json!({}));
    let (site, tab) = (&fixture.site, fixture.open("<p>x"));
    install_worker(site, &tab);
    tab.post("/navigate", json!({ "url": "about:blank" }));
    tab.post("/set/offline", json!({ "offline": true }));
    tab.request("POST", "/navigate", json!({ "url": site.page_at("/back", "x") }));
    assert!(site.requests("/back").is_empty());
    tab.post("/set/offline", json!({ "offline": false }));
    tab.post("/navigate", json!({ "url": site.url("/back") }));
    assert_eq!(site.requests("/back").len(), 1);
}

#[test]
fn a_service_worker_sends_the_headers_and_obeys_offline() {
    let fixture = Fixture::with_config(json!({}));
    let (site, tab) = (&fixture.site, fixture.open("<p>x"));
    install_worker(site, &tab);
    tab.post("/set/offline", json!({ "offline": true }));
    assert_eq!(tab.eval("fetch('/data').then(() => 'sent', () => 'kept in')"), "kept in");
    tab.post("/set/offline", json!({ "offline": false }));
    set_key(&tab, "k", json!(null));
    fetch(&tab, "/data");
    fixture.api.open(&site.page_at("/later", "x"));
    tab.post("/set/headers", json!({ "headers": {} }));
    fetch(&tab, "/data");
    assert_eq!(keys(site, "/data"), ["k", ""]);
    assert_eq!(keys(site, "/later"), ["k"]);
}

#[test]
fn a_password_answers_only_its_own_site() {
    let (fixture, other) = (Fixture::with_config(json!({})), Site::start());
    let guard = |request: &Request| match request.headers.get("authorization") {
        Some(_) => Response::page("In"),
        None => Response::new(401, "Out").header("WWW-Authenticate", "Basic realm=x"),
    };
    let (own, elsewhere, tab) =
        (fixture.site.route("/guard", guard), other.route("/guard", guard), fixture.open("<p>x"));
    tab.post("/set/credentials", json!({ "username": "ada", "password": "first-secret" }));
    let refused = tab.post("/navigate", json!({ "url": elsewhere }));
    assert_eq!(refused["httpStatus"], 401);
    assert!(refused["withheld"][0].as_str().unwrap().contains(&fixture.site.url("")), "{refused}");
    assert!(other.requests("/guard").iter().all(|sent| !sent.headers.contains_key("authorization")));
    fixture.cli(&["set", "credentials", "bob", "second-secret", "--site", &elsewhere]);
    for url in [own, elsewhere] {
        tab.post("/navigate", json!({ "url": url }));
        assert_eq!(tab.eval("document.body.innerText"), "In");
    }
    let offered = |site: &Site| site.requests("/guard").pop().unwrap().headers["authorization"].clone();
    assert_eq!(
        [offered(&fixture.site), offered(&other)],
        ["Basic YWRhOmZpcnN0LXNlY3JldA==", "Basic Ym9iOnNlY29uZC1zZWNyZXQ="]
    );
}

#[test]
fn new_credentials_take_the_place_of_those_that_a_site_has_accepted() {
    let fixture = Fixture::with_config(json!({}));
    let guarded = fixture.site.route("/guard", |request| match request.headers.get("authorization") {
        Some(login) => Response::page(login),
        None => Response::new(401, "Out").header("WWW-Authenticate", "Basic realm=x"),
    });
    let tab = fixture.open("<p>x");
    for (username, login) in [("ada", "Basic YWRhOg=="), ("bob", "Basic Ym9iOg=="), ("ada", "Basic YWRhOg==")] {
        tab.post("/set/credentials", json!({ "username": username }));
        tab.post("/navigate", json!({ "url": guarded }));
        assert_eq!(fixture.site.requests("/guard").pop().unwrap().headers["authorization"], login);
    }
    tab.post("/set/credentials", json!({ "username": "bob" }));
    tab.eval("fetch('/guard', { headers: { authorization: 'Bearer own' } }).then(() => 1)");
    assert_eq!(fixture.site.requests("/guard").pop().unwrap().headers["authorization"], "Bearer own");
}

#[test]
fn settings_outlive_a_crash_and_end_with_stop() {
    let fixture = Fixture::with_config(json!({}));
    let (api, site, tab) = (&fixture.api, &fixture.site, fixture.open("<p>x"));
    set_key(&tab, "k", json!(null));
    tab.post("/set/geolocation", json!({ "latitude": 12, "longitude": 34 }));
    tab.post("/set/offline", json!({ "offline": true }));
    fixture.cli(&["--session", "apart", "--isolated", "set", "offline", "on"]);
    let pid = api.get("/", json!({}))["pid"].as_i64().unwrap() as i32;
    // SAFETY: takes only numbers.
    unsafe { libc::kill(pid, libc::SIGKILL) };
    eventually("the browser is known to be gone", || api.get("/", json!({}))["running"] == false);

    let url = site.page_at("/after", "x");
    assert!(api.request("POST", "/tabs/open", json!({ "url": url })).error(500).contains("offline: false"));
    api.post("/set/offline", json!({ "offline": false }));
    assert!(fixture.try_cli(&["--session", "apart", "--isolated", "open", &url]).stderr.contains("set offline off"));
    let place =
        "new Promise((done) => navigator.geolocation.getCurrentPosition((at) => done(at.coords.latitude), done))";
    assert_eq!(api.open(&url).eval(place), 12);
    fixture.cli(&["end-session", "apart"]);
    api.post("/stop", json!({}));
    api.open(&url);
    assert_eq!(keys(site, "/after"), ["k", ""]);
}
