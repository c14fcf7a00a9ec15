//! One run of a profile's browser: from launch or attach until it closes, freezes or no longer matches the config.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use futures_util::future::{OptionFuture, maybe_done};
use tokio::time::{sleep, timeout};

use crate::browser::Browser;
use crate::browser::attach::grid::Lease;
use crate::browser::launch::discovery::Executable;
use crate::browser::launch::{Headless, Launched, Process};
use crate::cdp::protocol::browser;
use crate::config::{Config, ProfileConfig};
use crate::host::config_file::ConfigFile;
use crate::host::log;
use crate::runtime::sync::Locked;

/// How long the browser gets to send its part of the running recordings before we close it.
const SAVING_TIME: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_secs(1);
const PING_INTERVAL: Duration = Duration::from_secs(5);
/// Counted in ticks, not by the clock, so that a suspended machine is not mistaken for a frozen browser.
const TICKS_UNTIL_FROZEN: u32 = 30;

pub struct Connection {
    pub browser: Arc<Browser>,
    /// None for a browser that someone else started.
    pub launch: Option<LaunchFacts>,
    settings: ProfileConfig,
    launched: Mutex<Option<Launched>>,
    lease: Option<Lease>,
    is_retired: AtomicBool,
}

pub struct LaunchFacts {
    pub pid: u32,
    pub executable: Executable,
    pub headless: Headless,
    pub has_proxy: bool,
    pub certificates: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum EndReason {
    Stopped,
    Lost,
    Frozen,
    ConfigChanged,
}

impl EndReason {
    fn in_words(self) -> &'static str {
        match self {
            Self::Stopped => "the browser was stopped",
            Self::Lost => "the browser crashed or closed",
            Self::Frozen => "the browser froze",
            Self::ConfigChanged => "a change of the config closed the browser",
        }
    }
}

impl Connection {
    pub fn new(browser: Arc<Browser>, settings: &ProfileConfig, launched: Option<Launched>) -> Self {
        let launch = launched.as_ref().map(|launched| LaunchFacts {
            pid: launched.process.pid,
            executable: launched.executable.clone(),
            headless: launched.headless,
            has_proxy: launched.proxy.is_some(),
            certificates: launched.certificates.clone(),
        });
        let (settings, launched) = (settings.clone(), Mutex::new(launched));
        Self { browser, launch, settings, launched, lease: None, is_retired: AtomicBool::new(false) }
    }

    /// Has the browser replaced, as after a change of the config that only a launch can follow.
    pub fn retire(&self) {
        self.is_retired.store(true, Ordering::Relaxed);
    }

    pub fn leased(browser: Arc<Browser>, settings: &ProfileConfig, lease: Lease) -> Self {
        Self { lease: Some(lease), ..Self::new(browser, settings, None) }
    }

    /// Whether the config still allows this browser. A new policy needs the proxy, which only a launch can add.
    pub fn is_allowed_by(&self, config: &Config) -> bool {
        let can_enforce_policy = self.launch.as_ref().is_none_or(|launch| launch.has_proxy || config.policy.is_open());
        let old = &self.settings;
        let is_same_browser = config.profile(Some(&old.name)).is_ok_and(|new| {
            (&new.name, new.driver, &new.endpoint, &new.user_data_dir, new.grid_endpoint())
                == (&old.name, old.driver, &old.endpoint, &old.user_data_dir, old.grid_endpoint())
        });
        config.enabled && can_enforce_policy && is_same_browser && !self.is_retired.load(Ordering::Relaxed)
    }

    /// Waits until the browser can no longer be used, and returns why.
    pub async fn watch(&self, config: &ConfigFile) -> EndReason {
        tokio::select! {
            () = self.browser.closed() => EndReason::Lost,
            Some(()) = OptionFuture::from(self.lease.as_ref().map(Lease::keep_alive)) => EndReason::Lost,
            () = self.frozen() => EndReason::Frozen,
            () = self.outdated(config) => EndReason::ConfigChanged,
        }
    }

    /// Returns when the browser stops answering pings. Its main process answers them, so busy pages do not delay them.
    async fn frozen(&self) {
        loop {
            sleep(PING_INTERVAL).await;
            let mut answer = self.browser.session().send(browser::GetVersion::default());
            let mut ticks = 0;
            while timeout(TICK, &mut answer).await.is_err() {
                ticks += 1;
                if ticks == TICKS_UNTIL_FROZEN {
                    return;
                }
            }
        }
    }

    /// Polls the config file. As a side effect, a changed policy reaches the proxy's open tunnels between requests.
    async fn outdated(&self, config: &ConfigFile) {
        config.until(&|config| !self.is_allowed_by(config)).await;
    }

    /// Whether `end` closes the browser, and with it every tab.
    pub fn is_ours_to_close(&self) -> bool {
        self.launch.is_some() || self.lease.is_some()
    }

    /// Saves the running recordings, closes or leaves the browser, and returns the recordings' files.
    pub async fn end(&self, why: EndReason) -> Vec<PathBuf> {
        log::info(format_args!("profile {}: browser ended: {why:?}", self.settings.name));
        let mut saving = std::pin::pin!(maybe_done(self.browser.save_running_recordings(None, why.in_words())));
        let _ = timeout(if why == EndReason::Frozen { Duration::ZERO } else { SAVING_TIME }, saving.as_mut()).await;
        // Closing fails any call that the saving still waits for. It then finishes with the data that it has.
        tokio::join!(self.close(why), saving.as_mut());
        self.browser.sidecars.end_all();
        saving.take_output().unwrap_or_default()
    }

    /// Closes a browser that we launched or leased. From any other, we only disconnect.
    async fn close(&self, why: EndReason) {
        let launched = self.launched.locked().take();
        if let Some(launched) = launched {
            self.browser.cut_off_bounded_contexts();
            self.browser.session().post(browser::Close::default());
            let grace = if why == EndReason::Frozen { Duration::ZERO } else { Process::CLOSING_TIME };
            if !launched.process.end(grace).await {
                log::warn(format_args!("profile {}: the browser did not close, and was killed", self.settings.name));
            }
        }
        self.browser.disconnect();
        OptionFuture::from(self.lease.as_ref().map(Lease::release)).await;
    }
}
