//! A browser's tabs: opening, finding and closing them, their handles and permissions, and the sessions that own them.

pub(super) mod handles;
pub(super) mod isolation;
mod permissions;
pub(super) mod sessions;
pub(super) mod tab_memory;

use std::sync::Arc;

use self::handles::{ListedTab, Owner, is_internal, not_found};
use super::{AgentSession, Browser};
use crate::api::Result;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::target::{self, TargetId};
use crate::cdp::{self, Pending};
use crate::page::Tab;
use crate::runtime::sync::Locked;

impl Browser {
    /// Opens a blank tab in the background, because a tab in front would take the desktop's focus.
    pub async fn new_tab_for(&self, owner: Owner, browser_context_id: Option<BrowserContextId>) -> Result<Arc<Tab>> {
        let request = target::CreateTarget {
            url: "about:blank".into(),
            background: Some(true),
            browser_context_id,
            ..Default::default()
        };
        let created = self.session().send(request).await?.target_id;
        let tab = self.attached(|tab| tab.target_id == created).await?;
        // Wait for the renderer. If focus emulation reaches it while it starts, it crashes in the next navigation.
        tab.session.send(cdp::ping()).await?;
        tab.make_ours();
        tab.sessions().iter().for_each(|guessed| tab.leave(guessed));
        owner.iter().for_each(|owner| tab.join(&owner.name));
        self.handles.locked().list_as_new(&tab, owner);
        Ok(tab)
    }

    /// Closes without asking the page, so that neither a dialog nor a hung script can prevent it.
    pub async fn close_tab(&self, tab: &Tab) -> Result<()> {
        if let Err(error) = self.start_closing(tab).await {
            return if tab.is_closed() { Ok(()) } else { Err(error) };
        }
        tab.closed().await;
        Ok(())
    }

    pub fn start_closing(&self, tab: &Tab) -> Pending<target::CloseTarget> {
        self.handles.locked().retire(tab);
        self.session().send(target::CloseTarget { target_id: tab.target_id.clone() })
    }

    pub(super) fn tabs_with_handles(&self) -> Vec<ListedTab> {
        self.handles.locked().refresh().to_vec()
    }

    /// The tabs without the browser's own pages, oldest first.
    pub fn listed_tabs(&self) -> Vec<ListedTab> {
        self.handles.locked().refresh().iter().filter(|listed| !is_internal(&listed.tab.url())).cloned().collect()
    }

    /// The length of `listed_tabs`, but without assigning handles.
    pub fn tab_count(&self) -> usize {
        self.handles.locked().open_tabs().filter(|tab| !is_internal(&tab.url())).count()
    }

    /// Finds a tab by id, label or id prefix.
    pub fn resolve(&self, handle: &str, session: Option<&AgentSession>) -> Result<ListedTab> {
        self.handles.locked().resolve(handle, session)
    }

    pub fn listed_tab(&self, target: &TargetId) -> Result<ListedTab> {
        self.handles.locked().find(target).ok_or_else(|| not_found(&target.0))
    }

    pub fn current_tab(&self) -> Option<ListedTab> {
        self.handles.locked().current()
    }

    pub fn has_lost_current_tab(&self) -> bool {
        self.handles.locked().has_lost_current()
    }

    pub fn make_current(&self, tab: &Tab) {
        self.handles.locked().make_current(tab);
    }

    pub fn label(&self, tab: &Tab, label: &str) {
        self.handles.locked().label(tab, label);
    }
}
