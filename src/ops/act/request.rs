//! The body of `POST /act`: one type for each kind, and everything that can be checked without a browser.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::kinds::*;
use crate::api::fields::{self, Fields, Timeout};
use crate::error::{Error, Result};
use crate::ops::Engine;

const KINDS: &str = "click, clickCoords, type, insertText, press, hover, scrollIntoView, scroll, mouse, drag, select, \
                     fill, resize, wait, evaluate, close or batch";
const TAKE_SELECTORS: [&str; 6] = ["click", "type", "select", "hover", "scrollIntoView", "wait"];
const MOST_BATCHED: usize = 100;
const MOST_NESTED_BATCHES: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Act {
    #[serde(flatten)]
    pub action: Action,
    /// Adds `changes` to the reply.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub observe: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub engine: Option<Engine>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Action {
    Click(Click),
    ClickCoords(ClickCoords),
    Type(Type),
    InsertText(InsertText),
    Press(Press),
    Hover(OnElement),
    ScrollIntoView(OnElement),
    Scroll(Scroll),
    Mouse(Mouse),
    Drag(Drag),
    Select(Select),
    Fill(Fill),
    Resize(Resize),
    Wait(Wait),
    Evaluate(Evaluate),
    Close,
    Batch(Batch),
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Batch {
    pub actions: Vec<Step>,
    pub stop_on_error: bool,
    /// That of each step which has none of its own.
    pub timeout_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    /// Has to name the batch's own tab.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
}

impl From<Action> for Act {
    fn from(action: Action) -> Self {
        Self { action, observe: false, engine: None }
    }
}

impl Act {
    pub fn from_fields(fields: Fields) -> Result<Self> {
        #[derive(Deserialize)]
        struct Manner {
            #[serde(default)]
            observe: bool,
            engine: Option<Engine>,
        }
        let Manner { observe, engine } = read(picked(&fields, &["observe", "engine"]), &[])?;
        let beside = [&["kind", "observe", "engine"], fields::SHARED].concat();
        let action = Reader { batched: 0, depth: 0 }.action(fields, &beside)?;
        engine.map(|engine| action.check_engine(engine)).transpose()?;
        Ok(Self { action, observe, engine })
    }
}

impl<'de> Deserialize<'de> for Act {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_fields(Fields::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}

impl Action {
    /// The steps of a batch at every depth; nothing for another kind.
    pub fn steps(&self) -> Vec<&Step> {
        let Self::Batch(batch) = self else { return Vec::new() };
        batch.actions.iter().flat_map(|step| [step].into_iter().chain(step.action.steps())).collect()
    }

    /// Whether the element to act on is named by a CSS selector. That of `wait` is a condition, not a target.
    pub fn aims_by_selector(&self) -> bool {
        match self {
            Self::Click(Click { r#ref, .. })
            | Self::Type(Type { r#ref, .. })
            | Self::Select(Select { r#ref, .. })
            | Self::Hover(OnElement { r#ref, .. })
            | Self::ScrollIntoView(OnElement { r#ref, .. }) => r#ref.is_none(),
            Self::Drag(drag) => drag.start_ref.is_none() || (drag.end_ref.is_none() && drag.end_selector.is_some()),
            _ => false,
        }
    }

    pub fn runs_script(&self) -> bool {
        matches!(self, Self::Evaluate(_) | Self::Wait(Wait { r#fn: Some(_), .. }))
    }
}

/// Counts what a batch holds while reading it.
struct Reader {
    batched: usize,
    depth: usize,
}

impl Reader {
    /// The names `beside` are not the kind's to read.
    fn action(&mut self, fields: Fields, beside: &[&str]) -> Result<Action> {
        let kind = fields.get("kind").and_then(fields::trimmed).unwrap_or_default();
        let has_selector = fields.get("selector").is_some_and(|selector| !fields::is_unused(selector));
        let is_kind = KINDS.split([',', ' ']).any(|known| known == kind && !matches!(known, "" | "or"));
        if has_selector && is_kind && !TAKE_SELECTORS.contains(&kind.as_str()) {
            return Err(Error::ActSelectorUnsupported(format!("{kind} takes no selector; leave it out")));
        }
        let Limit { timeout_ms } = read(picked(&fields, &["timeoutMs"]), &[])?;
        Ok(match kind.as_str() {
            "click" => Action::Click(checked(fields, beside)?),
            "clickCoords" => Action::ClickCoords(checked(fields, beside)?),
            "type" => Action::Type(checked(fields, beside)?),
            "insertText" => Action::InsertText(checked(fields, beside)?),
            "press" => Action::Press(checked(fields, beside)?),
            "hover" => Action::Hover(checked(fields, beside)?),
            "scrollIntoView" => Action::ScrollIntoView(checked(fields, beside)?),
            "scroll" => Action::Scroll(checked(fields, beside)?),
            "mouse" => Action::Mouse(checked(fields, beside)?),
            "drag" => Action::Drag(checked(fields, beside)?),
            "select" => Action::Select(checked(fields, beside)?),
            "fill" => Action::Fill(checked(fields, beside)?),
            "resize" => Action::Resize(checked(fields, beside)?),
            "wait" => Action::Wait(checked(fields, beside)?),
            "evaluate" => Action::Evaluate(checked(fields, beside)?),
            "close" => read(fields, beside).map(|Limit { .. }| Action::Close)?,
            "batch" => Action::Batch(self.batch(fields, beside, timeout_ms.0)?),
            "" => return Err(Error::ActKindRequired(format!("kind is required; use {KINDS}"))),
            _ => return Err(Error::ActKindRequired(format!("kind is not one that exists; use {KINDS}"))),
        })
    }

    fn batch(&mut self, mut fields: Fields, beside: &[&str], timeout_ms: Option<u64>) -> Result<Batch> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Rest {
            stop_on_error: Option<bool>,
        }
        let entries = fields.shift_remove("actions");
        let Rest { stop_on_error } = read(fields, &[&["actions", "timeoutMs"], beside].concat())?;
        let entries = match entries {
            Some(Value::Array(entries)) if !entries.is_empty() => entries,
            _ => return Err(invalid("actions must be a list of at least one action")),
        };
        self.batched += entries.len();
        if self.batched > MOST_BATCHED {
            return Err(invalid(format!("a batch holds at most {MOST_BATCHED} actions in all; split it")));
        }
        if self.depth > MOST_NESTED_BATCHES {
            return Err(invalid(format!("batches nest at most {MOST_NESTED_BATCHES} deep; flatten them")));
        }
        self.depth += 1;
        let steps = entries.into_iter().enumerate().map(|(index, entry)| {
            self.step(entry, timeout_ms).map_err(|error| match error {
                Error::ActSelectorUnsupported(why) => Error::ActSelectorUnsupported(format!("actions[{index}]: {why}")),
                other => invalid(format!("actions[{index}]: {other}")),
            })
        });
        let actions = steps.collect::<Result<_>>()?;
        self.depth -= 1;
        Ok(Batch { actions, stop_on_error: stop_on_error.unwrap_or(true), timeout_ms })
    }

    fn step(&mut self, entry: Value, timeout_ms: Option<u64>) -> Result<Step> {
        let Value::Object(mut fields) = entry else { return Err(invalid("must be an object with a kind")) };
        fields::take_handles(&mut fields, false)?;
        fields::check_shared(&mut fields)?;
        fields.entry("timeoutMs").or_insert(timeout_ms.into());
        let target_id = fields.get("targetId").and_then(fields::trimmed);
        Ok(Step { action: self.action(fields, &["kind", "targetId"])?, target_id })
    }
}

/// What every kind takes.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Limit {
    #[serde(default)]
    timeout_ms: Timeout,
}

fn picked(fields: &Fields, names: &[&str]) -> Fields {
    names.iter().filter_map(|&name| Some((name.to_owned(), fields.get(name)?.clone()))).collect()
}

fn read<T: DeserializeOwned>(fields: Fields, beside: &[&str]) -> Result<T> {
    fields::parse_beside(fields, beside).map_err(|error| invalid(error.to_string()))
}

fn checked<K: Kind + DeserializeOwned>(fields: Fields, beside: &[&str]) -> Result<K> {
    let kind: K = read(fields, beside)?;
    kind.check()?;
    Ok(kind)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn read(body: Value) -> Result<Act> {
        Act::from_fields(body.as_object().unwrap().clone())
    }

    fn refusal(body: Value) -> String {
        let body = read(body).unwrap_err().body();
        format!("{} {}", body["code"].as_str().unwrap(), body["error"].as_str().unwrap())
    }

    #[test]
    fn a_request_survives_being_written_and_read() {
        let steps = json!([
            { "kind": "click", "ref": "@12", "modifiers": ["Shift"], "button": "right", "targetId": "t1" },
            { "kind": "type", "ref": "f1e2", "text": " ", "submit": "yes" },
            { "kind": "press", "key": " " },
            { "kind": "fill", "fields": [{ "ref": "e1", "value": 36 }, { "ref": "e2", "type": "radio", "value": true }] },
            { "kind": "drag", "startRef": "e1", "offsetX": "-40" },
            { "kind": "wait", "timeMs": 0, "loadState": "load" },
            { "kind": "batch", "actions": [{ "kind": "close" }], "stopOnError": false },
        ]);
        let act = read(json!({ "kind": "batch", "actions": steps, "timeoutMs": 900 })).unwrap();
        assert_eq!(act.action.steps().len(), 8);
        assert_eq!(read(serde_json::to_value(&act).unwrap()), Ok(act));
    }

    #[test]
    fn a_refusal_has_its_code_and_names_the_field() {
        let cases = [
            (json!({ "kind": "Click" }), "ACT_KIND_REQUIRED kind is not"),
            (json!({ "kind": "click" }), "ACT_INVALID_REQUEST ref is required"),
            (json!({ "kind": "click", "ref": "#go" }), "ACT_INVALID_REQUEST ref must be a ref"),
            (json!({ "kind": "hover", "ref": 1, "timeoutMs": 0 }), "ACT_INVALID_REQUEST timeoutMs"),
            (json!({ "kind": "press", "key": "hello" }), "ACT_INVALID_REQUEST unknown key"),
            (json!({ "kind": "press", "key": "a", "selector": "p" }), "ACT_SELECTOR_UNSUPPORTED press"),
            (json!({ "kind": "mouse", "event": "move", "x": 1 }), "ACT_INVALID_REQUEST x and y"),
            (
                json!({ "kind": "drag", "startRef": 1, "position": "after", "offsetX": 1 }),
                "ACT_INVALID_REQUEST position",
            ),
            (json!({ "kind": "batch", "actions": [{ "kind": "go" }] }), "ACT_INVALID_REQUEST actions[0]: kind"),
        ];
        for (body, start) in cases {
            let refusal = refusal(body);
            assert!(refusal.starts_with(start), "{refusal}");
        }
    }
}
