//! Masks the events and resources of a Playwright trace, in the shapes that its viewer reads.

use std::collections::HashMap;

use serde_json::Value;

use super::{MASK, Place, http, in_place, json, markup};

/// The calls that send text, and the parameters that hold it. As in our own trace, none of it is kept.
const TYPING_METHODS: [&str; 6] = ["fill", "keyboardInsertText", "keyboardPress", "keyboardType", "press", "type"];
const TEXT_PARAMETERS: [&str; 3] = ["key", "text", "value"];
/// The attribute in which Playwright's copy of a page stores a field's value.
const VALUE_ATTRIBUTE: &str = "__playwright_value_";

/// How the trace's events use each resource, by the name of its entry in the zip.
#[derive(Default)]
pub struct TraceResources(HashMap<String, Uses>);

#[derive(Default)]
struct Uses {
    /// As a request's body: its new name and its MIME type. The old name is a hash of the body, which would let someone
    /// test guesses of a password.
    request: Option<(String, String)>,
    response_type: Option<String>,
}

/// Masks one line of a trace's events, and notes the resources that it refers to. `None` if it is left out.
pub fn line(line: &str, bodies: &mut TraceResources) -> Option<String> {
    let Ok(mut parsed) = crate::formats::framing::json::decode::<Value>(line) else { return Some(deep_event(line)) };
    if parsed["type"] == "screencast-frame" && !keeps_film() {
        return None;
    }
    event(&mut parsed, bodies);
    Some(parsed.to_string())
}

/// Playwright films a new page before we can cover a secret in it.
fn keeps_film() -> bool {
    !super::has_stored()
}

/// For a page that is nested too deep for the JSON parser. We cannot tell its fields apart, so all lose their values.
fn deep_event(line: &str) -> String {
    let mut line = json::strings(line, |_| Some(Place::Recording)).into_owned();
    for key in [VALUE_ATTRIBUTE, "value"].map(|name| format!("\"{name}\":\"")) {
        let (mut masked, mut rest) = (String::new(), line.as_str());
        while let Some(start) = rest.find(&key).map(|at| at + key.len() - 1) {
            let end = json::string_end(rest, start).unwrap_or(rest.len());
            masked.extend([&rest[..start], "\"", if end > start + 2 { MASK } else { "" }, "\""]);
            rest = &rest[end..];
        }
        line = masked + rest;
    }
    line
}

fn event(event: &mut Value, bodies: &mut TraceResources) {
    match event["type"].as_str().unwrap_or_default() {
        "before" if TYPING_METHODS.iter().any(|method| event["method"] == *method) => {
            let params = event["params"].as_object_mut().into_iter().flatten();
            params
                .filter(|(name, _)| TEXT_PARAMETERS.contains(&name.as_str()))
                .for_each(|(_, text)| *text = MASK.into());
        }
        "log" => {
            let call = event["message"].as_str().and_then(|message| message.split_once("(\""));
            if let Some((call, _)) = call.filter(|(call, _)| TYPING_METHODS.iter().any(|method| call.ends_with(method)))
            {
                event["message"] = format!("{call}(\"{MASK}\")").into();
            }
        }
        "console" => {
            let arguments = event["args"].as_array_mut().into_iter().flatten();
            arguments.filter_map(|argument| argument.get_mut("value")).for_each(json::data);
        }
        "frame-snapshot" => event.pointer_mut("/snapshot/html").into_iter().for_each(element),
        "resource-snapshot" => bodies.note(&mut event["snapshot"]),
        _ => {}
    }
    json::event(event);
}

/// An element is `[name, attributes, ...children]`.
fn element(node: &mut Value) {
    let Some([name, Value::Object(attributes), children @ ..]) = node.as_array_mut().map(Vec::as_mut_slice) else {
        return;
    };
    for holder in [VALUE_ATTRIBUTE, "value", "content"].into_iter().filter(|_| *name == "INPUT" || *name == "META") {
        let attribute = |name: &str| attributes.get(name)?.as_str();
        if attribute(holder).is_some_and(|value| markup::is_secret_field(attribute, value)) {
            attributes[holder] = MASK.into();
        }
    }
    let texts = children.iter_mut().filter(|child| attributes.contains_key(markup::ECHOED) && child.is_string());
    texts.for_each(|text| *text = MASK.into());
    children.iter_mut().for_each(element);
}

impl TraceResources {
    /// `exchange` is a HAR entry. Notes its bodies, and renames that of the request.
    fn note(&mut self, exchange: &mut Value) {
        if let Some(sent) = exchange.pointer_mut("/request/postData") {
            let (mime_type, number) = (mime_type_of(sent), self.0.len());
            if let Some((folder, file)) = file_of(sent) {
                let uses = self.0.entry(format!("{folder}{file}")).or_default();
                let (name, _) = uses.request.get_or_insert((format!("resources/request-{number}"), mime_type));
                *file = if folder.is_empty() { name.clone() } else { name[folder.len()..].into() };
            }
        }
        if let Some(content) = exchange.pointer_mut("/response/content") {
            let mime_type = mime_type_of(content);
            if let Some((folder, file)) = file_of(content) {
                self.0.entry(format!("{folder}{file}")).or_default().response_type = Some(mime_type);
            }
        }
    }

    /// The masked entries that replace this one. There are two if it is the body of both a request and a response.
    pub fn masked(&self, name: &str, content: &[u8]) -> Vec<(String, Vec<u8>)> {
        let Some(uses) = self.0.get(name) else {
            let is_picture = [".jpeg", ".png", ".webp"].iter().any(|ending| name.ends_with(ending));
            if is_picture && !keeps_film() {
                return Vec::new();
            }
            return vec![(name.into(), http::response_body(if is_picture { "image/" } else { "" }, content))];
        };
        let request = uses.request.iter().map(|(name, mime_type)| {
            let body = http::structured_body(mime_type, &String::from_utf8_lossy(content));
            (name.clone(), body.unwrap_or_else(|| MASK.into()).into())
        });
        let response = uses.response_type.iter().map(|mime_type| {
            let is_of_socket = name.ends_with(".jsonl");
            (name.into(), if is_of_socket { frames(content) } else { http::response_body(mime_type, content) })
        });
        request.chain(response).collect()
    }
}

fn mime_type_of(body: &Value) -> String {
    body["mimeType"].as_str().unwrap_or_default().into()
}

/// The folder to put before the body's file name, and that name. Earlier releases of Playwright leave the folder out of
/// the name.
fn file_of(body: &mut Value) -> Option<(&'static str, &mut String)> {
    let (folder, key) = if body.get("_file").is_some() { ("", "_file") } else { ("resources/", "_sha1") };
    match body.get_mut(key)? {
        Value::String(file) => Some((folder, file)),
        _ => None,
    }
}

/// Masks a WebSocket's messages, which are one to a line.
fn frames(content: &[u8]) -> Vec<u8> {
    let mask = |mut frame: Value| {
        if let Some(Value::String(data)) = frame.get_mut("data") {
            match http::structured_body("", data) {
                Some(masked) => *data = masked,
                None => in_place(Place::Recording, data),
            }
        }
        format!("{frame}\n").into_bytes()
    };
    content.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).flat_map(mask).collect()
}
