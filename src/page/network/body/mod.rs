//! The body of a response, and the text that it holds.

mod keeper;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

pub use keeper::BodyKeeper;

/// How far into a document browsers look for the name of its encoding.
const SNIFFED_BYTES: usize = 1024;

#[derive(Clone, Debug, PartialEq)]
pub enum Body {
    Text(String),
    /// Neither valid UTF-8 nor valid in a declared encoding.
    Binary(Vec<u8>),
}

impl Body {
    /// Tries UTF-8 first, because a page's `fetch` reads UTF-8 whatever the server declares. Text in another encoding
    /// is rarely valid UTF-8.
    fn from_bytes(bytes: Vec<u8>, content_type: &str) -> Self {
        let (encoding, mark) =
            Encoding::for_bom(&bytes).unwrap_or_else(|| match named_encoding(&bytes, content_type) {
                Some(named) if !named.is_ascii_compatible() || str::from_utf8(&bytes).is_err() => (named, 0),
                _ => (UTF_8, 0),
            });
        match encoding.decode_without_bom_handling_and_without_replacement(&bytes[mark..]) {
            Some(text) => Self::Text(text.into_owned()),
            None => Self::Binary(bytes),
        }
    }

    /// Chromium decodes plain text that declares no encoding as Windows-1252. That is lossless, so we can undo it.
    fn from_browsers_text(text: String, content_type: &str) -> Self {
        let kind = media_type(content_type);
        let is_guess =
            kind.starts_with("text/") && !["html", "xml", "script", "json"].iter().any(|it| kind.ends_with(it));
        if encoding_after("charset=", content_type).map_or(is_guess, |named| named == WINDOWS_1252)
            && let (bytes, _, false) = WINDOWS_1252.encode(&text)
        {
            return Self::from_bytes(bytes.into_owned(), content_type);
        }
        Self::Text(text)
    }

    pub fn size(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Binary(bytes) => bytes.len(),
        }
    }
}

/// `text/csv` of `Text/CSV; charset=utf-8`.
pub fn media_type(content_type: &str) -> String {
    content_type.split([';', ',', '\n']).next().unwrap_or_default().trim().to_ascii_lowercase()
}

fn named_encoding(bytes: &[u8], content_type: &str) -> Option<&'static Encoding> {
    encoding_after("charset=", content_type).or_else(|| {
        let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SNIFFED_BYTES)]);
        let inside = match media_type(content_type).as_str() {
            "text/html" => encoding_after("charset=", &start).or(Some(WINDOWS_1252)),
            "text/css" => encoding_after("@charset ", &start),
            kind if kind.ends_with("xml") => encoding_after("encoding=", &start),
            _ => None,
        };
        // We could read the declaration as ASCII, so the text is not UTF-16, even if it says so.
        inside.map(Encoding::output_encoding)
    })
}

fn encoding_after(key: &str, text: &str) -> Option<&'static Encoding> {
    let text = text.to_ascii_lowercase();
    let value = text.split_once(key)?.1.trim_start_matches([' ', '"', '\'']);
    let label = value.split(|letter: char| !letter.is_ascii_alphanumeric() && !"-_".contains(letter)).next()?;
    Encoding::for_label_no_replacement(label.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_read_as_utf8_or_else_as_they_say() {
        for (bytes, content_type, text) in [
            (&b"\xc3\xa9"[..], "text/plain", "é"),
            (b"\xc3\xa9", "text/plain; charset=ISO-8859-1", "é"),
            (b"\xe9", "text/plain; Charset=\"latin1\"", "é"),
            (b"\x82\xa0", "application/json;charset=shift_jis", "あ"),
            (b"a\0", "text/csv; charset=utf-16le", "a"),
            (b"\xff\xfea\0", "text/csv", "a"),
            (b"\xef\xbb\xbfa", "text/csv", "a"),
            (b"<meta charset=koi8-r>\xc4", "text/html", "<meta charset=koi8-r>д"),
            (b"<?xml encoding='utf-16'?>", "text/xml", "<?xml encoding='utf-16'?>"),
        ] {
            assert_eq!(Body::from_bytes(bytes.into(), content_type), Body::Text(text.into()), "{content_type}");
        }
        assert_eq!(Body::from_bytes(vec![0x89, b'P'], "image/png"), Body::Binary(vec![0x89, b'P']));
    }

    #[test]
    fn only_the_browsers_wrong_guess_is_undone() {
        for (content_type, text) in [("text/csv", "é"), ("text/csv; charset=utf-8", "Ã©"), ("application/json", "Ã©")]
        {
            assert_eq!(Body::from_browsers_text("Ã©".into(), content_type), Body::Text(text.into()));
        }
    }
}
