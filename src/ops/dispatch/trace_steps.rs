//! Records each operation in the traces that cover its session.

use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use serde_json::Value;

use crate::api::fields::{self, Fields};
use crate::api::{Failure, ImageType, Method, Route};
use crate::browser::playwright::trace as playwright;
use crate::browser::recording::trace::{Attachment, Recorder, Trace};
use crate::browser::{Browser, ListedTab};
use crate::cdp::protocol::page;
use crate::ops::Context;
use crate::page::Tab;
use crate::page::capture::screenshot::Area;
use crate::page::logs::clipped;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;

const CAPTURE_TIME: Duration = Duration::from_secs(5);
const LONGEST_FIELD: usize = 500;

/// Traces get passed around, so they get only the fields that the tables name. Typed text, scripts, cookies and
/// credentials are not among those.
pub fn logged_fields(route: &'static Route, fields: &Fields) -> Fields {
    let kind = route.kind_in(fields).map(|kind| ("kind".to_owned(), kind.name.into()));
    let logged =
        route.spec_for(fields).logged.iter().filter_map(|name| Some((name.to_string(), fields.get(*name)?.clone())));
    kind.into_iter().chain(logged).collect()
}

/// An operation that runs while it is being traced.
pub struct TraceStep {
    browser: Arc<Browser>,
    parts: Vec<Part>,
}

/// The step in one of the traces that cover it.
enum Part {
    Own(OwnStep),
    Playwright(playwright::Step),
}

impl TraceStep {
    pub async fn begin(cx: &Context, route: &Route, logged: Fields) -> Option<Self> {
        let browser = cx.profile().ok()?.running().filter(|_| route.spec.class.is_traced())?;
        let mut parts = Vec::new();
        for recorder in browser.traces_for(cx.session().map(Arc::as_ref)) {
            match recorder {
                Recorder::Own(trace) => parts.push(Part::Own(OwnStep::begin(trace, route, &logged))),
                // A call that concerns no page, such as stopping a frozen browser, must not wait for Playwright.
                Recorder::Playwright(_) if !route.spec.class.concerns_page() => {}
                Recorder::Playwright(trace) => parts.push(Part::Playwright(trace.step(&title(route, &logged)).await)),
            }
        }
        (!parts.is_empty()).then_some(Self { browser, parts })
    }

    pub async fn end(self, cx: &Context, failure: Option<&Failure>) {
        // Others may drive an isolated session's tab, but their traces don't show it.
        let is_shown = |listed: &ListedTab| self.browser.host_of(&listed.tab).is_none_or(|host| cx.is_in(&host));
        let listed = cx.find_tab(&self.browser).ok().flatten().filter(is_shown);
        let endings = self.parts.into_iter().map(async |part| match (part, &listed) {
            (Part::Own(step), listed) => step.end(listed.as_ref(), failure).await,
            (Part::Playwright(step), Some(listed)) if listed.tab.check_url().await.is_ok() => {
                step.capture(&listed.tab).await;
            }
            (Part::Playwright(_), _) => {}
        });
        join_all(endings).await;
    }
}

/// As a command would be written: `click e12`, `tabs open https://example.com/`.
fn title(route: &Route, logged: &Fields) -> String {
    let segments = route.path.split('/').filter(|word| !matches!(*word, "" | "act") && !word.starts_with(':'));
    let words = (route.method == Method::Delete).then_some("delete").into_iter().chain(segments).map(str::to_owned);
    let values = logged.values().filter_map(fields::trimmed);
    words.chain(values).collect::<Vec<_>>().join(" ").chars().take(LONGEST_FIELD).collect()
}

struct OwnStep {
    trace: Arc<Trace>,
    entry: Fields,
    began: Instant,
    may_change_page: bool,
}

impl OwnStep {
    fn begin(trace: Arc<Trace>, route: &Route, logged: &Fields) -> Self {
        let mut entry = Fields::new();
        entry.insert("time".into(), humantime::format_rfc3339_millis(SystemTime::now()).to_string().into());
        entry.insert("route".into(), format!("{} {}", route.method.as_str(), route.path).into());
        // `url` is filled in at the end, with the tab's address if the policy allows that.
        let recorded = logged.clone().into_iter().filter(|(name, _)| name != "url");
        entry.extend(recorded.filter(|(_, value)| value.to_string().len() <= LONGEST_FIELD));
        Self { trace, entry, began: Instant::now(), may_change_page: route.method == Method::Post }
    }

    async fn end(mut self, listed: Option<&ListedTab>, failure: Option<&Failure>) {
        self.entry.insert("ms".into(), Value::from(self.began.elapsed().as_millis() as u64));
        self.entry.insert("status".into(), failure.map_or(200, Failure::status).into());
        self.entry.extend(failure.and_then(|error| Some(("code".into(), error.kind.code()?.into()))));
        let mut attachments = Vec::new();
        if let Some(listed) = listed {
            self.entry.insert("tab".into(), listed.tab_id().into());
            if self.may_change_page && listed.tab.check_url().await.is_ok() {
                attachments = self.capture(&listed.tab).await;
            }
            // The page may have gone to a denied host while it was captured.
            match listed.tab.check_url().await {
                Ok(()) => drop(self.entry.insert("url".into(), clipped(&listed.tab.url()).into())),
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
            let reply = self.trace.snapshots.then_some(async {
                tab.find_secrets().await;
                tab.session.send(page::CaptureSnapshot::default()).await
            })?;
            let bytes = tab.run(deadline, "a snapshot", reply).await.ok()?.data.into_bytes();
            Some(Attachment { kind: "snapshot", extension: "mhtml", bytes })
        };
        let (screenshot, snapshot) = tokio::join!(screenshot, snapshot);
        screenshot.into_iter().chain(snapshot).collect()
    }
}
