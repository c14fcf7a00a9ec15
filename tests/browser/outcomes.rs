//! What went wrong behind an action or a navigation is in its reply.

use std::sync::{Mutex, mpsc};

use crate::support::*;

fn click(tab: &Tab, name: &str) -> String {
    let reply = tab.act("click", json!({ "ref": tab.ref_of(name), "observe": true }));
    reply["changes"].as_str().expect("the reply has changes").to_owned()
}

fn lines_of<'a>(changes: &'a str, kind: &str) -> Vec<&'a str> {
    changes.lines().filter_map(|line| line.strip_prefix(kind)?.strip_prefix(": ")).collect()
}

#[test]
fn every_way_to_a_page_gives_its_error_status() {
    let fixture = Fixture::shared();
    let gone = fixture.site.route("/gone", |_| Response::new(410, "<h1>All is well</h1>"));
    let empty = fixture.site.route("/empty", |_| Response::new(500, ""));
    fixture.site.route("/moved", |_| Response::new(302, "").header("Location", "/gone"));
    let tab = fixture.open("<a href=/moved>Archive</a><iframe src=/gone></iframe>");
    assert_eq!(tab.post("/reload", json!({})).get("httpStatus"), None, "a frame's status is not the page's");
    assert_eq!(tab.click("Archive")["httpStatus"], 410);
    assert_eq!(tab.act("press", json!({ "key": "a" })).get("httpStatus"), None);
    assert_eq!(tab.post("/reload", json!({}))["httpStatus"], 410);
    assert_eq!(tab.post("/navigate", json!({ "url": empty }))["httpStatus"], 500);
    assert_eq!(tab.post("/back", json!({}))["httpStatus"], 410);
    assert_eq!(fixture.api.post("/tabs/open", json!({ "url": gone }))["httpStatus"], 410);
    assert!(fixture.cli(&["navigate", &gone, "--target-id", &tab.id]).contains("\nHTTP 410: "));
}

#[test]
fn a_link_to_a_server_that_is_down_says_so() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<a href=http://127.0.0.1:9/>Shop</a>");
    assert!(tab.click("Shop")["loadError"].as_str().unwrap().starts_with("net::ERR_"));
}

#[test]
fn a_new_tab_on_an_error_page_has_its_status() {
    let fixture = Fixture::shared();
    let changes = click(&fixture.open("<a href=/nowhere target=_blank>Terms</a>"), "Terms");
    assert!(changes.contains("/nowhere (HTTP 404)"), "{changes}");
}

#[test]
fn the_pages_own_failed_requests_are_named_once_and_without_their_query() {
    let fixture = Fixture::shared();
    fixture.site.route("/orders", |_| Response::new(422, "{}"));
    let elsewhere = fixture.site.cross_site(&fixture.site.url("/count"));
    let tab = fixture.open(&format!(
        "<img src=/logo.png><button onclick=\"for (const _ of [1, 2]) fetch('/orders?key=s3cret', {{ method: 'PUT' }});
        fetch('{elsewhere}', {{ mode: 'no-cors' }}); new Image().src = '/pixel'; fetch('/favicon.ico');
        fetch('/dropped', {{ signal: AbortSignal.abort() }}).catch(() => {{}})\">Order</button>"
    ));
    for _ in 0..3 {
        assert_eq!(click(&tab, "Order"), "request failed: PUT /orders 422");
    }
}

#[test]
fn a_request_that_the_page_repeats_with_success_has_not_failed() {
    let fixture = Fixture::shared();
    fixture
        .site
        .route("/me", |request| Response::new(if request.headers.contains_key("x-token") { 200 } else { 401 }, ""));
    let tab = fixture
        .open("<button onclick=\"fetch('/me').then(() => fetch('/me', { headers: { 'x-token': 1 } }))\">Go</button>");
    assert_eq!(click(&tab, "Go"), "nothing changed");
}

#[test]
fn a_failure_in_an_embedded_form_is_named_and_one_in_an_advert_is_not() {
    let fixture = Fixture::shared();
    let site = &fixture.site;
    let form = site.cross_site(&site.page("<button onclick=\"fetch('/charge', { method: 'POST' })\">Pay</button>"));
    let advert = site.cross_site(&site.page("<script>onmessage = () => { fetch('/bid'); lost() }</script>"));
    let tab = fixture.open(&format!("<iframe src={form}></iframe>"));
    assert_eq!(click(&tab, "Pay"), format!("request failed: POST {} 404", site.cross_site(&site.url("/charge"))));
    let tab = fixture.open(&format!(
        "<iframe src={advert}></iframe><button onclick=\"frames[0].postMessage(1, '*')\">Next</button>"
    ));
    assert_eq!(click(&tab, "Next"), "nothing changed");
}

#[test]
fn a_new_page_whose_data_fails_to_load_says_so() {
    let fixture = Fixture::shared();
    let url = fixture.site.page("<h1>Inbox</h1><script>fetch('/mail')</script>");
    let reply = fixture.open("").post("/navigate", json!({ "url": url, "observe": true }));
    assert_eq!(lines_of(reply["changes"].as_str().unwrap(), "request failed"), ["GET /mail 404"]);
}

#[test]
fn exceptions_are_named_unless_they_are_a_third_partys_or_handled_late() {
    let fixture = Fixture::shared();
    let script = |name: &str| {
        let code = format!("addEventListener('click', () => {{ throw new Error('{name}') }})");
        let response = Response::new(200, code)
            .header("Content-Type", "text/javascript")
            .header("Access-Control-Allow-Origin", "*");
        fixture.site.cross_site(&fixture.site.route(&format!("/{name}.js"), move |_| response.clone()))
    };
    let (tracker, bundle) = (script("tracker"), script("bundle"));
    let tab = fixture.open(&format!(
        "<script src={tracker}></script><button onclick=\"const late = Promise.reject('late');
        setTimeout(() => late.catch(() => {{}}), 20); Promise.reject(new RangeError('no\\nseats')); cart.add()\">Book</button>"
    ));
    let expected = ["\"ReferenceError: cart is not defined\"", "\"RangeError: no\\nseats\""];
    assert_eq!(lines_of(&click(&tab, "Book"), "exception"), expected);
    let tab = fixture.open(&format!("<script type=module src={bundle}></script><button>Book</button>"));
    assert_eq!(click(&tab, "Book"), "exception: \"Error: bundle\"");
}

/// A page whose script runs during a click, while a request holds the reply back until the page calls `release`.
fn changes_while_held(fixture: &Fixture, html: &str, script: &str) -> String {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    fixture.site.route("/held", move |_| (released.lock().unwrap().recv(), Response::new(204, "")).1);
    fixture.site.route("/release", move |_| (release.send(()), Response::new(204, "")).1);
    let tab = fixture.open(&format!(
        "{html}<button id=go>Go</button><script>const pause = (time) => new Promise((end) => setTimeout(end, time));
        go.onclick = async () => {{ fetch('/held'); {script}; fetch('/release') }}</script>"
    ));
    click(&tab, "Go")
}

#[test]
fn notices_that_came_and_went_are_among_the_changes() {
    let cases = [
        (
            "",
            "go.insertAdjacentHTML('afterend', '<div><p role=alert>Out of stock</p></div>'); await pause(300); go.nextSibling.remove()",
        ),
        ("<p id=it class=snackbar hidden>Out of stock</p>", "it.hidden = false; await pause(300); it.hidden = true"),
        (
            "<p id=it class=toast style=opacity:0>Out of stock</p>",
            "it.style.opacity = 1; await pause(300); it.style.opacity = 0",
        ),
        ("<p id=it popover>Out of stock</p>", "it.showPopover(); await pause(300); it.hidePopover()"),
        (
            "",
            "const it = document.createElement('div'); it.attachShadow({ mode: 'open' }).innerHTML = '<p role=status>Out of stock';
            go.after(it); await pause(500); it.remove()",
        ),
        ("<p id=it></p>", "it.append('Out of stock'); await pause(1200); it.textContent = ''"),
    ];
    for (html, script) in cases {
        let changes = changes_while_held(&Fixture::shared(), html, script);
        assert_eq!(lines_of(&changes, "shown briefly"), ["\"Out of stock\""], "{script}: {changes}");
    }
}

#[test]
fn a_notice_on_a_page_that_is_then_left_is_told() {
    let script = "it.append('Saved'); await pause(300); location = '/next'";
    let fixture = Fixture::shared();
    fixture.site.page_at("/next", "<h1>Saved items</h1>");
    let changes = changes_while_held(&fixture, "<p id=it role=status></p>", script);
    assert_eq!(lines_of(&changes, "shown briefly"), ["\"Saved\""], "{changes}");
}

#[test]
fn signs_of_work_and_text_that_stays_or_was_there_are_no_notices() {
    let html = "<p id=busy role=status></p><p id=old role=alert>Old news</p><p id=fresh role=alert></p><p id=unseen role=alert hidden></p>
        <p id=toast class=toast></p><p id=job></p>";
    let script = "busy.append('Saving…'); old.className = 'fading'; fresh.append('Done'); unseen.append('Secret');
        toast.append('Processing request'); job.append('Nightly backup job: queued'); await pause(900);
        job.textContent = 'Nightly backup job: over'; toast.remove(); busy.textContent = ''; old.remove(); unseen.remove()";
    let changes = changes_while_held(&Fixture::shared(), html, script);
    assert!(!changes.contains("shown briefly"), "{changes}");
}

#[test]
fn the_frame_that_was_clicked_in_is_no_third_party() {
    let fixture = Fixture::shared();
    let form = fixture.site.page("<button onclick='charge()'>Pay</button><a href=/no-terms>Terms</a>");
    let tab = fixture.open(&format!("<iframe src='{}'></iframe>", fixture.site.cross_site(&form)));
    eventually("the frame has loaded", || tab.snapshot().contains("Terms"));
    assert_eq!(lines_of(&click(&tab, "Pay"), "exception"), ["\"ReferenceError: charge is not defined\""]);
    assert_eq!(tab.click("Terms")["httpStatus"], 404);
}

#[test]
fn a_new_page_has_its_brief_alerts_told_and_not_its_placeholders() {
    let fixture = Fixture::shared();
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    fixture.site.route("/held", move |_| (released.lock().unwrap().recv(), Response::new(204, "")).1);
    fixture.site.route("/release", move |_| (release.send(()), Response::new(204, "")).1);
    let url = fixture.site.page(
        "<p id=flash role=alert>Signed out</p><p id=filler class=message aria-live=polite>No rows yet</p><script>fetch('/held');
        setTimeout(() => { flash.remove(); filler.remove(); fetch('/release') }, 2000)</script>",
    );
    let reply = fixture.open("").post("/navigate", json!({ "url": url, "observe": true }));
    assert_eq!(lines_of(reply["changes"].as_str().unwrap(), "shown briefly"), ["\"Signed out\""]);
}
