//! Which tab a call lands on, and what opening, listing and closing say.

use std::fs;

use crate::support::*;

#[test]
fn a_ref_of_a_tab_that_closed_itself_lands_on_no_other() {
    let f = Fixture::with_config(json!({}));
    let popup = f.site.page("<button onclick='window.close()'>Allow</button>");
    let opener = f.site.page(&format!("<button onclick='report(), window.open(`{popup}`)'>Sign in</button>"));
    for session in ["", "mine"] {
        let call = |method, path, mut fields: Value| {
            fields["session"] = session.into();
            f.api.request(method, path, fields)
        };
        let look = |handle: &str| call("GET", "/snapshot", json!({ "targetId": handle, "timeoutMs": 60_000 })).ok();
        let click = |reference: &str| call("POST", "/act", json!({ "kind": "click", "ref": reference }));
        let first = call("POST", "/tabs/open", json!({ "url": opener, "waitUntil": "load" })).ok();
        let sign_in = ref_in(look("")["snapshot"].as_str().unwrap(), "Sign in");
        let lose_popup = || {
            let before = f.api.tab_ids();
            click(&sign_in).ok();
            let id = eventually_some("the popup", || f.api.tab_ids().into_iter().find(|id| !before.contains(id)));
            call("POST", "/act", json!({ "kind": "wait", "text": "Allow", "targetId": id })).ok();
            click(&ref_in(look("")["snapshot"].as_str().unwrap(), "Allow")).ok();
            eventually("the popup has closed", || !f.api.tab_ids().contains(&id));
        };
        // A browser may start with a tab of its own, which would be the one to stand in.
        for other in f.api.tab_ids().iter().filter(|id| first["targetId"] != **id) {
            f.api.request("DELETE", &format!("/tabs/{other}"), json!({})).ok();
        }

        lose_popup();
        let clicks = f.site.reports().len();
        assert_eq!(call("GET", "/text", json!({})).ok()["text"], "Sign in");
        assert!(click(&sign_in).error(409).contains(&format!("{} is the current", first["tabId"].as_str().unwrap())));
        assert_eq!(f.site.reports().len(), clicks);

        lose_popup();
        assert_eq!(look("")["targetId"], first["targetId"]);
        call("POST", "/act", json!({ "kind": "hover", "ref": sign_in })).ok();
    }
}

#[test]
fn asking_after_a_stopped_browser_starts_none() {
    let f = Fixture::with_config(json!({}));
    let close = || f.api.request("POST", "/act", json!({ "kind": "close" }));
    assert!(close().error(409).contains("not running"));
    let report = f.api.get("/doctor", json!({ "deep": true }));
    assert_eq!(report["checks"].as_array().unwrap().last().unwrap()["status"], "info");
    assert_eq!(f.api.get("/tabs", json!({})), json!({ "running": false, "tabs": [] }));

    f.open("<p>Somebody else's");
    assert!(
        f.api.request("POST", "/act", json!({ "kind": "close", "session": "new" })).error(404).contains("no current")
    );
    f.api.get("/doctor", json!({ "deep": true, "session": "new" }));
    assert_eq!(f.api.request("DELETE", "/sessions/new", json!({})).ok()["closedTabs"], 1);
}

#[test]
fn a_listing_says_why_a_browser_cannot_be_reached() {
    let f = Fixture::with_config(json!({}));
    let listener = listen_on_unused_port();
    let url = format!("http://{}", listener.local_addr().unwrap());
    f.home().configure(json!({ "browser": { "profiles": { "far": { "cdpUrl": url, "attachOnly": true } } } }));
    std::thread::spawn(move || listener.incoming().for_each(drop));
    assert!(f.api.in_profile("far").get("/tabs", json!({}))["warning"].is_string());
    let unpaired = f.try_cli(&["tabs", "--browser-profile=chrome"]);
    assert!(unpaired.code == Some(0) && unpaired.stderr.contains("not paired"), "{unpaired:?}");
}

#[test]
fn opening_tells_of_a_file_or_a_dialog() {
    let f = Fixture::with_config(json!({}));
    let file = f.site.route("/a.txt", |_| Response::new(200, "saved").header("Content-Disposition", "attachment"));
    let said = f.cli(&["open", &file]);
    assert_eq!(fs::read(said.split_once("downloaded: ").expect(&said).1.trim()).unwrap(), b"saved");
    assert!(f.cli(&["navigate", &file]).starts_with("stayed at about:blank\ndownloaded: "));
    let said = f.cli(&["open", &f.site.page("<script>alert('Wait')</script>")]);
    assert!(said.contains("tab: t") && said.contains("blocked by dialog d1, alert"), "{said}");
}

#[test]
fn in_the_users_own_browser_no_tab_replaces_another_and_a_file_is_no_page() {
    let f = Fixture::with_config(json!({}));
    let browser = OutsideBrowser::start(&f);
    let profiles = json!({
        "user": { "driver": "existing-session", "userDataDir": browser.data_folder },
        "hands": { "cdpUrl": browser.url, "attachOnly": true },
    });
    f.home().configure(json!({ "browser": { "profiles": profiles } }));
    let (user, hands, url) = (f.api.in_profile("user"), f.api.in_profile("hands"), f.site.page("<p>Same"));
    let old = user.post("/tabs/open", json!({ "url": url, "label": "old" }));

    // It breaks off, so that nothing is saved in the real downloads folder of whoever runs this.
    let file = f.site.route("/a.bin", |_| {
        Response::new(200, "").header("Content-Disposition", "attachment").header("Content-Length", "9")
    });
    eventually("both have the tab", || hands.tab_ids().iter().any(|id| old["targetId"] == *id));
    let stayed = user.post("/navigate", json!({ "url": file }));
    assert!(stayed["url"] == url && stayed["note"].to_string().contains("is a file"), "{stayed}");

    hands.request("DELETE", &format!("/tabs/{}", old["targetId"].as_str().unwrap()), json!({})).ok();
    let new = hands.open(&url);
    eventually("the new tab is listed", || user.tab_ids().contains(&new.id));
    user.tab("old").request("GET", "/text", json!({})).error(404);
}

#[test]
fn a_page_from_an_attached_browsers_back_forward_cache_is_arrived_at_with_its_frames() {
    let f = Fixture::with_config(json!({}));
    let browser = OutsideBrowser::start(&f);
    f.home().configure(json!({ "browser": { "profiles": { "far": { "cdpUrl": browser.url, "attachOnly": true } } } }));
    let framed = |name: &str, more: &str| {
        f.site.page(&format!("<button onclick=\"this.append(' pressed')\">{name}</button>{more}"))
    };
    let [far, deep] = ["Far", "Deep"].map(|name| framed(name, "").replace("127.0.0.1", "localhost"));
    let near = framed("Near", &format!("<iframe src='{deep}' height=60></iframe>"));
    let first = f.site.page(&format!(
        "<script>onpageshow = (event) => (document.title = event.persisted ? 'cached' : 'new')</script>
         <iframe src='{near}'></iframe><iframe src='{far}'></iframe>"
    ));
    let second = f.site.page("<button onclick='history.back()'>Return</button>");
    let tab = f.api.in_profile("far").open(&first);
    for next in [second.clone(), second.replace("127.0.0.1", "localhost")] {
        tab.post("/navigate", json!({ "url": next }));
        assert_eq!(tab.post("/back", json!({}))["url"], first);
        assert_eq!(tab.eval("document.title"), "cached");
        tab.click("Near");
        tab.click("Far");
        tab.click("Deep");
        assert_eq!(tab.post("/forward", json!({}))["url"], next);
        assert_eq!(tab.click("Return")["url"], first);
    }
    assert_eq!(tab.snapshot().matches("pressed pressed").count(), 3);
}
