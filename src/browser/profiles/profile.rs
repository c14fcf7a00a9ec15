//! One profile: at most one browser, started and stopped by one caller at a time.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::Notify;

use super::back_off::BackOff;
use super::connection::{Connection, Ending};
use crate::api::{Failure, Result, Step};
use crate::browser::attach::{self, grid};
use crate::browser::extension::Relay;
use crate::browser::launch::{Launched, Plan};
use crate::browser::tabs::tab_memory::TabMemory;
use crate::browser::{Browser, Options, Ownership};
use crate::cdp::{self, Transport};
use crate::config::{Config, Driver, Grid, ProfileConfig};
use crate::host::home::Home;
use crate::host::log;
use crate::host::policy_checker::PolicyChecker;
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// How long a browser has for its first answer, after its launch or the handshake.
const START_TIME: Duration = Duration::from_secs(40);

pub struct Profile {
    pub name: String,
    home: Home,
    policy_checker: PolicyChecker,
    pub extension: Relay,
    tab_memory: Arc<TabMemory>,
    current: Mutex<Option<Arc<Connection>>>,
    /// Held while the browser starts or stops. It also guards the count of failed launches.
    turn: tokio::sync::Mutex<BackOff>,
    stop_requested: Notify,
    grid_queue: grid::Queue,
}

/// What a stop did.
#[derive(Default)]
pub struct Ended {
    pub was_running: bool,
    /// The files of the recordings that were running.
    pub saved: Vec<PathBuf>,
}

#[derive(Clone, Copy)]
enum StartMode {
    Launch { headless: Option<bool> },
    AttachOnly,
}

impl Profile {
    pub fn new(name: String, home: Home, policy_checker: PolicyChecker) -> Self {
        let (extension, tab_memory, current, turn, stop_requested, grid_queue) = Default::default();
        Self { name, home, policy_checker, extension, tab_memory, current, turn, stop_requested, grid_queue }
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
                .advice(format!("set browser.profiles.{}.fullAccess to true, or use a managed profile", self.name)));
        }
        Ok(())
    }

    pub fn connection(&self) -> Option<Arc<Connection>> {
        let current = self.current.locked().clone();
        current
            .filter(|current| current.browser.is_connected() && current.suits(&self.policy_checker.config().in_force()))
    }

    /// Whether the profile has a browser, or settings that must be kept for its next one.
    pub fn is_in_use(&self) -> bool {
        self.connection().is_some() || self.tab_memory.heritage.is_worth_keeping()
    }

    /// The browser, if we are connected to it.
    pub fn running(&self) -> Option<Arc<Browser>> {
        self.connection().map(|connection| connection.browser.clone())
    }

    /// The browser, connecting to it or launching it if need be.
    pub async fn start(self: &Arc<Self>, headless: Option<bool>) -> Result<Arc<Browser>> {
        self.obtain(StartMode::Launch { headless }).await
    }

    /// The browser, connecting to it if need be. Never launches one.
    pub async fn reach(self: &Arc<Self>) -> Result<Arc<Browser>> {
        self.obtain(StartMode::AttachOnly).await
    }

    /// Whether a browser is running, checked without a CDP connection. The user's own browser is never probed.
    pub async fn is_reachable(&self, settings: &ProfileConfig) -> bool {
        self.running().is_some()
            || settings.driver == Driver::Direct && attach::probe(settings, &self.policy_checker).await.is_ok()
    }

    pub async fn stop(self: &Arc<Self>) -> Result<Ended> {
        self.stop_then(async |ended| Ok(ended)).await
    }

    /// If the browser has ended or is ending, waits until its recordings are saved.
    pub async fn settle(self: &Arc<Self>) -> Result<()> {
        let profile = self.clone();
        to_the_end(async move {
            let _turn = profile.turn.lock().await;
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
        work: impl FnOnce(Ended) -> Work + Send + 'static,
    ) -> Result<T> {
        self.stop_requested.notify_waiters();
        let profile = self.clone();
        to_the_end(async move {
            let mut back_off = profile.turn.lock().await;
            back_off.clear();
            let ended = profile.end_current(Ending::Stopped).await;
            profile.tab_memory.heritage.forget();
            work(ended).await
        })
        .await
    }

    async fn obtain(self: &Arc<Self>, means: StartMode) -> Result<Arc<Browser>> {
        if let Some(browser) = self.running() {
            return Ok(browser);
        }
        let profile = self.clone();
        to_the_end(async move {
            let stop_requested = profile.stop_requested.notified();
            let mut back_off = profile.turn.lock().await;
            if let Some(browser) = profile.running() {
                return Ok(browser);
            }
            profile.end_unusable().await;
            tokio::select! {
                biased;
                () = stop_requested => Err(Failure::conflict("the browser was stopped while it was starting")),
                connection = profile.open(means, &mut back_off) => Ok(profile.adopt(connection?)),
            }
        })
        .await
    }

    async fn open(&self, means: StartMode, back_off: &mut BackOff) -> Result<Connection> {
        let config = self.policy_checker.config().current()?;
        config.require_enabled()?;
        let settings = config.profile(Some(&self.name))?;
        if let Some(grid) = &settings.grid {
            return match means {
                StartMode::Launch { .. } => self.lease(&config, settings, grid).await,
                StartMode::AttachOnly => Err(grid::lost(grid)),
            };
        }
        // A browser that is already on a managed profile's port is used in place of a new one.
        if !settings.is_managed() || self.is_reachable(settings).await {
            let transport = match settings.driver {
                Driver::Extension => self.extension.connect(&self.home, settings).await?,
                _ => attach::connect(settings, &self.policy_checker).await?,
            };
            let browser = self.connect(transport, None).await?;
            log::info(format_args!("profile {}: attached", self.name));
            return Ok(Connection::new(browser, settings, None));
        }
        let StartMode::Launch { headless } = means else {
            return Err(Failure::conflict(format!(
                "the browser of profile \"{}\" is not running, so its tabs are gone",
                self.name
            ))
            .suggest(Step::OpenTab, "starts it"));
        };
        self.launch(&config, settings, headless, back_off).await
    }

    async fn lease(&self, config: &Config, settings: &ProfileConfig, grid: &Grid) -> Result<Connection> {
        let lease = self.grid_queue.lease(config, settings, grid, &self.policy_checker).await?;
        let browser = self.connect(lease.connect(grid).await?, None).await?;
        browser.tabs().iter().for_each(|tab| tab.make_ours());
        log::info(format_args!("profile {}: got a browser from the Grid", self.name));
        Ok(Connection::leased(browser, settings, lease))
    }

    async fn launch(
        &self,
        config: &Arc<Config>,
        settings: &ProfileConfig,
        headless: Option<bool>,
        back_off: &mut BackOff,
    ) -> Result<Connection> {
        let plan = Plan::new(config, settings, headless)?;
        back_off.check(config, Instant::now())?;
        let (launched, transport) = plan.launch(&self.home, &self.policy_checker).await?;
        let connected = async { launched.confirm(self.connect(transport, Some(&launched)).await?).await };
        match connected.await {
            Ok(browser) => {
                back_off.clear();
                Ok(Connection::new(browser, settings, Some(launched)))
            }
            Err(cause) => {
                log::error(format_args!("profile {}: the browser did not start: {cause}", self.name));
                let failure = launched.failure(&cause).await;
                back_off.fail(&failure, config, Instant::now());
                Err(failure)
            }
        }
    }

    async fn connect(&self, transport: Transport, launched: Option<&Launched>) -> Result<Arc<Browser>> {
        let ownership = if launched.is_some() { Ownership::Managed } else { Ownership::Attached };
        let is_headless = launched.is_some_and(|launched| launched.headless.on);
        let (policy_checker, home, tab_memory) =
            (self.policy_checker.clone(), self.home.clone(), self.tab_memory.clone());
        let settings = self.settings()?;
        let follows_replacements = settings.driver != Driver::ExistingSession;
        let farewell = settings.grid.as_ref().map_or_else(cdp::disconnected, grid::lost);
        let options = Options {
            profile: self.name.clone(),
            ownership,
            policy_checker,
            home,
            tab_memory,
            farewell,
            follows_replacements,
            is_headless,
        };
        let connecting = Browser::connect(transport, options);
        let browser = Deadline::after(START_TIME).run("the browser to answer", connecting).await?;
        // In the user's own browser, we leave downloads alone.
        if self.settings().is_ok_and(|settings| settings.driver == Driver::Direct) {
            browser.keep_downloads().inspect_err(|_| browser.disconnect())?;
        }
        Ok(browser)
    }

    fn adopt(self: &Arc<Self>, connection: Connection) -> Arc<Browser> {
        let connection = Arc::new(connection);
        *self.current.locked() = Some(connection.clone());
        spawn(self.clone().supervise(connection.clone()));
        connection.browser.clone()
    }

    async fn supervise(self: Arc<Self>, connection: Arc<Connection>) {
        let ending = connection.watch(self.policy_checker.config()).await;
        let _turn = self.turn.lock().await;
        if self.current.locked().as_ref().is_some_and(|current| Arc::ptr_eq(current, &connection)) {
            self.end_current(ending).await;
        }
    }

    async fn end_unusable(&self) {
        let is_connected = self.current.locked().as_ref().is_some_and(|current| current.browser.is_connected());
        self.end_current(if is_connected { Ending::ConfigChanged } else { Ending::Lost }).await;
    }

    async fn end_current(&self, why: Ending) -> Ended {
        let Some(connection) = self.current.locked().take() else { return Ended::default() };
        Ended { was_running: connection.browser.is_connected(), saved: connection.end(why).await }
    }
}

/// Runs `work` in its own task, so that a cancelled request cannot leave a browser or session half started or half
/// ended.
pub async fn to_the_end<T: Send + 'static>(work: impl Future<Output = Result<T>> + Send + 'static) -> Result<T> {
    spawn(work).await.map_err(Failure::while_trying("manage the browser"))?
}
