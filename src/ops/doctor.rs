//! Checks what a profile needs, and says how to fix what is missing.

use std::path::Path;
use std::time::Duration;

use super::{Context, Handler};
use crate::api::spec::timeouts;
use crate::api::{
    Check, DaemonInfo, Doctor, DoctorReply, Explanation, ExtensionStatus, Failure, Grade, Result, Status, StatusReply,
    Step,
};
use crate::browser::attach;
use crate::browser::launch::{check_upstream_proxy, discovery, runs_without_sandbox};
use crate::config::{Config, Driver, ProfileConfig, ProxySetting};
use crate::host::policy_checker::ConnectError;
use crate::host::safe_paths::AllowedFolders;
use crate::host::{certificates, env};
use crate::os::has_display;
use crate::policy::HostAccess;
use crate::runtime::deadline::Deadline;

const PROBED_NODES: usize = 25;
const PROXY_TIMEOUT: Duration = Duration::from_secs(3);

/// How a check went, and why.
pub(super) struct Finding(Grade, Explanation);

impl Finding {
    pub fn new(grade: Grade, summary: impl Into<String>) -> Self {
        Self(grade, Explanation::new(summary))
    }

    /// Adds the `fixHint`. It is meant for the user, so it may name CLI commands even in a reply over HTTP or MCP.
    pub fn hint(self, text: impl Into<String>) -> Self {
        Self(self.0, self.1.ask_user(text))
    }
}

pub(super) fn check(id: &str, label: &str, Finding(status, explanation): Finding) -> Check {
    let fix_hint = explanation.remedy.as_ref().map(|remedy| remedy.worded(Step::in_cli_words));
    Check { id: id.into(), label: label.into(), status, summary: explanation.masked_cause().into(), fix_hint }
}

pub(super) fn graded(outcome: Result<impl Into<String>>) -> Finding {
    match outcome {
        Ok(summary) => Finding::new(Grade::Pass, summary),
        Err(failure) => Finding(Grade::Fail, failure.explanation().clone()),
    }
}

impl Handler for Doctor {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (config, settings) = (cx.config(), cx.profile()?.settings()?);
        // The extension's checks connect to it if it is ready, which changes the status. So they run first.
        let extension_checks = match settings.driver == Driver::Extension && config.enabled {
            true => Some(ExtensionStatus::default().run(cx).await?.checks),
            false => None,
        };
        let status = Status {}.run(cx).await?;
        let enabled = config.require_enabled().map(|()| cx.service.config.path().to_string_lossy());
        let folders = cx.service.home.prepare_temp_root().map(|()| {
            format!("{}, {}", cx.service.home.uploads_dir().display(), cx.service.home.downloads_dir().display())
        });
        let mut checks = vec![check("config", "Config", graded(enabled))];
        checks.extend(config.warnings.iter().map(warning_check));
        checks.push(check("temp-root", "Uploads and downloads", graded(folders)));
        for folder in &config.allowed.folders {
            let found = AllowedFolders::check_new(&cx.service.config, folder);
            checks.push(allowed_check("folder", "Allowed folder", folder, found.err()));
        }
        for file in &config.allowed.certificates {
            checks.push(allowed_check("certificate", "Allowed certificate", file, certificates::read(file).err()));
        }
        if settings.is_managed() {
            checks.extend(launch_checks(config, &settings, &status));
        }
        checks.push(check("policy", "Navigation policy", policy(config, &settings)));
        for choice in config.network.choices() {
            checks.push(check("proxy", "Your proxy", proxy(cx, choice).await));
        }
        match extension_checks {
            Some(extension_checks) => checks.extend(extension_checks),
            None if settings.driver == Driver::Extension => {}
            None => checks.push(check("connection", "Connection", connection(cx, &settings, &status).await)),
        }
        if self.deep {
            let finding = match status.running {
                true => graded(live_snapshot(cx).await),
                false => {
                    Finding::new(Grade::Info, "not taken, as the browser is stopped").hint("`tabhand start` starts it")
                }
            };
            checks.push(check(Check::LIVE_SNAPSHOT, "Live snapshot", finding));
        }
        let ok = checks.iter().all(|check| check.status != Grade::Fail);
        let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
        let daemon = DaemonInfo { pid: std::process::id(), tasks };
        Ok(DoctorReply {
            ok,
            profile: status.profile.clone(),
            transport: status.transport.clone(),
            checks,
            status,
            daemon,
        })
    }
}

fn allowed_check(id: &str, label: &str, path: &Path, fault: Option<Failure>) -> Check {
    let finding = match fault {
        None => Finding::new(Grade::Pass, path.to_string_lossy()),
        Some(fault) => Finding::new(Grade::Warn, fault.cause()).hint("correct or delete it in browser.allowed"),
    };
    check(id, label, finding)
}

fn warning_check(warning: &Explanation) -> Check {
    check("config-key", "Config key", Finding(Grade::Warn, warning.clone()))
}

fn launch_checks(config: &Config, settings: &ProfileConfig, status: &StatusReply) -> [Check; 3] {
    let executable = discovery::find(settings.executable_path.as_deref(), status.headless, &env);
    let mode = format!("{} ({})", if status.headless { "headless" } else { "in a window" }, status.headless_source);
    let display = match status.headless || has_display(&env) {
        true => Ok(mode),
        false => Err(Failure::no_display(&status.profile, &status.headless_source)),
    };
    let sandbox = match runs_without_sandbox(config) {
        true => Finding::new(Grade::Warn, "the browser's sandbox is off")
            .hint("run as a user other than root, without browser.noSandbox"),
        false => Finding::new(Grade::Pass, "on"),
    };
    [
        check("executable", "Browser program", graded(executable.map(|found| found.path.display().to_string()))),
        check("display", "Display", graded(display)),
        check("sandbox", "Sandbox", sandbox),
    ]
}

fn policy(config: &Config, settings: &ProfileConfig) -> Finding {
    let hosts = match config.policy.reach {
        HostAccess::Everywhere => "all hosts but blocked ones",
        HostAccess::Public => "public and allowed hosts",
        HostAccess::Listed => "allowed hosts only",
    };
    if settings.is_managed() || config.policy.is_open() {
        return graded(check_upstream_proxy(config).map(|()| hosts));
    }
    Finding::new(Grade::Info, format!("{hosts}, checked for documents only"))
        .hint("a managed profile checks every request")
}

/// Only connects to the proxy and requests no site, so a wrong password shows only when a page is opened.
async fn proxy(cx: &Context, choice: &ProxySetting) -> Finding {
    let config = cx.config();
    let upstream = match choice {
        Ok(upstream) => upstream,
        Err(_) if config.network.is_in_passable_flags && config.policy.is_open() => {
            return Finding::new(Grade::Info, "left to the browser, as browser.extraArgs says");
        }
        Err(why) => return Finding(Grade::Fail, why.clone()),
    };
    let connecting = async { cx.service.profiles.policy_checker().locate(choice).await?.open().await };
    match Deadline::after(PROXY_TIMEOUT).within(connecting).await {
        Some(Ok(_)) => Finding::new(Grade::Pass, format!("{upstream} listens")),
        Some(Err(ConnectError::Upstream(why))) => Finding(Grade::Fail, why),
        Some(Err(failure)) => Finding::new(Grade::Fail, failure.to_string()),
        None => {
            Finding::new(Grade::Fail, format!("{upstream} does not answer")).hint("check that address and the network")
        }
    }
}

async fn connection(cx: &Context, settings: &ProfileConfig, status: &StatusReply) -> Finding {
    if let Some(grid) = settings.grid.as_ref().filter(|_| !status.running) {
        let answer = crate::browser::attach::grid::probe(grid, cx.service.profiles.policy_checker()).await;
        return graded(answer.map(|()| "the Grid answers; `tabhand start` gets a browser from it"));
    }
    match &status.version {
        Some(version) => Finding::new(Grade::Pass, version.clone()),
        None if status.cdp_ready => Finding::new(Grade::Pass, "a browser is listening"),
        None if status.running => Finding::new(Grade::Fail, "the browser does not answer").hint("run `tabhand stop`"),
        None if settings.is_managed() => {
            Finding::new(Grade::Info, "stopped").hint("`tabhand start` or `tabhand open URL` starts it")
        }
        None => match attach::probe(settings, cx.service.profiles.policy_checker()).await {
            Ok(()) if settings.driver == Driver::ExistingSession => {
                Finding::new(Grade::Info, "a browser is listening").hint("`tabhand start` asks it for access")
            }
            outcome => graded(outcome.map(|()| "a browser is listening")),
        },
    }
}

async fn live_snapshot(cx: &Context) -> Result<String> {
    let tab = cx.tab().await?;
    match tab.run(timeouts::READING.start(None), "the snapshot", tab.aria_nodes(PROBED_NODES)).await?.len() {
        0 => Err(Failure::failed("the current tab gave an empty snapshot").advice("open another page")),
        nodes => Ok(format!("read {nodes} nodes of the current tab")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::parse_document;

    fn config(browser: &str) -> Config {
        Config::read(&parse_document(&format!("{{browser: {browser}}}")).unwrap(), &|_| None).unwrap()
    }

    fn hint_of(outcome: Result<()>) -> String {
        check("id", "Label", graded(outcome.map(|()| "fine"))).fix_hint.unwrap_or_default()
    }

    #[test]
    fn a_warning_has_its_cause_as_summary_and_its_remedy_as_hint() {
        let check = warning_check(&config("{ssrfPolicy: {allowedHostnames: ['a; b']}}").warnings[0]);
        assert_eq!(check.summary, "browser.ssrfPolicy.allowedHostnames: \"a; b\" matches nothing");
        assert_eq!(check.fix_hint.as_deref(), Some("write a host or *.domain"));
    }

    #[test]
    fn a_config_that_stops_the_browser_gives_a_hint() {
        assert_eq!(hint_of(config("{enabled: false}").require_enabled()), "set browser.enabled to true in the config");
        assert_eq!(hint_of(config("{enbaled: false}").require_enabled()), "did you mean browser.enabled?");
        let proxy_script = check_upstream_proxy(&config("{extraArgs: ['--proxy-auto-detect']}"));
        assert_eq!(hint_of(proxy_script), "set browser.proxy to the proxy that the script gives");
        let missing_browser = discovery::find(Some("/no/such/browser".as_ref()), true, &|_| None);
        assert_eq!(hint_of(missing_browser.map(drop)), "correct it, or remove it from the config");
    }
}
