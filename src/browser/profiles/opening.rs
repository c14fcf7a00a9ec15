//! Gets a browser for a profile: leases one from a Grid, attaches to a running one, or launches one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Profile;
use super::back_off::BackOff;
use super::connection::Connection;
use crate::api::{Failure, Result, Step};
use crate::browser::attach::{self, grid};
use crate::browser::connected_browser::{Browser, Options};
use crate::browser::launch::{Launched, LoginWindow, Plan};
use crate::cdp::{self, Transport};
use crate::config::{Config, Driver, Grid, ProfileConfig};
use crate::host::log;
use crate::page::Ownership;
use crate::runtime::deadline::Deadline;

/// How long a browser has for its first answer, after its launch or the handshake.
const START_TIME: Duration = Duration::from_secs(40);

#[derive(Clone, Copy)]
pub(super) enum StartMode {
    Launch { headless: Option<bool> },
    AttachOnly,
}

impl Profile {
    pub(super) async fn open(&self, mode: StartMode, back_off: &mut BackOff) -> Result<Connection> {
        let config = self.policy_checker.config().current()?;
        config.require_enabled()?;
        let settings = config.profile(Some(&self.name))?;
        if let Some(grid) = &settings.grid {
            return match mode {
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
        LoginWindow::require_none(&self.home, &self.name)?;
        let StartMode::Launch { headless } = mode else {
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
        let connected = async { launched.verify_proxy(self.connect(transport, Some(&launched)).await?).await };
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
        let disconnect_failure = settings.grid.as_ref().map_or_else(cdp::disconnected, grid::lost);
        let options = Options {
            profile: self.name.clone(),
            ownership,
            policy_checker,
            home,
            tab_memory,
            disconnect_failure,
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
}
