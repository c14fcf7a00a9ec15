//! Saves a recording: when it is stopped, when its browser or session ends first, and after its daemon was killed.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::har::{self, Har};
use super::{ChromePart, Content, Draft, Kind, Running, trace, unclaimed, video};
use crate::api::{Failure, Result, SavedRecording};
use crate::browser::tabs::handles::Owner;
use crate::browser::{AgentSession, Browser, run_to_completion};
use crate::host::home::Home;
use crate::host::log;
use crate::host::safe_paths::Destination;
use crate::os::create_private;
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::on_drop::OnDrop;
use crate::runtime::order::Order;
use crate::runtime::sync::Locked;

/// How long to wait for response bodies that the browser has not sent yet.
const FINISHING_TIME: Duration = Duration::from_secs(5);
const WITHOUT_CHROME: &str = "Chrome's performance trace covers the whole browser, so it is left out while an isolated \
                              session or another trace is there";
const STEPS_ONLY: &str = "it lacks the part that Chrome or Playwright was recording";

impl Browser {
    /// Saves the session's recording, or returns `destination` if it has none. Finishes even if the request is
    /// cancelled.
    pub async fn stop_recording(
        self: &Arc<Self>,
        session: Owner,
        kind: Kind,
        destination: Destination,
    ) -> Result<Result<SavedRecording, Destination>> {
        let browser = Arc::clone(self);
        run_to_completion(async move {
            let _saving = browser.recordings.work.read().await;
            let is_wanted = |it: &mut Running| it.kind() == kind && it.belongs_to(session.as_deref());
            let Some(running) = browser.recordings.running.locked().extract_if(.., is_wanted).next() else {
                return Ok(Err(destination));
            };
            browser.write_out(running, destination).await.map(Ok)
        })
        .await
    }

    /// Saves the running recordings of one session, or of all, and lists them as unclaimed. `why` completes the
    /// sentence "the recording ended when …".
    pub(in crate::browser) async fn save_running_recordings(
        &self,
        only: Option<&AgentSession>,
        why: &str,
    ) -> Vec<PathBuf> {
        let _exclusive = self.recordings.work.write().await;
        let is_ending = |it: &mut Running| only.is_none() || it.belongs_to(only);
        let ending: Vec<_> = self.recordings.running.locked().extract_if(.., is_ending).collect();
        let saves = ending.into_iter().map(async |running| {
            let (home, kind) = (&self.environment.home, running.kind());
            let key = unclaimed::Key::new(&self.profile, running.owner.as_deref(), kind);
            let saved = async { self.write_out(running, kind.destination(home, None)?).await }.await;
            list_as_unclaimed(home, key, saved, SystemTime::now(), why)
        });
        join_all(saves).await.into_iter().flatten().collect()
    }

    /// If the browser has gone, this saves what has been received so far.
    async fn write_out(
        &self,
        Running { draft, content, .. }: Running,
        destination: Destination,
    ) -> Result<SavedRecording> {
        match content {
            Content::Har { recording, version } => {
                let har =
                    recording.finish(&version, &self.environment.policy_checker, Deadline::after(FINISHING_TIME)).await;
                save(draft, destination, move |_, path| write_har(har, path)).await
            }
            Content::Own(own) => {
                let chrome_part = own.end_chrome_part(self, ChromePart::Whole).await;
                let note = (chrome_part == ChromePart::LeftOut).then(|| WITHOUT_CHROME.into());
                let truncated = own.trace.is_truncated() || chrome_part == ChromePart::Lost;
                Ok(SavedRecording { truncated, note, ..save(draft, destination, write_trace).await? })
            }
            Content::Video(video) => {
                let SavedRecording { note, truncated, .. } = video.end().await;
                Ok(SavedRecording { note, truncated, ..save(draft, destination, write_video).await? })
            }
            Content::Playwright { trace, steps } => match trace.stop().await {
                Ok(zip) => {
                    let saved = SavedRecording { kind: Some("playwright".into()), ..SavedRecording::default() };
                    save(draft, destination, move |_, path| std::fs::rename(zip, path).map(|()| saved)).await
                }
                Err(cause) => {
                    let note = Some(format!("it has the steps alone, since Playwright's part was lost ({cause})"));
                    Ok(SavedRecording {
                        truncated: steps.is_truncated(),
                        note,
                        ..save(draft, destination, write_trace).await?
                    })
                }
            },
        }
    }
}

/// Saves the drafts that an earlier daemon left. Call it before any recording starts; the future may run later.
pub fn recover(home: &Home) -> impl Future<Output = ()> + use<> {
    let (home, mut drafts) = (home.clone(), Draft::all(home));
    drafts.order_by_key(Draft::last_written);
    async move {
        for draft in drafts {
            let Some(key) = draft.key() else {
                draft.discard();
                continue;
            };
            let (kind, when) = (key.kind, draft.last_written());
            let write = move |draft: &Draft, path: &Path| match kind {
                Kind::Har => write_har(har::recover(draft)?, path),
                Kind::Trace => Ok(SavedRecording { note: Some(STEPS_ONLY.into()), ..write_trace(draft, path)? }),
                Kind::Video => write_video(draft, path),
            };
            let saved = async { save(draft, kind.destination(&home, None)?, write).await }.await;
            list_as_unclaimed(&home, key, saved, when, "the daemon was killed or could not save it");
        }
    }
}

fn list_as_unclaimed(
    home: &Home,
    key: unclaimed::Key,
    saved: Result<SavedRecording>,
    when: SystemTime,
    why: &str,
) -> Option<PathBuf> {
    let saved = saved.inspect_err(|cause| log::error(format_args!("a recording was not saved: {cause}"))).ok()?;
    let path = saved.path.clone();
    log::info(format_args!("a recording was saved as {}, since {why}", path.display()));
    unclaimed::add(home, key, saved, when, why).unwrap_or_else(log::error);
    Some(path)
}

/// Runs `write` on a blocking thread, and moves the file that it made to `destination`.
async fn save(
    draft: Draft,
    destination: Destination,
    write: impl FnOnce(&Draft, &Path) -> io::Result<SavedRecording> + Send + 'static,
) -> Result<SavedRecording> {
    let work = move || {
        let finished = draft.outcome();
        let _unless_moved = OnDrop::new(|| drop(std::fs::remove_file(&finished)));
        let saved = write(&draft, &finished).map_err(Failure::while_trying("write the recording"))?;
        let path = destination.receive(&finished)?;
        draft.discard();
        Ok(SavedRecording { path, moved_aside: destination.moved_aside(), ..saved })
    };
    tokio::task::spawn_blocking(work).await.map_err(Failure::while_trying("save the recording"))?
}

fn write_har(Har { json, entries, truncated }: Har, path: &Path) -> io::Result<SavedRecording> {
    let mut file = BufWriter::new(create_private(path)?);
    serde_json::to_writer_pretty(&mut file, &json)?;
    file.flush().map(|()| SavedRecording { entries: Some(entries), truncated, ..SavedRecording::default() })
}

fn write_video(draft: &Draft, path: &Path) -> io::Result<SavedRecording> {
    draft.copy(video::FILE, path).map(|()| SavedRecording::default())
}

fn write_trace(draft: &Draft, path: &Path) -> io::Result<SavedRecording> {
    trace::pack(draft, path).map(|()| SavedRecording { kind: Some("tabhand".into()), ..SavedRecording::default() })
}
