//! One profile: at most one browser, started and stopped by one caller at a time.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use tokio::sync::Notify;

use super::back_off::BackOff;
use super::connection::{Connection, EndReason};
use super::opening::StartMode;
use crate::api::{Failure, Result};
use crate::browser::Browser;
use crate::browser::attach::{self, grid};
use crate::browser::extension::ExtensionRelay;
use crate::browser::tabs::tab_memory::TabMemory;
use crate::config::{Driver, ProfileConfig};
use crate::host::home::Home;
use crate::host::policy_checker::PolicyChecker;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

pub struct Profile {
    pub name: String,
    pub(super) home: Home,
    pub(super) policy_checker: PolicyChecker,
    pub extension: ExtensionRelay,
    pub(super) tab_memory: Arc<TabMemory>,
    current: Mutex<Option<Arc<Connection>>>,
    /// Held while the browser starts or stops. It also guards the count of failed launches.
    start_stop_lock: tokio::sync::Mutex<BackOff>,
    stop_requested: Notify,
    pub(super) grid_queue: grid::Queue,
}

/// What a stop did.
#[derive(Default)]
pub struct StopOutcome {
    pub was_running: bool,
    /// The files of the recordings that were running.
    pub saved: Vec<PathBuf>,
}

impl Profile {
    pub fn new(name: String, home: Home, policy_checker: PolicyChecker) -> Self {
        let (extension, tab_memory, current, start_stop_lock, stop_requested, grid_queue) = Default::default();
        Self { name, home, policy_checker, extension, tab_memory, current, start_stop_lock, stop_requested, grid_queue }
    }

    pub fn settings(&self) -> Result<ProfileConfig> {
        self.policy_checker.config().current()?.profile(Some(&self.name)).cloned()
    }

    /// Whether this is the user's own browser, without `fullAccess`.
    pub fn is_restricted(&self) -> bool {
        self.policy_checker.config().in_force().profile(Some(&self.name)).is_ok_and(ProfileConfig::is_restricted)
    }

    pub fn require_full_access(&self, what: &str) -> Result<()> {
        if self.is_restricted() {
            return Err(Failure::unsupported(format!("{what} is turned off for existing-session profiles"))
                .ask_user(format!("set browser.profiles.{}.fullAccess to true, or use a managed profile", self.name)));
        }
        Ok(())
    }

    pub fn connection(&self) -> Option<Arc<Connection>> {
        let current = self.current.locked().clone();
        current.filter(|current| {
            current.browser.is_connected() && current.is_allowed_by(&self.policy_checker.config().in_force())
        })
    }

    /// Whether the profile has a browser, or settings that must be kept for its next one.
    pub fn is_in_use(&self) -> bool {
        self.connection().is_some() || self.tab_memory.carried_settings.affects_requests()
    }

    /// The browser, if we are connected to it.
    pub fn running(&self) -> Option<Arc<Browser>> {
        self.connection().map(|connection| connection.browser.clone())
    }

    /// The browser, connecting to it or launching it if need be.
    pub async fn start(self: &Arc<Self>, headless: Option<bool>) -> Result<Arc<Browser>> {
        self.get_or_open(StartMode::Launch { headless }).await
    }

    /// The browser, connecting to it if need be. Never launches one.
    pub async fn connect_only(self: &Arc<Self>) -> Result<Arc<Browser>> {
        self.get_or_open(StartMode::AttachOnly).await
    }

    /// Whether a browser is running, checked without a CDP connection. The user's own browser is never probed.
    pub async fn is_reachable(&self, settings: &ProfileConfig) -> bool {
        self.running().is_some()
            || settings.driver == Driver::Direct && attach::probe(settings, &self.policy_checker).await.is_ok()
    }

    pub async fn stop(self: &Arc<Self>) -> Result<StopOutcome> {
        self.stop_then(async |ended| Ok(ended)).await
    }

    /// If the browser has ended or is ending, waits until its recordings are saved.
    pub async fn settle(self: &Arc<Self>) -> Result<()> {
        let profile = self.clone();
        run_to_completion(async move {
            let _lock = profile.start_stop_lock.lock().await;
            if profile.running().is_none() {
                profile.end_unusable().await;
            }
            Ok(())
        })
        .await
    }

    /// Stops the browser, and lets none start until `work` is done.
    pub async fn stop_then<T: Send + 'static, Work: Future<Output = Result<T>> + Send>(
        self: &Arc<Self>,
        work: impl FnOnce(StopOutcome) -> Work + Send + 'static,
    ) -> Result<T> {
        self.stop_requested.notify_waiters();
        let profile = self.clone();
        run_to_completion(async move {
            let mut back_off = profile.start_stop_lock.lock().await;
            back_off.clear();
            let ended = profile.end_current(EndReason::Stopped).await;
            profile.tab_memory.carried_settings.forget();
            work(ended).await
        })
        .await
    }

    async fn get_or_open(self: &Arc<Self>, mode: StartMode) -> Result<Arc<Browser>> {
        if let Some(browser) = self.running() {
            return Ok(browser);
        }
        let profile = self.clone();
        run_to_completion(async move {
            let stop_requested = profile.stop_requested.notified();
            let mut back_off = profile.start_stop_lock.lock().await;
            if let Some(browser) = profile.running() {
                return Ok(browser);
            }
            profile.end_unusable().await;
            tokio::select! {
                biased;
                () = stop_requested => Err(Failure::conflict("the browser was stopped while it was starting")),
                connection = profile.open(mode, &mut back_off) => Ok(profile.adopt(connection?)),
            }
        })
        .await
    }

    fn adopt(self: &Arc<Self>, connection: Connection) -> Arc<Browser> {
        let connection = Arc::new(connection);
        *self.current.locked() = Some(connection.clone());
        spawn(self.clone().supervise(connection.clone()));
        connection.browser.clone()
    }

    async fn supervise(self: Arc<Self>, connection: Arc<Connection>) {
        let why = connection.watch(self.policy_checker.config()).await;
        let _lock = self.start_stop_lock.lock().await;
        if self.current.locked().as_ref().is_some_and(|current| Arc::ptr_eq(current, &connection)) {
            self.end_current(why).await;
        }
    }

    async fn end_unusable(&self) {
        let is_connected = self.current.locked().as_ref().is_some_and(|current| current.browser.is_connected());
        self.end_current(if is_connected { EndReason::ConfigChanged } else { EndReason::Lost }).await;
    }

    async fn end_current(&self, why: EndReason) -> StopOutcome {
        let Some(connection) = self.current.locked().take() else { return StopOutcome::default() };
        StopOutcome { was_running: connection.browser.is_connected(), saved: connection.end(why).await }
    }
}

/// Runs `work` in its own task, so that a cancelled request cannot leave a browser or session half started or half
/// ended.
pub async fn run_to_completion<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    spawn(work).await.map_err(Failure::while_trying("manage the browser"))?
}
