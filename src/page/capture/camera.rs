//! The frames of a video. The browser's own recorder would keep every frame that a page draws, also those from before a
//! secret in it was covered. So we choose them ourselves.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::screencast::{Options, Picture, ScreencastUpdate, Viewer};
use super::screenshot::{Area, Encoding};
use crate::api::{ImageType, Result};
use crate::mask;
use crate::page::{Frame, Tab, World};
use crate::runtime::join::join_all;

/// Those of the live view, which may come to share the screencast.
const OPTIONS: Options = Options { max_width: 2000, max_height: 2000, quality: 80 };
const LONGEST_WAIT: Duration = Duration::from_secs(1);
const SCREENSHOT_TIME: Duration = Duration::from_secs(3);

pub enum Sight {
    Jpeg(Vec<u8>),
    Unchanged,
    /// A person has the tab, and may be typing anything.
    Private,
    /// The page is denied, does not answer, or may have shown a secret.
    Withheld,
}

pub struct Camera {
    tab: Arc<Tab>,
    viewer: Option<Viewer>,
    /// The screencast's latest picture of the present page.
    streamed: Option<Arc<Picture>>,
    /// The page may look otherwise than in the last frame that was given.
    is_behind: bool,
}

impl Camera {
    pub fn new(tab: Arc<Tab>) -> Self {
        Self { tab, viewer: None, streamed: None, is_behind: true }
    }

    /// Waits a short while for the page to change.
    pub async fn next(&mut self) -> Sight {
        let wait = if self.is_behind { Duration::ZERO } else { LONGEST_WAIT };
        match timeout(wait, self.change()).await {
            // A clipped screenshot resizes the view while it holds the lock.
            Ok(Some(picture))
                if !(self.is_behind || self.tab.is_held() || mask::has_stored())
                    && self.tab.capture_lock.try_lock().is_ok() =>
            {
                Sight::Jpeg(picture.jpeg.clone())
            }
            // A browser sends no frames of a tab that it considers hidden.
            Err(_) if !self.is_behind && !self.tab.is_held() && self.streamed.is_some() => Sight::Unchanged,
            _ => self.now().await,
        }
    }

    /// The page as it is at this moment.
    pub async fn now(&mut self) -> Sight {
        self.is_behind = true;
        if self.tab.is_held() {
            return Sight::Private;
        }
        // The first try may only find a secret, and have it covered.
        for _ in 0..2 {
            match timeout(SCREENSHOT_TIME, self.tab.unless_interrupted(Box::pin(self.checked_screenshot()))).await {
                Ok(Ok(Some(jpeg))) => {
                    self.is_behind = false;
                    return Sight::Jpeg(jpeg);
                }
                Ok(Ok(None)) => {}
                _ => break,
            }
        }
        Sight::Withheld
    }

    /// Gives the new picture, if the change comes with one.
    async fn change(&mut self) -> Option<Arc<Picture>> {
        loop {
            match self.viewer.get_or_insert_with(|| self.tab.screencast(OPTIONS)).next().await {
                // A screenshot has the browser send the same picture again.
                ScreencastUpdate::Picture(new) if self.streamed.as_ref().is_some_and(|old| old.jpeg == new.jpeg) => {
                    continue;
                }
                ScreencastUpdate::Picture(new) => self.streamed = Some(new),
                ScreencastUpdate::Page(_) => self.streamed = None,
                ScreencastUpdate::Ended(_) => (self.viewer, self.streamed) = (None, None),
            }
            return self.streamed.clone();
        }
    }

    /// Each document is searched for secrets before the picture, and watched until after it.
    async fn checked_screenshot(&self) -> Result<Option<Vec<u8>>> {
        let (tab, secrets) = (&self.tab, mask::stored_version());
        let shown = || tab.frames().into_iter().filter(|frame| !frame.url.is_empty()).collect::<Vec<_>>();
        let documents = |frames: &[Frame]| frames.iter().map(|frame| frame.document).collect::<Vec<_>>();
        let frames = shown();
        let watched = &frames[..if mask::has_stored() { frames.len() } else { frames.len().min(1) }];
        // The browser holds calls back while a frame is on its way to another document.
        if watched.iter().any(|frame| frame.pending.is_some()) {
            return Ok(None);
        }
        tab.check_url().await?;
        let watches = watched.iter().filter(|_| mask::has_stored()).map(|frame| begin_watch(tab, frame));
        let worlds = join_all(watches).await.into_iter().collect::<Result<Vec<_>>>()?;
        let picture = tab.screenshot_as(&Area::View, Encoding::Exactly(ImageType::Jpeg), None).await?;
        let is_clean = !join_all(worlds.iter().map(end_watch)).await.iter().any(|is_clean| *is_clean != Ok(true));
        let is_same = match worlds.is_empty() {
            true => documents(watched).first() == Some(&tab.main_frame().document),
            false => documents(watched) == documents(&shown()),
        };
        Ok((is_clean && is_same && secrets == mask::stored_version() && !tab.is_held()).then_some(picture.bytes))
    }
}

async fn begin_watch(tab: &Arc<Tab>, frame: &Frame) -> Result<World> {
    let world = tab.world(frame).await?;
    world.call::<()>("pictures/exposure.begin", ()).await?;
    world.find_secrets().await.map(|_| world)
}

/// Whether the document can have shown no secret since the watch began.
async fn end_watch(world: &World) -> Result<bool> {
    let has_new = world.find_secrets().await?;
    let passed: Option<String> = world.call("pictures/exposure.end", ()).await?;
    Ok(!has_new && passed.is_some_and(|texts| mask::stored_in(&texts).is_empty()))
}
