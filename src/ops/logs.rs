//! A tab's console, errors and requests, and the body of its next response.

use super::{Context, Handler, on_page};
use crate::api::{
    Console, ConsoleReply, Errors, ErrorsReply, Failure, LogLosses, PageRequest, ReadRequest, Requests, RequestsReply,
    ResponseBody, ResponseBodyReply, Result,
};
use crate::page::logs::{Log, Message, PageError};
use crate::text::glob::Glob;

const DETAIL_CHARS: u64 = 4000;
const BODY_CHARS: u64 = 200_000;
const MOST_BODY_CHARS: u64 = 5_000_000;

impl Handler for Console {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let least = self.level.as_deref().map_or(Ok(0), least_severity)?;
        let tab = cx.tab().await?;
        let shown = |message: &Message| (severity(message.r#type) >= least).then(|| message.clone());
        let (mut messages, mut losses) = tab.update(|state| select(&mut state.logs.messages, shown, self.clear));
        if self.since_navigation {
            let page = tab.read(|state| state.logs.page);
            losses.note_earlier(messages.extract_if(.., |message| message.page != page).count(), self.clear);
        }
        tab.complete_messages(&mut messages).await;
        on_page(&tab, ConsoleReply { messages: messages.into_iter().map(Into::into).collect(), losses }).await
    }
}

fn least_severity(level: &str) -> Result<u8> {
    match level.trim().to_ascii_lowercase().as_str() {
        "" => Ok(0),
        known @ ("debug" | "log" | "info" | "warn" | "warning" | "error") => Ok(severity(known)),
        _ => Err(Failure::invalid(format!("there is no level {level:?}")).advice("use error, warn, info or debug")),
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

impl Handler for Errors {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = cx.tab().await?;
        let shown = |error: &PageError| Some(error.clone());
        let (mut errors, mut losses) = tab.update(|state| select(&mut state.logs.errors, shown, self.clear));
        if self.since_navigation {
            let page = tab.read(|state| state.logs.page);
            losses.note_earlier(errors.extract_if(.., |error| error.page() != page).count(), self.clear);
        }
        tab.complete_errors(&mut errors).await;
        on_page(&tab, ErrorsReply { errors: errors.into_iter().map(Into::into).collect(), losses }).await
    }
}

impl Handler for Requests {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("the request log")?;
        let (tab, filter) = (cx.tab().await?, self.filter.unwrap_or_default());
        let is_shown = |request: &PageRequest| request.url.contains(&filter) || request.resource_type.contains(&filter);
        // The filter sees only what is shown, or it could spell a secret out.
        let (requests, losses) = tab
            .update(|state| select(&mut state.logs.requests.log, |it| Some(it.masked()).filter(is_shown), self.clear));
        on_page(&tab, RequestsReply { requests, losses }).await
    }
}

impl Handler for ReadRequest {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("the request log")?;
        let most_chars = self.max_chars.unwrap_or(DETAIL_CHARS).clamp(1, MOST_BODY_CHARS) as usize;
        let tab = cx.tab().await?;
        on_page(&tab, tab.request_detail(&self.id, most_chars).await?).await
    }
}

/// Clearing takes the entries that are not shown too.
fn select<T, S>(log: &mut Log<T>, shown: impl Fn(&T) -> Option<S>, clear: bool) -> (Vec<S>, LogLosses) {
    let shown: Vec<S> = log.entries.iter().filter_map(shown).collect();
    let mut losses = LogLosses { dropped: log.dropped, ..LogLosses::default() };
    if clear {
        losses.cleared = std::mem::take(log).entries.len() - shown.len();
    }
    (shown, losses)
}

impl LogLosses {
    fn note_earlier(&mut self, count: usize, were_cleared: bool) {
        *(if were_cleared { &mut self.cleared } else { &mut self.earlier }) += count;
    }
}

impl Handler for ResponseBody {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, deadline) = (cx.tab().await?, cx.deadline());
        let awaited = format!("a response that matches {:?}; start this before the action that sends it", self.url);
        let glob = self.url.contains('*').then(|| Glob::new(if self.url == "*" { "**" } else { &self.url }));
        let wanted = move |url: &str| glob.as_ref().map_or_else(|| url.contains(&self.url), |glob| glob.matches(url));
        let most_chars = self.max_chars.unwrap_or(BODY_CHARS).clamp(1, MOST_BODY_CHARS) as usize;
        let response = deadline.run(&awaited, tab.unless_gone(tab.next_response(wanted, most_chars))).await?;
        on_page(&tab, ResponseBodyReply { response }).await
    }
}
