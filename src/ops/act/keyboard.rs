//! Typing and pressing keys.

use super::perform::{Effect, Perform, Performance, counting_dialog, pause};
use super::secrets::type_secret;
use crate::api::Result;
use crate::api::actions::{InsertText, Press, SelectText, Type};
use crate::page::Aim;
use crate::snapshot::naming::Use;

impl Perform for Type {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let (input, field, text) = (&on.input, on.subject(&self.element, Use::Type).await?, self.text());
        if let Some(name) = &self.secret {
            let remark = Box::pin(type_secret(on.cx, input, &field, name, false)).await;
            if self.submit {
                // The wait for a one-time code may have used up the time.
                input.expect_inputs(1);
                let (remark, input) = (remark?, on.tab.input(on.restart_time()));
                return counting_dialog(&input, input.submit(&field).await.map(|()| remark.into()));
            }
            return Ok(remark?.into());
        }
        let remark = if self.slowly {
            input.type_keys(&field, text).await
        } else {
            input.replace_text(&field, text, false).await
        };
        if !self.submit {
            return Ok(remark?.into());
        }
        // Set before a failure is passed on: a dialog during the typing has kept Enter from being pressed.
        input.expect_inputs(1);
        let remark = remark?;
        input.submit(&field).await?;
        Ok(remark.into())
    }

    fn presses(&self) -> Option<Aim> {
        self.submit.then_some(Aim::Known)
    }
}

impl Perform for InsertText {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        Ok(on.input.insert_at_caret(&self.text.0).await?.into())
    }
}

impl Perform for SelectText {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let field = on.subject(&self.element, Use::Type).await?;
        Ok(Effect { selected: Some(on.input.select_text(&field, &self.text.0).await?), ..Effect::default() })
    }
}

impl Perform for Press {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        if let Some(subject) = on.optional_subject(self.element.clone(), Use::Press).await? {
            on.input.focus(&subject).await?;
        }
        if let Some(held) = self.pastes_with() {
            return Box::pin(super::paste::by_keys(self, held, on)).await;
        }
        let chord = self.chord()?;
        // Grids and editors answer these keys with a script's copy.
        if matches!(chord.keys(), [_, .., last] if matches!(&*last.code, "KeyC" | "KeyX")) && self.types_nothing() {
            on.tab.update(|state| state.copies.is_expected = true);
        }
        on.input.press(&chord, pause(self.delay_ms), None).await.map(|_| Effect::default())
    }

    fn presses(&self) -> Option<Aim> {
        Some(Aim::Unknown)
    }
}
