//! Gets a browser from a Selenium Grid. It is ours for as long as we keep its WebDriver session open.

mod webdriver;

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use self::webdriver::Hub;
use crate::api::{Failure, Result, Step};
use crate::browser::{attach, launch};
use crate::cdp::Transport;
use crate::config::{Config, Grid, ProfileConfig};
use crate::host::log;
use crate::host::policy_checker::PolicyChecker;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

const COMMAND_TIME: Duration = Duration::from_secs(15);
/// A node ends idle sessions, and its shortest idle limit is ten seconds.
const KEEP_ALIVE_INTERVAL: Duration = Duration::from_secs(4);
/// How long a request for a session stays open after its caller gave up. A Grid's own limit is five minutes by default.
const QUEUE_TIME: Duration = Duration::from_secs(600);
const UNSAFE_IN_PATH: &percent_encoding::AsciiSet = &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');

/// A profile's open request for a session.
///
/// A Grid may grant a session after the caller has timed out, so we keep the request open. The next caller waits for
/// that same request, and a session that nobody waits for is released.
#[derive(Default)]
pub struct Queue(Mutex<Option<OpenRequest>>);

struct OpenRequest {
    wanted: (Grid, Value),
    /// Empty once the Grid has answered.
    waiter: Arc<Mutex<Option<oneshot::Sender<io::Result<Lease>>>>>,
}

impl Queue {
    pub async fn lease(
        &self,
        config: &Config,
        profile: &ProfileConfig,
        grid: &Grid,
        policy_checker: &PolicyChecker,
    ) -> Result<Lease> {
        let hub = Hub { endpoint: grid.endpoint.clone(), route: attach::route(&grid.endpoint, policy_checker).await? };
        let arguments = launch::driver_flags(profile.headless != Some(false), !config.no_sandbox);
        let granted = self.join(hub, (grid.clone(), webdriver::capabilities(&grid.capabilities, &arguments)));
        match timeout(grid.wait, granted).await {
            Ok(Ok(outcome)) => outcome.map_err(|cause| refused(grid, &cause)),
            _ => Err(Failure::conflict(format!(
                "the Grid at {} gave no browser within {} ms: it is full, or no node can start one that matches",
                grid.endpoint,
                grid.wait.as_millis()
            ))
            .advice("try again, stop another profile, or raise gridTimeoutMs")),
        }
    }

    fn join(&self, hub: Hub, wanted: (Grid, Value)) -> oneshot::Receiver<io::Result<Lease>> {
        let (sender, granted) = oneshot::channel();
        let mut open = self.0.locked();
        if let Some(open) = open.as_ref().filter(|open| open.wanted == wanted)
            && let Some(waiter) = open.waiter.locked().as_mut()
        {
            *waiter = sender;
            return granted;
        }
        let (waiter, limit, capabilities) = (Arc::new(Mutex::new(Some(sender))), wanted.0.wait, wanted.1.clone());
        *open = Some(OpenRequest { wanted, waiter: Arc::clone(&waiter) });
        spawn(async move {
            let outcome = within(limit + QUEUE_TIME, Lease::request(hub, capabilities)).await;
            if let Some(waiter) = waiter.locked().take() {
                // If nobody waits any more, dropping the lease releases the session.
                drop(waiter.send(outcome));
            }
        });
        granted
    }
}

/// A WebDriver session on a Grid. Dropping it ends the session in the background; `release` waits for the end.
pub struct Lease {
    hub: Hub,
    path: String,
    capabilities: Value,
    is_released: AtomicBool,
}

impl Lease {
    async fn request(hub: Hub, capabilities: Value) -> io::Result<Self> {
        let mut session = hub.command("POST", "/session", Some(capabilities)).await?;
        let id = session["sessionId"].as_str().ok_or_else(|| io::Error::other("it named no session"))?;
        let id = percent_encoding::utf8_percent_encode(id, UNSAFE_IN_PATH);
        let path = format!("/session/{id}");
        Ok(Self { hub, path, capabilities: session["capabilities"].take(), is_released: AtomicBool::new(false) })
    }

    pub async fn connect(&self, grid: &Grid) -> Result<Transport> {
        let connecting = async {
            // The driver starts on `data:,`, which no policy allows.
            self.hub.command("POST", &format!("{}/url", self.path), Some(json!({ "url": "about:blank" }))).await?;
            self.hub.open_cdp(&self.capabilities).await
        };
        within(COMMAND_TIME, connecting).await.map_err(|cause| refused(grid, &cause))
    }

    /// Pings the session so that it does not time out. Returns when the Grid no longer knows it.
    pub async fn keep_alive(&self) {
        let path = format!("{}/timeouts", self.path);
        loop {
            sleep(KEEP_ALIVE_INTERVAL).await;
            let answer = within(COMMAND_TIME, self.hub.command("GET", &path, None)).await;
            if answer.is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound) {
                return;
            }
        }
    }

    pub fn release(&self) -> impl Future<Output = ()> + use<> {
        let (hub, path, is_done) =
            (self.hub.clone(), self.path.clone(), self.is_released.swap(true, Ordering::Relaxed));
        async move {
            if !is_done && let Err(cause) = within(COMMAND_TIME, hub.command("DELETE", &path, None)).await {
                log::warn(format_args!("the Grid at {} did not end a session: {cause}", hub.endpoint));
            }
        }
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        spawn(self.release());
    }
}

/// Checks that the Grid answers, without creating a session.
pub async fn probe(grid: &Grid, policy_checker: &PolicyChecker) -> Result<()> {
    let hub = Hub { endpoint: grid.endpoint.clone(), route: attach::route(&grid.endpoint, policy_checker).await? };
    within(COMMAND_TIME, hub.command("GET", "/status", None)).await.map(drop).map_err(|cause| refused(grid, &cause))
}

/// The failure that calls get after the connection to a Grid's browser has ended.
pub fn lost(grid: &Grid) -> Failure {
    Failure::tab_gone(format!(
        "the browser on the Grid at {} is gone with its tabs: its node was lost, or its session ended",
        grid.endpoint
    ))
    .suggest(Step::OpenTab, "gets a new one")
}

fn refused(grid: &Grid, cause: &io::Error) -> Failure {
    let remedy = match cause.kind() {
        io::ErrorKind::PermissionDenied => "check the user and password in gridUrl",
        _ => "check the Grid, and the profile's gridUrl and gridCapabilities",
    };
    Failure::conflict(format!("could not get a browser from the Grid at {}: {cause}", grid.endpoint)).ask_user(remedy)
}

async fn within<T>(limit: Duration, work: impl Future<Output = io::Result<T>>) -> io::Result<T> {
    timeout(limit, work).await?
}
