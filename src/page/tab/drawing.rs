//! Keeps a tab that is out of sight drawing while it is in use.
//!
//! The browser gives a page whose frames it does not show one frame a second, whatever its flags. Mouse moves, animations
//! and screenshots all wait for frames. A screencast counts as showing them, even one that delivers none.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use crate::cdp::Pending;
use crate::cdp::protocol::page;
use crate::page::Tab;
use crate::runtime::task::spawn;

/// Lets what a call set in motion run to its end.
const LINGER: Duration = Duration::from_secs(3);
/// The browser copies each frame at the screencast's size, even those that it does not deliver.
const THUMBNAIL_SIDE: i64 = 16;

#[derive(Default)]
pub struct Demand {
    users: usize,
    /// Whether our empty screencast runs.
    is_met: bool,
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
            state.capture.strong_count() == 0 && !std::mem::replace(&mut state.drawing.is_met, true)
        });
        if must_start {
            let started = self.session.send(empty_screencast(Some(THUMBNAIL_SIDE)));
            spawn(Arc::clone(self).draw_while_used(started));
        }
        Drawing(Arc::clone(self))
    }

    /// For a capture, which gives the view the shape of its clip. A slender view has a thumbnail of no pixels, and
    /// for that the browser draws nothing.
    pub fn keep_drawing_any_shape(self: &Arc<Self>) -> Drawing {
        let drawing = self.keep_drawing();
        if self.read(|state| state.drawing.is_met) {
            self.session.post(page::StopScreencast {});
            self.session.post(empty_screencast(None));
        }
        drawing
    }

    /// The browser allows one screencast, so this makes way for a real one.
    pub fn stop_drawing(&self) {
        if self.update(|state| std::mem::take(&mut state.drawing.is_met)) {
            self.session.post(page::StopScreencast {});
        }
    }

    /// A start that fails, as it does while the page is between two processes, is left to the next user.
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
            () = self.until(|state| (!state.drawing.is_met).then_some(())) => return,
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
