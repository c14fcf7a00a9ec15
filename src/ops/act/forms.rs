//! Setting the controls of a form.

use super::perform::{Effect, Perform, Performance, counting_dialog};
use super::secrets::type_secret;
use crate::api::actions::{Check, Fill, FillField, Select, Uncheck};
use crate::api::{Change, Effects, Failure, FailureKind, Locator, LocatorOrSelector, Result};
use crate::ops::Context;
use crate::page::Aim;
use crate::page::input::{ChoiceOptions, InputDriver, Remark, Subject};
use crate::snapshot::naming::Use;

impl Perform for Select {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let how = ChoiceOptions { is_by_words: self.element.is_name(), will_review: false };
        Ok(on.input.select(&on.subject(&self.element, Use::Choose).await?, &self.texts(), how).await?.into())
    }

    fn presses(&self) -> Option<Aim> {
        Some(Aim::Known)
    }
}

impl Perform for Check {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        set_toggle(on, &self.element, true).await
    }

    fn presses(&self) -> Option<Aim> {
        Some(Aim::Known)
    }
}

impl Perform for Uncheck {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        set_toggle(on, &self.element, false).await
    }

    fn presses(&self) -> Option<Aim> {
        Some(Aim::Known)
    }
}

async fn set_toggle(on: &Performance<'_>, element: &LocatorOrSelector, is_checked: bool) -> Result<Effect> {
    let toggle = on.subject(element, Use::Toggle).await?;
    let remark = on.input.toggle(&toggle, &is_checked.to_string()).await?;
    let mut set = [(toggle, remark)];
    on.input.review(&mut set).await?;
    let [(toggle, remark)] = set;
    Ok(Effect { toggled: Some((toggle, is_checked)), ..remark.into() })
}

/// A page may show a new state at once, and take it back when its server refuses. `seen` is what has happened since.
pub async fn check_kept(input: &InputDriver<'_>, toggle: &Subject, is_checked: bool, seen: &Effects) -> Result<()> {
    if !input.is_undone(toggle, is_checked).await {
        return Ok(());
    }
    let state = if is_checked { "checked" } else { "unchecked" };
    let failure = toggle.failure(format!("was {state}, but the page then changed it back"));
    let news = seen.change_list.iter().flatten().flat_map(Change::news).chain(seen.changes.clone());
    Err(news.fold(failure, Failure::noting))
}

impl Perform for Fill {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let new_input = || on.tab.input(on.restart_time());
        let mut filled = Vec::new();
        for field in &self.fields {
            let (input, is_last) = (new_input(), filled.len() + 1 == self.fields.len());
            match set(on.cx, field, &input).await {
                Ok(control) => filled.push(control),
                Err(failure) if failure.kind == FailureKind::ActFailed && !filled.is_empty() => {
                    return Err(failure.noting("the fields before it were set"));
                }
                Err(failure) if is_last => return counting_dialog(&input, Err(failure)),
                Err(failure) => return Err(failure),
            }
        }
        match new_input().review(&mut filled).await {
            Err(failure) if failure.kind == FailureKind::DialogOpen => return Ok(Effect::of_dialog()),
            reviewed => reviewed?,
        }
        let mut notes = Vec::new();
        for (control, remark) in filled {
            notes.extend(remark.note);
            notes.extend(remark.value.map(|value| format!("{} now holds {value:?}", control.name)));
        }
        Ok(Effect::of_notes(&notes))
    }
}

async fn set(cx: &Context, field: &FillField, input: &InputDriver<'_>) -> Result<(Subject, Remark)> {
    if let Some(name) = &field.secret {
        let control = cx.subject(input, &field.element, Use::Type).await?;
        return Box::pin(type_secret(cx, input, &control, name, true)).await.map(|remark| (control, remark));
    }
    let control = cx.subject(input, &field.element, if field.is_toggle() { Use::Toggle } else { Use::Fill }).await?;
    let remark = match field.is_checked().filter(|_| field.is_toggle()) {
        Some(is_checked) => input.toggle(&control, &is_checked.to_string()).await?,
        None => input.fill(&control, field.text(), matches!(field.element, Locator::Name(_))).await?,
    };
    Ok((control, remark))
}
