//! The profiles that the config names. Each starts, watches and stops its own browser.

mod back_off;
pub(super) mod carried_settings;
mod connection;
mod opening;
mod profile;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

pub use self::profile::{Profile, StopOutcome, run_to_completion};
use crate::api::Result;
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::policy_checker::PolicyChecker;
use crate::runtime::join::join_all;
use crate::runtime::sync::Locked;

pub struct Profiles {
    home: Home,
    policy_checker: PolicyChecker,
    known: Mutex<HashMap<String, Arc<Profile>>>,
}

impl Profiles {
    pub fn new(home: Home, config: Arc<ConfigFile>) -> Self {
        Self { home, policy_checker: PolicyChecker::new(config), known: Mutex::default() }
    }

    pub fn policy_checker(&self) -> &PolicyChecker {
        &self.policy_checker
    }

    /// The profile of that name, or the default one.
    pub fn get(&self, name: Option<&str>) -> Result<Arc<Profile>> {
        let config = self.policy_checker.config().current()?;
        let name = &config.profile(name)?.name;
        let mut known = self.known.locked();
        if let Some(profile) = known.get(name) {
            return Ok(profile.clone());
        }
        known.retain(|name, profile| config.profile(Some(name)).is_ok() || Arc::strong_count(profile) > 1);
        let profile = Arc::new(Profile::new(name.clone(), self.home.clone(), self.policy_checker.clone()));
        known.insert(name.clone(), profile.clone());
        Ok(profile)
    }

    pub fn any_in_use(&self) -> bool {
        self.known.locked().values().any(|profile| profile.is_in_use())
    }

    /// The profiles that have been used since the daemon started.
    pub fn known(&self) -> Vec<Arc<Profile>> {
        self.known.locked().values().cloned().collect()
    }

    pub async fn stop_all(&self) {
        join_all(self.known().iter().map(Profile::stop)).await;
    }
}
