//! Permissions granted to origins. The browser forgets them when we disconnect, so each new connection repeats them.

use crate::api::{Failure, Result, Step};
use crate::browser::Browser;
use crate::cdp::protocol::browser::{self, BrowserContextId, PermissionType};
use crate::cdp::protocol::target;
use crate::page::{Environment, Tab};
use crate::runtime::sync::Locked;

const MOST_ORIGINS: usize = 1000;

impl Browser {
    /// Grants the permissions in the browser context of `tab`.
    pub async fn grant(&self, tab: &Tab, origin: &str, wanted: &[PermissionType]) -> Result<()> {
        let (context, shared) = (self.isolated_context_of(tab).await?, &tab.environment.emulation);
        let _lock = self.grants.lock().await;
        let held = shared.locked().grants.get(origin).cloned();
        if held.is_none() && shared.locked().grants.len() >= MOST_ORIGINS {
            return Err(Failure::conflict(format!("{MOST_ORIGINS} origins have grants"))
                .suggest(Step::RevokePermissions, "revokes them all"));
        }
        let mut permissions = held.unwrap_or_default();
        permissions.retain(|held| !wanted.contains(held));
        permissions.extend(wanted);
        self.session().send(grant(origin, &permissions, context)).await?;
        shared.locked().grants.insert(origin.to_owned(), permissions);
        Ok(())
    }

    pub async fn revoke_all(&self, tab: &Tab) -> Result<()> {
        let browser_context_id = self.isolated_context_of(tab).await?;
        let _lock = self.grants.lock().await;
        self.session().send(browser::ResetPermissions { browser_context_id }).await?;
        tab.environment.emulation.locked().grants.clear();
        Ok(())
    }

    /// Repeats the grants that `environment` carried over from an earlier browser.
    pub fn grant_again(&self, environment: &Environment, context: Option<&BrowserContextId>) {
        for (origin, permissions) in &environment.emulation.locked().grants {
            self.session().post(grant(origin, permissions, context.cloned()));
        }
    }

    /// `None` for the default context. That has an id too, but CDP commands reject it.
    async fn isolated_context_of(&self, tab: &Tab) -> Result<Option<BrowserContextId>> {
        let isolated = self.session().send(target::GetBrowserContexts {}).await?.browser_context_ids;
        Ok(tab.browser_context.clone().filter(|context| isolated.contains(context)))
    }
}

fn grant(origin: &str, permissions: &[PermissionType], context: Option<BrowserContextId>) -> browser::GrantPermissions {
    browser::GrantPermissions {
        permissions: permissions.to_vec(),
        origin: Some(origin.to_owned()),
        browser_context_id: context,
    }
}
