//! Pastes a caller's text, and never what a person or another session copied.

use serde::Deserialize;
use serde_json::json;

use super::driver::Guards;
use super::verdict::judge_paste;
use super::{InputDriver, Remark, Subject};
use crate::api::Result;
use crate::runtime::on_drop::OnDrop;

/// What came of the keys that paste.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum KeyPaste {
    Pasted,
    /// The page has its own use for them.
    KeysTaken,
    Unused,
}

impl InputDriver<'_> {
    /// Pastes at the field's caret, and reads the field back.
    pub async fn paste(&self, subject: &Subject, text: &str) -> Result<Remark> {
        self.perform(async {
            let (world, guards) = (&subject.element.world, Guards::default());
            guards.add(world);
            self.when_ready::<()>(subject, "act/pasting.prepare", json!([subject.key(), text])).await?;
            // With a window, the clipboard is the person's.
            let _loan = self
                .tab
                .environment
                .is_headless
                .then(|| OnDrop::new(|| drop(world.call::<bool>("act/loan.takeBack", ()))));
            if self.tab.environment.is_headless && world.call_as_gesture("act/pasting.offer", (text,)).await? {
                self.expect_inputs(1);
                self.delivered(self.tab.paste_command()).await?;
            }
            self.expect_inputs(0);
            let pasted = self.unless_leaving(world, world.call("act/pasting.pasteAndRead", (text,))).await;
            judge_paste(subject, pasted.map_err(|failure| super::driver::named(&subject.name, failure))?)
        })
        .await
    }
}
