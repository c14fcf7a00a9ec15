//! Values that reach a command as text: named choices, and JSON in an argument, a file or stdin.

use std::fs::File;
use std::io::{self, Read};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::{Error, Result};
use crate::framing::json::decode;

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
    let (source, text) = match (inline, file) {
        (Some(text), None) => (flag, text),
        (None, Some(ref path)) if path == "-" => return read("stdin", Ok(io::stdin())),
        (None, Some(path)) => return read(&path, File::open(&path)),
        _ => return Err(Error::Invalid(format!("give exactly one of {flag} JSON and {flag}-file FILE"))),
    };
    list(source, &text)
}

fn read(source: &str, opened: io::Result<impl Read>) -> Result<Value> {
    let mut bytes = Vec::new();
    let size = opened.and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if size.map_err(Error::while_trying(format!("read {source}")))? as u64 > MAX_FILE_BYTES {
        return Err(Error::Invalid(format!("{source} is larger than {MAX_FILE_BYTES} bytes; split it")));
    }
    let text = String::from_utf8(bytes).map_err(|_| Error::Invalid(format!("{source} is not UTF-8; save it as UTF-8")));
    list(source, &text?)
}

fn list(source: &str, text: &str) -> Result<Value> {
    match json(source, text)? {
        Value::Array(items) if !items.is_empty() => Ok(items.into()),
        _ => Err(Error::Invalid(format!("{source} must hold a JSON array that is not empty: [{{...}}, ...]"))),
    }
}

pub fn json(source: &str, text: &str) -> Result<Value> {
    decode(text.trim_start_matches('\u{feff}'))
        .map_err(|cause| Error::Invalid(format!("{source} is not valid JSON: {cause}")))
}
