//! Recovers a tab whose renderer crashed, or whose script never yields.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::navigation::Destination;
use crate::api::Result;
use crate::cdp;
use crate::cdp::protocol::{page, runtime};
use crate::page::{LoadState, State, Status, Tab};
use crate::runtime::deadline::Deadline;

const RELOADING_TIME: Duration = Duration::from_secs(20);
/// How long a script may block the page before we stop it in order to navigate.
const TIME_TO_YIELD: Duration = Duration::from_secs(4);
/// How long we wait to see whether a timer restarts the script. No event reports that.
const TIME_TO_RESTART: Duration = Duration::from_millis(250);

impl Tab {
    /// Loads a crashed tab's page again, once a caller has been told of the crash. It navigates, because a reload could
    /// repeat a POST.
    pub async fn revive(self: &Arc<Self>) -> Result<()> {
        if self.read(|state| state.status == Status::Crashed { is_reported: true }) {
            let deadline = Deadline::after(RELOADING_TIME);
            self.go(Destination::Url(&self.url()), LoadState::DomContentLoaded, deadline).await?;
        }
        Ok(())
    }

    pub fn note_crash_reported(&self) {
        if self.read(|state| state.status == Status::Crashed { is_reported: false }) {
            self.update(|state| state.status = Status::Crashed { is_reported: true });
        }
    }

    /// A navigation needs the old page's main thread, and once it has begun the browser blocks all other calls. So we
    /// first terminate an endless script. If the script restarts, we crash its renderer.
    pub async fn stop_stuck_script(&self) {
        if !self.is_stuck().await || !self.terminate_script().await {
            return;
        }
        sleep(TIME_TO_RESTART).await;
        if self.is_stuck().await {
            self.session.post(page::Crash {});
            self.until(State::fatal_failure).await;
        }
    }

    /// Returns false if the renderer is suspended or gets no CPU time, and so does not answer.
    async fn terminate_script(&self) -> bool {
        matches!(timeout(TIME_TO_YIELD, self.session.send(runtime::TerminateExecution {})).await, Ok(Ok(_)))
    }

    async fn is_stuck(&self) -> bool {
        // A dialog or a pending navigation also blocks calls, and that is not a stuck script.
        let is_blocked = |state: &State| state.frames.main().pending.is_some() || state.interruption().is_some();
        if self.read(is_blocked) {
            return false;
        }
        tokio::select! {
            biased;
            () = self.until(|state| is_blocked(state).then_some(())) => false,
            answer = timeout(TIME_TO_YIELD, self.session.send(cdp::ping())) => answer.is_err(),
        }
    }
}
