//! Undoes the escapes of URLs, forms, JSON, Markdown and HTML, however they are nested, and remembers where each byte
//! came from.
//!
//! The result is only searched, never shown. So it is fine that it drops backslashes and turns every `+` into a space.

use super::Span;

const ENTITIES: [(&[u8], char); 5] = [(b"amp", '&'), (b"apos", '\''), (b"gt", '>'), (b"lt", '<'), (b"quot", '"')];
/// As in `&#x10FFFF;`.
const MAX_ENTITY_BYTES: usize = 10;

pub struct Unescaped {
    pub bytes: Vec<u8>,
    /// For each byte, its offset in the source. The last entry is the source's length.
    starts: Vec<u32>,
}

impl Unescaped {
    /// `None` if nothing in the text can be an escape.
    pub fn of(source: &[u8]) -> Option<Self> {
        let length = u32::try_from(source.len()).ok()?;
        source.iter().find(|byte| matches!(byte, b'%' | b'\\' | b'&' | b'+'))?;
        let mut text = Self { bytes: Vec::with_capacity(source.len()), starts: Vec::with_capacity(source.len() + 1) };
        source.iter().zip(0..).for_each(|(byte, start)| text.push(*byte, start));
        text.starts.push(length);
        Some(text)
    }

    pub fn source_of(&self, span: Span) -> Span {
        self.starts[span.start] as usize..self.starts[span.end] as usize
    }

    /// An escape is undone when its last byte arrives. The result may complete another escape, hence the loop.
    fn push(&mut self, mut byte: u8, mut start: u32) {
        loop {
            if byte != b'u' && self.bytes.last() == Some(&b'\\') {
                start = self.pop_bytes(1);
            }
            self.bytes.push(if byte == b'+' { b' ' } else { byte });
            self.starts.push(start);
            if byte != b';' && !byte.is_ascii_hexdigit() {
                return;
            }
            if let [.., b'%', high, low] = self.bytes[..]
                && let Some(value) = number(&[high, low], 16)
            {
                (byte, start) = (value as u8, self.pop_bytes(3));
                continue;
            }
            let Some((length, letter)) = self.unicode_escape().or_else(|| self.entity()) else { return };
            start = self.pop_bytes(length);
            let mut buffer = [0; 4];
            let Some((last, first)) = letter.encode_utf8(&mut buffer).as_bytes().split_last() else { return };
            self.bytes.extend(first);
            self.starts.resize(self.bytes.len(), start);
            byte = *last;
        }
    }

    /// Removes the last `count` bytes, and returns their offset in the source.
    fn pop_bytes(&mut self, count: usize) -> u32 {
        let kept = self.bytes.len() - count;
        let start = self.starts[kept];
        self.bytes.truncate(kept);
        self.starts.truncate(kept);
        start
    }

    fn unicode_escape(&self) -> Option<(usize, char)> {
        let unit = |back: usize| {
            let start = self.bytes.len().checked_sub(back)?;
            number(self.bytes[start..start + 6].strip_prefix(b"\\u")?, 16)
        };
        let last = unit(6)?;
        match char::from_u32(last) {
            Some(letter) => Some((6, letter)),
            None => Some((12, char::decode_utf16([unit(12)? as u16, last as u16]).next()?.ok()?)),
        }
    }

    fn entity(&self) -> Option<(usize, char)> {
        let tail = self.bytes[self.bytes.len().saturating_sub(MAX_ENTITY_BYTES)..].strip_suffix(b";")?;
        let name = &tail[tail.iter().rposition(|byte| *byte == b'&')? + 1..];
        let letter = match name {
            [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?)?,
            [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?,
            _ => ENTITIES.iter().find(|(known, _)| *known == name)?.1,
        };
        Some((name.len() + 2, letter))
    }
}

fn number(digits: &[u8], radix: u32) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}
