//! What a command prints, and printing it safely.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

use crate::error::Error;
use crate::text::quote::{MEDIA, without_media_lines};
use crate::wire::Failure;
use crate::wire::reply::items;

pub type Printed = Result<Output, Failure>;

#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    /// The path for a last line `MEDIA:PATH`. No line of the text can pass for one.
    pub media: Option<String>,
    /// What `--json` prints in place of the text.
    pub json: Value,
    /// Goes to stderr.
    pub warning: Option<String>,
    /// Goes to stderr, and makes the exit code 1.
    pub failure: Option<String>,
    /// The text is data, which a file or a pipe receives unchanged.
    pub is_data: bool,
}

impl Output {
    pub fn new(json: Value, text: impl Into<String>) -> Self {
        Self { text: text.into(), json, ..Self::default() }
    }

    /// For a command that has no reply to show.
    pub fn plain(text: impl Into<String>) -> Self {
        let text = text.into();
        Self::new(json!({ "ok": true, "text": text }), text)
    }

    /// The text is one field of the reply, as JSON.
    pub fn field(reply: Value, name: &str) -> Self {
        let text = format!("{:#}", reply[name]);
        Self::new(reply, text)
    }

    pub fn failed(failure: &Failure) -> Self {
        let mut error = json!({ "type": "cli_error", "message": failure.message() });
        for key in ["code", "reason", "details"] {
            if let Some(value) = failure.body.get(key) {
                error[key] = value.clone();
            }
        }
        Self { json: json!({ "ok": false, "error": error }), failure: Some(failure.to_string()), ..Self::default() }
    }

    pub fn print(self, format: Format) -> ExitCode {
        let shown = match format {
            Format::Json if self.json.is_null() => Ok(()),
            Format::Json => show(&harmless(&format!("{:#}", self.json))),
            Format::Text if self.is_data && !io::stdout().is_terminal() => show(&self.text),
            Format::Text if self.text.is_empty() => Ok(()),
            Format::Text => {
                let media = self.media.map(|path| format!("\n{MEDIA}{}", harmless(&path))).unwrap_or_default();
                show(&(without_media_lines(&harmless(&self.text)) + &media))
            }
        };
        // A reader that has seen enough, such as `head`, is no failure.
        let unwritten = shown.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
        let failure = self.failure.or(unwritten.map(|error| format!("could not write the output: {error}")));
        self.warning.iter().chain(&failure).for_each(|message| tell(message));
        if failure.is_some() { ExitCode::from(Error::EXIT_CODE) } else { ExitCode::SUCCESS }
    }
}

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
}

fn show(text: &str) -> io::Result<()> {
    io::stdout().write_all(format!("{text}\n").as_bytes())
}

/// Says something on stderr.
pub fn tell(message: &str) {
    writeln!(io::stderr(), "tabhand: {}", without_media_lines(&harmless(message))).ok();
}

/// Escapes what a terminal would obey, or would break or reorder a line by. The escapes are JSON's, so JSON keeps its meaning.
fn harmless(text: &str) -> Cow<'_, str> {
    let is_harmful = |c: char| {
        (c.is_control() && !matches!(c, '\n' | '\t')) || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    if !text.contains(is_harmful) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for c in text.replace("\r\n", "\n").chars() {
        if is_harmful(c) {
            escaped.push_str(&format!("\\u{:04x}", u32::from(c)));
        } else {
            escaped.push(c);
        }
    }
    escaped.into()
}

/// A value of a reply as part of one line, so that a page's text cannot pose as a line of ours. Null is empty.
pub fn inline(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace(['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'], " "),
        other => other.to_string(),
    }
}

/// A line for each item of a list, or `when_empty`.
pub fn listing(list: &Value, when_empty: &str, line: impl FnMut(&Value) -> String) -> String {
    match items(list) {
        [] => when_empty.to_owned(),
        all => all.iter().map(line).collect::<Vec<_>>().join("\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_sequences_are_shown_and_not_obeyed() {
        assert_eq!(
            harmless("a\x1b]0;b\x07\r\u{9b}2J\u{202e}\té\r\n"),
            "a\\u001b]0;b\\u0007\\u000d\\u009b2J\\u202e\té\n"
        );
    }

    #[test]
    fn escaped_json_means_the_same() {
        let value = json!({ "title": "\x1b\u{9b}\x7f\u{2067}\r\n" });
        assert_eq!(serde_json::from_str::<Value>(&harmless(&format!("{value:#}"))).unwrap(), value);
    }
}
