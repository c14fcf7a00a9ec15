//! JSON that reaches a command in an argument, a file or stdin.

use serde_json::Value;

use super::Context;
use crate::api::{Failure, Result};
use crate::formats::framing::jsonc;
use crate::formats::framing::text::Text;

/// The JSON array that exactly one of `FLAG JSON` and `FLAG-file FILE` gives.
pub fn list(cx: &Context, flag: &str, inline: Option<String>, file: Option<String>) -> Result<Value> {
    let (source, value) = match (inline, &file) {
        (Some(text), None) => (flag, argument(flag, &text)?),
        (None, Some(path)) => {
            let source = if path == "-" { "stdin" } else { path };
            (source, parse(source, cx.surroundings.read(path)?.body())?)
        }
        _ => return Err(Failure::invalid(format!("give exactly one of {flag} JSON and {flag}-file FILE"))),
    };
    match value {
        Value::Array(items) if !items.is_empty() => Ok(items.into()),
        _ => Err(Failure::invalid(format!("{source} must hold a JSON array that is not empty: [{{...}}, ...]"))),
    }
}

/// An argument is read as a file is, since it is often `"$(cat FILE)"`.
pub fn argument(source: &str, text: &str) -> Result<Value> {
    let text =
        Text::decode(text.as_bytes()).map_err(|cause| Failure::invalid(format!("cannot use {source}: {cause}")))?;
    parse(source, text.body())
}

fn parse(source: &str, text: &str) -> Result<Value> {
    jsonc::parse(text).map_err(|cause| Failure::invalid(format!("{source} is not valid JSON: {cause}")))
}
