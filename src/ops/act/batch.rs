//! Several actions in one call, until one fails or the page that their refs belong to goes.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde::Serialize;

use super::perform::Effect;
use super::{Action, Batch, check_script_allowed};
use crate::error::{Error, Result};
use crate::ops::{Context, Engine};
use crate::page::{Tab, Watch};

#[derive(Default, Serialize)]
pub struct Report {
    results: Vec<StepResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    aborted: Option<Abort>,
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
                    Ok(mut effect) => {
                        effect.result = None;
                        StepResult { ok: true, effect, ..StepResult::default() }
                    }
                    Err(error @ (Error::DialogOpen | Error::NavigationBlocked(_) | Error::Unsupported(_))) => {
                        return Err(error);
                    }
                    Err(error) => StepResult { error: Some(error.to_string()), ..StepResult::default() },
                };
                let is_closed = tab.is_closed();
                result.navigated = !is_closed && watch.navigated();
                if result.navigated {
                    tab.check_url().await?;
                    result.url = Some(tab.url());
                }
                let (has_failed, has_left) = (!result.ok, is_closed || result.navigated);
                report.results.push(result);
                let (after_action, skipped) = (report.results.len(), self.actions.len() - report.results.len());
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

async fn run_step(action: &Action, engine: Engine, cx: &Context, tab: &Arc<Tab>, watch: &Watch) -> Result<Effect> {
    let Action::Batch(nested) = action else {
        check_script_allowed(action, cx)?;
        return action.perform(engine, cx, tab).await;
    };
    let report = nested.run_steps(engine, cx, tab, watch).await?;
    let first_error = report.results.into_iter().find_map(|result| result.error);
    first_error.map_or(Ok(Effect::default()), |error| Err(Error::Failed(error)))
}
