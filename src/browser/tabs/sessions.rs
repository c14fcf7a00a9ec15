//! An agent's session: its current tab, the tabs that it opened and, if it is isolated, its browser contexts.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::Instant;

use super::handles::Owner;
use crate::api::{Failure, FailureKind, Result, Step};
use crate::browser::profiles::profile::to_the_end;
use crate::browser::{Browser, ListedTab};
use crate::cdp::protocol::browser::{self, BrowserContextId};
use crate::cdp::protocol::target;
use crate::page::{Environment, Tab};
use crate::runtime::sync::Locked;

const MOST_REMEMBERED: usize = 256;

pub struct AgentSession {
    pub name: String,
    pub isolated: bool,
    /// The tabs that it has used, with the current one last. Stored as ids, which stay valid after a reconnect.
    used: Mutex<Vec<target::TargetId>>,
    /// Locked while a tab is being opened, so that ending the session cannot miss that tab.
    stays: tokio::sync::Mutex<Vec<SessionBrowser>>,
    ended: AtomicBool,
    /// Why its cookies were lost. Cleared once the agent has been told.
    loss: Mutex<Option<&'static str>>,
    /// When someone else last worked in one of its tabs.
    lent: Mutex<Option<Instant>>,
}

/// What ending a session did.
#[derive(Default)]
pub struct Left {
    pub closed_tabs: usize,
    /// The files of its recordings.
    pub saved: Vec<PathBuf>,
}

/// A browser in which the session has opened a tab, a relay or a recording.
struct SessionBrowser {
    browser: Weak<Browser>,
    context: Option<BrowserContextId>,
}

/// The state that belongs to the browser context of an isolated session.
#[derive(Clone)]
pub struct Isolated {
    pub session: Arc<AgentSession>,
    /// Its tabs use this instead of the browser's environment.
    pub environment: Arc<Environment>,
}

impl AgentSession {
    pub fn new(name: String, isolated: bool) -> Arc<Self> {
        let (used, stays, ended, loss, lent) = Default::default();
        Arc::new(Self { name, isolated, used, stays, ended, loss, lent })
    }

    /// Records that the session's cookies were lost. `why` follows "because" in the warning.
    pub fn note_loss(&self, why: &'static str) {
        *self.loss.locked() = Some(why);
    }

    pub fn take_loss(&self) -> Option<&'static str> {
        self.loss.locked().take()
    }

    /// Records that someone else worked in one of its tabs.
    pub fn note_lent(&self) {
        *self.lent.locked() = Some(Instant::now());
    }

    pub fn has_used(&self, target: &str) -> bool {
        self.used.locked().iter().any(|used| used.0 == target)
    }

    pub fn owns(&self, named: &ListedTab) -> bool {
        named.owner.as_deref().is_some_and(|owner| std::ptr::eq(owner, self))
    }

    /// An isolated session sees only its own tabs, since any other has someone else's cookies.
    pub fn sees(&self, named: &ListedTab) -> bool {
        !self.isolated || self.owns(named)
    }

    /// The open tab that it used last, or else the newest that it owns. Never a tab that it has neither used nor
    /// opened.
    pub fn current_tab(&self, browser: &Browser) -> Option<ListedTab> {
        let tabs = browser.named_tabs();
        let still_open = |used: &target::TargetId| tabs.iter().find(|named| named.tab.target_id == *used);
        let last_used = self.used.locked().iter().rev().find_map(still_open);
        last_used.or_else(|| tabs.iter().rfind(|named| self.owns(named))).cloned()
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
        to_the_end(async move {
            let mut stays = session.stays.lock().await;
            let context = session.furnish(&browser, &mut stays).await?;
            browser.new_tab_for(Some(Arc::clone(&session)), context).await
        })
        .await
    }

    /// The session's browser context if it is isolated. The first call creates it.
    pub async fn context_in(self: &Arc<Self>, browser: &Arc<Browser>) -> Result<Option<BrowserContextId>> {
        let (session, browser) = (Arc::clone(self), Arc::clone(browser));
        to_the_end(async move { session.furnish(&browser, &mut *session.stays.lock().await).await }).await
    }

    /// Records that the session uses this browser, so that `end` cleans up there.
    pub async fn arrive_in(&self, browser: &Arc<Browser>) -> Result<()> {
        self.stay_in(browser, &mut *self.stays.lock().await).map(drop)
    }

    async fn furnish(
        self: &Arc<Self>,
        browser: &Arc<Browser>,
        stays: &mut Vec<SessionBrowser>,
    ) -> Result<Option<BrowserContextId>> {
        let stay = self.stay_in(browser, stays)?;
        if self.isolated && stay.context.is_none() {
            stay.context = Some(browser.new_context(Arc::clone(self)).await?);
        }
        Ok(stay.context.clone())
    }

    fn stay_in<'a>(
        &self,
        browser: &Arc<Browser>,
        stays: &'a mut Vec<SessionBrowser>,
    ) -> Result<&'a mut SessionBrowser> {
        if self.ended.load(Ordering::Relaxed) {
            return Err(Failure::conflict(format!("session \"{}\" was ended during the call", self.name)));
        }
        stays.retain(|stay| stay.browser.upgrade().is_some_and(|browser| browser.is_connected()));
        let index = stays.iter().position(|stay| stay.is_in(browser)).unwrap_or_else(|| {
            stays.push(SessionBrowser { browser: Arc::downgrade(browser), context: None });
            stays.len() - 1
        });
        Ok(&mut stays[index])
    }

    async fn browsers(&self) -> Vec<Arc<Browser>> {
        self.stays.lock().await.iter().filter_map(|stay| stay.browser.upgrade()).collect()
    }

    /// Whether a person is using one of its tabs.
    pub async fn has_held_tab(&self) -> bool {
        self.browsers().await.iter().any(|browser| self.has_held_tab_in(browser))
    }

    pub fn has_held_tab_in(&self, browser: &Browser) -> bool {
        browser.named_tabs().iter().any(|named| self.owns(named) && named.tab.is_held())
    }

    /// Whether others are using its tabs: another caller within `period`, or a person or a CDP client right now.
    pub async fn is_needed(&self, spell: Duration) -> bool {
        let (name, browsers) = (Some(self.name.clone()), self.browsers().await);
        self.lent.locked().is_some_and(|when| when.elapsed() < spell)
            || browsers.iter().any(|browser| self.has_held_tab_in(browser) || browser.relay_users().contains(&name))
    }

    /// Saves its recordings, and closes the tabs that it opened and their popups.
    pub async fn end(&self) -> Left {
        self.ended.store(true, Ordering::Relaxed);
        let stays = std::mem::take(&mut *self.stays.lock().await);
        self.end_stays(stays, "its session ended").await
    }

    /// Like `end`, but only in one browser. The session continues.
    pub async fn leave(&self, browser: &Arc<Browser>) -> Left {
        let stays = self.stays.lock().await.extract_if(.., |stay| stay.is_in(browser)).collect();
        self.end_stays(stays, "its session stopped").await
    }

    async fn end_stays(&self, stays: Vec<SessionBrowser>, why: &str) -> Left {
        let all = join_all(stays.into_iter().map(|stay| self.end_stay(stay, why))).await;
        Left {
            closed_tabs: all.iter().map(|left| left.closed_tabs).sum(),
            saved: all.into_iter().flat_map(|left| left.saved).collect(),
        }
    }

    async fn end_stay(&self, stay: SessionBrowser, why: &str) -> Left {
        let Some(browser) = stay.browser.upgrade() else { return Left::default() };
        let saved = browser.rescue_recordings(Some(self), why).await;
        browser.close_relay(Some(self));
        let own: Vec<_> = browser.named_tabs().into_iter().filter(|named| self.owns(named)).collect();
        own.iter().for_each(|named| self.forget(&named.tab));
        let closed = join_all(own.iter().map(|named| browser.close_tab(&named.tab))).await;
        browser.tabs().iter().for_each(|tab| tab.leave(&self.name));
        browser.environment.emulation.locked().forget(&self.name);
        if let Some(context) = stay.context {
            browser.sidecars.end(&Some(context.clone()));
            // Remove the entry only after the context is gone, so that a late popup still counts as isolated.
            let _ = browser.session().send(target::DisposeBrowserContext { browser_context_id: context.clone() }).await;
            browser.isolated.locked().remove(&context);
        }
        Left { closed_tabs: closed.into_iter().flatten().count(), saved }
    }
}

impl SessionBrowser {
    fn is_in(&self, browser: &Arc<Browser>) -> bool {
        self.browser.as_ptr() == Arc::as_ptr(browser)
    }
}

impl Browser {
    /// The isolated session whose cookies the tab has.
    pub fn host_of(&self, tab: &Tab) -> Owner {
        self.isolated.locked().get(tab.browser_context.as_ref()?).map(|isolated| Arc::clone(&isolated.session))
    }

    pub fn isolated_context(&self, tab: &Tab) -> Option<BrowserContextId> {
        tab.browser_context.clone().filter(|context| self.isolated.locked().contains_key(context))
    }

    /// The sessions that may have opened a tab that has no opener, by a middle click or through a relay.
    pub fn sessions_at_work(&self) -> Vec<String> {
        let driven = self.tabs().into_iter().filter(|tab| tab.read(|state| !state.watches.is_empty()));
        driven.flat_map(|tab| tab.sessions()).chain(self.relay_users().into_iter().flatten()).collect()
    }

    /// The names of the isolated sessions that have a context in this browser.
    pub fn isolated_sessions(&self) -> Vec<String> {
        self.isolated.locked().values().map(|isolated| isolated.session.name.clone()).collect()
    }

    /// Creates a context with its own cookies, storage, headers and credentials. It still uses the browser's proxy.
    async fn new_context(self: &Arc<Self>, session: Arc<AgentSession>) -> Result<BrowserContextId> {
        let request = target::CreateBrowserContext { dispose_on_detach: Some(true), ..Default::default() };
        let downloads = self.download_behavior()?;
        let context = match self.session().send(request).await {
            Ok(created) => created.browser_context_id,
            Err(failure) if failure.kind == FailureKind::Protocol => {
                let message = failure.browser_message();
                return Err(Failure::unsupported(format!("this browser cannot isolate a session ({message})"))
                    .suggest(Step::Isolate, "needs a managed profile"));
            }
            Err(error) => return Err(error),
        };
        self.session().post(browser::SetDownloadBehavior { browser_context_id: Some(context.clone()), ..downloads });
        let Environment { ownership, is_headless, ref policy_checker, ref home, .. } = *self.environment;
        let own = Environment {
            ownership,
            is_headless,
            policy_checker: policy_checker.clone(),
            home: home.clone(),
            emulation: Mutex::default(),
        };
        let own = Arc::new(own);
        self.tab_memory.heritage.pass_to(&own, Some(&session));
        self.grant_again(&own, Some(&context));
        self.isolated.locked().insert(context.clone(), Isolated { session, environment: own });
        self.end_chrome_traces().await;
        Ok(context)
    }
}
