//! The body of a held write, as lines for a person to check.

use data_encoding::BASE64;

use crate::cdp::protocol::network::Request;
use crate::mask::{self, OVERLAP, Place};
use crate::text::quote::inert;

const FORM: &str = "application/x-www-form-urlencoded";
const MOST_CHARS: usize = 32_000;
/// Enough for that many characters, and to find a secret that lies across the cut.
const MOST_BYTES: usize = 4 * MOST_CHARS + OVERLAP;

#[derive(Debug, Default, PartialEq)]
pub struct Payload {
    pub lines: Vec<String>,
    pub left_out: Option<String>,
}

/// Takes the body out of the request, which may then be kept for minutes.
pub fn take(request: &mut Request) -> Payload {
    let (entries, mut body) = (request.post_data_entries.take().unwrap_or_default(), Vec::new());
    request.post_data = None;
    let (mut size, mut is_whole) = (0, request.has_post_data != Some(true) || !entries.is_empty());
    for entry in entries {
        is_whole &= entry.bytes.is_some();
        let encoded = entry.bytes.unwrap_or_default();
        size += encoded.trim_end_matches('=').len() * 3 / 4;
        let wanted = encoded.len().min(MOST_BYTES.saturating_sub(body.len()).div_ceil(3) * 4);
        body.extend(BASE64.decode(&encoded.as_bytes()[..wanted]).unwrap_or_default());
    }
    let payload = shown(&body, size, crate::cdp::header(&request.headers, "content-type").unwrap_or_default());
    let unseen = (!is_whole).then(|| "a file or a stream that the browser does not show".to_owned());
    Payload { left_out: unseen.into_iter().chain(payload.left_out).reduce(|a, b| format!("{a}, and {b}")), ..payload }
}

fn shown(body: &[u8], size: usize, content_type: &str) -> Payload {
    let text = String::from_utf8_lossy(body);
    let (text, content_type) =
        as_plain_form(&text, content_type).map_or((text.clone(), content_type), |form| (form.into(), FORM));
    let masked = mask::text(Place::Log, &text);
    let start: String = masked.chars().take(MOST_CHARS).collect();
    let is_cut = start.len() < masked.len() || body.len() < size;
    // A page can give JSON this type too, and decoding would then change what it says.
    let is_form = content_type.starts_with(FORM) && !start.starts_with(['{', '[']);
    let lines = match is_form {
        true => url::form_urlencoded::parse(start.as_bytes()).map(|(name, value)| field(&name, &value)).collect(),
        false => start.lines().filter(|line| !line.trim().is_empty()).map(|line| inert(line).into_owned()).collect(),
    };
    Payload { lines, left_out: is_cut.then(|| format!("the rest of its {size} bytes")) }
}

/// A multipart form's fields as a URL-encoded one, where they can be masked by name. `None` unless it is just as a
/// browser writes one, since a server might read more in it than we show.
fn as_plain_form(body: &str, content_type: &str) -> Option<String> {
    let boundary = content_type.strip_prefix("multipart/form-data; boundary=")?;
    let parts = body.strip_prefix(&format!("--{boundary}\r\n"))?;
    let parts = parts.strip_suffix(&format!("\r\n--{boundary}--\r\n")).unwrap_or(parts);
    let mut form = url::form_urlencoded::Serializer::new(String::new());
    for part in parts.split(&format!("\r\n--{boundary}\r\n")) {
        let (head, value) = part.split_once("\r\n\r\n")?;
        let (name, rest) = head.strip_prefix("Content-Disposition: form-data; name=\"")?.split_once('"')?;
        match rest.strip_prefix("; ") {
            Some(file) => form.append_pair(&format!("{name} ({})", file.replace("\r\n", ", ")), value),
            None if rest.is_empty() => form.append_pair(name, value),
            None => return None,
        };
    }
    Some(form.finish())
}

fn field(name: &str, value: &str) -> String {
    format!("{} = {}", inert(name), inert(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_form_is_shown_by_its_fields_and_no_value_can_pose_as_one() {
        let body = b"to=Ada+L&note=a%0Aamount+%3D+1&password=hunter2hunter2&amount=90";
        let lines = shown(body, body.len(), FORM).lines;
        assert_eq!(lines, ["to = Ada L", r#"note = "a\namount = 1""#, "password = REDACTED", "amount = 90"]);
    }

    #[test]
    fn so_is_a_multipart_form() {
        let part = |head, value| format!("--b\r\nContent-Disposition: form-data; name={head}\r\n\r\n{value}\r\n");
        let body = part("\"password\"", "hunter2hunter2") + &part("\"f\"; filename=\"a.txt\"", "hi") + "--b--\r\n";
        let lines = shown(body.as_bytes(), body.len(), "multipart/form-data; boundary=b").lines;
        assert_eq!(lines, ["password = REDACTED", "f (filename=\"a.txt\") = hi"]);
    }

    #[test]
    fn a_long_body_says_that_it_is_cut() {
        let Payload { lines, left_out } = shown(&[b'x'; 40_000], 90_000, "text/plain");
        assert_eq!((lines[0].len(), left_out.is_some_and(|words| words.contains("90000"))), (MOST_CHARS, true));
    }
}
