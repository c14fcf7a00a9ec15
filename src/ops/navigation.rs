//! Taking a tab to a URL, back, forward or to the same page again.

use std::sync::Arc;

use super::dialogs::blocked;
use super::history::Before;
use super::observe::{Observer, Since};
use super::site_secrets::apply_to_sharing_tabs;
use super::{Context, Handler, certificates, on_page, promptly};
use crate::api::{Back, Effects, Failure, FailureKind, Forward, Navigate, OnPage, Reload, Result, Stage};
use crate::browser::{AgentSession, Browser};
use crate::history::Deed;
use crate::host::policy_checker::{PolicyChecker, is_file_url};
use crate::mask::{self, MASK};
use crate::page::tab::navigation::{Arrival, Destination};
use crate::page::{Aim, LoadState, Tab};
use crate::runtime::deadline::Deadline;

impl From<Stage> for LoadState {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Commit => Self::Committed,
            Stage::DomContentLoaded => Self::DomContentLoaded,
            Stage::Load => Self::Loaded,
        }
    }
}

impl Handler for Navigate {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?;
        prepare_for(cx, &self.url).await?;
        go(cx, Destination::Url(&self.url), self.wait_until).await
    }
}

/// Checks an address that the caller gave, before a browser or a tab is chosen for it.
pub(super) async fn prepare_for(cx: &Context, url: &str) -> Result<()> {
    if is_file_url(url) {
        return cx.policy_checker().check_file(url, &cx.scope.folders);
    }
    check_destination(&cx.policy_checker(), url).await?;
    Box::pin(certificates::renew(cx, url)).await
}

pub(super) async fn prepare_tab_for(cx: &Context, browser: &Arc<Browser>, tab: &Tab, url: &str) -> Result<()> {
    if !is_file_url(url) {
        return Ok(());
    }
    // The tab may be that of a session with other bounds.
    tab.environment.policy_checker.check_file(url, &cx.scope.folders)?;
    promptly(browser.let_open_files(tab, &cx.scope.folders)).await
}

/// A caller may pass back a masked `url` from a reply. That would load the wrong page, so it is refused.
pub(super) async fn check_destination(policy_checker: &PolicyChecker, url: &str) -> Result<()> {
    if mask::is_masked_url(url) {
        return Err(Failure::invalid(format!("{MASK} in this address stands for a secret that was masked")).advice("use `reload` or `back`, or evaluate `location.href` for a tab's exact address. If the word itself is meant, write its R as %52"));
    }
    policy_checker.check(url).await
}

impl Handler for Back {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        go(cx, Destination::History(-1), self.wait_until).await
    }
}

impl Handler for Forward {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        go(cx, Destination::History(1), self.wait_until).await
    }
}

impl Handler for Reload {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        go(cx, if self.resend { Destination::Resend } else { Destination::Reload }, self.wait_until).await
    }
}

async fn go(cx: &Context, destination: Destination<'_>, wait_until: Option<Stage>) -> Result<OnPage<Effects>> {
    let stays = matches!(destination, Destination::Reload | Destination::Resend);
    let tab = if stays { cx.tab().await? } else { cx.tab_anywhere().await? };
    let deadline = cx.deadline();
    let _lock = tab.lock_for_navigation(deadline).await?;
    let _armed_action = tab.begin_armed_action(Aim::Known);
    let until = wait_until.map_or(LoadState::Loaded, LoadState::from);
    let observer = Observer::begin(cx, &tab, Some(Since::Never)).await;
    let browser = cx.browser().await?;
    if stays {
        browser.freshen_if_wanted(&tab).await?;
    }
    if let Destination::Url(url) = destination {
        prepare_tab_for(cx, &browser, &tab, url).await?;
    }
    let before = Before::of(&tab);
    let deed = match destination {
        Destination::Url(url) => Deed::Navigate(url),
        Destination::History(..0) => Deed::Back,
        Destination::History(_) => Deed::Forward,
        Destination::Reload => Deed::Reload { resend: false },
        Destination::Resend => Deed::Reload { resend: true },
    };
    let effects = travel_for(cx.session().map(Arc::as_ref), &browser, &tab, destination, until, deadline).await;
    let effects = effects.map_err(|failure| certificates::explain(cx, failure))?;
    cx.record_input(&tab, before, deed);
    on_page(&tab, observer.finish(cx, effects).await).await
}

/// For a tab that was just opened. Its owner is the caller.
pub(super) async fn travel(
    browser: &Browser,
    tab: &Arc<Tab>,
    destination: Destination<'_>,
    until: LoadState,
    deadline: Deadline,
) -> Result<Effects> {
    let owner = browser.listed_tab(&tab.target_id).ok().and_then(|listed| listed.owner);
    travel_for(owner.as_deref(), browser, tab, destination, until, deadline).await
}

async fn travel_for(
    session: Option<&AgentSession>,
    browser: &Browser,
    tab: &Arc<Tab>,
    destination: Destination<'_>,
    until: LoadState,
    deadline: Deadline,
) -> Result<Effects> {
    if let Destination::Url(url) = destination
        && tab.assign_waiting_secrets(url, session.map(|session| session.name.as_str()))
    {
        apply_to_sharing_tabs(browser, tab).await;
    }
    let (watch, mut effects) = (tab.watch(), Effects::default());
    match tab.go(destination, until, deadline).await {
        Ok(Arrival::Page) => {}
        Ok(Arrival::Download) if browser.has_downloads() => {
            effects.download = Some(watch.first_download(deadline).await?.into())
        }
        Ok(Arrival::Download) => {
            effects.note = Some("that address is a file, which the browser saves where it always does".into());
        }
        Err(Failure { kind: FailureKind::DialogOpen, .. }) => {
            // If the dialog is the new page's, the navigation must not be repeated.
            effects = blocked(tab, watch.navigated().then_some(true))
        }
        Err(failure) if failure.is_of_held_form() => effects.note = Some(failure.to_string()),
        Err(error) => return Err(error),
    }
    Ok(effects)
}
