//! Masks recorded pages: HTML, and the MHTML in which Chromium saves one.

use quoted_printable::ParseMode;

use super::{Place, Span, known, names, replaced, run_length, spans, text};

/// Marks a field that holds a stored secret or a part of one. `js/secrets/cover.js` sets it.
const COVERED: &str = "data-tabhand-secret";
/// Marks an element whose text has one, or a part that no search would find.
pub(super) const ECHOED: &str = "data-tabhand-echo";
const MOST_TEXTS_OF_ECHO: usize = 64;

/// Whether the value of a field with these attributes is a secret, whoever put it there.
pub fn is_secret_field<'a>(attribute: impl Fn(&str) -> Option<&'a str>, value: &str) -> bool {
    let kind = attribute("type").unwrap_or_default().to_ascii_lowercase();
    let known = known::matcher();
    let suggests_secret = |name: &str| {
        names::masked_from(name).is_some_and(|masked_from| masked_from <= Place::Log || kind == "hidden")
            || known.as_ref().is_some_and(|known| known.weak_secrets_for(name).any(|weak| weak.starts_with(value)))
    };
    let is_button = matches!(kind.as_str(), "button" | "checkbox" | "radio" | "reset" | "submit");
    let has_secret_name = || ["name", "id", "autocomplete"].into_iter().filter_map(&attribute).any(suggests_secret);
    !value.is_empty() && !is_button && (kind == "password" || attribute(COVERED).is_some() || has_secret_name())
}

/// `None` if there is nothing to mask.
pub fn html(page: &[u8]) -> Option<Vec<u8>> {
    let mut found = spans(Place::Recording, page, known::matcher().as_deref(), true);
    let mut at = 0;
    while at < page.len() {
        at += run_length(&page[at..], |byte| byte != b'<') + 1;
        let rest = page.get(at..).unwrap_or_default();
        let tag = &rest[..run_length(rest, |byte| byte.is_ascii_alphanumeric() || byte == b'-')];
        found.extend(echoed_texts(page, at, tag));
        if !tag.eq_ignore_ascii_case(b"input") && !tag.eq_ignore_ascii_case(b"meta") {
            continue;
        }
        at += tag.len();
        let attributes = attributes(page, &mut at);
        let span_of = |wanted: &str| {
            attributes.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted.as_bytes())).map(|(_, it)| it.clone())
        };
        if let Some(value) = span_of("value").or_else(|| span_of("content")) {
            let attribute = |name: &str| str::from_utf8(&page[span_of(name)?]).ok();
            found.extend(is_secret_field(attribute, &String::from_utf8_lossy(&page[value.clone()])).then_some(value));
        }
    }
    replaced(page, found)
}

/// The texts in the element whose tag starts at `at`, if it is marked as `ECHOED`.
fn echoed_texts(page: &[u8], mut at: usize, tag: &[u8]) -> Vec<Span> {
    let head = &page[at.min(page.len())..];
    let head = &head[..run_length(head, |byte| byte != b'>' && byte != b'<')];
    let mut texts = Vec::new();
    if !head.windows(ECHOED.len()).any(|word| word == ECHOED.as_bytes()) {
        return texts;
    }
    let end_tag = [b"</", tag].concat();
    for _ in 0..MOST_TEXTS_OF_ECHO {
        let start = page.len().min(at + run_length(&page[at..], |byte| byte != b'>') + 1);
        at = start + run_length(&page[start..], |byte| byte != b'<');
        texts.extend((!page[start..at].trim_ascii().is_empty()).then_some(start..at));
        if page[at..].starts_with(&end_tag) {
            break;
        }
    }
    texts
}

/// Reads to the end of the tag, and returns each attribute's name and the span of its value.
fn attributes<'a>(page: &'a [u8], at: &mut usize) -> Vec<(&'a [u8], Span)> {
    let mut take = |wanted: &dyn Fn(u8) -> bool, max_bytes: usize| {
        let start = *at;
        *at += run_length(&page[start..page.len().min(start.saturating_add(max_bytes))], wanted);
        start..*at
    };
    let mut found = Vec::new();
    loop {
        take(&|byte| byte.is_ascii_whitespace() || byte == b'/', usize::MAX);
        let name = take(&|byte| !byte.is_ascii_whitespace() && !b"=>".contains(&byte), usize::MAX);
        if name.is_empty() {
            return found;
        }
        if take(&|byte| byte == b'=', 1).is_empty() {
            continue;
        }
        let quote = page[take(&|byte| byte == b'"' || byte == b'\'', 1)].first().copied();
        let is_inside = |byte: u8| quote.map_or(!byte.is_ascii_whitespace() && byte != b'>', |quote| byte != quote);
        found.push((&page[name], take(&is_inside, usize::MAX)));
        take(&|byte| Some(byte) == quote, 1);
    }
}

/// Each part's head is masked as text. Its body is decoded first, as a line may break inside a secret.
pub fn mhtml(archive: &str) -> String {
    let boundary = archive.split_once("boundary=\"").and_then(|(_, rest)| rest.split_once('"'));
    let Some(delimiter) = boundary.map(|(boundary, _)| format!("\r\n--{boundary}")) else {
        return text(Place::Recording, archive).into();
    };
    archive.split(&delimiter).map(mhtml_part).collect::<Vec<_>>().join(&delimiter)
}

fn mhtml_part(part: &str) -> String {
    let Some((head, body)) = part.split_once("\r\n\r\n") else { return part.into() };
    let decoded = head.contains("quoted-printable").then(|| quoted_printable::decode(body, ParseMode::Robust).ok());
    let masked = decoded.flatten().and_then(|decoded| html(&decoded)).map(quoted_printable::encode_to_str);
    format!("{}\r\n\r\n{}", mhtml_head(head), masked.as_deref().unwrap_or(body))
}

/// Drops `Subject`: it holds the page's title in an encoding that we do not search.
fn mhtml_head(head: &str) -> String {
    let mut is_subject = false;
    let lines = head.split("\r\n").filter(|line| {
        is_subject = line.starts_with("Subject:") || (is_subject && line.starts_with([' ', '\t']));
        !is_subject
    });
    text(Place::Recording, &lines.collect::<Vec<_>>().join("\r\n")).into()
}
