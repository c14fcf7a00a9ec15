//! `POST /act`: what surrounds every action. Each kind's own work is in the file named as its file in `api/actions`.

mod batch;
mod forms;
mod keyboard;
mod paste;
mod perform;
mod playwright;
mod pointer;
mod scrolling;
mod secrets;
mod tab;
mod wait;
mod wait_for_element;

use tokio::sync::OwnedMutexGuard;

use self::perform::Performer;
pub(super) use self::perform::{Effect, follow_up};
use super::dialogs::blocked;
use super::observe::{Observer, Since};
use super::{Context, Handler, on_tab};
use crate::api::actions::{Action, LoadState, Wait};
use crate::api::{Act, ActReply, Effects, Engine, Failure, FailureKind, Observe, Result};
use crate::page::{Aim, Tab};
use crate::runtime::deadline::Deadline;

impl Handler for Act {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (action, engine) = (&self.action, self.engine.unwrap_or(Engine::Tabhand));
        check_allowed(action, cx)?;
        let tab = match action {
            Action::Close(_) => cx.open_tab().await?,
            Action::Resize(_) => cx.tab_anywhere().await?,
            _ => cx.tab().await?,
        };
        check_same_tab(action, cx, &tab).await?;
        let performer = Performer { cx, tab: &tab, engine, timeout_ms: cx.scope.timeout_ms };
        // What the step before does to the page is no part of this one's changes, or of its time.
        if action.with_steps().any(Action::has_names) {
            tab.settle_last_action().await;
        }
        let mut deadline = performer.start_time(action);
        let turn = lock_tab(action, &tab, deadline).await;
        let _armed_action = aim_of(action, engine).and_then(|aim| tab.begin_armed_action(aim));
        let observer = deadline.excluding(Observer::begin(cx, &tab, compared_with(action))).await;
        let mut toggled = None;
        let outcome = match (&turn, action) {
            (Err(failure), _) => Err(failure.clone()),
            (Ok(_), Action::Batch(batch)) => batch::run(batch, performer).await,
            (Ok(_), single) => performer.perform(single, deadline).await.map(|mut effect| {
                toggled = effect.toggled.take();
                reply_of(effect, &tab)
            }),
        };
        let reply = match outcome {
            Err(failure) if failure.kind == FailureKind::DialogOpen => {
                ActReply { effects: blocked(&tab, Some(false)), ..ActReply::default() }
            }
            outcome => outcome?,
        };
        let effects = observer.finish(cx, reply.effects).await;
        if let Some((toggle, is_checked)) = toggled.filter(|_| cx.scope.observe != Observe::Off) {
            forms::check_kept(&tab.input(performer.start_time(action)), &toggle, is_checked, &effects).await?;
        }
        let url = tab.url();
        let url = tab.check_shown(&url).await.is_ok().then_some(url);
        Ok(on_tab(&tab, ActReply { url, effects, ..reply }))
    }
}

pub(super) fn reply_of(
    Effect { result, scroll, selected, downloads, remark, found, led_to_dialog, .. }: Effect,
    tab: &Tab,
) -> ActReply {
    if led_to_dialog {
        return ActReply { effects: Effects { found, ..blocked(tab, Some(true)) }, ..ActReply::default() };
    }
    let effects = Effects { found, downloads, note: remark.note, value: remark.value, ..Effects::default() };
    ActReply { result, scroll, selected, effects, ..ActReply::default() }
}

/// An action that sends no input does not wait for the tab's lock, so it can watch or end one that is waiting.
async fn lock_tab(action: &Action, tab: &Tab, deadline: Deadline) -> Result<Option<OwnedMutexGuard<()>>> {
    match action {
        Action::Wait(_) | Action::Evaluate(_) | Action::Close(_) => Ok(None),
        _ => tab.lock_for_action(deadline).await.map(Some),
    }
}

/// `None` if the action presses nothing. A batch counts as one action, as nothing can be armed between its steps.
fn aim_of(action: &Action, engine: Engine) -> Option<Aim> {
    let aim = action.with_steps().filter_map(perform::presses).max()?;
    Some(if engine == Engine::Playwright && aim == Aim::Known { Aim::Unknown } else { aim })
}

fn compared_with(action: &Action) -> Option<Since> {
    match action {
        Action::Close(_) => None,
        Action::Wait(_) => Some(Since::LastLook),
        _ => Some(Since::Now),
    }
}

pub(super) fn check_allowed(action: &Action, cx: &Context) -> Result<()> {
    action
        .with_steps()
        .flat_map(|action| action.kind().elements())
        .try_for_each(|element| perform::check_selector_allowed(&element, cx))?;
    check_script_allowed(action, cx)?;
    let restricted = match action {
        Action::Batch(_) => "batch",
        Action::Wait(Wait { load_state: Some(LoadState::NetworkIdle), .. }) => "waiting for networkidle",
        _ => return Ok(()),
    };
    cx.profile()?
        .require_full_access(restricted)
        .map_err(|failure| failure.with_kind(FailureKind::ActExistingSessionUnsupported))
}

fn check_script_allowed(action: &Action, cx: &Context) -> Result<()> {
    if action.kind().runs_script() && !cx.config().evaluate_enabled { Err(Failure::scripts_disabled()) } else { Ok(()) }
}

async fn check_same_tab(action: &Action, cx: &Context, tab: &Tab) -> Result<()> {
    for step in action.steps() {
        let Some(handle) = &step.target_id else { continue };
        if !cx.resolve(&*cx.browser().await?, handle).is_ok_and(|listed| listed.tab.target_id == tab.target_id) {
            let cause = format!("targetId {handle:?} is not the batch's tab");
            return Err(
                Failure::new(FailureKind::ActTargetMismatch, cause).advice("a batch works on one tab, so leave it out")
            );
        }
    }
    Ok(())
}
