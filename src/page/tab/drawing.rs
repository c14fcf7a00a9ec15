//! Keeps a background tab rendering at full speed while it is in use.
//!
//! The browser renders a hidden page at one frame a second, whatever its flags. Mouse moves, animations and screenshots
//! all wait for frames. A page with a screencast counts as visible, even if the screencast delivers no frames.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::cdp::Pending;
use crate::cdp::protocol::page;
use crate::page::Tab;
use crate::runtime::task::spawn;

/// How long rendering goes on after the last use, so that an animation can finish.
const LINGER: Duration = Duration::from_secs(3);
/// The browser copies each frame at the screencast's size, even those that it does not deliver.
const THUMBNAIL_SIDE: i64 = 16;

#[derive(Default)]
pub struct DrawingState {
    users: usize,
    /// Whether our empty screencast runs.
    is_running: bool,
}

#[must_use]
pub struct Drawing(Arc<Tab>);

impl Drop for Drawing {
    fn drop(&mut self) {
        self.0.update(|state| state.drawing.users -= 1);
    }
}

impl Tab {
    pub fn keep_drawing(self: &Arc<Self>) -> Drawing {
        let must_start = self.update(|state| {
            state.drawing.users += 1;
            state.capture.strong_count() == 0 && !std::mem::replace(&mut state.drawing.is_running, true)
        });
        if must_start {
            let started = self.session.send(empty_screencast(Some(THUMBNAIL_SIDE)));
            spawn(Arc::clone(self).draw_while_used(started));
        }
        Drawing(Arc::clone(self))
    }

    /// For a screenshot, which resizes the view to its clip. The thumbnail of a very narrow view has no pixels, and the
    /// browser then renders nothing.
    pub fn keep_drawing_any_shape(self: &Arc<Self>) -> Drawing {
        let drawing = self.keep_drawing();
        if self.read(|state| state.drawing.is_running) {
            self.session.post(page::StopScreencast {});
            self.session.post(empty_screencast(None));
        }
        drawing
    }

    /// The browser allows only one screencast, so call this before starting a real one.
    pub fn stop_drawing(&self) {
        if self.update(|state| std::mem::take(&mut state.drawing.is_running)) {
            self.session.post(page::StopScreencast {});
        }
    }

    /// Starting fails while the page moves between processes. The next user then tries again.
    async fn draw_while_used(self: Arc<Self>, started: Pending<page::StartScreencast>) {
        let unused = async {
            loop {
                self.until(|state| (state.drawing.users == 0).then_some(())).await;
                if timeout(LINGER, self.until(|state| (state.drawing.users > 0).then_some(()))).await.is_err() {
                    return;
                }
            }
        };
        tokio::select! {
            biased;
            () = self.until(|state| (!state.drawing.is_running).then_some(())) => return,
            () = self.closed() => return,
            Err(_) = started => {}
            () = unused => {}
        }
        self.stop_drawing();
    }
}

fn empty_screencast(longest_side: Option<i64>) -> page::StartScreencast {
    page::StartScreencast {
        max_width: longest_side,
        max_height: longest_side,
        every_nth_frame: Some(i32::MAX.into()),
        ..Default::default()
    }
}
