//! Replies as short text. JSON would spend tokens on keys, quotes and ids that a model has no use for.

pub mod logs;

use serde::Serialize;
use serde_json::{Value, json};

use super::advice::in_tool_words;
use super::fence::{CONTENT_BUDGET, sanitized, truncate_utf16};
use crate::api::fields::Fields;
use crate::api::reply::decode;
use crate::api::values::choice::word_for;
use crate::api::{
    Abort, ActReply, Change, Dialog, Effects, ListTabsReply, ReadTextReply, Result, SnapshotReply, TabInfo,
};
use crate::commands::action_text::Report;
use crate::snapshot::utf16_len;
use crate::text::quote::{abridged, inert, quoted};

const LONGEST_URL: usize = 300;
const ADDED_LINES: usize = 4;
const LONGEST_NODE_TEXT: usize = 2000;

pub fn line(text: &str) -> String {
    inert(&abridged(text, LONGEST_URL)).to_string()
}

/// A reply of any type, without its empty fields and without what the result says elsewhere.
pub fn essentials(json: &str) -> Result<String> {
    let mut fields: Fields = decode(json)?;
    fields.retain(|name, value| !matches!(&**name, "targetId" | "sessionNotice") && !value.is_null() && *value != "");
    Ok(Value::from(fields).to_string())
}

pub fn tabs(reply: &ListTabsReply, session: Option<&str>) -> String {
    let describe = |tab: &TabInfo| {
        let place =
            tab.url_unavailable_reason.as_ref().map_or_else(|| line(&tab.url), |why| format!("({})", line(why)));
        let mut text = format!("{} {} {place}", line(&tab.suggested_target_id), quoted(&line(&tab.title)));
        text.extend((reply.current.as_ref() == Some(&tab.tab_id)).then_some(" [current]"));
        text.extend(tab.session.as_deref().filter(|owner| Some(*owner) != session).map(|_| " [another agent's]"));
        text
    };
    match (&reply.tabs[..], &reply.failure) {
        ([], Some(failure)) => failure.explanation.worded(in_tool_words),
        ([], None) => "no tabs are open; navigate opens one".to_owned(),
        (tabs, _) => tabs.iter().map(describe).collect::<Vec<_>>().join("\n"),
    }
}

/// What an action or a navigation says besides its changes.
pub fn effects(report: Report<'_>) -> Vec<String> {
    let mut lines: Vec<_> =
        report.failed_steps(in_tool_words).map(|(number, why)| format!("action {number} failed: {why}")).collect();
    if let Some(Abort { after_action, skipped, reason, .. }) = report.aborted() {
        lines.push(format!(
            "the batch stopped after action {after_action} ({}); {skipped} were not run",
            word_for(reason)
        ));
    }
    lines.extend(report.effects.found.line().map(|found| format!("target: {found}")));
    lines.extend(report.hold_up());
    lines.extend(report.remarks(in_tool_words));
    if let Some(ActReply { result, scroll, selected, .. }) = report.action {
        lines.extend(selected.as_ref().map(|text| format!("selected: {}", quoted(text))));
        lines.extend(result.as_ref().map(|result| format!("result: {result}")));
        lines.extend(scroll.as_ref().map(|scroll| format!("scroll: {}", json!(scroll))));
    }
    if report.effects.change_list.is_none() {
        lines.extend(dialogs(report.effects));
        lines.extend(report.downloads());
    }
    lines
}

fn dialogs(effects: &Effects) -> impl Iterator<Item = String> {
    effects.pending_dialogs().iter().map(|Dialog { r#type, id, message, .. }| {
        format!("{} dialog {} waits to be accepted or dismissed: {}", line(r#type), line(id), quoted(&line(message)))
    })
}

pub fn place(url: &str) -> String {
    format!("page at {}", line(url))
}

/// For a caller who said what it is looking for: only the alerts of a new page, and only the start of a long addition.
pub fn in_short(changes: &[Change]) -> Vec<Change> {
    let shorten = |change: &Change| match change {
        Change::Overview { lines } => {
            Change::Overview { lines: lines.iter().filter(|line| line.is_alert).cloned().collect() }
        }
        Change::Added { lines } if lines.len() > ADDED_LINES + 1 => {
            Change::Added { lines: lines[..ADDED_LINES].iter().cloned().chain(["(and more)".to_owned()]).collect() }
        }
        other => other.clone(),
    };
    changes.iter().map(shorten).collect()
}

pub fn snapshot(reply: &SnapshotReply) -> String {
    if reply.blocked_by_dialog {
        return dialogs(&reply.dialog_effects()).collect::<Vec<_>>().join("\n");
    }
    match (&reply.snapshot, &reply.left_out, reply.next_offset) {
        (Some(text), Some(left_out), Some(offset)) => {
            let advice = left_out.advice(offset, ["offset", "maxChars"]);
            text.lines().take(left_out.after_lines).chain(["", &advice]).collect::<Vec<_>>().join("\n")
        }
        (Some(text), ..) => text.clone(),
        (None, ..) => {
            let nodes = reply.nodes.as_deref().unwrap_or_default();
            let kept = within_budget(nodes.iter());
            let truncated = reply.truncated || kept.len() < nodes.len();
            json!({ "total": nodes.len(), "returned": kept.len(), "truncated": truncated, "nodes": kept }).to_string()
        }
    }
}

pub fn text(reply: &ReadTextReply) -> String {
    let more = reply.next_offset.map(|offset| format!("\n[truncated — go on with offset {offset}]"));
    format!("{}{}", reply.text, more.unwrap_or_default())
}

fn within_budget(entries: impl Iterator<Item = impl Serialize>) -> Vec<Value> {
    let mut used = 0;
    let fits = |entry: &Value| {
        used += utf16_len(&sanitized(&entry.to_string())) + 1;
        used <= CONTENT_BUDGET
    };
    entries.map(|entry| with_short_texts(json!(entry))).take_while(fits).collect()
}

/// So that one huge node cannot push out all the others.
fn with_short_texts(entry: Value) -> Value {
    match entry {
        Value::String(text) if utf16_len(&text) > LONGEST_NODE_TEXT => {
            format!("{}…", truncate_utf16(&text, LONGEST_NODE_TEXT)).into()
        }
        Value::Object(fields) => fields.into_iter().map(|(name, value)| (name, with_short_texts(value))).collect(),
        other => other,
    }
}
