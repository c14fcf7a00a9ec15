//! A form goes to its server once, unless the caller asks for it to go again.

use crate::support::*;

fn methods(site: &Site) -> Vec<String> {
    site.requests("/pay").into_iter().map(|sent| sent.method).collect()
}

/// A tab that has sent a form to `action`. `/pay` answers with `receipt`.
fn paid(fixture: &Fixture, action: &str, receipt: &'static str) -> Tab {
    fixture.site.route("/pay", move |_| Response::page(receipt).header("Cache-Control", "no-store"));
    let tab =
        fixture.open(&format!("<form method=post action={action}><input name=sum value=5><button>Pay</button></form>"));
    tab.click("Pay");
    tab
}

#[test]
fn a_reload_sends_a_form_again_only_on_request() {
    let fixture = Fixture::shared();
    fixture.site.route("/moved", |_| Response::new(307, "").header("Location", "/pay"));
    let tab = paid(&fixture, "/moved", "<p>Paid");
    tab.eval("location.hash = 'total'");
    assert!(tab.request("POST", "/reload", json!({})).error(409).contains("resend: true"));
    tab.act("press", json!({ "key": "F5" }));
    assert_eq!(methods(&fixture.site), ["POST"]);
    fixture.cli(&["reload", "--resend", "--target-id", &tab.id]);
    tab.request("POST", "/reload", json!({})).error(409);
    tab.post("/navigate", json!({ "url": fixture.site.url("/pay") }));
    tab.post("/reload", json!({}));
    assert_eq!(methods(&fixture.site), ["POST", "POST", "GET", "GET"]);
}

#[test]
fn a_page_that_has_left_its_form_behind_reloads() {
    let fixture = Fixture::shared();
    fixture.site.route("/take", |_| Response::redirect("/pay"));
    paid(&fixture, "/take", "<p>Paid").post("/reload", json!({}));
    paid(&fixture, "/pay", "<script>history.replaceState(null, '', '/pay')</script>").post("/reload", json!({}));
    assert_eq!(methods(&fixture.site), ["GET", "GET", "POST", "GET"]);
}

#[test]
fn history_does_not_send_a_form_again() {
    let fixture = Fixture::with_config(json!({}));
    let tab = paid(&fixture, "/pay", "<p>Paid");
    tab.post("/back", json!({}));
    assert!(tab.request("POST", "/forward", json!({})).error(500).contains("answer to a form"));
    tab.request("POST", "/reload", json!({})).error(409);
    assert_eq!(methods(&fixture.site), ["POST"]);
    tab.post("/reload", json!({ "resend": true }));
    assert_eq!(methods(&fixture.site), ["POST", "POST"]);
}

#[test]
fn a_reload_by_a_page_or_its_frame_is_stopped_and_told() {
    let fixture = Fixture::with_config(json!({}));
    let tab = paid(&fixture, "/pay", "<button onclick='location.reload()'>Refresh</button>");
    assert!(tab.click("Refresh")["withheld"][0].as_str().unwrap().contains("resend: true"));
    let framed = fixture
        .open("<form method=post action=/pay target=till><button>Pay</button></form><iframe name=till></iframe>");
    framed.click("Pay");
    framed.eventually("till.document.querySelector('button')");
    assert!(framed.click("Refresh")["withheld"][0].as_str().unwrap().contains("frame"));
    framed.post("/reload", json!({}));
    assert_eq!(methods(&fixture.site), ["POST", "POST"]);
}

#[test]
fn a_resend_that_comes_to_nothing_permits_no_later_one() {
    let fixture = Fixture::shared();
    let tab = paid(&fixture, "/pay", "<button onclick='location.reload()'>Refresh</button>");
    fixture.site.route("/pay", |_| Response::new(204, ""));
    tab.request("POST", "/reload", json!({ "resend": true })).error(500);
    assert!(tab.click("Refresh")["withheld"].is_array());
    assert_eq!(methods(&fixture.site), ["POST", "POST"]);
}

#[test]
fn a_resend_outlasts_a_question_on_leaving() {
    let fixture = Fixture::shared();
    let tab = paid(&fixture, "/pay", "<button onclick='onbeforeunload = (e) => e.preventDefault()'>Edit</button>");
    tab.click("Edit");
    assert_eq!(tab.post("/reload", json!({ "resend": true }))["blockedByDialog"], true);
    tab.post("/hooks/dialog", json!({ "accept": true }));
    eventually("the form has gone again", || methods(&fixture.site) == ["POST", "POST"]);
}
