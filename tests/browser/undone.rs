//! What was not done is exit 1, and a tool error. What was done, and led to a dialog or another page, is neither.

use crate::mcp::call_tool;
use crate::support::*;

const PAGE: &str = "<button onclick='alert(1)'>Warn</button><button onclick='report(1)'>Pay</button>
    <input aria-label=Loud oninput='alert(1)'><input aria-label=Shy onfocus='onfocus = null; alert(1)'>
    <form onsubmit='alert(1); return false'><input aria-label=Quiet></form>
    <select aria-label=Size onchange='alert(1)'><option>S<option>L</select>
    <input type=checkbox aria-label=Agree onclick='alert(1)'><a href='?next'>Leave</a>";

fn dismiss(tab: &Tab) {
    tab.post("/hooks/dialog", json!({ "accept": false }));
}

#[test]
fn no_command_succeeds_behind_an_open_dialog() {
    let fixture = Fixture::shared();
    let tab = fixture.open(PAGE);
    let (pay, quiet, out) = (tab.ref_of("Pay"), tab.ref_of("Quiet"), fixture.home().path.join("behind.txt"));
    tab.click("Warn");
    for line in [
        format!("click {pay}"),
        format!("click {pay} --observe"),
        format!("hover {pay}"),
        format!("type {quiet} a"),
        format!("drag {pay} {quiet}"),
        format!("download {pay} file.txt"),
        format!("get {pay}"),
        format!("snapshot --out {}", out.display()),
        format!(r#"batch --actions [{{"kind":"click","ref":"{pay}"}}]"#),
        format!("navigate {}", fixture.site.page("Next")),
    ]
    .iter()
    .map(String::as_str)
    .chain(["press a", "scroll down", "mouse down", "resize 500 400", "wait --time 1", "evaluate --fn 1", "reload"])
    .chain(["snapshot", "snapshot --format aria", "find Pay", "text", "screenshot", "pdf", "storage local get"])
    {
        let outcome = fixture.try_cli(&line.split(' ').collect::<Vec<_>>());
        assert!(outcome.code == Some(1) && outcome.stderr.contains("dialog"), "{line}: {outcome:?}");
    }
    let printed = fixture.try_cli(&["click", &pay, "--json"]);
    assert_eq!((printed.code, &printed.json()["blockedByDialog"]), (Some(1), &json!(true)));
    for mut call in [
        json!({ "action": "click", "ref": pay }),
        json!({ "action": "snapshot" }),
        json!({ "action": "find", "query": "Pay" }),
        json!({ "action": "download", "ref": pay, "path": "file.txt" }),
    ] {
        call["targetId"] = json!(tab.id);
        assert!(call_tool(fixture.home(), call.clone()).is_err_and(|text| text.contains("dialog")), "{call}");
    }
    dismiss(&tab);
    assert!(!out.exists() && fixture.site.reports().is_empty());
}

#[test]
fn a_dialog_fails_the_action_only_if_it_leaves_a_part_undone() {
    let fixture = Fixture::shared();
    let tab = fixture.open(PAGE);
    let [warn, pay, loud, shy, quiet, size, agree] =
        ["Warn", "Pay", "Loud", "Shy", "Quiet", "Size", "Agree"].map(|name| tab.ref_of(name));
    let click = |reference| json!({ "kind": "click", "ref": reference });
    let batch = |actions: &[Value]| json!({ "kind": "batch", "actions": actions });
    let fill = |fields: [(&String, &str); 2]| json!({ "kind": "fill", "fields": fields.map(|(field, value)| json!({ "ref": field, "value": value })) });
    for (action, is_done) in [
        (click(&warn), true),
        (json!({ "kind": "type", "ref": loud, "text": "ab" }), true),
        (json!({ "kind": "type", "ref": loud, "text": "cd", "submit": true }), false),
        (json!({ "kind": "type", "ref": loud, "text": "ef", "slowly": true }), false),
        (json!({ "kind": "type", "ref": shy, "text": "ab" }), false),
        (json!({ "kind": "type", "ref": quiet, "text": "ab", "submit": true }), true),
        (json!({ "kind": "press", "key": "Enter" }), true),
        (json!({ "kind": "select", "ref": size, "values": ["L"] }), true),
        (fill([(&quiet, "cd"), (&agree, "true")]), true),
        (fill([(&size, "S"), (&quiet, "ef")]), false),
        (json!({ "kind": "wait", "fn": "alert(1)" }), false),
        (json!({ "kind": "evaluate", "fn": "const ask = confirm; return ask()" }), true),
        (json!({ "kind": "evaluate", "fn": "for (let n = 50; n--; ) await fetch(''); el.click()", "ref": warn }), true),
        (json!({ "kind": "evaluate", "fn": "for (let n = 50; n--; ) await fetch(''); alert('Signed out')" }), false),
        (batch(&[click(&quiet), batch(&[click(&warn)])]), true),
        (batch(&[batch(&[click(&warn), click(&pay)])]), false),
        (batch(&[batch(&[click(&warn)]), click(&pay)]), false),
    ] {
        let reply = tab.post("/act", action.clone());
        assert_eq!((&reply["blockedByDialog"], &reply["performed"]), (&json!(true), &json!(is_done)), "{action}");
        dismiss(&tab);
    }
    assert!(fixture.site.reports().is_empty());
}

#[test]
fn a_drag_is_done_once_it_has_let_go() {
    let fixture = Fixture::shared();
    for (event, is_done) in [("mouseup", true), ("mousedown", false)] {
        let tab = fixture.open(&format!("<button on{event}='alert(1)' style='width: 200px'>Card</button>"));
        let outcome = fixture.try_cli(&["drag", &tab.ref_of("Card"), "--offset-x", "30"]);
        assert_eq!(outcome.code == Some(0), is_done, "{outcome:?}");
        dismiss(&tab);
    }
}

#[test]
fn a_batch_fails_if_any_step_was_not_done() {
    let fixture = Fixture::shared();
    let tab = fixture.open(PAGE);
    let click = |name| json!({ "kind": "click", "ref": tab.ref_of(name) });
    let run = |steps: &[Value]| fixture.try_cli(&["batch", "--continue", "--actions", &json!(steps).to_string()]);

    let cut = run(&[click("Warn"), click("Pay")]);
    assert!(cut.code == Some(1) && cut.stderr.contains("after action 1: a dialog is open; 1 action(s)"), "{cut:?}");
    dismiss(&tab);
    let failed = run(&[json!({ "kind": "evaluate", "fn": "missing()" }), click("Warn")]);
    assert!(failed.code == Some(1) && failed.stderr.contains("batch failed: action 1"), "{failed:?}");
    dismiss(&tab);
    assert_eq!(run(&[click("Quiet"), click("Warn")]).code, Some(0));
    dismiss(&tab);

    let left = run(&[click("Leave"), click("Pay")]);
    assert!(left.code == Some(1) && left.stderr.contains("1 action(s) skipped"), "{left:?}");
    let steps = [click("Leave"), click("Pay")];
    let called = call_tool(fixture.home(), json!({ "action": "batch", "actions": steps, "targetId": tab.id }));
    assert!(called.is_err_and(|text| text.contains("1 were not run")));
    assert_eq!(run(&[click("Quiet"), click("Leave")]).code, Some(0));
    assert!(fixture.site.reports().is_empty());
}

#[test]
fn a_page_that_greets_with_a_dialog_was_reached() {
    let fixture = Fixture::shared();
    let url = fixture.site.page("<script>alert('Welcome')</script>");
    for command in ["open", "navigate"] {
        assert!(fixture.cli(&[command, &url]).contains("Welcome"));
        fixture.cli(&["dialog", "--accept"]);
    }
}
