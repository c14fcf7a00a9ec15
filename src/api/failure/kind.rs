//! The kinds of failure, and the one table that says how each is reported.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Each row is a kind, its HTTP status, and the `code` and `reason` that OpenClaw's clients look for.
macro_rules! kinds {
    ($(#[doc = $doc:literal] $kind:ident: $status:literal $(code $code:literal)? $(reason $reason:literal)?,)+) => {
        /// What sort of thing went wrong.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        pub enum FailureKind {
            $(#[doc = $doc] $kind,)+
        }

        const REPORTS: &[Report] = &[$(Report {
            kind: FailureKind::$kind,
            status: $status,
            code: (&[$($code)?] as &[&str]).first().copied(),
            reason: (&[$($reason)?] as &[&str]).first().copied(),
        }),+];
    };
}

struct Report {
    kind: FailureKind,
    status: u16,
    code: Option<&'static str>,
    reason: Option<&'static str>,
}

// The first kind of each status is the general one.
kinds! {
    /// A field, flag or path is missing or bad.
    Invalid: 400,
    /// The policy refuses the address.
    NavigationBlocked: 400 reason "navigation_blocked",
    /// An action has no `kind`, or one that does not exist.
    ActKindRequired: 400 code "ACT_KIND_REQUIRED",
    /// A field of an action is missing or bad.
    ActInvalid: 400 code "ACT_INVALID_REQUEST",
    /// An action was given a CSS selector that it may not take.
    ActSelectorUnsupported: 400 code "ACT_SELECTOR_UNSUPPORTED",
    /// A node's tab cannot be streamed.
    ScreencastOnNode: 400 code "SCREENCAST_UNSUPPORTED" reason "node",
    /// The secret or ticket is missing or wrong.
    Unauthorized: 401,
    /// The request may not come from where it did.
    Forbidden: 403,
    /// A bounded session's write was stopped, or was not approved.
    WriteRefused: 403 reason "write_refused",
    /// The config turns scripts off.
    ActEvaluateDisabled: 403 code "ACT_EVALUATE_DISABLED",
    /// A step of a batch names another tab.
    ActTargetMismatch: 403 code "ACT_TARGET_ID_MISMATCH",
    /// There is no such route, profile or tab.
    NotFound: 404,
    /// The request took too long to arrive.
    RequestTooSlow: 408,
    /// The request is sound, but the state of a browser or profile does not allow it.
    Conflict: 409,
    /// The config turns browser control off.
    ControlDisabled: 409 reason "control_disabled",
    /// A dialog holds the page. Actions and snapshots report this as `blockedByDialog` instead.
    DialogOpen: 409 reason "dialog_open",
    /// Someone has taken the tab over in the live view.
    PersonHasControl: 409 reason "person_has_control",
    /// A person was to be asked for a hand, but no live view is open.
    NoView: 409 reason "no_view",
    /// The person declined to give a hand.
    Declined: 409 reason "declined",
    /// The profile wants a window, and there is no display.
    NoDisplay: 409 reason "no_display_for_headed_profile",
    /// The daemon is of another version than the client. Nothing ran.
    VersionMismatch: 409 code "VERSION_MISMATCH",
    /// Another tab in the same process holds the setting.
    SettingInUse: 409,
    /// A body, a reply or a file is over its limit.
    TooLarge: 413,
    /// The request's headers are over their limit.
    HeadersTooLarge: 431,
    /// Anything else, such as a page's exception, a network failure or a file that cannot be written.
    Failed: 500,
    /// The config file cannot be used.
    Config: 500,
    /// The operation ran out of time.
    Timeout: 500,
    /// The document that a call went to was replaced. Reads may be retried; input and scripts must not be.
    DocumentGone: 500,
    /// The tab closed or crashed, or the browser went away.
    TabGone: 500,
    /// The browser refused a protocol call.
    Protocol: 500,
    /// The element is gone, hidden, covered or disabled, or it refused the input.
    ActFailed: 500 code "ACT_OPERATION_FAILED",
    /// The policy could not judge an address, as when its host does not resolve.
    NavigationUnchecked: 500 reason "navigation_check_failed",
    /// The profile's driver cannot do this, or Playwright is missing.
    Unsupported: 501,
    /// A profile that drives the user's own browser does not allow this action.
    ActExistingSessionUnsupported: 501 code "ACT_EXISTING_SESSION_UNSUPPORTED",
    /// A profile that drives the user's own browser cannot be streamed.
    ScreencastUnsupported: 501 code "SCREENCAST_UNSUPPORTED" reason "existing-session",
    /// The daemon, server or node gave no usable answer. The call may have taken effect.
    Unreachable: 502,
    /// The daemon is full or stopping, or a node is not connected.
    Unavailable: 503,
    /// The daemon is shutting down. Nothing ran.
    ShuttingDown: 503 code "SHUTTING_DOWN",
    /// No reply came in the time that the caller allowed. The call may have taken effect.
    NoReply: 504,
}

impl FailureKind {
    /// The HTTP status.
    pub fn status(self) -> u16 {
        REPORTS[self as usize].status
    }

    /// The `code` of the reply's body.
    pub fn code(self) -> Option<&'static str> {
        REPORTS[self as usize].code
    }

    /// The `reason` of the reply's body.
    pub fn reason(self) -> Option<&'static str> {
        REPORTS[self as usize].reason
    }

    /// The nearest kind, for a reply that does not name one.
    pub(crate) fn of_reply(status: u16, code: Option<&str>, reason: Option<&str>) -> Self {
        let is_named = |row: &&Report| code.or(reason).is_some() && (row.code, row.reason) == (code, reason);
        let row = REPORTS.iter().find(is_named).or_else(|| REPORTS.iter().find(|row| row.status == status));
        row.map_or(Self::Failed, |row| row.kind)
    }
}
