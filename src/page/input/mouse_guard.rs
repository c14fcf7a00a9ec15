//! Leaves no button down and no drag under way, however an action ends.

use std::sync::Arc;

use crate::api::values::keys::Modifiers;
use crate::cdp;
use crate::cdp::protocol::input::CancelDragging;
use crate::page::Tab;
use crate::runtime::task::spawn;

/// When dropped, cancels any drag and releases any button that is still down.
pub(super) struct MouseGuard<'a>(pub &'a Arc<Tab>);

impl Drop for MouseGuard<'_> {
    fn drop(&mut self) {
        let mouse = self.0.read(|state| state.mouse);
        if mouse.is_cancelling_drag || mouse.held().next().is_none() {
            return;
        }
        if mouse.has_dragged {
            self.0.update(|state| state.mouse.is_cancelling_drag = true);
            spawn(Arc::clone(self.0).cancel_drag());
        } else {
            self.0.release_buttons();
        }
    }
}

impl Tab {
    /// Waits until an earlier action's drag has been cancelled.
    pub(super) async fn drag_cancelled(&self) {
        self.until(|state| (!state.mouse.is_cancelling_drag).then_some(())).await;
    }

    async fn cancel_drag(self: Arc<Self>) {
        let document = self.main_frame().document;
        tokio::select! {
            () = self.flush_drag_start() => self.session.post(CancelDragging {}),
            () = self.until(|state| {
                (state.fatal_failure().is_some() || state.frames.main().document != document).then_some(())
            }) => {}
        }
        self.release_buttons();
        self.update(|state| state.mouse.is_cancelling_drag = false);
    }

    /// The whole browser crashes if a drag is cancelled before the page has acknowledged its start. So we send a move
    /// to flush the earlier moves, a ping to flush the start of any drag, and a second move that queues behind that.
    async fn flush_drag_start(&self) {
        let at = self.read(|state| state.mouse.at);
        let _ = self.move_mouse(at, Modifiers::NONE).await;
        let _ = self.session.send(cdp::ping()).await;
        let _ = self.move_mouse(at, Modifiers::NONE).await;
    }

    fn release_buttons(&self) {
        for button in self.read(|state| state.mouse).held() {
            drop(self.release_mouse(button, 1, Modifiers::NONE));
        }
    }
}
