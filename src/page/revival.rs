//! Gets a tab going again whose renderer died, or whose script never yields.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::navigation::Destination;
use super::{LoadState, Status, Tab};
use crate::cdp::protocol::{page, runtime};
use crate::deadline::Deadline;
use crate::error::Result;

const RELOADING_TIME: Duration = Duration::from_secs(20);
/// How long a page that is being left may keep its thread to itself.
const TIME_TO_YIELD: Duration = Duration::from_secs(3);
const BETWEEN_TERMINATIONS: Duration = Duration::from_millis(500);

impl Tab {
    /// Loads a crashed tab's page again, once a caller has been told of the crash. A reload could repeat a POST.
    pub async fn revive(self: &Arc<Self>) -> Result<()> {
        if self.read(|state| state.status == Status::Crashed { is_reported: true }) {
            let deadline = Deadline::after(RELOADING_TIME);
            self.go(Destination::Url(&self.url()), LoadState::DomContentLoaded, deadline).await?;
        }
        Ok(())
    }

    pub(super) fn note_crash_reported(&self) {
        if self.read(|state| state.status == Status::Crashed { is_reported: false }) {
            self.update(|state| state.status = Status::Crashed { is_reported: true });
        }
    }

    /// Runs beside a navigation, which needs the old page's thread: ends the scripts that would hold it for ever.
    pub(super) fn break_endless_scripts(&self) -> impl Future<Output = Infallible> {
        // Once a navigation is under way the browser holds calls back, and silence says nothing about the page.
        let would_answer = self.read(|state| state.frames.main().pending.is_none() && state.interruption().is_none());
        let ping = would_answer.then(|| self.session.send(page::Enable::default()));
        async {
            if let Some(ping) = ping
                && timeout(TIME_TO_YIELD, ping).await.is_err()
            {
                loop {
                    let _ = self.session.send(runtime::TerminateExecution {}).await;
                    sleep(BETWEEN_TERMINATIONS).await;
                }
            }
            std::future::pending().await
        }
    }
}
