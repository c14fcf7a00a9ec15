//! Who else would lose something if a session ended a browser.

use super::Service;
use crate::browser::{Named, Profile};
use crate::error::{Error, Result};

/// One other user of the profile's browser, in words.
pub(super) fn other_user(service: &Service, profile: &Profile, session: &str) -> Option<String> {
    let mut users: Vec<_> = service.sessions.at_work_on(&profile.name).into_iter().map(Some).collect();
    if let Some(connection) = profile.connection() {
        let browser = &connection.browser;
        // We only leave an attached browser, which costs its own tabs nothing.
        let is_at_stake = |named: &Named| {
            named.owner.is_some() || !is_blank(named) && (connection.is_ours_to_close() || named.tab.is_ours())
        };
        let tabs = browser.listed_tabs().into_iter().filter(is_at_stake);
        users.extend(tabs.map(|named| named.owner.map(|owner| owner.name.clone())));
        users.extend(browser.isolated_sessions().into_iter().map(Some));
        users.extend(browser.recorders(None).into_iter().chain(browser.relay_users()));
    }
    let other = users.into_iter().find(|user| user.as_deref() != Some(session))?;
    Some(other.map_or("someone without a session".to_owned(), |name| format!("session \"{name}\"")))
}

/// As the tab that a browser starts with is.
pub(super) fn is_blank(named: &Named) -> bool {
    matches!(named.tab.url().as_str(), "about:blank" | "data:,") && !named.tab.is_held()
}

pub(super) fn require_sole_use(service: &Service, profile: &Profile, session: &str, what: &str) -> Result<()> {
    let Some(other) = other_user(service, profile, session) else { return Ok(()) };
    Err(Error::Conflict(format!(
        "{other} is using the browser of profile \"{}\", and {what} would end it; `tabhand end-session` closes your own \
         tabs, and the user can run this command without a session",
        profile.name
    )))
}

pub fn check_shutdown(service: &Service, session: &str) -> Result<()> {
    service.profiles.known().iter().try_for_each(|profile| require_sole_use(service, profile, session, "a shutdown"))
}
