//! Taking a tab to a URL, back, forward or to the same page again.

use serde::{Deserialize, Serialize};

use super::dialogs::Blocked;
use super::fields::Timeout;
use super::observe::{Observed, Observer, Since};
use super::{Context, Fields, Method, OnPage, Operation, fields};
use crate::deadline::Allowance;
use crate::error::{Error, Result};
use crate::page::navigation::{Arrival, Destination};
use crate::page::{Download, LoadState};

pub const NAVIGATION_TIME: Allowance = Allowance::new(20_000, 1000..=120_000);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Commit,
    DomContentLoaded,
    Load,
}

impl From<Stage> for LoadState {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Commit => Self::Committed,
            Stage::DomContentLoaded => Self::DomContentLoaded,
            Stage::Load => Self::Loaded,
        }
    }
}

/// What every kind of navigation takes.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Options {
    /// `load` by default.
    pub wait_until: Option<Stage>,
    pub timeout_ms: Timeout,
    /// Adds `changes`, a short view of the new page, to the reply.
    pub observe: bool,
}

#[derive(Serialize)]
pub struct Arrived {
    #[serde(skip_serializing_if = "Option::is_none")]
    download: Option<Download>,
    #[serde(flatten)]
    blocked: Option<Blocked>,
    #[serde(flatten)]
    observed: Observed,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Navigate {
    pub url: String,
    #[serde(flatten, skip_deserializing)]
    pub options: Options,
}

impl Operation for Navigate {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/navigate";
    type Reply = OnPage<Arrived>;

    fn parse(fields: Fields) -> Result<Self> {
        Ok(Self { options: fields::parse(fields.clone())?, ..fields::parse(fields)? })
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?;
        cx.service.profiles.gate().check(&self.url).await?;
        go(cx, Destination::Url(&self.url), self.options).await
    }
}

macro_rules! history_operation {
    ($name:ident, $path:literal, $destination:expr) => {
        #[derive(Default, Serialize, Deserialize)]
        pub struct $name(pub Options);

        impl Operation for $name {
            const METHOD: Method = Method::Post;
            const PATH: &'static str = $path;
            type Reply = OnPage<Arrived>;

            async fn run(self, cx: &Context) -> Result<Self::Reply> {
                go(cx, $destination, self.0).await
            }
        }
    };
}

history_operation!(Back, "/back", Destination::History(-1));
history_operation!(Forward, "/forward", Destination::History(1));
history_operation!(Reload, "/reload", Destination::Reload);

async fn go(cx: &Context, destination: Destination<'_>, options: Options) -> Result<OnPage<Arrived>> {
    let tab = if matches!(destination, Destination::Reload) { cx.tab().await? } else { cx.tab_anywhere().await? };
    let deadline = NAVIGATION_TIME.start(options.timeout_ms.0);
    let _turn = deadline.within(tab.lock()).await.ok_or_else(|| deadline.expired("an earlier action on this tab"))?;
    let until = options.wait_until.map_or(LoadState::Loaded, LoadState::from);
    let observer = Observer::begin(&tab, options.observe.then_some(Since::Never)).await;
    let (watch, mut download, mut blocked) = (tab.watch(), None, None);
    match tab.go(destination, until, deadline).await {
        Ok(Arrival::Download) if cx.browser().await?.has_downloads() => {
            download = Some(watch.first_download(deadline).await?);
        }
        Ok(_) => {}
        Err(Error::DialogOpen) => blocked = Some(Blocked::of(&tab)),
        Err(error) => return Err(error),
    }
    OnPage::with(&tab, Arrived { download, blocked, observed: observer.finish(cx).await }).await
}
