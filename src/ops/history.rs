//! Records each successful step of a session, and prints them.

use std::collections::HashMap;
use std::sync::Mutex;

use tokio::time::Instant;

use super::{Context, Handler};
use crate::api::{Found, GetHistory, GetHistoryReply, Operation, OperationClass, Result};
use crate::history::{Deed, History, Location, Popup, Record};
use crate::page::Tab;
use crate::runtime::sync::Locked;

/// By profile. They are never written to disk.
#[derive(Default)]
pub struct Histories(Mutex<HashMap<String, History>>);

/// How a tab stood when a step began.
pub struct Before {
    at: Instant,
    location: Location,
    secret_edits: u64,
}

impl Before {
    pub fn of(tab: &Tab) -> Self {
        Self { at: Instant::now(), location: location_of(tab), secret_edits: tab.read(|state| state.secret_edits) }
    }
}

fn location_of(tab: &Tab) -> Location {
    Location { url: tab.url(), pages_visited: tab.read(|state| state.pages_visited) }
}

impl Context {
    /// Ends a step that leaves the page as it is. Gives the elements that its names meant.
    pub fn record(&self, tab: &Tab, deed: Deed<'_>) -> Found {
        self.record_since(tab, &Before::of(tab), deed)
    }

    /// As `record`, for a step that the page may still be reacting to.
    pub fn record_input(&self, tab: &Tab, before: Before, deed: Deed<'_>) -> Found {
        tab.note_action(before.at, self.aimed.locked().first().map(|aimed| aimed.reference));
        self.record_since(tab, &before, deed)
    }

    /// A replay cannot set cookies or the like, so its reader is told that the session did.
    pub fn record_unrepeatable(&self, operation: Operation) {
        let route = operation.route();
        let is_setting = route.spec.class == OperationClass::Setting && route.spec.mcp_names().next().is_none();
        let is_storing = matches!(operation, Operation::WriteStorage | Operation::ClearStorage);
        if is_storing || operation == Operation::Ask || (is_setting && operation != Operation::TabAction) {
            let words: Vec<_> =
                route.path.split('/').filter(|word| !word.is_empty() && !word.starts_with(':')).collect();
            self.record_without_tab(Deed::Other(&words.join(" ")));
        }
    }

    pub fn record_without_tab(&self, deed: Deed<'_>) {
        self.with_history(None, |history| {
            let (before, now) = Default::default();
            history.record(&Record { deed, targets: Vec::new(), is_secret: false, tab: "", before, now })
        });
    }

    fn record_since(&self, tab: &Tab, before: &Before, deed: Deed<'_>) -> Found {
        let found = self.found();
        let (aimed, edits) = (std::mem::take(&mut *self.aimed.locked()), tab.read(|state| state.secret_edits));
        let edits_after = aimed.iter().skip(1).map(|next| next.secret_edits).chain([edits]);
        let targets =
            aimed.iter().zip(edits_after).map(|(each, after)| (each.target.clone(), after > each.secret_edits));
        let (from, now) = (self.shown(before.location.clone()), self.shown(location_of(tab)));
        let (id, is_secret) = (&tab.target_id.0, edits > before.secret_edits);
        let record = Record { deed, targets: targets.collect(), is_secret, tab: id, before: from, now };
        self.with_history(Some((tab, before)), |history| history.record(&record));
        found
    }

    /// A tab may be at an address that the policy keeps from callers.
    fn shown(&self, location: Location) -> Location {
        match self.config().policy.judge_document(&location.url) {
            Ok(_) => location,
            Err(_) => Location { url: "about:blank".into(), ..location },
        }
    }

    /// First tells the history what its last step has led to since. `next` is the step that comes now.
    fn with_history<T>(&self, next: Option<(&Tab, &Before)>, work: impl FnOnce(&mut History) -> T) -> Option<T> {
        let profile = self.profile().ok()?;
        let tabs = profile.running().map(|browser| browser.tabs()).unwrap_or_default();
        let popups_of = |id: &str, until: Option<Instant>| -> Vec<Popup> {
            let is_popup = |tab: &Tab| tab.opener.as_ref().is_some_and(|opener| opener.0 == id);
            let earlier = tabs.iter().filter(|tab| is_popup(tab) && until.is_none_or(|until| tab.attached_at < until));
            earlier.map(|tab| Popup { id: tab.target_id.0.clone(), opened: tab.attached_at }).collect()
        };
        let mut histories = self.histories().0.locked();
        let history = histories.entry(profile.name.clone()).or_default();
        if let Some(last) = history.last_tab().map(str::to_owned) {
            let now = match next.filter(|(tab, _)| tab.target_id.0 == last) {
                Some((_, before)) => Some(before.location.clone()),
                None => tabs.iter().find(|tab| tab.target_id.0 == last).map(|tab| location_of(tab)),
            };
            history.catch_up(now.map(|now| self.shown(now)), popups_of(&last, next.map(|(_, before)| before.at)));
        }
        // The tabs that were open before a step are none of its doing.
        for popup in next.iter().flat_map(|(tab, before)| popups_of(&tab.target_id.0, Some(before.at))) {
            history.know(&popup.id);
        }
        Some(work(history))
    }
}

impl Handler for GetHistory {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?;
        let reply = cx.with_history(None, |history| {
            let script = if self.playwright { history.as_playwright_test() } else { history.as_flow() };
            let steps = history.len();
            if self.clear {
                *history = History::default();
            }
            GetHistoryReply { script, steps }
        });
        Ok(reply.unwrap_or_default())
    }
}
