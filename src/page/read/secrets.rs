//! Finds the stored secrets that a document holds, and tells its scripts, which then hide, cover and seal them.
//!
//! The search is made here, and a document is told only what it has already. So this needs no memory of what was typed
//! where, and works for a page that was given the secret by its server, or before the daemon started.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::document::responds;
use crate::api::Result;
use crate::mask;
use crate::page::{Frame, Tab, World};
use crate::runtime::join::join_all;

const TIME_FOR_BUSY_PAGE: Duration = Duration::from_secs(2);

impl World {
    /// Returns whether it found any that the document's scripts did not know.
    pub async fn find_secrets(&self) -> Result<bool> {
        if !mask::has_stored() {
            return Ok(false);
        }
        let unsearched: Option<(u32, String)> =
            self.call("secrets/places.unsearched", (mask::stored_version(),)).await?;
        let Some((number, text)) = unsearched else { return Ok(false) };
        let found = mask::stored_in(&text);
        let learnt = (!found.is_empty()).then(|| self.call::<bool>("secrets/keeper.learn", (found,)));
        drop(self.call::<()>("secrets/places.noteSearched", (number,)));
        match learnt {
            Some(is_new) => is_new.await,
            None => Ok(false),
        }
    }
}

impl Tab {
    /// Searches every frame that answers. Returns whether it found any that were not known.
    pub async fn find_secrets(self: &Arc<Self>) -> bool {
        if !mask::has_stored() {
            return false;
        }
        let Ok(main) = self.main_world().await else { return false };
        let (frames, main) = (self.frames(), &main);
        // The browser holds calls back while a frame is on its way to another document.
        let is_there = |frame: &&Frame| frame.parent.is_none() || (frame.pending.is_none() && !frame.url.is_empty());
        let searches = frames.iter().filter(is_there).map(|frame| async move {
            (frame.session == *main.session() || responds(main, frame).await)
                && async { self.world(frame).await?.find_secrets().await }.await == Ok(true)
        });
        join_all(searches).await.contains(&true)
    }

    /// The frames in which a field holds a secret that a search has found.
    pub async fn frames_holding_secrets(&self) -> Vec<Frame> {
        let frames = if mask::has_stored() { self.frames() } else { Vec::new() };
        let asked = frames.into_iter().filter(|frame| frame.pending.is_none()).map(|frame| async {
            let answer = timeout(TIME_FOR_BUSY_PAGE, frame.world.as_ref()?.call("secrets/places.hasHolder", ())).await;
            (answer == Ok(Ok(true))).then_some(frame)
        });
        join_all(asked).await.into_iter().flatten().collect()
    }

    /// As `find_secrets`, for work that must go on even if the page does not answer.
    pub async fn find_secrets_unless_busy(self: &Arc<Self>) -> bool {
        let is_held_up = || self.read(|state| state.dialogs.is_blocking() || state.frames.main().pending.is_some());
        mask::has_stored()
            && !is_held_up()
            && timeout(TIME_FOR_BUSY_PAGE, Box::pin(self.find_secrets())).await.unwrap_or(false)
    }
}
