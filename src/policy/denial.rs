//! Why the policy refuses something, and what the user can do about it.

use std::fmt;

use url::Url;

use super::Host;
use crate::error::Error;

const ALLOW_HOST: &str = "`tabhand allow HOST`";
const ALLOW_PORT: &str = "`tabhand allow HOST:PORT`";

/// The text never repeats the URL, which may hold a secret or a page's words.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Denial {
    Malformed,
    Credentials,
    Scheme,
    Unlisted,
    Blocked,
    Private,
    /// A name in 198.18.0.0/15.
    Benchmark,
    /// A name in fc00::/7.
    UniqueLocal,
    /// A name at the unspecified address, which is how DNS blockers answer.
    Sinkholed,
    /// At an address that no listing opens.
    Reserved,
    /// Allowed, but not to the page that asks.
    PublicPage,
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed => f.write_str("that is not a URL; give a whole one, such as https://example.com/"),
            Self::Credentials => {
                f.write_str("a URL may not hold a user name or password; use `tabhand set credentials` instead")
            }
            Self::Scheme => f.write_str("only about:blank and URLs that start with http:// or https:// can be opened"),
            Self::Unlisted => {
                write!(
                    f,
                    "the host is not in browser.ssrfPolicy.allowedHostnames; the user can add it with {ALLOW_HOST}"
                )
            }
            Self::Blocked => {
                f.write_str("the host is in browser.ssrfPolicy.blockedHostnames; the user can take it off that list")
            }
            Self::Private => {
                write!(f, "the host is on this machine or a private network; the user can open it with {ALLOW_PORT}")
            }
            Self::Benchmark => f.write_str(
                "the host resolves into 198.18.0.0/15, which some VPNs use for public sites; behind such a one, the \
                 user can set browser.ssrfPolicy.allowRfc2544BenchmarkRange to true",
            ),
            Self::UniqueLocal => write!(
                f,
                "the host resolves into fc00::/7, which is private; the user can open it with {ALLOW_PORT}, or set \
                 browser.ssrfPolicy.allowIpv6UniqueLocalRange to true if a VPN puts public sites there"
            ),
            Self::Sinkholed => f.write_str(
                "the host is blocked by your DNS, which gives it the address 0.0.0.0 or ::; the user can unblock it in \
                 the DNS filter or the hosts file",
            ),
            Self::PublicPage => f.write_str(
                "a public page may not reach a host on this machine or a private network; the user can add the page's \
                 site to browser.ssrfPolicy.trustedHostnames",
            ),
            Self::Reserved => f.write_str(
                "the host leads to a link-local, metadata or unspecified address; only \
                 browser.ssrfPolicy.dangerouslyAllowPrivateNetwork opens those",
            ),
        }
    }
}

/// A message that holds a denial, with the host and port of `url` in its remedy.
pub fn naming_site(message: &str, url: &Url) -> String {
    let Some((host, port)) = Host::and_port_of(url) else { return message.into() };
    let naming = |entry: String| format!("`tabhand allow {entry}`");
    message.replace(ALLOW_PORT, &naming(host.authority(port))).replace(ALLOW_HOST, &naming(host.to_string()))
}

impl From<Denial> for Error {
    fn from(denial: Denial) -> Self {
        Self::NavigationBlocked(format!("navigation blocked: {denial}"))
    }
}
