//! Reads and writes what keeps a browser context signed in: its cookies and its local storage.

mod cookies;
mod hidden_page;
mod local_storage;
mod origins;

pub(super) use self::hidden_page::{HiddenPage, SeedContexts};
pub(super) use self::local_storage::SCRATCH_ORIGIN;
pub(super) use self::origins::VisitedOrigins;
use super::Browser;
use crate::api::Result;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::formats::logins::Logins;
use crate::policy::Pattern;

// No site hears of either call, and no tab appears. Neither has a time limit of its own.
impl Browser {
    /// The logins of a context, or of the profile. If `sites` is not empty, only the cookies that would be sent to one
    /// of those hosts, and the storage of their origins.
    pub async fn read_logins(&self, context: Option<&BrowserContextId>, sites: &[Pattern]) -> Result<Logins> {
        let mut logins = Logins { cookies: cookies::read(self, context, sites).await?, ..Logins::default() };
        logins.origins = origins::candidates(self, context, sites).await;
        logins.drop_denied(&self.environment.policy_checker.config().in_force().policy);
        local_storage::read(self, context, &mut logins).await?;
        Ok(logins)
    }

    /// Adds logins to those of a context, or of the profile. What could not be added moves to `logins.skipped`.
    pub async fn write_logins(&self, context: Option<&BrowserContextId>, logins: &mut Logins) -> Result<()> {
        logins.drop_denied(&self.environment.policy_checker.config().in_force().policy);
        cookies::write(self, context, logins).await?;
        local_storage::write(self, context, logins).await
    }
}
