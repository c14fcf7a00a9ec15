//! Finds the rules that a config seems to set and that we would not read: misspelt, misplaced or hidden ones.
//!
//! A stray key that could only permit something is harmless, since what it meant to open stays closed.

use serde_json::Value;

use super::document::{Document, hidden_key};
use super::include::INCLUDE;
use crate::api::{Explanation, openclaw};
use crate::text::spelling::{nearest, percent_alike};

const POLICY: &str = "ssrfPolicy";
const BLOCKED: &str = "blockedHostnames";
const SWITCHES: [&str; 2] = ["dangerouslyAllowPrivateNetwork", openclaw::OLDER_PRIVATE_NETWORK_KEY];
const PERMITS: [&str; 5] = [
    "allowedHostnames",
    "trustedHostnames",
    openclaw::OLDER_ALLOWED_HOSTS_KEY,
    "allowRfc2544BenchmarkRange",
    "allowIpv6UniqueLocalRange",
];
const REMARKS: [&str; 6] = ["comment", "comments", "description", "note", "notes", "reason"];
/// Two swapped letters leave a short word this alike.
const ALIKE: usize = 60;
/// Closer, for a guess that lets a key pass.
const SURELY_ALIKE: usize = 75;

pub(super) struct UnreadRule {
    /// The key's full name, such as `browser.blockedHosts`.
    pub key: String,
    pub explanation: Explanation,
}

pub(super) fn find(document: &Document) -> Vec<UnreadRule> {
    let mut found = Vec::new();
    for (key, value) in document {
        match key.as_str() {
            "browser" => in_browser(value, &mut found),
            "gateway" => found.extend(strays_in(value, "gateway.", |key, value| is_rule_outside(key, value, false))),
            _ if is_rule_outside(key, value, true) => found.push(complaint("", key)),
            _ => {}
        }
    }
    found
}

fn in_browser(browser: &Value, found: &mut Vec<UnreadRule>) {
    let is_read = |key: &str| [POLICY, "enabled", "evaluateEnabled", "profiles"].contains(&key);
    found.extend(strays_in(browser, "browser.", |key, value| !is_read(key) && is_rule_of_browser(key, value)));
    let is_known = |key: &str| key == BLOCKED || SWITCHES.contains(&key) || PERMITS.contains(&key);
    let place = format!("browser.{POLICY}.");
    found.extend(strays_in(&browser[POLICY], &place, |key, value| !is_known(key) && may_restrict(key, value)));
    for (name, profile) in members(&browser["profiles"]) {
        let place = format!("browser.profiles.{}.", word(name));
        found.extend(strays_in(profile, &place, |key, value| key != "gridCapabilities" && holds_rule(key, value)));
    }
}

fn strays_in(object: &Value, place: &str, is_rule: impl Fn(&str, &Value) -> bool) -> Vec<UnreadRule> {
    members(object).filter(|(key, value)| is_rule(key, value)).map(|(key, _)| complaint(place, key)).collect()
}

/// Other programs' sections may have policies of their own, so only what resembles ours is looked into.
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
    if word(key) == "disabled" { *value == true } else { is_enabled(key) && is_no(value) }
}

/// Not `videoEnabled`, which is about something else.
fn is_enabled(key: &str) -> bool {
    resembles(key, "enabled") && word(key).len() <= "isEnabled".len()
}

fn holds_rule(key: &str, value: &Value) -> bool {
    is_rule(key, value) || !is_remark(key) && members(value).any(|(key, value)| holds_rule(key, value))
}

fn is_rule(key: &str, value: &Value) -> bool {
    if is_empty(value) {
        false
    } else if resembles(key, POLICY) || resembles(key, "ssrf") {
        let is_surely_ours = word(key).to_lowercase().contains("srf");
        is_surely_ours && !value.is_object() || members(value).any(|(key, value)| may_restrict(key, value))
    } else if resembles(key, "evaluateEnabled") && !is_enabled(key)
        || SWITCHES.iter().any(|switch| resembles(key, switch))
    {
        is_no(value)
    } else {
        !only_permits(key, value) && resembles(key, BLOCKED) || !value.is_object() && resembles(key, INCLUDE)
    }
}

/// In a policy, a key that we do not know may mean anything.
fn may_restrict(key: &str, value: &Value) -> bool {
    !is_empty(value) && !is_remark(key) && !only_permits(key, value)
}

fn only_permits(key: &str, value: &Value) -> bool {
    let key = word(key).to_lowercase();
    // The start tells `allowedHostname` from `disallowedHostnames`, and the verb `hostnameAllowlist` from its opposite.
    let is = |known: &&str| {
        let has_verb = key.contains("allow") || key.contains("trust");
        has_verb && key.starts_with(&known[..2]) && percent_alike(&key, known) >= SURELY_ALIKE
    };
    PERMITS.iter().any(is) || SWITCHES.iter().any(is) && *value == true
}

/// Plain JSON has no comments, so people write them as keys, or put a sign before a key to turn it off.
fn is_remark(key: &str) -> bool {
    let key = word(key);
    key.starts_with(['_', '/', '#']) || REMARKS.contains(&key.trim_start_matches('$').to_lowercase().as_str())
}

fn is_no(value: &Value) -> bool {
    *value == false || *value == 0 || value.as_str().and_then(super::switch) == Some(false)
}

fn is_empty(value: &Value) -> bool {
    value.is_null() || value.as_array().is_some_and(Vec::is_empty)
}

fn resembles(key: &str, known: &str) -> bool {
    !is_remark(key) && percent_alike(&word(key).replace('_', ""), known) >= ALIKE
}

/// Of `"browser.ssrfPolicy"`, which is one key and not two, the last word.
fn word(key: &str) -> &str {
    let key = hidden_key(key).unwrap_or(key);
    if key.starts_with(['_', '/', '#']) { key } else { key.rsplit('.').next().unwrap_or(key) }
}

fn members(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

fn complaint(place: &str, key: &str) -> UnreadRule {
    if let Some(key) = hidden_key(key) {
        let key = format!("{place}{key}");
        let cause = format!("{key} is there twice, and the second hides a rule in the first");
        return UnreadRule { key, explanation: Explanation::new(cause).ask_user("merge them") };
    }
    let outer = [INCLUDE, "browser", POLICY, "enabled", "evaluateEnabled", BLOCKED];
    let remedy = match nearest(word(key), &[&outer[..], &SWITCHES].concat()) {
        Some(known @ (INCLUDE | "browser")) if known != key => format!("did you mean {known}?"),
        Some(known @ (POLICY | "enabled" | "evaluateEnabled")) => format!("did you mean browser.{known}?"),
        Some(known) if !outer[..2].contains(&known) => format!("did you mean browser.{POLICY}.{known}?"),
        _ => "correct, move or remove it".into(),
    };
    let key = format!("{place}{key}");
    let cause = format!("{key} is not a known key there, and may hold a rule");
    UnreadRule { key, explanation: Explanation::new(cause).ask_user(remedy) }
}
