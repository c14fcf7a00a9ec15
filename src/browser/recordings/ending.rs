//! Brings a recording to the disk, when it is stopped and when its browser or session ends first.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ChromePart, Content, Kind, Running, unclaimed};
use crate::browser::handles::Owner;
use crate::browser::har::Har;
use crate::browser::{AgentSession, Browser, to_the_end};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::host::folders::{create_private, make_private};
use crate::host::guarded::Destination;
use crate::host::{log, random};
use crate::on_drop::OnDrop;
use crate::sync::Locked;

/// For the bodies that the browser has yet to hand over.
const FINISHING_TIME: Duration = Duration::from_secs(5);
const WITHOUT_CHROME: &str = "Chrome's performance trace covers the whole browser, so it is left out while an isolated \
                              session or another trace is there";

/// A recording on the disk.
#[derive(Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Saved {
    pub path: PathBuf,
    /// Of a HAR file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entries: Option<usize>,
    /// What made a trace.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub truncated: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub moved_aside: Option<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Browser {
    /// Saves the session's recording, or hands `destination` back if it has none. Goes on if the caller hangs up.
    pub async fn stop_recording(
        self: &Arc<Self>,
        session: Owner,
        kind: Kind,
        destination: Destination,
    ) -> Result<Result<Saved, Destination>> {
        let browser = Arc::clone(self);
        to_the_end(async move {
            let _saving = browser.recordings.work.read().await;
            let is_wanted = |it: &mut Running| it.kind() == kind && it.belongs_to(session.as_deref());
            let Some(running) = browser.recordings.running.locked().extract_if(.., is_wanted).next() else {
                return Ok(Err(destination));
            };
            browser.write_out(running.content, destination).await.map(Ok)
        })
        .await
    }

    /// Saves the recordings of one session, or all, that nobody has stopped. `why` follows "it ended when".
    pub(in crate::browser) async fn rescue_recordings(&self, only: Option<&AgentSession>, why: &str) -> Vec<PathBuf> {
        let _alone = self.recordings.work.write().await;
        let is_ending = |it: &mut Running| only.is_none() || it.belongs_to(only);
        let ending: Vec<_> = self.recordings.running.locked().extract_if(.., is_ending).collect();
        let rescues = ending.into_iter().map(async |running| {
            let (home, kind) = (&self.environment.home, running.kind());
            let key = unclaimed::Key::new(&self.profile, running.owner.as_deref(), kind);
            let saved = async { self.write_out(running.content, kind.destination(home, None)?).await }.await;
            let saved = saved.inspect_err(|cause| log::error(format_args!("a recording was lost: {cause}"))).ok()?;
            let path = saved.path.clone();
            log::info(format_args!("a recording was saved as {}, since {why}", path.display()));
            unclaimed::add(home, key, saved, why).unwrap_or_else(log::error);
            Some(path)
        });
        join_all(rescues).await.into_iter().flatten().collect()
    }

    /// It works without the browser too, with what has been received.
    async fn write_out(&self, content: Content, destination: Destination) -> Result<Saved> {
        let (saved, destination) = match content {
            Content::Har { recording, version } => {
                let Har { json, entries, truncated } =
                    recording.finish(&version, &self.environment.gate, Deadline::after(FINISHING_TIME)).await;
                let folder = self.environment.home.partial_traces_dir();
                let destination = off_thread(move || {
                    make_private(&folder)?;
                    let draft = folder.join(random::uuid());
                    let _unless_moved = OnDrop::new(|| drop(std::fs::remove_file(&draft)));
                    write_json(&draft, &json).map_err(Error::while_trying("write the HAR file"))?;
                    destination.receive(&draft).map(|_| destination)
                });
                (Saved { entries: Some(entries), truncated, ..Saved::default() }, destination.await?)
            }
            Content::Own(own) => {
                let chrome_part = own.end_chrome_part(self, ChromePart::Whole).await;
                let (is_cut, destination) =
                    off_thread(move || Ok((own.trace.save(&destination)?, destination))).await?;
                let note = (chrome_part == ChromePart::Yielded).then(|| WITHOUT_CHROME.into());
                let truncated = is_cut || chrome_part == ChromePart::Lost;
                (Saved { kind: Some("tabhand".into()), truncated, note, ..Saved::default() }, destination)
            }
            Content::Playwright(trace) => {
                trace.save(&destination).await?;
                (Saved { kind: Some("playwright".into()), ..Saved::default() }, destination)
            }
        };
        Ok(Saved { path: destination.path().into(), moved_aside: destination.moved_aside(), ..saved })
    }
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::while_trying("save the recording"))?
}

fn write_json(path: &Path, json: &Value) -> std::io::Result<()> {
    let mut file = BufWriter::new(create_private(path)?);
    serde_json::to_writer_pretty(&mut file, json)?;
    file.flush()
}
