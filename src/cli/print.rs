//! Prints a command's output, in a form that cannot control the terminal.

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::process::ExitCode;

use serde_json::Value;

use crate::commands::Output;
use crate::text::quote::{MEDIA, without_media_lines};

/// Every failure has the exit code 1.
pub fn print(output: Output, format: Format) -> ExitCode {
    let shown = match format {
        Format::Json => output.json.map_or(Ok(()), |json| show(&harmless(&indented(json)))),
        Format::Text if output.is_data && !io::stdout().is_terminal() => show(&output.text),
        Format::Text if output.text.is_empty() => Ok(()),
        Format::Text => {
            let media = output.media.map(|path| format!("\n{MEDIA}{}", harmless(&path))).unwrap_or_default();
            show(&(without_media_lines(&harmless(&output.text)) + &media))
        }
    };
    // A closed pipe, as after `head`, is not a failure.
    let unwritten = shown.err().filter(|error| error.kind() != io::ErrorKind::BrokenPipe);
    let failure = output.failure.or(unwritten.map(|error| format!("could not write the output: {error}")));
    output.warnings.iter().chain(&failure).for_each(|message| tell(message));
    if failure.is_some() { ExitCode::FAILURE } else { ExitCode::SUCCESS }
}

#[derive(Clone, Copy)]
pub enum Format {
    Text,
    Json,
}

fn indented(json: String) -> String {
    serde_json::from_str::<Value>(&json).map_or(json, |value| format!("{value:#}"))
}

fn show(text: &str) -> io::Result<()> {
    io::stdout().write_all(format!("{text}\n").as_bytes())
}

/// Says something on stderr. It takes one write, so that a program which reads along never sees half a line.
pub fn tell(message: &str) {
    io::stderr().write_all(format!("tabhand: {}\n", without_media_lines(&harmless(message))).as_bytes()).ok();
}

/// Escapes characters that control a terminal, or that break or reorder a line. It uses JSON's escapes, so JSON keeps
/// its meaning.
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

#[cfg(test)]
mod tests {
    use serde_json::json;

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
