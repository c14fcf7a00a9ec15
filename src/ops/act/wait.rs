//! The conditions of `wait`, one after another, each with the whole timeout.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use futures_util::FutureExt;

use super::perform::{Effect, Perform, Performance};
use super::wait_for_element::Condition;
use crate::api::actions::{LoadState, Wait};
use crate::api::{FailureKind, Result};
use crate::mask;
use crate::page;
use crate::page::read::wait::Sought;
use crate::text::glob::Glob;
use crate::text::quote::quoted;

const LONGEST_URL: usize = 300;
const UNSEEN: &str =
    "; it is in the page, but transparent, cut off or hidden. If the page shows it on scrolling, scroll to it first";

impl Perform for Wait {
    async fn perform(&self, on: &Performance<'_>) -> Result<Effect> {
        let tab = on.tab;
        if let Some(time_ms) = self.time_ms {
            tab.unless_interrupted(tokio::time::sleep(Duration::from_millis(time_ms)).map(Ok)).await?;
        }
        if let Some(text) = &self.text {
            until_seen(on, &format!("the text {text:?} to appear"), Sought::Text(text)).await?;
        }
        if let Some(text) = &self.text_gone {
            let awaited = format!("the text {text:?} to go");
            until(on, &awaited, tab.until_shown(Sought::Text(text), false, &AtomicBool::default())).await?;
        }
        if let Some(selector) = &self.selector {
            let awaited = format!("a visible match of {selector:?}");
            until_seen(on, &awaited, Sought::Selector(selector)).await.map_err(|error| match error.kind {
                FailureKind::ActFailed => error.with_kind(FailureKind::Failed),
                _ => error,
            })?;
        }
        if let Some(element) = &self.element {
            // A caller that fills in every field leaves a blank value beside its state.
            let value =
                self.value.as_ref().map(|value| &*value.0).filter(|value| !value.is_empty() || self.state.is_none());
            Box::pin(Condition { state: self.state.unwrap_or_default(), value }.wait(on, element)).await?;
        }
        if let Some(url) = &self.url {
            let awaited = format!("a URL that matches {url:?} as a whole (* stops at /, ** does not)");
            if let Err(failure) = until(on, &awaited, tab.until_url(&Glob::new(url)).map(Ok)).await {
                let now = tab.url();
                let may_tell = failure.kind == FailureKind::Timeout && tab.check_shown(&now).await.is_ok();
                return Err(if may_tell {
                    failure.noting(format!("it is {}", quoted(&mask::start(&now, LONGEST_URL))))
                } else {
                    failure
                });
            }
            tab.unless_interrupted(tab.wait_briefly_for_load().map(Ok)).await?;
        }
        if let Some(state) = self.load_state {
            let stage =
                if state == LoadState::Load { page::LoadState::Loaded } else { page::LoadState::DomContentLoaded };
            until(on, "the page to load", tab.until_loaded(stage).map(Ok)).await?;
            if state == LoadState::NetworkIdle {
                until(on, "the network to be idle", tab.network_idle().map(Ok)).await?;
            }
        }
        if let Some(source) = &self.script {
            let browser = on.cx.browser().await?;
            browser.note_returned_secrets(tab).await;
            let gate = |frame: &page::Frame| browser.admit_script(tab, frame);
            until(on, "the script to give something truthy", tab.until_truthy(source, &gate)).await?;
        }
        Ok(Effect::default())
    }
}

async fn until_seen(on: &Performance<'_>, awaited: &str, sight: Sought<'_>) -> Result<()> {
    let (deadline, met_unseen) = (on.restart_time(), AtomicBool::default());
    let outcome = deadline.within(on.tab.unless_interrupted(on.tab.until_shown(sight, true, &met_unseen))).await;
    let remark = if met_unseen.into_inner() { UNSEEN } else { "" };
    outcome.unwrap_or_else(|| Err(deadline.expired(&format!("{awaited}{remark}"))))
}

async fn until(on: &Performance<'_>, awaited: &str, condition: impl Future<Output = Result<()>>) -> Result<()> {
    on.restart_time().run(awaited, on.tab.unless_interrupted(condition)).await
}
