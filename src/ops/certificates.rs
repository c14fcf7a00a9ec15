//! Brings a newly allowed certificate to a running browser, which reads them only when it starts.

use super::Context;
use super::dispatch::sharing;
use crate::api::{Failure, Result, Step};
use crate::browser::{Browser, ListedTab, Profile};
use crate::host::certificates;
use crate::page::tab::navigation::how_to_trust;

/// Starts the browser anew if its certificates are out of date, and nobody would lose anything.
pub(super) async fn renew(cx: &Context, url: &str) -> Result<()> {
    let profile = cx.profile()?;
    let may_need_them = cx.scope.tab.is_none() && url.get(..6).is_some_and(|it| it.eq_ignore_ascii_case("https:"));
    let Some(connection) = profile.connection().filter(|_| may_need_them && are_outdated(cx, &profile)) else {
        return Ok(());
    };
    let others_at_work = cx.service.sessions.at_work_on(&profile.name).len() > usize::from(cx.session().is_some());
    if others_at_work || !holds_nothing(&connection.browser) {
        return Ok(());
    }
    let headless = connection.launch.as_ref().map(|launch| launch.headless).filter(|it| it.source == "request");
    for listed in connection.browser.listed_tabs() {
        cx.session().inspect(|session| session.forget(&listed.tab));
    }
    connection.retire();
    profile.start(headless.map(|it| it.on)).await.map(drop)
}

/// If the user has already allowed a certificate that the browser does not know, says so instead of asking for one.
pub(super) fn explain(cx: &Context, failure: Failure) -> Failure {
    if failure.remedy() != Some(&how_to_trust()) || !cx.profile().is_ok_and(|profile| are_outdated(cx, &profile)) {
        return failure;
    }
    failure
        .noting("the allowed certificates have changed since the browser started")
        .suggest(Step::StopBrowser, "closes it and its tabs, and the next one has them")
}

fn are_outdated(cx: &Context, profile: &Profile) -> bool {
    let connection = profile.connection();
    let launch = connection.as_ref().and_then(|connection| connection.launch.as_ref());
    launch.is_some_and(|launch| launch.certificates != certificates::trusted(cx.config()))
}

fn holds_nothing(browser: &Browser) -> bool {
    let is_unused = |listed: &ListedTab| {
        let is_empty = sharing::is_blank(listed) || listed.tab.main_frame().shows_error_page;
        is_empty && listed.label.is_none() && listed.tab.is_replaceable()
    };
    browser.listed_tabs().iter().all(is_unused)
        && browser.isolated_sessions().is_empty()
        && browser.recording_sessions(None).is_empty()
        && browser.relay_users().is_empty()
        && !browser.is_downloading()
}
