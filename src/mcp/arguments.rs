//! Puts the arguments, as models write them, into the form and under the names that the routes read.

use serde_json::Value;

use super::catalog::CATALOG;
use super::schema;
use crate::api::fields::{self, Fields};
use crate::api::{Failure, Locator, Operation, Result, openclaw};

/// Deeper than batches may nest.
const DEEPEST: usize = 8;

/// Each row has an action (blank for all), another name for one of its arguments, and the real name.
const ALIASES: &[(&str, &str, &str)] = &[
    ("", openclaw::TARGET_URL, "url"),
    ("", "snapshotFormat", "format"),
    ("", "tabId", "targetId"),
    ("find", "text", "query"),
    ("dialog", "text", "promptText"),
    ("screenshot", "selector", "element"),
    ("upload", "selector", "element"),
];

/// Gives the action's name, and the other arguments.
pub fn tidied(mut arguments: Fields) -> Result<(String, Fields)> {
    // The import has one answer, whatever comes with it.
    let operation = arguments
        .get("action")
        .and_then(fields::trimmed)
        .and_then(|name| Some(CATALOG.actions.get(&*name)?.route.operation));
    if operation == Some(Operation::ImportProfile) {
        arguments.retain(|name, _| name == "action");
    }
    decode(&mut arguments, openclaw::NESTED_REQUEST);
    match arguments.shift_remove(openclaw::NESTED_REQUEST).filter(|request| !fields::is_unused(request)) {
        Some(Value::Object(request)) => merge_request(&mut arguments, request)?,
        Some(_) => return Err(Failure::invalid("request must be an object with a kind")),
        None => {}
    }
    schema::check_names(&arguments)?;
    let action = arguments.shift_remove("action").as_ref().and_then(fields::trimmed).unwrap_or_default();
    let kind = arguments.get("kind").and_then(fields::trimmed).filter(|_| action == "act");
    tidy(kind.as_ref().unwrap_or(&action), &mut arguments, 0)?;
    Locator::quote_bare_words(&mut arguments);
    Ok((action, arguments))
}

/// The other arguments fill the gaps in `request`.
fn merge_request(arguments: &mut Fields, request: Fields) -> Result<()> {
    for (name, value) in request {
        match arguments.get(&name) {
            Some(outer) if value.is_null() || (is_off(&value) && !is_off(outer)) => {}
            Some(outer) if !is_off(outer) => fields::merge(arguments, &name, value)?,
            _ => drop(arguments.insert(name, value)),
        }
    }
    Ok(())
}

pub fn is_off(value: &Value) -> bool {
    fields::is_unused(value) || value.as_f64() == Some(0.0)
}

/// Drops unused arguments and resolves aliases, also in each step of a batch.
fn tidy(action: &str, arguments: &mut Fields, depth: usize) -> Result<()> {
    let meant = CATALOG.actions.get(action).map_or(&[][..], |entry| &entry.meant_when_off);
    arguments.retain(|name, value| {
        let is_meant = name == "observe" || meant.contains(name);
        is_meant || !schema::leaves_unused(name, value)
    });
    for (_, alias, name) in ALIASES.iter().filter(|entry| entry.0.is_empty() || entry.0 == action) {
        fields::rename(arguments, alias, name)?;
    }
    for name in CATALOG.listed.keys().map(String::as_str).filter(|name| CATALOG.type_of(name) == Some("array")) {
        // An option's value may be blank.
        if arguments.get(name).is_some_and(|value| !fields::is_unused(value) || (action, name) == ("select", "values"))
        {
            decode(arguments, name);
        }
    }
    let steps = arguments.get_mut("actions").and_then(Value::as_array_mut).into_iter().flatten();
    for step in steps.filter_map(Value::as_object_mut).filter(|_| depth < DEEPEST) {
        // A step may be written as a whole call of the tool.
        step.retain(|name, value| name != "action" || value != "act");
        fields::rename(step, "action", "kind")?;
        tidy(&step.get("kind").and_then(fields::trimmed).unwrap_or_default(), step, depth + 1)?;
    }
    Ok(())
}

/// Some models write a nested value as a string of JSON, and a list of one as its item.
fn decode(arguments: &mut Fields, name: &str) {
    let Some(value) = arguments.get_mut(name) else { return };
    let Some(text) = value.as_str().filter(|text| name != openclaw::NESTED_REQUEST || !text.trim().is_empty()) else {
        return;
    };
    let parsed = serde_json::from_str::<Value>(text).ok().filter(|it| it.is_array() || it.is_object());
    *value = parsed.unwrap_or_else(|| vec![value.take()].into());
}
