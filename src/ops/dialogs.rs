//! Seeing and answering a tab's dialogs.

use serde::{Deserialize, Serialize};

use super::observe::{Observed, Observer, Since};
use super::{Context, Done, Method, OnPage, Operation, OperationClass, promptly};
use crate::api::fields::{self, Timeout, Verbatim};
use crate::error::{Error, Result};
use crate::page::Tab;
use crate::page::tab::dialogs::{self, BrowserState};
use crate::runtime::deadline::TimeoutRange;

const ARMED_TIME: TimeoutRange = TimeoutRange::new(120_000, 500..=120_000);

/// What a reply says in place of its result when a dialog holds the page.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Blocked {
    blocked_by_dialog: bool,
    browser_state: BrowserState,
}

impl Blocked {
    pub fn of(tab: &Tab) -> Self {
        Self { blocked_by_dialog: true, browser_state: tab.browser_state() }
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    /// Required: rubbish must not count as a dismissal.
    pub accept: Option<bool>,
    #[serde(default, deserialize_with = "fields::verbatim")]
    pub prompt_text: Option<Verbatim>,
    pub dialog_id: Option<String>,
    #[serde(default)]
    pub timeout_ms: Timeout,
    /// Adds `changes` to the reply, if a dialog was pending.
    #[serde(default)]
    pub observe: bool,
}

#[derive(Serialize)]
pub struct Answered {
    /// The dialog that was pending. Without one, the answer waits for the next.
    #[serde(skip_serializing_if = "Option::is_none")]
    answered: Option<String>,
    #[serde(flatten)]
    observed: Observed,
}

impl Operation for Answer {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/hooks/dialog";
    const NATURE: OperationClass = OperationClass::Acting;
    type Reply = Done<Answered>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let accept = fields::required(self.accept, "accept")?;
        if !accept && self.prompt_text.as_ref().is_some_and(|text| !text.0.is_empty()) {
            return Err(Error::Invalid(
                "a prompt that is dismissed takes no text; accept it, or leave the text out".into(),
            ));
        }
        let answer = dialogs::Answer { accept, prompt_text: self.prompt_text.map(|text| text.0) };
        let (tab, armed_for) = (cx.tab().await?, ARMED_TIME.limit(self.timeout_ms.0));
        let is_pending = tab.read(|state| state.dialogs.is_blocking());
        let observer = Observer::begin(&tab, (self.observe && is_pending).then_some(Since::LastLook)).await;
        let answered = promptly(tab.answer_dialog(answer, self.dialog_id.as_deref(), armed_for)).await?;
        Ok(Done::with(Answered { answered, observed: observer.finish(cx).await }))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct List {}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    browser_state: BrowserState,
    /// An answer waits for the next dialog.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    armed: bool,
    /// Why the answer that was armed last went unused.
    #[serde(skip_serializing_if = "Option::is_none")]
    lapsed: Option<&'static str>,
}

impl Operation for List {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/dialogs";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Listing>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let (armed, lapsed) = tab.read(|state| (state.armed.answer.is_armed(), state.armed.answer.lapse()));
        OnPage::with(&tab, Listing { browser_state: tab.browser_state(), armed, lapsed }).await
    }
}
