//! `engine: "playwright"`: we find the element and follow what comes of the action, and Playwright sends the input.

use std::sync::Arc;

use super::Action;
use super::kinds::*;
use super::perform::{Effect, counting_dialog, subject};
use crate::api::values::keys::{Chord, Key, Platform};
use crate::api::values::refs::Ref;
use crate::browser::playwright::Request;
use crate::error::{Error, Result};
use crate::ops::{Context, Engine};
use crate::page::Tab;
use crate::runtime::deadline::Deadline;

type Aim<'a> = (Option<Ref>, &'a Option<String>);

impl Action {
    /// Refuses what the engine has no counterpart for, before any of a batch has run.
    pub(super) fn check_engine(&self, engine: Engine) -> Result<()> {
        let is_only_ours = |action: &Self| match action {
            Self::Scroll(_) => true,
            Self::Drag(drag) => drag.position.is_some() || drag.offset_x.or(drag.offset_y).is_some(),
            _ => false,
        };
        let mut actions = self.steps().into_iter().map(|step| &step.action).chain([self]);
        if engine == Engine::Playwright && actions.any(is_only_ours) {
            return Err(invalid("Playwright has no scroll, and no drag with a position or offset; leave engine out"));
        }
        Ok(())
    }

    /// What sends no input is the same under either engine.
    pub(super) fn sends_input(&self) -> bool {
        !matches!(self, Self::Resize(_) | Self::Wait(_) | Self::Evaluate(_) | Self::Close | Self::Batch(_))
    }

    pub(super) async fn apply_by_playwright(
        &self,
        cx: &Context,
        tab: &Arc<Tab>,
        deadline: &mut Deadline,
    ) -> Result<Effect> {
        let browser = cx.browser().await?;
        let sidecar = deadline.excluding(tab.unless_interrupted(browser.sidecar_for(tab))).await?;
        let deadline = *deadline;
        let (input, mut elements) = (tab.input(deadline), Vec::new());
        for (reference, selector) in self.aims() {
            let element = subject(&input, reference, selector).await?.element;
            elements.push(tab.run(deadline, "the element", element.lend()).await?);
        }
        let mut action = serde_json::to_value(self).map_err(Error::while_trying("encode the action"))?;
        if let Self::Press(press) = self {
            action["key"] = chord_for_playwright(&press.key.0)?.into();
        }
        let request = Request::Act { target_id: &tab.target_id, action, elements };
        // Playwright does not say how far it got, so an action of several parts counts as cut short.
        let has_parts = matches!(self, Self::Type(Type { submit: true, .. } | Type { slowly: true, .. }))
            || matches!(self, Self::Fill(fill) if fill.fields.len() > 1);
        input.expect_inputs(has_parts.into());
        let outcome = tab.unless_interrupted(sidecar.call(&request, deadline.remaining())).await;
        counting_dialog(&input, outcome.map(Effect::from))
    }

    fn aims(&self) -> Vec<Aim<'_>> {
        match self {
            Self::Click(Click { r#ref, selector, .. })
            | Self::Type(Type { r#ref, selector, .. })
            | Self::Select(Select { r#ref, selector, .. })
            | Self::Hover(OnElement { r#ref, selector, .. })
            | Self::ScrollIntoView(OnElement { r#ref, selector, .. }) => vec![(*r#ref, selector)],
            Self::Drag(drag) => vec![(drag.start_ref, &drag.start_selector), (drag.end_ref, &drag.end_selector)],
            Self::Fill(fill) => fill.fields.iter().map(|field| (Some(field.r#ref), &None)).collect(),
            _ => Vec::new(),
        }
    }
}

/// Playwright knows none of our aliases, such as `Ctrl` and `Esc`.
fn chord_for_playwright(text: &str) -> Result<String> {
    let name = |key: &Key| if key.is_on_numpad() { key.code.clone() } else { key.name.clone() };
    Ok(Chord::parse(text, Platform::LOCAL)?.keys().iter().map(name).collect::<Vec<_>>().join("+"))
}
