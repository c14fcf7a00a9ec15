//! Masks credentials in a recording. Outside the standard headers, only a value's name tells that it is one.

use serde_json::Value;
use url::form_urlencoded;

pub const MASK: &str = "REDACTED";
/// Anywhere in a name, as in `X-CSRFToken`.
const PARTS: [&str; 16] = [
    "apikey",
    "assertion",
    "authorization",
    "cookie",
    "credential",
    "csrf",
    "passcode",
    "passphrase",
    "passw",
    "saml",
    "secret",
    "sessid",
    "session",
    "signature",
    "token",
    "xsrf",
];
/// As a whole word of a name: `auth`, but not `author`.
const WORDS: [&str; 18] = [
    "auth",
    "authentication",
    "bearer",
    "code",
    "cvc",
    "cvv",
    "jwt",
    "key",
    "otp",
    "pass",
    "pin",
    "pw",
    "pwd",
    "sid",
    "sig",
    "ticket",
    "totp",
    "verifier",
];

pub fn is_secret(name: &str) -> bool {
    let mut spaced = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    let spaced = spaced.to_lowercase();
    let joined = spaced.replace(' ', "");
    PARTS.iter().any(|part| joined.contains(part)) || spaced.split(' ').any(|word| WORDS.contains(&word))
}

pub fn header(name: &str, value: &str) -> String {
    match name.to_ascii_lowercase().as_str() {
        _ if is_secret(name) && !name.to_ascii_lowercase().starts_with("access-control-") => MASK.into(),
        ":path" | "content-location" | "link" | "location" | "referer" | "refresh" => url(value),
        _ => value.into(),
    }
}

/// Takes relative URLs too, and changes nothing but the secrets.
pub fn url(text: &str) -> String {
    let (text, fragment) = text.split_once('#').map_or((text, None), |(text, fragment)| (text, Some(fragment)));
    let (place, query) = text.split_once('?').map_or((text, None), |(place, query)| (place, Some(query)));
    let without_user = place.split_once("//").and_then(|(scheme, rest)| {
        let at = rest.split('/').next()?.rfind('@')?;
        Some(format!("{scheme}//{}", &rest[at + 1..]))
    });
    let mut masked = without_user.unwrap_or_else(|| place.into());
    masked.extend(query.map(|query| format!("?{}", form(query))));
    masked.extend(fragment.map(|fragment| format!("#{}", form(fragment))));
    masked
}

fn form(text: &str) -> String {
    let mask = |pair: &str| match (form_urlencoded::parse(pair.as_bytes()).next(), pair.split_once('=')) {
        (Some((name, value)), Some((written, _))) if is_secret(&name) || holds_secret(&value) => {
            format!("{written}={MASK}")
        }
        _ => pair.to_owned(),
    };
    text.split('&').map(mask).collect::<Vec<_>>().join("&")
}

/// A parameter is often a URL or JSON itself.
fn holds_secret(value: &str) -> bool {
    let names = value.split(['?', '&', '#']).skip(1).filter_map(|pair| Some(pair.split_once('=')?.0));
    names.into_iter().any(is_secret) || serde_json::from_str(value).is_ok_and(|mut json| mask_json(&mut json))
}

/// `None` for a body that is neither JSON nor a form, in which secrets cannot be found.
pub fn body(mime_type: &str, text: &str) -> Option<String> {
    if let Ok(mut json @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(text) {
        return Some(if mask_json(&mut json) { json.to_string() } else { text.into() });
    }
    mime_type.starts_with("application/x-www-form-urlencoded").then(|| form(text))
}

/// Returns whether there was anything to mask.
fn mask_json(value: &mut Value) -> bool {
    let mut masked = false;
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| masked |= mask_json(item)),
        Value::Object(members) => {
            for (name, member) in members {
                masked |=
                    if is_secret(name) { std::mem::replace(member, MASK.into()) != MASK } else { mask_json(member) };
            }
        }
        Value::String(text) if text.starts_with("http") => {
            let shown = url(text);
            masked = shown != *text;
            *text = shown;
        }
        _ => {}
    }
    masked
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_name_tells_a_secret_in_any_spelling() {
        for name in
            ["Set-Cookie", "X-API-Key", "user[password]", "accessToken", "PHPSESSID", "X-Auth", "otp1", "apiKey"]
        {
            assert!(is_secret(name), "{name}");
        }
        for name in [":authority", "author", "keyword", "Content-Encoding", "passenger", "shipping", "design"] {
            assert!(!is_secret(name), "{name}");
        }
    }

    #[test]
    fn a_url_loses_its_secrets_and_nothing_else() {
        for (given, shown) in [
            (
                "https://a:b@c.test/d@e?q=a%20b&to%6Ben=1#id_token=2",
                "https://c.test/d@e?q=a%20b&to%6Ben=REDACTED#id_token=REDACTED",
            ),
            ("/in?next=%2Fback%3Fcode%3D1&flag", "/in?next=REDACTED&flag"),
            ("/in?next=%2Fback%3Fpage%3D1", "/in?next=%2Fback%3Fpage%3D1"),
        ] {
            assert_eq!(url(given), shown);
        }
    }

    #[test]
    fn a_body_is_masked_or_left_out() {
        let json = body("text/plain", r#"{"users":[{"name":"a","password":"b"}],"to":"https://a.test/?sig=c"}"#);
        assert_eq!(
            json.unwrap(),
            r#"{"users":[{"name":"a","password":"REDACTED"}],"to":"https://a.test/?sig=REDACTED"}"#
        );
        assert_eq!(body("application/x-www-form-urlencoded; charset=UTF-8", "a=1&pwd=2").unwrap(), "a=1&pwd=REDACTED");
        assert_eq!(body("multipart/form-data", "password"), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn a_token_is_masked_whatever_stands_before_it(before in "[a-c/@:?&=%#é]{0,16}") {
            let shown = url(&format!("https://a.test/?{before}&token=XYZ"));
            prop_assert!(!shown.contains("XYZ"), "{}", shown);
        }
    }
}
