//! Starting and stopping a trace.

use serde::{Deserialize, Serialize};

use super::{Context, Done, Engine, Method, OnTab, Operation, OperationClass, promptly, recordings};
use crate::browser::playwright::install::Playwright;
use crate::browser::recording::{Kind, Saved};
use crate::cdp::protocol::target::TargetId;
use crate::error::{Error, Result};

#[derive(Default, Serialize, Deserialize)]
pub struct StartTrace {
    pub screenshots: Option<bool>,
    pub snapshots: Option<bool>,
    pub sources: Option<bool>,
    pub engine: Option<Engine>,
}

#[derive(Serialize)]
pub struct Started {
    kind: Engine,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<String>,
}

impl Operation for StartTrace {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/trace/start";
    const NATURE: OperationClass = OperationClass::Tracing;
    type Reply = OnTab<Started>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (screenshots, snapshots) = (self.screenshots != Some(false), self.snapshots != Some(false));
        let sources = self.sources == Some(true);
        if sources && matches!(self.engine, Some(Engine::Tabhand)) {
            return Err(Error::Invalid("sources goes only with a Playwright trace; leave one of the two out".into()));
        }
        let (tab, browser, session) = (cx.tab().await?, cx.browser().await?, cx.session().cloned());
        let prefers_playwright = Playwright::is_set_up(&cx.service.home)
            && !cx.profile()?.is_restricted()
            && !browser.is_playwright_tracing(session.as_deref());
        let kind = self.engine.unwrap_or(if prefers_playwright { Engine::Playwright } else { Engine::Tabhand });
        match kind {
            Engine::Tabhand => promptly(browser.start_own_trace(session, screenshots, snapshots)).await?,
            Engine::Playwright => {
                cx.profile()?.require_full_access("a Playwright trace, which records every tab,")?;
                let trace = browser.start_playwright_trace(session, [screenshots, snapshots, sources]).await?;
                trace.step("trace start").await.capture(&tab).await;
            }
        }
        Ok(OnTab::with(&tab, Started { kind, note: recordings::note_on_earlier(cx, Kind::Trace).await }))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct StopTrace {
    pub path: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Stopped {
    /// A trace outlasts its tabs.
    #[serde(skip_serializing_if = "Option::is_none")]
    target_id: Option<TargetId>,
    #[serde(flatten)]
    saved: Saved,
}

impl Operation for StopTrace {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/trace/stop";
    const NATURE: OperationClass = OperationClass::Tracing;
    type Reply = Done<Stopped>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let named = cx.profile()?.running().and_then(|browser| cx.find_tab(&browser).ok()?);
        let saved = recordings::stop(cx, Kind::Trace, self.path.as_deref()).await?;
        Ok(Done::with(Stopped { target_id: named.map(|named| named.tab.target_id.clone()), saved }))
    }
}
