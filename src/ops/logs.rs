//! A tab's console, errors and requests, and the body of its next response.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::fields::{Count, Timeout};
use super::{Context, Method, Nature, OnPage, Operation};
use crate::deadline::Allowance;
use crate::error::Result;
use crate::glob::Glob;
use crate::page::Response;
use crate::page::logs::{Message, PageError, Request};

pub const RESPONSE_TIME: Allowance = Allowance::new(20_000, 500..=120_000);
const BODY_CHARS: u64 = 200_000;
const MOST_BODY_CHARS: u64 = 5_000_000;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Entries {
    Messages(Vec<Message>),
    Errors(Vec<PageError>),
    Requests(Vec<Request>),
    Response(Response),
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
    const NATURE: Nature = Nature::Reading;
    type Reply = OnPage<Entries>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let least = self.level.map_or(0, |level| severity(&level.to_ascii_lowercase()));
        let is_shown = |message: &Message| severity(message.r#type) >= least;
        let mut messages = tab.update(|state| select(&mut state.logs.messages, is_shown, self.clear));
        tab.complete_messages(&mut messages).await;
        OnPage::with(&tab, Entries::Messages(messages)).await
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
    const NATURE: Nature = Nature::Reading;
    type Reply = OnPage<Entries>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let mut errors = tab.update(|state| select(&mut state.logs.errors, |_| true, self.clear));
        tab.complete_errors(&mut errors).await;
        OnPage::with(&tab, Entries::Errors(errors)).await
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
    const NATURE: Nature = Nature::Reading;
    type Reply = OnPage<Entries>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("the request log")?;
        let (tab, filter) = (cx.tab().await?, self.filter.unwrap_or_default());
        let is_shown = |request: &Request| request.url.contains(&filter) || request.resource_type.contains(&filter);
        let requests = tab.update(|state| select(&mut state.logs.requests, is_shown, self.clear));
        OnPage::with(&tab, Entries::Requests(requests)).await
    }
}

/// Clearing takes the entries that are not shown too.
fn select<T: Clone>(log: &mut VecDeque<T>, is_shown: impl Fn(&T) -> bool, clear: bool) -> Vec<T> {
    let shown = log.iter().filter(|entry| is_shown(entry)).cloned().collect();
    log.retain(|_| !clear);
    shown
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
    const NATURE: Nature = Nature::Reading;
    type Reply = OnPage<Entries>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, deadline) = (cx.tab().await?, RESPONSE_TIME.start(self.timeout_ms.0));
        let awaited = format!("a response that matches {:?}; start this before the action that sends it", self.url);
        let glob = self.url.contains('*').then(|| Glob::new(if self.url == "*" { "**" } else { &self.url }));
        let wanted = move |url: &str| glob.as_ref().map_or_else(|| url.contains(&self.url), |glob| glob.matches(url));
        let most_chars = self.max_chars.0.unwrap_or(BODY_CHARS).clamp(1, MOST_BODY_CHARS) as usize;
        let response = deadline.run(&awaited, tab.unless_gone(tab.next_response(wanted, most_chars))).await?;
        OnPage::with(&tab, Entries::Response(response)).await
    }
}
