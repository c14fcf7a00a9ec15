//! Says what an action or a navigation led to.

use serde_json::Value;

use super::output::inline;
use super::{Invocation, Output, Printed};
use crate::ops::act::{Act, Action};
use crate::wire::reply::{downloads, failed_steps, items, remarks};

impl Invocation {
    pub fn act(&self, action: Action, success: impl Into<String>) -> Printed {
        let reply = self.perform(action)?;
        Ok(report(reply, success.into()))
    }

    pub fn perform(&self, action: Action) -> Result<Value, crate::wire::Failure> {
        self.send(&Act::from(action))
    }
}

/// `success` is said only if nothing cut the work short.
pub fn report(reply: Value, success: String) -> Output {
    let failure = failure(&reply);
    let verdict = || blocking_dialogs(&reply).or_else(|| abort(&reply["aborted"])).unwrap_or(success);
    let mut lines: Vec<_> = failure.is_none().then(verdict).into_iter().chain(remarks(&reply)).collect();
    match reply["changes"].as_str() {
        Some(changes) => lines.push(changes.to_owned()),
        None => lines.extend(downloads(&reply)),
    }
    Output { failure, ..Output::new(reply, lines.join("\n")) }
}

pub fn blocking_dialogs(reply: &Value) -> Option<String> {
    if reply["blockedByDialog"] != true {
        return None;
    }
    let pending = items(&reply["browserState"]["dialogs"]["pending"]).iter().map(|dialog| {
        format!("blocked by dialog {}, {}: {}\n", inline(&dialog["id"]), inline(&dialog["type"]), dialog["message"])
    });
    Some(format!("{}answer it with `tabhand dialog --accept` or `--dismiss`", pending.collect::<String>()))
}

fn failure(reply: &Value) -> Option<String> {
    let failed: Vec<_> =
        failed_steps(reply).map(|(number, error)| format!("action {number}: {}", inline(error))).collect();
    (!failed.is_empty()).then(|| format!("batch failed: {}", failed.join("; ")))
}

fn abort(aborted: &Value) -> Option<String> {
    let cause = match aborted["reason"].as_str()? {
        "closed" => "the page closed".to_owned(),
        _ => format!("the page navigated to {}", inline(&aborted["url"])),
    };
    Some(format!(
        "batch stopped after action {}: {cause}; {} action(s) skipped",
        aborted["afterAction"], aborted["skipped"]
    ))
}

/// " on URL", if the reply may show one.
pub fn place(reply: &Value) -> String {
    reply.get("url").map(|url| format!(" on {}", inline(url))).unwrap_or_default()
}
