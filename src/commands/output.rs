//! What a command gives to print.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use crate::api::{DisplayDetails, Failure, FailureBody};
use crate::text::quote::one_line;

#[derive(Debug, Default)]
pub struct Output {
    pub text: String,
    /// The path for a last line `MEDIA:PATH`. No line of the text can pass for one.
    pub media: Option<String>,
    /// What `--json` prints in place of the text.
    pub json: Option<String>,
    /// Lines for stderr.
    pub warnings: Vec<String>,
    /// Goes to stderr, and makes the exit code 1.
    pub failure: Option<String>,
    /// The text is data, which a file or a pipe receives unchanged.
    pub is_data: bool,
}

/// A failure under `--json`, as OpenClaw's command line prints it.
#[derive(Serialize)]
struct PrintedFailure {
    r#type: &'static str,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    details: Option<DisplayDetails>,
}

impl Output {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// For a command that has no reply to show.
    pub fn plain(text: impl Into<String>) -> Self {
        let text = text.into();
        Self::new(&text).with_json(&json!({ "ok": true, "text": text }))
    }

    /// The text is this data, as JSON.
    pub fn of_data(data: &impl Serialize) -> Self {
        Self::new(serde_json::to_string_pretty(data).unwrap_or_default())
    }

    pub fn failed(failure: &Failure) -> Self {
        let FailureBody { code, reason, details, .. } = failure.into();
        let error = PrintedFailure { r#type: "cli_error", message: failure.to_string(), code, reason, details };
        Self { failure: Some(failure.to_string()), ..Self::default() }
            .with_json(&json!({ "ok": false, "error": error }))
    }

    pub fn with_json(self, json: &impl Serialize) -> Self {
        Self { json: serde_json::to_string(json).ok(), ..self }
    }

    pub fn or_json(self, json: String) -> Self {
        Self { json: self.json.or(Some(json)), ..self }
    }

    /// Each becomes one line, so that a page's text cannot pose as a line of ours.
    pub fn warning(mut self, warnings: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.warnings.extend(warnings.into_iter().map(|warning| one_line(warning.as_ref())));
        self
    }

    /// Tells of a file that had to make way.
    pub fn moved_aside(self, path: Option<&PathBuf>) -> Self {
        self.warning(path.map(|path| format!("the earlier file is now {}", path.display())))
    }

    /// Tells of recordings that were saved because their browser or session ended.
    pub fn saved_recordings(self, paths: &[PathBuf]) -> Self {
        self.warning(paths.iter().map(|path| format!("a recording was running, and is at {}", path.display())))
    }
}

pub fn path_line(path: &Path) -> String {
    one_line(&path.to_string_lossy())
}

/// A line for each item, or `when_empty`.
pub fn listing<T>(items: &[T], when_empty: &str, line: impl FnMut(&T) -> String) -> String {
    if items.is_empty() { when_empty.to_owned() } else { items.iter().map(line).collect::<Vec<_>>().join("\n") }
}
