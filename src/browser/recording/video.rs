//! Records a video of one tab. A hidden page encodes each frame as it comes, and the result goes straight to the disk.

use std::sync::Arc;
use std::time::Duration;

use data_encoding::BASE64;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep_until};

use super::{Content, Draft, Kind, Running};
use crate::api::{Failure, FailureKind, Result, SavedRecording};
use crate::browser::Browser;
use crate::browser::logins::{HiddenPage, SCRATCH_ORIGIN};
use crate::browser::tabs::handles::Owner;
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::runtime::{self, CallArgument, RemoteObjectId};
use crate::page::Tab;
use crate::page::capture::camera::{Camera, Sight};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

pub(super) const FILE: &str = "video.mp4";
const ENCODER: &str = include_str!("../../page/js/standalone/video-encoder.js");
const LONGEST: Duration = Duration::from_secs(10 * 60);
const MOST_BYTES: usize = 256 << 20;
const FRAME_INTERVAL: Duration = Duration::from_millis(100);
/// A still frame is written again after this long. The last one is shown for as long.
const REPEAT_MS: u64 = 1000;
const ENCODING_TIME: Duration = Duration::from_secs(10);
/// A shorter gap is not worth a note, since every navigation makes one.
const NOTICED_GAP: Duration = Duration::from_secs(2);
const PRIVATE: &str = "Not recorded: a person has the tab";

pub(super) struct Video {
    /// Dropping it ends the video.
    running: oneshot::Sender<()>,
    task: JoinHandle<SavedRecording>,
}

impl Video {
    /// Gives what there is to say about the draft's file.
    pub(super) async fn end(self) -> SavedRecording {
        drop(self.running);
        self.task.await.unwrap_or_else(|_| SavedRecording { truncated: true, ..SavedRecording::default() })
    }
}

impl Browser {
    /// Returns once the first frame is taken.
    pub async fn start_video(self: &Arc<Self>, owner: Owner, tab: Arc<Tab>) -> Result<()> {
        let _exclusive = self.recordings.work.write().await;
        self.check_can_start(&owner, Kind::Video).await?;
        // In the profile's context, a client of its CDP relay could see an isolated session's frames.
        let context = match &owner {
            Some(session) => session.context_in(self).await?,
            None => None,
        };
        let (encoder, mut camera) = (Encoder::open(self, context.as_ref()).await?, Camera::new(Arc::clone(&tab)));
        let header = encoder.encode(&camera.now().await, 0).await?;
        let draft = self.begin_draft(&owner, Kind::Video)?;
        let mut film = Film { encoder, draft: draft.clone(), began: Instant::now(), last_ms: 0, bytes: 0 };
        film.write(&header).inspect_err(|_| draft.discard())?;
        let (running, stopped) = oneshot::channel();
        let video = Video { running, task: spawn(film.shoot(tab, camera, stopped)) };
        self.recordings.running.locked().push(Running { owner, draft, content: Content::Video(video) });
        Ok(())
    }
}

struct Film {
    encoder: Encoder,
    draft: Draft,
    began: Instant,
    /// The time of the latest frame.
    last_ms: u64,
    bytes: usize,
}

impl Film {
    async fn shoot(mut self, tab: Arc<Tab>, mut camera: Camera, mut stopped: oneshot::Receiver<()>) -> SavedRecording {
        let (mut last_seen, mut longest_gap, mut was_private) = (self.began, Duration::ZERO, false);
        let mut next_turn = self.began + FRAME_INTERVAL;
        let (early_end, truncated) = loop {
            let (sight, is_last) = tokio::select! {
                biased;
                () = tab.closed() => break (Some("its tab closed".to_owned()), false),
                _ = &mut stopped => (None, true),
                sight = async { sleep_until(next_turn).await; camera.next().await } => (Some(sight), false),
            };
            // What the caller did last may not have been streamed yet.
            let sight = if let Some(sight) = sight { sight } else { camera.now().await };
            let now = Instant::now();
            next_turn = now + FRAME_INTERVAL;
            match sight {
                Sight::Withheld => longest_gap = longest_gap.max(now - last_seen),
                _ => last_seen = now,
            }
            was_private |= matches!(sight, Sight::Private);
            if let Err(cause) = self.add(&sight).await {
                break (Some(format!("it could not be written ({cause})")), true);
            }
            if is_last {
                break (None, false);
            } else if now - self.began >= LONGEST || self.bytes >= MOST_BYTES {
                break (Some("it reached the limit of 10 minutes or 256 MiB".to_owned()), true);
            }
        };
        let seconds = self.began.elapsed().as_secs();
        // The encoder gives a frame only when it has the next.
        let last = self.encoder.encode(&Sight::Unchanged, self.last_ms + REPEAT_MS).await;
        let is_whole = last.and_then(|bytes| self.write(&bytes)).is_ok();
        let notes = [
            early_end.map(|why| format!("the video ends after {seconds} s, when {why}")),
            was_private.then(|| "it leaves out the time in which a person had the tab".to_owned()),
            (longest_gap >= NOTICED_GAP).then(|| {
                let seconds = longest_gap.as_secs();
                format!("it stands still for {seconds} s, while the page was loading, blocked or could show a secret")
            }),
        ];
        let note = notes.into_iter().flatten().reduce(|all, next| format!("{all}; {next}"));
        SavedRecording { note, truncated: truncated || !is_whole, ..SavedRecording::default() }
    }

    async fn add(&mut self, sight: &Sight) -> Result<()> {
        let ms = (self.began.elapsed().as_millis() as u64).max(self.last_ms + 1);
        if matches!(sight, Sight::Withheld) && ms < self.last_ms + REPEAT_MS {
            return Ok(());
        }
        self.last_ms = ms;
        let bytes = self.encoder.encode(sight, ms).await?;
        self.write(&bytes)
    }

    fn write(&mut self, bytes: &[u8]) -> Result<()> {
        self.bytes += bytes.len();
        self.draft.append(FILE, bytes).map_err(Failure::while_trying("write the video"))
    }
}

struct Encoder {
    page: HiddenPage,
    function: RemoteObjectId,
}

impl Encoder {
    async fn open(browser: &Browser, context: Option<&BrowserContextId>) -> Result<Self> {
        let unable = |why: &str| {
            Failure::unsupported(format!("this browser cannot record a video, as it {why}"))
                .advice("use a managed profile with a recent Chromium, or take screenshots")
        };
        let page = HiddenPage::open(browser, context).await.map_err(|failure| match failure.kind {
            FailureKind::Protocol | FailureKind::Unsupported => unable("opens no hidden page"),
            _ => failure,
        })?;
        // Only a secure origin has the encoder.
        page.visit(SCRATCH_ORIGIN).await?;
        let expression = format!("({ENCODER})()");
        let opened =
            page.session.send(runtime::Evaluate { expression, await_promise: Some(true), ..Default::default() });
        let opened = Some(opened.await?).filter(|reply| reply.exception_details.is_none());
        let function = opened.and_then(|reply| reply.result.object_id).ok_or_else(|| unable("has no video encoder"))?;
        Ok(Self { page, function })
    }

    /// Gives the file's next bytes.
    async fn encode(&self, sight: &Sight, ms: u64) -> Result<Vec<u8>> {
        let jpeg = if let Sight::Jpeg(jpeg) = sight { BASE64.encode(jpeg) } else { String::new() };
        let caption = if matches!(sight, Sight::Private) { PRIVATE } else { "" };
        let values: [Value; 3] = [jpeg.into(), caption.into(), ms.into()];
        let call = runtime::CallFunctionOn {
            function_declaration: "function (...values) { return this(...values) }".into(),
            arguments: Some(values.map(|value| CallArgument { value: Some(value), ..Default::default() }).into()),
            object_id: Some(self.function.clone()),
            await_promise: Some(true),
            ..Default::default()
        };
        let reply = Deadline::after(ENCODING_TIME).run("the video's encoder", self.page.session.send(call)).await?;
        let bytes = reply.result.value.and_then(|text| BASE64.decode(text.as_str()?.as_bytes()).ok());
        bytes.ok_or_else(|| Failure::failed("the browser could not encode a frame"))
    }
}
