//! The conditions of `wait`, one after another, each with the whole timeout.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use futures_util::FutureExt;

use super::kinds::{LoadState, Wait};
use super::perform::WAITING_TIME;
use crate::error::{Error, Result};
use crate::page::read::wait::Sight;
use crate::page::{self, Tab};
use crate::text::glob::Glob;

const UNSEEN: &str =
    "; it is in the page, but transparent, cut off or hidden. If the page shows it on scrolling, scroll to it first";

impl Wait {
    pub(super) async fn apply(&self, tab: &Arc<Tab>) -> Result<()> {
        if let Some(time_ms) = self.time_ms {
            tab.unless_interrupted(tokio::time::sleep(Duration::from_millis(time_ms)).map(Ok)).await?;
        }
        if let Some(text) = &self.text {
            self.until_seen(tab, &format!("the text {text:?} to appear"), Sight::Text(text)).await?;
        }
        if let Some(text) = &self.text_gone {
            let awaited = format!("the text {text:?} to go");
            self.until(tab, &awaited, tab.until_shown(Sight::Text(text), false, &AtomicBool::default())).await?;
        }
        if let Some(selector) = &self.selector {
            let awaited = format!("a visible match of {selector:?}");
            self.until_seen(tab, &awaited, Sight::Selector(selector)).await.map_err(|error| match error {
                Error::ActFailed(why) => Error::Failed(why),
                other => other,
            })?;
        }
        if let Some(url) = &self.url {
            let awaited = format!("a URL that matches {url:?} as a whole (* stops at /, ** does not)");
            self.until(tab, &awaited, tab.until_url(&Glob::new(url)).map(Ok)).await?;
            tab.unless_interrupted(tab.let_load().map(Ok)).await?;
        }
        if let Some(state) = self.load_state {
            let stage =
                if state == LoadState::Load { page::LoadState::Loaded } else { page::LoadState::DomContentLoaded };
            self.until(tab, "the page to load", tab.until_loaded(stage).map(Ok)).await?;
            if state == LoadState::NetworkIdle {
                self.until(tab, "the network to be idle", tab.network_idle().map(Ok)).await?;
            }
        }
        if let Some(source) = &self.r#fn {
            self.until(tab, "the script to give something truthy", tab.until_truthy(source)).await?;
        }
        Ok(())
    }

    async fn until_seen(&self, tab: &Arc<Tab>, awaited: &str, sight: Sight<'_>) -> Result<()> {
        let (deadline, met_unseen) = (WAITING_TIME.start(self.timeout_ms), AtomicBool::default());
        let outcome = deadline.within(tab.unless_interrupted(tab.until_shown(sight, true, &met_unseen))).await;
        let remark = if met_unseen.into_inner() { UNSEEN } else { "" };
        outcome.unwrap_or_else(|| Err(deadline.expired(&format!("{awaited}{remark}"))))
    }

    async fn until(&self, tab: &Tab, awaited: &str, condition: impl Future<Output = Result<()>>) -> Result<()> {
        WAITING_TIME.start(self.timeout_ms).run(awaited, tab.unless_interrupted(condition)).await
    }
}
