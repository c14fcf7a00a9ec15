//! The tool's definition. Hosts send it to the model with every turn, so each word counts.

use serde_json::{Value, json};

use super::catalog::CATALOG;
use crate::api::actions::KINDS;
use crate::api::fields::{self, Fields};
use crate::api::{Failure, Result};
use crate::text::spelling::nearest;

pub const TOOL_NAME: &str = "browser";

/// `{actions}` stands for the usages in the table of actions. Lines that mention `fn` are left out while scripts are
/// turned off.
const DESCRIPTION: &str = include_str!("description.txt");

pub fn definition(allows_scripts: bool) -> Value {
    let usages: Vec<_> =
        KINDS.iter().flat_map(|kind| kind.spec.mcp_usages()).filter(|usage| usage.contains(' ')).collect();
    let description = DESCRIPTION.replace("{actions}", &usages.join(" | "));
    let lines = description.lines().filter(|line| allows_scripts || !line.contains(" fn"));
    let is_offered = |name: &str| allows_scripts || !matches!(name, "evaluate" | "fn");
    let actions: Vec<_> = CATALOG.actions.keys().filter(|name| is_offered(name)).collect();
    let mut properties = Fields::from_iter([("action".to_owned(), json!({ "type": "string", "enum": actions }))]);
    properties.extend(CATALOG.listed.clone().into_iter().filter(|(name, _)| is_offered(name)));
    json!({
        "name": TOOL_NAME,
        "description": lines.collect::<Vec<_>>().join("\n"),
        "inputSchema": { "type": "object", "properties": properties, "required": ["action"] },
        "annotations": { "openWorldHint": true },
    })
}

/// A route may take more than the tool offers.
pub fn check_names(arguments: &Fields) -> Result<()> {
    let known: Vec<_> = CATALOG.listed.keys().chain(&CATALOG.unlisted).map(String::as_str).chain(["action"]).collect();
    match arguments.iter().find(|(name, value)| !known.contains(&name.as_str()) && !fields::is_unused(value)) {
        Some((name, _)) => {
            let name = format!("{name:.60}");
            let guess = nearest(&name, &known).map(|known| format!("did you mean {known}?"));
            let advice = guess.unwrap_or_else(|| "the tool's schema lists them".to_owned());
            Err(Failure::invalid(format!("there is no argument {name}")).advice(advice))
        }
        None => Ok(()),
    }
}

/// Whether this is how a model that fills in every argument leaves one unused.
pub fn leaves_unused(name: &str, value: &Value) -> bool {
    match CATALOG.type_of(name) {
        Some("number") => *value == false || value.as_f64() == Some(0.0),
        // As a text to type, `false` is that word.
        Some("boolean" | "string") => *value == false && name != "text",
        _ => false,
    }
}
