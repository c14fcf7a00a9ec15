//! Rids a tab, and the other tabs of its sites, of a caller's scripts and of the workers that those may have left.

use std::sync::Arc;

use super::Reason;
use super::ledger::Kind;
use super::workers::top_origin;
use crate::api::failure::Facts;
use crate::api::spec::timeouts;
use crate::api::{Failure, FailureKind, Result};
use crate::browser::{Browser, run_to_completion};
use crate::cdp::protocol::{storage, target};
use crate::page::tab::navigation::Destination;
use crate::page::{Frame, LoadState, Tab};
use crate::runtime::sync::Locked;

const WORKER_STORAGE: &str = "service_workers,cache_storage";

impl Browser {
    /// Has the next reload of a page of this origin remove its workers.
    pub(super) fn want_freshening(&self, tab: &Tab, origin: &str) {
        let context = self.isolated_context(tab);
        self.separation
            .ledger
            .locked()
            .scripted(&context, origin)
            .into_iter()
            .for_each(|it| it.wants_freshening = true);
    }

    /// Call it before a reload. It does nothing unless a secret was refused because of a worker.
    pub async fn freshen_if_wanted(self: &Arc<Self>, tab: &Arc<Tab>) -> Result<()> {
        let context = self.isolated_context(tab);
        let mut is_wanted = false;
        for origin in tab.origins() {
            let mut ledger = self.separation.ledger.locked();
            is_wanted |= ledger.scripted(&context, &origin).is_some_and(|it| std::mem::take(&mut it.wants_freshening));
        }
        if is_wanted { self.freshen(tab, false).await } else { Ok(()) }
    }

    /// Leaves a tab alone if no script has been near it. Only a person may have a tab reloaded that a person holds.
    pub async fn freshen(self: &Arc<Self>, tab: &Arc<Tab>, is_by_person: bool) -> Result<()> {
        // A caller that hangs up must not leave tabs blank.
        run_to_completion(Arc::clone(self).freshen_now(Arc::clone(tab), is_by_person)).await
    }

    async fn freshen_now(self: Arc<Self>, tab: Arc<Tab>, is_by_person: bool) -> Result<()> {
        let (context, origins, top) = (self.isolated_context(&tab), tab.origins(), top_origin(&tab));
        self.separation.require_no_client(&context, "loading the page afresh would not help")?;
        let claim = |origin: &String| self.separation.claim(Reason::Preparing(context.clone(), origin.clone()));
        let _preparing: Vec<_> = origins.iter().map(claim).collect();
        let deadline = timeouts::NAVIGATION.start(None);
        let doubtful = deadline.run("the page to respond", self.frames_with_callers_workers(&tab)).await?;
        let is_affected = |other: &Arc<Tab>| {
            let is_scripted =
                |origin: &String| origin.starts_with("http") && self.is_marked(other, Kind::Script, Some(origin));
            (Arc::ptr_eq(other, &tab) && self.is_marked(other, Kind::Script, None))
                || origins.iter().any(is_scripted)
                || other.origins().iter().any(|origin| doubtful.iter().any(|(doubted, _)| doubted == origin))
        };
        let affected: Vec<_> = self.tabs_in(&context).into_iter().filter(is_affected).collect();
        if !is_by_person && affected.iter().any(|other| other.is_held() && !Arc::ptr_eq(other, &tab)) {
            let cause = "a person has control of another tab of this site, which would have to be reloaded";
            return Err(Failure::new(FailureKind::PersonHasControl, cause).advice("wait until they hand it back"));
        }
        if let ([only], []) = (&affected[..], &doubtful[..])
            && only.url().starts_with("http")
        {
            match load(only, Destination::Reload).await {
                Err(failure) if failure.facts() == Some(&Facts::WouldResend) => {}
                reloaded => return reloaded,
            }
        }
        // All leave before any returns, or one that is still there could script the other or register a worker again.
        let addresses: Vec<_> = affected.iter().map(|tab| tab.url()).collect();
        let mut outcome = self.empty_and_clear(&tab, &affected, &doubtful, &top).await;
        for (other, url) in affected.iter().zip(&addresses) {
            if url.starts_with("http") && other.url() == "about:blank" {
                let returned = load(other, Destination::Url(url)).await;
                outcome = if Arc::ptr_eq(other, &tab) { outcome.and(returned) } else { outcome };
            }
        }
        outcome
    }

    async fn empty_and_clear(
        &self,
        tab: &Tab,
        tabs: &[Arc<Tab>],
        doubtful: &[(String, Frame)],
        top: &str,
    ) -> Result<()> {
        let mut keys = Vec::new();
        for (_, frame) in doubtful {
            let request = storage::GetStorageKeyForFrame { frame_id: frame.id.clone() };
            keys.push(frame.session.send(request).await?.storage_key);
        }
        for tab in tabs {
            load(tab, Destination::Url("about:blank")).await?;
        }
        for ((origin, _), storage_key) in doubtful.iter().zip(keys) {
            tab.session
                .send(storage::ClearDataForStorageKey { storage_key, storage_types: WORKER_STORAGE.into() })
                .await?;
            for target_id in self.shared_workers(tab, origin).await {
                // It may have ended by itself.
                self.session().send(target::CloseTarget { target_id }).await.ok();
            }
            let (context, mut ledger) = (self.isolated_context(tab), self.separation.ledger.locked());
            if let Some(scripted) = ledger.scripted(&context, origin) {
                scripted.cleared_under.push(top.to_owned());
                scripted.wants_freshening = false;
            }
            ledger.save();
        }
        Ok(())
    }
}

async fn load(tab: &Arc<Tab>, destination: Destination<'_>) -> Result<()> {
    if let Destination::Url(url) = destination {
        tab.check_shown(url).await?;
    }
    tab.go(destination, LoadState::DomContentLoaded, timeouts::NAVIGATION.start(None)).await.map(drop)
}
