//! What stopping a HAR recording and stopping a trace have in common.

use super::Context;
use crate::browser::recording::unclaimed::{self, Key};
use crate::browser::recording::{Kind, Saved};
use crate::error::{Error, Result};

/// Saves the caller's recording, or hands over the one that was saved when its browser or session ended.
pub(super) async fn stop(cx: &Context, kind: Kind, path: Option<&str>) -> Result<Saved> {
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
    let stays = |cause| Error::Failed(format!("{cause}; the recording is still at {}", saved.path.display()));
    let destination = destination.take_in(saved.path.clone()).await.map_err(stays)?;
    Ok(Saved { path: destination.path().into(), moved_aside: destination.moved_aside(), ..saved })
}

/// For the reply to a start, after which no stop would tell of the recording before.
pub(super) async fn note_on_earlier(cx: &Context, kind: Kind) -> Option<String> {
    cx.service.recovery.clone().await;
    let saved = unclaimed::claim(&cx.service.home, &key(cx, kind).ok()?).ok()??;
    Some(format!("an earlier recording, which was never stopped, is at {}", saved.path.display()))
}

fn key(cx: &Context, kind: Kind) -> Result<Key> {
    Ok(Key::new(&cx.profile()?.name, cx.session().map(AsRef::as_ref), kind))
}

fn none_runs(cx: &Context, kind: Kind) -> Error {
    let browser = cx.profile().ok().and_then(|profile| profile.running());
    let command = kind.name();
    Error::Conflict(match (browser.and_then(|browser| browser.recorders(Some(kind)).pop()), kind) {
        (Some(Some(name)), _) => {
            format!("the recording that runs is that of session \"{name}\"; `tabhand {command} start` begins your own")
        }
        (Some(None), _) => {
            format!("the recording that runs was begun without a session; `tabhand {command} start` begins your own")
        }
        (None, Kind::Har) => "no requests are being recorded; `tabhand har start` begins".into(),
        (None, Kind::Trace) => "no trace is running; `tabhand trace start` begins one".into(),
    })
}
