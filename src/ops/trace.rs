//! Starting and stopping a trace, and recording the operations between.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::routes::Route;
use super::{Context, Engine, Fields, Method, Nature, OnTab, Operation, fields, promptly};
use crate::browser::Browser;
use crate::browser::sidecar::trace::{self as playwright, PlaywrightTrace};
use crate::browser::trace::{Attachment, Recorder, Trace};
use crate::cdp::protocol::page;
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::host::guarded::Destination;
use crate::host::playwright::Playwright;
use crate::host::random;
use crate::page::Tab;
use crate::page::capture::{Area, ImageType};
use crate::page::logs::clipped;
use crate::sync::Locked;

const CAPTURE_TIME: Duration = Duration::from_secs(5);
const COLLECTING_TIME: Duration = Duration::from_secs(40);
const LONGEST_FIELD: usize = 500;
/// Traces get passed around, so typed text, scripts, cookies and credentials are not among these.
const RECORDED_FIELDS: [&str; 9] = ["kind", "ref", "startRef", "endRef", "inputRef", "selector", "element", "x", "y"];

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
}

impl Operation for StartTrace {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/trace/start";
    const NATURE: Nature = Nature::Tracing;
    type Reply = OnTab<Started>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, browser) = (cx.tab().await?, cx.browser().await?);
        browser.trace.locked().take_if(|recorder| matches!(recorder, Recorder::Playwright(trace) if trace.is_lost()));
        if browser.trace.locked().is_some() {
            return Err(Error::Conflict("a trace is already running; `tabhand trace stop` saves it".into()));
        }
        let (screenshots, snapshots) = (self.screenshots != Some(false), self.snapshots != Some(false));
        let prefers_playwright = Playwright::is_set_up(&cx.service.home) && !cx.profile()?.is_restricted();
        let kind = self.engine.unwrap_or(if prefers_playwright { Engine::Playwright } else { Engine::Tabhand });
        let recorder = match kind {
            Engine::Tabhand => Recorder::Own(promptly(Trace::start(&browser, screenshots, snapshots)).await?.into()),
            Engine::Playwright => {
                cx.profile()?.require_full_access("a Playwright trace, which records every tab,")?;
                let trace = PlaywrightTrace::start(&browser, screenshots, snapshots, self.sources == Some(true));
                Recorder::Playwright(trace.await?.into())
            }
        };
        *browser.trace.locked() = Some(recorder.clone());
        if let Recorder::Playwright(trace) = recorder {
            trace.step("trace start").await.capture(&tab).await;
        }
        Ok(OnTab::with(&tab, Started { kind }))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct StopTrace {
    pub path: Option<String>,
}

#[derive(Serialize)]
pub struct Saved {
    path: PathBuf,
    kind: Engine,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Operation for StopTrace {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/trace/stop";
    const NATURE: Nature = Nature::Tracing;
    type Reply = OnTab<Saved>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let home = &cx.service.home;
        let path = self.path.unwrap_or_else(|| format!("browser-trace-{}.zip", random::uuid()));
        let destination = Destination::for_recording(home, &path)?;
        let none_runs = || Error::Conflict("no trace is running; `tabhand trace start` begins one".into());
        let browser = cx.profile()?.running().ok_or_else(none_runs)?;
        let tab = cx.tab_anywhere().await?;
        let recorder = browser.trace.locked().take().ok_or_else(none_runs)?;
        let (kind, truncated) = match recorder {
            Recorder::Own(trace) => {
                let collected = Deadline::after(COLLECTING_TIME).run("Chrome's trace", trace.collect(&browser)).await;
                (Engine::Tabhand, trace.save(&destination)? || collected.is_err())
            }
            Recorder::Playwright(trace) => trace.save(&destination).await.map(|()| (Engine::Playwright, false))?,
        };
        Ok(OnTab::with(&tab, Saved { path: destination.path().into(), kind, truncated }))
    }
}

/// An operation that runs while its profile is being traced.
pub(super) enum Step {
    Own(OwnStep),
    Playwright { step: playwright::Step, browser: Arc<Browser> },
}

impl Step {
    pub async fn begin(cx: &Context, route: &Route, fields: &Fields) -> Option<Self> {
        let browser = cx.profile().ok()?.running()?;
        let recorder = browser.trace.locked().clone().filter(|_| route.nature.is_traced())?;
        match recorder {
            Recorder::Own(trace) => Some(Self::Own(OwnStep::begin(browser, trace, route, fields))),
            // What concerns no page, such as stopping a frozen browser, must not wait for Playwright.
            Recorder::Playwright(_) if !route.nature.concerns_page() => None,
            Recorder::Playwright(trace) => {
                Some(Self::Playwright { step: trace.step(&title(route, fields)).await, browser })
            }
        }
    }

    pub async fn end(self, cx: &Context, failure: Option<&Error>) {
        match self {
            Self::Own(step) => step.end(cx, failure).await,
            Self::Playwright { step, browser } => {
                if let Ok(Some(named)) = cx.find_tab(&browser)
                    && named.tab.check_url().await.is_ok()
                {
                    step.capture(&named.tab).await;
                }
            }
        }
    }
}

/// As a command would be written: `click e12`, `tabs open https://example.com/`.
fn title(route: &Route, fields: &Fields) -> String {
    let segments = route.path.split('/').filter(|word| !matches!(*word, "" | "act") && !word.starts_with(':'));
    let words = (route.method == Method::Delete).then_some("delete").into_iter().chain(segments).map(str::to_owned);
    let values = RECORDED_FIELDS.iter().chain(&["url"]).filter_map(|name| fields::trimmed(fields.get(*name)?));
    words.chain(values).collect::<Vec<_>>().join(" ").chars().take(LONGEST_FIELD).collect()
}

pub(super) struct OwnStep {
    browser: Arc<Browser>,
    trace: Arc<Trace>,
    entry: Fields,
    began: Instant,
    may_change_page: bool,
}

impl OwnStep {
    fn begin(browser: Arc<Browser>, trace: Arc<Trace>, route: &Route, fields: &Fields) -> Self {
        let mut entry = Fields::new();
        entry.insert("time".into(), humantime::format_rfc3339_millis(SystemTime::now()).to_string().into());
        entry.insert("route".into(), format!("{} {}", route.method.as_str(), route.path).into());
        let recorded = RECORDED_FIELDS.iter().filter_map(|name| Some((name.to_string(), fields.get(*name)?.clone())));
        entry.extend(recorded.filter(|(_, value)| value.to_string().len() <= LONGEST_FIELD));
        Self { browser, trace, entry, began: Instant::now(), may_change_page: route.method == Method::Post }
    }

    async fn end(mut self, cx: &Context, failure: Option<&Error>) {
        self.entry.insert("ms".into(), Value::from(self.began.elapsed().as_millis() as u64));
        self.entry.insert("status".into(), failure.map_or(200, Error::status).into());
        self.entry.extend(failure.and_then(|error| Some(("code".into(), error.body().get("code")?.clone()))));
        let mut attachments = Vec::new();
        if let Ok(Some(named)) = cx.find_tab(&self.browser) {
            self.entry.insert("tab".into(), named.tab_id().into());
            if self.may_change_page && named.tab.check_url().await.is_ok() {
                attachments = self.capture(&named.tab).await;
            }
            // The page may have gone to a denied host while it was captured.
            match named.tab.check_url().await {
                Ok(()) => drop(self.entry.insert("url".into(), clipped(&named.tab.url()).into())),
                Err(_) => attachments.clear(),
            }
        }
        self.trace.record(self.entry, attachments);
    }

    async fn capture(&self, tab: &Arc<Tab>) -> Vec<Attachment> {
        let deadline = Deadline::after(CAPTURE_TIME);
        let screenshot = async {
            let picture = self.trace.screenshots.then(|| tab.screenshot(&Area::View, ImageType::Jpeg, None))?;
            let bytes = tab.run(deadline, "a screenshot", picture).await.ok()?.bytes;
            Some(Attachment { kind: "screenshot", extension: "jpg", bytes })
        };
        let snapshot = async {
            let reply = self.trace.snapshots.then(|| tab.session.send(page::CaptureSnapshot::default()))?;
            let bytes = tab.run(deadline, "a snapshot", reply).await.ok()?.data.into_bytes();
            Some(Attachment { kind: "snapshot", extension: "mhtml", bytes })
        };
        let (screenshot, snapshot) = tokio::join!(screenshot, snapshot);
        screenshot.into_iter().chain(snapshot).collect()
    }
}
