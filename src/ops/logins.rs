//! Saving and loading logins.

use std::sync::Arc;
use std::time::SystemTime;

use super::{Context, Handler, promptly};
use crate::api::{Done, Failure, LoadState, Result, SaveState, StateReply};
use crate::browser::Browser;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::config::Driver;
use crate::formats::logins::{Logins, storage_state};
use crate::page::Ownership;
use crate::policy::Pattern;

const UNSEEN_ORIGINS: &str = "the local storage of any site that this browser has not shown since tabhand attached \
                              to it, unless --site names its host";

impl Handler for SaveState {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let mut sites = Vec::new();
        for site in &self.hosts {
            let no_host =
                || Failure::invalid(format!("{:?} is not a host such as example.com or *.example.com", site.0));
            sites.push(Pattern::parse(&site.0).ok_or_else(no_host)?);
        }
        let (browser, context) = place_of_logins(cx).await?;
        let reading = browser.read_logins(context.as_ref(), &sites);
        let mut logins = cx.deadline().run("the logins to be read", reading).await?;
        if browser.environment.ownership == Ownership::Attached && context.is_none() && sites.is_empty() {
            logins.skipped.push(UNSEEN_ORIGINS.into());
        }
        Ok(reply(storage_state::write(&logins), logins))
    }
}

impl Handler for LoadState {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let mut logins = Logins::read(&self.text.0, now).map_err(|cause| {
            Failure::invalid(cause)
                .advice("give a file from `tabhand state save`, Playwright or `tabhand cookies`, or a cookies.txt")
        })?;
        let (browser, context) = place_of_logins(cx).await?;
        cx.deadline().run("the logins to be stored", browser.write_logins(context.as_ref(), &mut logins)).await?;
        Ok(reply(String::new(), logins))
    }
}

async fn place_of_logins(cx: &Context) -> Result<(Arc<Browser>, Option<BrowserContextId>)> {
    let profile = cx.profile()?;
    if profile.settings()?.driver == Driver::Extension {
        return Err(Failure::unsupported(
            "the extension reaches only the tabs that are shared, not the browser's logins",
        )
        .advice("use a managed profile"));
    }
    profile.require_full_access("saving or loading logins")?;
    let browser = cx.browser().await?;
    let Some(session) = cx.session() else { return Ok((browser, None)) };
    let context = promptly(session.context_in(&browser)).await?;
    Ok((browser, context))
}

fn reply(text: String, Logins { cookies, origins, skipped }: Logins) -> Done<StateReply> {
    Done::with(StateReply { cookies: cookies.len(), origins: origins.len(), skipped, text })
}
