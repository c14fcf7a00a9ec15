//! Every action, with every argument that the tool offers.

use schemars::SchemaGenerator;
use serde_json::{Value, json};

use super::*;
use crate::api::actions::KINDS;
use crate::mcp::schema;

fn read(arguments: Value) -> Result<ToolRequest> {
    ToolRequest::read(serde_json::from_value(arguments).unwrap(), false)
}

/// All that a call comes to.
fn meaning(arguments: Value) -> Result<String> {
    let request = read(arguments)?;
    let ToolRequest { calls, observes, query, limit, offset, scope, .. } = request;
    Ok(format!("{:?}", (calls, observes, query, limit, offset, scope)))
}

/// The least that each action needs.
fn plain_call(action: &str) -> Value {
    let mut call = match action {
        "navigate" | "open" => json!({ "url": "about:blank" }),
        "run" => json!({ "script": "back" }),
        "focus" => json!({ "targetId": "t1" }),
        "find" => json!({ "query": "save" }),
        "get" => json!({ "ref": "e1" }),
        "act" => json!({ "kind": "close" }),
        "upload" => json!({ "paths": ["a"] }),
        "download" => json!({ "ref": "e1", "path": "a" }),
        "emulate" => json!({ "locale": "fr" }),
        "fill" => json!({ "fields": [{ "ref": "e1" }] }),
        "ask" => json!({ "text": "Please sign in" }),
        "type" => json!({ "ref": "e1", "text": "a" }),
        "call" => json!({ "name": "reserve" }),
        "request" => json!({ "id": "r1" }),
        "route" => json!({ "url": "**" }),
        "press" => json!({ "key": "a" }),
        "drag" => json!({ "startRef": "e1", "endRef": "e2" }),
        "mouse" => json!({ "event": "down" }),
        "wait" => json!({ "timeMs": 1 }),
        "batch" => json!({ "actions": [{ "kind": "close" }] }),
        _ => required_fields(action),
    };
    call["action"] = action.into();
    call
}

/// A value for each field that a kind of action requires, so that a new kind is tested with no entry above.
fn required_fields(action: &str) -> Value {
    let Some(kind) = KINDS.iter().find(|kind| kind.name == action) else { return json!({}) };
    let schema = (kind.schema)(&mut SchemaGenerator::default());
    let required = schema.get("required").and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str);
    let names = required.chain(kind.spec.selectors.iter().map(|(name, _)| *name)).filter(|name| *name != "kind");
    names.map(|name| (name, sample(&CATALOG.listed[name], 1))).collect()
}

fn sample(schema: &Value, number: u32) -> Value {
    let text = format!("e{number}");
    match schema["type"].as_str().unwrap() {
        "string" => schema["enum"].get(0).cloned().unwrap_or(json!(text)),
        "number" => json!(number),
        "boolean" => json!(true),
        _ => json!([text]),
    }
}

fn offered() -> Fields {
    let mut offered = schema::definition(true)["inputSchema"]["properties"].as_object().unwrap().clone();
    offered.shift_remove("action");
    offered
}

#[test]
fn an_argument_changes_the_call_or_is_refused() {
    for action in CATALOG.actions.keys().copied().filter(|action| *action != "importprofile") {
        let plain = meaning(plain_call(action)).unwrap_or_else(|error| panic!("{action}: {error}"));
        for (name, schema) in offered() {
            // These are on unless they are turned off.
            if matches!(&*name, "observe" | "stopOnError") {
                continue;
            }
            let mut call = plain_call(action);
            call[&name] = sample(&schema, 7);
            // A required choice has this value already.
            if call == plain_call(action) {
                continue;
            }
            assert_ne!(meaning(call).as_ref(), Ok(&plain), "{action} drops {name}");
        }
    }
}

#[test]
fn every_action_bears_fillers() {
    for action in CATALOG.actions.keys().copied() {
        for filler in [json!(null), json!(""), json!(false), json!([]), json!(0)] {
            let mut call = plain_call(action);
            for (name, schema) in offered() {
                // To `mouse`, 0 is a place.
                let fits = filler != 0 || (schema["type"] == "number" && action != "mouse");
                if fits && call.get(&name).is_none() {
                    call[&name] = filler.clone();
                }
            }
            read(call).map(drop).unwrap_or_else(|error| panic!("{action} with {filler}: {error}"));
        }
    }
}

#[test]
fn another_name_with_a_plain_meaning_is_obeyed() {
    for (given, meant) in [
        (json!({ "action": "close", "label": "a" }), json!({ "action": "close", "targetId": "a" })),
        (json!({ "action": "focus", "tabId": "t2" }), json!({ "action": "focus", "targetId": "t2" })),
        (json!({ "action": "snapshot", "depth": 0 }), json!({ "action": "snapshot" })),
        (
            json!({ "action": "drag", "startRef": 1, "endRef": 2, "position": "after", "offsetX": 0 }),
            json!({ "action": "drag", "startRef": 1, "endRef": 2, "position": "after" }),
        ),
        (json!({ "action": "find", "text": "a" }), json!({ "action": "find", "query": "a" })),
        (json!({ "action": "screenshot", "selector": "p" }), json!({ "action": "screenshot", "element": "p" })),
        (
            json!({ "action": "batch", "actions": [{ "action": "batch", "actions": [{ "action": "close" }] }] }),
            json!({ "action": "batch", "actions": [{ "kind": "batch", "actions": [{ "kind": "close" }] }] }),
        ),
    ] {
        assert_eq!(meaning(given).unwrap(), meaning(meant).unwrap());
    }
}

#[test]
fn arguments_that_contradict_are_refused() {
    for call in [
        json!({ "action": "click", "kind": "hover", "ref": "e1" }),
        json!({ "action": "act", "request": { "kind": "click", "ref": "e1" }, "ref": "e2" }),
        json!({ "action": "navigate", "url": "about:blank", "targetUrl": "https://example.com" }),
        json!({ "action": "close", "label": "a", "targetId": "t2" }),
        json!({ "action": "dialog", "promptText": "Ada" }),
        json!({ "action": "stop", "targetId": "t2" }),
    ] {
        assert!(read(call.clone()).is_err(), "{call}");
    }
}
