//! Finds restrictions that the user seems to have set, but whose key is misspelt, misplaced or repeated. We would not
//! read them, and so would allow more than the user meant.
//!
//! An unknown key that could only permit something is harmless: what it was meant to allow stays refused.

use serde_json::Value;

use super::document::{Document, hidden_key};
use super::include::INCLUDE;
use crate::api::{Explanation, openclaw};
use crate::text::spelling::{nearest, percent_alike};

const POLICY: &str = "ssrfPolicy";
const BLOCKED: &str = "blockedHostnames";
const PRIVATE_NETWORK_KEYS: [&str; 2] = ["dangerouslyAllowPrivateNetwork", openclaw::OLDER_PRIVATE_NETWORK_KEY];
const PERMITTING_KEYS: [&str; 5] = [
    "allowedHostnames",
    "trustedHostnames",
    openclaw::OLDER_ALLOWED_HOSTS_KEY,
    "allowRfc2544BenchmarkRange",
    "allowIpv6UniqueLocalRange",
];
const COMMENT_KEYS: [&str; 6] = ["comment", "comments", "description", "note", "notes", "reason"];
/// A short word with two letters swapped is still this similar to the right one.
const SIMILAR_PERCENT: usize = 60;
/// A higher bar for taking a key as harmless, because a wrong guess there would hide a restriction.
const VERY_SIMILAR_PERCENT: usize = 75;

pub(super) struct UnreadRule {
    /// The key's full name, such as `browser.blockedHosts`.
    pub key: String,
    pub explanation: Explanation,
}

pub(super) fn find(document: &Document) -> Vec<UnreadRule> {
    let mut found = Vec::new();
    for (key, value) in document {
        match key.as_str() {
            "browser" => find_in_browser(value, &mut found),
            "gateway" => found.extend(find_in(value, "gateway.", |key, value| is_rule_outside(key, value, false))),
            _ if is_rule_outside(key, value, true) => found.push(unread_rule("", key)),
            _ => {}
        }
    }
    found
}

fn find_in_browser(browser: &Value, found: &mut Vec<UnreadRule>) {
    let is_read = |key: &str| [POLICY, "enabled", "evaluateEnabled", "profiles"].contains(&key);
    found.extend(find_in(browser, "browser.", |key, value| !is_read(key) && is_rule_of_browser(key, value)));
    let is_known = |key: &str| key == BLOCKED || PRIVATE_NETWORK_KEYS.contains(&key) || PERMITTING_KEYS.contains(&key);
    let prefix = format!("browser.{POLICY}.");
    found.extend(find_in(&browser[POLICY], &prefix, |key, value| !is_known(key) && may_restrict(key, value)));
    for (name, profile) in members(&browser["profiles"]) {
        let prefix = format!("browser.profiles.{}.", last_part(name));
        found.extend(find_in(profile, &prefix, |key, value| key != "gridCapabilities" && holds_rule(key, value)));
    }
}

fn find_in(object: &Value, prefix: &str, is_rule: impl Fn(&str, &Value) -> bool) -> Vec<UnreadRule> {
    members(object).filter(|(key, value)| is_rule(key, value)).map(|(key, _)| unread_rule(prefix, key)).collect()
}

/// For a key outside `browser`. Other programs may have policies of their own, so we look inside a section only if its
/// name resembles `browser` or `ssrfPolicy`.
fn is_rule_outside(key: &str, value: &Value, is_at_top: bool) -> bool {
    if resembles(key, "browser") {
        return members(value).any(|(key, value)| is_rule_of_browser(key, value));
    }
    is_rule(key, value) || is_at_top && turns_off(key, value)
}

fn is_rule_of_browser(key: &str, value: &Value) -> bool {
    turns_off(key, value) || holds_rule(key, value)
}

fn turns_off(key: &str, value: &Value) -> bool {
    if last_part(key) == "disabled" { *value == true } else { resembles_enabled(key) && is_no(value) }
}

/// The length limit rules out keys such as `videoEnabled`, which are about something else.
fn resembles_enabled(key: &str) -> bool {
    resembles(key, "enabled") && last_part(key).len() <= "isEnabled".len()
}

fn holds_rule(key: &str, value: &Value) -> bool {
    is_rule(key, value) || !is_comment(key) && members(value).any(|(key, value)| holds_rule(key, value))
}

fn is_rule(key: &str, value: &Value) -> bool {
    if is_empty(value) {
        false
    } else if resembles(key, POLICY) || resembles(key, "ssrf") {
        let is_surely_ours = last_part(key).to_lowercase().contains("srf");
        is_surely_ours && !value.is_object() || members(value).any(|(key, value)| may_restrict(key, value))
    } else if resembles(key, "evaluateEnabled") && !resembles_enabled(key)
        || PRIVATE_NETWORK_KEYS.iter().any(|switch| resembles(key, switch))
    {
        is_no(value)
    } else {
        !only_permits(key, value) && resembles(key, BLOCKED) || !value.is_object() && resembles(key, INCLUDE)
    }
}

/// Inside a policy, any unknown key may be a restriction.
fn may_restrict(key: &str, value: &Value) -> bool {
    !is_empty(value) && !is_comment(key) && !only_permits(key, value)
}

fn only_permits(key: &str, value: &Value) -> bool {
    let key = last_part(key).to_lowercase();
    // The first letters tell `allowedHostname` from `disallowedHostnames`. The verb tells `hostnameAllowlist` from
    // `hostnameBlocklist`.
    let resembles_closely = |known: &&str| {
        let has_verb = key.contains("allow") || key.contains("trust");
        has_verb && key.starts_with(&known[..2]) && percent_alike(&key, known) >= VERY_SIMILAR_PERCENT
    };
    PERMITTING_KEYS.iter().any(resembles_closely)
        || PRIVATE_NETWORK_KEYS.iter().any(resembles_closely) && *value == true
}

/// Plain JSON has no comments, so people write them as keys, or put a sign before a key to turn it off.
fn is_comment(key: &str) -> bool {
    let key = last_part(key);
    key.starts_with(['_', '/', '#']) || COMMENT_KEYS.contains(&key.trim_start_matches('$').to_lowercase().as_str())
}

fn is_no(value: &Value) -> bool {
    *value == false || *value == 0 || value.as_str().and_then(super::switch) == Some(false)
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

fn resembles(key: &str, known: &str) -> bool {
    !is_comment(key) && percent_alike(&last_part(key).replace('_', ""), known) >= SIMILAR_PERCENT
}

/// The last part of a key that has dots in it, such as `"browser.ssrfPolicy"`.
fn last_part(key: &str) -> &str {
    let key = hidden_key(key).unwrap_or(key);
    if key.starts_with(['_', '/', '#']) { key } else { key.rsplit('.').next().unwrap_or(key) }
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn unread_rule(prefix: &str, key: &str) -> UnreadRule {
    if let Some(key) = hidden_key(key) {
        let key = format!("{prefix}{key}");
        let cause = format!("{key} is there twice, and the second hides a rule in the first");
        return UnreadRule { key, explanation: Explanation::new(cause).ask_user("merge them") };
    }
    let outer = [INCLUDE, "browser", POLICY, "enabled", "evaluateEnabled", BLOCKED];
    let remedy = match nearest(last_part(key), &[&outer[..], &PRIVATE_NETWORK_KEYS].concat()) {
        Some(known @ (INCLUDE | "browser")) if known != key => format!("did you mean {known}?"),
        Some(known @ (POLICY | "enabled" | "evaluateEnabled")) => format!("did you mean browser.{known}?"),
        Some(known) if !outer[..2].contains(&known) => format!("did you mean browser.{POLICY}.{known}?"),
        _ => "correct, move or remove it".into(),
    };
    let key = format!("{prefix}{key}");
    let cause = format!("{key} is not a known key there, and may hold a rule");
    UnreadRule { key, explanation: Explanation::new(cause).ask_user(remedy) }
}
