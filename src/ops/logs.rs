//! A tab's console, errors and requests, and the body of its next response.

use serde::{Deserialize, Serialize};

use super::{Context, Method, OnPage, Operation, OperationClass};
use crate::api::fields::{Count, Timeout};
use crate::error::{Error, Result};
use crate::page::Response;
use crate::page::logs::{Log, Message, PageError, Request, is_zero};
use crate::runtime::deadline::TimeoutRange;
use crate::text::glob::Glob;

pub const RESPONSE_TIME: TimeoutRange = TimeoutRange::new(20_000, 500..=120_000);
const BODY_CHARS: u64 = 200_000;
const MOST_BODY_CHARS: u64 = 5_000_000;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Entries {
    Messages(Vec<Message>),
    Errors(Vec<PageError>),
    Requests(Vec<Request>),
}

#[derive(Serialize)]
pub struct Listing {
    #[serde(flatten)]
    entries: Entries,
    #[serde(flatten)]
    losses: Losses,
}

#[derive(Serialize)]
struct Losses {
    /// For want of room, since the log was last cleared. A filter might have matched any of them.
    #[serde(skip_serializing_if = "is_zero")]
    dropped: usize,
    /// Taken by this call's `clear`, and not shown.
    #[serde(skip_serializing_if = "is_zero")]
    cleared: usize,
}

#[derive(Serialize)]
pub struct Answered {
    response: Response,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Console {
    /// The least that is shown.
    pub level: Option<String>,
    pub clear: bool,
}

impl Operation for Console {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/console";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Listing>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let least = self.level.as_deref().map_or(Ok(0), least_severity)?;
        let tab = cx.tab().await?;
        let shown = |message: &Message| (severity(message.r#type) >= least).then(|| message.clone());
        let (mut messages, losses) = tab.update(|state| select(&mut state.logs.messages, shown, self.clear));
        tab.complete_messages(&mut messages).await;
        OnPage::with(&tab, Listing { entries: Entries::Messages(messages), losses }).await
    }
}

fn least_severity(level: &str) -> Result<u8> {
    match level.trim().to_ascii_lowercase().as_str() {
        "" => Ok(0),
        known @ ("debug" | "log" | "info" | "warn" | "warning" | "error") => Ok(severity(known)),
        _ => Err(Error::Invalid(format!("there is no level {level:?}; use error, warn, info or debug"))),
    }
}

fn severity(level: &str) -> u8 {
    match level {
        "debug" => 0,
        "warn" | "warning" => 2,
        "error" | "assert" => 3,
        _ => 1,
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Errors {
    pub clear: bool,
}

impl Operation for Errors {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/errors";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Listing>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let (mut errors, losses) =
            tab.update(|state| select(&mut state.logs.errors, |it| Some(it.clone()), self.clear));
        tab.complete_errors(&mut errors).await;
        OnPage::with(&tab, Listing { entries: Entries::Errors(errors), losses }).await
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Requests {
    /// A part of the URL or of the resource type.
    pub filter: Option<String>,
    pub clear: bool,
}

impl Operation for Requests {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/requests";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Listing>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("the request log")?;
        let (tab, filter) = (cx.tab().await?, self.filter.unwrap_or_default());
        let is_shown = |request: &Request| request.url.contains(&filter) || request.resource_type.contains(&filter);
        // The filter sees only what is shown, or it could spell a secret out.
        let shown = |request: &Request| Some(request.clone().masked()).filter(is_shown);
        let (requests, losses) = tab.update(|state| select(&mut state.logs.requests, shown, self.clear));
        OnPage::with(&tab, Listing { entries: Entries::Requests(requests), losses }).await
    }
}

/// Clearing takes the entries that are not shown too.
fn select<T>(log: &mut Log<T>, shown: impl Fn(&T) -> Option<T>, clear: bool) -> (Vec<T>, Losses) {
    let shown: Vec<T> = log.entries.iter().filter_map(shown).collect();
    let mut losses = Losses { dropped: log.dropped, cleared: 0 };
    if clear {
        losses.cleared = std::mem::take(log).entries.len() - shown.len();
    }
    (shown, losses)
}

#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResponseBody {
    /// A glob of the whole URL if it has a `*`, else a part of it.
    pub url: String,
    #[serde(default)]
    pub max_chars: Count,
    #[serde(default)]
    pub timeout_ms: Timeout,
}

impl Operation for ResponseBody {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/response/body";
    const NATURE: OperationClass = OperationClass::Reading;
    type Reply = OnPage<Answered>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, deadline) = (cx.tab().await?, RESPONSE_TIME.start(self.timeout_ms.0));
        let awaited = format!("a response that matches {:?}; start this before the action that sends it", self.url);
        let glob = self.url.contains('*').then(|| Glob::new(if self.url == "*" { "**" } else { &self.url }));
        let wanted = move |url: &str| glob.as_ref().map_or_else(|| url.contains(&self.url), |glob| glob.matches(url));
        let most_chars = self.max_chars.0.unwrap_or(BODY_CHARS).clamp(1, MOST_BODY_CHARS) as usize;
        let response = deadline.run(&awaited, tab.unless_gone(tab.next_response(wanted, most_chars))).await?;
        OnPage::with(&tab, Answered { response }).await
    }
}
