//! Checks a tool's input against the top level of its schema. The browser checks nothing, and few pages do.

use serde_json::{Map, Value, json};

use crate::api::{Failure, Result};
use crate::mask;
use crate::text::quote::{abridged, quoted};
use crate::text::spelling::nearest;

const LONGEST_NAME: usize = 100;

/// `schema` must be masked, as a failure may quote it.
pub fn check(input: &Map<String, Value>, schema: &Value) -> Result<()> {
    let properties = schema.get("properties").and_then(Value::as_object);
    let known: Vec<_> = properties.into_iter().flatten().map(|(name, _)| &**name).collect();
    let is_open = schema.get("additionalProperties").map_or(known.is_empty(), |more| *more != false)
        || ["patternProperties", "allOf", "anyOf", "oneOf", "$ref"].iter().any(|key| schema.get(key).is_some());
    for (name, value) in input {
        let types: Vec<_> = match properties.and_then(|properties| properties.get(name)) {
            Some(property) => words(property.get("type")).collect(),
            None if is_open => continue,
            None => return Err(unknown("the tool takes no", name, &known)),
        };
        if !types.is_empty() && !types.iter().any(|wanted| is_of_type(value, wanted)) {
            return Err(Failure::invalid(format!(
                "{} must be of the type {}",
                shown(name),
                shown(&types.join(" or "))
            )));
        }
    }
    match words(schema.get("required")).find(|name| !input.contains_key(*name)) {
        Some(missing) => Err(Failure::invalid(format!("the tool's input needs {}", shown(missing)))),
        None => Ok(()),
    }
}

/// Suggests the nearest of the `known` names.
pub fn unknown(cause: &str, name: &str, known: &[&str]) -> Failure {
    let guess = nearest(name, known).map(|near| format!("did you mean {}? ", shown(near))).unwrap_or_default();
    Failure::invalid(format!("{cause} {}", shown(name))).advice(format!("{guess}`tools` lists what there is"))
}

/// Has each argument that is named like a password masked as a typed one is.
pub fn remember_passwords(input: &Map<String, Value>) {
    for (name, value) in input {
        match value {
            Value::Object(members) => remember_passwords(members),
            Value::String(text) if mask::is_name_of_secret(name) && name.to_lowercase().contains("pass") => {
                mask::remember_typed(
                    &json!({ "edit": crate::host::random::hex(8), "name": name, "text": text }).to_string(),
                )
            }
            _ => {}
        }
    }
}

/// A schema gives one word, or a list of them.
fn words(value: Option<&Value>) -> impl Iterator<Item = &str> {
    let listed =
        value.into_iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    listed.filter_map(Value::as_str)
}

fn is_of_type(value: &Value, wanted: &str) -> bool {
    match wanted {
        "string" => value.is_string(),
        "number" => value.is_number(),
        "integer" => value.as_f64().is_some_and(|number| number.fract() == 0.0),
        "boolean" => value.is_boolean(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        "null" => value.is_null(),
        _ => true,
    }
}

fn shown(name: &str) -> String {
    quoted(&abridged(&mask::text(mask::Place::Page, name), LONGEST_NAME))
}
