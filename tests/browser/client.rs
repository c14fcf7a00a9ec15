//! The public Rust client, as another crate uses it.

#[path = "../../examples/search.rs"]
#[expect(dead_code, reason = "its `main` is not called")]
mod example;

use serde_json::json;
use tabhand::Client;
use tabhand::api::actions::{Batch, Click, Evaluate, Type, Wait};
use tabhand::api::{
    Act, AnswerDialog, Change, FailureKind, FocusTab, ListTabs, Observe, OpenTab, Ref, Remedy, Scope, Snapshot, Status,
    Step,
};

use crate::support::{BINARY, Fixture, Home, Response};

fn client_of(home: &Home) -> Client {
    Client::in_home(&home.path).unwrap().with_program(BINARY)
}

/// A client, and the scope of a tab that shows this page.
fn open(fixture: &Fixture, html: &str) -> (Client, Scope) {
    let client = client_of(fixture.home());
    let opened = client.send(&Scope::default(), &OpenTab::new(&fixture.site.page(html))).unwrap();
    (client, Scope { tab: Some(opened.tab.tab_id), ..Scope::default() })
}

fn find(client: &Client, tab: &Scope, role: &str, name: &str) -> Ref {
    client.send(tab, &Snapshot::default()).unwrap().find(role, name).unwrap()
}

#[test]
fn it_starts_the_daemon_that_the_command_line_then_shares() {
    let home = Home::new(json!({}));
    let opened = client_of(&home).send(&Scope::default(), &OpenTab::new("about:blank")).unwrap();
    assert!(home.cli(&["tabs"]).contains(&opened.tab.target_id));
}

#[test]
fn a_missing_program_is_named() {
    let home = Home::new(json!({}));
    let client = client_of(&home).with_program(home.path.join("no-tabhand"));
    assert!(client.send(&Scope::default(), &Status {}).unwrap_err().cause().contains("no-tabhand"));
}

#[test]
fn the_example_opens_acts_and_reads() {
    let fixture = Fixture::with_config(json!({}));
    fixture.site.route("/found", |request| Response::page(&format!("<p>You asked for {}</p>", request.query)));
    let url = fixture.site.page("<form action=/found><input name=q aria-label=Search></form>");
    assert_eq!(example::search(&client_of(fixture.home()), &url, "Search", "json").unwrap(), "You asked for q=json");
}

#[test]
fn changes_come_as_data_or_as_the_same_text() {
    let fixture = Fixture::with_config(json!({}));
    let html = "<button onclick=\"this.after(Object.assign(document.createElement('p'), { textContent: 'Added' }))\">Add</button>";
    let [list, text] = [Observe::List, Observe::Text].map(|observe| {
        let (client, tab) = open(&fixture, html);
        let button = find(&client, &tab, "button", "Add");
        client.act(&Scope { observe, ..tab }, Click::new(button)).unwrap().rest.effects
    });
    let changes = list.change_list.unwrap();
    assert!(matches!(changes.last(), Some(Change::Added { lines }) if lines[0].contains("Added")), "{changes:?}");
    assert_eq!((list.changes, text.changes), (None, Some(Change::text_of(&changes))));
}

#[test]
fn a_failure_has_its_kind_and_its_remedy() {
    let fixture = Fixture::with_config(json!({}));
    let (client, tab) = open(&fixture, "<button onclick='this.remove()'>Go</button>");
    let button = find(&client, &tab, "button", "Go");
    client.act(&tab, Click::new(button)).unwrap();
    let stale = client.act(&tab, Click::new(button)).unwrap_err();
    assert_eq!((stale.kind, stale.remedy()), (FailureKind::ActFailed, Some(&Remedy::NewSnapshot { first: None })));

    let missing = client.send(&Scope::default(), &FocusTab { target_id: "t99".into() }).unwrap_err();
    assert!(matches!(missing.remedy(), Some(Remedy::Run { step: Step::ListTabs, .. })), "{missing:?}");
    assert!(
        fixture.api.request("POST", "/tabs/focus", json!({ "targetId": "t99" })).error(404).contains("`GET /tabs`")
    );
    assert!(fixture.try_cli(&["focus", "t99"]).stderr.contains("`tabhand tabs`"));
}

#[test]
fn an_action_that_was_not_all_done_is_a_failure() {
    let fixture = Fixture::with_config(json!({}));
    let (client, tab) = open(&fixture, "<button onclick='alert(1)'>Ask</button><input aria-label=Name>");
    let (button, field) = (find(&client, &tab, "button", "Ask"), find(&client, &tab, "textbox", "Name"));
    assert!(client.act(&tab, Click::new(button)).unwrap().effects.blocked_by_dialog);
    assert_eq!(client.act(&tab, Type::new(field, "Ada")).unwrap_err().kind, FailureKind::DialogOpen);
    client.send(&tab, &AnswerDialog { accept: true, ..AnswerDialog::default() }).unwrap();

    let actions = vec![Type::new(field, "Ada").into(), Type::new(button, "Ada").into()];
    let failure = client.act(&tab, Batch { actions, stop_on_error: None }).unwrap_err();
    assert!(failure.kind == FailureKind::ActFailed && failure.cause().starts_with("action 2:"), "{failure:?}");
}

#[test]
fn null_and_undefined_are_told_apart() {
    let fixture = Fixture::with_config(json!({}));
    let (client, tab) = open(&fixture, "");
    let result =
        |script: &str| client.act(&tab, Evaluate { script: script.into(), element: None }).unwrap().rest.result;
    assert_eq!((result("null"), result("undefined")), (Some(json!(null)), None));
}

#[tokio::test]
async fn calls_run_side_by_side_in_a_runtime() {
    let fixture = Fixture::with_config(json!({}));
    let (client, tab) = open(&fixture, "<p>Before</p>");
    let wait = Wait { text: Some("After".into()), ..Wait::default() }.into();
    let change = Evaluate { script: "document.body.textContent = 'After'".into(), element: None }.into();
    let (waited, changed) =
        tokio::join!(client.send_async::<Act>(&tab, &wait), client.send_async::<Act>(&tab, &change));
    assert!(waited.unwrap().is_complete() && changed.is_ok());
    assert!(client.send_async(&Scope::default(), &ListTabs {}).await.unwrap().running);
}
