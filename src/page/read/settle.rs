//! Waits for a page to finish reacting to an action.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::{Instant, timeout};

use super::Reading;
use crate::cdp::protocol::network::ResourceType;
use crate::deadline::Deadline;
use crate::page::{State, Tab, Watch, World};

const SETTLE_TIME: Duration = Duration::from_secs(4);
/// For a page that never stops changing, in all rounds together.
const CHANGE_TIME: Duration = Duration::from_millis(1500);
/// A request may lead to another, but a page that polls must not hold us for ever.
const MOST_ROUNDS: usize = 4;

/// What was still under way when waiting ended.
#[derive(Default)]
pub struct Unfinished {
    pub requests: usize,
    pub navigation: bool,
}

impl Reading {
    /// Tells each document that what changes from now on may be an action's doing.
    pub fn begin_action(&self) {
        self.worlds.iter().for_each(|world| drop(world.call::<()>("read/activity.beginAction", ())));
    }
}

impl Tab {
    /// Waits briefly for the requests sent since `began`, and for the documents to stand still.
    /// `before` is the reading from before the action.
    pub async fn come_to_rest(self: &Arc<Self>, watch: &Watch, began: Instant, before: Option<&Reading>) -> Unfinished {
        let mut known_by = Instant::now();
        let rounds = self.unless_interrupted(async {
            let mut change_time = CHANGE_TIME;
            for round in 0..MOST_ROUNDS {
                let had_requests = self.read(|state| awaited(state, began, known_by)) > 0;
                self.until(|state| (awaited(state, began, known_by) == 0).then_some(())).await;
                // A refusal is the action's to report.
                let _ = watch.follow(Deadline::after(SETTLE_TIME)).await;
                let (still_since, document) = (Instant::now(), self.main_frame().document);
                self.stand_still(before, change_time, round == 0 && !had_requests).await;
                change_time = change_time.saturating_sub(still_since.elapsed()).max(CHANGE_TIME / 8);
                known_by = Instant::now();
                let main = self.main_frame();
                if self.read(|state| awaited(state, began, known_by)) == 0
                    && main.pending.is_none()
                    && main.document == document
                {
                    break;
                }
            }
            Ok(())
        });
        let is_late = timeout(SETTLE_TIME, rounds).await.is_err();
        self.read(|state| Unfinished {
            requests: if is_late { awaited(state, began, known_by) } else { 0 },
            navigation: state.frames.main().pending.is_some(),
        })
    }

    async fn stand_still(self: &Arc<Self>, before: Option<&Reading>, limit: Duration, expects_change: bool) {
        let Ok(main) = self.main_world().await else { return };
        let frames = before.iter().flat_map(|reading| &reading.worlds).filter(|world| world.frame_number().is_some());
        let quiet = |world: &World| world.call::<()>("read/activity.quiet", (limit.as_millis() as u64, expects_change));
        // A frozen frame never answers, and neither does one whose timers are turned off.
        let _ = timeout(limit, join_all(frames.chain([&main]).map(quiet))).await;
    }
}

/// How many requests that may change the page were sent in a span of time, and have not ended.
fn awaited(state: &State, from: Instant, to: Instant) -> usize {
    use ResourceType::{Document, Fetch, Script, Stylesheet, XHR};
    let recent = state.traffic.in_flight().filter(|request| (from..=to).contains(&request.began));
    recent.filter(|request| matches!(request.kind, Document | Fetch | Script | Stylesheet | XHR)).count()
}
