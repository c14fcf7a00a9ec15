//! A profile's browser: its status, and starting, stopping and resetting it.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::dispatch::sharing;
use super::{Context, Method, Operation, OperationClass, promptly};
use crate::browser::launch::{self, Headless, discovery};
use crate::browser::{Ended, Left, to_the_end};
use crate::config::{Driver, Endpoint};
use crate::error::{Error, Result};
use crate::host::home::Home;
use crate::host::{env, folders};
use crate::runtime::deadline::Deadline;

/// Clients expect a colour, and OpenClaw shows this one for every profile.
pub(super) const COLOR: &str = "#FF4500";
const PING_TIME: Duration = Duration::from_secs(10);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Status {}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct StatusReply {
    pub enabled: bool,
    pub profile: String,
    pub driver: &'static str,
    pub transport: &'static str,
    pub running: bool,
    pub cdp_ready: bool,
    pub cdp_http: bool,
    pub page_ready: Option<bool>,
    pub pid: Option<u32>,
    pub cdp_port: Option<u16>,
    pub cdp_url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub grid_url: Option<String>,
    pub version: Option<String>,
    pub chosen_browser: Option<&'static str>,
    pub detected_browser: Option<&'static str>,
    pub detected_executable_path: Option<PathBuf>,
    pub detect_error: Option<String>,
    pub executable_path: Option<PathBuf>,
    pub user_data_dir: Option<PathBuf>,
    pub color: &'static str,
    pub headless: bool,
    pub headless_source: &'static str,
    pub no_sandbox: bool,
    pub attach_only: bool,
    pub graphics: (),
    /// Whether every connection of the running browser goes through the policy proxy.
    pub policy_proxy: bool,
    pub warnings: Vec<String>,
}

impl Operation for Status {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/";
    const NATURE: OperationClass = OperationClass::Diagnosis;
    type Reply = StatusReply;

    async fn run(self, cx: &Context) -> Result<StatusReply> {
        let (config, profile) = (cx.config(), cx.profile()?);
        let (settings, connection) = (profile.settings()?, profile.connection());
        let launch = connection.as_ref().and_then(|connection| connection.launch.as_ref());
        let headless = launch.map_or_else(|| Headless::decide(None, config, &settings, &env), |launch| launch.headless);
        let (detected, detect_error) = match discovery::find(settings.executable_path.as_deref(), headless.on, &env) {
            Ok(found) => (Some(found), None),
            Err(error) => (None, Some(error.to_string())),
        };
        let ping = async { connection.as_ref()?.browser.product().await.ok() };
        let version = Deadline::after(PING_TIME).within(ping).await.flatten();
        let running = profile.is_reachable(&settings).await;
        let cdp_ready = if connection.is_some() { version.is_some() } else { running };
        Ok(StatusReply {
            enabled: config.enabled,
            profile: profile.name.clone(),
            driver: settings.driver.name(),
            transport: settings.driver.transport(),
            running,
            cdp_ready,
            cdp_http: cdp_ready,
            page_ready: connection.is_some().then_some(cdp_ready),
            pid: launch.map(|launch| launch.pid),
            cdp_port: settings.endpoint.as_ref().map(Endpoint::port),
            cdp_url: settings.endpoint.as_ref().map(Endpoint::to_string),
            grid_url: settings.grid_endpoint().map(Endpoint::to_string),
            version,
            chosen_browser: launch.map(|launch| launch.executable.kind),
            detected_browser: detected.as_ref().map(|found| found.kind),
            detected_executable_path: detected.map(|found| found.path),
            detect_error,
            user_data_dir: settings
                .is_managed()
                .then(|| cx.service.home.user_data_dir(&profile.name))
                .or(settings.user_data_dir.clone()),
            attach_only: !settings.is_managed(),
            executable_path: settings.executable_path,
            color: COLOR,
            headless: headless.on,
            headless_source: headless.source,
            no_sandbox: launch::runs_without_sandbox(config),
            graphics: (),
            policy_proxy: launch.is_some_and(|launch| launch.has_proxy),
            warnings: config.warnings.clone(),
        })
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Start {
    pub headless: Option<bool>,
}

#[derive(Serialize)]
pub struct Started {
    ok: bool,
    profile: String,
}

impl Operation for Start {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/start";
    const NATURE: OperationClass = OperationClass::Management;
    type Reply = Started;

    async fn run(self, cx: &Context) -> Result<Started> {
        let profile = cx.profile()?;
        if self.headless.is_some() && !profile.settings()?.is_managed() {
            let name = &profile.name;
            return Err(Error::Invalid(format!(
                "profile \"{name}\" only attaches to a browser, so leave headless out"
            )));
        }
        let browser = profile.start(self.headless).await?;
        // The browser is launched with no window, and whoever starts a headed one by hand expects to see it.
        let launch = profile.connection().and_then(|connection| connection.launch.as_ref().map(|it| it.headless));
        if launch.is_some_and(|headless| !headless.on) && browser.tab_count() == 0 {
            cx.new_tab(&browser).await?;
        }
        Ok(Started { ok: true, profile: profile.name.clone() })
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Stop {}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    ok: bool,
    profile: String,
    stopped: bool,
    /// Of a session that left the browser to others.
    #[serde(skip_serializing_if = "Option::is_none")]
    closed_tabs: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
    /// The files of the recordings that were running.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saved: Vec<PathBuf>,
}

impl Operation for Stop {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/stop";
    const NATURE: OperationClass = OperationClass::Management;
    type Reply = Stopped;

    async fn run(self, cx: &Context) -> Result<Stopped> {
        let profile = cx.profile()?;
        let reply = Stopped { ok: true, profile: profile.name.clone(), ..Stopped::default() };
        if let Some(session) = cx.session().cloned() {
            let browser = profile.running();
            if browser.as_ref().is_some_and(|browser| session.has_held_tab_in(browser)) {
                return Err(Error::PersonHasControl { midway: false });
            }
            if let Some(other) = sharing::other_user(&cx.service, &profile, &session.name) {
                let Left { closed_tabs, saved } = match browser {
                    Some(browser) => promptly(to_the_end(async move { Ok(session.leave(&browser).await) })).await?,
                    None => Left::default(),
                };
                let note =
                    format!("{other} is using the browser, so it runs on; your {closed_tabs} tab(s) were closed");
                return Ok(Stopped { closed_tabs: Some(closed_tabs), note: Some(note), saved, ..reply });
            }
        }
        let Ended { was_running, saved } = profile.stop().await?;
        Ok(Stopped { stopped: was_running, saved, ..reply })
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct ResetProfile {}

#[derive(Serialize)]
pub struct WasReset {
    ok: bool,
    profile: String,
    moved: bool,
    from: PathBuf,
    #[serde(skip_serializing_if = "Option::is_none")]
    to: Option<PathBuf>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saved: Vec<PathBuf>,
}

impl Operation for ResetProfile {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/reset-profile";
    const NATURE: OperationClass = OperationClass::Management;
    type Reply = WasReset;

    async fn run(self, cx: &Context) -> Result<WasReset> {
        let (settings, home) = (cx.profile()?.settings()?, cx.service.home.clone());
        if settings.driver != Driver::Direct || settings.is_remote() {
            return Err(Error::Invalid(format!(
                "profile \"{}\" drives a browser whose data is not ours; clear it in that browser",
                settings.name
            )));
        }
        if let Some(session) = cx.session().filter(|session| session.isolated) {
            return Err(Error::Conflict(format!(
                "the profile's logins are not those of an isolated session; `tabhand end-session {}` drops yours",
                session.name
            )));
        }
        cx.require_sole_use(&*cx.profile()?, "a reset")?;
        let reset = async move |Ended { saved, .. }| {
            let to = trash_data(&home, &settings.name).await?;
            let from = home.user_data_dir(&settings.name);
            Ok(WasReset { ok: true, profile: settings.name, moved: to.is_some(), from, to, saved })
        };
        cx.profile()?.stop_then(reset).await
    }
}

/// Moves a stopped profile's data, if it has any, to the trash.
pub(super) async fn trash_data(home: &Home, profile: &str) -> Result<Option<PathBuf>> {
    let data = home.user_data_dir(profile);
    if !data.exists() {
        return Ok(None);
    }
    launch::wait_until_free(&data).await?;
    folders::move_to_trash(home, &data, profile).map(Some)
}
