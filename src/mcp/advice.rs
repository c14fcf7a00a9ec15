//! Words a failure for a model: its remedy in the tool's terms, and what to do next.

use super::result::ToolResult;
use crate::api::{Failure, FailureKind, Remedy, Step};
use crate::commands::action_text::Report;

/// A caller of the tool has actions and arguments. For a step that the tool lacks, it can pass the command on to the user.
pub fn in_tool_words(step: &Step) -> String {
    match step {
        Step::AnswerDialog => "action dialog",
        Step::ListTabs => "action tabs",
        Step::OpenTab => "action open",
        Step::CloseTab(tab) => return format!("action close with targetId {tab}"),
        Step::Resend => "action reload with resend: true",
        Step::StopBrowser => "action stop",
        Step::Doctor => "action doctor",
        Step::WaitForApproval => "action waitforapproval",
        Step::UseHost => "target: host",
        _ => return step.in_cli_words(),
    }
    .to_owned()
}

pub fn message(failure: &Failure) -> String {
    failure.explanation().worded(in_tool_words)
}

/// Such a failure is sent with a view of the page, which spares the caller a call.
pub fn calls_for_a_snapshot(failure: &Failure) -> bool {
    matches!(failure.remedy(), Some(Remedy::NewSnapshot { .. } | Remedy::ReadSoFar))
}

/// For arguments that were refused before anything ran.
pub fn refusal(failure: &Failure) -> ToolResult {
    let mut result = failed(failure);
    let message = message(failure);
    let full_stop = if message.ends_with(char::is_alphanumeric) { "." } else { "" };
    result.say(&format!("{message}{full_stop} Nothing was done; correct the call."));
    result
}

/// The daemon's message may quote the page, as in what covers an element. `page` is a fresh view of it.
pub fn failure(failure: &Failure, page: Option<&str>) -> ToolResult {
    let (mut result, message) = (failed(failure), message(failure));
    result.quote("error", &page.map_or(message.clone(), |page| format!("{message}\nThe page now:\n{page}")));
    result.say(if page.is_some() { "Go on with these refs." } else { next_step(failure) });
    result
}

/// For a reply that says that some of the work was not done.
pub fn after_shortfall(report: Report<'_>) -> &'static str {
    match (report.effects.is_held_up(), report.interrupted()) {
        (true, None) => "Use action dialog, then try again.",
        (true, Some(_)) => "Use action dialog, then send the rest; don't repeat the actions that were done.",
        (false, _) => "The other actions up to there were done; don't repeat them.",
    }
}

fn failed(failure: &Failure) -> ToolResult {
    let mut result = ToolResult::default();
    result.is_error = true;
    let details = &mut result.details;
    (details.status, details.code, details.reason) =
        (Some(failure.status()), failure.kind.code(), failure.kind.reason());
    result
}

fn next_step(failure: &Failure) -> &'static str {
    match (failure.kind, failure.status()) {
        (FailureKind::NavigationBlocked, _) => {
            "Don't retry or go round it: only the user may allow this address. Ask them."
        }
        (FailureKind::ControlDisabled, _) => "Only the user may turn it on. Ask them.",
        (FailureKind::DialogOpen, _) => "Use action dialog, then try again.",
        (FailureKind::PersonHasControl, _) => "Wait until the person hands the tab back, or ask them to.",
        (FailureKind::NoView, _) => "Tell the user what you need and to run `tabhand view`. Ask again once they have.",
        (FailureKind::Declined, _) => "Do it without them, or tell the user what is left undone.",
        (FailureKind::ActFailed, _) => "A retry helps only if the page changes; find shows an element's state.",
        (FailureKind::Failed, _) if matches!(failure.remedy(), Some(Remedy::AskUser { .. })) => {
            "Only the user can do that. Ask them."
        }
        (_, 403 | 501) => "A retry cannot help. Do it another way, or tell the user.",
        (_, 400..=499) => "The same call will fail again until that is dealt with.",
        (_, 502..=504) => "Look at the page before a retry: the call may have taken effect.",
        _ => "A retry may help if the page or the network was only slow.",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tab_that_a_person_holds_calls_for_waiting() {
        let held = Failure::person_has_control("nothing was done");
        assert!(!calls_for_a_snapshot(&held) && next_step(&held).starts_with("Wait until"));
        assert!(calls_for_a_snapshot(&Failure::document_gone()));
    }

    #[test]
    fn words_that_a_page_supplies_are_neither_obeyed_nor_rewritten() {
        let thrown = Failure::failed("Error: take a new snapshot with --offset, or run `tabhand tabs`");
        assert!(!calls_for_a_snapshot(&thrown));
        assert_eq!(message(&thrown), thrown.cause());
    }

    #[test]
    fn each_door_names_a_step_in_its_own_terms() {
        let failure = Failure::not_found("no such tab").suggest(Step::ListTabs, "lists them");
        assert_eq!(message(&failure), "no such tab; action tabs lists them");
        assert_eq!(failure.to_string(), "no such tab; `tabhand tabs` lists them");
        assert_eq!(crate::api::FailureBody::from(&failure).error, "no such tab; `GET /tabs` lists them");
    }
}
