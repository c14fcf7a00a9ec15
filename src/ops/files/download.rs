//! Saving a download under a chosen name: one that we start, or the next that comes.

use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use tokio::time::sleep;

use crate::api::{Download, Effects, Failure, FailureKind, Locator, OnTab, Result, WaitForDownload};
use crate::browser::Browser;
use crate::history::Deed;
use crate::host::safe_paths::Destination;
use crate::ops::dialogs::blocked;
use crate::ops::history::Before;
use crate::ops::{Context, Handler, on_tab};
use crate::page::input::ClickOptions;
use crate::page::{self, Frame, Tab};
use crate::snapshot::naming::Use;

/// A click may open something unrelated that fails or shows first. Its real download gets this long to begin.
const TIME_FOR_ANOTHER: Duration = Duration::from_millis(500);
const ASKED_AGAIN: &str = "the browser showed the file, so it was requested a second time to save it";

enum Trigger {
    Click(Locator),
    CurrentDocument(String),
}

impl Handler for Download {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let trigger = self.element.map(Trigger::Click).or(self.expected_url.map(Trigger::CurrentDocument));
        save(cx, trigger, self.path).await
    }
}

impl Handler for WaitForDownload {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        save(cx, None, self.path).await
    }
}

async fn save(cx: &Context, trigger: Option<Trigger>, path: Option<String>) -> Result<OnTab<Effects>> {
    cx.profile()?.require_full_access("downloading")?;
    let destination = path.as_ref().map(|path| Destination::for_named_download(&cx.folders(), path)).transpose()?;
    let (tab, browser) = (cx.tab().await?, cx.browser().await?);
    let deadline = cx.deadline();
    let _takeover = deadline.run("the browser", browser.take_downloads()).await?;
    let (mut note, before) = (None, Before::of(&tab));
    let is_of_document = matches!(trigger, Some(Trigger::CurrentDocument(_)));
    let started = async {
        let _lock = match trigger {
            None => None,
            Some(_) => Some(tab.lock_for_action(deadline).await?),
        };
        let _armed_action = trigger.as_ref().and_then(|_| tab.begin_armed_action(page::Aim::Known));
        let next = browser.next_download(&tab, destination);
        // A plain wait does not hold the tab, so a dialog does not end it: someone else may answer that.
        let Some(trigger) = trigger else {
            let awaited = "a download; the wait must begin before the download does";
            return deadline.run(awaited, tab.unless_gone(next)).await;
        };
        let watch = tab.watch();
        // A download that is redirected to another site becomes a navigation, which the policy may refuse only now.
        let begun = async {
            tokio::select! { biased; next = next => next, error = watch.denied() => Err(error) }
        };
        match trigger {
            Trigger::Click(element) => {
                let input = tab.input(deadline);
                let subject = cx.subject(&input, &element, Use::Press).await?;
                let (world, earlier, document) = (&subject.element.world, browser.tabs(), tab.main_frame().document);
                let _own_files = world.download_blob_navigations();
                let mut diversion =
                    deadline.run("the browser", browser.save_shown_files(&tab, world.frame_id())).await?;
                input.click(&subject, &ClickOptions::default()).await?;
                watch.settle(deadline).await?;
                let rescue = async {
                    let shown = tokio::select! {
                        biased;
                        Some(status) = diversion.refused() => Err(refusal(status)),
                        main = tab.shown_file(Some(document)) => Ok((Arc::clone(&tab), main)),
                        shown = file_in_popup(&browser, &tab, earlier) => shown,
                    };
                    sleep(TIME_FOR_ANOTHER).await;
                    let (shower, main) = shown?;
                    note = Some(ASKED_AGAIN.to_owned()).filter(|_| main.url.starts_with("http"));
                    shower.save_shown_file(&main).await?;
                    std::future::pending().await
                };
                let begun = async {
                    tokio::select! { biased; begun = begun => begun, failed = rescue => failed }
                };
                let awaited =
                    format!("a download: {element} was clicked, but started none; take a snapshot to see what it did");
                deadline.run(&awaited, tab.unless_interrupted(begun)).await
            }
            Trigger::CurrentDocument(url) => {
                tab.check_downloadable()?;
                let url = Some(url).filter(|url| url != Download::ANY_URL);
                note = (url.is_none() && tab.url().starts_with("http")).then(|| ASKED_AGAIN.to_owned());
                let ask = async { tab.main_world().await?.call::<()>("saving.saveDocument", (url,)).await };
                tab.run(deadline, "the page", ask).await?;
                watch.settle(deadline).await?;
                deadline.run("the server to send the document again", tab.unless_interrupted(begun)).await
            }
        }
    };
    let saved = match started.await {
        Err(Failure { kind: FailureKind::DialogOpen, .. }) => blocked(&tab, None),
        started => {
            let download = Some(started?.saved(deadline).await?.into());
            let deed =
                if is_of_document { Deed::SaveDocument(path.as_deref()) } else { Deed::Download(path.as_deref()) };
            Effects { download, note, found: cx.record_input(&tab, before, deed), ..Effects::default() }
        }
    };
    Ok(on_tab(&tab, saved))
}

/// Waits until a tab that `opener` opens, and that is none of `seen`, shows a file.
async fn file_in_popup(browser: &Browser, opener: &Tab, mut seen: Vec<Arc<Tab>>) -> Result<(Arc<Tab>, Frame)> {
    let mut showing = FuturesUnordered::new();
    loop {
        let is_new = |tab: &Tab| {
            tab.opener.as_ref() == Some(&opener.target_id) && seen.iter().all(|seen| seen.target_id != tab.target_id)
        };
        let popup = tokio::select! {
            Some(shown) = showing.next() => return Ok(shown),
            popup = browser.attached(is_new) => popup?,
        };
        seen.push(Arc::clone(&popup));
        showing.push(async move { (Arc::clone(&popup), popup.shown_file(None).await) });
    }
}

fn refusal(status: i64) -> Failure {
    Failure::act_failed(format!("nothing was saved: the server answered with HTTP status {status}"))
}
