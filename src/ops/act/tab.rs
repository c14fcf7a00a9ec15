//! Running a script in a tab, resizing it and closing it.

use super::perform::{Effect, Perform, Performance};
use crate::api::actions::{Close, Evaluate, Resize};
use crate::api::{FailureKind, Result};
use crate::page::script::evaluate::Script;
use crate::page::tab::emulation::Setting;
use crate::page::{Aim, Frame, TabEvent};
use crate::snapshot::naming::Use;

impl Perform for Evaluate {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let element = on.optional_subject(self.element.clone(), Use::Read).await?.map(|subject| subject.element);
        let browser = on.cx.browser().await?;
        browser.note_returned_secrets(on.tab).await;
        if self.script.contains("clipboard") {
            on.tab.update(|state| state.copies.is_expected = true);
        }
        on.tab.watch_copies_if_expected(element.as_ref().map(|element| &element.world)).await;
        let gate = |frame: &Frame| browser.admit_script(on.tab, frame);
        let (watch, mut script) = (on.tab.watch(), Script::for_value(&self.script, &gate));
        match on.tab.run(on.deadline, "the script", on.tab.evaluate(&mut script, element.as_ref())).await {
            // The script counts as done if it opened the dialog itself, or pressed something that did.
            Err(failure)
                if failure.kind == FailureKind::DialogOpen
                    && (script.holds_thread() || watch.seen().contains(&TabEvent::Pressed)) =>
            {
                Ok(Effect::of_dialog())
            }
            result => Ok(Effect { result: result?, ..Effect::default() }),
        }
    }

    fn presses(&self) -> Option<Aim> {
        Some(Aim::Scripted)
    }
}

impl Perform for Resize {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let viewport = Setting::Viewport { width: self.width, height: self.height };
        Ok(on.tab.run(on.deadline, "the page to be resized", on.tab.emulate(viewport)).await?.into())
    }
}

impl Perform for Close {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let closing = async { on.cx.close_tab(&*on.cx.browser().await?, on.tab).await };
        Ok(on.deadline.run("the tab to close", closing).await?.into())
    }
}
