//! Documents that are not HTML.

use std::sync::{Mutex, mpsc};

use crate::support::*;

/// One grey pixel.
const GIF: &[u8] = b"GIF89a\x01\0\x01\0\x80\0\0\x80\x80\x80\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02D\x01\0;";

fn serve(fixture: &Fixture, path: &str, kind: &'static str, body: &'static [u8]) -> String {
    fixture.site.route(path, move |_| Response::new(200, body).header("Content-Type", kind))
}

/// The address of each kind of document, and something that its snapshot says.
fn documents(fixture: &Fixture) -> Vec<(String, &'static str)> {
    let drawing = b"<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>North wing</text></svg>";
    let shapes = b"<svg xmlns='http://www.w3.org/2000/svg'><circle r='9'/></svg>";
    let strict = b"<html xmlns='http://www.w3.org/1999/xhtml'><body><p><![CDATA[Raw]]> <b>words</b></p></body></html>";
    vec![
        (serve(fixture, "/stock", "application/json", br#"{"bolts": 41}"#), "bolts"),
        (serve(fixture, "/dot.gif", "image/gif", GIF), "- img \"dot.gif"),
        (serve(fixture, "/plan.svg", "image/svg+xml", drawing), "North wing"),
        (serve(fixture, "/disc.svg", "image/svg+xml", shapes), "- img \"disc.svg\""),
        (serve(fixture, "/feed", "application/xml", b"<feed><title>Tide times</title></feed>"), "Tide times"),
        (serve(fixture, "/strict", "application/xhtml+xml", strict), "Raw words"),
        (serve(fixture, "/notes", "text/plain", b"Buy rope"), "Buy rope"),
    ]
}

#[test]
fn each_kind_of_document_is_read_and_its_tab_lives() {
    let fixture = Fixture::shared();
    let tab = fixture.open("Start");
    for (url, expected) in documents(&fixture) {
        tab.post("/navigate", json!({ "url": url, "observe": true }));
        let text = tab.snapshot();
        assert!(text.contains(expected), "no {expected} in:\n{text}");
        tab.get("/snapshot", json!({ "format": "aria" }));
        tab.act("wait", json!({ "textGone": "No such words" }));
        assert_eq!(tab.eval("1 + 1"), 2);
    }
}

#[test]
fn each_kind_of_document_is_read_in_a_frameset() {
    let fixture = Fixture::shared();
    let documents = documents(&fixture);
    let frames: String = documents.iter().map(|(url, _)| format!("<frame src={url}>")).collect();
    let tab = fixture.open(&format!("<frameset rows='*,*,*,*,*,*,*'>{frames}</frameset>"));
    let text = tab.snapshot();
    for (_, expected) in documents {
        assert!(text.contains(expected), "no {expected} in:\n{text}");
    }
}

#[test]
fn the_browsers_own_control_in_a_json_document_works() {
    let fixture = Fixture::shared();
    let tab = fixture.open("Start");
    tab.post("/navigate", json!({ "url": documents(&fixture)[0].0 }));
    tab.click("checkbox");
    assert!(tab.snapshot().contains("[checked]"));
}

#[test]
fn a_pdf_does_not_pass_for_an_empty_page() {
    // Never through the extension, which the browser keeps out of its PDF viewer.
    let fixture = Fixture::with_config(json!({}));
    let bill = serve(&fixture, "/bill.pdf", "application/pdf", b"%PDF-1.4\n%%EOF\n");
    let tab = fixture.open(&format!("<iframe src={bill}></iframe>"));
    eventually("the frame is said to be a PDF", || tab.snapshot().contains("- pdf \"bill.pdf\""));
    tab.post("/navigate", json!({ "url": bill }));
    for options in [json!({}), json!({ "interactive": true }), json!({ "mode": "efficient" })] {
        let text = tab.snapshot_with(options);
        assert!(text.starts_with("- pdf \"bill.pdf\"") && text.contains("`text`"), "{text}");
    }
}

#[test]
fn an_app_that_waits_for_its_data_does_not_pass_for_an_empty_page() {
    let fixture = Fixture::shared();
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    fixture.site.route("/data", move |_| {
        released.lock().unwrap().recv().ok();
        Response::new(200, "")
    });
    let tab = fixture.open("<script>fetch('/data').then((reply) => reply.text())</script>");
    eventually("the page is said to be loading", || tab.snapshot().contains("still loading"));
    drop(release);
    eventually("the page is just empty", || tab.snapshot() == "(empty page)");
}
