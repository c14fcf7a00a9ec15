//! Taking a tab to a URL, back, forward or to the same page again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::dialogs::Blocked;
use super::observe::{Observed, Observer, Since};
use super::site_secrets::spread;
use super::{Context, Fields, Method, OnPage, Operation, OperationClass};
use crate::api::fields::{self, Timeout};
use crate::browser::{AgentSession, Browser};
use crate::error::{Error, Result};
use crate::host::policy_checker::PolicyChecker;
use crate::mask::{self, MASK};
use crate::page::tab::navigation::{Arrival, Destination};
use crate::page::{Aim, Download, LoadState, Tab};
use crate::runtime::deadline::{Deadline, TimeoutRange};

pub const NAVIGATION_TIME: TimeoutRange = TimeoutRange::new(20_000, 1000..=120_000);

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
    #[serde(flatten)]
    detour: Detour,
    #[serde(flatten)]
    observed: Observed,
}

/// What a navigation led to, other than a page that is ready for use.
#[derive(Default, Serialize)]
pub(super) struct Detour {
    #[serde(skip_serializing_if = "Option::is_none")]
    download: Option<Download>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'static str>,
    #[serde(flatten)]
    blocked: Option<Blocked>,
    /// The dialog is the new page's, so the navigation is not to be repeated.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    performed: bool,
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
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = OnPage<Arrived>;

    fn parse(fields: Fields) -> Result<Self> {
        let (request, options) = fields::parse_both::<Self, Options>(fields)?;
        Ok(Self { options, ..request })
    }

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?;
        check_destination(cx.service.profiles.policy_checker(), &self.url).await?;
        go(cx, Destination::Url(&self.url), self.options).await
    }
}

/// A caller may hand back the `url` of a reply, which would lead elsewhere.
pub(super) async fn check_destination(policy_checker: &PolicyChecker, url: &str) -> Result<()> {
    if mask::is_masked_url(url) {
        return Err(Error::Invalid(format!(
            "{MASK} in this address stands for a secret that was masked; use `reload` or `back`, or evaluate \
             `location.href` for a tab's exact address. If the word itself is meant, write its R as %52"
        )));
    }
    policy_checker.check(url).await
}

macro_rules! history_operation {
    ($name:ident, $path:literal, $destination:expr) => {
        #[derive(Default, Serialize, Deserialize)]
        pub struct $name(pub Options);

        impl Operation for $name {
            const METHOD: Method = Method::Post;
            const PATH: &'static str = $path;
            const NATURE: OperationClass = OperationClass::Acting;
            type Reply = OnPage<Arrived>;

            async fn run(self, cx: &Context) -> Result<Self::Reply> {
                go(cx, $destination, self.0).await
            }
        }
    };
}

history_operation!(Back, "/back", Destination::History(-1));
history_operation!(Forward, "/forward", Destination::History(1));

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Reload {
    /// Sends the form again that the page is the answer to. Without this, such a page is not reloaded.
    pub resend: bool,
    pub wait_until: Option<Stage>,
    pub timeout_ms: Timeout,
    pub observe: bool,
}

impl Operation for Reload {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/reload";
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = OnPage<Arrived>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let Self { resend, wait_until, timeout_ms, observe } = self;
        let destination = if resend { Destination::Resend } else { Destination::Reload };
        go(cx, destination, Options { wait_until, timeout_ms, observe }).await
    }
}

async fn go(cx: &Context, destination: Destination<'_>, options: Options) -> Result<OnPage<Arrived>> {
    let stays = matches!(destination, Destination::Reload | Destination::Resend);
    let tab = if stays { cx.tab().await? } else { cx.tab_anywhere().await? };
    let deadline = NAVIGATION_TIME.start(options.timeout_ms.0);
    let _turn = tab.turn_to_leave(deadline).await?;
    let _occasion = tab.occasion(Aim::Known);
    let until = options.wait_until.map_or(LoadState::Loaded, LoadState::from);
    let observer = Observer::begin(&tab, options.observe.then_some(Since::Never)).await;
    let browser = cx.browser().await?;
    let detour = travel_for(cx.session().map(Arc::as_ref), &browser, &tab, destination, until, deadline).await?;
    OnPage::with(&tab, Arrived { detour, observed: observer.finish(cx).await }).await
}

/// For a tab that was just opened, and so belongs to whoever is asking.
pub(super) async fn travel(
    browser: &Browser,
    tab: &Arc<Tab>,
    destination: Destination<'_>,
    until: LoadState,
    deadline: Deadline,
) -> Result<Detour> {
    let owner = browser.named(&tab.target_id).ok().and_then(|named| named.owner);
    travel_for(owner.as_deref(), browser, tab, destination, until, deadline).await
}

async fn travel_for(
    session: Option<&AgentSession>,
    browser: &Browser,
    tab: &Arc<Tab>,
    destination: Destination<'_>,
    until: LoadState,
    deadline: Deadline,
) -> Result<Detour> {
    if let Destination::Url(url) = destination
        && tab.entrust(url, session.map(|session| session.name.as_str()))
    {
        spread(browser, tab).await;
    }
    let (watch, mut detour) = (tab.watch(), Detour::default());
    match tab.go(destination, until, deadline).await {
        Ok(Arrival::Page) => {}
        Ok(Arrival::Download) if browser.has_downloads() => {
            detour.download = Some(watch.first_download(deadline).await?)
        }
        Ok(Arrival::Download) => {
            detour.note = Some("that address is a file, which the browser saves where it always does");
        }
        Err(Error::DialogOpen) => (detour.blocked, detour.performed) = (Some(Blocked::of(tab)), watch.navigated()),
        Err(error) => return Err(error),
    }
    Ok(detour)
}
