//! Checks what a profile needs, and says how to fix what is missing.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::extension::ExtensionStatus;
use super::lifecycle::{Status, StatusReply};
use super::snapshot::READING_TIME;
use super::{Context, Method, Operation, OperationClass};
use crate::browser::attach;
use crate::browser::launch::{Headless, check_upstream_proxy};
use crate::config::{Choice, Config, Driver, ProfileConfig};
use crate::error::{Error, Result};
use crate::host::env;
use crate::policy::Reach;
use crate::runtime::deadline::Deadline;

const PROBED_NODES: usize = 25;
const PROXY_TIME: Duration = Duration::from_secs(3);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Doctor {
    pub deep: Option<bool>,
    /// Another name for `deep`.
    pub live: Option<bool>,
}

#[derive(Serialize)]
pub struct Report {
    ok: bool,
    profile: String,
    transport: &'static str,
    checks: Vec<Check>,
    status: StatusReply,
    daemon: Daemon,
}

#[derive(Serialize)]
struct Daemon {
    pid: u32,
    /// A count that keeps growing is a leak.
    tasks: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Check {
    id: &'static str,
    label: &'static str,
    status: Grade,
    summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix_hint: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Grade {
    Pass,
    Info,
    Warn,
    Fail,
}

/// A grade and its text. As in our errors, a remedy follows the first semicolon.
type Finding = (Grade, String);

impl Check {
    pub(super) fn new(id: &'static str, label: &'static str, (status, text): Finding) -> Self {
        let (summary, fix_hint) = match text.split_once("; ") {
            Some((summary, remedy)) => (summary.into(), Some(remedy.into())),
            None => (text, None),
        };
        Self { id, label, status, summary, fix_hint }
    }
}

pub(super) fn graded(outcome: Result<impl Into<String>>) -> Finding {
    outcome.map_or_else(|error| (Grade::Fail, error.to_string()), |text| (Grade::Pass, text.into()))
}

impl Operation for Doctor {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/doctor";
    const NATURE: OperationClass = OperationClass::Diagnosis;
    type Reply = Report;

    async fn run(self, cx: &Context) -> Result<Report> {
        let (config, settings) = (cx.config(), cx.profile()?.settings()?);
        // These attach to an extension that is ready, so they come before the status.
        let extension_steps = match settings.driver == Driver::Extension && config.enabled {
            true => Some(ExtensionStatus::default().run(cx).await?.checks),
            false => None,
        };
        let status = Status {}.run(cx).await?;
        let enabled = config.require_enabled().map(|()| cx.service.config.path().to_string_lossy());
        let folders = cx.service.home.prepare_temp_root().map(|()| {
            format!("{}, {}", cx.service.home.uploads_dir().display(), cx.service.home.downloads_dir().display())
        });
        let mut checks = vec![Check::new("config", "Config", graded(enabled))];
        checks.extend(
            config.warnings.iter().map(|text| Check::new("config-key", "Config key", (Grade::Warn, text.clone()))),
        );
        checks.push(Check::new("temp-root", "Uploads and downloads", graded(folders)));
        if settings.is_managed() {
            checks.extend(launch_checks(&status));
        }
        checks.push(Check::new("policy", "Navigation policy", policy(config, &settings)));
        for choice in config.network.choices() {
            checks.push(Check::new("proxy", "Your proxy", proxy(cx, choice).await));
        }
        match extension_steps {
            Some(steps) => checks.extend(steps),
            None if settings.driver == Driver::Extension => {}
            None => checks.push(Check::new("connection", "Connection", connection(cx, &settings, &status).await)),
        }
        if self.deep.or(self.live) == Some(true) {
            let finding = match status.running {
                true => graded(live_snapshot(cx).await),
                false => (Grade::Info, "not taken, as the browser is stopped; `tabhand start` starts it".into()),
            };
            checks.push(Check::new("live-snapshot", "Live snapshot", finding));
        }
        let ok = checks.iter().all(|check| check.status != Grade::Fail);
        let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
        let daemon = Daemon { pid: std::process::id(), tasks };
        Ok(Report { ok, profile: status.profile.clone(), transport: status.transport, checks, status, daemon })
    }
}

fn launch_checks(status: &StatusReply) -> [Check; 3] {
    let executable = match &status.detected_executable_path {
        Some(path) => (Grade::Pass, path.display().to_string()),
        None => (Grade::Fail, status.detect_error.clone().unwrap_or_default()),
    };
    let headless = Headless { on: status.headless, source: status.headless_source };
    let mode = format!("{} ({})", if headless.on { "headless" } else { "in a window" }, headless.source);
    let sandbox = match status.no_sandbox {
        true => (Grade::Warn, "the browser's sandbox is off; run as a user other than root, without browser.noSandbox"),
        false => (Grade::Pass, "on"),
    };
    [
        Check::new("executable", "Browser program", executable),
        Check::new("display", "Display", graded(headless.require_display(&status.profile, &env).map(|()| mode))),
        Check::new("sandbox", "Sandbox", (sandbox.0, sandbox.1.into())),
    ]
}

fn policy(config: &Config, settings: &ProfileConfig) -> Finding {
    let hosts = match config.policy.reach {
        Reach::Everywhere => "all hosts but blocked ones",
        Reach::Public => "public and allowed hosts",
        Reach::Listed => "allowed hosts only",
    };
    if settings.is_managed() || config.policy.is_open() {
        return graded(check_upstream_proxy(config).map(|()| hosts));
    }
    (Grade::Info, format!("{hosts}, checked for documents only; a managed profile checks every request"))
}

/// Asks the proxy for no site, so a wrong password shows only when a page is opened.
async fn proxy(cx: &Context, choice: &Choice) -> Finding {
    let config = cx.config();
    let upstream = match choice {
        Ok(upstream) => upstream,
        Err(_) if config.network.is_in_plain_flags && config.policy.is_open() => {
            return (Grade::Info, "left to the browser, as browser.extraArgs says".into());
        }
        Err(why) => return (Grade::Fail, why.clone()),
    };
    let connecting = async { cx.service.profiles.policy_checker().locate(choice).await?.open().await };
    match Deadline::after(PROXY_TIME).within(connecting).await {
        Some(Ok(_)) => (Grade::Pass, format!("{upstream} listens")),
        Some(Err(failure)) => (Grade::Fail, failure.to_string()),
        None => (Grade::Fail, format!("{upstream} does not answer; check that address and the network")),
    }
}

async fn connection(cx: &Context, settings: &ProfileConfig, status: &StatusReply) -> Finding {
    if let Some(grid) = settings.grid.as_ref().filter(|_| !status.running) {
        let answer = crate::browser::attach::grid::probe(grid, cx.service.profiles.policy_checker()).await;
        return graded(answer.map(|()| "the Grid answers; `tabhand start` gets a browser from it"));
    }
    match &status.version {
        Some(version) => (Grade::Pass, version.clone()),
        None if status.cdp_ready => (Grade::Pass, "a browser is listening".into()),
        None if status.running => (Grade::Fail, "the browser does not answer; run `tabhand stop`".into()),
        None if settings.is_managed() => {
            (Grade::Info, "stopped; `tabhand start` or `tabhand open URL` starts it".into())
        }
        None => match attach::probe(settings, cx.service.profiles.policy_checker()).await {
            Ok(()) if settings.driver == Driver::ExistingSession => {
                (Grade::Info, "a browser is listening; `tabhand start` asks it for access".into())
            }
            outcome => graded(outcome.map(|()| "a browser is listening")),
        },
    }
}

async fn live_snapshot(cx: &Context) -> Result<String> {
    let tab = cx.tab().await?;
    match tab.run(READING_TIME.start(None), "the snapshot", tab.aria_nodes(PROBED_NODES)).await?.len() {
        0 => Err(Error::Failed("the current tab gave an empty snapshot; open another page".into())),
        nodes => Ok(format!("read {nodes} nodes of the current tab")),
    }
}
