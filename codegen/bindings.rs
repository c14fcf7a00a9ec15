//! Generates Rust types for the CDP commands and events in `used.txt`, and for the types that they use.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::schema::{Schema, list, string};

/// Fields of these names need a raw identifier.
const KEYWORDS: [&str; 9] = ["type", "ref", "override", "static", "match", "in", "final", "loop", "async"];

/// Whether a type is sent or received. Deriving only what is needed halves the compile time.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Derive {
    Serialize,
    Deserialize,
}

struct Generator<'a> {
    schema: &'a Schema,
    /// The fields to keep of an event, a reply or a type, if `used.txt` lists any.
    kept_fields: BTreeMap<&'a str, BTreeSet<&'a str>>,
    used_types: BTreeMap<String, BTreeSet<Derive>>,
    /// Source text by domain.
    modules: BTreeMap<String, String>,
}

/// `used` has a command, an event or a type on each line, optionally followed by `:` and the fields to keep.
pub fn generate(schema: &Schema, used: &str) -> String {
    let mut generator =
        Generator { schema, kept_fields: BTreeMap::new(), used_types: BTreeMap::new(), modules: BTreeMap::new() };
    let mut names = BTreeSet::new();
    for line in used.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (name, fields) = line.split_once(':').unwrap_or((line, ""));
        names.insert(name);
        if !fields.is_empty() {
            generator.kept_fields.entry(name).or_default().extend(fields.split_whitespace());
        }
    }
    let mut events = Vec::new();
    for name in names {
        if let Some(command) = schema.commands.get(name) {
            generator.command(name, command);
        } else if let Some(event) = schema.events.get(name) {
            events.push((name, generator.event(name, event)));
        } else {
            assert!(schema.types.contains_key(name), "the protocol has no {name}");
        }
    }
    for (name, derives) in generator.used_types.clone() {
        generator.named_type(&name, &derives);
    }
    let modules = generator
        .modules
        .iter()
        .map(|(domain, items)| format!("pub mod {} {{\nuse super::*;\n{items}}}\n", snake_case(domain)));
    modules.chain([event_enum(&events)]).collect()
}

impl<'a> Generator<'a> {
    fn command(&mut self, name: &str, command: &'a Value) {
        let (domain, short) = split(name);
        let request = self.free_name(domain, pascal_case(short), "Command");
        let parameters: Vec<_> = list(&command["parameters"]).iter().collect();
        self.message(domain, &request, &parameters, Derive::Serialize);
        let returns = self.kept(name, &command["returns"]);
        let reply = if returns.is_empty() { "binding::Empty".to_owned() } else { format!("{request}Reply") };
        if !returns.is_empty() {
            self.message(domain, &reply, &returns, Derive::Deserialize);
        }
        let method = format!("const METHOD: &'static str = {name:?};");
        self.emit(domain, &format!("impl binding::Command for {request} {{ {method} type Reply = {reply}; }}\n"));
    }

    /// Returns the path of the event's type.
    fn event(&mut self, name: &str, event: &'a Value) -> String {
        let (domain, short) = split(name);
        let event_type = self.free_name(domain, pascal_case(short), "Event");
        self.message(domain, &event_type, &self.kept(name, &event["parameters"]), Derive::Deserialize);
        format!("{}::{event_type}", snake_case(domain))
    }

    fn message(&mut self, domain: &str, name: &str, fields: &[&Value], derive: Derive) {
        for field in fields {
            self.mark_used(domain, field, derive);
        }
        self.structure(domain, name, fields, &BTreeSet::from([derive]));
    }

    fn kept(&self, owner: &str, fields: &'a Value) -> Vec<&'a Value> {
        let kept_fields = self.kept_fields.get(owner);
        list(fields)
            .iter()
            .filter(|field| kept_fields.is_none_or(|kept_fields| kept_fields.contains(string(&field["name"]))))
            .collect()
    }

    fn mark_used(&mut self, domain: &str, shape: &Value, derive: Derive) {
        if shape["items"].is_object() {
            return self.mark_used(domain, &shape["items"], derive);
        }
        let Some(name) = referenced_type(domain, shape) else { return };
        if self.used_types.entry(name.clone()).or_default().insert(derive) {
            let definition = &self.schema.types[&name];
            for inner in self.kept(&name, &definition["properties"]).into_iter().chain([definition]) {
                self.mark_used(split(&name).0, inner, derive);
            }
        }
    }

    fn named_type(&mut self, qualified: &str, derives: &BTreeSet<Derive>) {
        let (domain, name) = split(qualified);
        let name = &type_name(name);
        let definition = &self.schema.types[qualified];
        if definition["properties"].is_array() {
            self.structure(domain, name, &self.kept(qualified, &definition["properties"]), derives);
        } else if definition["enum"].is_array() {
            self.emit(domain, &enumeration(name, definition));
        } else {
            let inner = self.rust_type(domain, name, definition);
            let item = match inner.as_str() {
                "String" if name.ends_with("Id") => format!("binding::text_id!({name});\n"),
                "i64" if name.ends_with("Id") => format!("binding::number_id!({name});\n"),
                _ => format!("pub type {name} = {inner};\n"),
            };
            self.emit(domain, &item);
        }
    }

    fn structure(&mut self, domain: &str, name: &str, fields: &[&Value], derives: &BTreeSet<Derive>) {
        let (sent, received) = (derives.contains(&Derive::Serialize), derives.contains(&Derive::Deserialize));
        let mut text = String::from("#[derive(Clone, Debug, Default)]\n");
        if sent {
            text += "#[derive(serde::Serialize)]\n";
        }
        text += &format!("pub struct {name} {{\n");
        let mut slots = String::new();
        for field in fields {
            let wire_name = string(&field["name"]);
            let mut kind = self.rust_type(domain, &format!("{name}{}", pascal_case(wire_name)), field);
            if self.contains(domain, field, &format!("{domain}.{name}"), &mut BTreeSet::new()) {
                kind = format!("Box<{kind}>");
            }
            let mut options = String::new();
            if field["optional"] == true {
                kind = format!("Option<{kind}>");
                options += r#", skip_serializing_if = "Option::is_none""#;
            }
            let rust_name = snake_case(wire_name);
            let raw = if KEYWORDS.contains(&rust_name.as_str()) { "r#" } else { "" };
            if sent {
                text += &format!("#[serde(rename = {wire_name:?}{options})] ");
            }
            text += &format!("pub {raw}{rust_name}: {kind},\n");
            slots += &format!("{raw}{rust_name} = {wire_name:?}, ");
        }
        text += "}\n";
        if received {
            text += &format!("slots::object!({name} {{ {slots}}});\n");
        }
        self.emit(domain, &text);
    }

    /// Whether this shape holds a `container` directly. Such a field needs a `Box`, or the type would be infinitely
    /// large.
    fn contains(&self, domain: &str, shape: &Value, container: &str, seen: &mut BTreeSet<String>) -> bool {
        let Some(name) = referenced_type(domain, shape) else { return false };
        let fields = list(&self.schema.types[&name]["properties"]);
        name == container
            || (seen.insert(name.clone())
                && fields.iter().any(|field| self.contains(split(&name).0, field, container, seen)))
    }

    /// An inline enum is emitted too, under the name `inline_name`.
    fn rust_type(&mut self, domain: &str, inline_name: &str, shape: &Value) -> String {
        if let Some(name) = referenced_type(domain, shape) {
            let (domain, name) = split(&name);
            return format!("{}::{}", snake_case(domain), type_name(name));
        }
        match string(&shape["type"]) {
            "array" => format!("Vec<{}>", self.rust_type(domain, inline_name, &shape["items"])),
            "string" if shape["enum"].is_array() => {
                let name = self.free_name(domain, inline_name.to_owned(), "Value");
                self.emit(domain, &enumeration(&name, shape));
                name
            }
            "string" | "binary" => "String".into(),
            "integer" => "i64".into(),
            "number" => "f64".into(),
            "boolean" => "bool".into(),
            "object" => "serde_json::Map<String, serde_json::Value>".into(),
            _ => "serde_json::Value".into(),
        }
    }

    /// `name`, with `suffix` added if one of the domain's own types is called that.
    fn free_name(&self, domain: &str, name: String, suffix: &str) -> String {
        if self.schema.types.contains_key(&format!("{domain}.{name}")) { name + suffix } else { name }
    }

    fn emit(&mut self, domain: &str, item: &str) {
        self.modules.entry(domain.to_owned()).or_default().push_str(item);
    }
}

fn enumeration(name: &str, shape: &Value) -> String {
    let mut taken = BTreeSet::new();
    let variants: String = list(&shape["enum"])
        .iter()
        .map(|value| {
            let mut variant = pascal_case(&string(value).replace("-0", "minus0"));
            if !variant.starts_with(|first: char| first.is_ascii_alphabetic()) {
                variant.insert(0, 'V');
            }
            while variant == "Self" || !taken.insert(variant.clone()) {
                variant += "Value";
            }
            format!("{variant} = {value}, ")
        })
        .collect();
    format!("binding::open_enum!({name} {{ {variants}}});\n")
}

fn event_enum(events: &[(&str, String)]) -> String {
    let (mut variants, mut arms) = (String::new(), String::new());
    for (name, path) in events {
        let (domain, short) = split(name);
        let variant = pascal_case(&snake_case(domain)) + &pascal_case(short);
        variants += &format!("{variant}({path}),\n");
        arms += &format!("{name:?} => slots::parse(params).map(Self::{variant}).map(Some),\n");
    }
    format!(
        "#[derive(Clone, Debug)]\npub enum Event {{\n{variants}}}\nimpl Event {{\n\
         /// `None` for an event that is not listed.\n\
         pub fn decode(method: &str, params: &str) -> serde_json::Result<Option<Self>> {{\n\
         match method {{\n{arms}_ => Ok(None),\n}}\n}}\n}}\n"
    )
}

/// The qualified name of the type that `shape` refers to.
fn referenced_type(domain: &str, shape: &Value) -> Option<String> {
    let name = shape["$ref"].as_str()?;
    Some(if name.contains('.') { name.to_owned() } else { format!("{domain}.{name}") })
}

fn split(qualified: &str) -> (&str, &str) {
    qualified.split_once('.').expect("a qualified name")
}

/// The protocol has both `FrameId` and `TargetID`.
fn type_name(name: &str) -> String {
    name.strip_suffix("ID").map_or_else(|| name.to_owned(), |stem| format!("{stem}Id"))
}

fn pascal_case(name: &str) -> String {
    let words = name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.map(|word| word[..1].to_ascii_uppercase() + &word[1..]).collect()
}

/// Keeps acronyms whole: `backendDOMNodeId` is `backend_dom_node_id`.
fn snake_case(name: &str) -> String {
    let letters = name.as_bytes();
    let mut snake = String::new();
    for (at, letter) in letters.iter().enumerate() {
        let ends_acronym = letters.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if at > 0 && letter.is_ascii_uppercase() && (!letters[at - 1].is_ascii_uppercase() || ends_acronym) {
            snake.push('_');
        }
        snake.push(char::from(letter.to_ascii_lowercase()));
    }
    snake
}
