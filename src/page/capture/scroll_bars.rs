//! A screenshot that reaches past the view has no scroll bars. The browser takes them away only after we have measured
//! the page, and does not bring them back. So we do both ourselves.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::cdp::protocol::emulation::SetScrollbarsHidden;
use crate::page::Tab;
use crate::runtime::join::join_all;

/// A frame that does not answer must not hold up the picture.
const TIME_FOR_FRAMES: Duration = Duration::from_millis(500);
const REDRAW: &str = "capture.redrawScrollBars";

/// Dropping it shows them again.
pub struct HiddenScrollBars(Arc<Tab>);

impl Drop for HiddenScrollBars {
    fn drop(&mut self) {
        self.0.session.post(SetScrollbarsHidden { hidden: false });
        for world in self.0.frames().into_iter().filter_map(|frame| frame.world) {
            drop(world.call::<()>(REDRAW, ()));
        }
    }
}

impl Tab {
    pub(super) async fn hide_scroll_bars(self: &Arc<Self>) -> HiddenScrollBars {
        let hidden = HiddenScrollBars(Arc::clone(self));
        self.session.post(SetScrollbarsHidden { hidden: true });
        let frames = self.frames();
        let shown = frames.iter().filter(|frame| frame.pending.is_none() && !frame.url.is_empty());
        let redrawn = shown.map(|frame| async { self.world(frame).await?.call::<()>(REDRAW, ()).await });
        let _ = timeout(TIME_FOR_FRAMES, join_all(redrawn)).await;
        hidden
    }
}
