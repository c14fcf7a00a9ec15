//! Flows, and the history that writes them.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::mcp::call_tool;
use crate::support::*;

/// A session of its own on the shared daemon.
struct Session<'a>(&'a Fixture, String);

impl<'a> Session<'a> {
    fn new(fixture: &'a Fixture) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        Self(fixture, format!("flows{}", COUNT.fetch_add(1, Ordering::Relaxed)))
    }

    fn cli(&self, args: &[&str]) -> String {
        self.0.cli(&[&["--session", &self.1], args].concat())
    }

    fn try_run(&self, script: &str, args: &[&str]) -> Outcome {
        let args = [&["--session", &self.1, "--timeout-ms", "30000", "run", "-"], args].concat();
        self.0.home().try_cli_with_input(&args, script.as_bytes())
    }

    #[track_caller]
    fn run(&self, script: &str, args: &[&str]) -> String {
        let outcome = self.try_run(script, args);
        assert_eq!(outcome.code, Some(0), "{script}\n{}", outcome.stderr);
        outcome.stdout
    }

    #[track_caller]
    fn stops(&self, script: &str, args: &[&str]) -> String {
        let outcome = self.try_run(script, args);
        assert_eq!(outcome.code, Some(1), "{script}");
        outcome.stderr
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        self.0.try_cli(&["end-session", &self.1]);
    }
}

#[test]
fn acting_prints_nothing_but_what_a_person_would_notice() {
    let fixture = Fixture::shared();
    let url = fixture.site.page(
        "<button>Quiet</button><p>Total: 12</p><div role=alert id=notice></div>
        <button onclick=\"fetch('/missing').then(() => notice.textContent = 'Not saved')\">Save</button>",
    );
    let session = Session::new(&fixture);
    let printed = session.run(&format!("open {url}\nclick Quiet\n\nclick Save\ntext --ref 'Total*'"), &[]);
    let lines: Vec<_> = printed.lines().collect();
    assert!(lines[0].starts_with("line 4: request failed: GET /missing 404"), "{printed}");
    assert!(
        lines[1].starts_with("line 4: alert") && lines[1].contains("Not saved") && lines[2..] == ["Total: 12"],
        "{printed}"
    );
    assert!(session.run("reload", &["--observe"]).contains("button \"Quiet\" [ref="));
}

#[test]
fn a_value_is_one_argument_and_in_a_target_plain_text() {
    let fixture = Fixture::shared();
    let names = ["e1", "a*", "ab", "x\" in \"y\\", "#go", "--submit"];
    let rows = names
        .map(|name| format!("<li><button onclick=report(textContent)>{name}</button> <input onchange=report(value)>"));
    let session = Session::new(&fixture);
    session.cli(&["open", &fixture.site.page(&format!("<ul>{}</ul>", rows.concat()))]);
    let script = "type 'textbox in \"${v}\"' ${v}\nclick ${v}\nfill --fields '[{\"ref\": \"textbox in \\\"${v}\\\"\", \"value\": \"${v}!\"}]'";
    for name in names.into_iter().filter(|name| *name != "ab") {
        let earlier = fixture.site.reports().len();
        session.run(script, &["--var", &format!("v={name}")]);
        assert_eq!(fixture.site.reports()[earlier..], [name, name, &format!("{name}!")]);
    }
    assert_eq!(session.run("evaluate --fn '[1].map((n) => `${n}`)[0]'", &[]), "\"1\"\n");
    assert!(session.stops("evaluate --fn 'f(\"${v}\")'", &["--var", "v=x"]).contains("would be code"));
}

#[test]
fn nothing_runs_unless_every_line_could() {
    let fixture = Fixture::shared();
    let (url, session) = (fixture.site.page("<script>report()</script>"), Session::new(&fixture));
    for (line, cause) in [
        ("clik Save", "did you mean click"),
        ("click 'Save", "not closed"),
        ("click '\"Save\" nth 0'", "from 1"),
        ("click '#save'", "never CSS"),
        ("type Name ${who}", "${who} has no value"),
        ("press Hyper+x", "unknown"),
        ("click Save --session other", "unknown flag --session"),
        ("allow example.com", "no command allow"),
        ("storage local get", "no command storage"),
        ("run other.flow", "no command run"),
        ("set headers '{\"a\": \"b\"}'", "may not"),
        ("snapshot --out page.txt", "writes no file"),
        ("batch --actions-file plan.json", "reads no file"),
    ] {
        let complaint = session.stops(&format!("open {url}\n{line}"), &[]);
        assert!(complaint.contains("line 2: ") && complaint.contains(cause), "{complaint}");
    }
    assert!(fixture.site.reports().is_empty());
}

#[test]
fn a_dialog_stops_a_flow_unless_the_next_line_answers_it() {
    let fixture = Fixture::shared();
    let url = fixture
        .site
        .page("<button onclick=\"report(prompt('Name?'))\">Ask</button><button onclick=report(0)>End</button>");
    let session = Session::new(&fixture);
    let script = format!("open {url}\nclick Ask\ndialog --accept --prompt Ada\nclick Ask\nclick End");
    let stop = session.stops(&script, &[]);
    assert!(stop.contains("line 4 (click) was done") && stop.contains("lines 1 to 4 were done; --from 5"), "{stop}");
    session.cli(&["dialog", "--dismiss"]);
    session.run(&script, &["--from", "5"]);
    assert_eq!(fixture.site.reports(), [json!("Ada"), Value::Null, json!(0)]);
}

#[test]
fn a_flow_follows_a_new_tab_and_comes_back_when_it_closes() {
    let fixture = Fixture::shared();
    let consent = fixture.site.page("<button onclick=\"report('allowed'); window.close()\">Go on</button>");
    let url = fixture.site.page(&format!(
        "<button onclick=\"window.open('{consent}')\">Connect</button><a href=/missing target=_blank>Broken</a>
        <button onclick=\"report('home')\">Go on</button>"
    ));
    let session = Session::new(&fixture);
    let stop =
        session.stops(&format!("open {url}\nclick Connect\nclick 'Go on'\nclick 'Go on'\nclick Broken\nback"), &[]);
    assert!(stop.contains("line 5") && stop.contains("HTTP 404"), "{stop}");
    assert_eq!(fixture.site.reports(), ["allowed", "home"]);
}

#[test]
fn http_and_the_tool_say_where_a_flow_stopped_and_show_the_page() {
    let fixture = Fixture::shared();
    let url = fixture.site.page("<button>Save all</button>");
    let reply = fixture.api.post("/run", json!({ "script": "open ${url}\nclick Save", "vars": { "url": url } }));
    assert_eq!((&reply["ok"], &reply["done"], &reply["stopped"]["next"]), (&json!(false), &json!([1]), &json!(2)));
    assert!(reply["changes"].as_str().unwrap().contains("button \"Save all\" [ref="));
    let told =
        call_tool(fixture.home(), json!({ "action": "run", "script": format!("open {url}\nclick Save") })).unwrap_err();
    let (fenced, own_words) = told.rsplit_once("</untrusted-page").unwrap();
    assert!(
        fenced.contains("The nearest") && own_words.contains("line 1 was done") && !own_words.contains("Save"),
        "{told}"
    );
}

#[test]
fn a_history_names_a_ref_as_the_page_then_was() {
    let fixture = Fixture::shared();
    let session = Session::new(&fixture);
    session.cli(&[
        "open",
        &fixture.site.page(
            "<p>Oak <button onclick=report(1)>Edit</button></p><p id=more hidden>Elm <button>Edit</button></p>
        <button onclick='more.hidden = false'>More</button><input type=password aria-label=Key value=x>",
        ),
    ]);
    let page = session.cli(&["snapshot"]);
    ["More", "Edit"].iter().for_each(|name| drop(session.cli(&["click", &ref_in(&page, name)])));
    session.cli(&["press", "Delete", "--ref", "Key"]);
    let flow = session.cli(&["history"]);
    assert!(flow.ends_with("click More\nclick '\"Edit\" in \"Oak\"'\npress Delete --ref Key\n"), "{flow}");
}

#[test]
fn a_history_replays_refs_tabs_and_dialogs_and_holds_no_secret() {
    let fixture = Fixture::shared();
    let help = fixture.site.page_at("/help", "<button onclick=\"report('help')\">Thanks</button>");
    let orders = fixture.site.page_at("/orders/71", &format!(
        "<table><tr><td>Oak<td><button>Cancel</button><tr><td>Elm<td><button onclick=\"report(confirm('Sure?'))\">Cancel</button></table>
        <a href={help} target=_blank>Help</a>"
    ));
    let sign_in = fixture.site.page(&format!(
        "<form onsubmit=\"report([note.value, key.value === again.value, pin.value.length, keep.checked]); location = '{orders}?access_token=zzsecretzz1234'; return false\">
        <textarea id=note aria-label=Note></textarea><input id=key type=password aria-label=Key><input id=again type=password aria-label=Again>
        <input id=pin type=password aria-label=PIN><label><input id=keep type=checkbox> Keep</label><button>Go</button></form>"
    ));
    let session = Session::new(&fixture);
    let find = |words: &str, name: &str| ref_in(&session.cli(&["find", words]), name);
    session.cli(&["open", &sign_in]);
    let form = session.cli(&["snapshot", "--interactive"]);
    let field = |name, value| json!({ "ref": ref_in(&form, name), "value": value });
    let note = "--it's \"${x}\"\n# two";
    session.cli(&[
        "fill",
        "--fields",
        &json!([field("Key", "zq1"), field("Note", note), field("Again", "zq1"), field("Keep", "true")]).to_string(),
    ]);
    session.cli(&["press", "7", "--ref", "PIN"]);
    session.cli(&["press", "9"]);
    session.cli(&["cookies", "set", "sid", "cookie-value", "--url", &sign_in]);
    assert_eq!(fixture.try_cli(&["--session", &session.1, "click", "Nowhere"]).code, Some(1));
    session.cli(&["click", &ref_in(&form, "Go"), "--observe"]);
    session.cli(&["click", "Help", "--observe"]);
    session.cli(&["click", &find("Cancel Elm", "Cancel")]);
    session.cli(&["dialog", "--accept"]);
    let tabs = fixture.api.get("/tabs", json!({}));
    let popup = tabs["tabs"].as_array().unwrap().iter().find(|tab| tab["url"] == help).unwrap();
    session.cli(&["click", "Thanks", "--target-id", popup["tabId"].as_str().unwrap()]);

    let (flow, site) = (session.cli(&["history"]), fixture.site.url(""));
    for line in [
        "type Key ${password}\n",
        "type Again ${password}\ncheck Keep\nclick PIN\ninsert-text ${password2}\n# left out: cookies set",
        &format!(
            "click Go\nwait --url '{site}/orders/**'\nclick Help\nfocus tab1\nclick '\"Cancel\" in \"Elm\"'\ndialog --accept\nfocus popup1\n"
        ),
    ] {
        assert!(flow.contains(line), "{line}\nis not in\n{flow}");
    }
    let both = flow.clone() + &session.cli(&["history", "--playwright", "--clear"]);
    assert!(["zq1", "zzsecret", "cookie-value", "Nowhere"].iter().all(|secret| !both.contains(secret)), "{both}");
    assert_eq!(session.cli(&["history"]).trim(), "");

    let first = fixture.site.reports();
    assert_eq!(first, [json!([note, true, 2, true]), json!(true), json!("help")]);
    Session::new(&fixture).run(&flow, &["--var", "password=x", "--var", "password2=12"]);
    assert_eq!(fixture.site.reports(), [&first[..], &first].concat());
}

#[test]
fn a_history_waits_once_for_each_page_and_not_for_a_rewritten_address() {
    let fixture = Fixture::with_config(json!({}));
    let editor = fixture.site.page_at(
        "/new",
        "<button onclick=\"history.replaceState(null, '', '/draft')\">Keep</button>
         <button onclick=\"history.pushState(null, '', '/check'); history.replaceState(null, '', '/done')\">Send</button>
         <p><a href=/home>Home</a> and <a href=/home>Home</a>",
    );
    let (home, site) = (fixture.site.page_at("/home", "x"), fixture.site.url(""));
    let session = Session::new(&fixture);
    session.run(&format!("open {editor}\nclick Keep\nclick Send\nclick '\"Home\" nth 2'\nwait --url {home}"), &[]);
    let expected = format!(
        "open {editor}\nclick Keep\nclick Send\nwait --url {site}/done\nclick '\"Home\" nth 2'\nwait --url {home}"
    );
    assert_eq!(session.cli(&["history"]).trim(), expected);
    let test = session.cli(&["history", "--playwright"]);
    assert!(test.contains(r#"getByRole('link', { name: "Home", exact: true }).first().click()"#), "{test}");
}

/// Does `steps` by single commands, and then again by their history. Gives the history.
fn replays_alike(fixture: &Fixture, html: &str, vars: &[&str], steps: impl Fn(&Session)) -> String {
    let (session, earlier) = (Session::new(fixture), fixture.site.reports().len());
    session.cli(&["open", &fixture.site.page(html)]);
    steps(&session);
    let (flow, first) = (session.cli(&["history"]), fixture.site.reports().split_off(earlier));
    Session::new(fixture).run(&flow, vars);
    assert!(!first.is_empty(), "{flow}");
    assert_eq!(fixture.site.reports()[earlier + first.len()..], first, "{flow}");
    flow
}

#[test]
fn a_replay_waits_for_a_tab_or_a_dialog_that_comes_late() {
    let fixture = Fixture::with_config(json!({}));
    let popup = fixture.site.page("<button onclick=report('popup')>OK</button>");
    let html = format!(
        "<button onclick=\"setTimeout(() => window.open('{popup}'), 900)\">Pay</button><button onclick=report('page')>OK</button>"
    );
    replays_alike(&fixture, &html, &[], |session| {
        session.cli(&["click", "Pay"]);
        let find_popup = || {
            let tabs = fixture.api.get("/tabs", json!({}));
            tabs["tabs"].as_array()?.iter().find(|tab| tab["url"] == popup)?["tabId"].as_str().map(str::to_owned)
        };
        eventually("the popup is there", || find_popup().is_some());
        session.cli(&["click", "OK", "--target-id", &find_popup().unwrap()]);
    });

    let html = "<button onclick=report('page')>Delete</button><button onclick=ask.showModal()>More</button>
        <dialog id=ask><button onclick=report('dialog')>Delete</button></dialog>";
    let flow = replays_alike(&fixture, html, &[], |session| drop(session.run("click More\nclick Delete", &[])));
    assert!(flow.contains("click '\"Delete\" in dialog'"), "{flow}");
}

#[test]
fn a_replay_leaves_the_field_that_fill_left_and_chooses_the_same_option() {
    let html = "<input aria-label=Title onchange=report(value)>
        <select aria-label=Month onchange=report(value)><option value=0>1<option value=1>2<option value=2>3</select>";
    replays_alike(&Fixture::with_config(json!({})), html, &[], |session| {
        session.cli(&["select", &ref_in(&session.cli(&["snapshot"]), "Month"), "2"]);
        session.cli(&["fill", "--fields", r#"[{"ref": "Title", "value": "it's ${due}"}]"#]);
    });
}

#[test]
fn a_text_that_only_later_shows_as_a_password_becomes_a_variable() {
    let html = "<input id=user aria-label=User><input id=key aria-label=Key oninput=\"type = 'password'\">
        <button onclick='report(user.value === key.value && key.value.length)'>Go</button>";
    let flow = replays_alike(&Fixture::with_config(json!({})), html, &["--var", "password=other-key1"], |session| {
        session.run("type User same-key-7\ntype Key same-key-7\nclick Go", &[]);
    });
    assert!(flow.contains("type User ${password}\ntype Key ${password}\n"), "{flow}");
}
