//! Says what an action or a navigation changed.

pub mod popups;
pub mod problems;

use std::sync::Arc;

use futures_util::future::{OptionFuture, join_all};
use serde::Serialize;

use super::Context;
use super::snapshot::READING_TIME;
use crate::cdp::protocol::target::TargetId;
use crate::error::{Error, Result};
use crate::mask::{self, Place};
use crate::page::read::{Look, Start, Unfinished};
use crate::page::tab::dialogs::Dialog;
use crate::page::{Landing, Tab, TabEvent, Watch};
use crate::snapshot;
use crate::text::quote::{abridged, inert, quoted};

/// How two lines of `changes` start, for those who shorten or rewrite it.
pub const DOWNLOADED: &str = "downloaded: ";
pub const PAGE_HEADING: &str = "page ";

const LONGEST_TEXT: usize = 300;
const MOST_NEW_TABS: usize = 10;
const MOST_DOWNLOADS: usize = 10;

/// What the page is compared with afterwards.
#[derive(Clone, Copy)]
pub enum Since {
    /// The page as it is now.
    Now,
    /// The page as the last observation saw it: for a wait, and for an answer to a dialog.
    LastLook,
    /// Nothing, as it is about to be left.
    Never,
}

/// What a person would have noticed. Only `landing` is told without `observe`.
#[derive(Default, Serialize)]
pub struct Observed {
    #[serde(flatten)]
    landing: Landing,
    #[serde(skip_serializing_if = "Option::is_none")]
    changes: Option<String>,
    /// `changes` ends in a view of another page.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    navigated: bool,
}

enum PageNews {
    Changes(Option<String>),
    Overview(String),
}

/// Costs no call for a request without `observe`.
pub struct Observer {
    watch: Watch,
    observation: Option<Observation>,
}

impl Observer {
    /// Call it before the work. A page that cannot be read stops no action.
    pub async fn begin(tab: &Arc<Tab>, since: Option<Since>) -> Self {
        let observation = OptionFuture::from(since.map(|since| Box::pin(Observation::begin(tab, since)))).await;
        Self { watch: tab.watch(), observation }
    }

    /// With `observe`, waits briefly for the page to settle first.
    pub async fn finish(self, cx: &Context) -> Observed {
        let observed = OptionFuture::from(self.observation.map(|observation| Box::pin(observation.finish(cx)))).await;
        Observed { landing: self.watch.landing(), ..observed.unwrap_or_default() }
    }
}

struct Observation {
    tab: Arc<Tab>,
    watch: Watch,
    start: Start,
    before: Option<Look>,
    earlier_dialogs: Vec<String>,
}

impl Drop for Observation {
    fn drop(&mut self) {
        self.tab.end_action();
    }
}

impl Observation {
    async fn begin(tab: &Arc<Tab>, since: Since) -> Self {
        let before = match (since, tab.last_look()) {
            (Since::Never, _) => None,
            (Since::LastLook, Some(last)) => Some(last),
            _ => look(tab).await.ok(),
        };
        let earlier_dialogs = dialogs(tab).into_iter().map(|dialog| dialog.id).collect();
        Self { tab: Arc::clone(tab), watch: tab.watch(), start: tab.begin_action(), before, earlier_dialogs }
    }

    async fn finish(self, cx: &Context) -> Observed {
        let unfinished = self.tab.come_to_rest(&self.watch, self.start).await;
        let after = look(&self.tab).await;
        let looks: Vec<&Look> = self.before.iter().chain(&after).collect();
        let mut lines =
            problems::lines(&self.tab.problems_since(self.start), &self.tab.notices_since(self.start, &looks));
        let page = after.map(|after| self.compare(&after));
        let navigated = matches!(page, Ok(PageNews::Overview(_)));
        lines.extend(self.dialog_lines());
        lines.extend(self.new_tab_lines(cx).await);
        lines.extend(self.watch.seen().iter().filter_map(download_line).take(MOST_DOWNLOADS));
        lines.extend(left_out_lines(&self.watch.seen()));
        lines.extend(unfinished_line(&unfinished));
        lines.extend(match page {
            Ok(PageNews::Changes(changes)) => changes,
            Ok(PageNews::Overview(overview)) => Some(overview),
            Err(Error::DialogOpen) => None,
            Err(_) if self.tab.is_closed() => Some("the tab has closed".to_owned()),
            Err(error) => Some(format!("the page could not be read: {error}")),
        });
        let changes = if lines.is_empty() { "nothing changed".to_owned() } else { lines.join("\n") };
        Observed { changes: Some(changes), navigated, ..Observed::default() }
    }

    fn compare(&self, after: &Look) -> PageNews {
        let before = self.before.as_ref().filter(|before| before.document == after.document);
        if let Some(before) = before.filter(|before| before.url == after.url) {
            return PageNews::Changes(snapshot::changes(&before.outline, &after.outline));
        }
        let url = address(&after.url);
        let heading = format!("{PAGE_HEADING}{} at {}", short(&after.outline.title), inert(&url));
        match before.and_then(|before| snapshot::few_changes(&before.outline, &after.outline)) {
            Some(changes) => PageNews::Changes(Some(format!("{heading}\n{changes}"))),
            None => PageNews::Overview(format!("{heading}\n{}", snapshot::overview(&after.outline))),
        }
    }

    fn dialog_lines(&self) -> Vec<String> {
        let is_news = |dialog: &Dialog| dialog.closed_by.is_none() || !self.earlier_dialogs.contains(&dialog.id);
        let line = |dialog: Dialog| {
            let kind = serde_json::json!(dialog.r#type);
            let state = if dialog.closed_by.is_none() { "waits to be accepted or dismissed" } else { "was answered" };
            format!("{} dialog {} {state}: {}", kind.as_str().unwrap_or_default(), dialog.id, short(&dialog.message))
        };
        dialogs(&self.tab).into_iter().filter(is_news).map(line).collect()
    }

    async fn new_tab_lines(&self, cx: &Context) -> Vec<String> {
        let opened = self.watch.seen().into_iter().filter_map(|event| match event {
            TabEvent::Popup(id) => Some(new_tab_line(cx, id)),
            _ => None,
        });
        join_all(opened.take(MOST_NEW_TABS)).await.into_iter().flatten().collect()
    }
}

async fn look(tab: &Arc<Tab>) -> Result<Look> {
    let deadline = READING_TIME.start(None);
    let look = tab.run(deadline, "the page's content", tab.take_look(deadline)).await?;
    tab.check_url().await?;
    Ok(look)
}

fn dialogs(tab: &Tab) -> Vec<Dialog> {
    let lists = tab.browser_state().dialogs;
    lists.recent.into_iter().chain(lists.pending).collect()
}

/// `None` if it has closed again, as one that only began a download does.
async fn new_tab_line(cx: &Context, id: TargetId) -> Option<String> {
    let named = popups::arrived(cx, &id).await?;
    let url = named.tab.url();
    let place = if named.tab.check_shown(&url).await.is_ok() { address(&url) } else { "a denied address".into() };
    let status = named.tab.landing().http_status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
    (!named.tab.is_closed()).then(|| format!("new tab {} at {}{status}", named.tab_id(), inert(&place)))
}

fn download_line(event: &TabEvent) -> Option<String> {
    let TabEvent::Download(download) = event else { return None };
    let path = inert(&download.path.to_string_lossy()).to_string();
    Some(match download.outcome() {
        Some(Ok(())) => format!("{DOWNLOADED}{path}"),
        Some(Err(error)) => error.to_string(),
        None => format!("still downloading: {path}"),
    })
}

fn left_out_lines(seen: &[TabEvent]) -> Vec<String> {
    let tabs = seen.iter().filter(|it| matches!(it, TabEvent::Popup(_))).count().saturating_sub(MOST_NEW_TABS);
    let files = seen.iter().filter(|it| matches!(it, TabEvent::Download(_))).count().saturating_sub(MOST_DOWNLOADS);
    let counts = [(tabs, "new tab"), (files, "download")].into_iter().filter(|(more, _)| *more > 0);
    counts.map(|(more, what)| format!("and {more} more {what}(s)")).collect()
}

fn unfinished_line(unfinished: &Unfinished) -> Option<String> {
    match unfinished {
        Unfinished { navigation: true, .. } => Some("still loading the next page".to_owned()),
        Unfinished { requests: 0, is_busy, .. } => {
            is_busy.then(|| "the page still shows that it is at work".to_owned())
        }
        Unfinished { requests, .. } => Some(format!("still waiting for {requests} request(s)")),
    }
}

fn address(url: &str) -> String {
    abridged(&mask::text(Place::Address, url), LONGEST_TEXT).to_string()
}

fn short(text: &str) -> String {
    quoted(&abridged(&mask::text(Place::Page, text), LONGEST_TEXT))
}
