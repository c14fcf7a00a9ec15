//! Listing, opening, focusing, labelling and closing tabs.

use std::sync::Arc;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::dispatch::sharing;
use super::navigate::{Detour, NAVIGATION_TIME, check_destination, travel};
use super::observe::{Observed, Observer, Since};
use super::{Context, Done, Method, OnTab, Operation, OperationClass, promptly};
use crate::api::fields::{Timeout, required};
use crate::browser::{Browser, ListedTab, check_name, extension, not_found};
use crate::cdp::protocol::target::{self, TargetId};
use crate::error::{Error, Result};
use crate::page::tab::navigation::Destination;
use crate::page::{LoadState, Tab};
use crate::runtime::on_drop::OnDrop;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub target_id: TargetId,
    pub tab_id: String,
    pub suggested_target_id: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
    /// The session that opened it.
    #[serde(skip_serializing_if = "Option::is_none")]
    session: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    web_extension_tab_id: Option<u32>,
    pub title: String,
    pub url: String,
    r#type: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url_unavailable_reason: Option<&'static str>,
}

impl Entry {
    async fn new(named: ListedTab, title: &str) -> Self {
        let (url, tab_id) = (named.tab.url(), named.tab_id());
        let url_unavailable_reason = named.tab.check_url().await.err().map(|error| match error {
            Error::NavigationBlocked(_) => "navigation_blocked",
            _ => "navigation_check_failed",
        });
        Self {
            target_id: named.tab.target_id.clone(),
            suggested_target_id: named.label.clone().unwrap_or_else(|| tab_id.clone()),
            tab_id,
            label: named.label,
            session: named.owner.map(|owner| owner.name.clone()),
            web_extension_tab_id: extension::tab_number(&named.tab),
            title: if stands_in_for(&url, title) { String::new() } else { title.to_owned() },
            url: if url_unavailable_reason.is_none() { url } else { String::new() },
            r#type: "page",
            url_unavailable_reason,
        }
    }

    async fn of(browser: &Browser, tab: &Tab) -> Result<Self> {
        let info =
            promptly(browser.session().send(target::GetTargetInfo { target_id: Some(tab.target_id.clone()) })).await?;
        Ok(Self::new(browser.named(&tab.target_id)?, &info.target_info.title).await)
    }
}

/// The browser titles a page that has no title with its URL, which would show a denied one.
fn stands_in_for(url: &str, title: &str) -> bool {
    let host = url.split('/').nth(2).unwrap_or(url);
    let rest = title.split_once("://").map_or(title, |(_, rest)| rest).strip_prefix(host);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub async fn entries(browser: &Browser, tabs: Vec<ListedTab>) -> Result<Vec<Entry>> {
    let targets = promptly(browser.session().send(target::GetTargets::default())).await?.target_infos;
    let described = tabs.into_iter().map(|named| {
        let info = targets.iter().find(|info| info.target_id == named.tab.target_id);
        Entry::new(named, info.map_or("", |info| &info.title))
    });
    Ok(join_all(described).await)
}

#[derive(Default, Serialize, Deserialize)]
pub struct List {}

#[derive(Serialize)]
pub struct Listing {
    running: bool,
    tabs: Vec<Entry>,
    /// The `tabId` of the session's current tab.
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<String>,
    /// Why a browser that someone else runs could not be reached.
    #[serde(skip_serializing_if = "Option::is_none")]
    warning: Option<String>,
}

impl Operation for List {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/tabs";
    const NATURE: OperationClass = OperationClass::Enquiry;
    type Reply = Listing;

    async fn run(self, cx: &Context) -> Result<Listing> {
        let profile = cx.profile()?;
        match profile.reach().await {
            Ok(browser) => {
                let current = cx.session().and_then(|_| cx.current_tab(&browser)).map(|named| named.tab_id());
                let tabs = entries(&browser, cx.listed_tabs(&browser)).await?;
                Ok(Listing { running: true, tabs, current, warning: None })
            }
            Err(Error::Conflict(cause)) => {
                let settings = profile.settings()?;
                let is_only_stopped = settings.is_managed() || settings.grid.is_some();
                let warning = (!is_only_stopped).then_some(cause);
                Ok(Listing { running: false, tabs: Vec::new(), current: None, warning })
            }
            Err(error) => Err(error),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Open {
    pub url: String,
    pub label: Option<String>,
    /// By default the reply comes as soon as the page has begun to arrive.
    pub wait_until: Option<super::navigate::Stage>,
    #[serde(default)]
    pub timeout_ms: Timeout,
    /// Adds `changes`, a short view of the page, to the reply.
    #[serde(default)]
    pub observe: bool,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Opened {
    #[serde(flatten)]
    tab: Entry,
    resolved_profile: String,
    #[serde(flatten)]
    detour: Detour,
    #[serde(flatten)]
    observed: Observed,
}

impl Operation for Open {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/tabs/open";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = Opened;

    async fn run(self, cx: &Context) -> Result<Opened> {
        self.label.as_deref().map_or(Ok(()), |label| check_name("a label", label))?;
        let profile = cx.profile()?;
        check_destination(cx.service.profiles.policy_checker(), &self.url).await?;
        let browser = profile.start(None).await?;
        let tab = cx.new_tab(&browser).await?;
        // An open that fails or is cancelled leaves no tab behind.
        let unfinished = OnDrop::new(|| drop(browser.start_closing(&tab)));
        let observer = Observer::begin(&tab, self.observe.then_some(Since::Never)).await;
        let mut detour = Detour::default();
        if self.url != "about:blank" {
            let until = self.wait_until.map_or(LoadState::Committed, LoadState::from);
            let deadline = NAVIGATION_TIME.start(self.timeout_ms.0);
            match travel(&browser, &tab, Destination::Url(&self.url), until, deadline).await {
                Ok(taken) => detour = taken,
                // A page that is slow to load is open all the same.
                Err(Error::Timeout(_)) if tab.url() != "about:blank" => {}
                Err(error) => return Err(error),
            }
        }
        unfinished.defuse();
        cx.make_current(&browser, &tab);
        self.label.inspect(|label| browser.label(&tab, label));
        let observed = observer.finish(cx).await;
        Ok(Opened { tab: Entry::of(&browser, &tab).await?, resolved_profile: profile.name.clone(), detour, observed })
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Focus {
    pub target_id: String,
}

impl Operation for Focus {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/tabs/focus";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnTab;

    async fn run(self, cx: &Context) -> Result<OnTab> {
        let browser = cx.browser().await?;
        focus(cx, &browser, &cx.resolve(&browser, &self.target_id)?.tab).await
    }
}

async fn focus(cx: &Context, browser: &Browser, tab: &Arc<Tab>) -> Result<OnTab> {
    tab.check_url().await?;
    promptly(browser.session().send(target::ActivateTarget { target_id: tab.target_id.clone() })).await?;
    cx.make_current(browser, tab);
    Ok(OnTab::of(tab))
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Close {
    pub target_id: String,
    /// `raw` takes only a whole target id.
    pub target_id_mode: Option<String>,
}

impl Operation for Close {
    const METHOD: Method = Method::Delete;
    const PATH: &'static str = "/tabs/:targetId";
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = OnTab;

    async fn run(self, cx: &Context) -> Result<OnTab> {
        if self.target_id_mode.as_deref().is_some_and(|mode| mode != "raw") {
            return Err(Error::Invalid("targetIdMode must be raw, or be left out".into()));
        }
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
    cx.close_tab(browser, tab).await.map(|()| OnTab::of(tab))
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    #[default]
    List,
    New,
    Label,
    Select,
    Close,
}

#[derive(Default, Serialize, Deserialize)]
pub struct TabAction {
    pub action: Action,
    pub label: Option<String>,
    /// A position in the listing, from 0.
    pub index: Option<u32>,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum TabActionReply {
    Listed(Done<Listing>),
    Described { ok: bool, tab: Entry },
    Chosen(OnTab),
}

impl Operation for TabAction {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/tabs/action";
    const NATURE: OperationClass = OperationClass::Setting;
    type Reply = TabActionReply;

    async fn run(self, cx: &Context) -> Result<TabActionReply> {
        if self.index.is_some() && !matches!(self.action, Action::Select | Action::Close) {
            return Err(Error::Invalid("index goes only with the actions select and close".into()));
        }
        if self.label.is_some() && !matches!(self.action, Action::New | Action::Label) {
            return Err(Error::Invalid("label does not go with this action; to pick a tab, give targetId".into()));
        }
        Ok(match self.action {
            Action::List => TabActionReply::Listed(Done::with(List {}.run(cx).await?)),
            Action::New => {
                let blank = Open { url: "about:blank".into(), label: self.label, ..Default::default() };
                TabActionReply::Described { ok: true, tab: blank.run(cx).await?.tab }
            }
            Action::Label => {
                required(cx.handle.as_ref(), "targetId")?;
                let label = required(self.label, "label")?;
                check_name("a label", &label)?;
                let (browser, tab) = (cx.browser().await?, cx.tab_anywhere().await?);
                browser.label(&tab, &label);
                TabActionReply::Described { ok: true, tab: Entry::of(&browser, &tab).await? }
            }
            Action::Select => {
                required(self.index.map(drop).or(cx.handle.as_ref().map(drop)), "index")?;
                let browser = cx.profile()?.reach().await?;
                let named = required(chosen(cx, &browser, self.index)?, "index")?;
                TabActionReply::Chosen(focus(cx, &browser, &named.tab).await?)
            }
            Action::Close => {
                let browser = cx.profile()?.reach().await?;
                let named = chosen(cx, &browser, self.index)?.map_or_else(|| first_own(cx, &browser), Ok)?;
                if cx.handle.is_none() {
                    require_known(cx, &named)?;
                }
                TabActionReply::Chosen(close(cx, &browser, &named.tab).await?)
            }
        })
    }
}

/// The tab that the request gives by position, by handle, or by both.
fn chosen(cx: &Context, browser: &Browser, index: Option<u32>) -> Result<Option<ListedTab>> {
    let by_handle = cx.handle.as_ref().map(|handle| cx.resolve(browser, handle)).transpose()?;
    let Some(index) = index else { return Ok(by_handle) };
    let tabs = cx.listed_tabs(browser);
    let past_end = || Error::NotFound(format!("there is no tab at that position; {} are open", tabs.len()));
    let named = tabs.get(index as usize).ok_or_else(past_end)?;
    if by_handle.is_some_and(|other| !Arc::ptr_eq(&other.tab, &named.tab)) {
        return Err(Error::Invalid("index and targetId mean different tabs; give one of them".into()));
    }
    Ok(Some(named.clone()))
}

/// Without a session, a tab that no session owns is the caller's own.
fn first_own(cx: &Context, browser: &Browser) -> Result<ListedTab> {
    let is_own = |named: &ListedTab| named.owner.as_ref().map_or(cx.session().is_none(), |owner| cx.is_in(owner));
    let none = || Error::NotFound("you have no tab of your own to close; `tabhand tabs` lists the open ones".into());
    cx.listed_tabs(browser).into_iter().find(is_own).ok_or_else(none)
}

/// Positions shift as others open and close tabs, so a session closes by position only a tab that it knows.
fn require_known(cx: &Context, named: &ListedTab) -> Result<()> {
    let is_strange = cx.session().is_some_and(|session| !session.has_used(&named.tab.target_id.0));
    if is_strange && named.owner.is_none() && !sharing::is_blank(named) {
        let id = named.tab_id();
        return Err(Error::Conflict(format!(
            "this session has not used tab {id}, which is at that position; `tabhand close {id}` closes it all the same"
        )));
    }
    Ok(())
}
