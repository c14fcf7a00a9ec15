//! The real extension in a browser of the user's own: set-up, consent and reconnecting.
//! `TABHAND_TEST_DRIVER=extension` sends the page tests through it too.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::PermissionsExt;
use std::thread;

use tokio_tungstenite::tungstenite::{self, Message};

use crate::support::*;

const GROUP: &str = "tabhand (shared)";
const COUNTER: &str = "<title>Counter</title><button onclick='window.n = (window.n ?? 0) + 1'>Add</button>";

fn unpaired() -> Fixture {
    Fixture::with_config(json!({ "browser": { "defaultProfile": "chrome" } }))
}

fn paired() -> (Fixture, UserBrowser) {
    let f = unpaired();
    let user = UserBrowser::paired_with(f.home());
    (f, user)
}

fn listing(f: &Fixture) -> Vec<Value> {
    f.api.get("/tabs", json!({}))["tabs"].as_array().unwrap().clone()
}

fn numbers(f: &Fixture) -> Vec<u64> {
    listing(f).iter().map(|tab| tab["webExtensionTabId"].as_u64().unwrap()).collect()
}

fn entry(f: &Fixture, number: u64) -> Value {
    eventually_some("the tab is listed", || listing(f).into_iter().find(|tab| tab["webExtensionTabId"] == number))
}

fn shared(f: &Fixture, user: &UserBrowser, html: &str) -> (u64, Tab) {
    let number = user.open(&f.site.page(html));
    user.share(number);
    (number, f.api.tab(entry(f, number)["tabId"].as_str().unwrap()))
}

fn group_of(user: &UserBrowser, number: u64) -> Value {
    let id = &user.tab(number)["groupId"];
    if *id == -1 { Value::Null } else { user.ask(&format!("(await chrome.tabGroups.get({id})).title")) }
}

fn port_of(pairing: &str) -> u16 {
    url::Url::parse(pairing).unwrap().port().unwrap()
}

#[test]
fn a_new_user_is_told_each_missing_step_and_reaches_a_snapshot() {
    let f = Fixture::with_config(json!({}));
    let missing = |args: &[&str]| {
        let outcome = f.try_cli(args);
        assert_eq!(outcome.code, Some(1), "{outcome:?}");
        outcome.stdout + &outcome.stderr
    };
    for args in [&["extension", "status"][..], &["doctor", "--browser-profile=chrome"]] {
        let said = missing(args);
        assert!(said.contains("WARN extension-files") && said.contains("FAIL extension-pairing"), "{said}");
    }
    assert!(missing(&["snapshot", "--browser-profile=chrome"]).contains("`tabhand extension pair`"));
    assert!(missing(&["extension", "pair", "--browser-profile=default"]).contains("does not use the extension"));
    assert_eq!(f.api.in_profile("chrome").get("/extension", json!({}))["port"], Value::Null);

    let user = UserBrowser::with_extension(f.home());
    let pairing = f.cli(&["extension", "pair"]).trim().to_owned();
    assert_eq!(f.cli(&["extension", "pair"]).trim(), pairing);
    let stored = f.home().path.join("browser/chrome/pairing").metadata().unwrap();
    assert_eq!(stored.permissions().mode() & 0o777, 0o600);
    user.pair(&pairing.replace("127.0.0.1", "elsewhere.test"));
    user.settings().until_it_says("That is not a pairing string.");
    user.pair(&format!("  {pairing} "));
    user.settings().until_it_says("Connected to tabhand.");
    assert!(f.cli(&["extension", "status"]).contains("INFO extension-tabs: none; share one"));

    user.share(user.open(&f.site.page(COUNTER)));
    assert!(f.cli(&["--browser-profile", "chrome", "snapshot"]).contains("button \"Add\""));
    let report = f.cli(&["doctor", "--deep", "--browser-profile=chrome"]);
    assert!(report.contains("OK extension-version") && report.contains("OK extension-tabs: 1 shared"), "{report}");
    let key = pairing.split_once('#').unwrap().1;
    let log = std::fs::read_to_string(f.home().path.join("tabhand.log")).unwrap();
    assert!(!(log + &f.cli(&["doctor", "--json", "--browser-profile=chrome"])).contains(key));

    f.cli(&["extension", "unpair"]);
    user.settings().until_it_says("Waiting for tabhand");
    assert!(TcpStream::connect(("127.0.0.1", port_of(&pairing))).is_err());
    assert!(missing(&["snapshot", "--browser-profile=chrome"]).contains("is not paired"));
}

#[test]
fn each_side_must_prove_the_key() {
    let f = unpaired();
    let user = UserBrowser::with_extension(f.home());
    let pairing = f.cli(&["extension", "pair"]).trim().to_owned();
    let (address, key) = pairing.split_once('#').unwrap();
    let port = port_of(&pairing);

    user.pair(&format!("{address}#{}", "0".repeat(64)));
    user.settings().until_it_says("tabhand has another key.");
    let progress = f.api.get("/extension", json!({ "connect": false }));
    assert!(progress["connected"] == false && progress.to_string().contains("has another key"), "{progress}");

    let stand_in = TcpListener::bind("127.0.0.1:0").unwrap();
    user.pair(&format!("ws://{}/extension#{key}", stand_in.local_addr().unwrap()));
    let heard = answer_without_the_key(&stand_in);
    user.settings().until_it_says("did not prove the key");
    assert!(heard.len() == 1 && !heard[0].contains(key), "{heard:?}");
    drop(stand_in);

    user.pair(&pairing);
    user.settings().until_it_says("Connected to tabhand.");
    let page = f.open("<p>A web page");
    let dial = format!(
        "new Promise((end) => Object.assign(new WebSocket('{address}'), {{ onopen: () => end('open'), onerror: () => \
         end('refused') }}))"
    );
    assert_eq!(page.eval(&dial), "refused");
    let mut plain = TcpStream::connect(("127.0.0.1", port)).unwrap();
    write!(plain, "GET /json/version HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\n\r\n").unwrap();
    assert!(std::io::read_to_string(plain).unwrap().starts_with("HTTP/1.1 403"));

    assert_ne!(f.cli(&["extension", "pair", "--new"]).trim(), pairing);
    eventually("the old key is of no use", || f.api.get("/", json!({}))["running"] == false);
}

/// Plays a relay that sends the extension's proof back, and then a command. Gives what the extension said.
fn answer_without_the_key(listener: &TcpListener) -> Vec<String> {
    let mut socket = loop {
        let (mut stream, mut first) = (listener.accept().unwrap().0, [0]);
        if stream.peek(&mut first).is_ok() && first == *b"G" {
            break tungstenite::accept(stream).unwrap();
        }
        let _ = stream.read(&mut [0; 4096]);
        let _ = stream.write_all(b"HTTP/1.1 403 Forbidden\r\nConnection: close\r\n\r\n");
    };
    socket.send(Message::text(r#"{"nonce":"00"}"#)).unwrap();
    let greeting = socket.read().unwrap();
    socket.send(greeting.clone()).unwrap();
    let _ = socket.send(Message::text(r#"{"id":1,"method":"Browser.getVersion"}"#));
    let rest = std::iter::from_fn(|| socket.read().ok()).filter(Message::is_text);
    [greeting].into_iter().chain(rest).map(|message| message.to_string()).collect()
}

#[test]
fn only_what_the_user_shares_is_exposed() {
    let (f, user) = paired();
    let private = user.open(&f.site.page("<title>Private</title>"));
    let targets = user.call("Target.getTargets", json!({}))["targetInfos"].take();
    let private_id = &targets.as_array().unwrap().iter().find(|info| info["title"] == "Private").unwrap()["targetId"];
    assert!(listing(&f).is_empty());
    f.api.tab(private_id.as_str().unwrap()).request("GET", "/snapshot", json!({})).error(404);

    let (number, tab) = shared(&f, &user, COUNTER);
    assert_eq!(group_of(&user, number), GROUP);
    tab.click("Add");
    assert_eq!(tab.eval("n"), 1);

    // Unsharing ends an action that is under way, and the next tab to be shared does not take over its handle.
    thread::scope(|scope| {
        let never = json!({ "fn": "() => { document.title = 'Waiting'; return false }", "timeoutMs": 120_000 });
        let waiting = scope.spawn(|| tab.try_act("wait", never));
        eventually("the wait has begun", || user.tab(number)["title"] == "Waiting");
        user.unshare(number);
        assert!(waiting.join().unwrap().error(500).contains("no longer shared"));
    });
    assert_eq!(group_of(&user, number), Value::Null);
    let (second, _) = shared(&f, &user, "<a href=/ target=_blank>More</a>");
    tab.request("GET", "/snapshot", json!({})).error(404);

    // Dragging into the group and out of it.
    user.ask(&format!("chrome.tabs.group({{ tabIds: {number}, groupId: {} }})", user.tab(second)["groupId"]));
    assert_eq!(entry(&f, number)["tabId"], tab.id);
    user.ask(&format!("chrome.tabs.ungroup({number})"));
    eventually("the tab is gone", || numbers(&f) == [second]);

    // The browser puts a tab that opens beside a shared one into its group, whoever opened it.
    user.ask(&format!("chrome.tabs.update({second}, {{ active: true }})"));
    let opening = format!("void open('{}')", f.site.page("<title>Stray</title>"));
    user.settings().call("Runtime.evaluate", json!({ "expression": opening, "userGesture": true }));
    let find = "(await chrome.tabs.query({ title: 'Stray', groupId: -1 })).length";
    eventually("it has been put out of the group", || user.ask(find) == 1);
    assert_eq!(numbers(&f), [second]);

    // A group with our title is not ours.
    let lookalike = user.ask(&format!("chrome.tabs.group({{ tabIds: {private} }})"));
    user.ask(&format!("chrome.tabGroups.update({lookalike}, {{ title: '{GROUP}' }})"));
    assert_eq!(numbers(&f), [second]);

    // A shared tab is out of reach for as long as it shows one of the browser's pages.
    user.ask(&format!("chrome.tabs.update({second}, {{ url: 'chrome://version' }})"));
    eventually("the tab is gone", || numbers(&f).is_empty());
    user.ask(&format!("chrome.tabs.update({second}, {{ url: '{}' }})", f.site.page("<p>Back")));
    entry(&f, second);

    // All tabs: but for one that was unshared, the browser's pages, the extension's, and incognito.
    let (other, internal) = (user.open(&f.site.page("<p>Other")), user.open("chrome://version"));
    let context = user.call("Target.createBrowserContext", json!({}))["browserContextId"].take();
    user.call(
        "Target.createTarget",
        json!({ "url": f.site.page("<title>Secret</title>"), "browserContextId": context }),
    );
    user.settings().press("all-tabs");
    entry(&f, private);
    entry(&f, other);
    assert!(!numbers(&f).contains(&number) && !numbers(&f).contains(&internal));
    assert!(listing(&f).iter().all(|tab| tab["title"] != "Secret" && !tab["url"].to_string().contains("chrome")));
    user.settings().press("all-tabs");
    eventually("only the shared tab is left", || numbers(&f) == [second]);
}

#[test]
fn the_agents_tabs_open_behind_the_users_and_limits_are_explained() {
    let (f, user) = paired();
    let front = user.open(&f.site.page("<p>The user's"));
    let tab = f.open(&format!("{COUNTER}<button onclick='open(`/`, ``, `popup`)'>Window</button>"));
    let number = numbers(&f)[0];
    assert_eq!(group_of(&user, number), GROUP);
    tab.click("Add");
    assert_eq!(tab.eval("[n, null, { a: null }]"), json!([1, null, { "a": null }]));
    // A still tab in the background is not drawn unless we see to it.
    for _ in 0..4 {
        let picture = tab.post("/screenshot", json!({}));
        assert!(std::fs::read(picture["path"].as_str().unwrap()).unwrap().starts_with(b"\x89PNG"));
    }
    assert_eq!(user.tab(front)["active"], true);

    assert!(tab.request("GET", "/cookies", json!({})).error(501).contains("cookies belong to the whole browser"));
    assert!(tab.request("POST", "/wait/download", json!({})).error(501).contains("cannot direct downloads"));
    assert!(tab.request("POST", "/video/start", json!({})).error(501).contains("video"));

    assert!(tab.post("/set/geolocation", json!({ "latitude": 1, "longitude": 2 }))["note"].is_string());
    tab.post("/set/geolocation", json!({ "clear": true }));

    assert!(f.api.request("POST", "/cdp-url", json!({})).error(501).contains("can debug tabs, not the browser"));
    let isolated = json!({ "url": "about:blank", "session": "apart", "isolated": true });
    assert!(f.api.request("POST", "/tabs/open", isolated).error(501).contains("through the extension"));

    tab.click("Window");
    eventually("the popup is shared", || numbers(&f).len() == 2);
    f.api.post("/tabs/focus", json!({ "targetId": tab.id }));
    assert_eq!(user.tab(number)["active"], true);

    // Stopping lets go of every tab, and closes none.
    f.api.post("/stop", json!({}));
    let is_attached = format!("(await chrome.debugger.getTargets()).find((it) => it.tabId === {number}).attached");
    eventually("the debugger has left", || user.ask(&is_attached) == false);

    tab.eval("addEventListener('beforeunload', (event) => event.preventDefault())");
    f.api.request("DELETE", &format!("/tabs/{}", tab.id), json!({})).ok();
    let is_open = format!("(await chrome.tabs.query({{}})).some((it) => it.id === {number})");
    eventually("the tab has closed", || user.ask(&is_open) == false);
}

#[test]
fn frames_dialogs_files_and_the_screencast_work_in_a_shared_tab() {
    let (f, user) = paired();
    let frame = f.site.cross_site(&f.site.page("<button onclick='this.textContent = confirm(`Sure?`)'>Ask</button>"));
    let (number, tab) = shared(&f, &user, &format!("<input type=file aria-label=File><iframe src='{frame}'></iframe>"));
    assert_eq!(tab.click("Ask")["blockedByDialog"], true);
    f.cli(&["dialog", "--accept"]);
    eventually("the frame has its answer", || tab.snapshot().contains("button \"true\""));

    let file = f.home().temp_root().join("uploads/note.txt");
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    std::fs::write(&file, "uploaded").unwrap();
    f.cli(&["upload", file.to_str().unwrap(), "--ref", &tab.ref_of("File")]);
    assert_eq!(tab.eval("document.querySelector('input').files[0].text()"), "uploaded");
    let pdf = tab.post("/pdf", json!({}));
    assert!(std::fs::read(pdf["path"].as_str().unwrap()).unwrap().starts_with(b"%PDF"));

    let path = tab.post("/screencast", json!({}))["wsPath"].take();
    let address = format!("ws://127.0.0.1:{}{}", f.api.port, path.as_str().unwrap());
    let (mut viewer, _) = tungstenite::client(address, f.api.connect().unwrap()).unwrap();
    while !viewer.read().unwrap().is_binary() {}
    user.unshare(number);
    while !viewer.read().unwrap().is_close() {}
}

#[test]
fn a_tab_in_a_window_without_the_focus_is_covered_while_it_is_pressed() {
    let (f, user) = paired();
    let (number, tab) = shared(&f, &user, COUNTER);
    let window = user.tab(number)["windowId"].take();
    user.ask("chrome.windows.create({ url: 'chrome://version', focused: true })");
    // A headless window keeps the focus when another takes it.
    user.ask(&format!("chrome.windows.update({window}, {{ focused: false }})"));
    eventually("the focus has moved", || user.ask(&format!("(await chrome.windows.get({window})).focused")) == false);
    user.ask("void (shown = [], chrome.tabs.onActivated.addListener(({ tabId }) => shown.push(tabId)))");
    tab.click("Add");
    assert_eq!(tab.eval("n"), 1);
    let shown =
        eventually_some("the tab is shown again", || Some(user.ask("shown")).filter(|shown| shown[1] == number));
    eventually("the cover is blank", || user.tab(shown[0].as_u64().unwrap())["url"] == "about:blank");
    assert_eq!(numbers(&f), [number]);
}

#[test]
fn input_that_closes_its_tab_was_delivered_but_not_input_whose_tab_is_unshared() {
    let (f, user) = paired();
    let closing = f.site.page("<button onmousedown='window.close()'>Close</button>");
    let (number, tab) = shared(
        &f,
        &user,
        &format!("<a href='{closing}' target=_blank>Open</a><button onmousedown='report(); for (;;);'>Hang</button>"),
    );
    tab.click("Open");
    let popup = eventually_some("the popup", || listing(&f).into_iter().find(|tab| tab["url"] == closing));
    let popup = f.api.tab(popup["tabId"].as_str().unwrap());
    popup.act("wait", json!({ "text": "Close" }));
    popup.click("Close");

    let click = json!({ "ref": tab.ref_of("Hang"), "timeoutMs": 60_000 });
    let clicking = thread::spawn(move || tab.try_act("click", click));
    f.site.wait_for_reports(1);
    user.unshare(number);
    assert!(clicking.join().unwrap().error(500).contains("no longer shared"));
}

#[test]
fn handles_survive_a_stopped_worker_and_a_reconnect() {
    let (f, user) = paired();
    let (number, first) = shared(&f, &user, COUNTER);
    f.api.post("/tabs/open", json!({ "url": f.site.page("<h1>Second</h1>"), "label": "notes" }));
    let old_ref = first.ref_of("Add");
    f.api.post("/tabs/action", json!({ "action": "label", "targetId": "notes", "label": "notes" }));
    let handles = |f: &Fixture| -> Vec<_> {
        listing(f).iter().map(|tab| json!([tab["targetId"], tab["tabId"], tab["label"]])).collect()
    };
    let before = handles(&f);

    user.stop_worker();
    eventually("the connection is lost", || f.api.get("/", json!({}))["running"] == false);
    // Any event of a tab wakes it. Its alarm would too, in half a minute.
    user.ask(&format!("chrome.tabs.update({number}, {{ muted: true }})"));
    assert!(f.cli(&["snapshot"]).contains("Second"));
    assert_eq!(handles(&f), before);
    assert_ne!(first.ref_of("Add"), old_ref);
    assert!(first.try_act("click", json!({ "ref": old_ref })).error(500).contains("take a new snapshot"));
    first.click("Add");
    assert_eq!(first.eval("n"), 1);

    f.api.post("/stop", json!({}));
    assert_eq!(handles(&f), before);
    assert!(f.api.tab("notes").snapshot().contains("Second"));
}
