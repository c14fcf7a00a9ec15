//! What one agent has to itself: its current tab, the tabs that it opened and, if it is isolated, its cookies.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use futures_util::future::join_all;

use super::profile::to_the_end;
use super::{Browser, Named};
use crate::cdp::protocol::browser::{self, BrowserContextId};
use crate::cdp::protocol::target;
use crate::error::{Error, Result};
use crate::page::{Environment, Tab};
use crate::sync::Locked;

const MOST_REMEMBERED: usize = 256;

pub struct AgentSession {
    pub name: String,
    pub isolated: bool,
    /// The tabs that it has used, the current one last. By id, which outlasts a reconnect.
    used: Mutex<Vec<target::TargetId>>,
    /// Held while a tab is opened, so that ending the session cannot miss one.
    stays: tokio::sync::Mutex<Vec<Stay>>,
    ended: AtomicBool,
}

/// A browser in which the session has opened a tab.
struct Stay {
    browser: Weak<Browser>,
    context: Option<BrowserContextId>,
}

/// What goes with the browser context of an isolated session.
#[derive(Clone)]
pub(super) struct Isolated {
    pub session: Arc<AgentSession>,
    /// Stands in for the browser's own.
    pub environment: Arc<Environment>,
}

impl AgentSession {
    pub fn new(name: String, isolated: bool) -> Arc<Self> {
        let (used, stays, ended) = Default::default();
        Arc::new(Self { name, isolated, used, stays, ended })
    }

    pub fn owns(&self, named: &Named) -> bool {
        named.owner.as_deref().is_some_and(|owner| std::ptr::eq(owner, self))
    }

    /// An isolated session sees only its own tabs, since any other has someone else's cookies.
    pub fn sees(&self, named: &Named) -> bool {
        !self.isolated || self.owns(named)
    }

    /// The open tab that it used last; failing that, the newest of its own. Never one that it has not touched.
    pub fn current_tab(&self, browser: &Browser) -> Option<Named> {
        let tabs = browser.named_tabs();
        let still_open = |used: &target::TargetId| tabs.iter().find(|named| named.tab.target_id == *used);
        let last_used = self.used.locked().iter().rev().find_map(still_open);
        last_used.or_else(|| tabs.iter().rfind(|named| self.owns(named))).cloned()
    }

    /// Whether the tab that it used last in this browser has gone without its closing it.
    pub fn has_lost_current_tab(&self, browser: &Browser) -> bool {
        let (handles, used) = (browser.handles.locked(), self.used.locked());
        let last_here = used.iter().rfind(|used| handles.is_open(used) || handles.has_gone(used));
        last_here.is_some_and(|used| handles.has_gone(used))
    }

    /// For a tab that it closes.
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

    /// Goes on if the caller hangs up: a tab or a context that is not on record would never be closed.
    pub async fn new_tab(self: &Arc<Self>, browser: &Arc<Browser>) -> Result<Arc<Tab>> {
        let (session, browser) = (Arc::clone(self), Arc::clone(browser));
        to_the_end(async move {
            let mut stays = session.stays.lock().await;
            if session.ended.load(Ordering::Relaxed) {
                return Err(Error::Conflict(format!("session \"{}\" was ended during the call", session.name)));
            }
            let context = session.context_in(&browser, &mut stays).await?;
            browser.new_tab_for(Some(Arc::clone(&session)), context).await
        })
        .await
    }

    async fn context_in(
        self: &Arc<Self>,
        browser: &Arc<Browser>,
        stays: &mut Vec<Stay>,
    ) -> Result<Option<BrowserContextId>> {
        stays.retain(|stay| stay.browser.upgrade().is_some_and(|browser| browser.is_connected()));
        if let Some(stay) = stays.iter().find(|stay| stay.browser.as_ptr() == Arc::as_ptr(browser)) {
            return Ok(stay.context.clone());
        }
        let context = if self.isolated { Some(browser.new_context(Arc::clone(self)).await?) } else { None };
        stays.push(Stay { browser: Arc::downgrade(browser), context: context.clone() });
        Ok(context)
    }

    /// Whether a person is using one of its tabs.
    pub async fn has_held_tab(&self) -> bool {
        let stays = self.stays.lock().await;
        let browsers = stays.iter().filter_map(|stay| stay.browser.upgrade());
        browsers.flat_map(|browser| browser.named_tabs()).any(|named| self.owns(&named) && named.tab.is_held())
    }

    /// Closes the tabs that it opened, and their popups. Gives their number.
    pub async fn end(&self) -> usize {
        self.ended.store(true, Ordering::Relaxed);
        let stays = std::mem::take(&mut *self.stays.lock().await);
        join_all(stays.into_iter().map(|stay| self.leave(stay))).await.into_iter().sum()
    }

    async fn leave(&self, stay: Stay) -> usize {
        let Some(browser) = stay.browser.upgrade() else { return 0 };
        let own: Vec<_> = browser.named_tabs().into_iter().filter(|named| self.owns(named)).collect();
        let closed = join_all(own.iter().map(|named| browser.close_tab(&named.tab))).await;
        if let Some(browser_context_id) = stay.context {
            browser.isolated.locked().remove(&browser_context_id);
            browser.session().post(target::DisposeBrowserContext { browser_context_id });
        }
        closed.into_iter().flatten().count()
    }
}

impl Browser {
    /// It has its own cookies, storage, headers and credentials, and goes through the browser's proxy like any other.
    async fn new_context(&self, session: Arc<AgentSession>) -> Result<BrowserContextId> {
        let request = target::CreateBrowserContext { dispose_on_detach: Some(true), ..Default::default() };
        let downloads = self.download_behavior()?;
        let context = match self.session().send(request).await {
            Ok(created) => created.browser_context_id,
            Err(Error::Protocol { message, .. }) => {
                return Err(Error::Unsupported(format!(
                    "this browser cannot isolate a session ({message}); leave out --isolated, or use a managed profile"
                )));
            }
            Err(error) => return Err(error),
        };
        self.session().post(browser::SetDownloadBehavior { browser_context_id: Some(context.clone()), ..downloads });
        let Environment { ownership, is_headless, ref gate, ref home, .. } = *self.environment;
        let own =
            Environment { ownership, is_headless, gate: gate.clone(), home: home.clone(), emulation: Mutex::default() };
        self.isolated.locked().insert(context.clone(), Isolated { session, environment: Arc::new(own) });
        Ok(context)
    }
}
