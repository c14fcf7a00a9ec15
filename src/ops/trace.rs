//! Starting and stopping a trace, and recording the operations between.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::routes::Route;
use super::{Context, Fields, Method, OnTab, Operation, promptly};
use crate::browser::Browser;
use crate::browser::trace::{Attachment, Trace};
use crate::cdp::protocol::page;
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::host::guarded::Destination;
use crate::host::random;
use crate::page::Tab;
use crate::sync::Locked;

const CAPTURE_TIME: Duration = Duration::from_secs(5);
const COLLECTING_TIME: Duration = Duration::from_secs(40);
const JPEG_QUALITY: i64 = 60;
const LONGEST_FIELD: usize = 500;
/// Traces get passed around, so typed text, scripts, cookies and credentials are not among these.
const RECORDED_FIELDS: [&str; 9] = ["kind", "ref", "startRef", "endRef", "inputRef", "selector", "element", "x", "y"];

#[derive(Default, Serialize, Deserialize)]
pub struct StartTrace {
    pub screenshots: Option<bool>,
    pub snapshots: Option<bool>,
    pub sources: Option<bool>,
}

#[derive(Serialize)]
pub struct Started {
    kind: &'static str,
}

impl Operation for StartTrace {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/trace/start";
    type Reply = OnTab<Started>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (tab, browser) = (cx.tab().await?, cx.browser().await?);
        if browser.trace.locked().is_some() {
            return Err(Error::Conflict("a trace is already running; `tabhand trace stop` saves it".into()));
        }
        let trace = Trace::start(&browser, self.screenshots != Some(false), self.snapshots != Some(false));
        let trace = promptly(trace).await?;
        *browser.trace.locked() = Some(Arc::new(trace));
        Ok(OnTab::with(&tab, Started { kind: "tabhand" }))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct StopTrace {
    pub path: Option<String>,
}

#[derive(Serialize)]
pub struct Saved {
    path: PathBuf,
    kind: &'static str,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
}

impl Operation for StopTrace {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/trace/stop";
    type Reply = OnTab<Saved>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let home = &cx.service.home;
        home.prepare_temp_root()?;
        let path = self.path.unwrap_or_else(|| format!("browser-trace-{}.zip", random::uuid()));
        let destination = Destination::inside(home.temp_root(), &path)?;
        let none_runs = || Error::Conflict("no trace is running; `tabhand trace start` begins one".into());
        let browser = cx.profile()?.running().ok_or_else(none_runs)?;
        let tab = cx.tab_anywhere().await?;
        let trace = browser.trace.locked().take().ok_or_else(none_runs)?;
        let collected = Deadline::after(COLLECTING_TIME).run("Chrome's trace", trace.collect(&browser)).await;
        let truncated = trace.save(&destination)? || collected.is_err();
        Ok(OnTab::with(&tab, Saved { path: destination.path().into(), kind: "tabhand", truncated }))
    }
}

/// An operation that runs while its profile is being traced.
pub(super) struct Step {
    browser: Arc<Browser>,
    trace: Arc<Trace>,
    entry: Fields,
    began: Instant,
    may_change_page: bool,
}

impl Step {
    pub fn begin(cx: &Context, route: &Route, fields: &Fields) -> Option<Self> {
        let browser = cx.profile().ok()?.running()?;
        let trace = browser.trace.locked().clone().filter(|_| !route.path.starts_with("/trace/"))?;
        let mut entry = Fields::new();
        entry.insert("time".into(), humantime::format_rfc3339_millis(SystemTime::now()).to_string().into());
        entry.insert("route".into(), format!("{} {}", route.method.as_str(), route.path).into());
        let recorded = RECORDED_FIELDS.iter().filter_map(|name| Some((name.to_string(), fields.get(*name)?.clone())));
        entry.extend(recorded.filter(|(_, value)| value.to_string().len() <= LONGEST_FIELD));
        Some(Self { browser, trace, entry, began: Instant::now(), may_change_page: route.method == Method::Post })
    }

    pub async fn end(mut self, cx: &Context, failure: Option<&Error>) {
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
                Ok(()) => drop(self.entry.insert("url".into(), crate::page::logs::clipped(&named.tab.url()).into())),
                Err(_) => attachments.clear(),
            }
        }
        self.trace.record(self.entry, attachments);
    }

    async fn capture(&self, tab: &Tab) -> Vec<Attachment> {
        let deadline = Deadline::after(CAPTURE_TIME);
        let screenshot = async {
            let format = Some(page::CaptureScreenshotFormat::Jpeg);
            let request = page::CaptureScreenshot { format, quality: Some(JPEG_QUALITY), ..Default::default() };
            let reply = self.trace.screenshots.then(|| tab.session.send(request))?;
            let data = tab.run(deadline, "a screenshot", reply).await.ok()?.data;
            let bytes = data_encoding::BASE64.decode(data.as_bytes()).ok()?;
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
