//! Several actions in one call, until one fails or the page that their refs belong to goes.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::Serialize;

use super::perform::Effect;
use super::{Action, Batch, check_script_allowed};
use crate::error::{Error, Result};
use crate::ops::{Context, Engine};
use crate::page::input::Remark;
use crate::page::{Download, Tab, Watch};

#[derive(Default, Serialize)]
pub struct Report {
    results: Vec<StepResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aborted: Option<Abort>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    downloads: Vec<Download>,
    /// If a dialog ended the batch: how many of its actions were not made, or not in full.
    #[serde(skip)]
    left_by_dialog: Option<usize>,
}

/// How far a batch had come when a dialog ended it.
#[derive(Serialize)]
pub struct Interrupted {
    results: Vec<StepResult>,
    pub skipped: usize,
}

#[derive(Default, Serialize)]
struct StepResult {
    ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    navigated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    url: Option<String>,
    #[serde(flatten)]
    effect: Effect,
    /// What a nested batch left undone.
    #[serde(skip)]
    skipped: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Abort {
    reason: &'static str,
    after_action: usize,
    url: String,
    skipped: usize,
}

impl Batch {
    pub(super) async fn run(&self, engine: Engine, cx: &Context, tab: &Arc<Tab>) -> Result<Report> {
        self.run_steps(engine, cx, tab, &tab.watch()).await
    }

    fn run_steps<'a>(
        &'a self,
        engine: Engine,
        cx: &'a Context,
        tab: &'a Arc<Tab>,
        watch: &'a Watch,
    ) -> BoxFuture<'a, Result<Report>> {
        Box::pin(async move {
            let mut report = Report::default();
            for step in &self.actions {
                let mut result = match run_step(&step.action, engine, cx, tab, watch).await {
                    Ok(result) => result,
                    Err(Error::DialogOpen) => {
                        report.left_by_dialog = Some(self.actions.len() - report.results.len());
                        break;
                    }
                    Err(error @ (Error::NavigationBlocked(_) | Error::Unsupported(_))) => {
                        return Err(error);
                    }
                    Err(error) => StepResult { error: Some(error.to_string()), ..StepResult::default() },
                };
                report.downloads.append(&mut result.effect.downloads);
                if result.effect.led_to_dialog {
                    report.results.push(result);
                    report.left_by_dialog = Some(self.actions.len() - report.results.len());
                    break;
                }
                let is_closed = tab.is_closed();
                result.navigated = !is_closed && watch.navigated();
                if result.navigated {
                    tab.check_url().await?;
                    result.url = Some(tab.url());
                }
                let (has_failed, has_left) = (!result.ok, is_closed || result.navigated);
                let after_action = report.results.len() + 1;
                let rest = self.actions.len() - after_action;
                let skipped = if rest > 0 { rest } else { result.skipped };
                report.results.push(result);
                if has_left && skipped > 0 {
                    let reason = if is_closed { "closed" } else { "navigation" };
                    report.aborted = Some(Abort { reason, after_action, url: tab.url(), skipped });
                }
                if has_left || (has_failed && self.stop_on_error) {
                    break;
                }
            }
            Ok(report)
        })
    }
}

async fn run_step(action: &Action, engine: Engine, cx: &Context, tab: &Arc<Tab>, watch: &Watch) -> Result<StepResult> {
    if let Action::Batch(nested) = action {
        return nested.run_steps(engine, cx, tab, watch).await?.into_step();
    }
    check_script_allowed(action, cx)?;
    let mut effect = action.perform(engine, cx, tab, action.deadline()).await?;
    effect.result = None;
    Ok(StepResult { ok: true, effect, ..StepResult::default() })
}

impl Report {
    pub(super) fn interruption(&mut self) -> Option<Interrupted> {
        self.left_by_dialog.map(|skipped| Interrupted { results: std::mem::take(&mut self.results), skipped })
    }

    /// A nested batch is one result, with the first error and all the notes of its actions.
    fn into_step(self) -> Result<StepResult> {
        if self.left_by_dialog > Some(0) {
            return Err(Error::DialogOpen);
        }
        let error = self.results.iter().find_map(|result| result.error.clone());
        let notes: Vec<_> = self.results.into_iter().filter_map(|result| result.effect.remark.note).collect();
        let mut effect = if notes.is_empty() { Effect::default() } else { Remark::noting(notes.join("; ")).into() };
        effect.downloads = self.downloads;
        effect.led_to_dialog = self.left_by_dialog.is_some();
        let skipped = self.aborted.map_or(0, |abort| abort.skipped);
        Ok(StepResult { ok: error.is_none(), error, effect, skipped, ..StepResult::default() })
    }
}
