//! Several actions in one call, until one fails or the page that their refs belong to goes.

use futures_util::future::BoxFuture;

use super::check_script_allowed;
use super::perform::{Effect, Perform, Performance, Performer};
use crate::api::actions::{Action, Batch};
use crate::api::{
    Abort, AbortReason, ActReply, DownloadedFile, Effects, Failure, FailureData, FailureKind, Interruption, Result,
    Step, StepResult,
};
use crate::ops::dialogs::blocked;
use crate::page::Watch;

#[derive(Default)]
struct Progress {
    results: Vec<StepResult>,
    aborted: Option<Abort>,
    downloads: Vec<DownloadedFile>,
    /// If a dialog ended the batch: how many of its actions were not made, or not in full.
    left_by_dialog: Option<usize>,
}

/// How one step went, before it is put into the reply.
#[derive(Default)]
struct StepOutcome {
    effect: Effect,
    failure: Option<FailureData>,
    /// What a nested batch left undone.
    skipped: usize,
}

/// A batch is never performed as a single action: `run` takes its steps one by one.
impl Perform for Batch {
    async fn perform(&self, _: &Performance<'_>) -> Result<Effect> {
        Err(Failure::new(FailureKind::ActInvalid, "a batch is not a single action"))
    }
}

pub async fn run(batch: &Batch, performer: Performer<'_>) -> Result<ActReply> {
    let Progress { results, aborted, downloads, left_by_dialog } =
        run_steps(batch, performer, &performer.tab.watch()).await?;
    Ok(match left_by_dialog {
        Some(skipped) => ActReply {
            interrupted: Some(Interruption { results, skipped }),
            effects: blocked(performer.tab, Some(skipped == 0)),
            ..ActReply::default()
        },
        None => ActReply {
            results: Some(results),
            aborted,
            effects: Effects { downloads, ..Effects::default() },
            ..ActReply::default()
        },
    })
}

fn run_steps<'a>(batch: &'a Batch, performer: Performer<'a>, watch: &'a Watch) -> BoxFuture<'a, Result<Progress>> {
    Box::pin(async move {
        let (tab, mut progress) = (performer.tab, Progress::default());
        for (index, step) in batch.actions.iter().enumerate() {
            let rest = batch.actions.len() - index - 1;
            let performer = Performer { timeout_ms: step.timeout_ms.or(performer.timeout_ms), ..performer };
            let StepOutcome { effect, failure, skipped } = match run_step(&step.action, performer, watch).await {
                Ok(outcome) => outcome,
                Err(failure) => match failure.kind {
                    FailureKind::DialogOpen => return Ok(Progress { left_by_dialog: Some(rest + 1), ..progress }),
                    FailureKind::NavigationBlocked | FailureKind::Unsupported => return Err(failure),
                    _ => {
                        let failure = performer.cx.with_successor(failure).await;
                        StepOutcome { failure: Some((&failure).into()), ..StepOutcome::default() }
                    }
                },
            };
            let Effect { scroll, downloads, remark, found, led_to_dialog, .. } = effect;
            progress.downloads.extend(downloads);
            let error = failure.as_ref().map(|failure| failure.explanation.worded(Step::in_http_words));
            let (ok, note, value) = (failure.is_none(), remark.note, remark.value);
            let mut result = StepResult { ok, found, error, failure, scroll, note, value, ..StepResult::default() };
            if led_to_dialog {
                progress.results.push(result);
                return Ok(Progress { left_by_dialog: Some(rest), ..progress });
            }
            let is_closed = tab.is_closed();
            result.navigated = !is_closed && watch.navigated();
            if result.navigated {
                tab.check_url().await?;
                result.url = Some(tab.url());
            }
            let has_left = is_closed || result.navigated;
            let skipped = if rest > 0 { rest } else { skipped };
            progress.results.push(result);
            if has_left && skipped > 0 {
                let reason = if is_closed { AbortReason::Closed } else { AbortReason::Navigation };
                progress.aborted = Some(Abort { reason, after_action: index + 1, url: tab.url(), skipped });
            }
            if has_left || (!ok && batch.stop_on_error != Some(false)) {
                break;
            }
        }
        Ok(progress)
    })
}

async fn run_step(action: &Action, performer: Performer<'_>, watch: &Watch) -> Result<StepOutcome> {
    if let Action::Batch(nested) = action {
        return run_steps(nested, performer, watch).await?.into_step();
    }
    check_script_allowed(action, performer.cx)?;
    if action.has_names() {
        performer.tab.settle_last_action().await;
    }
    let effect = performer.perform(action, performer.start_time(action)).await?;
    Ok(StepOutcome { effect, ..StepOutcome::default() })
}

impl Progress {
    /// A nested batch is one step, with the first failure and all the notes of its actions.
    fn into_step(self) -> Result<StepOutcome> {
        if self.left_by_dialog > Some(0) {
            return Err(Failure::dialog_open());
        }
        let failure = self.results.iter().find_map(|result| result.failure.clone());
        let notes: Vec<_> = self.results.into_iter().filter_map(|result| result.note).collect();
        let effect = Effect {
            downloads: self.downloads,
            led_to_dialog: self.left_by_dialog.is_some(),
            ..Effect::of_notes(&notes)
        };
        Ok(StepOutcome { effect, failure, skipped: self.aborted.map_or(0, |abort| abort.skipped) })
    }
}
