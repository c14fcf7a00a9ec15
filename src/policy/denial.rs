//! Why the policy refuses something, and what the user can do about it.

use std::fmt;

use url::Url;

use super::Host;
use crate::api::{Explanation, Failure, FailureKind, Remedy, Step};

/// Its message never repeats the URL, which may hold a secret or text from a page.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial {
    Malformed,
    Credentials,
    Scheme,
    Unlisted,
    Blocked,
    Private,
    /// A name that resolves into 198.18.0.0/15.
    Benchmark,
    /// A name that resolves into fc00::/7.
    UniqueLocal,
    /// A name that resolves to 0.0.0.0 or `::`, which is how DNS blockers answer.
    Sinkholed,
    /// A link-local, metadata or unspecified address. Listing the host does not allow it.
    Reserved,
    /// A private host that is allowed, but a public page asked for it.
    PublicPage,
    /// A host that is not among a bounded session's sites.
    OutsideSites,
    /// A WebSocket of a session whose writes are bounded.
    WebSocket,
}

impl Denial {
    pub fn explanation(self) -> Explanation {
        let advice = |text: &str| Remedy::Advice { text: text.into() };
        let ask_user = |text: &str| Remedy::AskUser { text: text.into() };
        let allow = |with_port, otherwise: Option<&str>| Remedy::AllowHost {
            host: None,
            with_port,
            otherwise: otherwise.map(str::to_owned),
        };
        let (cause, remedy) = match self {
            Self::Malformed => ("that is not a URL", advice("give a whole one, such as https://example.com/")),
            Self::Credentials => (
                "a URL may not hold a user name or password",
                Remedy::Run { step: Step::SetCredentials, effect: "gives them to a site".into() },
            ),
            Self::Scheme => {
                return Explanation::new(
                    "only about:blank and URLs that start with http:// or https:// can be opened, and file: URLs in \
                     an allowed folder",
                );
            }
            Self::Unlisted => ("the host is not in browser.ssrfPolicy.allowedHostnames", allow(false, None)),
            Self::Blocked => {
                ("the host is in browser.ssrfPolicy.blockedHostnames", ask_user("the user can take it off that list"))
            }
            Self::Private => ("the host is on this machine or a private network", allow(true, None)),
            Self::Benchmark => (
                "the host resolves into 198.18.0.0/15, which some VPNs use for public sites",
                ask_user("behind such a one, the user can set browser.ssrfPolicy.allowRfc2544BenchmarkRange to true"),
            ),
            Self::UniqueLocal => (
                "the host resolves into fc00::/7, which is private",
                allow(
                    true,
                    Some("set browser.ssrfPolicy.allowIpv6UniqueLocalRange to true if a VPN puts public sites there"),
                ),
            ),
            Self::Sinkholed => (
                "the host is blocked by your DNS, which gives it the address 0.0.0.0 or ::",
                ask_user("the user can unblock it in the DNS filter or the hosts file"),
            ),
            Self::PublicPage => (
                "a public page may not reach a host on this machine or a private network",
                ask_user("the user can add the page's site to browser.ssrfPolicy.trustedHostnames"),
            ),
            Self::OutsideSites => {
                ("the host is not among this session's sites", ask_user("only the user can add it, in a new session"))
            }
            Self::WebSocket => return Explanation::new("a session whose writes are bounded has no WebSockets"),
            Self::Reserved => (
                "the host leads to a link-local, metadata or unspecified address",
                ask_user("only browser.ssrfPolicy.dangerouslyAllowPrivateNetwork opens those"),
            ),
        };
        Explanation::new(cause).with_remedy(remedy)
    }
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explanation().fmt(f)
    }
}

/// Fills in the host of an `AllowHost` remedy. Only a client that knows which URL the user typed calls this.
pub fn with_host_to_allow(failure: Failure, url: &Url) -> Failure {
    match (failure.remedy().cloned(), Host::and_port_of(url)) {
        (Some(Remedy::AllowHost { with_port, otherwise, .. }), Some((host, port))) => {
            let host = Some(if with_port { host.authority(port) } else { host.to_string() });
            failure.with_remedy(Remedy::AllowHost { host, with_port, otherwise })
        }
        _ => failure,
    }
}

impl From<Denial> for Failure {
    fn from(denial: Denial) -> Self {
        Self::explained(FailureKind::NavigationBlocked, denial.explanation()).about("navigation blocked")
    }
}
