//! The protocol's JSON, indexed by qualified name.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

/// Keys are qualified, as in `Page.Frame` and `Page.navigate`.
#[derive(Default)]
pub struct Schema {
    pub types: BTreeMap<String, Value>,
    pub commands: BTreeMap<String, Value>,
    pub events: BTreeMap<String, Value>,
}

impl Schema {
    pub fn read(folder: &Path) -> Self {
        let mut schema = Self::default();
        for file in ["browser_protocol.json", "js_protocol.json"] {
            let text = fs::read_to_string(folder.join(file)).expect("the schema is readable");
            let protocol: Value = serde_json::from_str(&text).expect("the schema is JSON");
            for domain in list(&protocol["domains"]) {
                let qualified = |section: &str, key: &'static str| {
                    list(&domain[section]).iter().map(move |item| {
                        (format!("{}.{}", string(&domain["domain"]), string(&item[key])), item.clone())
                    })
                };
                schema.types.extend(qualified("types", "id"));
                schema.commands.extend(qualified("commands", "name"));
                schema.events.extend(qualified("events", "name"));
            }
        }
        schema
    }
}

/// An absent list is an empty one.
pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
