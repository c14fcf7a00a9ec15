//! Quotes YAML keys and values where they need it.

use std::fmt::Write;

use super::quote::{needs_escapes, push_quoted};

/// Appends a YAML value.
pub fn push_scalar(out: &mut String, text: &str) {
    if is_plain(text) && !needs_escapes(text) && !text.ends_with("[new]") {
        out.push_str(text);
    } else {
        push_quoted(out, text);
    }
}

/// Wraps the YAML key that starts at `start` in single quotes, if it needs them.
pub fn quote_key(out: &mut String, start: usize) {
    if has_yaml_syntax(&out[start..]) {
        let key = out.split_off(start).replace('\'', "''");
        let _ = write!(out, "'{key}'");
    }
}

fn is_plain(text: &str) -> bool {
    const KEYWORDS: [&str; 10] = ["y", "n", "yes", "no", "true", "false", "on", "off", "null", "~"];
    !text.is_empty()
        && text.trim().len() == text.len()
        && !text.starts_with(|first| "-[]&*,?!>|@\"'#%".contains(first))
        && !has_yaml_syntax(text)
        && !KEYWORDS.iter().any(|keyword| text.eq_ignore_ascii_case(keyword))
        && text.parse::<f64>().is_err()
        && !text.starts_with("0x")
}

fn has_yaml_syntax(text: &str) -> bool {
    text.ends_with(':')
        || text.bytes().any(|byte| matches!(byte, b'{' | b'}' | b'`'))
        || text.as_bytes().windows(2).any(|pair| pair == b": " || pair == b" #")
}
