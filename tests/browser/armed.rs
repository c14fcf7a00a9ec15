//! An answer or files that are readied in advance serve the next action, and nothing later or elsewhere.

use std::fs;

use crate::support::*;

const FORM: &str = "<input aria-label=Reason><button>Keep</button>
    <button onclick=\"report(confirm('Erase?'))\">Erase</button>
    <button onclick=\"fetch('/slow').then(() => report(confirm('Erase?')))\">Check first</button>
    <input type=file aria-label=Scan onchange='report(this.files[0].name)'>";

fn arm(tab: &Tab) {
    tab.post("/hooks/dialog", json!({ "accept": true }));
}

fn arm_upload(fixture: &Fixture, tab: &Tab) {
    let folder = fixture.home().temp_root().join("uploads");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join("scan.txt"), "private").unwrap();
    tab.post("/hooks/file-chooser", json!({ "paths": ["scan.txt"] }));
}

#[track_caller]
fn assert_withheld(reply: &Value, why: &str) {
    assert!(reply["withheld"][0].as_str().is_some_and(|text| text.contains(why)), "{reply}");
}

#[track_caller]
fn assert_asks(tab: &Tab, reply: &Value, why: &str) {
    assert_eq!(reply["blockedByDialog"], true);
    assert_withheld(reply, why);
    tab.post("/hooks/dialog", json!({ "accept": false }));
}

#[test]
fn an_answer_waits_through_reading_and_typing_for_a_dialog_that_comes_late() {
    let fixture = Fixture::shared();
    let (release, held) = std::sync::mpsc::channel::<()>();
    let held = std::sync::Mutex::new(held);
    fixture.site.route("/slow", move |_| Response::new(200, format!("{:?}", held.lock().unwrap().recv())));
    let tab = fixture.open(FORM);
    arm(&tab);
    tab.act("type", json!({ "ref": tab.ref_of("Reason"), "text": "old" }));
    tab.act("wait", json!({ "text": "Erase" }));
    assert_eq!(tab.get("/dialogs", json!({}))["armed"], true);
    tab.click("Check first");
    tab.eval("document.title");
    release.send(()).unwrap();
    assert_eq!(fixture.site.wait_for_reports(1), [true]);
}

#[test]
fn an_answer_lapses_with_its_action_and_its_page() {
    let fixture = Fixture::shared();
    let tab = fixture.open(FORM);
    arm(&tab);
    tab.click("Keep");
    assert_asks(&tab, &tab.click("Erase"), "action");
    arm(&tab);
    tab.post("/reload", json!({}));
    assert_eq!(tab.get("/dialogs", json!({}))["lapsed"], "the tab went to another page");
    assert_asks(&tab, &tab.click("Erase"), "another page");
    assert_eq!(fixture.site.wait_for_reports(2), [false, false]);
}

#[test]
fn a_script_uses_up_an_answer_by_what_it_does() {
    let fixture = Fixture::shared();
    let tab =
        fixture.open(&format!("{FORM}<script>const keep = () => document.querySelector('button').click()</script>"));
    arm(&tab);
    assert_eq!(tab.eval("document.body.innerHTML.includes('confirm(')"), true);
    tab.click("Erase");
    assert_eq!(fixture.site.wait_for_reports(1), [true]);
    arm(&tab);
    tab.eval("keep()");
    assert_asks(&tab, &tab.click("Erase"), "action");
    arm(&tab);
    tab.eval("keep(), document.querySelectorAll('button')[1].click()");
    assert_eq!(fixture.site.wait_for_reports(3), [true, false, true]);
    arm(&tab);
    tab.click("Keep");
    assert_asks(&tab, &tab.act("evaluate", json!({ "fn": "el.click()", "ref": tab.ref_of("Erase") })), "action");
}

#[test]
fn an_answer_serves_a_whole_batch_and_a_question_on_leaving() {
    let fixture = Fixture::shared();
    let tab = fixture.open(&format!("{FORM}<script>onbeforeunload = (event) => event.preventDefault()</script>"));
    arm(&tab);
    let clicks = ["Keep", "Erase"].map(|name| json!({ "kind": "click", "ref": tab.ref_of(name) }));
    tab.act("batch", json!({ "actions": clicks }));
    assert_eq!(fixture.site.wait_for_reports(1), [true]);
    arm(&tab);
    let next = fixture.site.page("<p>Next");
    assert_eq!(tab.post("/navigate", json!({ "url": next }))["url"], next);
    assert_eq!(tab.get("/dialogs", json!({}))["browserState"]["dialogs"]["recent"][1]["closedBy"], "armed");
}

#[test]
fn another_sites_frame_is_served_only_if_the_action_is_aimed_at_it() {
    let fixture = Fixture::shared();
    let inner = fixture.site.page(&format!("{FORM}<script>onmessage = () => report(confirm('Allow?'))</script>"));
    let tab = fixture.open(&format!(
        "<button onclick=\"frames[0].postMessage('', '*')\">Nudge</button><iframe src={}></iframe>",
        fixture.site.cross_site(&inner)
    ));
    arm(&tab);
    tab.click("Erase");
    assert_eq!(fixture.site.wait_for_reports(1), [true]);
    arm_upload(&fixture, &tab);
    tab.click("Scan");
    assert_eq!(fixture.site.wait_for_reports(2)[1], "scan.txt");
    arm(&tab);
    tab.click("Nudge");
    eventually("the dialog waits", || {
        tab.get("/dialogs", json!({}))["browserState"]["dialogs"]["pending"] != json!([])
    });
    tab.post("/hooks/dialog", json!({ "accept": false }));
    assert_eq!(fixture.site.wait_for_reports(3)[2], false);
}

#[test]
fn an_upload_lapses_with_its_action_and_its_page() {
    let fixture = Fixture::shared();
    let tab = fixture.open(FORM);
    arm_upload(&fixture, &tab);
    tab.click("Keep");
    assert_withheld(&tab.click("Scan"), "action");
    arm_upload(&fixture, &tab);
    tab.post("/reload", json!({}));
    assert_withheld(&tab.click("Scan"), "another page");
    assert_eq!(tab.eval("document.querySelector('[type=file]').files.length"), 0);
}

#[test]
fn a_drawn_button_is_pressed_on_the_unseen_file_input_that_covers_it() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div role=button aria-label=Attach style='position: relative; width: 90px; border: 2px solid'>Attach
        <input type=file title=Browse style='position: absolute; inset: 0; width: 100%; opacity: 0'
            onchange='report(this.files[0].name)'></div>",
    );
    arm_upload(&fixture, &tab);
    tab.click("Attach");
    assert_eq!(fixture.site.wait_for_reports(1), ["scan.txt"]);
}
