//! The tool's actions and their arguments, as the tables of routes and of actions give them.
//!
//! A field of a request is an argument of the tool, unless its schema has the mark `x-mcp`:
//! - `refused`: the tool does not take it.
//! - `unlisted`: the tool takes it, but leaves it out of its schema, as few callers need it.
//! - `offIsMeant`: its `false` or 0 is a value. In other optional fields, models use those to mean "not set".

use std::sync::LazyLock;

use indexmap::IndexMap;
use schemars::{Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::actions::KINDS;
use crate::api::fields::Fields;
use crate::api::routes::ROUTES;
use crate::api::stored_schemas::{Derivation, derived_or};
use crate::api::{Operation, Route, SnapshotFormat, openclaw};
use crate::formats::packed::{Packed, packed_file};

pub(super) const STORED: Packed = packed_file!("codegen/schemas", "mcp-arguments.json");

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::new);

pub struct Catalog {
    /// By name. Each kind of `act` is an action too, which spares the caller a level.
    pub actions: IndexMap<&'static str, ToolAction>,
    /// The schema of each argument that the tool lists.
    pub listed: Fields,
    pub unlisted: Vec<String>,
}

pub struct ToolAction {
    /// The first, if it has several, as `emulate` does.
    pub route: &'static Route,
    pub is_kind: bool,
    /// The arguments whose `false` or 0 is a value.
    pub meant_when_off: Vec<String>,
}

/// What the tool reads itself, or passes on as the call's scope. Each is a string, a number or a switch.
const OWN_ARGUMENTS: [(&str, &str); 9] = [
    ("kind", "string"),
    ("targetId", "string"),
    ("profile", "string"),
    ("node", "string"),
    ("session", "string"),
    ("timeoutMs", "number"),
    ("observe", "boolean"),
    ("device", "string"),
    ("limit", "number"),
];

impl Catalog {
    fn new() -> Self {
        let Arguments { listed, unlisted, mut meant_when_off } =
            serde_json::from_value(arguments()).expect("the arguments have their own type's shape");
        let mut actions = IndexMap::new();
        for (name, route, is_kind, _) in offered() {
            let meant_when_off = meant_when_off.swap_remove(name).unwrap_or_default();
            actions.entry(name).or_insert(ToolAction { route, is_kind, meant_when_off });
        }
        Self { actions, listed, unlisted }
    }

    /// `string`, `number`, `boolean` or `array`.
    pub fn type_of(&self, argument: &str) -> Option<&str> {
        self.listed.get(argument).and_then(type_of)
    }
}

/// Each action's name and route, whether it is a kind of `act`, and its request's schema.
fn offered() -> Vec<(&'static str, &'static Route, bool, Derivation)> {
    let routes = ROUTES.iter().map(|route| (route, false, &route.spec, route.request_schema));
    let kinds = KINDS.iter().map(|kind| (Operation::Act.route(), true, &kind.spec, kind.schema));
    let mut offered = Vec::new();
    for (route, is_kind, spec, schema) in routes.chain(kinds) {
        offered.extend(spec.mcp_names().map(|name| (name, route, is_kind, schema)));
    }
    offered
}

/// What the catalog takes from the requests' schemas.
pub(super) fn arguments() -> Value {
    derived_or(STORED, || {
        let unlisted = ["tabId", "target", openclaw::TARGET_URL, openclaw::NESTED_REQUEST].map(str::to_owned).into();
        let mut arguments = Arguments { unlisted, ..Arguments::default() };
        let mut generator = SchemaGenerator::default();
        for (name, _, _, schema) in offered() {
            let names = arguments.add(&schema(&mut generator), generator.definitions());
            arguments.meant_when_off.entry(name.to_owned()).or_insert(names);
        }
        let listed = &mut arguments.listed;
        listed.extend(OWN_ARGUMENTS.map(|(name, r#type)| (name.to_owned(), json!({ "type": r#type }))));
        // OpenClaw's name for `format` says which action it is for.
        listed.insert(
            "snapshotFormat".to_owned(),
            simplified(generator.subschema_for::<SnapshotFormat>().as_value(), generator.definitions()),
        );
        json!(arguments)
    })
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Arguments {
    listed: Fields,
    unlisted: Vec<String>,
    /// By action.
    meant_when_off: IndexMap<String, Vec<String>>,
}

impl Arguments {
    /// Gives the names of those whose `false` or 0 is a value.
    fn add(&mut self, request: &Schema, definitions: &Fields) -> Vec<String> {
        let is_required = |name: &str| list_in(request.as_value(), "required").iter().any(|field| field == name);
        let mut meant_when_off = Vec::new();
        for (name, schema) in properties_of(request.as_value()) {
            match mark_of(schema) {
                Some("refused") => {}
                Some("unlisted") => self.unlisted.push(name.clone()),
                mark => {
                    let schema = simplified(schema, definitions);
                    let can_be_off = matches!(type_of(&schema), Some("number" | "boolean"));
                    meant_when_off.extend((mark.is_some() || (can_be_off && is_required(name))).then(|| name.clone()));
                    self.listed.entry(name).or_insert(schema);
                }
            }
        }
        meant_when_off
    }
}

/// Keeps only the type and the choices. Hosts send the schema to the model with every turn, and some refuse more.
fn simplified(schema: &Value, definitions: &Fields) -> Value {
    let referred =
        schema.get("$ref").and_then(Value::as_str).and_then(|path| definitions.get(path.rsplit('/').next()?));
    // An optional field is "this or null".
    if let Some(inner) = referred.or(list_in(schema, "anyOf").first()) {
        return simplified(inner, definitions);
    }
    match (type_of(schema), schema.get("items"), schema.get("enum")) {
        (Some("array"), Some(items), _) => {
            let items = simplified(items, definitions);
            json!({ "type": "array", "items": if type_of(&items) == Some("string") { json!({ "type": "string" }) } else { items } })
        }
        // A step of a batch.
        _ if schema.get("oneOf").is_some() => {
            json!({ "type": "object", "properties": { "kind": { "type": "string" } }, "additionalProperties": true })
        }
        (Some("object"), ..) => {
            let listed = properties_of(schema).filter(|(_, inner)| mark_of(inner).is_none());
            json!({ "type": "object", "properties": listed.map(|(name, inner)| (name.clone(), simplified(inner, definitions))).collect::<Fields>() })
        }
        (Some("integer"), ..) => json!({ "type": "number" }),
        (r#type, _, Some(choices)) => json!({ "type": r#type, "enum": choices }),
        (r#type, ..) => json!({ "type": r#type }),
    }
}

fn type_of(schema: &Value) -> Option<&str> {
    list_in(schema, "type").first().or(schema.get("type"))?.as_str()
}

fn mark_of(schema: &Value) -> Option<&str> {
    schema.get("x-mcp")?.as_str()
}

fn list_in<'a>(schema: &'a Value, keyword: &str) -> &'a [Value] {
    schema.get(keyword).and_then(Value::as_array).map_or(&[], Vec::as_slice)
}

fn properties_of(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema.get("properties").and_then(Value::as_object).into_iter().flatten()
}
