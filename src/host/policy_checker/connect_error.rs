//! Why a connection was not made, in words.

use std::{fmt, io};

use crate::api::Explanation;
use crate::cdp::NetError;
use crate::policy::Denial;

pub const HOW_TO_TRUST: &str =
    "the user can trust their own certificate, or its authority, with `tabhand allow --certificate FILE`";

/// The browser shows the same error for all of these.
#[derive(Clone, Debug, PartialEq)]
pub enum ConnectError {
    Denied(Denial),
    Unresolved,
    Unreachable(io::ErrorKind),
    /// The user's own proxy stood in the way.
    Upstream(Explanation),
}

/// Explains a browser error whose name does not give the cause.
pub(super) fn hint_for(reported: &str, url: &str) -> Option<&'static str> {
    match NetError::of(reported) {
        NetError::BlockedByClient if url.starts_with("http:") => Some(
            "the browser may be set to always use secure connections (its policy HttpsOnlyMode), or an extension \
             blocks this; try https://",
        ),
        NetError::BlockedByAdministrator => Some("the browser's policy URLBlocklist forbids this address"),
        NetError::UntrustedCertificate => Some(HOW_TO_TRUST),
        NetError::CertificateOfAnotherHost => Some("the certificate does not have this host in its subjectAltName"),
        _ => None,
    }
}

impl fmt::Display for ConnectError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Denied(denial) => write!(f, "blocked by policy: {denial}"),
            Self::Unresolved => {
                f.write_str("net::ERR_NAME_NOT_RESOLVED: no such host; check its spelling and the network")
            }
            Self::Unreachable(io::ErrorKind::ConnectionRefused) => {
                f.write_str("net::ERR_CONNECTION_REFUSED: nothing listens on that port; check that the server runs")
            }
            Self::Unreachable(io::ErrorKind::TimedOut) => f.write_str("net::ERR_CONNECTION_TIMED_OUT"),
            Self::Unreachable(cause) => write!(f, "net::ERR_CONNECTION_FAILED: {cause}"),
            Self::Upstream(explanation) => explanation.fmt(f),
        }
    }
}

impl From<ConnectError> for io::Error {
    fn from(failure: ConnectError) -> Self {
        match failure {
            ConnectError::Unreachable(kind) => kind.into(),
            failure => Self::other(failure.to_string()),
        }
    }
}
