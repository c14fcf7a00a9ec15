//! Who may use the relay, and which of their calls do not reach the browser.

use serde_json::Value;
use serde_json::value::{RawValue, to_raw_value};

use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::target::TargetId;
use crate::formats::framing::json;
use crate::host::random::matches_secret;

/// Separates the relay's address from a page's id.
pub const PAGE: &str = "/page/";
const DEVTOOLS_ORIGIN: &[u8] = b"devtools://devtools";
/// These commands act on the default browser context unless they name another.
const CONTEXT_COMMANDS: [&str; 7] = [
    "Target.createTarget",
    "Storage.getCookies",
    "Storage.setCookies",
    "Storage.clearCookies",
    "Browser.grantPermissions",
    "Browser.setPermission",
    "Browser.resetPermissions",
];

/// What an admitted client connects to: one page, or else the whole browser.
#[derive(Debug, PartialEq)]
pub struct Admission {
    pub page: Option<TargetId>,
}

#[derive(Debug, PartialEq)]
pub enum Ruling {
    Forward,
    /// Answered with success, and not carried out.
    Ignore,
    Refuse(&'static str),
}

/// Only web pages and DevTools send an `Origin`. A web page is refused even if it knows the secret.
pub fn admit(path: &str, origin: Option<&[u8]>, secret_path: &str) -> Option<Admission> {
    let (given, page) = path.split_once(PAGE).map_or((path, None), |(given, page)| (given, Some(page)));
    let is_allowed =
        matches_secret(given.as_bytes(), secret_path) && origin.is_none_or(|origin| origin == DEVTOOLS_ORIGIN);
    is_allowed.then(|| Admission { page: page.map(|id| TargetId(id.into())) })
}

pub fn judge(method: &str, params: &str, policy_is_open: bool) -> Ruling {
    let has = |key: &str| json::decode::<Value>(params).map_or(true, |params| params.get(key).is_some());
    match method {
        // Playwright sends this on connecting. It would take over the downloads of our tabs, and end them on leaving.
        "Browser.setDownloadBehavior" if !has("browserContextId") => Ruling::Ignore,
        _ if policy_is_open => Ruling::Forward,
        "Target.createBrowserContext" if has("proxyServer") || has("proxyBypassList") => {
            Ruling::Refuse("tabhand: a context's own proxy would go round the network policy; leave the proxy out")
        }
        "Target.sendMessageToTarget" | "Target.exposeDevToolsProtocol" => Ruling::Refuse(
            "tabhand: calls that carry other calls are refused under a network policy; use flat sessions",
        ),
        _ => Ruling::Forward,
    }
}

/// Adds `context` to the parameters of a call that would otherwise act on the default context. `None` for other calls.
pub fn in_context(method: &str, params: &str, context: &BrowserContextId) -> Option<Box<RawValue>> {
    let mut params: Value = json::decode(Some(params).filter(|_| CONTEXT_COMMANDS.contains(&method))?).ok()?;
    params.as_object_mut()?.entry("browserContextId").or_insert(context.0.as_str().into());
    to_raw_value(&params).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_client_needs_the_whole_secret_and_no_web_origin() {
        let admit = |path, origin: Option<&str>| admit(path, origin.map(str::as_bytes), "/b/secret");
        assert_eq!(admit("/b/secret", None), Some(Admission { page: None }));
        let page = Some(TargetId("A1".into()));
        assert_eq!(admit("/b/secret/page/A1", Some("devtools://devtools")), Some(Admission { page }));
        for path in ["", "/", "/b/", "/b/secre", "/b/secrets", "/page/A1", "/json/version"] {
            assert_eq!(admit(path, None), None, "{path}");
        }
        for origin in ["null", "http://127.0.0.1", "devtools://devtools.example"] {
            assert_eq!(admit("/b/secret", Some(origin)), None, "{origin}");
        }
    }

    #[test]
    fn a_context_gets_no_proxy_of_its_own_under_a_policy() {
        let create = |params, is_open| judge("Target.createBrowserContext", params, is_open);
        assert_eq!(create(r#"{"disposeOnDetach":true}"#, false), Ruling::Forward);
        assert_eq!(create(r#"{"proxyServer":"direct://"}"#, true), Ruling::Forward);
        for params in [r#"{"proxyServer":"direct://"}"#, r#"{"proxy\u0053erver":""}"#, r#"{"proxyBypassList":"*"}"#] {
            assert!(matches!(create(params, false), Ruling::Refuse(_)), "{params}");
        }
    }
}
