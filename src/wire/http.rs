//! A `Call` as an HTTP request, and back.

use std::path::PathBuf;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde_json::Value;
use url::form_urlencoded;

use crate::api::fields::Fields;
use crate::api::{Call, Failure, Method, Result};
use crate::formats::framing::json::decode_bytes;
use crate::formats::http1::{Headers, RequestHead, encode_request};

/// Leaves room for the largest replies: a snapshot with no limit, or a large result of `evaluate`.
pub const MAX_REPLY_BYTES: usize = 256 * 1024 * 1024;

/// Has a call's folders, percent-encoded and with commas between them.
pub const FOLDERS_HEADER: &str = "Tabhand-Folders";

pub fn encode_call(call: &Call, mut headers: Headers) -> Vec<u8> {
    if !call.folders.is_empty() {
        let encode = |it: &PathBuf| percent_encode(it.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC).to_string();
        headers = headers.with(FOLDERS_HEADER, call.folders.iter().map(encode).collect::<Vec<_>>().join(","));
    }
    let mut query = form_urlencoded::Serializer::new(String::new());
    for (name, value) in &call.query {
        query.append_pair(name, &value.as_str().map_or_else(|| value.to_string(), str::to_owned));
    }
    let target = format!("{}?{}", call.path, query.finish());
    let target = target.trim_end_matches('?');
    if call.method != Method::Post {
        return encode_request(call.method.as_str(), target, &headers, b"");
    }
    let body = serde_json::to_vec(&call.body).unwrap_or_default();
    encode_request("POST", target, &headers.with("Content-Type", "application/json"), &body)
}

pub fn decode_call(head: &RequestHead, body: &[u8]) -> Result<Call> {
    let body = fields_of_body(body)?;
    let method = Method::named(&head.method).ok_or_else(|| {
        Failure::not_found(format!("there is no {} route", head.method)).advice("the API takes GET, POST and DELETE")
    })?;
    Ok(Call { method, path: head.path().to_owned(), query: fields_of_query(head.query()), body, folders: Vec::new() })
}

/// `decode_call` leaves these out, because only the user may give them.
pub fn decode_folders(head: &RequestHead) -> Result<Vec<PathBuf>> {
    let decode = |text| {
        let folder = percent_decode_str(text).decode_utf8().ok().map(|text| PathBuf::from(&*text));
        let folder = folder.filter(|folder| folder.is_absolute() && folder.parent().is_some());
        folder.ok_or_else(|| Failure::invalid("a folder to allow must be a whole path in UTF-8, and not /"))
    };
    head.headers.get(FOLDERS_HEADER).into_iter().flat_map(|list| list.split(',')).map(decode).collect()
}

/// A name without `=` is `true`. A name with several values gets a list, so that a field that takes one value fails.
pub fn fields_of_query(query: &str) -> Fields {
    let mut fields = Fields::new();
    for pair in query.split('&') {
        let Some((name, text)) = form_urlencoded::parse(pair.as_bytes()).next() else { continue };
        let value = if pair.contains('=') { Value::from(text) } else { Value::Bool(true) };
        match fields.get_mut(&*name) {
            None => drop(fields.insert(name.into_owned(), value)),
            Some(Value::Array(earlier)) => earlier.push(value),
            Some(earlier) if *earlier != value => *earlier = Value::Array(vec![earlier.take(), value]),
            Some(_) => {}
        }
    }
    fields
}

/// Ignores `Content-Type`, because `curl -d` labels JSON as a form.
fn fields_of_body(body: &[u8]) -> Result<Fields> {
    let json = body.strip_prefix("\u{feff}".as_bytes()).unwrap_or(body);
    if json.trim_ascii().is_empty() {
        return Ok(Fields::new());
    }
    match decode_bytes(json) {
        Ok(Value::Object(fields)) => Ok(fields),
        Ok(Value::Array(items)) if items.is_empty() => Ok(Fields::new()),
        Ok(_) => Err(Failure::invalid("the body must be a JSON object")),
        Err(cause) => Err(Failure::invalid(format!("the body is not valid JSON: {cause}"))),
    }
}
