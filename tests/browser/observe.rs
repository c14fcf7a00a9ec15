//! What actions and navigations say they changed.

use crate::support::*;

fn changes_of(reply: &Value) -> String {
    reply["changes"].as_str().expect("the reply has changes").to_owned()
}

fn click(tab: &Tab, name: &str) -> String {
    changes_of(&tab.act("click", json!({ "ref": tab.ref_of(name), "observe": true })))
}

#[test]
fn alerts_come_first_and_new_refs_work() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        r#"<p id=old>Draft<input id=mail aria-label=Mail><button onclick="old.firstChild.remove(); this.disabled = true;
        this.insertAdjacentHTML('afterend', '<button onclick=report(1)>Retry</button><p role=alert>No connection')">Send</button>"#,
    );
    let changes = click(&tab, "Send");
    let outline: Vec<_> = changes.lines().map(|line| line.split(" [ref").next().unwrap()).collect();
    let expected = ["alerts:", "- alert \"No connection\"", "changed:", "- button \"Send\"", "removed:"];
    assert_eq!(outline[..5], expected, "{changes}");
    tab.act("click", json!({ "ref": ref_in(&changes, "Retry") }));
    assert_eq!(fixture.site.reports(), [1]);
}

#[test]
fn a_form_that_the_browser_holds_back_says_why() {
    let fixture = Fixture::shared();
    let changes = click(&fixture.open("<form><input aria-label=Mail required><button>Send</button></form>"), "Send");
    assert!(
        changes.starts_with("alerts:\n- textbox \"Mail\"") && changes.contains("[error=\"Please fill"),
        "{changes}"
    );
}

#[test]
fn requests_that_the_action_started_are_waited_for() {
    let fixture = Fixture::shared();
    fixture.site.route("/slow", |_| {
        // Longer than a page is given to react by itself.
        std::thread::sleep(std::time::Duration::from_millis(600));
        Response::new(200, "Saved")
    });
    let tab = fixture.open(
        r#"<button onclick="fetch('/slow').then(() => fetch('/slow')).then((r) => r.text()).then((text) => out.textContent = text)">Save</button><p id=out>"#,
    );
    let changes = click(&tab, "Save");
    assert!(changes.starts_with("added:\n- Saved"), "{changes}");
}

#[test]
fn clocks_are_no_change_and_counters_are() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        r#"<p id=clock></p><p>Frames: <b id=frames_></b></p><button>Idle</button><button onclick="count.textContent++">More</button><p id=count>1</p>
        <script>let n = 0; setInterval(() => { clock.textContent = new Date().toTimeString().slice(0, 8); frames_.textContent = n++ }, 40)</script>"#,
    );
    tab.eventually("n > 0");
    tab.snapshot();
    tab.eventually("n > 20");
    assert_eq!(click(&tab, "Idle"), "nothing changed");
    let changes = click(&tab, "More");
    assert!(changes.lines().count() == 2 && changes.ends_with("(was \"1\")"), "{changes}");
}

#[test]
fn a_navigation_gives_a_short_view_of_the_new_page() {
    let fixture = Fixture::shared();
    let plans: String = (0..900).map(|plan| format!("<p><a href=/>Choose {plan}</a>")).collect();
    let long = fixture.site.page(&format!("<title>Prices</title><h1>Plans</h1>{plans}"));
    let tab = fixture.open(&format!("<a href={long}>Next</a>"));
    let clicked = tab.act("click", json!({ "ref": tab.ref_of("Next"), "observe": true }));
    let reloaded = tab.post("/reload", json!({ "observe": true }));
    let opened = fixture.api.post("/tabs/open", json!({ "url": long, "observe": true }));
    for reply in [clicked, reloaded, opened] {
        let changes = changes_of(&reply);
        assert!(changes.starts_with(&format!("page \"Prices\" at {long}\n- # Plans")), "{changes}");
        assert!(changes.len() < 4200 && changes.contains("more rows") && reply["navigated"] == true, "{reply}");
    }
    assert!(fixture.cli(&["navigate", &long, "--observe"]).contains("- # Plans"));
    assert!(tab.post("/reload", json!({})).get("changes").is_none());
}

#[test]
fn dialogs_and_new_tabs_are_told_and_an_answer_says_what_followed() {
    let fixture = Fixture::shared();
    let help = fixture.site.page("Help");
    let tab = fixture.open(&format!(
        r#"<a href={help} target=_blank>Help</a><button onclick="confirm('Sure?') && this.remove()">Delete</button>"#
    ));
    let changes = click(&tab, "Help");
    assert!(changes.starts_with("new tab t") && changes.ends_with(&help), "{changes}");
    assert_eq!(click(&tab, "Delete"), "confirm dialog d1 waits to be accepted or dismissed: \"Sure?\"");
    let answered = tab.post("/hooks/dialog", json!({ "accept": true, "observe": true }));
    assert_eq!(changes_of(&answered), "removed:\n- button \"Delete\"");
}

#[test]
fn changes_in_frames_and_modals_are_seen() {
    let fixture = Fixture::shared();
    let inner = fixture.site.cross_site(&fixture.site.page(
        "<button onclick=ask.showModal()>Pay</button><dialog id=ask aria-label=Confirm><button>Yes</button></dialog>",
    ));
    let changes = click(&fixture.open(&format!("<iframe src={inner}></iframe>")), "Pay");
    assert!(
        changes.starts_with("dialog opened:\n- dialog \"Confirm\"") && changes.contains(": button \"Yes\" [ref=f"),
        "{changes}"
    );
}

#[test]
fn a_wait_tells_what_came_since_the_last_action() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<button>Start</button><p id=out>");
    click(&tab, "Start");
    tab.eval("out.textContent = 'Finished'");
    let changes = changes_of(&tab.act("wait", json!({ "text": "Finished", "observe": true })));
    assert!(changes.starts_with("added:\n- Finished"), "{changes}");
}

#[test]
fn a_spinner_is_waited_out_though_no_request_is_under_way() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<style>.spinner { animation: turn 1s infinite; width: 9px; height: 9px } @keyframes turn { to { rotate: 1turn } }</style>
        <p id=place></p><button onclick=\"place.innerHTML = '<div class=spinner></div>'; setTimeout(() => place.innerText = 'Ready', 700)\">Start</button>",
    );
    let changes = click(&tab, "Start");
    assert!(changes.contains("Ready"), "{changes}");
}

#[test]
fn lines_added_to_a_clickable_box_are_told_once() {
    let fixture = Fixture::shared();
    let tab = fixture.open(
        "<div id=editor onmousedown=0><pre>begin</pre></div>
        <button onclick=\"editor.insertAdjacentHTML('beforeend', '<pre>commit</pre>')\">Add</button>",
    );
    let changes = click(&tab, "Add");
    assert_eq!(changes.matches("commit").count(), 1, "{changes}");
}
