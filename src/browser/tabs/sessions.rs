//! An agent's session: its current tab, the tabs that it opened and, if it is isolated, its browser contexts.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::time::Instant;

use crate::api::{Failure, Result};
use crate::browser::bounds::SessionBounds;
use crate::browser::{Browser, ListedTab, run_to_completion};
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::target;
use crate::host::policy_checker::PolicyChecker;
use crate::page::Tab;
use crate::runtime::join::join_all;
use crate::runtime::sync::Locked;

const MOST_REMEMBERED: usize = 256;

pub struct AgentSession {
    pub name: String,
    /// It has browser contexts of its own, as every bounded session does.
    pub isolated: bool,
    pub bounds: Option<Arc<SessionBounds>>,
    /// The tabs that it has used, with the current one last. Stored as ids, which stay valid after a reconnect.
    used: Mutex<Vec<target::TargetId>>,
    /// Locked while a tab is being opened, so that ending the session cannot miss that tab.
    browsers: tokio::sync::Mutex<Vec<SessionBrowser>>,
    ended: AtomicBool,
    /// Why its cookies were lost. Cleared once the agent has been told.
    cookie_loss: Mutex<Option<&'static str>>,
    /// When someone else last worked in one of its tabs.
    last_used_by_others: Mutex<Option<Instant>>,
}

/// What ending a session did.
#[derive(Default)]
pub struct SessionCleanup {
    pub closed_tabs: usize,
    /// The files of its recordings.
    pub saved: Vec<PathBuf>,
}

/// A browser in which the session has opened a tab, a relay or a recording.
struct SessionBrowser {
    browser: Weak<Browser>,
    context: Option<BrowserContextId>,
}

impl AgentSession {
    pub fn new(name: String, isolated: bool, bounds: Option<Arc<SessionBounds>>) -> Arc<Self> {
        let isolated = isolated || bounds.is_some();
        let (used, browsers, ended, cookie_loss, last_used_by_others) = Default::default();
        Arc::new(Self { name, isolated, bounds, used, browsers, ended, cookie_loss, last_used_by_others })
    }

    /// The profile's policy, and the session's sites if it is bounded.
    pub fn policy_checker(&self, of_profile: &PolicyChecker) -> PolicyChecker {
        self.bounds.as_ref().map_or_else(|| of_profile.clone(), |bounds| of_profile.within(&bounds.sites))
    }

    /// Records that the session's cookies were lost. `why` follows "because" in the warning.
    pub fn note_cookie_loss(&self, why: &'static str) {
        *self.cookie_loss.locked() = Some(why);
    }

    pub fn take_cookie_loss(&self) -> Option<&'static str> {
        self.cookie_loss.locked().take()
    }

    /// Records that someone else worked in one of its tabs.
    pub fn note_used_by_others(&self) {
        *self.last_used_by_others.locked() = Some(Instant::now());
    }

    pub fn has_used(&self, target: &str) -> bool {
        self.used.locked().iter().any(|used| used.0 == target)
    }

    pub fn owns(&self, listed: &ListedTab) -> bool {
        listed.owner.as_deref().is_some_and(|owner| std::ptr::eq(owner, self))
    }

    /// An isolated session sees only its own tabs, since any other has someone else's cookies.
    pub fn sees(&self, listed: &ListedTab) -> bool {
        !self.isolated || self.owns(listed)
    }

    /// The open tab that it used last, or else the newest that it owns. Never a tab that it has neither used nor
    /// opened.
    pub fn current_tab(&self, browser: &Browser) -> Option<ListedTab> {
        let tabs = browser.tabs_with_handles();
        let still_open = |used: &target::TargetId| tabs.iter().find(|listed| listed.tab.target_id == *used);
        let last_used = self.used.locked().iter().rev().find_map(still_open);
        last_used.or_else(|| tabs.iter().rfind(|listed| self.owns(listed))).cloned()
    }

    /// Whether the tab that it used last in this browser has gone, and the session did not close it.
    pub fn has_lost_current_tab(&self, browser: &Browser) -> bool {
        let (handles, used) = (browser.handles.locked(), self.used.locked());
        let last_here = used.iter().rfind(|used| handles.is_open(used) || handles.has_gone(used));
        last_here.is_some_and(|used| handles.has_gone(used))
    }

    /// Call this when the session closes a tab, so that the tab does not count as lost.
    pub fn forget(&self, tab: &Tab) {
        self.used.locked().retain(|used| *used != tab.target_id);
    }

    pub fn make_current(&self, tab: &Arc<Tab>) {
        let mut used = self.used.locked();
        used.retain(|other| *other != tab.target_id);
        if used.len() == MOST_REMEMBERED {
            used.remove(0);
        }
        used.push(tab.target_id.clone());
    }

    /// Finishes even if the request is cancelled, because a tab or context that we did not record would never be
    /// closed.
    pub async fn new_tab(self: &Arc<Self>, browser: &Arc<Browser>) -> Result<Arc<Tab>> {
        let (session, browser) = (Arc::clone(self), Arc::clone(browser));
        run_to_completion(async move {
            let mut browsers = session.browsers.lock().await;
            let context = session.ensure_context(&browser, &mut browsers).await?;
            browser.new_tab_for(Some(Arc::clone(&session)), context).await
        })
        .await
    }

    /// The session's browser context if it is isolated. The first call creates it.
    pub async fn context_in(self: &Arc<Self>, browser: &Arc<Browser>) -> Result<Option<BrowserContextId>> {
        let (session, browser) = (Arc::clone(self), Arc::clone(browser));
        run_to_completion(async move { session.ensure_context(&browser, &mut *session.browsers.lock().await).await })
            .await
    }

    /// Records that the session uses this browser, so that `end` cleans up there.
    pub async fn register_browser(&self, browser: &Arc<Browser>) -> Result<()> {
        self.entry_for(browser, &mut *self.browsers.lock().await).map(drop)
    }

    async fn ensure_context(
        self: &Arc<Self>,
        browser: &Arc<Browser>,
        browsers: &mut Vec<SessionBrowser>,
    ) -> Result<Option<BrowserContextId>> {
        let entry = self.entry_for(browser, browsers)?;
        if self.isolated && entry.context.is_none() {
            entry.context = Some(browser.new_context(Arc::clone(self)).await?);
        }
        Ok(entry.context.clone())
    }

    fn entry_for<'a>(
        &self,
        browser: &Arc<Browser>,
        browsers: &'a mut Vec<SessionBrowser>,
    ) -> Result<&'a mut SessionBrowser> {
        if self.ended.load(Ordering::Relaxed) {
            return Err(Failure::conflict(format!("session \"{}\" was ended during the call", self.name)));
        }
        browsers.retain(|entry| entry.browser.upgrade().is_some_and(|browser| browser.is_connected()));
        let index = browsers.iter().position(|entry| entry.is_in(browser)).unwrap_or_else(|| {
            browsers.push(SessionBrowser { browser: Arc::downgrade(browser), context: None });
            browsers.len() - 1
        });
        Ok(&mut browsers[index])
    }

    async fn live_browsers(&self) -> Vec<Arc<Browser>> {
        self.browsers.lock().await.iter().filter_map(|entry| entry.browser.upgrade()).collect()
    }

    /// Whether a person is using one of its tabs.
    pub async fn has_held_tab(&self) -> bool {
        self.live_browsers().await.iter().any(|browser| self.has_held_tab_in(browser))
    }

    pub fn has_held_tab_in(&self, browser: &Browser) -> bool {
        browser.tabs_with_handles().iter().any(|listed| self.owns(listed) && listed.tab.is_held())
    }

    /// Whether others are using its tabs: another caller within `period`, or a person or a CDP client right now.
    pub async fn is_used_by_others(&self, period: Duration) -> bool {
        let (name, browsers) = (Some(self.name.clone()), self.live_browsers().await);
        self.last_used_by_others.locked().is_some_and(|when| when.elapsed() < period)
            || browsers.iter().any(|browser| self.has_held_tab_in(browser) || browser.relay_users().contains(&name))
    }

    /// Saves its recordings, and closes the tabs that it opened and their popups.
    pub async fn end(&self) -> SessionCleanup {
        self.ended.store(true, Ordering::Relaxed);
        let browsers = std::mem::take(&mut *self.browsers.lock().await);
        self.clean_up_all(browsers, "its session ended").await
    }

    /// Like `end`, but only in one browser. The session continues.
    pub async fn leave(&self, browser: &Arc<Browser>) -> SessionCleanup {
        let browsers = self.browsers.lock().await.extract_if(.., |entry| entry.is_in(browser)).collect();
        self.clean_up_all(browsers, "its session stopped").await
    }

    async fn clean_up_all(&self, browsers: Vec<SessionBrowser>, why: &str) -> SessionCleanup {
        let all = join_all(browsers.into_iter().map(|entry| self.clean_up(entry, why))).await;
        SessionCleanup {
            closed_tabs: all.iter().map(|left| left.closed_tabs).sum(),
            saved: all.into_iter().flat_map(|left| left.saved).collect(),
        }
    }

    async fn clean_up(&self, entry: SessionBrowser, why: &str) -> SessionCleanup {
        let Some(browser) = entry.browser.upgrade() else { return SessionCleanup::default() };
        if let Some(context) = &entry.context {
            browser.isolated.locked().get(context).inspect(|isolated| isolated.cut_off());
        }
        let saved = browser.save_running_recordings(Some(self), why).await;
        browser.close_relay(Some(self));
        let own: Vec<_> = browser.tabs_with_handles().into_iter().filter(|listed| self.owns(listed)).collect();
        own.iter().for_each(|listed| self.forget(&listed.tab));
        let closed = join_all(own.iter().map(|listed| browser.close_tab(&listed.tab))).await;
        browser.tabs().iter().for_each(|tab| tab.leave(&self.name));
        browser.environment.emulation.locked().forget(&self.name);
        if let Some(context) = entry.context {
            browser.sidecars.end(&Some(context.clone()));
            // Remove the entry only after the context is gone, so that a late popup still counts as isolated.
            let _ = browser.session().send(target::DisposeBrowserContext { browser_context_id: context.clone() }).await;
            browser.isolated.locked().remove(&context);
            browser.visited_origins.forget(&context);
        }
        SessionCleanup { closed_tabs: closed.into_iter().flatten().count(), saved }
    }
}

impl SessionBrowser {
    fn is_in(&self, browser: &Arc<Browser>) -> bool {
        self.browser.as_ptr() == Arc::as_ptr(browser)
    }
}

impl Browser {
    /// The sessions that may have opened a tab that has no opener, by a middle click or through a relay.
    pub fn active_sessions(&self) -> Vec<String> {
        let driven = self.tabs().into_iter().filter(|tab| tab.read(|state| !state.watches.is_empty()));
        driven.flat_map(|tab| tab.sessions()).chain(self.relay_users().into_iter().flatten()).collect()
    }
}
