//! Logs, cookies, storage, permissions and emulation.

use crate::support::*;

#[test]
fn settings_reach_a_cross_site_frame_that_comes_later() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.api.open("about:blank");
    for (name, body) in [
        ("headers", json!({ "headers": { "X-Debug": "1", "X-Number": 2 } })),
        ("media", json!({ "colorScheme": "dark" })),
        ("timezone", json!({ "timezoneId": "Asia/Tokyo" })),
        ("locale", json!({ "locale": "de-DE" })),
        ("device", json!({ "name": "pixel 7" })),
    ] {
        tab.post(&format!("/set/{name}"), body);
    }
    let inner = fixture.site.page(
        "<script>report([matchMedia('(prefers-color-scheme: dark)').matches, new Date(0).getTimezoneOffset(),
            1.5.toLocaleString(), navigator.language, navigator.userAgent.includes('Pixel 7')])</script>",
    );
    let outer = fixture.site.page(&format!("<iframe src={}></iframe>", fixture.site.cross_site(&inner)));
    tab.post("/navigate", json!({ "url": outer }));

    assert_eq!(fixture.site.wait_for_reports(1), [json!([true, -540, "1,5", "de-DE", true])]);
    let headers = &fixture.site.requests("/page-1")[0].headers;
    assert_eq!([&headers["x-debug"], &headers["x-number"]], ["1", "2"]);
    assert!(!fixture.site.requests("/report")[0].headers.contains_key("x-debug"));
}

#[test]
fn a_refused_setting_leaves_the_last_one_in_force() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.open("<p>x");
    tab.post("/set/headers", json!({ "headers": { "X-Debug": "1" } }));
    tab.post("/set/timezone", json!({ "timezoneId": "Asia/Tokyo" }));
    let injection = json!({ "headers": { "X-Debug": "2\r\nX-More: 3" } });
    assert!(tab.request("POST", "/set/headers", injection).error(400).contains("line break"));
    assert!(tab.request("POST", "/set/timezone", json!({ "timezoneId": "Mars/Base" })).error(400).contains("Paris"));
    let unknown = tab.request("POST", "/set/device", json!({ "name": "iPhone 99" }));
    let (_, offered) = unknown.error(400).split_once("the nearest are ").unwrap();
    assert!(offered.split(", ").all(|name| name.starts_with("iPhone ")), "{offered}");

    tab.eval("report(new Date(0).getTimezoneOffset())");
    fixture.open("<script>report()</script>");
    assert_eq!(fixture.site.reports()[0], -540);
    let sent: Vec<_> = fixture.site.requests("/report").iter().map(|sent| sent.headers["x-debug"].clone()).collect();
    assert_eq!(sent, ["1", "1"]);
}

#[test]
fn credentials_are_not_offered_to_a_third_party() {
    let fixture = Fixture::with_config(json!({}));
    let guard = fixture.site.route("/guard", |_| Response::new(401, "").header("WWW-Authenticate", "Basic realm=x"));
    let tab = fixture.api.open("about:blank");
    tab.post("/set/credentials", json!({ "username": "user", "password": "secret" }));
    let page = fixture.site.page(&format!("<iframe src={}></iframe>", fixture.site.cross_site(&guard)));
    tab.post("/navigate", json!({ "url": page }));
    let offers = || fixture.site.requests("/guard").into_iter().map(|sent| sent.headers.contains_key("authorization"));
    assert_eq!(offers().collect::<Vec<_>>(), [false]);

    assert_eq!(tab.eval("fetch('/guard').then(reply => reply.status)"), 401);
    assert!(offers().any(|offered| offered));
}

#[test]
fn credentials_follow_no_redirect_or_script_to_a_site_that_was_not_named() {
    let fixture = Fixture::with_config(json!({}));
    let site = &fixture.site;
    let guard = site.route("/guard", |_| Response::new(401, "No").header("WWW-Authenticate", "Basic realm=x"));
    let (guard, tab) = (site.cross_site(&guard), fixture.open("<p>x"));
    let hop = site.route("/hop", |request| Response::redirect(&request.query));
    let was_offered = || site.requests("/guard").iter().any(|sent| sent.headers.contains_key("authorization"));
    tab.post("/set/credentials", json!({ "username": "user", "password": "secret" }));
    tab.eval(&format!("location = '{guard}'"));
    assert_eq!(tab.eval("fetch('/guard').then(reply => reply.status)"), 401);
    tab.post("/navigate", json!({ "url": format!("{hop}?{guard}") }));
    assert!(site.requests("/guard").len() >= 3 && !was_offered());
    tab.post("/navigate", json!({ "url": guard }));
    assert!(!was_offered());
    tab.post("/set/credentials", json!({ "username": "user", "password": "secret" }));
    tab.post("/navigate", json!({ "url": guard }));
    assert!(was_offered());
}

#[test]
fn grants_add_up() {
    let fixture = Fixture::with_config(json!({}));
    let tab = fixture.open("<p>x");
    tab.post("/set/geolocation", json!({ "latitude": 1, "longitude": 2 }));
    tab.post("/permissions/grant", json!({ "origin": fixture.site.url("/"), "permissions": ["videoCapture"] }));
    let states =
        "Promise.all(['geolocation', 'camera'].map(async name => (await navigator.permissions.query({name})).state))";
    assert_eq!(tab.eval(states), json!(["granted", "granted"]));
}

#[test]
fn a_cookie_that_is_not_stored_is_not_counted() {
    let fixture = Fixture::shared();
    let (tab, url) = (fixture.open("<p>x"), "http://example.com/");
    let cookies = json!([
        { "name": "good", "value": "", "url": url },
        { "name": "a;b", "value": "1", "url": url },
        { "name": "cross", "value": "1", "url": url, "sameSite": "None" },
        "rubbish",
    ]);
    let reply = tab.post("/cookies/set-many", json!({ "cookies": cookies }));
    let skipped: Vec<_> = reply["skipped"].as_array().unwrap().iter().map(|entry| entry["index"].clone()).collect();
    assert_eq!((&reply["added"], skipped), (&json!(1), vec![json!(1), json!(2), json!(3)]));
    assert_eq!(tab.get("/cookies", json!({}))["cookies"].as_array().unwrap().len(), 1);
}

#[test]
fn cookies_are_taken_as_other_programs_export_them() {
    let fixture = Fixture::shared();
    let (tab, url) = (fixture.open("<p>x"), fixture.site.url("/"));
    let puppeteers = json!({ "name": "a", "value": "1", "url": url, "size": 2, "session": true, "sourcePort": 80 });
    let extensions = json!({ "name": "b", "value": "2", "url": url, "hostOnly": true, "expirationDate": 4e9 });
    tab.post("/cookies/set", json!({ "cookie": puppeteers }));
    assert_eq!(tab.post("/cookies/set-many", json!({ "cookies": [puppeteers, extensions] }))["added"], 2);
    let jar = tab.get("/cookies", json!({}));
    let lasting = jar["cookies"].as_array().unwrap().iter().filter(|cookie| cookie["expires"].as_f64() > Some(0.0));
    assert_eq!(lasting.map(|cookie| &cookie["name"]).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn storage_keeps_text_as_text_and_names_why_it_is_missing() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<script>Storage.prototype.setItem = () => {}</script>");
    let text = " '); alert(1) // \n\u{2028}😀";
    tab.post("/storage/session/set", json!({ "key": text, "value": text }));
    assert_eq!(tab.get("/storage/session", json!({ "key": text }))["values"], json!({ text: text }));
    tab.post("/storage/session/set", json!({ "key": "list", "value": [1] }));
    assert_eq!(tab.eval("sessionStorage.list"), "[1]");
    let blank = fixture.api.open("about:blank");
    assert!(blank.request("GET", "/storage/local", json!({})).error(500).contains("open a site"));
}

#[test]
fn logs_keep_the_newest_entries_and_cut_long_ones() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<link rel=icon href=data:,>");
    tab.eval("(() => { for (let n = 1; n <= 600; n++) console.log(n); console.error('x'.repeat(100000)) })()");
    let log = tab.get("/console", json!({ "clear": true }));
    let texts: Vec<_> =
        log["messages"].as_array().unwrap().iter().map(|entry| entry["text"].as_str().unwrap()).collect();
    assert_eq!((texts.len(), texts[0], texts[499]), (500, "102", format!("{}…", "x".repeat(2047)).as_str()));
    assert_eq!(tab.get("/console", json!({}))["messages"], json!([]));
}

#[test]
fn the_body_of_a_cross_site_frames_document_can_be_caught() {
    let fixture = Fixture::shared();
    let framed = fixture
        .site
        .route("/framed", |_| Response::new(200, "héllo").header("Content-Type", "text/html; charset=utf-8"));
    let tab = fixture.open("<iframe></iframe>");
    let load = format!(
        "void (document.querySelector('iframe').src = '{}?' + Math.random())",
        fixture.site.cross_site(&framed)
    );
    std::thread::scope(|scope| {
        let caught = scope.spawn(|| tab.post("/response/body", json!({ "url": "/framed", "maxChars": 2 })));
        // Nothing tells when the wait has begun, so the frame is loaded until it is caught.
        eventually("a response", || {
            let loads = fixture.site.requests("/framed").len();
            tab.eval(&format!(
                "new Promise(done => {{ document.querySelector('iframe').onload = () => done(); {load} }})"
            ));
            assert!(fixture.site.requests("/framed").len() > loads);
            caught.is_finished()
        });
        let response = &caught.join().unwrap()["response"];
        assert_eq!((&response["body"], &response["truncated"]), (&json!("hé"), &json!(true)));
    });
}
