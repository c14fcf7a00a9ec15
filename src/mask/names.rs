//! Tells from the name of a parameter, header or JSON member whether its value is a secret.

use super::Place;

/// These count at the end of a name, or as the whole name.
const PASSWORD_ENDINGS: [&str; 6] = ["passcode", "passphrase", "passwd", "password", "passwort", "pwd"];
const PASSWORD_WORDS: [&str; 1] = ["pw"];
const TOKEN_ENDINGS: [&str; 12] = [
    "accesskey",
    "apikey",
    "authorization",
    "cookie",
    "credential",
    "credentials",
    "privatekey",
    "samlresponse",
    "secret",
    "secretkey",
    "sessid",
    "token",
];
const TOKEN_WORDS: [&str; 8] = ["bearer", "cvc", "cvv", "jwt", "otp", "pass", "pin", "totp"];
/// These end in `token`, but only mark a position in a paged list.
const CURSORS: [&str; 4] = ["continuationtoken", "nexttoken", "pagetoken", "synctoken"];
/// These count anywhere in a name, as in `X-CSRFToken-2`.
const DOUBTFUL_PARTS: [&str; 12] = [
    "assertion",
    "authcode",
    "authkey",
    "csrf",
    "passw",
    "saml",
    "sectok",
    "session",
    "sesskey",
    "signature",
    "wpnonce",
    "xsrf",
];
/// These count only as a whole word of a name: `auth`, but not `author`.
const DOUBTFUL_WORDS: [&str; 9] =
    ["auth", "authentication", "code", "key", "nonce", "sid", "sig", "ticket", "verifier"];
/// Under such a name, a value that equals a weak password is taken for a coincidence.
const HARMLESS_WORDS: [&str; 22] = [
    "account", "action", "count", "email", "env", "group", "id", "kind", "limit", "login", "mode", "name", "page", "q",
    "query", "role", "roles", "status", "title", "type", "user", "username",
];
/// Before `code` or `key`, these make it one that signs in or unlocks.
const KINDS_OF_SECRET_CODE: [&str; 24] = [
    "access",
    "activation",
    "auth",
    "backup",
    "card",
    "challenge",
    "confirmation",
    "device",
    "encryption",
    "fa",
    "factor",
    "license",
    "login",
    "master",
    "mfa",
    "recovery",
    "reset",
    "security",
    "shared",
    "signing",
    "sms",
    "time",
    "verification",
    "verify",
];
const ORDINARY_HEADERS: [&str; 13] = [
    "accept",
    "cache-control",
    "content-",
    "dnt",
    "host",
    "if-",
    "origin",
    "pragma",
    "referer",
    "sec-",
    "user-agent",
    "x-forwarded-",
    "x-requested-with",
];

/// The first place in which any value under this name is masked. A value that looks like a token is masked one place
/// earlier.
pub fn masked_from(name: &str) -> Option<Place> {
    let spaced = spaced(name);
    let (joined, last) = (spaced.replace(' ', ""), spaced.split_whitespace().next_back()?);
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| joined.ends_with(ending));
    if ends_in(&PASSWORD_ENDINGS) || PASSWORD_WORDS.contains(&last) {
        return Some(Place::Address);
    }
    if (ends_in(&TOKEN_ENDINGS) && !ends_in(&CURSORS)) || TOKEN_WORDS.contains(&last) {
        return Some(Place::Log);
    }
    let mut parts = PASSWORD_ENDINGS.iter().chain(&TOKEN_ENDINGS).chain(&DOUBTFUL_PARTS);
    let suggests_secret =
        |word| [&PASSWORD_WORDS[..], &TOKEN_WORDS, &DOUBTFUL_WORDS].iter().any(|it| it.contains(&word));
    (parts.any(|part| joined.contains(part)) || spaced.split(' ').any(suggests_secret)).then_some(Place::Recording)
}

pub fn is_secret(name: &str) -> bool {
    masked_from(name).is_some()
}

/// Whether only a last word `code` or `key` makes the name doubtful, as in `zipCode` or `sortKey`.
pub fn is_ordinary_code(name: &str) -> bool {
    let spaced = spaced(name);
    let mut words = spaced.split_whitespace();
    masked_from(name) == Some(Place::Recording)
        && matches!(words.next_back(), Some("code" | "key"))
        && words.all(|word| !is_secret(word) && !KINDS_OF_SECRET_CODE.contains(&word))
}

pub fn is_harmless(name: &str) -> bool {
    spaced(name).split_whitespace().next_back().is_some_and(|last| HARMLESS_WORDS.contains(&last))
}

pub fn is_ordinary_header(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ORDINARY_HEADERS.iter().any(|start| name.starts_with(start))
}

/// The name's words, in lower case.
fn spaced(name: &str) -> String {
    let mut spaced = String::with_capacity(name.len());
    for letter in name.chars() {
        if letter.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() { letter } else { ' ' });
    }
    spaced.to_lowercase()
}
