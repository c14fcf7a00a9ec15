//! `POST /act`.

mod batch;
mod engine;
mod kinds;
mod perform;
mod request;
mod wait;

use std::sync::Arc;

use serde::Serialize;
use tokio::sync::OwnedMutexGuard;

pub use kinds::*;
pub use request::{Act, Action, Batch};

use self::perform::Effect;
use super::dialogs::Blocked;
use super::observe::{Observed, Observer, Since};
use super::{Context, Engine, Fields, Method, OnTab, Operation, OperationClass};
use crate::error::{Error, Result};
use crate::page::Tab;
use crate::runtime::deadline::Deadline;

#[derive(Serialize)]
pub struct Acted {
    /// Left out if the policy denies it.
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(flatten)]
    outcome: Outcome,
    #[serde(flatten)]
    observed: Observed,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Single(Effect),
    Batch(batch::Report),
    Blocked {
        #[serde(flatten)]
        dialogs: Blocked,
        /// All of the action was made before the dialog opened.
        performed: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        interrupted: Option<batch::Interrupted>,
    },
}

impl Operation for Act {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/act";
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = OnTab<Acted>;

    fn parse(fields: Fields) -> Result<Self> {
        Self::from_fields(fields)
    }

    fn nature(&self) -> OperationClass {
        if matches!(self.action, Action::Wait(Wait { r#fn: None, .. })) {
            OperationClass::Reading
        } else {
            Self::NATURE
        }
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let action = &self.action;
        check_allowed(action, cx)?;
        let tab = match action {
            Action::Close => cx.open_tab().await?,
            Action::Resize(_) => cx.tab_anywhere().await?,
            _ => cx.tab().await?,
        };
        check_same_tab(action, cx, &tab).await?;
        let mut deadline = action.deadline();
        let turn = take_turn(action, &tab, deadline).await;
        let _occasion = super::pressing::aim_of(action, self.engine).and_then(|aim| tab.occasion(aim));
        let observer = deadline.excluding(Observer::begin(&tab, compared_with(action).filter(|_| self.observe))).await;
        let outcome = match &turn {
            Ok(_) => carry_out(action, self.engine.unwrap_or(Engine::Tabhand), cx, &tab, deadline).await,
            Err(error) => Err(error.clone()),
        };
        let blocked = |performed, interrupted| Outcome::Blocked { dialogs: Blocked::of(&tab), performed, interrupted };
        let outcome = match outcome {
            Err(Error::DialogOpen) => blocked(false, None),
            Ok(Outcome::Single(effect)) if effect.led_to_dialog => blocked(true, None),
            Ok(Outcome::Batch(mut report)) => match report.interruption() {
                Some(interrupted) => blocked(interrupted.skipped == 0, Some(interrupted)),
                None => Outcome::Batch(report),
            },
            outcome => outcome?,
        };
        let observed = observer.finish(cx).await;
        let url = tab.url();
        let url = tab.check_shown(&url).await.is_ok().then_some(url);
        Ok(OnTab::with(&tab, Acted { url, outcome, observed }))
    }
}

/// What sends no input takes no turn, so it can watch, or end, an action that is waiting.
async fn take_turn(action: &Action, tab: &Tab, deadline: Deadline) -> Result<Option<OwnedMutexGuard<()>>> {
    match action {
        Action::Wait(_) | Action::Evaluate(_) | Action::Close => Ok(None),
        _ => tab.turn(deadline).await.map(Some),
    }
}

fn compared_with(action: &Action) -> Option<Since> {
    match action {
        Action::Close => None,
        Action::Wait(_) => Some(Since::LastLook),
        _ => Some(Since::Now),
    }
}

async fn carry_out(
    action: &Action,
    engine: Engine,
    cx: &Context,
    tab: &Arc<Tab>,
    deadline: Deadline,
) -> Result<Outcome> {
    match action {
        Action::Batch(batch) => batch.run(engine, cx, tab).await.map(Outcome::Batch),
        single => single.perform(engine, cx, tab, deadline).await.map(Outcome::Single),
    }
}

fn check_allowed(action: &Action, cx: &Context) -> Result<()> {
    let by_selector = action.aims_by_selector() || action.steps().iter().any(|step| step.action.aims_by_selector());
    if by_selector && !cx.config().action_selectors {
        return Err(Error::ActSelectorUnsupported(
            "actions take a ref from a snapshot, not a CSS selector; browser.actionSelectors: true allows both".into(),
        ));
    }
    check_script_allowed(action, cx)?;
    let restricted = match action {
        Action::Batch(_) => "batch",
        Action::Wait(Wait { load_state: Some(LoadState::NetworkIdle), .. }) => "waiting for networkidle",
        _ => return Ok(()),
    };
    cx.profile()?
        .require_full_access(restricted)
        .map_err(|error| Error::ActExistingSessionUnsupported(error.to_string()))
}

fn check_script_allowed(action: &Action, cx: &Context) -> Result<()> {
    if action.runs_script() && !cx.config().evaluate_enabled { Err(Error::ActEvaluateDisabled) } else { Ok(()) }
}

async fn check_same_tab(action: &Action, cx: &Context, tab: &Tab) -> Result<()> {
    for step in action.steps() {
        let Some(handle) = &step.target_id else { continue };
        if !cx.resolve(&*cx.browser().await?, handle).is_ok_and(|named| named.tab.target_id == tab.target_id) {
            return Err(Error::ActTargetMismatch(format!(
                "targetId {handle:?} is not the batch's tab; a batch works on one tab, so leave it out"
            )));
        }
    }
    Ok(())
}
