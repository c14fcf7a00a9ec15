//! Waits for a page to finish reacting to an action.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_all;
use tokio::time::{Instant, timeout};

use super::{Purpose, Reading, Request};
use crate::api::{Ref, Result};
use crate::cdp::protocol::network::ResourceType;
use crate::page::{Problem, State, Tab, Watch, World};
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::snapshot::{Outline, Subject};

const SETTLE_TIME: Duration = Duration::from_secs(4);
/// How long we wait in total for a page that never stops changing.
const CHANGE_TIME: Duration = Duration::from_millis(1500);
/// A request may lead to another, but a page that polls must not hold us for ever.
const MOST_ROUNDS: usize = 4;
/// An app that is starting up makes many requests in a row.
const MOST_ROUNDS_OF_NEW_PAGE: usize = 10;
/// A request that an action's handler sends this much later is still its answer.
const TIME_TO_SEND: Duration = Duration::from_secs(1);

/// The tab's last input or navigation, which a name waits out.
#[derive(Clone, Copy)]
pub struct LastAction {
    began: Instant,
    ended: Instant,
    aimed_at: Option<Ref>,
    is_settled: bool,
}

/// What was still under way when waiting ended.
#[derive(Default)]
pub struct Unfinished {
    pub requests: usize,
    pub navigation: bool,
    /// The page shows a spinner or the like.
    pub is_busy: bool,
}

/// The whole page at one moment, for comparison with another.
#[derive(Clone)]
pub struct PageReading {
    pub outline: Arc<Outline>,
    pub url: String,
    pub document: u64,
}

/// When an observed action began.
#[derive(Clone, Copy)]
pub struct Start(Instant);

impl Tab {
    pub async fn take_look(self: &Arc<Self>, deadline: Deadline) -> Result<PageReading> {
        let request =
            Request { purpose: Purpose::Comparison, finds_landmark: true, is_for_view: true, ..Request::default() };
        let Reading { outline, worlds } = self.outline(&Subject::default(), request, deadline).await?;
        let main = self.main_frame();
        if main.world.as_ref() != worlds.first() {
            return Box::pin(self.take_look(deadline)).await;
        }
        let look = PageReading { outline: Arc::new(outline), url: main.url, document: main.document };
        self.keep_outline(&look.outline);
        worlds[0].memory().last_look = Some(look.clone());
        Ok(look)
    }

    /// The last look at the current document. It makes no call, so it works while a dialog is open.
    pub fn last_look(&self) -> Option<PageReading> {
        self.main_frame().world?.memory().last_look.clone()
    }

    /// Tells each document that changes from now on may be caused by an action.
    pub fn begin_action(&self) -> Start {
        self.responsive_worlds().iter().for_each(|world| drop(world.call::<()>("read/activity.beginAction", ())));
        Start(Instant::now())
    }

    /// Ends the watch for notices that `begin_action` started.
    pub fn end_action(&self) {
        self.responsive_worlds()
            .iter()
            .for_each(|world| drop(world.call::<()>("read/notices.stopWatchingNotices", ())));
    }

    pub fn problems_since(&self, Start(began): Start) -> Vec<Problem> {
        self.read(|state| state.problems.since(began))
    }

    /// The notices that came and went, and so are in none of `looks`.
    pub fn notices_since(&self, Start(began): Start, looks: &[&PageReading]) -> Vec<String> {
        let pages: Vec<&Outline> = looks.iter().map(|look| &*look.outline).collect();
        self.read(|state| state.notices.missed_by(began, &pages))
    }

    /// The worlds of the documents that have been read, except those known to be frozen.
    fn responsive_worlds(&self) -> Vec<World> {
        let mut worlds: Vec<World> = self.frames().into_iter().filter_map(|frame| frame.world).collect();
        let silent: Vec<_> = worlds.iter().flat_map(|world| world.memory().silent_sessions()).collect();
        worlds.retain(|world| !silent.contains(world.session()));
        worlds
    }

    pub fn note_action(&self, began: Instant, aimed_at: Option<Ref>) {
        self.update(|state| {
            state.last_action = Some(LastAction { began, ended: Instant::now(), aimed_at, is_settled: false })
        });
    }

    pub(super) fn has_acted_since(&self, time: Instant) -> bool {
        self.read(|state| state.last_action.is_some_and(|last| last.ended > time))
    }

    /// Gives the page the time to react that an observed action would have given it. What has passed since counts.
    pub async fn settle_last_action(self: &Arc<Self>) {
        let is_recent = |last: &LastAction| !last.is_settled && last.ended.elapsed() < super::LONGEST_START;
        let Some(last) = self.read(|state| state.last_action.filter(is_recent)) else { return };
        let ago = last.began.elapsed().as_millis() as u64;
        self.responsive_worlds().iter().for_each(|world| drop(world.call::<()>("read/activity.recallAction", (ago,))));
        let waited = last.ended.elapsed().min(self.read(|state| state.traffic.quiet_for()));
        Box::pin(self.settle(&self.watch(), last.began, waited)).await;
    }

    /// Whether the last action was aimed at this element, and a request that it sent has not ended.
    pub fn awaits_answer_to(&self, reference: Ref) -> bool {
        self.read(|state| {
            state.last_action.is_some_and(|last| last.aimed_at == Some(reference)) && unanswered(state) > 0
        })
    }

    /// Waits for the last action's requests however long they take, and then for the page to show what came.
    pub async fn until_answered(self: &Arc<Self>) -> Result<()> {
        self.until(|state| (unanswered(state) == 0).then_some(())).await;
        Box::pin(self.settle(&self.watch(), Instant::now(), Duration::ZERO)).await;
        Ok(())
    }

    /// For how long no document has changed or shown that it is at work.
    pub async fn still_for(&self) -> Duration {
        let worlds = self.responsive_worlds();
        let answers = worlds.iter().map(|world| timeout(CHANGE_TIME, world.call::<u64>("read/activity.stillFor", ())));
        join_all(answers).await.into_iter().flatten().flatten().min().map_or(Duration::MAX, Duration::from_millis)
    }

    /// Waits briefly for the requests sent since the start, and for the documents to stop changing.
    pub async fn wait_until_settled(self: &Arc<Self>, watch: &Watch, Start(began): Start) -> Unfinished {
        self.settle(watch, began, Duration::ZERO).await
    }

    /// `waited` is how long the page has had to itself already.
    async fn settle(self: &Arc<Self>, watch: &Watch, began: Instant, mut waited: Duration) -> Unfinished {
        let (mut known_by, mut is_busy) = (Instant::now(), false);
        let rounds = self.unless_interrupted(async {
            let mut change_time = CHANGE_TIME;
            if watch.navigated()
                && let Ok(world) = self.main_world().await
            {
                drop(world.call::<()>("read/activity.beginPage", ()));
            }
            let most_rounds = || if watch.navigated() { MOST_ROUNDS_OF_NEW_PAGE } else { MOST_ROUNDS };
            for round in (0..).take_while(|round| *round < most_rounds()) {
                let had_requests = self.read(|state| awaited(state, began, known_by)) > 0;
                self.until(|state| (awaited(state, began, known_by) == 0).then_some(())).await;
                // The action itself reports a refusal by the policy.
                let _ = watch.follow(Deadline::after(SETTLE_TIME)).await;
                let (still_since, document) = (Instant::now(), self.main_frame().document);
                let is_untouched = round == 0 && !had_requests && watch.seen().is_empty();
                if !is_untouched {
                    waited = Duration::ZERO;
                }
                is_busy = self.stand_still(change_time, is_untouched, waited).await;
                change_time = change_time.saturating_sub(still_since.elapsed()).max(CHANGE_TIME / 8);
                known_by = Instant::now();
                let main = self.main_frame();
                if self.read(|state| awaited(state, began, known_by)) == 0
                    && !is_busy
                    && main.pending.is_none()
                    && main.document == document
                {
                    break;
                }
            }
            Ok(())
        });
        let is_late = timeout(SETTLE_TIME, rounds).await.is_err();
        self.update(|state| state.last_action.iter_mut().for_each(|last| last.is_settled |= last.began >= began));
        self.read(|state| Unfinished {
            requests: if is_late { awaited(state, began, known_by) } else { 0 },
            navigation: state.frames.main().pending.is_some() && !state.is_form_held(),
            is_busy,
        })
    }

    /// Waits until the documents stop changing. Returns true if the time ran out and the page shows a spinner or the
    /// like.
    async fn stand_still(self: &Arc<Self>, limit: Duration, expects_change: bool, waited: Duration) -> bool {
        let Ok(main) = self.main_world().await else { return false };
        let (began, waited) = (Instant::now(), waited.as_millis() as u64);
        let worlds = self.responsive_worlds();
        let still = async {
            // A page that has not reacted may be waiting for a timer.
            if expects_change && !worlds.is_empty() {
                select_all(worlds.iter().map(|world| world.call::<()>("read/activity.reaction", (waited,))))
                    .await
                    .0
                    .ok();
            }
            join_all(
                worlds.iter().map(|world| world.call::<()>("read/activity.quiet", (limit.as_millis() as u64, waited))),
            )
            .await
        };
        // A frozen frame never answers, and neither does one whose timers are turned off.
        let _ = timeout(limit, still).await;
        began.elapsed() >= limit && timeout(limit, main.call("read/activity.isBusy", ())).await == Ok(Ok(true))
    }
}

fn unanswered(state: &State) -> usize {
    state.last_action.map_or(0, |last| awaited(state, last.began, last.ended + TIME_TO_SEND))
}

/// How many requests that may change the page were sent in a span of time, and have not ended.
fn awaited(state: &State, from: Instant, to: Instant) -> usize {
    use ResourceType::{Document, Fetch, Script, Stylesheet, XHR};
    let recent = state.traffic.in_flight().filter(|request| (from..=to).contains(&request.began));
    recent.filter(|request| matches!(request.kind, Document | Fetch | Script | Stylesheet | XHR)).count()
}
