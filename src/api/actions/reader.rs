//! An action as JSON: reading it, writing it and describing it.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use super::{Action, Batch, BatchStep, KINDS, KindEntry};
use crate::api::fields::{self, Fields};
use crate::api::request::require_or;
use crate::api::{Failure, FailureKind, LocatorOrSelector, Result};

const MOST_BATCHED: usize = 100;
const MOST_NESTED_BATCHES: usize = 5;

pub fn kind_in(fields: &Fields) -> Option<&'static KindEntry> {
    let name = fields.get("kind").and_then(fields::trimmed)?;
    KINDS.iter().find(|kind| kind.name == name)
}

/// Reads and checks an action, and every step of a batch. The names `beside` are not the action's.
pub fn read_action(fields: Fields, beside: &[&str]) -> Result<Action> {
    let action = Reader { batched: 0, depth: 0 }.action(fields, beside);
    action.map_err(|failure| match failure.kind {
        FailureKind::Invalid => failure.with_kind(FailureKind::ActInvalid),
        _ => failure,
    })
}

/// Counts what a batch holds while reading it.
struct Reader {
    batched: usize,
    depth: usize,
}

impl Reader {
    fn action(&mut self, mut fields: Fields, beside: &[&str]) -> Result<Action> {
        let kind = kind_in(&fields).ok_or_else(|| unknown_kind(&fields))?;
        let (own, selectors) = ((kind.field_names)(), kind.spec.selectors.iter().map(|(_, name)| *name));
        let beside: Vec<_> = beside.iter().copied().chain(["kind"]).chain(selectors).collect();
        let is_given = |fields: &Fields, name: &str| fields.get(name).is_some_and(|value| !fields::is_unused(value));
        if is_given(&fields, "selector") && !own.contains(&"selector") && !beside.contains(&"selector") {
            let cause = format!("{} takes no selector", kind.name);
            return Err(Failure::new(FailureKind::ActSelectorUnsupported, cause).advice("leave it out"));
        }
        fields::check_names(&fields, own, &beside)?;
        kind.spec.selectors.iter().try_for_each(|pair| LocatorOrSelector::join(&mut fields, *pair))?;
        if let Some((name, _)) = kind.spec.selectors.first().filter(|(name, _)| !is_given(&fields, name)) {
            return Err(missing_element(name));
        }
        let steps = fields.shift_remove("actions");
        let mut action = (kind.read)(fields, &beside)?;
        if let Action::Batch(batch) = &mut action {
            self.fill(batch, steps)?;
        }
        action.kind().check().map(|()| action)
    }

    fn fill(&mut self, batch: &mut Batch, steps: Option<Value>) -> Result<()> {
        let steps = match steps {
            Some(Value::Array(steps)) if !steps.is_empty() => steps,
            _ => return Err(Failure::invalid("actions must be a list of at least one action")),
        };
        self.batched += steps.len();
        require_or(
            self.batched <= MOST_BATCHED,
            format!("a batch holds at most {MOST_BATCHED} actions in all"),
            "split it",
        )?;
        require_or(
            self.depth <= MOST_NESTED_BATCHES,
            format!("batches nest at most {MOST_NESTED_BATCHES} deep"),
            "flatten them",
        )?;
        self.depth += 1;
        for (index, step) in steps.into_iter().enumerate() {
            let step = self.step(step).map_err(|failure| match failure.kind {
                FailureKind::ActSelectorUnsupported => failure,
                _ => failure.with_kind(FailureKind::ActInvalid),
            });
            batch.actions.push(step.map_err(|failure| failure.about(format!("actions[{index}]")))?);
        }
        self.depth -= 1;
        Ok(())
    }

    fn step(&mut self, step: Value) -> Result<BatchStep> {
        let Value::Object(mut fields) = step else { return Err(Failure::invalid("must be an object with a kind")) };
        fields::read_tab_aliases(&mut fields, false)?;
        fields::check_shared(&mut fields)?;
        let (target_id, timeout_ms) = (fields.get("targetId").and_then(fields::trimmed), fields::timeout_ms(&fields)?);
        Ok(BatchStep { action: self.action(fields, &["targetId", "timeoutMs"])?, target_id, timeout_ms })
    }
}

pub(super) fn missing_element(field: &str) -> Failure {
    Failure::invalid(format!("{field} is required")).advice("give a name in double quotes, or a ref from a snapshot")
}

fn unknown_kind(fields: &Fields) -> Failure {
    let is_given = fields.get("kind").and_then(fields::trimmed).is_some();
    let names: Vec<_> = KINDS.iter().map(|kind| kind.name).collect();
    let cause = if is_given { "kind is not one that exists" } else { "kind is required" };
    Failure::new(FailureKind::ActKindRequired, cause).advice(format!("use one of {}", names.join(", ")))
}

impl<'de> Deserialize<'de> for Action {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read_action(Fields::deserialize(deserializer)?, &[]).map_err(serde::de::Error::custom)
    }
}

impl Serialize for Action {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = Fields::from_iter([("kind".to_owned(), self.entry().name.into())]);
        if let Value::Object(own) = self.own_fields() {
            fields.extend(own.into_iter().filter(|(_, value)| !value.is_null()));
        }
        self.spec().selectors.iter().for_each(|pair| LocatorOrSelector::split(&mut fields, *pair));
        fields.serialize(serializer)
    }
}

impl JsonSchema for Action {
    fn schema_name() -> Cow<'static, str> {
        "Action".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let refer_to = |kind: &KindEntry| {
            let name = format!("{}Action", kind.type_name);
            // A batch holds actions, so the name is taken before the schema is made.
            if !generator.definitions().contains_key(&name) {
                generator.definitions_mut().insert(name.clone(), true.into());
                let schema = (kind.schema)(generator);
                generator.definitions_mut().insert(name.clone(), schema.into());
            }
            json!({ "$ref": format!("#{}/{name}", generator.settings().definitions_path) })
        };
        json_schema!({ "oneOf": KINDS.iter().map(refer_to).collect::<Vec<_>>() })
    }
}

/// Adds `kind` and the fields for CSS selectors to the schema of a kind's type.
pub(super) fn kind_schema(kind: &KindEntry, mut schema: Schema) -> Schema {
    let mut properties = Fields::from_iter([("kind".to_owned(), json!({ "type": "string", "const": kind.name }))]);
    properties.extend(schema.get("properties").and_then(Value::as_object).cloned().unwrap_or_default());
    let mut required = vec![json!("kind")];
    required.extend(schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default());
    for (name, selector) in kind.spec.selectors {
        let description = format!("A CSS selector in place of `{name}`, if browser.actionSelectors allows that.");
        properties.insert(
            (*selector).to_owned(),
            json!({ "type": "string", "description": description, "x-mcp": "unlisted" }),
        );
        required.retain(|field| field != name);
    }
    schema.insert("properties".into(), properties.into());
    schema.insert("required".into(), required.into());
    schema
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(body: Value) -> Result<Action> {
        read_action(body.as_object().unwrap().clone(), &[])
    }

    #[test]
    fn an_action_survives_being_written_and_read() {
        let steps = json!([
            { "kind": "click", "ref": "@12", "modifiers": ["Shift"], "button": "right", "targetId": "t1" },
            { "kind": "type", "selector": "#name", "text": " ", "submit": "yes", "timeoutMs": 900 },
            { "kind": "press", "key": " " },
            { "kind": "fill", "fields": [{ "ref": "e1", "value": 36 }, { "ref": "e2", "type": "radio", "value": true }] },
            { "kind": "drag", "startRef": "e1", "offsetX": "-40" },
            { "kind": "wait", "timeMs": 0, "loadState": "load" },
            { "kind": "batch", "actions": [{ "kind": "close" }], "stopOnError": false },
        ]);
        let action = read(json!({ "kind": "batch", "actions": steps })).unwrap();
        assert_eq!(action.steps().len(), 8);
        assert_eq!(json!(action)["actions"][1]["selector"], "#name");
        assert_eq!(read(json!(action)), Ok(action));
    }

    #[test]
    fn a_refusal_has_its_code_and_names_the_field() {
        let step = |step: Value| json!({ "kind": "batch", "actions": [step] });
        let cases = [
            (json!({ "kind": "Click" }), "ACT_KIND_REQUIRED kind is not"),
            (json!({ "kind": "click" }), "ACT_INVALID_REQUEST ref is required"),
            (json!({ "kind": "click", "refs": "e1" }), "ACT_INVALID_REQUEST refs is not a known"),
            (json!({ "kind": "click", "ref": "#go" }), "ACT_INVALID_REQUEST ref must be a ref"),
            (json!({ "kind": "click", "ref": { "selector": "p" } }), "ACT_INVALID_REQUEST ref must be"),
            (json!({ "kind": "click", "ref": 1, "selector": "p" }), "ACT_INVALID_REQUEST ref does not go with"),
            (json!({ "kind": "click", "ref": 1, "actions": [{}] }), "ACT_INVALID_REQUEST actions is not a known"),
            (step(json!({ "kind": "hover", "ref": 1, "timeoutMs": 0 })), "ACT_INVALID_REQUEST actions[0]: timeoutMs"),
            (json!({ "kind": "press", "key": "hello" }), "ACT_INVALID_REQUEST unknown key"),
            (json!({ "kind": "press", "key": "a", "selector": "p" }), "ACT_SELECTOR_UNSUPPORTED press"),
            (json!({ "kind": "mouse", "event": "move", "x": 1 }), "ACT_INVALID_REQUEST x and y"),
            (
                json!({ "kind": "drag", "startRef": 1, "position": "after", "offsetX": 1 }),
                "ACT_INVALID_REQUEST position",
            ),
            (step(json!({ "kind": "go" })), "ACT_INVALID_REQUEST actions[0]: kind"),
        ];
        for (body, start) in cases {
            let failure = read(body).unwrap_err();
            let refusal = format!("{} {failure}", failure.kind.code().unwrap());
            assert!(refusal.starts_with(start), "{refusal}");
        }
    }
}
