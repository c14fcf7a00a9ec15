//! Turns a failure into a tool error that says what to do next.

use serde_json::Value;

use super::result::ToolResult;
use crate::error::CONTROL_DISABLED;
use crate::wire::Failure;
use crate::wire::reply::is_held_up;

/// The daemon's remedies name commands and flags. A caller of the tool has actions and arguments.
const TOOL_WORDS: &[(&str, &str)] = &[
    ("`tabhand dialog --accept` or `--dismiss`", "action dialog"),
    ("`tabhand open URL`", "action open"),
    ("`tabhand tabs`", "action tabs"),
    ("`tabhand stop`", "action stop"),
    ("`tabhand doctor`", "action doctor"),
    ("`tabhand reload --resend`", "action reload with resend: true"),
    ("--offset", "offset"),
    ("--max-chars", "maxChars"),
    ("--timeout-ms", "timeoutMs"),
];

pub fn in_tool_words(text: &str) -> String {
    TOOL_WORDS.iter().fold(text.to_owned(), |text, (command, action)| text.replace(command, action))
}

/// Such a failure is sent with the snapshot, which spares the caller the call. One with a `reason` needs another step first.
pub fn calls_for_a_snapshot(failure: &Failure) -> bool {
    failure.body["reason"].is_null()
        && ["take a new snapshot", "so far can be read"].iter().any(|remedy| failure.message().contains(remedy))
}

/// For arguments that were refused before anything ran.
pub fn refusal(failure: &Failure) -> ToolResult {
    let mut result = failed(failure);
    let message = in_tool_words(failure.message());
    let stop = if message.ends_with('?') { "" } else { "." };
    result.say(&format!("{message}{stop} Nothing was done; correct the call."));
    result
}

/// The daemon's message may quote the page, as in what covers an element. `page` is a fresh view of it.
pub fn failure(failure: &Failure, page: Option<&str>) -> ToolResult {
    let mut result = failed(failure);
    let message = in_tool_words(failure.message());
    result.quote("error", "", &page.map_or(message.clone(), |page| format!("{message}\nThe page now:\n{page}")));
    result.say(if page.is_some() { "Go on with these refs." } else { next_step(failure) });
    result
}

/// For a reply that says that some of the work was not done.
pub fn after_shortfall(reply: &Value) -> &'static str {
    match (is_held_up(reply), reply.get("interrupted")) {
        (true, None) => "Use action dialog, then try again.",
        (true, Some(_)) => "Use action dialog, then send the rest; don't repeat the actions that were done.",
        (false, _) => "The other actions up to there were done; don't repeat them.",
    }
}

fn failed(failure: &Failure) -> ToolResult {
    let mut result = ToolResult::default();
    result.is_error = true;
    result.details.insert("status".into(), failure.status.into());
    result
        .details
        .extend(["code", "reason"].iter().filter_map(|&key| Some((key.into(), failure.body.get(key)?.clone()))));
    result
}

fn next_step(failure: &Failure) -> &'static str {
    match (failure.status, failure.body["reason"].as_str().or(failure.code())) {
        (_, Some("navigation_blocked")) => {
            "Don't retry or go round it: only the user may allow this address. Ask them."
        }
        (_, Some(CONTROL_DISABLED)) => "Only the user may turn it on. Ask them.",
        (_, Some("dialog_open")) => "Use action dialog, then try again.",
        (_, Some("person_has_control")) => "Wait until the person hands the tab back, or ask them to.",
        (_, Some("ACT_OPERATION_FAILED")) => "A retry helps only if the page changes; find shows an element's state.",
        (403 | 501, _) => "A retry cannot help. Do it another way, or tell the user.",
        (400..=499, _) => "The same call will fail again until that is dealt with.",
        (502..=504, _) => "Look at the page before a retry: the call may have taken effect.",
        _ => "A retry may help if the page or the network was only slow.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::Error;

    #[test]
    fn a_tab_that_a_person_holds_calls_for_waiting() {
        let held = Error::PersonHasControl { midway: false }.into();
        assert!(!calls_for_a_snapshot(&held) && next_step(&held).starts_with("Wait until"));
        assert!(calls_for_a_snapshot(&Error::DocumentGone.into()));
    }
}
