//! Permissions granted to origins, for as long as we are connected.

use std::collections::HashMap;

use super::Browser;
use crate::cdp::protocol::browser::{self, BrowserContextId, PermissionType};
use crate::cdp::protocol::target;
use crate::error::{Error, Result};
use crate::page::Tab;

const MOST_ORIGINS: usize = 1000;

/// By isolated context and origin. Each grant takes away all that it does not name, so earlier ones are repeated.
pub(super) type Grants = HashMap<(Option<BrowserContextId>, String), Vec<PermissionType>>;

impl Browser {
    /// Grants in the cookie jar that `tab` uses.
    pub async fn grant(&self, tab: &Tab, origin: &str, wanted: &[PermissionType]) -> Result<()> {
        let key = (self.isolated_context_of(tab).await?, origin.to_owned());
        let mut grants = self.grants.lock().await;
        if grants.len() >= MOST_ORIGINS && !grants.contains_key(&key) {
            return Err(Error::Conflict(format!(
                "{MOST_ORIGINS} origins have grants; `tabhand set geo --clear` revokes them all"
            )));
        }
        let mut permissions = grants.get(&key).cloned().unwrap_or_default();
        permissions.retain(|held| !wanted.contains(held));
        permissions.extend(wanted);
        let request = browser::GrantPermissions {
            permissions: permissions.clone(),
            origin: Some(origin.to_owned()),
            browser_context_id: key.0.clone(),
        };
        self.session().send(request).await?;
        grants.insert(key, permissions);
        Ok(())
    }

    pub async fn revoke_all(&self, tab: &Tab) -> Result<()> {
        let context = self.isolated_context_of(tab).await?;
        let mut grants = self.grants.lock().await;
        self.session().send(browser::ResetPermissions { browser_context_id: context.clone() }).await?;
        grants.retain(|(held_in, _), _| *held_in != context);
        Ok(())
    }

    /// The default context has an id too, but no command accepts it.
    async fn isolated_context_of(&self, tab: &Tab) -> Result<Option<BrowserContextId>> {
        let isolated = self.session().send(target::GetBrowserContexts {}).await?.browser_context_ids;
        Ok(tab.browser_context.clone().filter(|context| isolated.contains(context)))
    }
}
