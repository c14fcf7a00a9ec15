//! The OpenAPI document, made from the table of routes and the types that it names.

use indexmap::IndexMap;
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::fields::Fields;
use super::routes::ROUTES;
use super::stored_schemas::derived_or;
use super::{Door, FailureBody, Method, Operation, Route};
use crate::formats::packed::{Packed, packed_file};
use crate::runtime::deadline::TimeoutRange;

pub const STORED: Packed = packed_file!("codegen/schemas", "openapi.json");
const SCHEMAS: &str = "/components/schemas";
const DESCRIPTION: &str = "Drives Chromium: take a snapshot, get refs, act on them. `tabhand serve` opens this API on a \
                           loopback port. The API is more lenient than these schemas: a number or a boolean may be a \
                           string, and any field of a POST may be in its query.";

/// Describes every route that the port offers.
pub fn document() -> Value {
    derived_or(STORED, derive)
}

fn derive() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.definitions_path = SCHEMAS.into());
    let mut requests = settings.clone().for_deserialize().into_generator();
    let mut replies = settings.for_serialize().into_generator();
    let mut paths = IndexMap::<String, Fields>::new();
    for route in ROUTES.iter().filter(|route| route.spec.offers(Door::Port)) {
        let operation = operation(route, &mut requests, &mut replies);
        paths.entry(template(route.path)).or_default().insert(route.method.as_str().to_lowercase(), operation);
    }
    let failure = json_content(replies.subschema_for::<FailureBody>());
    let mut schemas = replies.take_definitions(false);
    schemas.extend(requests.take_definitions(false));
    schemas.sort_keys();
    schemas.values_mut().filter_map(|schema| schema.try_into().ok()).for_each(tidy);
    json!({
        "openapi": "3.1.0",
        "info": { "title": "tabhand", "version": env!("CARGO_PKG_VERSION"), "description": DESCRIPTION },
        "servers": [{ "url": format!("http://127.0.0.1:{}", crate::config::DEFAULT_CONTROL_PORT) }],
        "security": [{ "token": [] }, { "password": [] }, { "basic": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": {
                "token": { "type": "http", "scheme": "bearer", "description": "gateway.auth.token in the config." },
                "password": {
                    "type": "apiKey", "in": "header", "name": "x-openclaw-password",
                    "description": "gateway.auth.password in the config.",
                },
                "basic": { "type": "http", "scheme": "basic", "description": "That password, with any user name." },
            },
            "parameters": scope_fields().map(|(name, schema)| (name.into(), parameter(name, "query", false, schema))).collect::<Fields>(),
            "responses": { "Failure": { "description": "The call failed.", "content": failure } },
            "schemas": schemas,
        },
    })
}

fn operation(route: &Route, requests: &mut SchemaGenerator, replies: &mut SchemaGenerator) -> Value {
    let name = format!("{:?}", route.operation);
    let mut request = (route.request_schema)(requests);
    tidy(&mut request);
    let summary = request.remove("description");
    let mut properties = take_properties(&mut request);
    for (name, schema) in call_fields(route) {
        properties.entry(name).or_insert(schema);
    }
    let mut required: Vec<String> =
        request.remove("required").and_then(|it| serde_json::from_value(it).ok()).unwrap_or_default();

    let mut parameters = Vec::new();
    for name in route.path.split('/').filter_map(|segment| segment.strip_prefix(':')) {
        required.retain(|field| field != name);
        parameters.push(parameter(name, "path", true, properties.shift_remove(name).unwrap_or_default()));
    }
    let mut operation = Fields::new();
    operation.insert("operationId".into(), (name[..1].to_lowercase() + &name[1..]).into());
    operation.extend(summary.map(|summary| ("summary".into(), summary)));
    if route.method == Method::Post {
        let is_needed = !required.is_empty() || request.get("oneOf").is_some();
        request.insert("properties".into(), properties.into());
        request.insert("required".into(), required.into());
        let schema = define(requests, format!("{name}Request"), request);
        operation.insert("requestBody".into(), json!({ "required": is_needed, "content": json_content(schema) }));
    } else {
        let in_query =
            properties.into_iter().map(|(name, schema)| parameter(&name, "query", required.contains(&name), schema));
        parameters.extend(in_query);
    }
    parameters.extend(scope_fields().map(|(name, _)| json!({ "$ref": format!("#/components/parameters/{name}") })));
    operation.insert("parameters".into(), parameters.into());
    let reply = reply_schema(route, replies);
    let success =
        json!({ "description": "The reply.", "content": json_content(define(replies, format!("{name}Reply"), reply)) });
    operation
        .insert("responses".into(), json!({ "200": success, "default": { "$ref": "#/components/responses/Failure" } }));
    operation.into()
}

fn reply_schema(route: &Route, replies: &mut SchemaGenerator) -> Schema {
    let mut schema = (route.reply_schema)(replies);
    let mut properties = take_properties(&mut schema);
    let notice = text("Says once that a session has lost its tabs and cookies, or what it has run into at its bounds.");
    properties.insert("sessionNotice".into(), notice);
    properties.insert("heldWrites".into(), replies.subschema_for::<Vec<super::HeldWrite>>().into());
    schema.insert("properties".into(), properties.into());
    schema
}

/// The fields of a `Scope` that say where a call goes.
fn scope_fields() -> impl Iterator<Item = (&'static str, Value)> {
    let fields = [
        ("profile", text("A profile, in place of the default one.")),
        ("session", text("The session to work in. It has its own current tab.")),
        ("isolated", json!({ "type": "boolean", "description": "Gives a new session its own cookies and storage." })),
        ("sites", text("Bounds a new session to these hosts, with commas between them.")),
        (
            "writes",
            json!({ "type": "string", "enum": ["deny", "ask"], "description": "Bounds a new session's writes." }),
        ),
        ("allowWrite", text("Writes that pass all the same, one a line, such as `POST **/graphql`.")),
        ("target", json!({ "type": "string", "enum": ["host", "node"], "description": "Whose browser to use." })),
        ("node", text("The node whose browser to use.")),
    ];
    fields.into_iter()
}

/// The fields of a `Scope` that go with the request's own.
fn call_fields(route: &Route) -> Vec<(&'static str, Value)> {
    let TimeoutRange { default_ms, min_ms, max_ms } = route.spec.timeout_range();
    let limit = match route.spec.timeout {
        _ if route.operation == Operation::Act => {
            "How long to wait. Each kind has its own default and range.".to_owned()
        }
        Some(_) => {
            format!("How long to wait: {default_ms} by default, and clamped to between {min_ms} and {max_ms}.")
        }
        None => format!("Limits the whole call. It is clamped to between {min_ms} and {max_ms}."),
    };
    let observe = json!({
        "description": "`true` adds `changes` to the reply, and \"list\" adds `changeList`.",
        "oneOf": [{ "type": "boolean" }, { "type": "string", "enum": ["list", "aside"] }],
    });
    let mut fields = vec![
        ("targetId", text("A tab's label, `tN` id or target id. By default, the current tab.")),
        ("timeoutMs", json!({ "type": "integer", "minimum": 1, "description": limit })),
    ];
    fields.extend(route.spec.observes.then_some(("observe", observe)));
    fields
}

fn parameter(name: &str, place: &str, required: bool, schema: Value) -> Value {
    json!({ "name": name, "in": place, "required": required, "schema": schema })
}

/// Names a schema, so that a generated client can name its type, and gives a reference to it.
fn define(generator: &mut SchemaGenerator, name: String, schema: Schema) -> Schema {
    let reference = Schema::new_ref(format!("#{SCHEMAS}/{name}"));
    generator.definitions_mut().insert(name, schema.into());
    reference
}

fn take_properties(schema: &mut Schema) -> Fields {
    if let Some(Value::Object(properties)) = schema.remove("properties") { properties } else { Fields::new() }
}

/// Takes out the MCP tool's marks, and the `null` that schemars allows in every optional field. We leave those out.
fn tidy(schema: &mut Schema) {
    let tidy_one = |schema: &mut Schema| {
        schema.remove("x-mcp");
        let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        let properties = schema.get_mut("properties").and_then(Value::as_object_mut).into_iter().flatten();
        let optional = properties.filter(|(name, _)| !required.iter().any(|field| field == *name));
        optional.filter_map(|(_, property)| property.as_object_mut()).for_each(remove_null);
    };
    RecursiveTransform(tidy_one).transform(schema);
}

fn remove_null(property: &mut Fields) {
    property.retain(|keyword, value| !(keyword == "default" && value.is_null()));
    if let Some(Value::Array(types)) = property.get("type") {
        property.extend(types.first().cloned().map(|first| ("type".to_owned(), first)));
    }
    if let Some(Value::Array(choices)) = property.shift_remove("anyOf") {
        property.extend(choices.first().and_then(Value::as_object).cloned().unwrap_or_default());
    }
}

fn json_content(schema: Schema) -> Value {
    json!({ "application/json": { "schema": schema } })
}

fn text(description: &str) -> Value {
    json!({ "type": "string", "description": description })
}

/// `/tabs/:targetId` becomes `/tabs/{targetId}`.
fn template(path: &str) -> String {
    let segments =
        path.split('/').map(|segment| segment.strip_prefix(':').map_or(segment.into(), |name| format!("{{{name}}}")));
    segments.collect::<Vec<_>>().join("/")
}
