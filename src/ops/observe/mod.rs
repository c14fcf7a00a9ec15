//! Says what an action or a navigation changed.

pub mod popups;
pub mod problems;

use std::sync::Arc;

use futures_util::future::OptionFuture;
use tokio::time::Instant;

use super::look::with_seen;
use super::{Context, page_tools};
use crate::api::spec::timeouts;
use crate::api::{Change, Dialog, Effects, FailureKind, Observe, OverviewLine, Result};
use crate::cdp::protocol::target::TargetId;
use crate::mask::{self, Place};
use crate::page::clipboard::Content;
use crate::page::read::{PageReading, Start, Unfinished};
use crate::page::{Tab, TabEvent, Watch};
use crate::runtime::join::join_all;
use crate::snapshot::view::{self, View};
use crate::text::quote::{abridged, inert, quoted};

const LONGEST_TEXT: usize = 300;
/// The most characters of a step's changes, or of its view of a new page.
const STEP_CHARS: usize = 3000;
/// The next plan is written from what a flow ends with, and a cut there costs the caller a turn.
const FLOW_CHARS: usize = 9000;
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

/// Costs no call for a request without `observe`.
pub struct Observer {
    watch: Watch,
    observation: Option<Observation>,
}

impl Observer {
    /// Call it before the work. A page that cannot be read stops no action.
    pub async fn begin(cx: &Context, tab: &Arc<Tab>, since: Option<Since>) -> Self {
        let since = since.filter(|_| cx.scope.observe != Observe::Off);
        let observation = OptionFuture::from(since.map(|since| Box::pin(Observation::begin(tab, since)))).await;
        Self { watch: tab.watch(), observation }
    }

    /// Adds what was observed to `effects`. With `observe`, it first waits briefly for the page to settle.
    pub async fn finish(self, cx: &Context, mut effects: Effects) -> Effects {
        if let Some(observation) = self.observation {
            let changes = Box::pin(observation.finish(cx)).await;
            effects.navigated = matches!(changes.last(), Some(Change::Overview { .. }));
            match cx.scope.observe {
                Observe::List | Observe::Aside => effects.change_list = Some(changes),
                _ => effects.changes = Some(Change::text_of(&changes)),
            }
        }
        Effects { landing: self.watch.landing(), ..effects }
    }
}

struct Observation {
    tab: Arc<Tab>,
    watch: Watch,
    start: Start,
    before: Option<PageReading>,
    earlier_dialogs: Vec<String>,
    earlier_copy: Option<Instant>,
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
        Self {
            tab: Arc::clone(tab),
            watch: tab.watch(),
            start: tab.begin_action(),
            before,
            earlier_dialogs,
            earlier_copy: last_copy(tab),
        }
    }

    async fn finish(self, cx: &Context) -> Vec<Change> {
        let unfinished = self.tab.wait_until_settled(&self.watch, self.start).await;
        let after = look(&self.tab).await;
        let looks: Vec<&PageReading> = self.before.iter().chain(&after).collect();
        let lines = problems::lines(&self.tab.problems_since(self.start), &self.tab.notices_since(self.start, &looks));
        let page = after.map(|after| compare(cx, &self.tab, self.before.as_ref(), &after, STEP_CHARS));
        let mut changes: Vec<_> = lines.into_iter().map(event).chain(self.new_dialogs()).collect();
        if last_copy(&self.tab) != self.earlier_copy {
            changes.push(event("the page copied something, which `clipboard` reads".to_owned()));
        }
        changes.extend(self.new_tab_lines(cx).await.into_iter().map(event));
        changes.extend(self.watch.seen().iter().filter_map(download).take(MOST_DOWNLOADS));
        changes.extend(left_out_lines(&self.watch.seen()).into_iter().chain(unfinished_line(&unfinished)).map(event));
        match page {
            Ok(page) => changes.extend(with_tools(&self.tab, page).await),
            Err(failure) if failure.kind == FailureKind::DialogOpen || failure.is_of_held_form() => {}
            Err(_) if self.tab.is_closed() => changes.push(event("the tab has closed".to_owned())),
            Err(failure) => changes.push(event(format!("the page could not be read: {failure}"))),
        }
        changes
    }

    fn new_dialogs(&self) -> Vec<Change> {
        let is_news = |dialog: &Dialog| dialog.closed_by.is_none() || !self.earlier_dialogs.contains(&dialog.id);
        let line = |dialog: Dialog| {
            let is_open = dialog.closed_by.is_none();
            let state = if is_open { "waits to be accepted or dismissed" } else { "was answered" };
            let text = format!("{} dialog {} {state}: {}", dialog.r#type, dialog.id, quoted(&short(&dialog.message)));
            Change::Dialog { text, is_open }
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

/// What has changed since `before`, or else a view of the page. `None` if it cannot be read.
pub async fn page_since(
    cx: &Context,
    tab: &Arc<Tab>,
    before: Option<&PageReading>,
    must_show: bool,
) -> Option<Vec<Change>> {
    let after = look(tab).await.ok()?;
    let changes = compare(cx, tab, before, &after, FLOW_CHARS);
    let has_shown = changes.iter().any(|change| matches!(change, Change::Added { .. } | Change::Overview { .. }));
    let changes = if must_show && !has_shown { compare(cx, tab, None, &after, FLOW_CHARS) } else { changes };
    Some(with_tools(tab, changes).await)
}

/// Ends the view of a new page by saying that it has tools.
async fn with_tools(tab: &Tab, mut changes: Vec<Change>) -> Vec<Change> {
    if let Some(Change::Overview { lines }) = changes.last_mut() {
        lines.extend(page_tools::mention(tab).await.map(|text| OverviewLine { text, is_alert: false }));
    }
    changes
}

fn compare(
    cx: &Context,
    tab: &Tab,
    before: Option<&PageReading>,
    after: &PageReading,
    max_chars: usize,
) -> Vec<Change> {
    let before = before.filter(|before| before.document == after.document);
    if let Some(before) = before.filter(|before| before.url == after.url) {
        return view::changes(&before.outline, &after.outline, max_chars);
    }
    let heading = Change::Page { title: short(&after.outline.title), url: address(&after.url) };
    let few = before.and_then(|before| view::few_changes(&before.outline, &after.outline, max_chars));
    let overview = || vec![with_seen(cx, tab, |seen| View::of(&after.outline).overview(max_chars, seen))];
    [heading].into_iter().chain(few.unwrap_or_else(overview)).collect()
}

pub async fn look(tab: &Arc<Tab>) -> Result<PageReading> {
    let deadline = timeouts::READING.start(None);
    let look = tab.run(deadline, "the page's content", tab.take_look(deadline)).await?;
    tab.check_url().await?;
    Ok(look)
}

fn last_copy(tab: &Tab) -> Option<Instant> {
    tab.read(|state| {
        state.copies.latest.as_ref().filter(|(.., it)| matches!(it, Content::Items(_))).map(|(_, at, _)| *at)
    })
}

fn dialogs(tab: &Tab) -> Vec<Dialog> {
    let lists = tab.browser_state().dialogs;
    lists.recent.into_iter().chain(lists.pending).collect()
}

/// `None` if it has closed again, as one that only began a download does.
async fn new_tab_line(cx: &Context, id: TargetId) -> Option<String> {
    let listed = popups::arrived(cx, &id).await?;
    let url = listed.tab.url();
    let place = if listed.tab.check_shown(&url).await.is_ok() { address(&url) } else { "a denied address".into() };
    let status = listed.tab.landing().http_status.map(|status| format!(" (HTTP {status})")).unwrap_or_default();
    (!listed.tab.is_closed()).then(|| format!("new tab {} at {}{status}", listed.tab_id(), inert(&place)))
}

fn event(text: String) -> Change {
    Change::Event { text }
}

fn download(seen: &TabEvent) -> Option<Change> {
    let TabEvent::Download(download) = seen else { return None };
    // The page names the file, and a reply's `path` members are not masked later.
    let path = mask::text(Place::Page, &download.path.to_string_lossy()).into_owned();
    Some(match download.outcome() {
        Some(Ok(())) => Change::Downloaded { path, on_node: false },
        Some(Err(failure)) => event(failure.to_string()),
        None => event(format!("still downloading: {}", inert(&path))),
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
    abridged(&mask::text(Place::Page, text), LONGEST_TEXT).into_owned()
}
