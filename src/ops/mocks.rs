//! Adding, listing and removing a session's routes.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join;

use super::{Context, Handler, promptly};
use crate::api::{AddRoute, Done, Failure, ListRoutes, RemoveRoutes, Result, RoutesReply};
use crate::history::Deed;
use crate::page::network::mocks::Mocks;
use crate::page::network::sites::Setter;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::sync::Locked;

/// A busy page still applies a change before any later call.
const TIME_TO_APPLY: Duration = Duration::from_secs(2);

type Change<'a> = &'a (dyn Fn(&mut Mocks, &Setter) -> Result<()> + Sync);

impl Handler for AddRoute {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("a route")?;
        // The session's routes hold in a tab once it has joined that.
        if cx.find_tab(&*cx.browser().await?)?.is_some() {
            cx.tab_anywhere().await?;
        }
        with_routes(cx, Some(&|mocks, setter| mocks.add(setter, self.clone())))
            .await
            .inspect(|_| cx.record_without_tab(Deed::Route(&self)))
    }
}

impl Handler for ListRoutes {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if cx.profile()?.is_in_use() { with_routes(cx, None).await } else { Ok(Done::with(RoutesReply::default())) }
    }
}

impl Handler for RemoveRoutes {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let remove = |mocks: &mut Mocks, setter: &Setter| match (mocks.remove(setter, self.url.as_deref()), &self.url) {
            (0, Some(url)) => {
                Err(Failure::not_found(format!("there is no route {url:.200}")).advice("routes lists them"))
            }
            _ => Ok(()),
        };
        let left = match cx.profile()?.is_in_use() {
            true => with_routes(cx, Some(&remove)).await,
            false => remove(&mut Mocks::default(), &Setter(None)).map(|()| Done::with(RoutesReply::default())),
        };
        left.inspect(|_| cx.record_without_tab(Deed::Unroute(self.url.as_deref())))
    }
}

/// Makes the change, waits until the tabs have it, and lists the caller's routes.
async fn with_routes(cx: &Context, change: Option<Change<'_>>) -> Result<Done<RoutesReply>> {
    let browser = cx.browser().await?;
    let (environment, setter) = (promptly(browser.environment_of(cx.session())).await?, cx.setter(&browser).await?);
    if let Some(change) = change {
        change(&mut environment.emulation.locked().mocks, &setter)?;
        let mut tabs = browser.tabs();
        tabs.retain(|tab| Arc::ptr_eq(&tab.environment, &environment) && setter.holds_for(&tab.sessions()));
        tabs.iter().for_each(|tab| tab.follow_settings());
        tabs.retain(|tab| tab.read(|state| state.claimed));
        let applied = join_all(tabs.iter().map(|tab| tab.unless_interrupted(tab.routes_applied())));
        Deadline::after(TIME_TO_APPLY).within(join(applied, browser.follow_routes())).await;
    }
    let routes = environment.emulation.locked().mocks.listed(&setter);
    Ok(Done::with(RoutesReply { routes }))
}
