//! A profile's browser as a person would start it: with a window, and with nothing to drive it by.

use std::fs::File;
use std::path::PathBuf;

use super::{Plan, Process};
use crate::api::{Failure, FailureKind, Result};
use crate::config::{Config, ProfileConfig};
use crate::host::env;
use crate::host::folders::make_private;
use crate::host::home::Home;
use crate::host::policy_checker::PolicyChecker;
use crate::os;

/// While it exists, the daemon starts no browser on the profile.
pub struct LoginWindow<'a> {
    home: &'a Home,
    plan: Plan<'a>,
    _lock: File,
}

impl<'a> LoginWindow<'a> {
    pub fn reserve(home: &'a Home, config: &'a Config, profile: &'a ProfileConfig) -> Result<Self> {
        let name = &profile.name;
        if !profile.is_managed() {
            return Err(Failure::unsupported(format!("tabhand does not start the browser of profile \"{name}\""))
                .advice("sign in in that browser itself, or name a managed profile with --browser-profile"));
        }
        if !os::has_display(&env) {
            let cause = "there is no desktop for a window: neither DISPLAY nor WAYLAND_DISPLAY is set";
            return Err(Failure::new(FailureKind::NoDisplay, cause)
                .advice("sign in through `tabhand view`, or on another machine and then use `tabhand state`"));
        }
        let plan = Plan::new(config, profile, Some(false))?;
        home.prepare()?;
        make_private(&home.profile_dir(name))?;
        let failed = || Failure::while_trying(format!("lock profile \"{name}\""));
        let lock = os::append_private(&lock_file(home, name)).map_err(failed())?;
        if !os::try_lock(&lock).map_err(failed())? {
            return Err(in_use(name));
        }
        Ok(Self { home, plan, _lock: lock })
    }

    /// Fails while a person has such a window on the profile.
    pub fn require_none(home: &Home, profile: &str) -> Result<()> {
        let is_open = File::open(lock_file(home, profile)).is_ok_and(|lock| matches!(os::try_lock(&lock), Ok(false)));
        if is_open { Err(in_use(profile)) } else { Ok(()) }
    }

    /// Returns when the browser has ended and has saved its data.
    pub async fn show(self, url: &str, policy_checker: &PolicyChecker, on_open: &dyn Fn()) -> Result<()> {
        let Plan { config, executable, .. } = &self.plan;
        let (proxy, flags) = self.plan.prepare(self.home, policy_checker).await?;
        if let Some(proxy) = &proxy {
            proxy.guard().go_by_first_page(url).await;
        }
        let mut signals = os::Signals::new()?;
        let arguments = flags.arguments_for_person(url);
        let mut process = Process::spawn_for_person(&executable.path, &arguments, &config.network.variables)?;
        on_open();
        tokio::select! {
            ended_well = process.wait() => return match ended_well {
                true => Ok(_ = process.end(Process::CLOSING_TIME).await),
                false => {
                    let (program, output) = (executable.path.display(), process.kill_and_read_errors().await);
                    Err(Failure::failed(format!("{program} did not start, or crashed. Its last output was:\n{output}")))
                }
            },
            () = signals.next() => {}
            // This reads the config again and again, so that a `tabhand allow` reaches the proxy.
            _ = policy_checker.config().until(&|config| !config.enabled) => {}
        }
        os::ask_to_quit(process.pid);
        Err(Failure::failed(match process.end(Process::CLOSING_TIME).await {
            true => "interrupted, so the window was closed; the logins made so far are kept",
            false => "interrupted, and the browser had to be killed; the latest logins may be lost",
        }))
    }
}

fn lock_file(home: &Home, profile: &str) -> PathBuf {
    home.profile_dir(profile).join("login.lock")
}

fn in_use(profile: &str) -> Failure {
    Failure::conflict(format!("a person is signing in on profile \"{profile}\", in a window of `tabhand login`"))
        .advice("try again once they have closed it")
}
