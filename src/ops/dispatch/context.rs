//! Which profile, session and tab a request is about.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::feed::ActiveCall;
use super::sharing;
use crate::api::fields;
use crate::browser::{AgentSession, Browser, ListedTab, Profile};
use crate::config::Config;
use crate::error::{Error, Result};
use crate::ops::sessions::SessionUse;
use crate::ops::{Fields, OperationClass, Service};
use crate::page::network::sites::Setter;
use crate::page::{Drawing, Tab};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;

const BROWSER_TIME: Duration = Duration::from_secs(20);
const BROWSER_AWAITED: &str = "the browser to respond; `tabhand stop` ends one that is frozen";

pub struct Context {
    pub service: Arc<Service>,
    config: Arc<Config>,
    profile_name: Option<String>,
    visit: Option<SessionUse>,
    /// The request's `targetId`: any handle of a tab.
    pub handle: Option<String>,
    pub call: ActiveCall,
    drawing: Mutex<Option<Drawing>>,
}

impl Context {
    pub fn new(
        service: Arc<Service>,
        config: Arc<Config>,
        visit: Option<SessionUse>,
        call: ActiveCall,
        fields: &Fields,
    ) -> Self {
        let text = |name| fields.get(name).and_then(fields::trimmed);
        let (profile_name, handle) = (text("profile"), text("targetId"));
        Self { service, config, profile_name, visit, call, handle, drawing: Mutex::default() }
    }

    /// The config as it was when the request came.
    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn profile(&self) -> Result<Arc<Profile>> {
        self.service.profiles.get(self.profile_name.as_deref())
    }

    pub fn session(&self) -> Option<&Arc<AgentSession>> {
        self.visit.as_ref().map(|visit| &visit.session)
    }

    /// Tells an isolated session, once, that it has lost its cookies: in `sessionNotice`, or after a failure's text.
    pub fn with_notice(&self, mut reply: Result<String>) -> Result<String> {
        match &mut reply {
            Ok(json) if json.ends_with('}') => {
                if let Some(notice) = self.take_notice() {
                    json.pop();
                    let comma = if json == "{" { "" } else { "," };
                    json.push_str(&format!("{comma}\"sessionNotice\":{}}}", serde_json::Value::from(notice)));
                }
            }
            Err(Error::NotFound(text) | Error::Conflict(text) | Error::ActFailed(text) | Error::Timeout(text)) => {
                text.extend(self.take_notice().map(|notice| format!(" ({notice})")));
            }
            _ => {}
        }
        reply
    }

    fn take_notice(&self) -> Option<String> {
        let session = self.session()?;
        let (name, why) = (&session.name, session.take_loss()?);
        Some(format!(
            "the earlier tabs and cookies of session \"{name}\" have gone, because {why}; it is still isolated, and signed out"
        ))
    }

    /// Whether the request may know what the tab of this target id shows or showed.
    pub fn sees_tab(&self, target: &str) -> bool {
        let Some(session) = self.session().filter(|session| session.isolated) else { return true };
        let browser = self.profile().ok().and_then(|profile| profile.running());
        session.has_used(target) || browser.is_some_and(|browser| self.resolve(&browser, target).is_ok())
    }

    /// Refuses `what`, which ends the profile's browser, to a session that does not have that browser to itself.
    pub fn require_sole_use(&self, profile: &Profile, what: &str) -> Result<()> {
        self.session().map_or(Ok(()), |session| sharing::require_sole_use(&self.service, profile, &session.name, what))
    }

    /// For a setting that many tabs share. That of a session in the profile's cookies ends with the session.
    pub async fn setter(&self, browser: &Arc<Browser>) -> Result<Setter> {
        let Some(session) = self.session().filter(|session| !session.isolated) else { return Ok(Setter(None)) };
        promptly(session.arrive_in(browser)).await.map(|()| Setter(Some(session.name.clone())))
    }

    /// Starts the browser if need be, unless the request names a tab, which a new browser could not have.
    pub async fn browser(&self) -> Result<Arc<Browser>> {
        let profile = self.profile()?;
        if self.handle.is_some() { profile.reach().await } else { profile.start(None).await }
    }

    /// The request's tab, which the policy allows to be read and driven where it is.
    pub async fn tab(&self) -> Result<Arc<Tab>> {
        let tab = self.tab_anywhere().await?;
        tab.check_url().await?;
        Box::pin(tab.revive()).await?;
        Ok(tab)
    }

    /// The request's tab, whatever its URL: for leaving or closing it, and for settings.
    pub async fn tab_anywhere(&self) -> Result<Arc<Tab>> {
        let browser = self.browser().await?;
        match self.find_tab(&browser)? {
            Some(named) => self.take_found(&browser, named),
            None => {
                let tab = self.new_tab(&browser).await?;
                self.make_current(&browser, &tab);
                self.take(&browser, tab)
            }
        }
    }

    /// As `tab_anywhere`, but it starts no browser and opens no tab.
    pub async fn open_tab(&self) -> Result<Arc<Tab>> {
        let browser = self.profile()?.reach().await?;
        let none = || Error::NotFound("there is no current tab; `tabhand tabs` lists the open ones".into());
        self.take_found(&browser, self.find_tab(&browser)?.ok_or_else(none)?)
    }

    /// A ref of a tab that has gone would mean another element in the tab that stands in for it. So that one becomes
    /// current only once the caller has been told, or has named it or taken a snapshot of it.
    fn take_found(&self, browser: &Browser, named: ListedTab) -> Result<Arc<Tab>> {
        let stands_in = self.handle.is_none() && self.has_lost_current_tab(browser);
        if stands_in && self.call.nature() == OperationClass::Acting {
            self.make_current(browser, &named.tab);
            return Err(Error::Conflict(format!(
                "the current tab has closed, so nothing was done; {} is the current tab now, so take a new snapshot",
                named.tab_id()
            )));
        }
        named.owner.iter().filter(|owner| !self.is_in(owner)).for_each(|owner| owner.note_lent());
        let is_own = named.owner.as_ref().is_some_and(|owner| self.is_in(owner));
        let tab = self.take(browser, named.tab)?;
        if let Some(session) = self.session().filter(|_| is_own || self.call.nature().changes_tab()) {
            tab.join(&session.name);
        }
        if !stands_in {
            self.make_current(browser, &tab);
        }
        Ok(tab)
    }

    fn take(&self, browser: &Browser, tab: Arc<Tab>) -> Result<Arc<Tab>> {
        self.call.aim_at(&tab)?;
        tab.claim();
        tab.follow_policy();
        self.keep_drawing(browser, &tab);
        Ok(tab)
    }

    fn keep_drawing(&self, browser: &Browser, tab: &Arc<Tab>) {
        if browser.may_hide_tabs() {
            *self.drawing.locked() = Some(tab.keep_drawing());
        }
    }

    fn has_lost_current_tab(&self, browser: &Browser) -> bool {
        self.session().map_or_else(|| browser.has_lost_current_tab(), |session| session.has_lost_current_tab(browser))
    }

    pub fn find_tab(&self, browser: &Browser) -> Result<Option<ListedTab>> {
        match &self.handle {
            Some(handle) => self.resolve(browser, handle).map(Some),
            None => Ok(self.current_tab(browser)),
        }
    }

    pub fn current_tab(&self, browser: &Browser) -> Option<ListedTab> {
        self.session().map_or_else(|| browser.current_tab(), |session| session.current_tab(browser))
    }

    /// Finds a tab by id, label or id prefix, among those that the request may see.
    pub fn resolve(&self, browser: &Browser, handle: &str) -> Result<ListedTab> {
        browser.resolve(handle, self.session().map(Arc::as_ref))
    }

    pub fn listed_tabs(&self, browser: &Browser) -> Vec<ListedTab> {
        let mut tabs = browser.listed_tabs();
        tabs.retain(|named| self.session().is_none_or(|session| session.sees(named)));
        tabs
    }

    pub async fn new_tab(&self, browser: &Arc<Browser>) -> Result<Arc<Tab>> {
        let tab = match self.session() {
            Some(session) => promptly(session.new_tab(browser)).await,
            None => promptly(browser.new_tab_for(None, None)).await,
        }?;
        self.keep_drawing(browser, &tab);
        Ok(tab)
    }

    pub fn is_in(&self, session: &AgentSession) -> bool {
        self.session().is_some_and(|own| own.name == session.name)
    }

    pub async fn close_tab(&self, browser: &Browser, tab: &Tab) -> Result<()> {
        browser.named(&tab.target_id).map_or(Ok(()), |named| self.check_closing(&named))?;
        self.session().inspect(|session| session.forget(tab));
        promptly(browser.close_tab(tab)).await
    }

    /// Another session's tab is closed only by a call that has no session, and that gives its very id. A position, a
    /// label, a prefix and being current may all have come to mean it by chance.
    fn check_closing(&self, named: &ListedTab) -> Result<()> {
        let Some(owner) = named.owner.as_ref().filter(|owner| !self.is_in(owner)) else { return Ok(()) };
        let (id, name) = (named.tab_id(), &owner.name);
        let remedy = match (self.session(), &self.handle) {
            (None, Some(handle)) if *handle == id || *handle == named.tab.target_id.0 => return Ok(()),
            (None, _) => format!("`tabhand close {id}` closes it all the same"),
            (Some(_), _) => "close one of your own".to_owned(),
        };
        Err(Error::Conflict(format!("tab {id} belongs to session \"{name}\", so it was not closed; {remedy}")))
    }

    pub fn make_current(&self, browser: &Browser, tab: &Arc<Tab>) {
        self.call.note(tab);
        match self.session() {
            Some(session) => session.make_current(tab),
            None => browser.make_current(tab),
        }
    }
}

/// The deadline of work that only the browser's own process does.
pub async fn promptly<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    Deadline::after(BROWSER_TIME).run(BROWSER_AWAITED, work).await
}
