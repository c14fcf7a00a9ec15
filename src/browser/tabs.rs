//! Opening, finding, listing and closing a browser's tabs.

use std::sync::Arc;
use std::time::Duration;

use super::Browser;
use super::handles::{Named, is_internal, not_found};
use crate::cdp::protocol::target::{self, TargetId};
use crate::error::Result;
use crate::page::{Ownership, Tab};
use crate::sync::Locked;

/// A browser answers calls a moment before it has made its first tab.
const FIRST_TAB_TIME: Duration = Duration::from_secs(2);

impl Browser {
    /// A blank tab that is ours. It is not brought to the front, which would take the desktop's focus.
    pub async fn new_tab(&self) -> Result<Arc<Tab>> {
        if self.is_managed() {
            let _ = tokio::time::timeout(FIRST_TAB_TIME, self.attached(|_| true)).await;
            // Using the tab that the browser started with saves starting a second renderer.
            if let Some(spare) = self.handles.locked().take_unseen_blank() {
                return Ok(spare);
            }
        }
        let tab = self.create_blank().await?;
        self.handles.locked().name_fresh(&tab);
        Ok(tab)
    }

    async fn create_blank(&self) -> Result<Arc<Tab>> {
        let request = target::CreateTarget { url: "about:blank".into(), background: Some(true), ..Default::default() };
        let created = self.session().send(request).await?.target_id;
        let tab = self.attached(|tab| tab.target_id == created).await?;
        tab.make_ours();
        Ok(tab)
    }

    /// Closes without asking the page, so that neither a dialog nor a hung script can prevent it.
    pub async fn close_tab(&self, tab: &Tab) -> Result<()> {
        // A browser exits with its last tab, and would take its session cookies along.
        if self.is_managed() && self.handles.locked().open_tabs().all(|other| other.target_id == tab.target_id) {
            self.create_blank().await?;
        }
        let closing = self.session().send(target::CloseTarget { target_id: tab.target_id.clone() });
        self.handles.locked().retire(tab);
        if let Err(error) = closing.await {
            return if tab.is_closed() { Ok(()) } else { Err(error) };
        }
        tab.closed().await;
        Ok(())
    }

    /// The tabs that a user would count, oldest first.
    pub fn listed_tabs(&self) -> Vec<Named> {
        self.handles.locked().look().iter().filter(|named| !is_internal(&named.tab.url())).cloned().collect()
    }

    /// As many as `listed_tabs` has, without giving any a handle.
    pub fn tab_count(&self) -> usize {
        self.handles.locked().open_tabs().filter(|tab| !is_internal(&tab.url())).count()
    }

    /// Finds a tab by id, label or id prefix.
    pub fn resolve(&self, handle: &str) -> Result<Named> {
        self.handles.locked().resolve(handle)
    }

    pub fn named(&self, target: &TargetId) -> Result<Named> {
        self.handles.locked().find(target).ok_or_else(|| not_found(&target.0))
    }

    pub fn current_tab(&self) -> Option<Named> {
        self.handles.locked().current()
    }

    pub fn make_current(&self, tab: &Tab) {
        self.handles.locked().make_current(tab);
    }

    pub fn label(&self, tab: &Tab, label: &str) {
        self.handles.locked().label(tab, label);
    }

    fn is_managed(&self) -> bool {
        self.environment.ownership == Ownership::Managed
    }
}
