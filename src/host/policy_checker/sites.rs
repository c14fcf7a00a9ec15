//! Keeps a bounded session to its sites, and remembers which other hosts its pages asked for.

use std::sync::{Arc, Mutex};

use crate::api::{Failure, FailureKind, Result};
use crate::mask::{self, Place};
use crate::policy::{BoundRules, Host};
use crate::runtime::sync::Locked;

const MOST_REMEMBERED: usize = 256;
const MOST_TOLD_AT_ONCE: usize = 12;

pub struct SiteLimit {
    pub rules: BoundRules,
    /// Each host, and whether the caller has been told of it.
    refused: Mutex<Vec<(String, bool)>>,
}

impl SiteLimit {
    pub fn new(rules: BoundRules) -> Arc<Self> {
        Arc::new(Self { rules, refused: Mutex::default() })
    }

    /// For a document. The failure names the host, so it is not told again.
    pub(super) fn check(&self, url: &str) -> Result<()> {
        match Host::and_port_of_str(url) {
            Some((host, port)) if !self.rules.reaches(&host, port) => {
                let (name, sites) = (self.name_of(&host, port), self.rules.bounds().sites.join(", "));
                let cause = format!("navigation blocked: {name} is not among this session's sites ({sites})");
                Err(Failure::new(FailureKind::NavigationBlocked, cause)
                    .ask_user("only the user can add it, in a new session"))
            }
            _ => Ok(()),
        }
    }

    /// Whether a connection may be made. A refusal is kept for `take_refused`.
    pub fn admits(&self, host: &Host, port: u16) -> bool {
        if self.rules.reaches(host, port) {
            return true;
        }
        let (name, mut refused) = (self.name_of(host, port), self.refused.locked());
        if refused.len() < MOST_REMEMBERED && refused.iter().all(|(known, _)| *known != name) {
            refused.push((name, false));
        }
        false
    }

    /// Gives each host once.
    pub fn take_refused(&self) -> Vec<String> {
        let mut refused = self.refused.locked();
        let news = refused.iter_mut().filter_map(|(name, is_told)| (!std::mem::replace(is_told, true)).then_some(name));
        news.take(MOST_TOLD_AT_ONCE).map(|name| mask::text(Place::Address, name).into_owned()).collect()
    }

    /// With the port only where that is the cause.
    fn name_of(&self, host: &Host, port: u16) -> String {
        if self.rules.sites.iter().any(|site| site.matches(host)) { host.authority(port) } else { host.to_string() }
    }
}
