//! Starts a browser of our own: everything up to the first message on its pipe.

mod data_folder;
pub mod discovery;
mod external_links;
mod flags;
mod login_window;
mod process;
mod proxy_check;

use std::sync::Arc;
use std::time::Instant;

use self::discovery::Executable;
use self::flags::{Flags, ProxyMode};
use super::Browser;
use super::proxy::Proxy;
use crate::api::{Failure, FailureKind, Result, Step};
use crate::cdp::Transport;
use crate::config::{Config, Endpoint, Env, ProfileConfig};
use crate::host::home::Home;
use crate::host::policy_checker::PolicyChecker;
use crate::host::{certificates, env, log};
use crate::os::{self, has_display};
use crate::runtime::on_drop::OnDrop;
pub use data_folder::wait_until_free;
pub use flags::driver_flags;
pub use login_window::LoginWindow;
pub use process::{Process, last_output};

/// Whether there is a window, and what decided it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Headless {
    pub on: bool,
    pub source: &'static str,
}

impl Headless {
    pub fn decide(requested: Option<bool>, config: &Config, profile: &ProfileConfig, env: Env) -> Self {
        let choices = [
            (requested, "request"),
            (config.headless_from_env, "env"),
            (profile.headless, "profile"),
            (config.headless, "config"),
            ((!has_display(env)).then_some(true), "linux-display-fallback"),
        ];
        let chosen = choices.into_iter().find_map(|(on, source)| Some(Self { on: on?, source }));
        chosen.unwrap_or(Self { on: false, source: "default" })
    }

    pub fn require_display(self, profile: &str, env: Env) -> Result<()> {
        let missing = || Failure::no_display(profile, self.source);
        (self.on || has_display(env)).then_some(()).ok_or_else(missing)
    }
}

/// The sandbox is off if the config says so, or if the browser would refuse to start with it.
pub fn runs_without_sandbox(config: &Config) -> bool {
    config.no_sandbox || !os::can_sandbox_browser()
}

/// Fails if the user's proxy flags name a proxy that we cannot use. The browser would have to use it in place of ours,
/// and the policy would not be enforced.
pub fn check_upstream_proxy(config: &Config) -> Result<()> {
    match config.network.choices().find_map(|choice| choice.as_ref().err()) {
        Some(why) if config.network.is_in_passable_flags && !config.policy.is_open() => {
            Err(Failure::explained(FailureKind::NavigationBlocked, why.clone()).about("navigation blocked"))
        }
        _ => Ok(()),
    }
}

/// A launch that has been checked against the config.
pub struct Plan<'a> {
    config: &'a Config,
    profile: &'a ProfileConfig,
    executable: Executable,
    headless: Headless,
    certificates: Vec<String>,
}

/// A browser that we started.
pub struct Launched {
    pub process: Process,
    pub executable: Executable,
    pub headless: Headless,
    pub proxy: Option<Proxy>,
    /// The trust anchors that it was given.
    pub certificates: Vec<String>,
    began: Instant,
}

impl<'a> Plan<'a> {
    pub fn new(config: &'a Config, profile: &'a ProfileConfig, headless: Option<bool>) -> Result<Self> {
        let headless = Headless::decide(headless, config, profile, &env);
        headless.require_display(&profile.name, &env)?;
        check_upstream_proxy(config)?;
        let executable = discovery::find(profile.executable_path.as_deref(), headless.on, &env)?;
        Ok(Self { config, profile, executable, headless, certificates: certificates::trusted(config) })
    }

    /// Makes the data folder ready, and starts the proxy if one is needed.
    async fn prepare(&self, home: &Home, policy_checker: &PolicyChecker) -> Result<(Option<Proxy>, Flags<'a>)> {
        let Self { config, profile, headless, .. } = *self;
        let user_data_dir = home.user_data_dir(&profile.name);
        home.prepare_temp_root()?;
        data_folder::prepare(&user_data_dir, &home.downloads_dir(), &self.certificates).await?;
        let (proxy, proxy_mode) = match config.network.choices().next() {
            None if config.policy.is_open() => (None, ProxyMode::Direct),
            // With no policy to enforce and no password to hide, the browser can use the proxy itself. It supports more
            // than we do: PAC scripts, Kerberos and SOCKS4.
            Some(_) if config.policy.is_open() && config.network.is_in_passable_flags => {
                (None, ProxyMode::FromUserFlags)
            }
            _ => {
                let proxy = Proxy::start(policy_checker.clone()).await?;
                let proxy_mode = ProxyMode::OurProxy(proxy.ports);
                (Some(proxy), proxy_mode)
            }
        };
        let flags = Flags {
            user_data_dir,
            headless: headless.on,
            sandbox: !runs_without_sandbox(config),
            proxy_mode,
            debugging_port: profile.endpoint.as_ref().map(Endpoint::port),
            extra: &config.extra_args,
        };
        Ok((proxy, flags))
    }

    pub async fn launch(self, home: &Home, policy_checker: &PolicyChecker) -> Result<(Launched, Transport)> {
        let (proxy, flags) = self.prepare(home, policy_checker).await?;
        let Self { config, profile, executable, headless, certificates } = self;
        if !flags.sandbox && !config.no_sandbox {
            log::warn("running as root, so the browser runs without its sandbox");
        }
        let search_path = external_links::search_path(&home.browser_tools_dir())?;
        let (process, transport) =
            Process::spawn(&executable.path, &flags.arguments(), search_path, &config.network.variables)?;
        log::info(format_args!("profile {}: started {} as {}", profile.name, executable.path.display(), process.pid));
        Ok((Launched { process, executable, headless, proxy, certificates, began: Instant::now() }, transport))
    }
}

impl Launched {
    /// Starts the proxy's guard on the browser, and checks that the browser really uses our proxy. Disconnects if not.
    pub async fn verify_proxy(&self, browser: Arc<Browser>) -> Result<Arc<Browser>> {
        if let Some(proxy) = &self.proxy {
            let unfinished = OnDrop::new(|| browser.disconnect());
            proxy.guard().watch(&browser).await?;
            browser.private_host_guard.get_or_init(|| Arc::clone(proxy.guard()));
            proxy_check::require_use(proxy, &browser, self.began.elapsed()).await?;
            unfinished.defuse();
        }
        Ok(browser)
    }

    /// Kills a browser that failed to start, and uses its error output to explain why.
    pub async fn failure(self, cause: &Failure) -> Failure {
        let (output, program) = (self.process.kill_and_read_errors().await, self.executable.path.display());
        if cause.kind == FailureKind::Conflict {
            return cause.clone().about(format!("could not use {program}"));
        }
        if output.contains("remote debugging is disallowed") {
            return Failure::conflict(format!(
                "could not use {program}: the browser policy RemoteDebuggingAllowed forbids driving it"
            ))
            .advice("ask your administrator, or set browser.executablePath to a browser that is not so managed");
        }
        let cause = if cause.kind == FailureKind::TabGone { "it exited".into() } else { cause.to_string() };
        let failure = Failure::failed(format!("could not start {program}: {cause}"));
        let quote = if output.is_empty() { String::new() } else { format!(". Its last output was:\n{output}") };
        let remedy = if os::is_snap(&self.executable.path) {
            "a snap cannot use hidden folders or /tmp, so install Google Chrome, or set TABHAND_HOME and \
             TABHAND_TEMP_ROOT to folders in ~/snap/chromium/common"
        } else if output.contains("sandbox") {
            "this system denies the browser its sandbox, so allow user namespaces, or set browser.noSandbox to true"
        } else if output.contains("shared libraries") {
            "install the missing library (`npx playwright install-deps chromium` installs all of them)"
        } else {
            let effect = format!("may tell why; check browser.executablePath and browser.extraArgs too{quote}");
            return failure.suggest(Step::Doctor, effect);
        };
        failure.ask_user(format!("{remedy}{quote}"))
    }
}
