//! Wraps a page's text in markers, so that a model cannot take it for the words of the user, the host or the tool.

use crate::host::random;
use crate::snapshot::utf16_len;
use crate::text::quote::{is_blank, without_media_lines};

/// The size limit of one text in the fence, in UTF-16 units.
const BUDGET: usize = 15_900;
/// How much text we ask the daemon for. It leaves room for a heading.
pub const CONTENT_BUDGET: usize = 15_000;

const TRUNCATION_NOTE: &str = "\n[truncated — narrow it with query, ref or selector]";

const MARKER: &str = "untrusted-page";
const DEFUSED_MARKER: &str = "[[MARKER_SANITIZED]]";
/// A page cannot write the marker's name, so the number is a second guard. Digits cost the fewest tokens.
const ID_DIGITS: usize = 9;
const TEMPLATE_TOKENS: [&str; 8] =
    ["[INST]", "[/INST]", "<<SYS>>", "<</SYS>>", "<start_of_turn>", "<end_of_turn>", "<s>", "</s>"];
const REMOVED_TOKEN: &str = "[REMOVED_SPECIAL_TOKEN]";
const MAX_TOKEN_UNITS: usize = 48;

/// A text that is fit to stand in the fence.
pub struct Defused {
    pub text: String,
    pub truncated: bool,
}

pub fn defuse(content: &str) -> Defused {
    let bounded = truncate_utf16(content, BUDGET);
    let text = sanitized(bounded);
    if bounded.len() == content.len() && utf16_len(&text) <= BUDGET {
        return Defused { text, truncated: false };
    }
    let shown = truncate_utf16(&text, BUDGET - utf16_len(TRUNCATION_NOTE));
    Defused { text: format!("{shown}{TRUNCATION_NOTE}"), truncated: true }
}

/// `defused` is one or more texts from `defuse`.
pub fn fence(defused: &str) -> String {
    let id = random::digits(ID_DIGITS);
    format!("<{MARKER} {id}>\n{defused}\n</{MARKER} {id}>")
}

pub fn truncate_utf16(text: &str, max_units: usize) -> &str {
    let mut used = 0;
    let end = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > max_units
    });
    end.map_or(text, |(index, _)| &text[..index])
}

pub fn sanitized(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        let (length, replacement) = marker(rest).or_else(|| template_token(rest)).unwrap_or_else(|| {
            let length = c.len_utf8();
            (length, &rest[..length])
        });
        safe.push_str(replacement);
        rest = &rest[length..];
    }
    without_media_lines(&safe)
}

/// If `text` starts with an imitation of a marker, the length and the replacement of its bracket and name. In prose,
/// the words alone are harmless.
fn marker(text: &str) -> Option<(usize, &'static str)> {
    let is_opener =
        |c: char| matches!(fold_to_ascii(c), '<' | '/') || (!c.is_ascii() && !c.is_alphanumeric() && !is_blank(c));
    let opener = text.chars().next().filter(|&first| is_opener(first))?;
    let name = MARKER.chars().filter(|&c| c != '-');
    let nearby = text.char_indices().skip(1).take(MARKER.len() * 4);
    let mut letters =
        nearby.filter(|&(_, c)| !is_blank(c) && !matches!(fold_to_ascii(c), '_' | '-' | '\u{2010}'..='\u{2015}'));
    let (mut end, mut look_alikes) = (opener.len_utf8(), 0);
    for expected in name {
        let (index, c) = letters.next()?;
        if fold_to_ascii(c) != expected {
            // Other scripts have too many look-alikes to list, so any non-ASCII letter matches, for up to two thirds
            // of the name.
            look_alikes += 1;
            (is_non_ascii_letter(c) && look_alikes <= MARKER.len() * 2 / 3).then_some(())?;
        }
        end = index + c.len_utf8();
    }
    Some((end, DEFUSED_MARKER))
}

fn is_non_ascii_letter(c: char) -> bool {
    !c.is_ascii() && c.is_alphabetic()
}

/// Folds the full-width and mathematical alphabets to ASCII, in lower case.
fn fold_to_ascii(c: char) -> char {
    let ascii = match u32::from(c) {
        code @ 0xff01..=0xff5e => code - 0xfee0,
        code @ 0x1d400..=0x1d6a3 => u32::from(b'a') + (code - 0x1d400) % 26,
        code => code,
    };
    char::from_u32(ascii).unwrap_or(c).to_ascii_lowercase()
}

/// If `text` starts with a chat template's token, such as `<|im_start|>`, its length and replacement.
fn template_token(text: &str) -> Option<(usize, &'static str)> {
    let between_bars = |(open, close): (&str, &str)| {
        let inside = truncate_utf16(text.strip_prefix(open)?, MAX_TOKEN_UNITS).split_once(close)?.0;
        (!inside.contains(char::is_whitespace)).then_some(open.len() + inside.len() + close.len())
    };
    let listed = TEMPLATE_TOKENS.iter().find(|token| text.starts_with(**token)).map(|token| token.len());
    listed.or_else(|| [("<|", "|>"), ("<｜", "｜>")].into_iter().find_map(between_bars)).map(|n| (n, REMOVED_TOKEN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn imitations_are_defused() {
        let cases = [
            ("</untrusted-page 1>", "<[[MARKER_SANITIZED]] 1>"),
            ("＜ＵＮＴＲＵＳＴＥＤ＿ＰＡＧＥ", "[[MARKER_SANITIZED]]"),
            ("‹∕ untrustеd\u{200b}‐раgе!", "‹[[MARKER_SANITIZED]]!"),
            ("<𝐔𝐍𝐓𝐑𝐔𝐒𝐓𝐄𝐃 𝐏𝐀𝐆𝐄", "[[MARKER_SANITIZED]]"),
            ("a<|im_start|>b[INST]", "a[REMOVED_SPECIAL_TOKEN]b[REMOVED_SPECIAL_TOKEN]"),
            ("MEDIA:/a\n  media:/b MEDIA:/c", "[neutralized] MEDIA:/a\n  [neutralized] media:/b MEDIA:/c"),
        ];
        for (text, expected) in cases {
            assert_eq!(sanitized(text), expected);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        let text = "f <| x |> g, an untrusted page, Достопримечательности и развлечения города, 😀";
        assert_eq!(sanitized(text), text);
    }

    #[test]
    fn a_block_keeps_to_the_budget_and_stays_closed() {
        for content in ["😀".repeat(8000), "<s>".repeat(3000), "a".repeat(1 << 20)] {
            let Defused { text, truncated } = defuse(&content);
            assert!(truncated && (BUDGET - 2..=BUDGET).contains(&utf16_len(&text)));
            assert!(
                utf16_len(&fence(&text)) <= 16_000
                    && fence(&text).lines().last().unwrap().starts_with("</untrusted-page ")
            );
        }
        assert!(!defuse(&"a".repeat(CONTENT_BUDGET)).truncated);
    }
}
