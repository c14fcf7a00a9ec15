//! A video of a tab.

use super::pictures::{Delivery, deliver};
use super::recordings::{note_on_earlier, stop};
use super::{Context, Handler, on_tab};
use crate::api::{Done, Failure, Result, SavedRecording, StartVideo, StartVideoReply, StopVideo, StopVideoReply};
use crate::browser::recording::Kind;
use crate::config::Driver;
use crate::host::safe_paths::SavedKind;

impl Handler for StartVideo {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let profile = cx.profile()?;
        profile.require_full_access("recording a video")?;
        if profile.settings()?.driver == Driver::Extension {
            return Err(Failure::unsupported("the extension cannot record a video")
                .advice("use a managed profile, or take screenshots"));
        }
        let (tab, browser) = (cx.tab().await?, cx.browser().await?);
        let start = Box::pin(browser.start_video(cx.session().cloned(), tab.clone()));
        cx.deadline().run("the video to start", start).await?;
        Ok(on_tab(&tab, StartVideoReply { note: note_on_earlier(cx, Kind::Video).await }))
    }
}

impl Handler for StopVideo {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        // A refused path leaves the video running.
        let destination = self.path.map(|path| cx.picture_destination(&path, SavedKind::Mp4)).transpose()?;
        let saved = stop(cx, Kind::Video, None).await?;
        let Delivery { path, moved_aside, file_base64 } = deliver(saved.path, destination, self.inline).await?;
        Ok(Done::with(StopVideoReply { saved: SavedRecording { path, moved_aside, ..saved }, file_base64 }))
    }
}
