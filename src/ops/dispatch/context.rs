//! Which profile, session and tab a request is about.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::feed::ActiveCall;
use super::sessions::SessionUse;
use super::sharing;
use crate::api::{Failure, FailureKind, OperationClass, Remedy, Result, Scope, Spec, Step};
use crate::browser::bounds::SessionBounds;
use crate::browser::{AgentSession, Browser, ListedTab, Profile};
use crate::config::Config;
use crate::history::Deed;
use crate::host::policy_checker::PolicyChecker;
use crate::host::safe_paths::{AllowedFolders, Destination, SavedKind, Upload};
use crate::ops::Service;
use crate::ops::history::Histories;
use crate::ops::targets::Aimed;
use crate::page::network::sites::Setter;
use crate::page::{Drawing, Tab};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;

const BROWSER_TIME: Duration = Duration::from_secs(20);

pub struct Context {
    pub service: Arc<Service>,
    config: Arc<Config>,
    pub scope: Scope,
    spec: &'static Spec,
    session_use: Option<SessionUse>,
    pub call: ActiveCall,
    drawing: Mutex<Option<Drawing>>,
    /// The elements of the step that is under way.
    pub(in crate::ops) aimed: Mutex<Vec<Aimed>>,
}

impl Context {
    pub fn new(
        service: Arc<Service>,
        config: Arc<Config>,
        scope: Scope,
        spec: &'static Spec,
        session_use: Option<SessionUse>,
        call: ActiveCall,
    ) -> Self {
        Self { service, config, scope, spec, session_use, call, drawing: Mutex::default(), aimed: Mutex::default() }
    }

    /// The call's `timeoutMs` within the operation's range, or else the operation's default.
    pub fn time_limit(&self) -> Duration {
        self.spec.timeout_range().limit(self.scope.timeout_ms)
    }

    /// Starts the operation's time.
    pub fn deadline(&self) -> Deadline {
        Deadline::after(self.time_limit())
    }

    /// The config as it was when the request came.
    pub fn config(&self) -> &Config {
        &self.config
    }

    pub fn profile(&self) -> Result<Arc<Profile>> {
        self.service.profiles.get(self.scope.profile.as_deref())
    }

    pub fn bounds(&self) -> Option<&Arc<SessionBounds>> {
        self.session()?.bounds.as_ref()
    }

    pub fn policy_checker(&self) -> PolicyChecker {
        let of_profiles = self.service.profiles.policy_checker();
        self.session().map_or_else(|| of_profiles.clone(), |session| session.policy_checker(of_profiles))
    }

    /// The folders, besides our own, in which this caller may name a file.
    pub fn folders(&self) -> AllowedFolders {
        self.policy_checker().folders(&self.scope.folders)
    }

    /// Fails if the tab has opened files of a folder that only another caller has. Its logs and history keep them.
    pub fn check_folders_of(&self, tab: &Tab) -> Result<()> {
        if tab.brought_folders().iter().all(|folder| self.folders().includes(folder)) {
            return Ok(());
        }
        Err(Failure::new(FailureKind::Forbidden, "this tab has opened a folder that only another caller was allowed")
            .suggest(Step::OpenTab, "gives you a tab of your own"))
    }

    /// Checks the path at which the caller wants a picture, a PDF or a video, and creates its folders.
    pub fn picture_destination(&self, requested: &str, kind: SavedKind) -> Result<Destination> {
        Destination::for_picture(&self.folders(), requested, kind)
    }

    /// Opens an earlier picture that the caller names.
    pub fn open_allowed(&self, requested: &str) -> Result<Upload> {
        Upload::open_picture(&self.folders(), requested)
    }

    pub fn session(&self) -> Option<&Arc<AgentSession>> {
        self.session_use.as_ref().map(|it| &it.session)
    }

    /// The session's, or else those that callers without a session share.
    pub(in crate::ops) fn histories(&self) -> &Histories {
        self.session_use.as_ref().map_or(&self.service.histories, |it| &it.histories)
    }

    /// Tells a session, once, that it has lost its cookies, and what it has run into at its bounds.
    pub fn take_notice(&self) -> Option<String> {
        let session = self.session()?;
        let state = match self.bounds() {
            Some(bounds) if bounds.confinement.has_logins => "bounded, with a new copy of the profile's logins",
            Some(_) => "bounded, and signed out",
            None => "isolated, and signed out",
        };
        let loss = session.take_cookie_loss().map(|why| {
            format!(
                "the earlier tabs and cookies of session \"{}\" have gone, because {why}; it is still {state}",
                session.name
            )
        });
        let news = self.bounds().map(|bounds| bounds.take_news()).unwrap_or_default();
        loss.into_iter().chain(news).reduce(|all, next| format!("{all}; {next}"))
    }

    /// Waits until the writes that the call began have been judged, so that its own reply tells of them.
    pub async fn writes_judged(&self) {
        let is_judged = self.bounds().is_some_and(|bounds| bounds.rules().writes.is_some());
        let browser = is_judged.then(|| self.profile().ok()?.running()).flatten();
        if let Some(listed) = browser.and_then(|browser| self.current_tab(&browser)) {
            listed.tab.writes_judged().await;
        }
    }

    /// Whether the caller may see what this tab shows or showed. An isolated session sees only its own tabs.
    pub fn sees_tab(&self, target: &str) -> bool {
        let browser = self.profile().ok().and_then(|profile| profile.running());
        let tabs = browser.as_ref().map(|browser| browser.tabs()).unwrap_or_default();
        if tabs.iter().any(|tab| tab.target_id.0 == target && self.check_folders_of(tab).is_err()) {
            return false;
        }
        let Some(session) = self.session().filter(|session| session.isolated) else { return true };
        session.has_used(target) || browser.is_some_and(|browser| self.resolve(&browser, target).is_ok())
    }

    /// For `what`, which ends the browser. It is refused to a session while others use that browser.
    pub fn require_sole_use(&self, profile: &Profile, what: &str) -> Result<()> {
        self.session().map_or(Ok(()), |session| sharing::require_sole_use(&self.service, profile, &session.name, what))
    }

    /// Who owns a setting that many tabs share. If a session that is not isolated sets one, it ends with that session.
    pub async fn setter(&self, browser: &Arc<Browser>) -> Result<Setter> {
        let Some(session) = self.session().filter(|session| !session.isolated) else { return Ok(Setter(None)) };
        promptly(session.register_browser(browser)).await.map(|()| Setter(Some(session.name.clone())))
    }

    /// Starts the browser if need be, unless the request names a tab, which a new browser could not have.
    pub async fn browser(&self) -> Result<Arc<Browser>> {
        let profile = self.profile()?;
        let browser = if self.scope.tab.is_some() { profile.connect_only().await } else { profile.start(None).await }?;
        self.call.note_agent(&browser, self.session());
        Ok(browser)
    }

    /// The request's tab. Fails if the policy denies its address.
    pub async fn tab(&self) -> Result<Arc<Tab>> {
        let tab = self.tab_anywhere().await?;
        tab.check_url().await?;
        Box::pin(tab.revive()).await?;
        tab.find_secrets_unless_busy().await;
        Ok(tab)
    }

    /// The request's tab, whatever its URL: for leaving or closing it, and for settings.
    pub async fn tab_anywhere(&self) -> Result<Arc<Tab>> {
        let browser = self.browser().await?;
        match self.find_tab(&browser)? {
            Some(listed) => self.take_found(&browser, listed),
            None => {
                let tab = self.new_tab(&browser).await?;
                self.make_current(&browser, &tab);
                self.take(&browser, tab)
            }
        }
    }

    /// As `tab_anywhere`, but it starts no browser and opens no tab.
    pub async fn open_tab(&self) -> Result<Arc<Tab>> {
        let browser = self.profile()?.connect_only().await?;
        self.call.note_agent(&browser, self.session());
        let none = || Failure::not_found("there is no current tab").suggest(Step::ListTabs, "lists the open ones");
        self.take_found(&browser, self.find_tab(&browser)?.ok_or_else(none)?)
    }

    /// When the current tab has closed, its refs would mean other elements in the next tab. So the next tab becomes
    /// current only after the caller has been told, has named it, or has taken a snapshot of it.
    fn take_found(&self, browser: &Browser, listed: ListedTab) -> Result<Arc<Tab>> {
        let stands_in = self.scope.tab.is_none() && self.has_lost_current_tab(browser);
        if stands_in && self.call.class() == OperationClass::Acting {
            self.make_current(browser, &listed.tab);
            return Err(Failure::conflict(format!(
                "the current tab has closed, so nothing was done; {} is the current tab now",
                listed.tab_id()
            ))
            .with_remedy(Remedy::NEW_SNAPSHOT));
        }
        listed.owner.iter().filter(|owner| !self.is_in(owner)).for_each(|owner| owner.note_used_by_others());
        let is_own = listed.owner.as_ref().is_some_and(|owner| self.is_in(owner));
        let tab = self.take(browser, listed.tab)?;
        if let Some(session) = self.session().filter(|_| is_own || self.call.class().changes_tab()) {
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

    pub fn has_lost_current_tab(&self, browser: &Browser) -> bool {
        self.session().map_or_else(|| browser.has_lost_current_tab(), |session| session.has_lost_current_tab(browser))
    }

    pub fn find_tab(&self, browser: &Browser) -> Result<Option<ListedTab>> {
        let found = match &self.scope.tab {
            Some(handle) => Some(self.resolve(browser, handle)?),
            None => self.current_tab(browser),
        };
        found.iter().try_for_each(|listed| self.check_folders_of(&listed.tab)).map(|()| found)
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
        tabs.retain(|listed| self.session().is_none_or(|session| session.sees(listed)));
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
        browser.listed_tab(&tab.target_id).map_or(Ok(()), |listed| self.check_closing(&listed))?;
        self.session().inspect(|session| session.forget(tab));
        promptly(browser.close_tab(tab)).await?;
        self.record(tab, Deed::Close);
        Ok(())
    }

    /// Another session's tab is closed only by a call that has no session and gives the tab's exact id. A position, a
    /// label, a prefix or "the current tab" could mean it by accident.
    fn check_closing(&self, listed: &ListedTab) -> Result<()> {
        let Some(owner) = listed.owner.as_ref().filter(|owner| !self.is_in(owner)) else { return Ok(()) };
        let (id, name) = (listed.tab_id(), &owner.name);
        let refusal = Failure::conflict(format!("tab {id} belongs to session \"{name}\", so it was not closed"));
        match (self.session(), &self.scope.tab) {
            (None, Some(handle)) if *handle == id || *handle == listed.tab.target_id.0 => Ok(()),
            (None, _) => Err(refusal.suggest(Step::CloseTab(id), "closes it all the same")),
            (Some(_), _) => Err(refusal.advice("close one of your own")),
        }
    }

    pub fn make_current(&self, browser: &Browser, tab: &Arc<Tab>) {
        self.call.note(tab);
        match self.session() {
            Some(session) => session.make_current(tab),
            None => browser.make_current(tab),
        }
    }
}

/// Limits work that needs only the browser's main process, which answers at once unless it is frozen.
pub async fn promptly<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let deadline = Deadline::after(BROWSER_TIME);
    let frozen = || deadline.expired("the browser to respond").suggest(Step::StopBrowser, "ends one that is frozen");
    deadline.within(work).await.unwrap_or_else(|| Err(frozen()))
}
