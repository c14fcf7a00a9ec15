//! Says what an action or a navigation led to.

use serde_json::Value;

use super::output::inline;
use super::{Invocation, Output, Printed};
use crate::ops::act::{Act, Action};
use crate::wire::reply::{downloads, failed_steps, hold_up, is_held_up, items, remarks};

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
    let failure = shortfall(&reply);
    let verdict = blocking_dialogs(&reply).or(failure.is_none().then_some(success));
    let mut lines: Vec<_> = verdict.into_iter().chain(remarks(&reply)).collect();
    match reply["changes"].as_str() {
        Some(changes) => lines.push(changes.to_owned()),
        None => lines.extend(downloads(&reply)),
    }
    Output { failure, ..Output::new(reply, lines.join("\n")) }
}

/// The dialogs that the work led to. Those that kept it from being done are in its `shortfall`.
pub fn blocking_dialogs(reply: &Value) -> Option<String> {
    (reply["blockedByDialog"] == true && !is_held_up(reply)).then(|| dialogs(reply))
}

fn dialogs(reply: &Value) -> String {
    let pending = items(&reply["browserState"]["dialogs"]["pending"]).iter().map(|dialog| {
        format!("blocked by dialog {}, {}: {}\n", inline(&dialog["id"]), inline(&dialog["type"]), dialog["message"])
    });
    format!("{}answer it with `tabhand dialog --accept` or `--dismiss`", pending.collect::<String>())
}

/// What the reply says was not done.
pub fn shortfall(reply: &Value) -> Option<String> {
    let failed: Vec<_> =
        failed_steps(reply).map(|(number, error)| format!("action {number}: {}", inline(error))).collect();
    let failed = (!failed.is_empty()).then(|| format!("batch failed: {}", failed.join("; ")));
    let held_up = hold_up(reply).map(|how_much| format!("{how_much}\n{}", dialogs(reply)));
    [failed, abort(&reply["aborted"]), held_up].into_iter().flatten().reduce(|first, next| format!("{first}\n{next}"))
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
