//! Pasting a text, and what the caller copied.

use super::perform::{Effect, Perform, Performance, pause};
use crate::api::Result;
use crate::api::actions::{Paste, Press};
use crate::api::values::keys::Modifiers;
use crate::ops::clipboard;
use crate::page::input::{KeyPaste, Remark};
use crate::snapshot::naming::Use;

impl Perform for Paste {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        // The target may be no field, but a name prefers one.
        let target = on.subject(&self.element, Use::Type).await?;
        Ok(on.input.paste(&target, &self.text.0).await?.into())
    }
}

/// The keys are sent even with nothing to paste, as the page may have its own use for them.
pub async fn by_keys(press: &Press, held: Modifiers, on: &Performance<'_>) -> Result<Effect> {
    let copied = clipboard::to_paste(on.cx, on.tab).await?;
    let mut items = copied.clone().unwrap_or_default();
    let is_plain = held != Modifiers::SHIFT && held.with(Modifiers::SHIFT) == held;
    items.retain(|(kind, _)| !is_plain || kind == "text/plain");
    match on.input.press(&press.chord()?, pause(press.delay_ms), Some(&items)).await? {
        KeyPaste::Unused => {
            let why = copied.err().unwrap_or("what has the focus did not take it");
            Ok(Remark::noting(format!("the keys were pressed, but nothing was pasted: {why}")).into())
        }
        KeyPaste::Pasted | KeyPaste::KeysTaken => Ok(Effect::default()),
    }
}
