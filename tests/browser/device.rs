//! A page meets the device that a person would have, and a sign-in lasts as a person's does.

use crate::support::*;

const POINTER: &str = "['hover: hover', 'any-hover: hover', 'pointer: fine', 'pointer: coarse'].map((it) => matchMedia(`(${it})`).matches)";

#[test]
fn a_page_finds_a_mouse_unless_it_is_on_a_phone() {
    let fixture = Fixture::with_config(json!({}));
    let (mouse, finger) = (json!([true, true, true, false]), json!([false, false, false, true]));
    let tab = fixture.open("<p>Menu");
    assert_eq!(tab.eval(POINTER), mouse);
    tab.post("/set/device", json!({ "name": "Desktop Chrome" }));
    assert_eq!(tab.eval(POINTER), mouse);
    tab.post("/set/device", json!({ "name": "Pixel 7" }));
    assert_eq!(tab.eval(POINTER), finger);
    for url in [fixture.site.page("<p>Next"), fixture.site.cross_site(&fixture.site.page("<p>Far"))] {
        tab.post("/navigate", json!({ "url": url }));
        assert_eq!(tab.eval(POINTER), finger);
    }
    tab.post("/set/media", json!({ "colorScheme": "dark" }));
    assert_eq!(tab.eval(POINTER), finger);
    tab.post("/set/device", json!({ "name": "Desktop Chrome" }));
    tab.post("/reload", json!({}));
    assert_eq!(tab.eval(POINTER), mouse);
}

#[test]
fn a_cookie_with_no_expiry_outlives_restarts_and_no_tab_does() {
    let fixture = Fixture::with_config(json!({}));
    let sign_in = fixture.site.route("/sign-in", |_| Response::page("").header("Set-Cookie", "who=ada; HttpOnly"));
    fixture.api.open(&sign_in);
    for _ in 0..2 {
        fixture.api.post("/stop", json!({}));
        fixture.api.post("/start", json!({}));
        fixture.api.open(&fixture.site.page_at("/account", ""));
        assert_eq!(fixture.site.requests("/account").last().unwrap().headers["cookie"], "who=ada");
        assert_eq!(fixture.api.tab_ids().len(), 1);
    }
    assert_eq!(fixture.site.requests("/sign-in").len(), 1);
}

#[test]
fn closing_the_last_tab_signs_nobody_out() {
    let fixture = Fixture::with_config(json!({}));
    let sign_in = fixture.site.route("/sign-in", |_| Response::page("").header("Set-Cookie", "who=ada; HttpOnly"));
    let mut tab = fixture.api.open(&sign_in);
    // The browser cleans up some time after its window has closed, and tells nobody.
    for _ in 0..3 {
        tab.act("close", json!({}));
        tab = fixture.api.open(&fixture.site.page_at("/account", ""));
    }
    assert_eq!(fixture.site.requests("/account").last().unwrap().headers.get("cookie"), Some(&"who=ada".into()));
    assert_eq!(fixture.api.tab_ids(), [tab.id]);
}

#[test]
fn a_page_is_offered_no_screen_to_share_without_a_window() {
    assert_eq!(Fixture::with_config(json!({})).open("").eval("'getDisplayMedia' in navigator.mediaDevices"), false);
}
