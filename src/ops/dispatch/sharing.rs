//! Who else would lose something if a session ended a browser, or cleared what its tabs share.

use std::sync::Arc;

use crate::api::{Failure, Result, Step};
use crate::browser::{Browser, ListedTab, Profile};
use crate::ops::{Context, Service};
use crate::page::Tab;

/// One other user of the profile's browser, in words.
pub fn other_user(service: &Service, profile: &Profile, session: &str) -> Option<String> {
    let mut users: Vec<_> = service.sessions.at_work_on(&profile.name).into_iter().map(Some).collect();
    if let Some(connection) = profile.connection() {
        let browser = &connection.browser;
        // Stopping an attached browser only disconnects from it, so the tabs that were there before us are safe.
        let is_at_stake = |listed: &ListedTab| {
            listed.owner.is_some() || !is_blank(listed) && (connection.is_ours_to_close() || listed.tab.is_ours())
        };
        let tabs = browser.listed_tabs().into_iter().filter(is_at_stake);
        users.extend(tabs.map(|listed| listed.owner.map(|owner| owner.name.clone())));
        users.extend(browser.isolated_sessions().into_iter().map(Some));
        users.extend(browser.recording_sessions(None).into_iter().chain(browser.relay_users()));
    }
    let other = users.into_iter().find(|user| user.as_deref() != Some(session))?;
    Some(in_words(other.as_deref()))
}

fn in_words(session: Option<&str>) -> String {
    session.map_or("someone without a session".to_owned(), |name| format!("session \"{name}\""))
}

/// Names someone other than the caller's session who has a tab that shares the cookies of `tab`. Only tabs at a URL for
/// which `counts` holds are considered.
pub fn neighbour(cx: &Context, browser: &Browser, tab: &Tab, counts: impl Fn(&str) -> bool) -> Option<String> {
    let session = cx.session()?;
    let is_anothers = |listed: &ListedTab| match &listed.owner {
        Some(owner) => !cx.is_in(owner),
        None => !is_blank(listed) && !listed.tab.sessions().contains(&session.name),
    };
    let shares = |other: &Tab| Arc::ptr_eq(&other.environment, &tab.environment) && counts(&other.url());
    let other = browser.listed_tabs().into_iter().find(|listed| is_anothers(listed) && shares(&listed.tab))?;
    Some(in_words(other.owner.as_ref().map(|owner| owner.name.as_str())))
}

/// Refuses to let a session clear `what` while a `neighbour` uses it.
pub async fn check_clearing(cx: &Context, tab: &Tab, what: &str, counts: impl Fn(&str) -> bool) -> Result<()> {
    let Some(other) = neighbour(cx, &*cx.browser().await?, tab, counts) else { return Ok(()) };
    Err(Failure::conflict(format!("{other} has a tab that uses the same {what}, so nothing was cleared"))
        .suggest(Step::Isolate, "gives a new session its own, and the user can run this command without a session"))
}

/// Whether it is empty and unused, like the tab that a browser starts with.
pub fn is_blank(listed: &ListedTab) -> bool {
    matches!(listed.tab.url().as_str(), "about:blank" | "data:,") && !listed.tab.is_held()
}

pub fn require_sole_use(service: &Service, profile: &Profile, session: &str, what: &str) -> Result<()> {
    let Some(other) = other_user(service, profile, session) else { return Ok(()) };
    Err(Failure::conflict(format!(
        "{other} is using the browser of profile \"{}\", and {what} would end it",
        profile.name
    ))
    .suggest(
        Step::EndSession(session.to_owned()),
        "closes your own tabs, and the user can run this command without a session",
    ))
}

pub fn check_shutdown(service: &Service, session: &str) -> Result<()> {
    service.profiles.known().iter().try_for_each(|profile| require_sole_use(service, profile, session, "a shutdown"))
}
