//! Masks the parts of a recorded request or response.

use serde_json::Value;
use url::form_urlencoded;

use super::{MASK, Place, json, known, markup, names, text};

/// A shorter password would match unrelated values, so it is masked only under its own name.
const MIN_BYTES_UNDER_ANY_NAME: usize = 4;

pub fn header(name: &str, value: &str) -> String {
    let is_secret = names::is_secret(name) && !name.to_ascii_lowercase().starts_with("access-control-");
    if is_secret || known::matcher().is_some_and(|known| known.is_set_header(name)) {
        return MASK.into();
    }
    text(Place::Recording, value).into()
}

/// Takes relative URLs too, and changes nothing but the secrets.
pub fn url(url: &str) -> String {
    let place = url.split(['?', '#']).next().unwrap_or_default();
    let without_user = place.split_once("//").and_then(|(scheme, rest)| {
        let at = rest.split('/').next()?.rfind('@')?;
        Some(format!("{scheme}//{}{}", &rest[at + 1..], &url[place.len()..]))
    });
    text(Place::Recording, without_user.as_deref().unwrap_or(url)).into()
}

/// Masks the decoded value of a form's field.
pub fn parameter(name: &str, value: &str) -> String {
    if names::is_secret(name) || is_weak_password(name, value) {
        return MASK.into();
    }
    text(Place::Recording, value).into()
}

/// A page's script may send a password under a name other than its field's, so most other names count too.
pub(super) fn is_weak_password(name: &str, value: &str) -> bool {
    known::matcher().filter(|known| known.is_weak_secret(value)).is_some_and(|known| {
        known.weak_secrets_for(name).any(|weak| weak == value)
            || (value.len() >= MIN_BYTES_UNDER_ANY_NAME && !names::is_harmless(name))
    })
}

/// `None` if the body is neither JSON nor a form, and so has no names to find secrets by.
pub fn structured_body(mime_type: &str, body: &str) -> Option<String> {
    if let Ok(sent @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(body) {
        let mut masked = sent.clone();
        json::data(&mut masked);
        return Some(if masked == sent { body.into() } else { masked.to_string() });
    }
    mime_type.starts_with("application/x-www-form-urlencoded").then(|| form(body))
}

pub fn response_body(mime_type: &str, body: &[u8]) -> Vec<u8> {
    let is = |kinds: &[&str]| kinds.iter().any(|kind| mime_type.contains(kind));
    if is(&["image/", "font/", "audio/", "video/", "wasm"]) && !is(&["svg"]) {
        return super::data(body).into();
    }
    // Decoded lossily, because JSON with one invalid byte still holds its secrets.
    if let Some(masked) = structured_body(mime_type, &String::from_utf8_lossy(body)) {
        return super::data(masked.as_bytes()).into();
    }
    let masked = match str::from_utf8(body) {
        _ if is(&["html", "xml"]) => markup::html(body),
        Ok(_) if !is(&["script"]) => super::bytes(Place::Recording, body),
        _ => super::script_bytes(body),
    };
    masked.unwrap_or_else(|| body.into())
}

fn form(body: &str) -> String {
    let mask = |pair: &str| match (form_urlencoded::parse(pair.as_bytes()).next(), pair.split_once('=')) {
        (Some((name, value)), Some((written, _))) if parameter(&name, &value) != value => format!("{written}={MASK}"),
        _ => text(Place::Recording, pair).into(),
    };
    // A page may not have escaped a secret's `&`.
    text(Place::Data, body).split('&').map(mask).collect::<Vec<_>>().join("&")
}
