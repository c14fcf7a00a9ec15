//! Masks one request and its response for someone who looks for a fault in them. A recording hides whatever might be
//! a secret; this leaves ordinary fields, such as an error's `code`, and a server's complaint about a password.

use serde_json::Value;
use url::form_urlencoded;

use super::pairs::looks_like_token;
use super::{MASK, Place, http, names, text};

const MIN_TOKEN: usize = 12;
/// A shorter value would match unrelated text.
const MIN_ECHO: usize = 4;
const MOST_ECHOES: usize = 32;
/// Such a header was meant to hold a token, and that it has none is the fault.
const EMPTY_LOGINS: [&str; 3] = ["Bearer", "Bearer null", "Bearer undefined"];

/// Remembers the secrets of a payload, since a server may quote them back under any name.
#[derive(Default)]
pub struct Masker {
    sent: Vec<String>,
}

/// What is known of a JSON value from where it stands.
#[derive(Clone, Copy)]
struct Standing<'a> {
    name: &'a str,
    /// Its name, or one further out, is that of a secret.
    is_secret: bool,
    is_of_failure: bool,
    is_among_errors: bool,
}

impl Masker {
    /// `None` if it is not text.
    pub fn payload(&mut self, content_type: &str, payload: &[u8]) -> Option<String> {
        let masked = match content_type.split_once("boundary=").filter(|_| content_type.starts_with("multipart/")) {
            Some((_, boundary)) => self.multipart(boundary.split(';').next()?.trim_matches('"'), payload),
            None => {
                let payload = str::from_utf8(payload).ok()?;
                let is_form = content_type.starts_with("application/x-www-form-urlencoded");
                self.json(payload, false).unwrap_or_else(|| {
                    if is_form { self.form(payload) } else { text(Place::Recording, payload).into() }
                })
            }
        };
        Some(text(Place::Page, &masked).into())
    }

    pub fn body(&mut self, media_type: &str, body: &str, has_failed: bool) -> String {
        let mut body = text(Place::Page, body).into_owned();
        for secret in &self.sent {
            let in_json = Value::from(secret.as_str()).to_string();
            body = body.replace(&in_json[1..in_json.len() - 1], MASK).replace(secret, MASK);
        }
        self.json(&body, has_failed)
            .unwrap_or_else(|| String::from_utf8_lossy(&http::response_body(media_type, body.as_bytes())).into())
    }

    fn json(&mut self, json: &str, is_of_failure: bool) -> Option<String> {
        let given = serde_json::from_str(json).ok().filter(|it: &Value| it.is_object() || it.is_array())?;
        let mut masked = given.clone();
        self.value(Standing { name: "", is_secret: false, is_of_failure, is_among_errors: false }, &mut masked);
        Some(if masked == given { json.into() } else { masked.to_string() })
    }

    fn value(&mut self, at: Standing, value: &mut Value) {
        let written = match value {
            Value::Array(items) => return items.iter_mut().for_each(|item| self.value(at, item)),
            Value::Object(members) => {
                // A form's fields are often sent as `{name, value}`.
                let label = members.get("name").and_then(Value::as_str).map(str::to_owned);
                let is_in_secret = at.is_secret && super::is_name_of_secret(at.name);
                for (key, member) in members {
                    let name = label.as_deref().filter(|_| key == "value").unwrap_or(key);
                    let is_secret = is_in_secret || (names::is_secret(name) && !names::is_ordinary_code(name));
                    let is_among_errors = at.is_among_errors || key.to_ascii_lowercase().contains("error");
                    let name = if is_in_secret { at.name } else { name };
                    self.value(Standing { name, is_secret, is_among_errors, ..at }, member);
                }
                return;
            }
            Value::String(string) => string.clone(),
            Value::Number(number) => number.to_string(),
            Value::Null | Value::Bool(_) => return,
        };
        let is_word = !written.contains(|letter: char| letter.is_ascii_digit()) && !is_token(&written);
        let is_complaint = at.is_of_failure && (written.split(' ').nth(2).is_some() || (at.is_among_errors && is_word));
        let shown = self.field(at.name, &written, at.is_secret && !is_complaint);
        if shown != written {
            *value = shown.into();
        }
    }

    fn field(&mut self, name: &str, value: &str, is_secret: bool) -> String {
        let is_secret = is_secret || (names::is_secret(name) && is_token(value)) || http::is_weak_password(name, value);
        if !is_secret || value.is_empty() {
            return text(Place::Recording, value).into();
        }
        if value.len() >= MIN_ECHO && value != MASK && self.sent.len() < MOST_ECHOES {
            self.sent.push(value.to_owned());
        }
        MASK.into()
    }

    /// There a bare `code` or `key` is usually a login's.
    fn form_field(&mut self, name: &str, value: &str) -> String {
        let is_bare = name.eq_ignore_ascii_case("code") || name.eq_ignore_ascii_case("key");
        let is_secret = is_bare || (names::is_secret(name) && !names::is_ordinary_code(name));
        (!is_secret).then(|| self.json(value, false)).flatten().unwrap_or_else(|| self.field(name, value, is_secret))
    }

    fn form(&mut self, form: &str) -> String {
        let mut mask = |pair: &str| match (form_urlencoded::parse(pair.as_bytes()).next(), pair.split_once('=')) {
            (Some((name, value)), Some((written, _))) => match self.form_field(&name, &value) {
                shown if shown == value => pair.to_owned(),
                shown => format!("{written}={}", form_urlencoded::byte_serialize(shown.as_bytes()).collect::<String>()),
            },
            _ => text(Place::Recording, pair).into(),
        };
        // A page may not have escaped a secret's `&`.
        text(Place::Page, form).split('&').map(&mut mask).collect::<Vec<_>>().join("&")
    }

    /// A line for each part. A file is only named.
    fn multipart(&mut self, boundary: &str, payload: &[u8]) -> String {
        let (payload, mut lines) = (format!("\r\n{}", String::from_utf8_lossy(payload)), Vec::new());
        for (head, value) in payload.split(&format!("\r\n--{boundary}")).filter_map(|it| it.split_once("\r\n\r\n")) {
            let parameter = |start: &str| head.split_once(start)?.1.split('"').next();
            let name = parameter(" name=\"").unwrap_or_default();
            lines.push(match parameter(" filename=\"") {
                Some(file) => format!("{name}=(the file {file:?})"),
                None => format!("{name}={}", self.form_field(name, value)),
            });
        }
        lines.join("\n")
    }
}

fn is_token(value: &str) -> bool {
    looks_like_token(value.as_bytes(), MIN_TOKEN)
}

pub fn url(url: &str) -> String {
    let url = text(Place::Log, url);
    match url.split_once('?') {
        Some((place, query)) => format!("{}?{}", http::url(place), Masker::default().form(query)),
        None => http::url(&url),
    }
}

/// Which cookies were sent, and how one was set, is often the answer. So only their values are masked.
pub fn header(name: &str, value: &str) -> (String, String) {
    let cookie = |pair: &str| pair.split_once('=').map_or(MASK.to_owned(), |(name, _)| format!("{name}={MASK}"));
    let known = text(Place::Page, value);
    let shown = match name {
        "cookie" => known.split(';').map(cookie).collect::<Vec<_>>().join(";"),
        "set-cookie" => {
            let (pair, attributes) = known.split_at(known.find(';').unwrap_or(known.len()));
            cookie(pair) + &text(Place::Recording, attributes)
        }
        "authorization" if EMPTY_LOGINS.contains(&value.trim()) => value.into(),
        _ => http::header(name, value),
    };
    (text(Place::Page, name).into(), shown)
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORM: &str = "application/x-www-form-urlencoded";

    fn sent(content_type: &str, payload: &str) -> String {
        Masker::default().payload(content_type, payload.as_bytes()).unwrap()
    }

    #[test]
    fn a_code_is_masked_in_a_url_or_a_form_and_shown_in_json() {
        assert_eq!(url("https://a.example/?code=41&zip_code=41"), "https://a.example/?code=REDACTED&zip_code=41");
        assert_eq!(sent(FORM, "code=41&zipCode=LS1+4AP&pin="), "code=REDACTED&zipCode=LS1+4AP&pin=");
        let ordinary = r#"{ "code": "TOO_YOUNG", "errorCode": 41, "sortKey": "age" }"#;
        assert_eq!(sent("", ordinary), ordinary);
        assert_eq!(
            sent("", r#"{"code":"4x0AfJ9kq2Lm77Zp","smsCode":1234,"csrf":"a","credentials":{"x":"y"}}"#),
            r#"{"code":"REDACTED","smsCode":"REDACTED","csrf":"REDACTED","credentials":{"x":"REDACTED"}}"#
        );
    }

    #[test]
    fn a_complaint_about_a_password_is_shown_and_an_echo_of_it_is_not() {
        let mut masker = Masker::default();
        masker.payload("", br#"{"password":"my \"old\" grey mare"}"#);
        let body = r#"{"input":"my \"old\" grey mare","errors":{"password":["Too short"]},"token":"elm"}"#;
        assert_eq!(
            masker.body("application/json", body, true),
            r#"{"input":"REDACTED","errors":{"password":["Too short"]},"token":"REDACTED"}"#
        );
        assert_eq!(masker.body("", r#"{"password":"one two three"}"#, false), r#"{"password":"REDACTED"}"#);
    }

    #[test]
    fn a_multipart_form_is_shown_by_its_fields() {
        let part = |head, value| format!("--b\r\nContent-Disposition: form-data; name={head}\r\n\r\n{value}\r\n");
        let form =
            part("\"pw\"", "elm") + &part("\"age\"", "7") + &part("\"f\"; filename=\"a.txt\"", "hi") + "--b--\r\n";
        assert_eq!(sent("multipart/form-data; boundary=b", &form), "pw=REDACTED\nage=7\nf=(the file \"a.txt\")");
    }

    #[test]
    fn a_cookie_keeps_its_name_and_attributes() {
        assert_eq!(header("cookie", "sid=a=b; bare").1, "sid=REDACTED;REDACTED");
        assert_eq!(header("set-cookie", "sid=a; SameSite=Lax").1, "sid=REDACTED; SameSite=Lax");
        assert_eq!(header("authorization", "Bearer undefined").1, "Bearer undefined");
        assert_eq!(header("authorization", "Bearer elm").1, MASK);
    }
}
