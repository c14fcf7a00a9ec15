//! Starting and stopping HAR recordings and traces.

use super::{Context, Handler, on_tab, promptly};
use crate::api::{
    Done, Engine, Failure, Result, SavedRecording, StartHar, StartHarReply, StartTrace, StartTraceReply, Step, StopHar,
    StopTrace, StopTraceReply,
};
use crate::browser::playwright::install::Playwright;
use crate::browser::recording::Kind;
use crate::browser::recording::har::Recording;
use crate::browser::recording::unclaimed::{self, Key};

impl Handler for StartHar {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        cx.profile()?.require_full_access("recording requests")?;
        let recording = Recording::new(self.bodies, self.credentials);
        promptly(cx.browser().await?.start_har(cx.session().cloned(), recording)).await?;
        Ok(Done::with(StartHarReply { note: note_on_earlier(cx, Kind::Har).await }))
    }
}

impl Handler for StopHar {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        stop(cx, Kind::Har, self.path.as_deref()).await.map(Done::with)
    }
}

impl Handler for StartTrace {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let (screenshots, snapshots) = (self.screenshots != Some(false), self.snapshots != Some(false));
        let (tab, browser, session) = (cx.tab().await?, cx.browser().await?, cx.session().cloned());
        let prefers_playwright = Playwright::is_set_up(&cx.service.home)
            && !cx.profile()?.is_restricted()
            && !browser.is_playwright_tracing(session.as_deref());
        let kind = self.engine.unwrap_or(if prefers_playwright { Engine::Playwright } else { Engine::Tabhand });
        match kind {
            Engine::Tabhand => promptly(browser.start_own_trace(session, screenshots, snapshots)).await?,
            Engine::Playwright => {
                cx.profile()?.require_full_access("a Playwright trace, which records every tab,")?;
                let trace = browser.start_playwright_trace(session, [screenshots, snapshots, self.sources]).await?;
                trace.step("trace start").await.capture(&tab).await;
            }
        }
        Ok(on_tab(&tab, StartTraceReply { kind, note: note_on_earlier(cx, Kind::Trace).await }))
    }
}

impl Handler for StopTrace {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let listed = cx.profile()?.running().and_then(|browser| cx.find_tab(&browser).ok()?);
        let saved = stop(cx, Kind::Trace, self.path.as_deref()).await?;
        Ok(Done::with(StopTraceReply { target_id: listed.map(|listed| listed.tab.target_id.0.clone()), saved }))
    }
}

/// Saves the caller's recording, or hands over the one that was saved when its browser or session ended.
pub(super) async fn stop(cx: &Context, kind: Kind, path: Option<&str>) -> Result<SavedRecording> {
    let (home, profile) = (&cx.service.home, cx.profile()?);
    let mut destination = kind.destination(home, path)?;
    if let Some(browser) = profile.running() {
        match browser.stop_recording(cx.session().cloned(), kind, destination).await? {
            Ok(saved) => return Ok(saved),
            Err(unused) => destination = unused,
        }
    }
    profile.settle().await?;
    cx.service.recovery.clone().await;
    let saved = unclaimed::claim(home, &key(cx, kind)?)?.ok_or_else(|| none_runs(cx, kind))?;
    if path.is_none() || destination.path() == saved.path {
        return Ok(saved);
    }
    let stays = |failure: Failure| failure.noting(format!("the recording is still at {}", saved.path.display()));
    let destination = destination.receive_async(saved.path.clone()).await.map_err(stays)?;
    Ok(SavedRecording { path: destination.path().into(), moved_aside: destination.moved_aside(), ..saved })
}

/// Tells of an earlier recording that was saved but never claimed. Once a new one has started, no stop would mention
/// it.
pub(super) async fn note_on_earlier(cx: &Context, kind: Kind) -> Option<String> {
    cx.service.recovery.clone().await;
    let saved = unclaimed::claim(&cx.service.home, &key(cx, kind).ok()?).ok()??;
    Some(format!("an earlier recording, which was never stopped, is at {}", saved.path.display()))
}

fn key(cx: &Context, kind: Kind) -> Result<Key> {
    Ok(Key::new(&cx.profile()?.name, cx.session().map(AsRef::as_ref), kind))
}

fn none_runs(cx: &Context, kind: Kind) -> Failure {
    let browser = cx.profile().ok().and_then(|profile| profile.running());
    let cause = match (browser.and_then(|browser| browser.recording_sessions(Some(kind)).pop()), kind) {
        (_, Kind::Video) => return Failure::conflict("you have started no video").advice("`video start` begins one"),
        (Some(Some(name)), _) => format!("the recording that runs is that of session \"{name}\""),
        (Some(None), _) => "the recording that runs was begun without a session".to_owned(),
        (None, Kind::Har) => "no requests are being recorded".to_owned(),
        (None, Kind::Trace) => "no trace is running".to_owned(),
    };
    Failure::conflict(cause)
        .suggest(if kind == Kind::Har { Step::StartHar } else { Step::StartTrace }, "begins one for you")
}
