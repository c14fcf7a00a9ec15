//! A daemon and a site: all that most tests need.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::{env, thread};

use serde_json::{Value, json};

use super::{Api, Daemon, Home, Outcome, Site, Tab};

/// Idle daemons with the default config and a running browser. Their homes' janitors end them with this process.
static WARM: Mutex<Vec<Daemon>> = Mutex::new(Vec::new());
/// Tests take turns on a daemon that someone else runs.
static OUTSIDE: Mutex<()> = Mutex::new(());

enum Source {
    Own(Daemon),
    Warm(Daemon),
    Outside { _turn: MutexGuard<'static, ()> },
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
    /// With `TABHAND_TEST_PORT`, `TABHAND_TEST_TOKEN` and `TABHAND_TEST_PROFILE` set, it uses that running daemon.
    pub fn shared() -> Fixture {
        let (api, source) = match env::var("TABHAND_TEST_PORT") {
            Ok(port) => {
                let token = env::var("TABHAND_TEST_TOKEN").expect("TABHAND_TEST_PORT needs TABHAND_TEST_TOKEN");
                let api = Api { port: port.parse().unwrap(), token, profile: env::var("TABHAND_TEST_PROFILE").ok() };
                (api, Source::Outside { _turn: OUTSIDE.lock().unwrap_or_else(PoisonError::into_inner) })
            }
            Err(_) => {
                let idle = WARM.lock().unwrap().pop();
                let daemon = idle.unwrap_or_else(|| Daemon::start(Home::new(json!({}))));
                (daemon.api.clone(), Source::Warm(daemon))
            }
        };
        api.post("/start", json!({}));
        Fixture { earlier_tabs: api.tab_ids(), api, site: Site::start(), source: Some(source) }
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
        match &self.source {
            Some(Source::Own(daemon) | Source::Warm(daemon)) => daemon,
            _ => panic!("this test needs the daemon's process or home, so it cannot use TABHAND_TEST_PORT"),
        }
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
            Some(Source::Warm(daemon)) => {
                // Cookies ignore ports, so the next test's site would get them.
                self.api.post("/cookies/clear", json!({}));
                self.close_new_tabs();
                WARM.lock().unwrap().push(daemon);
            }
            Some(Source::Outside { _turn }) => self.close_new_tabs(),
            Some(Source::Own(_)) | None => {}
        }
    }
}
