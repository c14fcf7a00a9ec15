//! Moves the focus, and selects words.

use serde_json::json;

use super::{InputDriver, Subject};
use crate::api::Result;

impl InputDriver<'_> {
    pub async fn focus(&self, subject: &Subject) -> Result<()> {
        self.perform(self.when_ready(subject, "act/selection.focus", json!([subject.key()]))).await
    }

    /// Gives the text that is selected afterwards.
    pub async fn select_text(&self, subject: &Subject, words: &str) -> Result<String> {
        self.perform(self.when_ready(subject, "act/selection.selectText", json!([subject.key(), words]))).await
    }
}
