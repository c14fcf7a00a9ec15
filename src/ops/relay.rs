//! Opening and closing the CDP relay.

use super::{Context, Handler, promptly};
use crate::api::{CloseRelay, CloseRelayReply, Done, Failure, OpenRelay, OpenRelayReply, Result};

impl Handler for OpenRelay {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if !cx.config().evaluate_enabled {
            return Err(Failure::scripts_disabled());
        }
        cx.profile()?.require_full_access("the CDP relay")?;
        let browser = cx.browser().await?;
        let target_id = match self.tab || cx.scope.tab.is_some() {
            true => Some(cx.tab().await?.target_id.clone()),
            false => None,
        };
        let url = promptly(browser.relay_url(cx.session())).await?;
        let tab_url = target_id.as_ref().map(|id| crate::browser::relay::page_url(&url, id));
        Ok(Done::with(OpenRelayReply { url, target_id: target_id.map(|id| id.0), tab_url }))
    }
}

impl Handler for CloseRelay {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let closed =
            cx.profile()?.running().is_some_and(|browser| browser.close_relay(cx.session().map(AsRef::as_ref)));
        Ok(Done::with(CloseRelayReply { closed }))
    }
}
