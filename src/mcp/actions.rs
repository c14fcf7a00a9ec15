//! The tool's actions, and the operations that their arguments make.

use serde_json::Value;

use super::fence::CONTENT_BUDGET;
use super::schema;
use crate::error::{Error, Result};
use crate::ops::Method::{Get, Post};
use crate::ops::{self, Call, Fields, Method, fields};

/// How an action's reply is shown.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// JSON in which no page has a say.
    Own,
    /// JSON in which a page has.
    Foreign,
    Tabs,
    /// What it led to on the page.
    Effect,
    /// As `Effect`, on a page that the caller has not seen.
    Arrival,
    Snapshot,
    Text,
    /// The entries in this field.
    Log(&'static str),
    Image,
    Annotations,
    File,
    Emulated,
}

const ACTIONS: &[(&str, Method, &str, Shape)] = &[
    ("navigate", Post, "/navigate", Shape::Arrival),
    ("open", Post, "/tabs/open", Shape::Arrival),
    ("back", Post, "/back", Shape::Arrival),
    ("forward", Post, "/forward", Shape::Arrival),
    ("reload", Post, "/reload", Shape::Arrival),
    ("tabs", Get, "/tabs", Shape::Tabs),
    ("focus", Post, "/tabs/focus", Shape::Arrival),
    ("find", Get, "/snapshot", Shape::Snapshot),
    ("snapshot", Get, "/snapshot", Shape::Snapshot),
    ("text", Get, "/text", Shape::Text),
    ("get", Get, "/get", Shape::Foreign),
    ("screenshot", Post, "/screenshot", Shape::Image),
    ("act", Post, "/act", Shape::Effect),
    ("dialog", Post, "/hooks/dialog", Shape::Effect),
    ("upload", Post, "/hooks/file-chooser", Shape::Effect),
    ("download", Post, "/download", Shape::Foreign),
    ("waitfordownload", Post, "/wait/download", Shape::Foreign),
    ("pdf", Post, "/pdf", Shape::File),
    ("console", Get, "/console", Shape::Log("messages")),
    ("errors", Get, "/errors", Shape::Log("errors")),
    ("requests", Get, "/requests", Shape::Log("requests")),
    ("emulate", Post, "/set", Shape::Emulated),
    ("annotations", Get, "/annotations", Shape::Annotations),
    ("status", Get, "/", Shape::Own),
    ("start", Post, "/start", Shape::Own),
    ("stop", Post, "/stop", Shape::Own),
    ("doctor", Get, "/doctor", Shape::Own),
    ("profiles", Get, "/profiles", Shape::Own),
    ("importprofile", Post, "/profiles/import", Shape::Own),
];

/// Each kind of `act` is an action too, which spares the caller a level.
const KINDS: &str = "click type fill select press hover scroll scrollIntoView drag clickCoords mouse insertText wait \
                     resize batch evaluate close";

/// The argument, its route under `/set`, and its name there. In the order in which they are applied.
const EMULATIONS: [(&str, &str, &str); 4] = [
    ("device", "device", "name"),
    ("colorScheme", "media", "colorScheme"),
    ("timezoneId", "timezone", "timezoneId"),
    ("locale", "locale", "locale"),
];

pub fn names() -> impl Iterator<Item = &'static str> {
    ACTIONS.iter().map(|action| action.0).chain(KINDS.split(' '))
}

/// One call of the tool, understood.
pub struct Request {
    /// For `act`, the kind.
    pub action: String,
    pub shape: Shape,
    /// Without tab, profile, session and node. Only `emulate` makes more than one.
    pub calls: Vec<Call>,
    pub observes: bool,
    arguments: Fields,
}

impl Request {
    pub fn read(arguments: Fields, efficient_snapshots: bool) -> Result<Self> {
        let mut arguments = flattened(arguments)?;
        let mut action = text(&arguments, "action").unwrap_or_default();
        if KINDS.split(' ').any(|kind| kind == action) {
            arguments.insert("kind".into(), std::mem::replace(&mut action, "act".into()).into());
        }
        let Some(&(_, method, path, shape)) = ACTIONS.iter().find(|known| known.0 == action) else {
            return Err(Error::Invalid(format!("action must be one of: {}", names().collect::<Vec<_>>().join(", "))));
        };
        complete(&action, &mut arguments, efficient_snapshots)?;
        if action == "act" {
            action = text(&arguments, "kind").unwrap_or_default();
        }
        let observes = matches!(shape, Shape::Effect | Shape::Arrival)
            && arguments.get("observe").and_then(fields::boolean).unwrap_or(action != "close");
        arguments.insert("observe".into(), observes.into());
        let calls = match shape {
            Shape::Emulated => emulations(&arguments)?,
            _ => vec![ops::typed_call(method, path, arguments.clone())?],
        };
        Ok(Self { action, shape, calls, observes, arguments })
    }

    pub fn text(&self, name: &str) -> Option<String> {
        text(&self.arguments, name)
    }

    pub fn emulated(&self) -> Vec<&'static str> {
        EMULATIONS.iter().map(|emulation| emulation.0).filter(|name| self.text(name).is_some()).collect()
    }

    /// Whether later calls must wait for it. One that only waits may depend on them.
    pub fn holds_its_turn(&self) -> bool {
        !matches!(&*self.action, "wait" | "waitfordownload")
    }
}

fn text(arguments: &Fields, name: &str) -> Option<String> {
    arguments.get(name).and_then(fields::trimmed)
}

/// Merges `request` into the rest, and refuses a name that would be ignored although the caller meant something by it.
fn flattened(mut arguments: Fields) -> Result<Fields> {
    arguments.retain(|_, value| !value.is_null());
    // Some models write a nested value as a string of JSON.
    for name in ["request", "fields", "actions", "values", "paths", "modifiers"] {
        if let Some(value @ Value::String(_)) = arguments.get_mut(name) {
            let parsed = serde_json::from_str::<Value>(value.as_str().unwrap_or_default()).ok();
            *value = parsed.filter(|it| it.is_array() || it.is_object()).unwrap_or_else(|| vec![value.take()].into());
        }
    }
    match arguments.remove("request") {
        Some(Value::Object(request)) => arguments.extend(request.into_iter().filter(|(_, value)| !value.is_null())),
        Some(_) => return Err(Error::Invalid("request must be an object with a kind".into())),
        None => {}
    }
    match arguments.keys().find(|name| !schema::is_argument(name)) {
        Some(name) => Err(Error::Invalid(format!("there is no argument {name:.60}; the tool's schema lists them"))),
        None => Ok(arguments),
    }
}

/// Gives arguments the names that the routes use, and adds the tool's own defaults.
fn complete(action: &str, arguments: &mut Fields, efficient_snapshots: bool) -> Result<()> {
    for (alias, name) in [("targetUrl", "url"), ("snapshotFormat", "format")] {
        if let Some(value) = text(arguments, alias) {
            arguments.insert(name.into(), value.into());
        }
    }
    let steps = arguments.get_mut("actions").and_then(Value::as_array_mut).into_iter().flatten();
    for step in steps.filter_map(Value::as_object_mut).filter(|step| !step.contains_key("kind")) {
        let kind = step.remove("action");
        step.extend(kind.map(|kind| ("kind".to_owned(), kind)));
    }
    if text(arguments, "kind").as_deref() == Some("press") && text(arguments, "ref").is_some() {
        return Err(Error::Invalid(
            "press takes no ref: the key goes where the focus is, so click or type first".into(),
        ));
    }
    let is_given = |name| text(arguments, name).is_some();
    let default = match action {
        "find" if !is_given("query") => Some(("query", text(arguments, "text").ok_or_else(no_query)?.into())),
        "snapshot" if efficient_snapshots && !is_given("format") => Some(("mode", "efficient".into())),
        "open" => Some(("waitUntil", "load".into())),
        "dialog" => Some(("accept", false.into())),
        _ => None,
    };
    let is_short = is_given("mode") || is_given("query") || matches!(default, Some(("mode" | "query", _)));
    if let Some((name, value)) = default {
        arguments.entry(name).or_insert(value);
    }
    // The route cuts between lines, and says how to go on.
    let asked = arguments.get("maxChars").and_then(fields::trimmed).and_then(|most| most.parse::<f64>().ok());
    if asked.map_or(!is_short, |most| !(1.0..=CONTENT_BUDGET as f64).contains(&most)) {
        arguments.insert("maxChars".into(), CONTENT_BUDGET.into());
    }
    Ok(())
}

fn no_query() -> Error {
    Error::Invalid("query is required: the words to look for".into())
}

fn emulations(arguments: &Fields) -> Result<Vec<Call>> {
    let calls = EMULATIONS.iter().filter_map(|(argument, route, field)| {
        let fields = Fields::from_iter([((*field).to_owned(), text(arguments, argument)?.into())]);
        Some(ops::typed_call(Post, &format!("/set/{route}"), fields))
    });
    let calls = calls.collect::<Result<Vec<_>>>()?;
    let nothing = || Error::Invalid("emulate needs one of device, colorScheme, timezoneId and locale".into());
    (!calls.is_empty()).then_some(calls).ok_or_else(nothing)
}
