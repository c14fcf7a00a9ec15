//! A tab's screencast, shared by all its viewers. Only the newest frame is kept, so a slow viewer skips frames.

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::{Duration, SystemTime};

use tokio::sync::watch;
use tokio::task::AbortHandle;
use tokio::time::{Instant, sleep_until};

use crate::api::{Failure, FailureKind};
use crate::cdp::protocol::{Event, page};
use crate::formats::framing::screencast::FrameHeader;
use crate::formats::jpeg;
use crate::mask;
use crate::page::{LoadState, State, Status, Tab};
use crate::runtime::task::spawn;

/// The browser sends no further frame until we acknowledge one, which is how the pace is set.
const FRAME_INTERVAL: Duration = Duration::from_millis(50);
/// A person who scrolls or drags needs more frames than one who watches.
const HELD_FRAME_INTERVAL: Duration = Duration::from_millis(16);
/// A browser without `maxFramesInFlight` drops frames while this many are unacknowledged.
const FRAMES_IN_FLIGHT: usize = 3;
/// How long a frame of the wrong shape is held back. If no other follows, it is better than none.
const TIME_TO_REDRAW: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct Options {
    pub max_width: i64,
    pub max_height: i64,
    pub quality: i64,
}

/// The URL and title of a page that the policy allows to be shown.
#[derive(Clone, PartialEq)]
pub struct Caption {
    pub url: String,
    pub title: String,
    /// Makes the caption differ after a reload, and when loading ends.
    place: Place,
}

pub struct Picture {
    pub header: FrameHeader,
    /// The pinch zoom, below 1 where a phone shows a desktop page.
    pub page_scale: f64,
    pub jpeg: Vec<u8>,
}

#[derive(Clone)]
pub enum Ending {
    Blocked,
    Closed,
    Unsupported,
}

pub enum ScreencastUpdate {
    /// Comes before any picture of its page.
    Page(Caption),
    Picture(Arc<Picture>),
    Ended(Ending),
}

#[derive(Default)]
struct Latest {
    caption: Option<Caption>,
    picture: Option<Arc<Picture>>,
    ending: Option<Ending>,
}

/// Runs until its last viewer is dropped.
pub struct Capture {
    tab: Arc<Tab>,
    latest: watch::Receiver<Latest>,
    task: AbortHandle,
}

impl Drop for Capture {
    fn drop(&mut self) {
        self.task.abort();
        // If this capture has ended, another may be running by now, and we must not stop that.
        if self.latest.borrow().ending.is_none() {
            self.tab.session.post(page::StopScreencast {});
        }
    }
}

pub struct Viewer {
    latest: watch::Receiver<Latest>,
    caption: Option<Caption>,
    picture: Weak<Picture>,
    _capture: Arc<Capture>,
}

impl Viewer {
    /// Safe to cancel.
    pub async fn next(&mut self) -> ScreencastUpdate {
        loop {
            if let Some(sight) = self.unseen() {
                return sight;
            }
            if self.latest.changed().await.is_err() {
                return ScreencastUpdate::Ended(Ending::Closed);
            }
        }
    }

    fn unseen(&mut self) -> Option<ScreencastUpdate> {
        let latest = self.latest.borrow_and_update();
        if latest.caption != self.caption {
            self.caption.clone_from(&latest.caption);
            return self.caption.clone().map(ScreencastUpdate::Page);
        }
        if let Some(ending) = &latest.ending {
            return Some(ScreencastUpdate::Ended(ending.clone()));
        }
        let picture = latest.picture.as_ref().filter(|picture| Arc::as_ptr(picture) != self.picture.as_ptr())?;
        self.picture = Arc::downgrade(picture);
        Some(ScreencastUpdate::Picture(Arc::clone(picture)))
    }
}

#[derive(Clone, PartialEq)]
struct Place {
    document: u64,
    url: String,
    is_loaded: bool,
}

impl Place {
    fn of(state: &State) -> Self {
        let main = state.frames.main();
        Self { document: main.document, url: main.url.clone(), is_loaded: main.load_state == LoadState::Loaded }
    }
}

impl Tab {
    /// Joins the tab's capture. `options` count only if there is none yet.
    pub fn screencast(self: &Arc<Self>, options: Options) -> Viewer {
        let running = self.read(|state| state.capture.upgrade());
        let capture = running.filter(|capture| capture.latest.borrow().ending.is_none()).unwrap_or_else(|| {
            self.stop_drawing();
            let (sender, latest) = watch::channel(Latest::default());
            let task = spawn(Arc::clone(self).capture(options, sender)).abort_handle();
            Arc::new(Capture { tab: Arc::clone(self), latest, task })
        });
        self.update(|state| state.capture = Arc::downgrade(&capture));
        Viewer { latest: capture.latest.clone(), caption: None, picture: Weak::new(), _capture: capture }
    }

    async fn capture(self: Arc<Self>, options: Options, latest: watch::Sender<Latest>) {
        let denials = self.read(|state| state.denials.count);
        let ended = self.until(|state| match state.status {
            Status::Closed(_) => Some(Ending::Closed),
            _ => (state.denials.count != denials).then_some(Ending::Blocked),
        });
        let ending = tokio::select! {
            biased;
            ending = ended => ending,
            ending = self.capture_each_page(options, &latest) => ending,
        };
        self.session.post(page::StopScreencast {});
        latest.send_modify(|latest| latest.ending = Some(ending));
    }

    /// Each navigation stops the capture until the policy has allowed the new URL, so no frame is sent with the wrong
    /// URL.
    async fn capture_each_page(self: &Arc<Self>, options: Options, latest: &watch::Sender<Latest>) -> Ending {
        let mut policy_changes = self.environment.policy_checker.config().changes();
        loop {
            let place = self.read(Place::of);
            tokio::select! {
                biased;
                () = self.until(|state| (Place::of(state) != place).then_some(())) => {}
                Ok(()) = policy_changes.changed() => {}
                ending = self.capture_page(&place, options, latest) => return ending,
            }
            self.session.post(page::StopScreencast {});
            latest.send_modify(|latest| latest.picture = None);
        }
    }

    async fn capture_page(self: &Arc<Self>, place: &Place, options: Options, latest: &watch::Sender<Latest>) -> Ending {
        if self.check_url().await.is_err() {
            return Ending::Blocked;
        }
        // The round trip also lets the last frames of the previous page go by.
        let (title, url) = (mask::address(&self.committed_title().await), mask::address(&place.url));
        latest.send_modify(|latest| latest.caption = Some(Caption { url: url.clone(), title, place: place.clone() }));
        loop {
            match self.stream(&url, options, latest).await {
                Ok(()) => self.session.post(page::StopScreencast {}),
                Err(Failure { kind: FailureKind::Protocol, .. }) if self.read(|state| state.status == Status::Open) => {
                    return Ending::Unsupported;
                }
                // The page is between two processes, or has crashed.
                Err(_) => {
                    tokio::time::sleep(FRAME_INTERVAL).await;
                    self.until(|state| (state.status == Status::Open).then_some(())).await;
                }
            }
        }
    }

    /// Returns when the capture has to start afresh.
    async fn stream(
        self: &Arc<Self>,
        url: &str,
        options: Options,
        latest: &watch::Sender<Latest>,
    ) -> Result<(), Failure> {
        let mut frames = self.listeners.subscribe(|_, event| match event {
            Event::PageScreencastFrame(frame) => Some(frame.clone()),
            _ => None,
        });
        self.session.send(options.start()).await?;
        let (mut unacknowledged, mut next_turn, mut may_have_missed) = (VecDeque::new(), Instant::now(), false);
        let (mut misshapen, mut held_until) = (None, Instant::now());
        loop {
            tokio::select! {
                frame = frames.recv() => {
                    let frame = frame.ok_or(Failure::document_gone())?;
                    // A secret that is found only now is not covered in this frame.
                    if self.find_secrets_unless_busy().await {
                        return Ok(());
                    }
                    unacknowledged.push_back(frame.session_id);
                    may_have_missed |= unacknowledged.len() >= FRAMES_IN_FLIGHT;
                    let picture = Picture::of(&frame, url).map(Arc::new);
                    if misshapen.is_none() {
                        held_until = Instant::now() + TIME_TO_REDRAW;
                    }
                    misshapen = picture.clone().filter(|picture| !picture.has_shape_of_view());
                    if misshapen.is_none() {
                        latest.send_modify(|latest| latest.picture = picture);
                    }
                }
                () = sleep_until(held_until), if misshapen.is_some() => {
                    latest.send_modify(|latest| latest.picture = misshapen.take());
                }
                () = sleep_until(next_turn), if may_have_missed || !unacknowledged.is_empty() => {
                    // A browser without `sendLastFrame` may have dropped the page's final frame, so start again to get
                    // it.
                    let Some(session_id) = unacknowledged.pop_front() else { return Ok(()) };
                    self.session.post(page::ScreencastFrameAck { session_id });
                    next_turn = Instant::now() + if self.is_held() { HELD_FRAME_INTERVAL } else { FRAME_INTERVAL };
                }
            }
        }
    }

    /// The browser answers this itself, also while a dialog or a script holds the page.
    async fn committed_title(&self) -> String {
        let Ok(history) = self.session.send(page::GetNavigationHistory {}).await else { return String::new() };
        let entry = history.entries.into_iter().nth(history.current_index as usize);
        entry.map(|entry| entry.title).unwrap_or_default()
    }
}

impl Options {
    fn start(self) -> page::StartScreencast {
        page::StartScreencast {
            format: Some(page::StartScreencastFormat::Jpeg),
            quality: Some(self.quality),
            max_width: Some(self.max_width),
            max_height: Some(self.max_height),
            // With more, frames would queue for the encoder on a busy machine, and the picture would lag.
            max_frames_in_flight: Some(1),
            send_last_frame: Some(true),
            ..Default::default()
        }
    }
}

impl Picture {
    /// The browser labels a frame with the view's size of now. Until the page has drawn itself after a resize, the frame
    /// still has the old shape.
    fn has_shape_of_view(&self) -> bool {
        let ratio = self.header.css_width / self.header.css_height;
        // Each side is rounded to whole pixels.
        jpeg::size(&self.jpeg)
            .is_none_or(|(width, height)| (f64::from(width) - f64::from(height) * ratio).abs() <= 1.0 + ratio)
    }

    fn of(page::ScreencastFrame { data, metadata, .. }: &page::ScreencastFrame, url: &str) -> Option<Self> {
        let now = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        let header = FrameHeader {
            url: url.to_owned(),
            css_width: metadata.device_width,
            css_height: metadata.device_height,
            scroll_x: metadata.scroll_offset_x,
            scroll_y: metadata.scroll_offset_y,
            ts: metadata.timestamp.unwrap_or_else(now),
        };
        let jpeg = data_encoding::BASE64.decode(data.as_bytes()).ok()?;
        Some(Self { header, page_scale: metadata.page_scale_factor, jpeg })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_of_the_old_shape_is_told_from_one_that_is_only_rounded() {
        let fits = |width: u16, height: u16| {
            let jpeg = [&b"\xff\xd8\xff\xc0\0\x11\x08"[..], &height.to_be_bytes(), &width.to_be_bytes()].concat();
            let metadata =
                page::ScreencastFrameMetadata { device_width: 640.0, device_height: 400.0, ..Default::default() };
            let frame = page::ScreencastFrame { data: data_encoding::BASE64.encode(&jpeg), metadata, session_id: 1 };
            Picture::of(&frame, "").unwrap().has_shape_of_view()
        };
        assert!(fits(320, 200) && fits(333, 208) && fits(1280, 800));
        assert!(!fits(315, 200) && !fits(320, 180));
    }
}
