//! An argument is obeyed or refused, at every door.

use crate::mcp::call_tool;
use crate::support::*;

const FORM: &str = "<form onsubmit='report(\"sent\"); return false'><input aria-label=City value=Oslo></form>
    <input type=checkbox aria-label=Post checked><button onclick='report(\"click\")'>Book</button>";

#[test]
fn a_field_that_would_be_dropped_is_refused_before_anything_is_done() {
    let fixture = Fixture::shared();
    let tab = fixture.open(FORM);
    let [city, post, book] = ["City", "Post", "Book"].map(|name| tab.ref_of(name));
    let click = json!({ "kind": "click", "ref": book });
    let nested = |step: Value| json!({ "actions": [click, { "kind": "batch", "actions": [step] }] });
    for (kind, fields, expected) in [
        ("type", json!({ "ref": city, "text": "Rome", "submitt": true }), "did you mean submit?"),
        ("type", json!({ "ref": city, "text": "Rome", "submit": "sure" }), "submit must be true or false"),
        ("click", json!({ "ref": book, "text": "Rome" }), "text is not a known argument"),
        ("click", json!({ "ref": book, "selector": "input" }), "give one of them"),
        ("click", json!({ "ref": book, "observe": "later" }), "observe must be true or false"),
        ("wait", json!({ "timeMs": 1, "loadState": "idle" }), "loadState must be one of"),
        ("scroll", json!({ "direction": "top", "amount": 40 }), "amount does not go with top"),
        ("fill", json!({ "fields": [{ "ref": city, "valeu": "Rome" }] }), "fields[0].valeu"),
        ("fill", json!({ "fields": [{ "ref": post, "type": "checkbox", "value": "ticked" }] }), "true or false"),
        ("batch", json!({ "actions": [click], "stoponerror": false }), "did you mean stopOnError?"),
        (
            "batch",
            nested(json!({ "kind": "insertText", "text": "a", "ref": city })),
            "actions[1]: actions[0]: ref is not",
        ),
        ("batch", nested(json!({ "kind": "close", "profile": "work" })), "profile is not a known argument"),
        ("close", json!({ "index": 0 }), "index is not a known argument"),
        ("close", json!({ "tabId": "t999" }), "tabId and targetId differ"),
    ] {
        let reply = tab.try_act(kind, fields);
        assert!(reply.error(400).contains(expected), "{reply:?}");
    }
    for (method, path, fields, expected) in [
        ("GET", "/snapshot", json!({ "depth": "deep" }), "depth must be a whole number"),
        ("GET", "/snapshot", json!({ "format": "aria", "selector": "form" }), "need format=ai"),
        ("GET", "/text?selector=form&selector=button", json!({}), "selector must be a string"),
        ("GET", "/text", json!({ "url": "about:blank" }), "url is not a known argument"),
        ("POST", "/act?kind=close", click.clone(), "kind is given twice"),
        ("POST", "/navigate", json!({ "url": "about:blank", "waitUntill": "load" }), "did you mean waitUntil?"),
        ("POST", "/cookies/clear", json!({ "domain": "example.com" }), "domain is not a known argument"),
        ("POST", "/screencast", json!({ "quality": "high" }), "quality must be a number"),
    ] {
        let reply = tab.request(method, path, fields);
        assert!(reply.error(400).contains(expected), "{reply:?}");
    }
    let listed = fixture.api.request("POST", "/act", json!({ "kind": "close", "targetId": [tab.id] }));
    assert_eq!(listed.error(400), "targetId must be one string");
    assert_eq!(
        tab.eval("[document.forms[0][0].value, document.querySelector('[checked]').checked]"),
        json!(["Oslo", true])
    );
    assert!(fixture.site.reports().is_empty());
}

#[test]
fn a_plain_meaning_is_obeyed_and_a_filler_is_no_argument() {
    let fixture = Fixture::shared();
    let tab = fixture.open(FORM);
    let fillers = json!({ "text": "", "submit": false, "values": [], "key": null, "button": "", "modifiers": false });
    let mut click = fillers;
    click["ref"] = tab.ref_of("Book").into();
    tab.act("click", click);
    assert_eq!(fixture.site.wait_for_reports(1), ["click"]);

    for (value, stored) in
        [(json!(2.5), "2.5"), (json!(false), "false"), (json!([]), "[]"), (json!({ "a": 1 }), "{\"a\":1}")]
    {
        tab.post("/storage/session/set", json!({ "key": "k", "value": value }));
        assert_eq!(tab.eval("sessionStorage.k"), stored);
    }
    let first = tab.get("/snapshot?interactive", json!({ "limit": 1 }));
    assert_eq!((&first["nextOffset"], &first["stats"]["refs"]), (&json!(1), &json!(1)), "{first}");
    assert!(first["snapshot"].as_str().unwrap().starts_with("- textbox \"City\""), "{first}");
    let tree = tab.get("/snapshot", json!({ "format": "aria", "limit": 2 }));
    assert_eq!((tree["nodes"].as_array().unwrap().len(), &tree["truncated"]), (2, &json!(true)));
    assert_eq!(tab.get("/snapshot", json!({ "format": "aria" })).get("truncated"), None);

    let steps = json!([{ "kind": "wait", "text": "Booked" }]);
    let waited = tab.act("batch", json!({ "actions": steps, "timeoutMs": 600 }));
    assert!(waited["results"][0]["error"].as_str().unwrap().contains("600 ms"), "{waited}");
    tab.post(
        "/permissions/grant",
        json!({ "origin": fixture.site.url("/"), "permissions": ["midi"], "timeoutMs": 60_000 }),
    );
}

#[test]
fn a_tab_is_closed_by_any_name_for_its_handle() {
    let fixture = Fixture::shared();
    let open = |label: &str| fixture.api.post("/tabs/open", json!({ "url": "about:blank", "label": label }));
    let [by_id, by_label, current] = ["first", "second", "third"].map(open);
    fixture.api.post("/act", json!({ "kind": "close", "tabId": by_id["tabId"] }));
    fixture.api.post("/act", json!({ "kind": "close", "label": "second" }));
    let left = fixture.api.tab_ids();
    assert_eq!(
        [by_id, by_label, current].map(|tab| left.iter().any(|id| tab["targetId"] == *id)),
        [false, false, true]
    );
}

#[test]
fn a_body_may_fill_a_mebibyte() {
    let fixture = Fixture::shared();
    let script = format!("'{}'.length", "x".repeat(1_000_000));
    assert_eq!(fixture.open("").eval(&script), 1_000_000);
}

#[test]
fn the_tool_answers_a_prompt_with_text_and_refuses_what_it_would_drop() {
    let fixture = Fixture::shared();
    let tab = fixture.open("<button onclick='report(prompt())'>Name it</button>");
    tab.click("Name it");
    let call = |mut arguments: Value| {
        arguments["targetId"] = json!(tab.id);
        call_tool(fixture.home(), arguments)
    };
    for (arguments, expected) in [
        (json!({ "action": "dialog", "text": "Plan" }), "needs accept"),
        (json!({ "action": "dialog", "accept": true, "promtText": "Plan" }), "did you mean promptText?"),
        (json!({ "action": "console", "filter": "x" }), "filter is not a known argument"),
        (json!({ "action": "requests", "limit": "few" }), "limit must be a whole number"),
    ] {
        assert!(
            call(arguments).is_err_and(|text| text.contains(expected) && text.contains("Nothing was done")),
            "{expected}"
        );
    }
    call(json!({ "action": "dialog", "accept": true, "text": "Plan", "url": "", "depth": 0, "labels": false }))
        .unwrap();
    assert_eq!(fixture.site.wait_for_reports(1), ["Plan"]);
}

#[test]
fn the_timeout_of_a_close_covers_reaching_the_browser() {
    let silent = listen_on_unused_port();
    let profile = json!({ "cdpUrl": format!("ws://{}/devtools", silent.local_addr().unwrap()), "attachOnly": true });
    let fixture = Fixture::with_config(json!({ "browser": { "profiles": { "silent": profile } } }));
    let reply = fixture.api.in_profile("silent").request("POST", "/act", json!({ "kind": "close", "timeoutMs": 1000 }));
    assert!(reply.error(500).contains("the call to end"), "{}", reply.error(500));
}
