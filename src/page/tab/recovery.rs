//! Gets a tab going again whose renderer died, or whose script never yields.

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
/// How long a page that is being left may keep its thread to itself.
const TIME_TO_YIELD: Duration = Duration::from_secs(4);
/// For a timer to start the ended script again. No event tells of that.
const TIME_TO_RELAPSE: Duration = Duration::from_millis(250);

impl Tab {
    /// Loads a crashed tab's page again, once a caller has been told of the crash. A reload could repeat a POST.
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

    /// A navigation needs the old page's thread, and once it has begun the browser lets nothing else through. So an
    /// endless script is ended first, and if it starts again, so is its renderer.
    pub async fn free_thread(&self) {
        if !self.is_stuck().await || !self.ends_script().await {
            return;
        }
        sleep(TIME_TO_RELAPSE).await;
        if self.is_stuck().await {
            self.session.post(page::Crash {});
            self.until(State::fatality).await;
        }
    }

    /// A renderer that is stopped or starved does not answer even this.
    async fn ends_script(&self) -> bool {
        matches!(timeout(TIME_TO_YIELD, self.session.send(runtime::TerminateExecution {})).await, Ok(Ok(_)))
    }

    async fn is_stuck(&self) -> bool {
        // A dialog or a navigation that is under way holds calls back too.
        let is_held = |state: &State| state.frames.main().pending.is_some() || state.interruption().is_some();
        if self.read(is_held) {
            return false;
        }
        tokio::select! {
            biased;
            () = self.until(|state| is_held(state).then_some(())) => false,
            answer = timeout(TIME_TO_YIELD, self.session.send(cdp::ping())) => answer.is_err(),
        }
    }
}
