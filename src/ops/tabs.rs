//! Listing, opening, focusing, labelling and closing tabs.

use std::sync::Arc;

use super::dispatch::sharing;
use super::history::Before;
use super::navigation::{prepare_for, prepare_tab_for, travel};
use super::observe::{Observer, Since};
use super::{Context, Handler, certificates, on_tab, promptly};
use crate::api::fields::required;
use crate::api::{
    CloseTab, Done, Effects, Failure, FailureData, FailureKind, FocusTab, ListTabs, ListTabsReply, Nothing, OnTab,
    OpenTab, OpenTabReply, Result, Step, TabAction, TabActionReply, TabInfo, TabVerb,
};
use crate::browser::{Browser, ListedTab, check_name, extension, not_found};
use crate::cdp::protocol::target;
use crate::history::Deed;
use crate::page::tab::navigation::Destination;
use crate::page::{LoadState, Tab};
use crate::runtime::join::join_all;
use crate::runtime::on_drop::OnDrop;

async fn describe(listed: ListedTab, title: &str) -> TabInfo {
    let (url, tab_id) = (listed.tab.url(), listed.tab_id());
    let url_unavailable_reason = listed.tab.check_url().await.err().map(|error| match error {
        Failure { kind: FailureKind::NavigationBlocked, .. } => "navigation_blocked",
        _ => "navigation_check_failed",
    });
    TabInfo {
        target_id: listed.tab.target_id.0.clone(),
        suggested_target_id: listed.label.clone().unwrap_or_else(|| tab_id.clone()),
        tab_id,
        label: listed.label,
        session: listed.owner.map(|owner| owner.name.clone()),
        web_extension_tab_id: extension::tab_number(&listed.tab),
        title: if is_url_as_title(&url, title) { String::new() } else { title.to_owned() },
        url: if url_unavailable_reason.is_none() { url } else { String::new() },
        r#type: "page".to_owned(),
        url_unavailable_reason: url_unavailable_reason.map(str::to_owned),
    }
}

async fn look_up(browser: &Browser, tab: &Tab) -> Result<TabInfo> {
    let info =
        promptly(browser.session().send(target::GetTargetInfo { target_id: Some(tab.target_id.clone()) })).await?;
    Ok(describe(browser.listed_tab(&tab.target_id)?, &info.target_info.title).await)
}

/// The browser uses the URL as the title of a page that has none. Showing that could reveal a denied URL.
fn is_url_as_title(url: &str, title: &str) -> bool {
    let host = url.split('/').nth(2).unwrap_or(url);
    let rest = title.split_once("://").map_or(title, |(_, rest)| rest).strip_prefix(host);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub async fn entries(browser: &Browser, tabs: Vec<ListedTab>) -> Result<Vec<TabInfo>> {
    let targets = promptly(browser.session().send(target::GetTargets::default())).await?.target_infos;
    let described = tabs.into_iter().map(|listed| {
        let info = targets.iter().find(|info| info.target_id == listed.tab.target_id);
        describe(listed, info.map_or("", |info| &info.title))
    });
    Ok(join_all(described).await)
}

impl Handler for ListTabs {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let profile = cx.profile()?;
        match profile.connect_only().await {
            Ok(browser) => {
                let current = cx.session().and_then(|_| cx.current_tab(&browser)).map(|listed| listed.tab_id());
                let listed = cx.listed_tabs(&browser);
                let mut tabs = entries(&browser, listed.clone()).await?;
                for (info, _) in tabs.iter_mut().zip(listed).filter(|(_, it)| cx.check_folders_of(&it.tab).is_err()) {
                    (info.title, info.url) = Default::default();
                    info.url_unavailable_reason = Some("navigation_blocked".into());
                }
                Ok(ListTabsReply { running: true, tabs, current, ..ListTabsReply::default() })
            }
            Err(failure) if failure.kind == FailureKind::Conflict => {
                let settings = profile.settings()?;
                let is_only_stopped = settings.is_managed() || settings.grid.is_some();
                let failure = (!is_only_stopped).then(|| FailureData::from(&failure));
                let warning = failure.as_ref().map(|it| it.explanation.worded(Step::in_http_words));
                Ok(ListTabsReply { warning, failure, ..ListTabsReply::default() })
            }
            Err(error) => Err(error),
        }
    }
}

impl Handler for OpenTab {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        self.label.as_deref().map_or(Ok(()), |label| check_name("a label", label))?;
        let profile = cx.profile()?;
        prepare_for(cx, &self.url).await?;
        let browser = profile.start(None).await?;
        let tab = cx.new_tab(&browser).await?;
        // An open that fails or is cancelled leaves no tab behind.
        let unfinished = OnDrop::new(|| drop(browser.start_closing(&tab)));
        prepare_tab_for(cx, &browser, &tab, &self.url).await?;
        let observer = Observer::begin(cx, &tab, Some(Since::Never)).await;
        let (mut effects, before) = (Effects::default(), Before::of(&tab));
        if self.url != "about:blank" {
            let until = self.wait_until.map_or(LoadState::Committed, LoadState::from);
            let deadline = cx.deadline();
            match travel(&browser, &tab, Destination::Url(&self.url), until, deadline).await {
                Ok(arrival) => effects = arrival,
                // A page that is slow to load still counts as opened.
                Err(Failure { kind: FailureKind::Timeout, .. }) if tab.url() != "about:blank" => {}
                Err(error) => return Err(certificates::explain(cx, error)),
            }
        }
        unfinished.defuse();
        cx.make_current(&browser, &tab);
        cx.record_input(&tab, before, Deed::Open(&self.url));
        self.label.inspect(|label| browser.label(&tab, label));
        let effects = observer.finish(cx, effects).await;
        Ok(OpenTabReply { tab: look_up(&browser, &tab).await?, resolved_profile: profile.name.clone(), effects })
    }
}

impl Handler for FocusTab {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let browser = cx.browser().await?;
        focus(cx, &browser, &cx.resolve(&browser, &self.target_id)?.tab).await
    }
}

async fn focus(cx: &Context, browser: &Browser, tab: &Arc<Tab>) -> Result<OnTab> {
    cx.check_folders_of(tab)?;
    tab.check_url().await?;
    promptly(browser.session().send(target::ActivateTarget { target_id: tab.target_id.clone() })).await?;
    cx.make_current(browser, tab);
    Ok(on_tab(tab, Nothing {}))
}

impl Handler for CloseTab {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let browser = cx.browser().await?;
        let tab = cx.resolve(&browser, &self.target_id)?.tab;
        if self.target_id_mode.is_some() && tab.target_id.0 != self.target_id {
            return Err(not_found(&self.target_id));
        }
        close(cx, &browser, &tab).await
    }
}

async fn close(cx: &Context, browser: &Browser, tab: &Arc<Tab>) -> Result<OnTab> {
    cx.call.aim_at(tab)?;
    cx.close_tab(browser, tab).await.map(|()| on_tab(tab, Nothing {}))
}

impl Handler for TabAction {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let described = |tab| TabActionReply { tab: Some(tab), ..TabActionReply::default() };
        let chose = |tab: OnTab| TabActionReply { target_id: Some(tab.target_id), ..TabActionReply::default() };
        Ok(Done::with(match self.action {
            TabVerb::List => TabActionReply { listing: Some(ListTabs {}.run(cx).await?), ..TabActionReply::default() },
            TabVerb::New => {
                let blank = OpenTab { url: "about:blank".into(), label: self.label, ..Default::default() };
                described(blank.run(cx).await?.tab)
            }
            TabVerb::Label => {
                required(cx.scope.tab.as_ref(), "targetId")?;
                let label = required(self.label, "label")?;
                check_name("a label", &label)?;
                let (browser, tab) = (cx.browser().await?, cx.tab_anywhere().await?);
                browser.label(&tab, &label);
                described(look_up(&browser, &tab).await?)
            }
            TabVerb::Select => {
                required(self.index.map(drop).or(cx.scope.tab.as_ref().map(drop)), "index")?;
                let browser = cx.profile()?.connect_only().await?;
                let listed = required(chosen(cx, &browser, self.index)?, "index")?;
                chose(focus(cx, &browser, &listed.tab).await?)
            }
            TabVerb::Close => {
                let browser = cx.profile()?.connect_only().await?;
                let listed = chosen(cx, &browser, self.index)?.map_or_else(|| first_own(cx, &browser), Ok)?;
                if cx.scope.tab.is_none() {
                    require_known(cx, &listed)?;
                }
                chose(close(cx, &browser, &listed.tab).await?)
            }
        }))
    }
}

/// The tab that the request gives by position, by handle, or by both.
fn chosen(cx: &Context, browser: &Browser, index: Option<u32>) -> Result<Option<ListedTab>> {
    let by_handle = cx.scope.tab.as_ref().map(|handle| cx.resolve(browser, handle)).transpose()?;
    let Some(index) = index else { return Ok(by_handle) };
    let tabs = cx.listed_tabs(browser);
    let past_end = || Failure::not_found(format!("there is no tab at that position; {} are open", tabs.len()));
    let listed = tabs.get(index as usize).ok_or_else(past_end)?;
    if by_handle.is_some_and(|other| !Arc::ptr_eq(&other.tab, &listed.tab)) {
        return Err(Failure::invalid("index and targetId mean different tabs").advice("give one of them"));
    }
    Ok(Some(listed.clone()))
}

/// Without a session, a tab that no session owns is the caller's own.
fn first_own(cx: &Context, browser: &Browser) -> Result<ListedTab> {
    let is_own = |listed: &ListedTab| listed.owner.as_ref().map_or(cx.session().is_none(), |owner| cx.is_in(owner));
    let none =
        || Failure::not_found("you have no tab of your own to close").suggest(Step::ListTabs, "lists the open ones");
    cx.listed_tabs(browser).into_iter().find(is_own).ok_or_else(none)
}

/// Positions shift as others open and close tabs, so a session closes by position only a tab that it knows.
fn require_known(cx: &Context, listed: &ListedTab) -> Result<()> {
    let is_strange = cx.session().is_some_and(|session| !session.has_used(&listed.tab.target_id.0));
    if is_strange && listed.owner.is_none() && !sharing::is_blank(listed) {
        let id = listed.tab_id();
        return Err(Failure::conflict(format!("this session has not used tab {id}, which is at that position"))
            .suggest(Step::CloseTab(id), "closes it all the same"));
    }
    Ok(())
}
