//! A failure as data: its kind, its cause and its remedy.

pub mod kind;
pub mod remedy;

use std::borrow::Cow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::remedy::{Explanation, Remedy, Step};
use super::FailureKind;

/// The result of anything in tabhand that can fail.
pub type Result<T, E = Failure> = std::result::Result<T, E>;

/// Why a call failed, and what to do about it.
///
/// Branch on [`kind`](Self::kind) and [`remedy`](Self::remedy), never on the text. `Display` gives the cause and then
/// the remedy, in the words of the command line.
#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    /// Decides the HTTP status, the `code` and the `reason`.
    pub kind: FailureKind,
    /// Boxed, since every `?` in the program moves a failure.
    body: Box<Body>,
}

#[derive(Clone, Debug, PartialEq)]
struct Body {
    explanation: Explanation,
    facts: Option<Facts>,
}

/// What some failures know besides their cause.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Facts {
    NoDisplay(DisplayDetails),
    /// The browser's own words for a protocol call that it refused.
    BrowserMessage(String),
    /// Input was sent, and the page got none of it.
    InputUnheard,
    /// A reload was refused, as it would send a form again.
    WouldResend,
    /// The page cannot answer, as its form is held for a person's approval.
    FormHeld,
    /// The document that a call named had gone before the call arrived.
    NeverRan,
}

/// Why a profile wanted a window on a machine that has no display.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", default)]
pub struct DisplayDetails {
    pub profile: String,
    pub requested_headless: bool,
    /// The setting that asked for a window.
    pub headless_source: String,
    pub display_present: bool,
}

/// Defines a short constructor for each common kind.
macro_rules! constructors {
    ($($name:ident: $kind:ident),+ $(,)?) => {$(
        pub(crate) fn $name(cause: impl Into<String>) -> Self {
            Self::new(FailureKind::$kind, cause)
        }
    )+};
}

impl Failure {
    pub(crate) fn new(kind: FailureKind, cause: impl Into<String>) -> Self {
        Self::explained(kind, Explanation::new(cause))
    }

    pub(crate) fn explained(kind: FailureKind, explanation: Explanation) -> Self {
        Self { kind, body: Box::new(Body { explanation, facts: None }) }
    }

    constructors! {
        invalid: Invalid, config: Config, not_found: NotFound, conflict: Conflict, unsupported: Unsupported,
        act_failed: ActFailed, timeout: Timeout, tab_gone: TabGone, failed: Failed,
    }

    /// For `map_err`: `Failure::while_trying("write the PDF")` gives "could not write the PDF: CAUSE".
    pub(crate) fn while_trying<E: fmt::Display>(what: impl fmt::Display) -> impl FnOnce(E) -> Self {
        move |cause| Self::failed(format!("could not {what}: {cause}"))
    }

    pub(crate) fn control_disabled() -> Self {
        Self::new(FailureKind::ControlDisabled, "browser control is disabled")
            .ask_user("set browser.enabled to true in the config")
    }

    pub(crate) fn scripts_disabled() -> Self {
        Self::new(FailureKind::ActEvaluateDisabled, "running scripts is turned off by browser.evaluateEnabled")
            .advice("use a snapshot and refs instead")
    }

    pub(crate) fn dialog_open() -> Self {
        Self::new(FailureKind::DialogOpen, "a dialog is open in this tab").with_remedy(Remedy::AnswerDialog)
    }

    pub(crate) fn document_gone() -> Self {
        Self::new(FailureKind::DocumentGone, "the page navigated away during the call")
            .with_remedy(Remedy::NEW_SNAPSHOT)
    }

    /// `so` says what became of the call, as in "nothing was done".
    pub(crate) fn person_has_control(so: &str) -> Self {
        Self::new(FailureKind::PersonHasControl, format!("a person has control of this tab, so {so}"))
            .advice("wait until they hand it back, then take a new snapshot")
    }

    pub(crate) fn no_screencast(kind: FailureKind) -> Self {
        Self::new(kind, format!("the screencast is not available here ({})", kind.reason().unwrap_or_default()))
            .advice("take screenshots instead")
    }

    pub(crate) fn no_display(profile: &str, headless_source: &str) -> Self {
        let cause = format!(
            "profile \"{profile}\" asks for a window ({headless_source}), but neither DISPLAY nor WAYLAND_DISPLAY is set"
        );
        let (profile, headless_source) = (profile.to_owned(), headless_source.to_owned());
        Self::new(FailureKind::NoDisplay, cause)
            .suggest(Step::StartHeadless, "needs no window, or set browser.headless to true")
            .with_facts(Facts::NoDisplay(DisplayDetails { profile, headless_source, ..DisplayDetails::default() }))
    }

    pub(crate) fn with_remedy(mut self, remedy: impl Into<Option<Remedy>>) -> Self {
        self.body.explanation = self.body.explanation.with_remedy(remedy);
        self
    }

    /// Adds a remedy that reads the same through every door.
    pub(crate) fn advice(self, text: impl Into<String>) -> Self {
        self.with_remedy(Remedy::Advice { text: text.into() })
    }

    /// Adds a remedy that only the user can apply, in a terminal or in the config.
    pub(crate) fn ask_user(self, text: impl Into<String>) -> Self {
        self.with_remedy(Remedy::AskUser { text: text.into() })
    }

    /// Adds a remedy that the caller can apply through its own door. `effect` follows the step's name in the message.
    pub(crate) fn suggest(self, step: Step, effect: impl Into<String>) -> Self {
        self.with_remedy(Remedy::Run { step, effect: effect.into() })
    }

    pub(crate) fn with_facts(mut self, facts: Facts) -> Self {
        self.body.facts = Some(facts);
        self
    }

    pub(crate) fn with_kind(self, kind: FailureKind) -> Self {
        Self { kind, ..self }
    }

    /// Says what the cause is about, as in "e12: CAUSE".
    pub(crate) fn about(mut self, subject: impl fmt::Display) -> Self {
        self.body.explanation.cause = format!("{subject}: {}", self.body.explanation.cause);
        self
    }

    /// Adds a remark in brackets to the cause.
    pub(crate) fn noting(mut self, remark: impl fmt::Display) -> Self {
        self.body.explanation.cause = format!("{} ({remark})", self.body.explanation.cause);
        self
    }

    /// What went wrong, with secrets masked.
    pub fn cause(&self) -> Cow<'_, str> {
        self.body.explanation.masked_cause()
    }

    /// What to do next, if anything helps.
    pub fn remedy(&self) -> Option<&Remedy> {
        self.body.explanation.remedy.as_deref()
    }

    pub(crate) fn explanation(&self) -> &Explanation {
        &self.body.explanation
    }

    pub(crate) fn facts(&self) -> Option<&Facts> {
        self.body.facts.as_ref()
    }

    pub(crate) fn is_of_held_form(&self) -> bool {
        self.facts() == Some(&Facts::FormHeld)
    }

    /// The browser's own words if it refused a protocol call, and else the cause.
    pub(crate) fn browser_message(&self) -> &str {
        match self.facts() {
            Some(Facts::BrowserMessage(message)) => message,
            _ => &self.body.explanation.cause,
        }
    }

    /// The HTTP status of this failure.
    pub fn status(&self) -> u16 {
        self.kind.status()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.body.explanation.fmt(f)
    }
}

impl std::error::Error for Failure {}

/// A failure as JSON: the body of every reply whose status is not 200.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct FailureBody {
    /// The cause and the remedy, in the words of the HTTP API.
    pub error: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<DisplayDetails>,
    /// The same failure as data. A proxy in between, or an older tabhand, leaves it out.
    #[serde(flatten)]
    pub data: Option<FailureData>,
}

/// What a program needs to act on a failure without reading its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FailureData {
    pub kind: FailureKind,
    #[serde(flatten)]
    pub explanation: Explanation,
}

impl From<&Failure> for FailureData {
    fn from(failure: &Failure) -> Self {
        Self { kind: failure.kind, explanation: failure.body.explanation.masked() }
    }
}

impl From<&Failure> for FailureBody {
    fn from(failure: &Failure) -> Self {
        let kind = failure.kind;
        Self {
            error: failure.body.explanation.worded(Step::in_http_words),
            code: kind.code().map(str::to_owned),
            reason: kind.reason().map(str::to_owned),
            details: if let Some(Facts::NoDisplay(details)) = failure.facts() { Some(details.clone()) } else { None },
            data: Some(failure.into()),
        }
    }
}

impl FailureBody {
    /// The status is needed only for a body that does not give its kind.
    pub(crate) fn into_failure(self, status: u16) -> Failure {
        let FailureData { kind, explanation } = self.data.unwrap_or_else(|| FailureData {
            kind: FailureKind::of_reply(status, self.code.as_deref(), self.reason.as_deref()),
            explanation: Explanation::new(self.error),
        });
        Failure { kind, body: Box::new(Body { explanation, facts: self.details.map(Facts::NoDisplay) }) }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(status: u16, body: serde_json::Value) -> Failure {
        serde_json::from_value::<FailureBody>(body).unwrap().into_failure(status)
    }

    #[test]
    fn a_failure_arrives_as_it_was_sent() {
        for failure in [Failure::no_display("work", "config"), Failure::document_gone(), Failure::timeout("late")] {
            assert_eq!(read(failure.status(), json!(FailureBody::from(&failure))), failure);
        }
    }

    #[test]
    fn a_body_without_a_known_kind_is_judged_by_its_status_and_code() {
        let older = read(409, json!({ "error": "too old", "code": "VERSION_MISMATCH" }));
        assert_eq!((older.kind, older.to_string()), (FailureKind::VersionMismatch, "too old".to_owned()));
        let newer = read(404, json!({ "error": "gone; look", "kind": "somethingNew", "cause": "gone" }));
        assert_eq!((newer.kind, newer.to_string()), (FailureKind::NotFound, "gone; look".to_owned()));
    }

    #[test]
    fn context_keeps_the_remedy() {
        let failure = Failure::document_gone().about("e1").noting("so far");
        assert_eq!(failure.to_string(), "e1: the page navigated away during the call (so far); take a new snapshot");
    }

    #[test]
    fn no_part_of_a_body_shows_a_secret() {
        let url = "https://a.example/?access_token=hunter2hunter2";
        let failure = Failure::failed(url).advice(url);
        assert!(!format!("{failure} {}", json!(FailureBody::from(&failure))).contains("hunter2"));
    }
}
