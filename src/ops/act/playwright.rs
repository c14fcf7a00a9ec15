//! `engine: "playwright"`. We find the elements and follow what comes of the action, and Playwright sends the input.

use std::sync::Arc;

use serde_json::json;

use super::perform::{Effect, counting_dialog, subject};
use crate::api::actions::{Action, Type};
use crate::api::values::keys::{Chord, Key};
use crate::api::{Result, Verbatim};
use crate::browser::playwright::Request;
use crate::ops::Context;
use crate::page::Tab;
use crate::runtime::deadline::Deadline;
use crate::snapshot::naming::Use;

pub async fn perform(action: &Action, cx: &Context, tab: &Arc<Tab>, deadline: &mut Deadline) -> Result<Effect> {
    let browser = cx.browser().await?;
    let sidecar = deadline.excluding(tab.unless_interrupted(browser.sidecar_for(tab))).await?;
    let deadline = *deadline;
    let (input, mut elements) = (tab.input(deadline), Vec::new());
    let usage = match action {
        Action::Type(_) => Use::Type,
        Action::Check(_) | Action::Uncheck(_) => Use::Toggle,
        Action::Select(_) => Use::Choose,
        Action::Fill(_) => Use::Fill,
        _ => Use::Press,
    };
    for element in action.kind().elements() {
        let element = subject(cx, &input, &element, usage).await?.element;
        elements.push(tab.run(deadline, "the element", element.lend()).await?);
    }
    let written = match action {
        Action::Press(press) => json!(Action::from(crate::api::actions::Press {
            key: chord_for_playwright(&press.chord()?),
            ..press.clone()
        })),
        other => json!(other),
    };
    let request = Request::Act { target_id: &tab.target_id, action: written, elements };
    // Playwright does not say how far it got, so an action of several parts counts as cut short.
    let has_parts = matches!(action, Action::Type(Type { submit: true, .. } | Type { slowly: true, .. }))
        || matches!(action, Action::Fill(fill) if fill.fields.len() > 1);
    input.expect_inputs(has_parts.into());
    let outcome = tab.unless_interrupted(sidecar.call(&request, deadline.remaining())).await;
    counting_dialog(&input, outcome.map(Effect::from))
}

fn chord_for_playwright(chord: &Chord) -> Verbatim {
    Verbatim(chord.keys().iter().map(Key::name_in_playwright).collect::<Vec<_>>().join("+"))
}
