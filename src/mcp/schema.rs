//! The tool's definition. Hosts send it to the model with every turn, so each word counts.

use serde_json::{Value, json};

use super::actions;
use crate::api::fields;
use crate::error::{Error, Result};
use crate::ops::Fields;
use crate::text::spelling::nearest;

pub const TOOL_NAME: &str = "browser";

/// Lines that mention `fn` are left out while scripts are turned off.
const DESCRIPTION: &str = include_str!("description.txt");

const STRINGS: &str = "url ref text query key targetId label kind selector element frame startRef endRef textGone fn \
                       path inputRef promptText dialogId level filter device timezoneId locale profile node session";
const NUMBERS: &str = "x y deltaX deltaY offsetX offsetY amount width height timeMs delayMs timeoutMs depth limit offset \
                       maxChars";
const BOOLEANS: &str = "observe submit slowly doubleClick stopOnError accept diff interactive compact urls labels \
                        markdown fullPage clear resend";
const STRING_LISTS: &str = "values modifiers paths";
const CHOICES: &[(&str, &str)] = &[
    ("mode", "efficient"),
    ("snapshotFormat", "ai aria"),
    ("direction", "up down left right top bottom"),
    ("position", "before after"),
    ("event", "move down up wheel"),
    ("button", "left right middle"),
    ("loadState", "domcontentloaded load networkidle"),
    ("type", "png jpeg"),
    ("colorScheme", "dark light no-preference none"),
];
/// Arguments that work without being offered: OpenClaw's spellings, and what few callers need.
const UNLISTED: &str = "tabId targetUrl request refs format target waitUntil startSelector endSelector deep browser \
                        systemProfile into domains";

pub fn definition(allows_scripts: bool) -> Value {
    let lines = DESCRIPTION.lines().filter(|line| allows_scripts || !line.contains(" fn"));
    json!({
        "name": TOOL_NAME,
        "description": lines.collect::<Vec<_>>().join("\n"),
        "inputSchema": { "type": "object", "properties": properties(allows_scripts), "required": ["action"] },
        "annotations": { "openWorldHint": true },
    })
}

/// A route may take more than the tool is to offer.
pub fn check_names(arguments: &Fields) -> Result<()> {
    let offered = properties(true);
    let known: Vec<_> = offered.keys().map(String::as_str).chain(UNLISTED.split(' ')).collect();
    match arguments.iter().find(|(name, value)| !known.contains(&name.as_str()) && !fields::is_unused(value)) {
        Some((name, _)) => {
            let name = format!("{name:.60}");
            let guess = nearest(&name, &known).map(|known| format!("did you mean {known}?"));
            let remedy = guess.unwrap_or_else(|| "the tool's schema lists them".to_owned());
            Err(Error::Invalid(format!("there is no argument {name}; {remedy}")))
        }
        None => Ok(()),
    }
}

/// Whether this is how a model that fills in every argument leaves one unused.
pub fn leaves_unused(name: &str, value: &Value) -> bool {
    let is_among = |names: &str| names.split(' ').any(|listed| listed == name);
    // As a text to type, `false` is that word.
    let is_off = *value == false && name != "text" && [BOOLEANS, NUMBERS, STRINGS].into_iter().any(is_among);
    is_off || (value.as_f64() == Some(0.0) && is_among(NUMBERS))
}

fn properties(allows_scripts: bool) -> Fields {
    let choice = |values: Vec<&str>| json!({ "type": "string", "enum": values });
    let list_of = |items: Value| json!({ "type": "array", "items": items });
    let text = json!({ "type": "string" });
    let is_offered = |name: &&str| allows_scripts || !matches!(*name, "evaluate" | "fn");

    let mut properties = Fields::new();
    properties.insert("action".into(), choice(actions::names().filter(is_offered).collect()));
    let by_type = [
        (STRINGS, text.clone()),
        (NUMBERS, json!({ "type": "number" })),
        (BOOLEANS, json!({ "type": "boolean" })),
        (STRING_LISTS, list_of(text.clone())),
        ("fields", list_of(json!({ "type": "object", "properties": { "ref": text, "value": text } }))),
        ("actions", list_of(json!({ "type": "object", "properties": { "kind": text }, "additionalProperties": true }))),
    ];
    for (names, schema) in by_type {
        properties.extend(names.split(' ').filter(is_offered).map(|name| (name.to_owned(), schema.clone())));
    }
    properties.extend(CHOICES.iter().map(|(name, values)| ((*name).to_owned(), choice(values.split(' ').collect()))));
    properties
}
