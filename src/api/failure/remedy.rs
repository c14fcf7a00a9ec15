//! What to do about a failure. It is data, so that each door can say it in its own terms.

use std::borrow::Cow;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::mask::{self, Place};

/// A cause, and its remedy if it has one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Explanation {
    /// What happened.
    pub cause: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub remedy: Option<Box<Remedy>>,
}

/// What to do next.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[non_exhaustive]
pub enum Remedy {
    /// The caller's refs are out of date.
    NewSnapshot {
        /// What has to happen before a new snapshot is of use, such as "dismiss that".
        #[serde(skip_serializing_if = "Option::is_none")]
        first: Option<String>,
    },
    /// The page has not finished loading, but can be read.
    ReadSoFar,
    /// Accept or dismiss the open dialog.
    AnswerDialog,
    /// The user can open the host with `tabhand allow`.
    AllowHost {
        /// What to allow. The daemon leaves it out, as it never repeats a denied host.
        #[serde(skip_serializing_if = "Option::is_none")]
        host: Option<String>,
        /// Whether one port is enough.
        with_port: bool,
        /// Another way that the user has.
        #[serde(skip_serializing_if = "Option::is_none")]
        otherwise: Option<String>,
    },
    /// The node refuses this call, but the gateway's own browser takes it.
    UseHost {
        /// The way to do it with the node's browser.
        otherwise: String,
    },
    /// The caller can take this step through the door that it used.
    Run {
        step: Step,
        /// What the step does, as in "lists the open ones".
        effect: String,
    },
    /// Only the user can do this, in a terminal or in the config.
    AskUser { text: String },
    /// Advice that reads the same through every door.
    Advice { text: String },
}

/// An operation or an option that a remedy names.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum Step {
    AnswerDialog,
    ListTabs,
    OpenTab,
    /// With the tab's id.
    CloseTab(String),
    Resend,
    GoOnline,
    RevokePermissions,
    SetCredentials,
    StartHeadless,
    StopBrowser,
    Doctor,
    CreateProfile,
    ResetProfile,
    ListSessions,
    /// With the session's name.
    EndSession(String),
    StartHar,
    StopHar,
    StartTrace,
    StartOwnTrace,
    StopTrace,
    NameSession,
    Isolate,
    UseHost,
    WaitForApproval,
}

/// How a door names a step.
pub(crate) type Vocabulary = fn(&Step) -> String;

impl Step {
    pub(crate) fn in_cli_words(&self) -> String {
        self.words().0
    }

    pub(crate) fn in_http_words(&self) -> String {
        self.words().1
    }

    /// As a command or a flag, and as a route or a field.
    fn words(&self) -> (String, String) {
        let (command, route) = match self {
            Self::AnswerDialog => ("`tabhand dialog --accept` or `--dismiss`", "`POST /hooks/dialog`"),
            Self::ListTabs => ("`tabhand tabs`", "`GET /tabs`"),
            Self::OpenTab => ("`tabhand open URL`", "`POST /tabs/open`"),
            Self::CloseTab(tab) => return (format!("`tabhand close {tab}`"), format!("`DELETE /tabs/{tab}`")),
            Self::Resend => ("`tabhand reload --resend`", "`POST /reload` with resend: true"),
            Self::GoOnline => ("`tabhand set offline off`", "`POST /set/offline` with offline: false"),
            Self::RevokePermissions => ("`tabhand set geo --clear`", "`POST /set/geolocation` with clear: true"),
            Self::SetCredentials => ("`tabhand set credentials`", "`POST /set/credentials`"),
            Self::StartHeadless => ("`tabhand start --headless`", "`POST /start` with headless: true"),
            Self::StopBrowser => ("`tabhand stop`", "`POST /stop`"),
            Self::Doctor => ("`tabhand doctor`", "`GET /doctor`"),
            Self::CreateProfile => ("`tabhand create-profile`", "`POST /profiles/create`"),
            Self::ResetProfile => ("`tabhand reset-profile`", "`POST /reset-profile`"),
            Self::ListSessions => ("`tabhand sessions`", "`GET /sessions`"),
            Self::EndSession(name) => {
                return (format!("`tabhand end-session {name}`"), format!("`DELETE /sessions/{name}`"));
            }
            Self::StartHar => ("`tabhand har start`", "`POST /har/start`"),
            Self::StopHar => ("`tabhand har stop`", "`POST /har/stop`"),
            Self::StartTrace => ("`tabhand trace start`", "`POST /trace/start`"),
            Self::StartOwnTrace => ("`--engine tabhand`", "engine: \"tabhand\""),
            Self::StopTrace => ("`tabhand trace stop`", "`POST /trace/stop`"),
            Self::NameSession => ("--session NAME", "the field session"),
            Self::Isolate => ("--isolated", "isolated: true"),
            Self::UseHost => ("--host", "target=host"),
            Self::WaitForApproval => ("`tabhand waitforapproval`", "`POST /wait/approval`"),
        };
        (command.to_owned(), route.to_owned())
    }
}

impl Remedy {
    pub(crate) const NEW_SNAPSHOT: Self = Self::NewSnapshot { first: None };

    pub(crate) fn worded(&self, name: Vocabulary) -> String {
        match self {
            Self::NewSnapshot { first: None } => "take a new snapshot".to_owned(),
            Self::NewSnapshot { first: Some(first) } => format!("{} and take a new snapshot", masked(first)),
            Self::ReadSoFar => "what it has so far can be read and used".to_owned(),
            Self::AnswerDialog => format!("answer it with {}", name(&Step::AnswerDialog)),
            Self::AllowHost { host, with_port, otherwise } => {
                let (verb, placeholder) = if *with_port { ("open", "HOST:PORT") } else { ("add", "HOST") };
                let otherwise = otherwise.as_ref().map(|way| format!(", or {way}")).unwrap_or_default();
                let host = host.as_deref().unwrap_or(placeholder);
                format!("the user can {verb} it with `tabhand allow {host}`{otherwise}")
            }
            Self::UseHost { otherwise } => {
                format!("{}, or give {} for the gateway's own browser", masked(otherwise), name(&Step::UseHost))
            }
            Self::Run { step, effect } => format!("{} {}", name(step), masked(effect)),
            Self::AskUser { text } | Self::Advice { text } => masked(text).into_owned(),
        }
    }
}

impl Explanation {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), remedy: None }
    }

    pub(crate) fn with_remedy(self, remedy: impl Into<Option<Remedy>>) -> Self {
        Self { remedy: remedy.into().map(Box::new), ..self }
    }

    /// As `Failure::ask_user`.
    pub(crate) fn ask_user(self, text: impl Into<String>) -> Self {
        self.with_remedy(Remedy::AskUser { text: text.into() })
    }

    /// The whole message, with secrets masked.
    pub(crate) fn worded(&self, name: Vocabulary) -> String {
        let remedy = self.remedy.as_ref().map(|remedy| format!("; {}", remedy.worded(name)));
        format!("{}{}", self.masked_cause(), remedy.unwrap_or_default())
    }

    pub(crate) fn masked_cause(&self) -> Cow<'_, str> {
        masked(&self.cause)
    }

    /// A copy that may leave the daemon.
    pub(crate) fn masked(&self) -> Self {
        let mut remedy = self.remedy.clone();
        if let Some(
            Remedy::Advice { text }
            | Remedy::AskUser { text }
            | Remedy::UseHost { otherwise: text }
            | Remedy::Run { effect: text, .. }
            | Remedy::NewSnapshot { first: Some(text) },
        ) = remedy.as_deref_mut()
        {
            mask::in_place(Place::Address, text);
        }
        Self { cause: self.masked_cause().into_owned(), remedy }
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.worded(Step::in_cli_words))
    }
}

/// A text may quote a page or a URL. It is masked when it is shown, and before anything can cut it.
fn masked(text: &str) -> Cow<'_, str> {
    mask::text(Place::Address, text)
}
