//! The tool's actions, and the operations that their arguments make.

use serde::Deserialize;

use super::arguments;
use super::fence::CONTENT_BUDGET;
use crate::api::fields::{self, Count};
use crate::error::{Error, Result};
use crate::ops::Method::{self, Get, Post};
use crate::ops::{self, Call, Fields};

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
    /// Without profile, session and node. Only `emulate` makes more than one.
    pub calls: Vec<Call>,
    pub tab: Option<String>,
    pub observes: bool,
    /// What to look for after an action or a navigation.
    pub query: Option<String>,
    /// The most entries of a log.
    pub limit: Option<usize>,
    arguments: Fields,
}

/// The arguments that the tool obeys itself, for the actions whose routes lack them.
#[derive(Deserialize)]
struct Extras {
    observe: Option<bool>,
    query: Option<String>,
    #[serde(default)]
    limit: Count,
}

impl Request {
    pub fn read(given: Fields, efficient_snapshots: bool) -> Result<Self> {
        let (named, mut arguments) = arguments::tidied(given)?;
        let is_kind = KINDS.split(' ').any(|kind| kind == named);
        if is_kind {
            fields::merge(&mut arguments, "kind", named.as_str().into())
                .map_err(|_| Error::Invalid("action and kind differ; leave kind out".into()))?;
        }
        let listed = if is_kind { "act" } else { &named };
        let Some(&(_, method, path, shape)) = ACTIONS.iter().find(|known| known.0 == listed) else {
            return Err(Error::Invalid(format!("action must be one of: {}", names().collect::<Vec<_>>().join(", "))));
        };
        let action = if listed == "act" { text(&arguments, "kind").unwrap_or_default() } else { named };
        fields::check_shared(&mut arguments)?;
        check(&action, &arguments)?;

        let has_effect = matches!(shape, Shape::Effect | Shape::Arrival);
        let extra_names: &[&str] = match shape {
            Shape::Log(_) => &["limit"],
            _ if has_effect && action != "close" => &["observe", "query"],
            _ => &[],
        };
        let extras = extra_names.iter().filter_map(|name| arguments.shift_remove_entry(*name));
        let Extras { observe, query, limit } = fields::parse(extras.collect())?;
        let observes = has_effect && observe.unwrap_or(action != "close");
        if observes && action != "focus" {
            arguments.insert("observe".into(), true.into());
        }
        add_defaults(&action, &mut arguments, efficient_snapshots)?;
        let mut calls = match shape {
            Shape::Emulated => emulations(arguments.clone())?,
            _ => vec![ops::typed_call(method, path, arguments.clone())?],
        };
        let tab = calls.first_mut().and_then(|call| text(call.own_fields(), "targetId"));
        let limit = limit.0.filter(|most| *most > 0).map(|most| most as usize);
        Ok(Self { action, shape, calls, tab, observes, query, limit, arguments })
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

/// Refuses what the route would take and then do something else with, or would refuse with less to go on.
fn check(action: &str, arguments: &Fields) -> Result<()> {
    let is_given = |name| arguments.get(name).is_some_and(|value| !fields::is_unused(value));
    let complaint = match action {
        "press" if is_given("ref") => "press takes no ref: the key goes where the focus is, so click or type first",
        "open" if is_given("targetId") => "open makes a new tab and takes no targetId; navigate uses that one",
        "stop" if is_given("targetId") => "stop ends the browser and takes no targetId; close ends one tab",
        "find" if !is_given("query") => "query is required: the words to look for",
        "dialog" if is_given("promptText") && !is_given("accept") => "promptText needs accept: true",
        _ => return Ok(()),
    };
    Err(Error::Invalid(complaint.into()))
}

fn add_defaults(action: &str, arguments: &mut Fields, efficient_snapshots: bool) -> Result<()> {
    let default = match action {
        "snapshot" if efficient_snapshots && text(arguments, "format").is_none() => Some(("mode", "efficient".into())),
        "open" => Some(("waitUntil", "load".into())),
        "dialog" => Some(("accept", false.into())),
        _ => None,
    };
    if let Some((name, value)) = default.filter(|(name, _)| arguments.get(*name).is_none_or(fields::is_unused)) {
        arguments.insert(name.into(), value);
    }
    if matches!(action, "find" | "snapshot" | "text") && text(arguments, "format").as_deref() != Some("aria") {
        keep_within_budget(arguments)?;
    }
    Ok(())
}

/// The route cuts between lines, and says how to go on.
fn keep_within_budget(arguments: &mut Fields) -> Result<()> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Asked {
        max_chars: Option<usize>,
    }
    let Asked { max_chars } = fields::parse(arguments.shift_remove_entry("maxChars").into_iter().collect())?;
    let is_short = text(arguments, "mode").or(text(arguments, "query")).is_some();
    let most = match max_chars {
        Some(asked @ 1..=CONTENT_BUDGET) => Some(asked),
        None if is_short => None,
        _ => Some(CONTENT_BUDGET),
    };
    arguments.insert("maxChars".into(), most.into());
    Ok(())
}

fn emulations(mut arguments: Fields) -> Result<Vec<Call>> {
    /// What is left once the settings are taken out.
    #[derive(Deserialize)]
    struct Nothing {}
    fields::take_handles(&mut arguments, false)?;
    let settings =
        EMULATIONS.map(|(argument, ..)| arguments.shift_remove(argument).filter(|it| !fields::is_unused(it)));
    fields::parse_beside::<Nothing>(arguments.clone(), &[&EMULATIONS.map(|it| it.0)[..], fields::SHARED].concat())?;
    let calls = EMULATIONS.iter().zip(settings).filter_map(|((_, route, field), value)| {
        let mut fields = arguments.clone();
        fields.insert((*field).to_owned(), value?);
        Some(ops::typed_call(Post, &format!("/set/{route}"), fields))
    });
    let calls = calls.collect::<Result<Vec<_>>>()?;
    let nothing = || Error::Invalid("emulate needs one of device, colorScheme, timezoneId and locale".into());
    (!calls.is_empty()).then_some(calls).ok_or_else(nothing)
}

#[cfg(test)]
mod tests;
