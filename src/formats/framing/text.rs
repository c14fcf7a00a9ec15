//! Decodes a file that a person or a model saved, and encodes edited text in the same way.

use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE};

/// UTF-8, or the UTF-16 that a byte order mark names, with or without a Markdown fence around it.
#[derive(Debug)]
pub struct Text {
    whole: String,
    body: Range<usize>,
    /// The encoding, if the file has a byte order mark.
    bom_encoding: Option<&'static Encoding>,
}

impl Text {
    /// The error is a message for the user.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let (whole, encoding, is_malformed) = UTF_8.decode(bytes);
        if is_malformed || whole.contains('\0') {
            let before = whole.split(['\0', char::REPLACEMENT_CHARACTER]).next().unwrap_or_default();
            let line = before.split('\n').count();
            return Err(format!("line {line} is not {} text; save the file as UTF-8", encoding.name()));
        }
        let body = fenced(&whole).unwrap_or(0..whole.len());
        Ok(Self { whole: whole.into_owned(), body, bom_encoding: Encoding::for_bom(bytes).map(|_| encoding) })
    }

    /// The text without its fence. It starts with the opening fence's line break, so that lines keep their numbers.
    pub fn body(&self) -> &str {
        &self.whole[self.body.clone()]
    }

    /// Whether a program that takes only bare UTF-8 would read the file as we do.
    pub fn is_plain(&self) -> bool {
        self.body.len() == self.whole.len() && self.bom_encoding.is_none_or(|encoding| encoding == UTF_8)
    }

    /// The file's bytes with another body, in the same fence and encoding.
    pub fn with_body(&self, body: &str) -> Vec<u8> {
        let mark = if self.bom_encoding.is_some() { "\u{feff}" } else { "" };
        let whole = [mark, &self.whole[..self.body.start], body, &self.whole[self.body.end..]].concat();
        // `encoding_rs` cannot encode UTF-16.
        match self.bom_encoding.filter(|encoding| *encoding != UTF_8) {
            Some(order) if order == UTF_16BE => whole.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Some(_) => whole.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            None => whole.into_bytes(),
        }
    }
}

/// Only a fence around the whole file counts, because text outside a fence might be meant as content too.
fn fenced(text: &str) -> Option<Range<usize>> {
    let block = text.trim();
    let tick = block.chars().next().filter(|tick| matches!(tick, '`' | '~'))?;
    let length = block.len() - block.trim_start_matches(tick).len();
    let (opening, closing) = (block.find(['\r', '\n'])?, block.rfind(['\r', '\n'])? + 1);
    let last = block[closing..].trim_start();
    let is_fence = length >= 3 && last.len() >= length && last.chars().all(|it| it == tick);
    let start = text.len() - text.trim_start().len();
    is_fence.then_some(start + opening..start + closing)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn only_a_fence_around_everything_is_taken_off() {
        let body = |text: &str| Text::decode(text.as_bytes()).unwrap().body().to_owned();
        assert_eq!(body("\n```json\r\n['```']\r\n  ```\r\n"), "\r\n['```']\r\n");
        assert_eq!(body("~~~~\n1\n~~~~"), "\n1\n");
        for kept in ["/*\n```\n{}\n```\n*/ {}", "```\n{}\n```\n{ more: 1 }", "```\n{}", "`a\n`"] {
            assert_eq!(body(kept), kept);
        }
    }

    #[test]
    fn malformed_bytes_are_refused_by_their_line() {
        let error = |bytes: &[u8]| Text::decode(bytes).unwrap_err();
        assert!(error(b"[\n'Malm\xf6']").starts_with("line 2 is not UTF-8"));
        assert!(error(b"\xff\xfe[\0\n\0\0\xd8").starts_with("line 2 is not UTF-16LE"));
        assert!(error(b"[\0]\0").starts_with("line 1 is not UTF-8"));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn the_same_body_gives_the_same_bytes(text in "(```|~~~|\r|\n| |é|😀|\u{feff}|[a-c]){0,12}", form in 0..4) {
            let with_bom = format!("\u{feff}{text}");
            let bytes = match form {
                0 => text.into_bytes(),
                1 => with_bom.into_bytes(),
                2 => with_bom.encode_utf16().flat_map(u16::to_le_bytes).collect(),
                _ => with_bom.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            };
            let read = Text::decode(&bytes).unwrap();
            prop_assert_eq!(read.with_body(read.body()), bytes);
        }
    }
}
