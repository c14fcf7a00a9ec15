//! Says what an action or a navigation led to. The MCP tool shares these lines, so that neither door leaves one out.

use serde_json::json;

use super::Output;
use crate::api::failure::remedy::Vocabulary;
use crate::api::{
    Abort, AbortReason, ActReply, Change, Dialog, Effects, Interruption, Landing, Remedy, Step, StepResult,
};
use crate::text::quote::{abridged, inert, one_line, quoted};

const LONGEST_VALUE: usize = 300;
/// The MCP tool cannot set credentials, so a model gets these words too, and can pass them on.
const CREDENTIALS_ADVICE: &str = "the user can answer it with `tabhand set credentials`; then navigate here again";

/// The part of a reply that tells what came of the work.
#[derive(Clone, Copy)]
pub struct Report<'a> {
    pub effects: &'a Effects,
    /// If the work was an action, which may be a batch.
    pub action: Option<&'a ActReply>,
}

impl<'a> From<&'a Effects> for Report<'a> {
    fn from(effects: &'a Effects) -> Self {
        Self { effects, action: None }
    }
}

impl<'a> From<&'a ActReply> for Report<'a> {
    fn from(reply: &'a ActReply) -> Self {
        Self { effects: &reply.effects, action: Some(reply) }
    }
}

impl<'a> Report<'a> {
    /// Whether some of what was asked for did not happen, although the call did not fail.
    pub fn falls_short(self) -> bool {
        self.action.map_or(self.effects.is_held_up(), |reply| !reply.is_complete())
    }

    pub fn aborted(self) -> Option<&'a Abort> {
        self.action?.aborted.as_ref()
    }

    pub fn interrupted(self) -> Option<&'a Interruption> {
        self.action?.interrupted.as_ref()
    }

    /// Says how much a dialog kept from being done.
    pub fn hold_up(self) -> Option<String> {
        self.effects.is_held_up().then(|| match self.interrupted() {
            Some(Interruption { results, skipped }) => format!(
                "batch stopped after action {}: a dialog is open; {skipped} action(s) skipped or cut short",
                results.len()
            ),
            None => "not done, or only in part: a dialog is open".to_owned(),
        })
    }

    /// The number and the message of each step of a batch that failed.
    pub fn failed_steps(self, words: Vocabulary) -> impl Iterator<Item = (usize, String)> {
        self.steps().filter(|(_, step)| !step.ok).map(move |(number, step)| {
            let message = step.failure.as_ref().map(|failure| failure.explanation.worded(words));
            (number, message.or(step.error.clone()).unwrap_or_default())
        })
    }

    /// A line for each note and for each value that the page has changed, and then what is wrong with where the tab went.
    pub fn remarks(self, words: Vocabulary) -> Vec<String> {
        let mut lines: Vec<_> = note_and_value(&self.effects.note, &self.effects.value).collect();
        for (number, step) in self.steps() {
            lines.extend(note_and_value(&step.note, &step.value).map(|line| format!("action {number}: {line}")));
        }
        lines.extend(landing(&self.effects.landing, words));
        lines
    }

    /// A line for each file that was downloaded.
    pub fn downloads(self) -> impl Iterator<Item = String> {
        self.effects.downloads.iter().chain(&self.effects.download).filter_map(|file| {
            let path = file.path.as_ref().or(file.node_path.as_ref())?.to_string_lossy().into_owned();
            Some(Change::Downloaded { path, on_node: file.path.is_none() }.text())
        })
    }

    /// What the command line prints. `success` is said only if nothing cut the work short.
    pub fn output(self, success: impl Into<String>) -> Output {
        let failure = self.shortfall();
        let verdict = self.dialogs_led_to().or(failure.is_none().then(|| success.into()));
        let mut lines: Vec<_> = verdict.into_iter().chain(self.remarks(Step::in_cli_words)).collect();
        match &self.effects.changes {
            Some(changes) => lines.push(changes.clone()),
            None => lines.extend(self.downloads()),
        }
        Output { failure, ..Output::new(lines.join("\n")) }
    }

    /// The dialogs that the work led to. Those that kept it from being done are in the `shortfall`.
    fn dialogs_led_to(self) -> Option<String> {
        (self.effects.blocked_by_dialog && !self.effects.is_held_up()).then(|| self.dialogs())
    }

    fn dialogs(self) -> String {
        let pending = self.effects.pending_dialogs().iter().map(|Dialog { id, r#type, message, .. }| {
            format!("blocked by dialog {}, {}: {}\n", one_line(id), one_line(r#type), json!(message))
        });
        pending.collect::<String>() + &Remedy::AnswerDialog.worded(Step::in_cli_words)
    }

    /// What was not done, in the words of the command line.
    pub fn shortfall(self) -> Option<String> {
        let failed =
            self.failed_steps(Step::in_cli_words).map(|(number, why)| format!("action {number}: {}", one_line(&why)));
        let failed = failed.reduce(|all, next| format!("{all}; {next}")).map(|all| format!("batch failed: {all}"));
        let held_up = self.hold_up().map(|how_much| format!("{how_much}\n{}", self.dialogs()));
        [failed, self.aborted().map(abort), held_up].into_iter().flatten().reduce(|all, next| format!("{all}\n{next}"))
    }

    fn steps(self) -> impl Iterator<Item = (usize, &'a StepResult)> {
        self.action.into_iter().flat_map(ActReply::steps)
    }
}

fn abort(Abort { reason, after_action, url, skipped }: &Abort) -> String {
    let cause = match reason {
        AbortReason::Closed => "the page closed".to_owned(),
        AbortReason::Navigation => format!("the page navigated to {}", one_line(url)),
    };
    format!("batch stopped after action {after_action}: {cause}; {skipped} action(s) skipped")
}

fn landing(landing: &Landing, words: Vocabulary) -> impl Iterator<Item = String> {
    let short = |text: &Option<String>| text.as_ref().map(|text| inert(&abridged(text, LONGEST_VALUE)).into_owned());
    let status = landing.http_status.map(|status| match short(&landing.auth_challenge) {
        Some(challenge) => format!("HTTP {status}: an authentication challenge ({challenge}); {CREDENTIALS_ADVICE}"),
        None => format!("HTTP {status}: the server answered with an error"),
    });
    let load_error = short(&landing.load_error).map(|cause| format!("the page could not be loaded: {cause}"));
    let app = short(&landing.app_link).map(|link| format!("that leads to an app, which tabhand does not open: {link}"));
    let withheld = landing.withheld_list.iter().map(move |what| inert(&what.worded(words)).into_owned());
    [status, load_error, app].into_iter().flatten().chain(withheld)
}

fn note_and_value(note: &Option<String>, value: &Option<String>) -> impl Iterator<Item = String> + use<> {
    let value = value.as_ref().map(|value| format!("the field now holds {}", quoted(&abridged(value, LONGEST_VALUE))));
    note.as_ref().map(|note| inert(note).into_owned()).into_iter().chain(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remark_names_its_step_and_keeps_to_one_line() {
        let reply =
            json!({ "results": [{ "ok": true }, { "ok": true, "note": "late" }, { "ok": true, "value": "1\n0" }] });
        let remarks = Report::from(&serde_json::from_value::<ActReply>(reply).unwrap()).remarks(Step::in_cli_words);
        assert_eq!(remarks, ["action 2: late", "action 3: the field now holds \"1\\n0\""]);
    }
}
