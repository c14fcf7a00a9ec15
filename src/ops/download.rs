//! Saving a download under a chosen name: one that we start, or the next that comes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::dialogs::Blocked;
use super::fields::{Timeout, required};
use super::upload::TRANSFER_TIME;
use super::{Context, Method, Nature, OnTab, Operation};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::host::guarded::Destination;
use crate::page::input::Clicking;
use crate::page::{self, Tab};
use crate::refs::Ref;

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Download {
    pub r#ref: Option<Ref>,
    pub path: Option<String>,
    /// Saves what the tab shows, if that is `expected_url`.
    pub current_document: bool,
    pub expected_url: Option<String>,
    pub timeout_ms: Timeout,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct WaitForDownload {
    pub path: Option<String>,
    pub timeout_ms: Timeout,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Saved {
    File { download: page::Download },
    Blocked(Blocked),
}

enum Trigger {
    Click(Ref),
    CurrentDocument(String),
}

impl Operation for Download {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/download";
    const NATURE: Nature = Nature::Acting;
    type Reply = OnTab<Saved>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let trigger = match (self.current_document, self.r#ref) {
            (true, Some(_)) => return Err(Error::Invalid("give either ref or currentDocument".into())),
            (true, None) => Trigger::CurrentDocument(required(self.expected_url, "expectedUrl")?),
            (false, reference) => {
                required(self.path.as_ref(), "path")?;
                Trigger::Click(required(reference, "ref")?)
            }
        };
        save(cx, Some(trigger), self.path, self.timeout_ms).await
    }
}

impl Operation for WaitForDownload {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/wait/download";
    const NATURE: Nature = Nature::Reading;
    type Reply = OnTab<Saved>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        save(cx, None, self.path, self.timeout_ms).await
    }
}

async fn save(cx: &Context, trigger: Option<Trigger>, path: Option<String>, timeout: Timeout) -> Result<OnTab<Saved>> {
    cx.profile()?.require_full_access("downloading")?;
    let home = &cx.service.home;
    home.prepare_temp_root()?;
    let destination = path.map(|path| Destination::inside(&home.downloads_dir(), &path)).transpose()?;
    let (tab, browser) = (cx.tab().await?, cx.browser().await?);
    let deadline = TRANSFER_TIME.start(timeout.0);
    let _takeover = deadline.run("the browser", browser.take_downloads()).await?;
    let started = async {
        let _turn = match trigger {
            None => None,
            Some(_) => Some(tab.turn(deadline).await?),
        };
        let next = browser.next_download(&tab, destination);
        // A wait leaves the tab to others, who may answer its dialogs.
        let Some(trigger) = trigger else {
            let awaited = "a download; the wait must begin before the download does";
            return deadline.run(awaited, tab.unless_gone(next)).await;
        };
        let watch = tab.watch();
        let awaited = trigger.pull(&tab, deadline).await?;
        watch.settle(deadline).await?;
        // A download that is redirected to another site becomes a navigation, which the policy may refuse only now.
        let unless_denied = async {
            tokio::select! { biased; next = next => next, error = watch.denied() => Err(error) }
        };
        deadline.run(&awaited, tab.unless_interrupted(unless_denied)).await
    };
    let saved = match started.await {
        Err(Error::DialogOpen) => Saved::Blocked(Blocked::of(&tab)),
        started => Saved::File { download: started?.saved(deadline).await? },
    };
    Ok(OnTab::with(&tab, saved))
}

impl Trigger {
    /// Returns what to say was awaited, should no download follow.
    async fn pull(&self, tab: &Arc<Tab>, deadline: Deadline) -> Result<String> {
        Ok(match self {
            Self::Click(reference) => {
                let hand = tab.hand(deadline);
                hand.click(&hand.subject(reference).await?, &Clicking::default()).await?;
                format!("a download: {reference} was clicked, but started none; take a snapshot to see what it did")
            }
            Self::CurrentDocument(url) => {
                let ask = async { tab.main_world().await?.call::<()>("files.saveDocument", (url,)).await };
                tab.run(deadline, "the page", ask).await?;
                "the server to send the document again".into()
            }
        })
    }
}
