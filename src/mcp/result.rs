//! A result of the tool: blocks for the model, and details for the host program.

use std::io::Read;

use data_encoding::BASE64;
use serde_json::{Value, json};

use super::fence::{Fenced, defused, fence};
use crate::ops::Fields;

/// Not `structuredContent`, which some hosts give the model in place of the blocks.
const DETAILS_KEY: &str = "tabhand/details";
/// What model APIs take, 5 MB, once it is in base64.
const MAX_IMAGE_BYTES: usize = 3_750_000;

#[derive(Default)]
pub struct ToolResult {
    blocks: Vec<Value>,
    pub details: Fields,
    pub is_error: bool,
}

impl ToolResult {
    /// Our own words, which may repeat the caller's.
    pub fn say(&mut self, text: &str) {
        self.blocks.push(json!({ "type": "text", "text": defused(text) }));
    }

    /// Text that a page has a say in.
    pub fn quote(&mut self, kind: &str, notice: &str, content: &str) {
        let Fenced { text, truncated } = fence(notice, content);
        self.blocks.push(json!({ "type": "text", "text": text }));
        let marking = json!({ "untrusted": true, "source": "browser", "kind": kind, "wrapped": true });
        self.details.insert("externalContent".into(), marking);
        self.details.extend(truncated.then(|| ("truncated".into(), true.into())));
    }

    /// An image that the daemon saved.
    pub fn show(&mut self, path: &str) {
        let mut image = Vec::new();
        let read =
            std::fs::File::open(path).and_then(|file| file.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut image));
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

    pub fn into_json(self) -> Value {
        json!({ "content": self.blocks, "isError": self.is_error, "_meta": { DETAILS_KEY: self.details } })
    }
}
