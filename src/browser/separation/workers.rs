//! Finds what a caller's script may have left to outlive its page: a service worker, a shared worker, or a page in the
//! cache from which the site's own service worker answers.

use std::sync::Arc;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};

use crate::api::Result;
use crate::browser::Browser;
use crate::cdp::protocol::target::{self, TargetId};
use crate::page::{Frame, Tab};
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// What `js/workers.js` finds.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Workers {
    /// The scope and the script of each registered service worker.
    registered: Vec<(String, String)>,
    /// The script of the one that answers for the document. It may have been unregistered since.
    controller: Option<String>,
    has_caches: bool,
}

impl Workers {
    fn may_be_callers(&self, before: &Self) -> bool {
        // A page that came from a cache may have deleted it.
        let is_served_doubtfully =
            |script: &String| before.has_caches || before.registered.iter().all(|(_, known)| known != script);
        self.has_caches
            || self.registered.iter().any(|worker| !before.registered.contains(worker))
            || self.controller.as_ref().is_some_and(is_served_doubtfully)
    }
}

impl Browser {
    /// Asks which workers are the site's own. The question goes out ahead of the first script, and nothing waits for it.
    pub(super) fn note_workers_before_script(self: &Arc<Self>, tab: &Arc<Tab>, frame: &Frame, origin: &str) {
        let (context, origin, top) = (self.isolated_context(tab), origin.to_owned(), top_origin(tab));
        let is_first = origin.starts_with("http")
            && self
                .separation
                .ledger
                .locked()
                .scripted(&context, &origin)
                .is_none_or(|it| it.cleared_under.contains(&top));
        let Some(Ok(world)) = is_first.then(|| tab.world(frame).now_or_never()).flatten() else { return };
        let (browser, found) = (Arc::clone(self), world.call::<Workers>("workers.list", (false,)));
        spawn(async move {
            let Some(found) = found.await.ok().filter(|found| !found.registered.is_empty()) else { return };
            let mut ledger = browser.separation.ledger.locked();
            ledger.scripted(&context, &origin).into_iter().for_each(|scripted| scripted.before = found.clone());
            ledger.save();
        });
    }

    /// It asks the browser only about an origin in which a script has run.
    pub(super) async fn may_have_callers_worker(&self, tab: &Arc<Tab>, frame: &Frame, origin: &str) -> Result<bool> {
        let (context, top) = (self.isolated_context(tab), top_origin(tab));
        let scripted = self.separation.ledger.locked().scripted(&context, origin).cloned();
        let Some(scripted) = scripted.filter(|it| !it.cleared_under.contains(&top)) else { return Ok(false) };
        let listing = async { tab.world(frame).await?.call::<Workers>("workers.list", (true,)).await };
        let found = tab.unless_interrupted(listing).await?;
        Ok(found.may_be_callers(&scripted.before) || !self.shared_workers(tab, origin).await.is_empty())
    }

    /// One frame for each such origin.
    pub(super) async fn frames_with_callers_workers(&self, tab: &Arc<Tab>) -> Result<Vec<(String, Frame)>> {
        let (mut seen, mut found) = (Vec::new(), Vec::new());
        for frame in tab.frames() {
            let Some(origin) = tab.frame_origin(&frame).filter(|it| it.starts_with("http") && !seen.contains(it))
            else {
                continue;
            };
            seen.push(origin.clone());
            if self.may_have_callers_worker(tab, &frame, &origin).await? {
                found.push((origin, frame));
            }
        }
        Ok(found)
    }

    /// Nothing tells who started a shared worker, so all of the origin's count.
    pub(super) async fn shared_workers(&self, tab: &Tab, origin: &str) -> Vec<TargetId> {
        let filter = vec![target::FilterEntry { r#type: Some("shared_worker".into()), exclude: None }];
        // The extension may not list them.
        let running = self.session().send(target::GetTargets { filter: Some(filter) }).await.unwrap_or_default();
        let is_meant = |info: &target::TargetInfo| {
            info.r#type == "shared_worker"
                && info.browser_context_id == tab.browser_context
                && url::Url::parse(&info.url).is_ok_and(|url| url.origin().ascii_serialization() == origin)
        };
        running.target_infos.into_iter().filter(is_meant).map(|info| info.target_id).collect()
    }
}

pub(super) fn top_origin(tab: &Tab) -> String {
    tab.frame_origin(&tab.main_frame()).unwrap_or_default()
}
