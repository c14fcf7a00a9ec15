//! The pictures of one tab: its screencast, or screenshots while the screencast sends no frames.

use std::sync::Arc;
use std::time::Duration;

use futures_util::{Stream, stream};
use serde::Serialize;
use tokio::time::{sleep, timeout};

use super::overview::{FoundTab, find_tab};
use crate::api::{Failure, ImageType, Rect, Result};
use crate::cdp::protocol::target::TargetId;
use crate::formats::framing::screencast::encode;
use crate::mask;
use crate::ops::Service;
use crate::page::Tab;
use crate::page::capture::screencast::{Ending, Options, Picture, ScreencastUpdate, Viewer};
use crate::page::capture::screenshot::Area;
use crate::runtime::deadline::Deadline;

const OPTIONS: Options = Options { max_width: 2000, max_height: 2000, quality: 80 };
/// After this we take a screenshot, because a browser sends no frames for a tab that it considers hidden.
const FIRST_FRAME_LIMIT: Duration = Duration::from_secs(1);
const SCREENSHOT_PAUSE: Duration = Duration::from_millis(200);
const SCREENSHOT_LIMIT: Duration = Duration::from_secs(10);

/// The size is in the same pixels as the view's mouse input.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Header<'a> {
    target_id: &'a TargetId,
    url: &'a str,
    width: f64,
    height: f64,
    is_streamed: bool,
}

struct Source {
    tab: Arc<Tab>,
    may_stream: bool,
    viewer: Option<Viewer>,
    /// Whether the screencast has sent a frame of the tab's current page.
    is_streaming: bool,
}

/// Yields binary messages in the screencast's format. A picture is made only when the stream is polled.
pub fn pictures(service: &Service, id: &TargetId) -> Result<impl Stream<Item = Vec<u8>> + use<>> {
    let FoundTab { profile, tab, .. } = find_tab(service, id)?;
    tab.claim();
    let source = Source { tab, may_stream: !profile.is_restricted(), viewer: None, is_streaming: false };
    Ok(stream::unfold(source, |mut source| async {
        while !source.tab.is_closed() {
            if let Some(message) = source.next().await {
                return Some((message, source));
            }
        }
        std::future::pending().await
    }))
}

impl Source {
    async fn next(&mut self) -> Option<Vec<u8>> {
        if !self.may_stream {
            sleep(SCREENSHOT_PAUSE).await;
            return self.screenshot().await.ok()?;
        }
        let viewer = self.viewer.get_or_insert_with(|| self.tab.screencast(OPTIONS));
        let sight =
            if self.is_streaming { Ok(viewer.next().await) } else { timeout(FIRST_FRAME_LIMIT, viewer.next()).await };
        self.is_streaming = matches!(sight, Ok(ScreencastUpdate::Picture(_)));
        match sight {
            Err(_) => return self.screenshot().await.ok()?,
            Ok(ScreencastUpdate::Picture(picture)) => return self.framed(&picture),
            Ok(ScreencastUpdate::Page(_)) => {}
            Ok(ScreencastUpdate::Ended(ending)) => {
                (self.viewer, self.may_stream) = (None, !matches!(ending, Ending::Unsupported));
                // A blocked tab may move on, or the policy may change.
                sleep(SCREENSHOT_PAUSE).await;
            }
        }
        None
    }

    fn framed(&self, Picture { header, page_scale, jpeg }: &Picture) -> Option<Vec<u8>> {
        let (width, height) = (header.css_width / page_scale, header.css_height / page_scale);
        encode(&Header { target_id: &self.tab.target_id, url: &header.url, width, height, is_streamed: true }, jpeg)
    }

    async fn screenshot(&self) -> Result<Option<Vec<u8>>> {
        let (tab, before) = (&self.tab, self.tab.main_frame());
        tab.check_url().await?;
        let take = tab.screenshot(&Area::View, ImageType::Jpeg, None);
        let shot = tab.run(Deadline::after(SCREENSHOT_LIMIT), "a screenshot", take).await?;
        if tab.main_frame().document != before.document {
            return Err(Failure::document_gone());
        }
        let Rect { width, height, .. } = shot.region;
        Ok(encode(
            &Header { target_id: &tab.target_id, url: &mask::address(&before.url), width, height, is_streamed: false },
            &shot.bytes,
        ))
    }
}
