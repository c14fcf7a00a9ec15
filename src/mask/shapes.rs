//! Finds secrets by their shape: JSON web tokens, `Basic` and `Bearer` credentials, passwords in URLs and well-known
//! API keys.

use data_encoding::BASE64;

use super::{Span, run_length};

const KEY_PREFIXES: [&[u8]; 12] = [
    b"AIza",
    b"AKIA",
    b"gho_",
    b"ghp_",
    b"ghs_",
    b"github_pat_",
    b"glpat-",
    b"sk-",
    b"sk_live_",
    b"sk_test_",
    b"xoxb-",
    b"xoxp-",
];
const MIN_KEY_BYTES: usize = 20;
const MIN_BEARER_BYTES: usize = 8;
const MAX_USER_INFO_BYTES: usize = 512;

pub fn find(text: &[u8], found: &mut Vec<Span>) {
    let mut at = 0;
    while at < text.len() {
        let rest = &text[at..];
        let word = &rest[..run_length(rest, is_of_word)];
        let secret = match rest[0] {
            b':' => password_in_url(rest),
            b'e' => web_token(rest, word),
            b'B' | b'b' => credential(rest, word),
            b'A' | b'g' | b's' | b'x' => is_api_key(word).then_some(0..word.len()),
            _ => None,
        };
        let length = secret.as_ref().map_or(word.len().max(1), |span| span.end);
        found.extend(secret.map(|span| at + span.start..at + span.end));
        at += length;
    }
}

fn is_of_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

/// A JSON web token starts with JSON in base64. Its other parts may have been cut off.
fn web_token(rest: &[u8], word: &[u8]) -> Option<Span> {
    let is_token = word.starts_with(b"eyJ") && word.len() >= 12 && rest.get(word.len()) == Some(&b'.');
    let run = &rest[..is_token.then(|| run_length(rest, |byte| is_of_word(byte) || byte == b'.'))?];
    Some(0..run.iter().rposition(|byte| *byte != b'.')? + 1)
}

fn credential(rest: &[u8], scheme: &[u8]) -> Option<Span> {
    let is_basic = scheme.eq_ignore_ascii_case(b"basic");
    let after =
        rest[scheme.len()..].strip_prefix(b" ").filter(|_| is_basic || scheme.eq_ignore_ascii_case(b"bearer"))?;
    let token = &after[..run_length(after, |byte| is_of_word(byte) || b".~+/=".contains(&byte))];
    let token = token.strip_suffix(b".").unwrap_or(token);
    let is_secret = if is_basic {
        BASE64.decode(token).is_ok_and(|pair| pair.is_ascii() && pair.contains(&b':'))
    } else {
        token.len() >= MIN_BEARER_BYTES && !token[1..].iter().all(u8::is_ascii_lowercase)
    };
    is_secret.then(|| scheme.len() + 1..scheme.len() + 1 + token.len())
}

fn is_api_key(word: &[u8]) -> bool {
    word.len() >= MIN_KEY_BYTES
        && KEY_PREFIXES.iter().any(|prefix| word.starts_with(prefix))
        && word.iter().any(u8::is_ascii_uppercase)
}

fn password_in_url(rest: &[u8]) -> Option<Span> {
    let after = rest.strip_prefix(b"://")?;
    let is_of_authority = |byte: u8| !byte.is_ascii_whitespace() && !b"/?#\"<>,".contains(&byte);
    let authority = &after[..run_length(&after[..after.len().min(MAX_USER_INFO_BYTES)], is_of_authority)];
    let user_info = &authority[..authority.iter().rposition(|byte| *byte == b'@')?];
    let start = user_info.iter().position(|byte| *byte == b':')? + 1;
    (start < user_info.len()).then(|| 3 + start..3 + user_info.len())
}
