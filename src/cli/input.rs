//! Values that reach a command as text: named choices, and JSON in an argument, a file or stdin.

use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::formats::framing::jsonc;
use crate::formats::framing::text::Text;
use crate::host::user_file;

const MAX_FILE_BYTES: u64 = 1_000_000;

/// Reads a word as the API would, so that the two cannot disagree about the choices.
pub fn choice<T: DeserializeOwned>(word: &str) -> Result<T, String> {
    serde_json::from_value(word.trim().into()).map_err(|error| error.to_string().replace("variant", "choice"))
}

/// The word that `choice` reads.
pub fn word_for(choice: &impl Serialize) -> String {
    super::output::inline(&serde_json::json!(choice))
}

pub fn comma_separated(text: &str) -> impl Iterator<Item = &str> {
    text.split(',').map(str::trim).filter(|item| !item.is_empty())
}

/// The JSON array that exactly one of `FLAG JSON` and `FLAG-file FILE` gives.
pub fn json_list(flag: &str, inline: Option<String>, file: Option<String>) -> Result<Value> {
    match (inline, file) {
        (Some(text), None) => list(flag, json(flag, &text)?),
        (None, Some(ref path)) if path == "-" => read("stdin", user_file::read_from(io::stdin(), MAX_FILE_BYTES)),
        (None, Some(path)) => read(&path, user_file::read(path.as_ref(), MAX_FILE_BYTES)),
        _ => Err(Error::Invalid(format!("give exactly one of {flag} JSON and {flag}-file FILE"))),
    }
}

fn read(source: &str, text: io::Result<Text>) -> Result<Value> {
    let text = text.map_err(|cause| unreadable(source, cause))?;
    list(source, parse(source, &text)?)
}

pub fn unreadable(source: &str, cause: io::Error) -> Error {
    match cause.kind() {
        io::ErrorKind::InvalidData => Error::Invalid(format!("cannot use {source}: {cause}")),
        _ => Error::while_trying(format!("read {source}"))(cause),
    }
}

fn list(source: &str, value: Value) -> Result<Value> {
    match value {
        Value::Array(items) if !items.is_empty() => Ok(items.into()),
        _ => Err(Error::Invalid(format!("{source} must hold a JSON array that is not empty: [{{...}}, ...]"))),
    }
}

/// An argument is read as a file is, since it is often `"$(cat FILE)"`.
pub fn json(source: &str, text: &str) -> Result<Value> {
    parse(source, &user_file::read_from(text.as_bytes(), text.len() as u64).map_err(|cause| unreadable(source, cause))?)
}

fn parse(source: &str, text: &Text) -> Result<Value> {
    jsonc::parse(text.body()).map_err(|cause| Error::Invalid(format!("{source} is not valid JSON: {cause}")))
}
