//! Every way an operation can fail, and the one table that says how each is reported.

use std::fmt;

use serde_json::{Value, json};

use crate::mask::{self, Place};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The `reason` of `Error::ControlDisabled`.
pub const CONTROL_DISABLED: &str = "control_disabled";

/// Each text gives the cause and, where there is one, the remedy.
#[derive(Clone, Debug, PartialEq)]
pub enum Error {
    /// A missing or bad field, flag or path.
    Invalid(String),
    /// The config file cannot be used.
    Config(String),
    NotFound(String),
    /// The request is sound, but the state of a browser or profile is against it.
    Conflict(String),
    ControlDisabled,
    NoDisplay {
        profile: String,
        headless_source: &'static str,
    },
    NavigationBlocked(String),
    /// The policy could not judge a URL, as when its host does not resolve.
    NavigationUnchecked(String),
    Unsupported(String),
    ScreencastUnsupported {
        reason: &'static str,
    },

    ActKindRequired(String),
    ActInvalid(String),
    ActSelectorUnsupported(String),
    ActEvaluateDisabled,
    ActTargetMismatch(String),
    ActExistingSessionUnsupported(String),
    /// The element is gone, hidden, covered or disabled, or refused the input.
    ActFailed(String),

    Timeout(String),
    /// A dialog holds the page. Actions and snapshots turn this into a `blockedByDialog` reply.
    DialogOpen,
    /// Someone has taken the tab over in the live view, before the call or in the midst of it.
    PersonHasControl {
        midway: bool,
    },
    /// The document that a call was sent to was replaced. Reads may retry; input and user code must not.
    DocumentGone,
    /// The tab closed or crashed, or the browser went away.
    TabGone(String),
    /// The browser refused a protocol call.
    Protocol {
        method: &'static str,
        message: String,
    },
    /// Anything else: a page's exception, a network failure, a file that cannot be written.
    Failed(String),
}

/// How an error shows on the wire.
struct Report {
    status: u16,
    code: Option<&'static str>,
    reason: Option<&'static str>,
}

impl Error {
    /// The command line tells no failures apart.
    pub const EXIT_CODE: u8 = 1;

    /// For `map_err`: `Error::while_trying("write the PDF")` gives "could not write the PDF: CAUSE".
    pub fn while_trying<E: fmt::Display>(what: impl fmt::Display) -> impl FnOnce(E) -> Self {
        move |cause| Self::Failed(format!("could not {what}: {cause}"))
    }

    pub fn status(&self) -> u16 {
        self.report().status
    }

    /// The JSON body of the error reply.
    pub fn body(&self) -> Value {
        let Report { code, reason, .. } = self.report();
        let mut body = json!({ "error": self.to_string() });
        if let Some(code) = code {
            body["code"] = code.into();
        }
        if let Some(reason) = reason {
            body["reason"] = reason.into();
        }
        if let Self::NoDisplay { profile, headless_source } = self {
            body["details"] = json!({
                "profile": profile,
                "requestedHeadless": false,
                "headlessSource": headless_source,
                "displayPresent": false,
            });
        }
        body
    }

    fn report(&self) -> Report {
        let (status, code, reason) = match self {
            Self::Invalid(_) => (400, None, None),
            Self::NavigationBlocked(_) => (400, None, Some("navigation_blocked")),
            Self::ActKindRequired(_) => (400, Some("ACT_KIND_REQUIRED"), None),
            Self::ActInvalid(_) => (400, Some("ACT_INVALID_REQUEST"), None),
            Self::ActSelectorUnsupported(_) => (400, Some("ACT_SELECTOR_UNSUPPORTED"), None),
            Self::ActEvaluateDisabled => (403, Some("ACT_EVALUATE_DISABLED"), None),
            Self::ActTargetMismatch(_) => (403, Some("ACT_TARGET_ID_MISMATCH"), None),
            Self::NotFound(_) => (404, None, None),
            Self::Conflict(_) => (409, None, None),
            Self::ControlDisabled => (409, None, Some(CONTROL_DISABLED)),
            Self::DialogOpen => (409, None, Some("dialog_open")),
            Self::PersonHasControl { .. } => (409, None, Some("person_has_control")),
            Self::NoDisplay { .. } => (409, None, Some("no_display_for_headed_profile")),
            Self::ActFailed(_) => (500, Some("ACT_OPERATION_FAILED"), None),
            Self::NavigationUnchecked(_) => (500, None, Some("navigation_check_failed")),
            Self::Config(_)
            | Self::Timeout(_)
            | Self::DocumentGone
            | Self::TabGone(_)
            | Self::Protocol { .. }
            | Self::Failed(_) => (500, None, None),
            Self::Unsupported(_) => (501, None, None),
            Self::ActExistingSessionUnsupported(_) => (501, Some("ACT_EXISTING_SESSION_UNSUPPORTED"), None),
            Self::ScreencastUnsupported { reason } => (501, Some("SCREENCAST_UNSUPPORTED"), Some(*reason)),
        };
        Report { status, code, reason }
    }
}

/// A text may quote a page or a URL, so it is masked here, before anything can cut it.
impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Invalid(text)
            | Self::Config(text)
            | Self::NotFound(text)
            | Self::Conflict(text)
            | Self::NavigationBlocked(text)
            | Self::NavigationUnchecked(text)
            | Self::Unsupported(text)
            | Self::ActKindRequired(text)
            | Self::ActInvalid(text)
            | Self::ActSelectorUnsupported(text)
            | Self::ActTargetMismatch(text)
            | Self::ActExistingSessionUnsupported(text)
            | Self::ActFailed(text)
            | Self::Timeout(text)
            | Self::TabGone(text)
            | Self::Failed(text) => f.write_str(&mask::text(Place::Address, text)),
            Self::NoDisplay { profile, headless_source } => write!(
                f,
                "profile \"{profile}\" asks for a window ({headless_source}), but neither DISPLAY nor WAYLAND_DISPLAY \
                 is set; run `tabhand start --headless`, or set browser.headless to true"
            ),
            Self::ScreencastUnsupported { reason } => {
                write!(f, "the screencast is not available here ({reason}); take screenshots instead")
            }
            Self::ControlDisabled => {
                f.write_str("browser control is disabled; set browser.enabled to true in the config")
            }
            Self::ActEvaluateDisabled => {
                f.write_str("running scripts is turned off by browser.evaluateEnabled; use a snapshot and refs instead")
            }
            Self::DialogOpen => {
                f.write_str("a dialog is open in this tab; answer it with `tabhand dialog --accept` or `--dismiss`")
            }
            Self::PersonHasControl { midway } => write!(
                f,
                "a person has control of this tab, so {}; wait until they hand it back, then take a new snapshot",
                if *midway { "the call was cut short" } else { "nothing was done" }
            ),
            Self::DocumentGone => f.write_str("the page navigated away during the call; take a new snapshot"),
            Self::Protocol { method, message } => {
                write!(f, "the browser refused {method}: {}", mask::text(Place::Address, message))
            }
        }
    }
}

impl std::error::Error for Error {}
