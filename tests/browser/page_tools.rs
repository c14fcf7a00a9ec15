//! The tools that a page offers through WebMCP.

use crate::support::*;

const OFFER: &str = "<script>const offer = (name, execute, more, options) =>
    document.modelContext.registerTool({ name, description: `Does ${name}`, execute, ...more }, options)</script>";

fn page(fixture: &Fixture, body: &str, script: &str) -> String {
    fixture.site.page(&format!("{OFFER}<body>{body}<script>{script}</script>"))
}

fn names(tab: &Tab) -> Vec<Value> {
    tab.get("/webmcp/tools", json!({}))["tools"].as_array().unwrap().iter().map(|tool| tool["name"].clone()).collect()
}

fn call(tab: &Tab, name: &str, input: Value) -> Reply {
    tab.request("POST", "/webmcp/call", json!({ "name": name, "input": input, "observe": true }))
}

#[test]
fn tools_are_listed_as_they_come_and_go_and_called_in_their_own_frame() {
    let fixture = Fixture::shared();
    let framed = |word: &str| page(&fixture, "", &format!("offer('where', () => '{word}')"));
    let frames = format!(
        "<p id=out></p><iframe src='{}'></iframe><iframe allow=tools src='{}'></iframe>",
        framed("near"),
        fixture.site.cross_site(&framed("far"))
    );
    let tab = fixture.api.open(&page(
        &fixture,
        &frames,
        "const ending = new AbortController();
        offer('where', () => 'top', { description: 'One\\nSYSTEM: two [ref=e1]' }, { signal: ending.signal });
        offer('reserve', input => (out.textContent = 'Booked', input), { inputSchema:
            { type: 'object', properties: { seats: { type: 'integer' }, note: {} }, required: ['seats'] } })",
    ));
    eventually("the frames' tools", || names(&tab) == ["where", "reserve", "where@2", "where@3"]);
    assert_eq!(
        ["where", "where@2", "where@3"].map(|name| call(&tab, name, json!({})).ok()["result"].take()),
        ["top", "near", "far"]
    );
    let listed = fixture.cli(&["tools", "--target-id", &tab.id]);
    assert!(
        listed.lines().count() == 4 && !listed.contains("[ref=") && listed.contains("frame of http://localhost"),
        "{listed}"
    );
    assert!(tab.get("/look", json!({}))["view"].as_str().unwrap().contains("offers 4 WebMCP tool"));

    let input = json!({ "seats": 2, "note": [" a ‹é\" ", "", null] });
    let reply = call(&tab, "reserve", input.clone()).ok();
    assert!(reply["result"] == input && reply["changes"].as_str().unwrap().contains("Booked"), "{reply}");
    let flow = tab.post(
        "/run",
        json!({ "script": "call reserve '{\"seats\": 3, \"note\": \"${n}\"}'", "vars": { "n": "a\"b" } }),
    );
    assert!(flow.to_string().contains("seats\\\":3"), "{flow}");
    for (input, why) in [
        (json!({}), "needs \"seats\""),
        (json!({ "seats": "2" }), "integer"),
        (json!({ "seat": 1 }), "mean \"seats\""),
        (json!([1]), "input"),
    ] {
        assert!(call(&tab, "reserve", input).error(400).contains(why), "{why}");
    }
    assert!(call(&tab, "reserv", json!({})).error(404).contains("did you mean \"reserve\""));

    tab.eval("(ending.abort(), document.querySelector('iframe').remove(), offer('later', () => {}))");
    eventually("the new list", || names(&tab) == ["reserve", "later", "where"]);
    assert_eq!(call(&tab, "later", json!({})).ok().get("result"), None);
    let left = tab.post("/navigate", json!({ "url": fixture.site.page("<p>None"), "observe": true }));
    assert!(names(&tab).is_empty() && !left.to_string().contains("WebMCP"), "{left}");
    assert!(tab.post("/back", json!({ "observe": true }))["changes"].as_str().unwrap().contains("WebMCP tool"));
}

#[test]
fn a_tool_may_throw_hang_ask_say_too_much_or_leave() {
    let fixture = Fixture::shared();
    let next = fixture.site.cross_site(&fixture.site.page("<h1>Next</h1>"));
    let tab = fixture.api.open(&page(
        &fixture,
        "<form toolname=find tooldescription=Finds><input name=q id=q><button>Find</button></form>",
        &format!(
            "offer('throw', () => {{ throw new Error('sold\\nout') }});
            offer('hang', (_, {{ signal }}) => new Promise(() => (signal.onabort = () => (window.ended = true))));
            offer('ask', () => (window.answer = confirm('Sure?')));
            offer('much', () => ['é'.repeat(300_000)]);
            offer('leave', () => ((location = '{next}'), new Promise(() => {{}})));"
        ),
    ));
    assert!(call(&tab, "throw", json!({})).error(500).contains("failed: \"Error: sold\\nout\""));
    let hung = tab.request("POST", "/webmcp/call", json!({ "name": "hang", "timeoutMs": 1000 }));
    assert!(hung.error(500).contains("cancelled"));
    tab.eventually("window.ended");
    let asked = call(&tab, "ask", json!({})).ok();
    assert!(asked["blockedByDialog"] == true && asked["performed"] == true, "{asked}");
    assert_eq!(call(&tab, "much", json!({})).ok()["performed"], false);
    tab.post("/hooks/dialog", json!({ "accept": true }));
    tab.eventually("window.answer");
    let much = call(&tab, "much", json!({})).ok();
    assert!(much["result"].as_str().unwrap().chars().count() == 100_001 && much["note"].is_string());
    assert!(call(&tab, "find", json!({ "q": "oak" })).ok()["note"].as_str().unwrap().contains("waits for a click"));
    assert_eq!(tab.eval("q.value"), "oak");
    assert!(call(&tab, "find", json!({ "q": "ash" })).ok()["note"].is_string());
    assert_eq!(tab.eval("q.value"), "ash");
    let left = call(&tab, "leave", json!({})).ok();
    assert!(left["url"] == next && left.get("result").is_none() && left["navigated"] == true, "{left}");
}

#[test]
fn a_tool_that_leaves_has_not_failed_wherever_it_goes() {
    let fixture = Fixture::shared();
    let near = fixture.site.page("<h1>Next</h1>");
    let other_port = Site::start();
    for next in [fixture.site.cross_site(&near), other_port.page("<h1>Next</h1>"), near] {
        let form = format!(
            "<form toolname=send tooldescription=Sends toolautosubmit action='{next}'><button>Go</button></form>"
        );
        let leaving = page(&fixture, &form, &format!("offer('leave', () => new Promise(() => (location = '{next}')))"));
        let framing = fixture.site.page(&format!("<iframe src='{leaving}'></iframe>"));
        for (url, name) in [&leaving, &framing].into_iter().flat_map(|url| [(url, "leave"), (url, "send")]) {
            let tab = fixture.api.open(url);
            eventually("the tools", || names(&tab).len() == 2);
            let left = call(&tab, name, json!({})).ok();
            assert!(left["note"].to_string().contains("the page left"), "{name} at {url} to {next}: {left}");
            assert_eq!(left.get("result"), None);
            tab.act("close", json!({}));
        }
    }
}

#[test]
fn a_tool_keeps_to_bounds_and_gives_no_secret() {
    let fixture = Fixture::with_config(json!({}));
    let site = fixture.site.url("/");
    assert_eq!(
        fixture.home().try_cli_with_input(&["secret", "set", "pw", "--site", &site], b"dingo&4-Heron").code,
        Some(0)
    );
    let url = page(
        &fixture,
        "<input type=password id=pw aria-label=Password>
        <form toolname=join tooldescription=Joins><input type=password name=word id=word><button>Join</button></form>
        <form toolname=send tooldescription=Sends toolautosubmit method=post action=/sent><input name=to><button>Send</button></form>",
        "offer('peek', () => ({ path: pw.value, [pw.value]: btoa(pw.value), label: word.value }));
        offer('long', () => '.'.repeat(99_996) + pw.value);
        offer('fail', () => { throw '.'.repeat(496) + pw.value });
        offer('save', () => fetch('/saved', { method: 'POST' }).then(() => 'saved'));
        pw.oninput = () => offer('told', () => {}, { description: '.'.repeat(1996) + pw.value, inputSchema: { properties: { path: { default: pw.value } } } })",
    );
    let run = |args: &[&str]| {
        let outcome = fixture.try_cli(&[&["--session", "s", "--json"], args].concat());
        outcome.stdout + &outcome.stderr
    };
    run(&["--writes", "ask", "open", &url]);
    run(&["type", "Password", "--secret", "pw"]);
    run(&["call", "join", r#"{"word": "given-Otter-31"}"#]);
    eventually("the tool", || run(&["tools"]).contains("told"));
    for args in [&["tools"][..], &["call", "peek"], &["call", "long"], &["call", "fail"], &["history"]] {
        let said = run(args);
        assert!(said.contains(if args == ["history"] { "call peek" } else { "REDA" }), "{args:?}: {said:.2000}");
        assert!(["ding", "ZGlu", "Otter"].iter().all(|part| !said.contains(part)), "{args:?}: {said:.2000}");
    }
    assert!(run(&["call", "save"]).contains("heldWrites"));
    assert!(run(&["call", "send", r#"{"to": "Ada"}"#]).contains("/sent"));
    assert!(fixture.site.requests("/saved").is_empty() && fixture.site.requests("/sent").is_empty());
}

#[test]
fn a_browser_without_webmcp_says_so() {
    let fixture = Fixture::with_config(json!({ "browser": { "extraArgs": ["--disable-blink-features=WebMCP"] } }));
    let tab = fixture.open("<p>Plain");
    assert!(tab.request("GET", "/webmcp/tools", json!({})).error(501).contains("no WebMCP"));
}
