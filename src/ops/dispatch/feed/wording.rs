//! What the feed says of a call. Only fields that are named here get in, so what an agent types never does.

use serde::{Deserialize, Serialize};
use url::Url;

use crate::api::fields;
use crate::api::values::keys::{Chord, Modifiers, Platform};
use crate::api::values::refs::Ref;
use crate::error::{Error, Result};
use crate::mask::{self, Place};
use crate::ops::{Fields, Method};
use crate::text::quote::abridged;

const LONGEST_WORD: usize = 100;
const LONGEST_REASON: usize = 400;
const HIDDEN: &str = "••••";
/// The errors of any other call may quote what it was given, or what its script found.
const QUOTABLE: [&str; 16] = [
    "click",
    "clickCoords",
    "hover",
    "drag",
    "scroll",
    "scrollIntoView",
    "open",
    "navigate",
    "back",
    "forward",
    "reload",
    "focus",
    "close",
    "snapshot",
    "screenshot",
    "start",
];

#[derive(Serialize)]
pub struct Summary {
    verb: String,
    pub r#ref: Option<Ref>,
    detail: Option<String>,
}

#[derive(Debug, PartialEq, Serialize)]
#[serde(tag = "status", content = "reason", rename_all = "camelCase")]
pub enum Outcome {
    Done,
    Failed(String),
    /// A person or a dialog was in the way.
    HeldUp(&'static str),
    Cancelled,
}

/// The parts of a successful reply that tell of less than success.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Caveats {
    blocked_by_dialog: bool,
    results: Vec<StepResult>,
}

#[derive(Deserialize)]
struct StepResult {
    ok: bool,
}

impl Summary {
    pub fn of(method: Method, path: &str, fields: &Fields) -> Option<Self> {
        let text = |name| fields.get(name).and_then(fields::trimmed);
        let verb = match path {
            "/act" => text("kind")?,
            "/tabs/:targetId" if method == Method::Delete => "close".to_owned(),
            "/tabs/action" => text("action").filter(|action| action != "list")? + " tab",
            _ => {
                let words =
                    path.split('/').filter(|word| !matches!(*word, "" | "tabs" | "hooks") && !word.starts_with(':'));
                words.collect::<Vec<_>>().join(" ")
            }
        };
        let count = |list, unit| Some(format!("{} {unit}", fields.get(list)?.as_array()?.len()));
        let detail = match verb.as_str() {
            "open" | "navigate" => text("url").map(|url| without_secrets(&url)),
            "type" | "insertText" => Some(HIDDEN.to_owned()),
            "press" => text("key").map(|key| if types_nothing(&key) { key } else { HIDDEN.to_owned() }),
            "fill" => count("fields", "fields"),
            "batch" => count("actions", "steps"),
            "scroll" => text("direction"),
            _ => None,
        };
        Some(Self {
            verb: abridged(&verb, LONGEST_WORD).to_string(),
            r#ref: text("ref").or_else(|| text("startRef")).and_then(|text| text.parse().ok()),
            detail: detail.map(|detail| abridged(&detail, LONGEST_WORD).to_string()),
        })
    }

    pub fn outcome(&self, result: &Result<String>) -> Outcome {
        let reason = match result {
            Ok(reply) => return outcome_of_reply(reply),
            Err(Error::PersonHasControl { .. }) => return Outcome::HeldUp("a person has control"),
            Err(error) if QUOTABLE.contains(&self.verb.as_str()) => {
                let text = error.to_string();
                let words =
                    text.split(' ').map(|word| if word.contains("://") { without_secrets(word) } else { word.into() });
                abridged(&words.collect::<Vec<_>>().join(" "), LONGEST_REASON).to_string()
            }
            Err(Error::Timeout(_)) => "timed out".to_owned(),
            Err(error) if error.status() < 500 => "the request was refused".to_owned(),
            Err(_) => "failed".to_owned(),
        };
        Outcome::Failed(reason)
    }
}

fn outcome_of_reply(reply: &str) -> Outcome {
    // Most replies have neither field, and some are megabytes long.
    let is_telling = reply.contains("\"blockedByDialog\"") || reply.contains("\"ok\":false");
    let caveats: Caveats = is_telling.then(|| serde_json::from_str(reply).ok()).flatten().unwrap_or_default();
    match caveats.results.iter().position(|step| !step.ok) {
        _ if caveats.blocked_by_dialog => Outcome::HeldUp("a dialog is open"),
        Some(index) => Outcome::Failed(format!("step {} failed", index + 1)),
        None => Outcome::Done,
    }
}

/// A password can be pressed key by key.
fn types_nothing(chord: &str) -> bool {
    let Ok(chord) = Chord::parse(chord, Platform::LOCAL) else { return false };
    let held = chord.keys().iter().fold(Modifiers::NONE, |held, key| held.with(key.modifier()));
    chord.keys().iter().all(|key| key.text(held).is_none_or(|text| text == "\r"))
}

/// Leaves out credentials, the query and the fragment.
fn without_secrets(url: &str) -> String {
    match Url::parse(url.trim_matches(['"', '`', '(', ')'])) {
        Ok(url) if url.has_host() => {
            format!(
                "{}{}",
                &url[url::Position::BeforeHost..url::Position::AfterPort],
                mask::text(Place::Log, url.path())
            )
        }
        Ok(url) if url.as_str() == "about:blank" => url.into(),
        _ => HIDDEN.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn summary(path: &str, fields: Value) -> Summary {
        Summary::of(Method::Post, path, fields.as_object().unwrap()).unwrap()
    }

    #[test]
    fn nothing_that_was_typed_or_sent_is_repeated() {
        let calls = [
            ("/act", json!({ "kind": "type", "ref": "e1", "text": "hunter2" })),
            ("/act", json!({ "kind": "fill", "fields": [{ "ref": "e1", "value": "hunter2" }] })),
            ("/act", json!({ "kind": "press", "key": "hunter2" })),
            ("/act", json!({ "kind": "batch", "actions": [{ "kind": "insertText", "text": "hunter2" }] })),
            ("/act", json!({ "kind": "evaluate", "fn": "login('hunter2')" })),
            ("/set/credentials", json!({ "username": "a", "password": "hunter2" })),
            ("/hooks/dialog", json!({ "promptText": "hunter2" })),
        ];
        for (path, fields) in calls {
            let summary = summary(path, fields);
            let outcome = summary.outcome(&Err(Error::ActFailed("e1 holds \"hunter2\"".into())));
            assert!(!json!([summary, outcome]).to_string().contains("hunter2"));
        }
    }

    #[test]
    fn a_url_keeps_only_host_and_path() {
        let url = "https://me:hunter2@a.example:81/in?token=hunter2#hunter2";
        let summary = summary("/tabs/open", json!({ "url": url }));
        assert_eq!((summary.verb.as_str(), summary.detail.as_deref()), ("open", Some("a.example:81/in")));
        let outcome = summary.outcome(&Err(Error::Failed(format!("could not load \"{url}\" today"))));
        assert_eq!(outcome, Outcome::Failed("could not load a.example:81/in today".into()));
    }

    #[test]
    fn only_keys_that_type_nothing_are_named() {
        assert!(["Enter", "Tab", "Control+a", "Shift+Tab"].into_iter().all(types_nothing));
        assert!(!["a", "Shift+a", "KeyA", "Space", "Numpad1"].into_iter().any(types_nothing));
    }

    #[test]
    fn a_reply_can_fall_short_of_success() {
        assert_eq!(outcome_of_reply(r#"{"ok":true,"result":{"ok":false}}"#), Outcome::Done);
        assert_eq!(
            outcome_of_reply(r#"{"results":[{"ok":true},{"ok":false}]}"#),
            Outcome::Failed("step 2 failed".into())
        );
        assert_eq!(outcome_of_reply(r#"{"blockedByDialog":true}"#), Outcome::HeldUp("a dialog is open"));
    }
}
