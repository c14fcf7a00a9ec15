//! A result of the tool: blocks for the model, and details for the host program.

use std::io::Read;
use std::path::{Path, PathBuf};

use data_encoding::BASE64;
use serde::Serialize;
use serde_json::{Value, json};

use super::advice;
use super::fence::{Defused, defuse, fence, sanitized};
use crate::api::{SnapshotFormat, SnapshotStats};
use crate::commands::action_text::Report;

/// Not `structuredContent`, which some hosts give the model in place of the blocks.
const DETAILS_KEY: &str = "tabhand/details";
/// Model APIs take images of up to 5 MB in base64.
const MAX_IMAGE_BYTES: usize = 3_750_000;

#[derive(Default)]
pub struct ToolResult {
    blocks: Vec<Value>,
    /// The place of the one fence among the blocks, and what it holds.
    fenced: Option<(usize, String)>,
    pub details: Details,
    pub is_error: bool,
}

/// What the host program may want to know. The model does not see it.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub browser_tab: Option<BrowserTab>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<SnapshotFormat>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stats: Option<SnapshotStats>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub new_elements: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub match_count: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub external_content: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct BrowserTab {
    pub target_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
}

impl ToolResult {
    /// Our own words, which may repeat the caller's.
    pub fn say(&mut self, text: &str) {
        self.blocks.push(json!({ "type": "text", "text": sanitized(text) }));
    }

    /// Text that may come from a page, inside the fence.
    pub fn quote(&mut self, kind: &str, content: &str) {
        let Defused { text, truncated } = defuse(content);
        match &mut self.fenced {
            Some((_, held)) => held.extend(["\n", &text]),
            None => self.fenced = Some((self.blocks.len(), text)),
        }
        let marking = json!({ "untrusted": true, "source": "browser", "kind": kind, "wrapped": true });
        self.details.external_content = Some(marking);
        self.details.truncated = truncated.then_some(true).or(self.details.truncated);
    }

    /// An image that the daemon saved.
    pub fn show(&mut self, file: &Path) {
        let path = file.display();
        let mut image = Vec::new();
        let read =
            std::fs::File::open(file).and_then(|file| file.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut image));
        match read {
            Ok(0..=MAX_IMAGE_BYTES) => {
                let media_type = if image.starts_with(b"\x89PNG") { "image/png" } else { "image/jpeg" };
                self.blocks.push(json!({ "type": "image", "data": BASE64.encode(&image), "mimeType": media_type }));
                self.say(&format!("saved as {path}"));
            }
            Ok(_) => self.say(&format!("saved as {path}, but too large to show; use type jpeg, or a ref")),
            Err(cause) => self.say(&format!("saved as {path}, which could not be read: {cause}")),
        }
    }

    /// Makes the result an error if some of the work was not done.
    pub fn note_shortfall(&mut self, report: Report<'_>) {
        if report.falls_short() {
            self.is_error = true;
            self.say(advice::after_shortfall(report));
        }
    }

    pub fn into_json(mut self) -> Value {
        if let Some((place, held)) = self.fenced {
            self.blocks.insert(place, json!({ "type": "text", "text": fence(&held) }));
        }
        json!({ "content": self.blocks, "isError": self.is_error, "_meta": { DETAILS_KEY: self.details } })
    }
}
