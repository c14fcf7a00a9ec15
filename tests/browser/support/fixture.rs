//! A daemon and a site: all that most tests need.

use std::sync::Mutex;
use std::{env, thread};

use serde_json::{Value, json};

use super::{Api, Daemon, Home, Outcome, Site, Tab, UserBrowser};

/// Idle daemons with the default config and a running browser. Their homes' janitors end them with this process.
static WARM: Mutex<Vec<(Daemon, Option<UserBrowser>)>> = Mutex::new(Vec::new());

/// Whether [`Fixture::shared`] goes through the extension.
pub fn is_through_extension() -> bool {
    env::var("TABHAND_TEST_DRIVER").is_ok_and(|driver| driver == "extension")
}

enum Source {
    Own(Daemon),
    Warm(Daemon, Option<UserBrowser>),
}

pub struct Fixture {
    pub api: Api,
    pub site: Site,
    source: Option<Source>,
    earlier_tabs: Vec<String>,
}

impl Fixture {
    /// For tests of pages. The test has the browser to itself, but it has served other tests and will serve more: only
    /// tabs and cookies are reset. Use `with_config` to change anything else about the profile, or to count on `t1`.
    ///
    /// With `TABHAND_TEST_DRIVER=extension`, it is a user's own browser, reached through the extension.
    pub fn shared() -> Fixture {
        let idle = WARM.lock().unwrap().pop();
        let (daemon, user) = idle.unwrap_or_else(|| {
            let profile = if is_through_extension() { "chrome" } else { "default" };
            let daemon = Daemon::start(Home::new(json!({ "browser": { "defaultProfile": profile } })));
            let user = is_through_extension().then(|| UserBrowser::paired_with(&daemon.home));
            (daemon, user)
        });
        let api = daemon.api.clone();
        api.post("/start", json!({}));
        Fixture { earlier_tabs: api.tab_ids(), api, site: Site::start(), source: Some(Source::Warm(daemon, user)) }
    }

    /// A new daemon, whose browser has not started. See [`Home::new`] for `overrides`.
    pub fn with_config(overrides: Value) -> Fixture {
        Fixture::in_home(Home::new(overrides))
    }

    pub fn in_home(home: Home) -> Fixture {
        let daemon = Daemon::start(home);
        let api = daemon.api.clone();
        Fixture { api, site: Site::start(), source: Some(Source::Own(daemon)), earlier_tabs: Vec::new() }
    }

    /// Serves `html` and opens it in a new tab, loaded.
    #[track_caller]
    pub fn open(&self, html: &str) -> Tab {
        self.api.open(&self.site.page(html))
    }

    #[track_caller]
    pub fn daemon(&self) -> &Daemon {
        let (Source::Own(daemon) | Source::Warm(daemon, _)) = self.source.as_ref().unwrap();
        daemon
    }

    #[track_caller]
    pub fn home(&self) -> &Home {
        &self.daemon().home
    }

    #[track_caller]
    pub fn cli(&self, args: &[&str]) -> String {
        self.home().cli(args)
    }

    #[track_caller]
    pub fn try_cli(&self, args: &[&str]) -> Outcome {
        self.home().try_cli(args)
    }

    fn close_new_tabs(&self) {
        for id in self.api.tab_ids().iter().filter(|id| !self.earlier_tabs.contains(id)) {
            // A popup may have closed itself meanwhile, so the status doesn't matter.
            self.api.request("DELETE", &format!("/tabs/{id}"), json!({}));
        }
    }
}

impl Drop for Fixture {
    fn drop(&mut self) {
        match self.source.take() {
            // A daemon that saw a test fail is not trusted with another.
            _ if thread::panicking() => {}
            Some(Source::Warm(daemon, user)) => {
                // Cookies ignore ports, so the next test's site would get them.
                match &user {
                    Some(user) => user.call("Storage.clearCookies", json!({})),
                    None => self.api.post("/cookies/clear", json!({})),
                };
                self.close_new_tabs();
                WARM.lock().unwrap().push((daemon, user));
            }
            Some(Source::Own(_)) | None => {}
        }
    }
}
