//! Replies as short text: JSON would spend tokens on keys, quotes and ids that a model has no use for.

use serde_json::{Value, json};

use super::advice::in_tool_words;
use super::fence::{CONTENT_BUDGET, start_of};
use crate::ops::observe::PAGE_HEADING;
use crate::snapshot::{ADDED_HEADING, LEFT_OUT, units};
use crate::text::quote::{abridged, inert, quoted};
use crate::wire::reply::{downloads, failed_steps, hold_up, items, remarks};

const LONGEST_URL: usize = 300;
const ADDED_LINES: usize = 4;
const LONGEST_LOG_TEXT: usize = 2000;

fn line(value: &Value) -> String {
    inert(&abridged(value.as_str().unwrap_or_default(), LONGEST_URL)).to_string()
}

/// The reply without what every reply has.
pub fn essentials(reply: &Value) -> String {
    let mut reply = reply.clone();
    if let Some(fields) = reply.as_object_mut() {
        fields.retain(|name, value| !matches!(&**name, "targetId") && !value.is_null() && *value != "");
    }
    reply.to_string()
}

pub fn tabs(reply: &Value, session: &str) -> String {
    let describe = |tab: &Value| {
        let place = tab.get("urlUnavailableReason").map_or_else(|| line(&tab["url"]), |why| format!("({})", line(why)));
        let mut text = format!("{} {} {place}", line(&tab["suggestedTargetId"]), quoted(&line(&tab["title"])));
        text.extend((tab["tabId"] == reply["current"]).then_some(" [current]"));
        text.extend(tab.get("session").filter(|owner| *owner != session).map(|_| " [another agent's]"));
        text
    };
    match items(&reply["tabs"]) {
        [] if reply.get("warning").is_some() => in_tool_words(reply["warning"].as_str().unwrap_or_default()),
        [] => "no tabs are open; navigate opens one".to_owned(),
        tabs => tabs.iter().map(describe).collect::<Vec<_>>().join("\n"),
    }
}

/// What an action or a navigation says besides its `changes`.
pub fn effect(reply: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(reply.get("suggestedTargetId").map(|handle| format!("opened tab {}", line(handle))));
    lines.extend(failed_steps(reply).map(|(number, error)| {
        format!("action {number} failed: {}", in_tool_words(error.as_str().unwrap_or_default()))
    }));
    if let Some(aborted) = reply.get("aborted") {
        let (after, skipped, reason) = (&aborted["afterAction"], &aborted["skipped"], line(&aborted["reason"]));
        lines.push(format!("the batch stopped after action {after} ({reason}); {skipped} were not run"));
    }
    lines.extend(hold_up(reply));
    let is_withheld = |line: &str| items(&reply["withheld"]).iter().any(|withheld| withheld == line);
    lines.extend(remarks(reply).into_iter().map(|line| if is_withheld(&line) { in_tool_words(&line) } else { line }));
    lines.extend(["result", "scroll"].iter().filter_map(|name| Some(format!("{name}: {}", reply.get(name)?))));
    lines.extend((reply["armed"] == true).then(|| "the files wait for the next file chooser".to_owned()));
    if reply.get("changes").is_none() {
        lines.extend(dialogs(reply));
        lines.extend(downloads(reply));
    }
    lines
}

fn dialogs(reply: &Value) -> impl Iterator<Item = String> {
    items(&reply["browserState"]["dialogs"]["pending"]).iter().map(|dialog| {
        let (kind, id, message) = (line(&dialog["type"]), line(&dialog["id"]), quoted(&line(&dialog["message"])));
        format!("{kind} dialog {id} waits to be accepted or dismissed: {message}")
    })
}

pub fn place(reply: &Value) -> String {
    format!("page at {}", line(&reply["url"]))
}

/// For a caller who said what it is looking for: no view of a new page but for its alerts, and little of a long
/// addition, which is the last section. No line of page text can start as these headings do.
pub fn in_short(changes: &str, has_navigated: bool) -> String {
    let lines: Vec<&str> = changes.lines().collect();
    let starts_bulk = |line: &&str| if has_navigated { line.starts_with(PAGE_HEADING) } else { *line == ADDED_HEADING };
    let (news, bulk) = lines.split_at(lines.iter().position(starts_bulk).map_or(lines.len(), |at| at + 1));
    if has_navigated {
        let alerts = bulk
            .iter()
            .filter(|line| line.starts_with("- alert") || line.ends_with("(alert)") || line.contains("[invalid]"));
        return news.iter().chain(alerts).copied().collect::<Vec<_>>().join("\n");
    }
    match bulk.len().checked_sub(ADDED_LINES) {
        Some(2..) => format!("{}\n(and more)", lines[..news.len() + ADDED_LINES].join("\n")),
        _ => changes.to_owned(),
    }
}

pub fn snapshot(reply: &Value) -> String {
    if reply["blockedByDialog"] == true {
        return dialogs(reply).collect::<Vec<_>>().join("\n");
    }
    let Some(text) = reply["snapshot"].as_str() else {
        let mut tree = entries_within_budget("nodes", items(&reply["nodes"]).iter(), usize::MAX, false);
        tree["truncated"] = (tree["truncated"] == true || reply["truncated"] == true).into();
        return tree.to_string();
    };
    match text.rsplit_once(&format!("\n{LEFT_OUT}")) {
        Some((shown, advice)) => format!("{shown}\n{LEFT_OUT}{}", in_tool_words(advice)),
        None => text.to_owned(),
    }
}

pub fn text(reply: &Value) -> String {
    let more = reply.get("nextOffset").map(|offset| format!("\n[truncated — go on with offset {offset}]"));
    format!("{}{}", reply["text"].as_str().unwrap_or_default(), more.unwrap_or_default())
}

/// The newest entries that fit, oldest first, as valid JSON.
pub fn log(reply: &Value, field: &str, limit: usize) -> String {
    let mut log = entries_within_budget(field, items(&reply[field]).iter().rev(), limit, true);
    for name in ["dropped", "cleared"] {
        if let Some(count) = reply.get(name) {
            log[name] = count.clone();
        }
    }
    log["truncated"] = (log["truncated"] == true || reply.get("dropped").is_some()).into();
    log.to_string()
}

fn entries_within_budget<'a>(
    field: &str,
    entries: impl ExactSizeIterator<Item = &'a Value>,
    limit: usize,
    is_reversed: bool,
) -> Value {
    let (total, mut used) = (entries.len(), 0);
    let fits = |entry: &Value| {
        used += units(&super::fence::defused(&entry.to_string())) + 1;
        used <= CONTENT_BUDGET
    };
    let mut kept: Vec<_> = entries.take(limit).map(with_short_texts).take_while(fits).collect();
    if is_reversed {
        kept.reverse();
    }
    json!({ "total": total, "returned": kept.len(), "truncated": kept.len() < total, field: kept })
}

/// So that one huge message cannot push out all the others.
fn with_short_texts(entry: &Value) -> Value {
    match entry {
        Value::String(text) if units(text) > LONGEST_LOG_TEXT => {
            format!("{}…", start_of(text, LONGEST_LOG_TEXT)).into()
        }
        Value::Object(fields) => fields.iter().map(|(name, value)| (name.clone(), with_short_texts(value))).collect(),
        other => other.clone(),
    }
}
