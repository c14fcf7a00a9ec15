//! `tabhand login`. This process runs the window, since the daemon may have been started with no desktop.

use std::sync::Arc;

use argh::{ArgsInfo, FromArgs};

use super::Local;
use crate::api::{Failure, ListTabs, Machine, Result, Scope, Stop};
use crate::browser::launch::LoginWindow;
use crate::cli::Invocation;
use crate::cli::print::tell;
use crate::client::Socket;
use crate::commands::{Output, Reach};
use crate::host::config_file::ConfigFile;
use crate::host::policy_checker::{ConnectError, PolicyChecker};
use crate::policy::{Denial, with_host_to_allow};

/// Sign in by hand, in an ordinary window of the profile that nothing drives. Returns when you close it.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "login", example = "tabhand login https://accounts.example.com")]
#[argh(note = "For a site that refuses a browser under automation. It first closes the profile's browser.")]
pub struct Login {
    /// the page to open
    #[argh(positional)]
    url: String,
    /// close the profile's browser even if a session has tabs in it
    #[argh(switch)]
    force: bool,
}

impl Local for Login {
    const REACH: Reach = Reach::Machine;
    const ALSO_TAKES: &[&str] = &["--browser-profile"];

    fn run(self, cli: &Invocation) -> Result<Output> {
        cli.refuse_timeout()?;
        let config_file = Arc::new(ConfigFile::new(&cli.home));
        let config = config_file.current()?;
        config.require_enabled()?;
        let profile = config.profile(cli.flags.browser_profile.as_deref())?;
        let url = url::Url::parse(&self.url).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or_else(|| Failure::invalid("give the page's whole address, which starts with https://"))?;

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let runtime = runtime.map_err(Failure::while_trying("start"))?;
        let window = LoginWindow::reserve(&cli.home, &config, profile)?;
        let policy_checker = PolicyChecker::new(config_file);
        runtime.block_on(policy_checker.check(url.as_str())).map_err(|denial| with_host_to_allow(denial, &url))?;
        self.close_browser(cli, &profile.name)?;
        let on_open = || tell("sign in, and then close the window (on macOS, quit that browser)");
        let outcome = runtime.block_on(window.show(url.as_str(), &policy_checker, &on_open));
        // A name that is still being looked up must not keep the command from ending.
        runtime.shutdown_background();
        for place in policy_checker.refused_for(Denial::PublicPage) {
            tell(&format!("the window was kept from {place}: {}", ConnectError::Denied(Denial::PublicPage)));
        }
        outcome.map(|()| Output::plain(format!("the window was closed; profile \"{}\" keeps its logins", profile.name)))
    }
}

impl Login {
    fn close_browser(&self, cli: &Invocation, profile: &str) -> Result<()> {
        if Socket::connect(&cli.home)?.is_none() {
            return Ok(());
        }
        let scope = Scope { profile: Some(profile.into()), machine: Machine::Host, ..Scope::default() };
        let tabs = if self.force { Vec::new() } else { cli.ask(&ListTabs {}, &scope)?.tabs };
        if let Some(session) = tabs.iter().find_map(|tab| tab.session.as_ref()) {
            return Err(Failure::conflict(format!("session \"{session}\" has tabs in the browser of this profile"))
                .advice("wait until it has ended, or add --force, which closes them"));
        }
        let stop = cli.ask(&Stop {}, &scope)?;
        if stop.stopped {
            tell("closed the profile's browser, with its tabs");
        }
        Output::default().saved_recordings(&stop.saved).warnings.iter().for_each(|warning| tell(warning));
        Ok(())
    }
}
