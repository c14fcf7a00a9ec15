//! What the feed says of a call. It never holds anything that an agent types.

use serde::Serialize;

use crate::api::fields::{self, Fields};
use crate::api::{Failure, FailureKind, Operation, Ref, Result, Route, Shortfall};
use crate::mask;
use crate::ops::dispatch::handlers::Answer;
use crate::text::quote::abridged;

const LONGEST_WORD: usize = 100;
const LONGEST_REASON: usize = 400;

#[derive(Serialize)]
pub struct Summary {
    verb: String,
    pub r#ref: Option<Ref>,
    detail: Option<String>,
    #[serde(skip)]
    shows_failures: bool,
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

impl Summary {
    /// Takes the fields before they are read, so that a call which is refused shows too.
    pub fn of(route: &'static Route, fields: &Fields) -> Option<Self> {
        let spec = Some(route.spec_for(fields)).filter(|spec| spec.class.is_in_feed())?;
        let text = |name: &str| fields.get(name).and_then(fields::trimmed);
        let verb = match route.operation {
            Operation::Act => text("kind")?,
            Operation::CloseTab => "close".to_owned(),
            Operation::TabAction => text("action").filter(|action| action != "list")? + " tab",
            _ => {
                let words = route
                    .path
                    .split('/')
                    .filter(|word| !matches!(*word, "" | "tabs" | "hooks") && !word.starts_with(':'));
                words.collect::<Vec<_>>().join(" ")
            }
        };
        Some(Self {
            verb: abridged(&verb, LONGEST_WORD).to_string(),
            r#ref: text("ref").or_else(|| text("startRef")).and_then(|text| text.parse().ok()),
            detail: None,
            shows_failures: spec.shows_failures,
        })
    }

    pub fn with_detail(self, detail: Option<String>) -> Self {
        Self { detail: detail.map(|detail| abridged(&detail, LONGEST_WORD).to_string()), ..self }
    }

    pub fn outcome(&self, result: &Result<Answer>) -> Outcome {
        match result.as_ref().map(|answer| answer.shortfall) {
            Ok(None) => Outcome::Done,
            Ok(Some(Shortfall::DialogOpen)) => Outcome::HeldUp("a dialog is open"),
            Ok(Some(Shortfall::StepFailed(number))) => Outcome::Failed(format!("step {number} failed")),
            Err(failure) if failure.kind == FailureKind::PersonHasControl => Outcome::HeldUp("a person has control"),
            Err(failure) => Outcome::Failed(self.reason(failure)),
        }
    }

    fn reason(&self, failure: &Failure) -> String {
        if self.shows_failures {
            let text = failure.to_string();
            let words =
                text.split(' ').map(|word| if word.contains("://") { mask::host_and_path(word) } else { word.into() });
            return abridged(&words.collect::<Vec<_>>().join(" "), LONGEST_REASON).to_string();
        }
        match failure.kind {
            FailureKind::Timeout => "timed out",
            kind if kind.status() < 500 => "the request was refused",
            _ => "failed",
        }
        .to_owned()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::ops::dispatch::handlers;

    fn summary(operation: Operation, fields: Value) -> Summary {
        let fields = fields.as_object().unwrap();
        let detail = handlers::prepare(operation, fields.clone()).ok().and_then(|job| job.feed_detail);
        Summary::of(operation.route(), fields).unwrap().with_detail(detail)
    }

    #[test]
    fn nothing_that_was_typed_or_sent_is_repeated() {
        let calls = [
            (Operation::Act, json!({ "kind": "type", "ref": "e1", "text": "hunter2" })),
            (Operation::Act, json!({ "kind": "fill", "fields": [{ "ref": "e1", "value": "hunter2" }] })),
            (Operation::Act, json!({ "kind": "press", "key": "hunter2" })),
            (Operation::Act, json!({ "kind": "batch", "actions": [{ "kind": "insertText", "text": "hunter2" }] })),
            (Operation::Act, json!({ "kind": "evaluate", "fn": "login('hunter2')" })),
            (Operation::SetCredentials, json!({ "username": "a", "password": "hunter2" })),
            (Operation::AnswerDialog, json!({ "accept": true, "promptText": "hunter2" })),
        ];
        for (operation, fields) in calls {
            let summary = summary(operation, fields);
            let outcome = summary.outcome(&Err(Failure::act_failed("e1 holds \"hunter2\"")));
            assert!(!json!([summary, outcome]).to_string().contains("hunter2"));
        }
    }

    #[test]
    fn a_url_keeps_only_host_and_path() {
        let url = "https://me:hunter2@a.example:81/in?token=hunter2#hunter2";
        let summary = summary(Operation::OpenTab, json!({ "url": url }));
        assert_eq!((summary.verb.as_str(), summary.detail.as_deref()), ("open", Some("a.example:81/in")));
        let outcome = summary.outcome(&Err(Failure::failed(format!("could not load \"{url}\" today"))));
        assert_eq!(outcome, Outcome::Failed("could not load a.example:81/in today".into()));
    }

    #[test]
    fn a_reply_can_fall_short_of_success() {
        use crate::api::{Act, Request};
        let outcome = |mut reply: Value| {
            reply.as_object_mut().unwrap().extend([("ok".into(), true.into()), ("targetId".into(), "T".into())]);
            let shortfall = Act::shortfall(&serde_json::from_value(reply).unwrap());
            summary(Operation::Act, json!({ "kind": "close" })).outcome(&Ok(Answer { json: String::new(), shortfall }))
        };
        assert_eq!(outcome(json!({ "result": { "ok": false } })), Outcome::Done);
        assert_eq!(
            outcome(json!({ "results": [{ "ok": true }, { "ok": false }] })),
            Outcome::Failed("step 2 failed".into())
        );
        assert_eq!(outcome(json!({ "blockedByDialog": true })), Outcome::HeldUp("a dialog is open"));
    }
}
