//! A profile's browser: its status, and starting, stopping and resetting it.

use std::path::PathBuf;
use std::time::Duration;

use super::dispatch::sharing;
use super::{Context, Handler, promptly};
use crate::api::{
    Done, Failure, OpenClawStatus, ResetProfile, ResetProfileReply, Result, Start, StartReply, Status, StatusReply,
    Step, Stop, StopReply,
};
use crate::browser::launch::{self, Headless, discovery};
use crate::browser::{SessionCleanup, StopOutcome, run_to_completion};
use crate::config::{Driver, Endpoint};
use crate::host::home::Home;
use crate::host::{env, folders};
use crate::runtime::deadline::Deadline;

const PING_TIME: Duration = Duration::from_secs(10);

impl Handler for Status {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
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
            driver: settings.driver.name().to_owned(),
            transport: settings.driver.transport().to_owned(),
            running,
            cdp_ready,

            openclaw: OpenClawStatus::new(cdp_ready, connection.is_some()),
            pid: launch.map(|launch| launch.pid),
            cdp_port: settings.endpoint.as_ref().map(Endpoint::port),
            cdp_url: settings.endpoint.as_ref().map(Endpoint::to_string),
            grid_url: settings.grid_endpoint().map(Endpoint::to_string),
            version,
            chosen_browser: launch.map(|launch| launch.executable.kind.to_owned()),
            detected_browser: detected.as_ref().map(|found| found.kind.to_owned()),
            detected_executable_path: detected.map(|found| found.path),
            detect_error,
            user_data_dir: settings
                .is_managed()
                .then(|| cx.service.home.user_data_dir(&profile.name))
                .or(settings.user_data_dir.clone()),
            attach_only: !settings.is_managed(),
            executable_path: settings.executable_path,

            headless: headless.on,
            headless_source: headless.source.to_owned(),
            no_sandbox: launch::runs_without_sandbox(config),

            policy_proxy: launch.is_some_and(|launch| launch.has_proxy),
            warnings: config.warnings.iter().map(ToString::to_string).collect(),
        })
    }
}

impl Handler for Start {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let profile = cx.profile()?;
        if self.headless.is_some() && !profile.settings()?.is_managed() {
            let name = &profile.name;
            return Err(Failure::invalid(format!(
                "profile \"{name}\" only attaches to a browser, so leave headless out"
            )));
        }
        let browser = profile.start(self.headless).await?;
        // The browser starts without a window, but someone who starts a headed one by hand expects to see one.
        let launch = profile.connection().and_then(|connection| connection.launch.as_ref().map(|it| it.headless));
        if launch.is_some_and(|headless| !headless.on) && browser.tab_count() == 0 {
            cx.new_tab(&browser).await?;
        }
        Ok(Done::with(StartReply { profile: profile.name.clone() }))
    }
}

impl Handler for Stop {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let profile = cx.profile()?;
        let reply = StopReply { profile: profile.name.clone(), ..StopReply::default() };
        if let Some(session) = cx.session().cloned() {
            let browser = profile.running();
            if browser.as_ref().is_some_and(|browser| session.has_held_tab_in(browser)) {
                return Err(Failure::person_has_control("nothing was done"));
            }
            if let Some(other) = sharing::other_user(&cx.service, &profile, &session.name) {
                let SessionCleanup { closed_tabs, saved } = match browser {
                    Some(browser) => {
                        promptly(run_to_completion(async move { Ok(session.leave(&browser).await) })).await?
                    }
                    None => SessionCleanup::default(),
                };
                let note =
                    format!("{other} is using the browser, so it runs on; your {closed_tabs} tab(s) were closed");
                return Ok(Done::with(StopReply { closed_tabs: Some(closed_tabs), note: Some(note), saved, ..reply }));
            }
        }
        let StopOutcome { was_running, saved } = profile.stop().await?;
        Ok(Done::with(StopReply { stopped: was_running, saved, ..reply }))
    }
}

impl Handler for ResetProfile {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (settings, home) = (cx.profile()?.settings()?, cx.service.home.clone());
        if settings.driver != Driver::Direct || settings.is_remote() {
            return Err(Failure::invalid(format!(
                "profile \"{}\" drives a browser whose data is not ours",
                settings.name
            ))
            .advice("clear it in that browser"));
        }
        if let Some(session) = cx.session().filter(|session| session.isolated) {
            return Err(Failure::conflict("the profile's logins are not those of an isolated session")
                .suggest(Step::EndSession(session.name.clone()), "drops yours"));
        }
        cx.require_sole_use(&*cx.profile()?, "a reset")?;
        let reset = async move |StopOutcome { saved, .. }| {
            let to = trash_data(&home, &settings.name).await?;
            let from = home.user_data_dir(&settings.name);
            Ok(Done::with(ResetProfileReply { profile: settings.name, moved: to.is_some(), from, to, saved }))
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
    launch::LoginWindow::require_none(home, profile)?;
    launch::wait_until_free(&data).await?;
    folders::move_to_trash(home, &data, profile).map(Some)
}
