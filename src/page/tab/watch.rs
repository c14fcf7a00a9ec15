//! What happens in a tab while an operation runs: navigations, refusals and popups.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep_until, timeout};

use crate::api::{Explanation, Failure, Result};
use crate::cdp;
use crate::cdp::protocol::network::LoaderId;
use crate::cdp::protocol::page::FrameId;
use crate::cdp::protocol::target::TargetId;
use crate::page::{Frame, LoadState, State, Tab};
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;

const EVENTS_KEPT: usize = 256;
/// How long a requested navigation has to start. The browser may drop one without any event.
const TIME_TO_START: Duration = Duration::from_secs(1);
/// How long we wait for a page to be parsed. If a stalled script blocks the parser, we use what is there.
const TIME_TO_PARSE: Duration = Duration::from_secs(3);
/// How long we wait for a frame that starts to navigate during an action. It may be an unrelated advert.
const TIME_FOR_FRAMES: Duration = Duration::from_secs(5);
const MOST_HOPS: usize = 5;

#[derive(Clone, Debug, PartialEq)]
pub enum TabEvent {
    /// The page asked for a document, in any frame or in a new window.
    Requested {
        url: String,
    },
    /// The policy stopped a document's request.
    Denied {
        error: Failure,
        in_main_frame: bool,
    },
    /// The main frame has a new document.
    Committed {
        loader: LoaderId,
        url: String,
    },
    /// A navigation of the main frame ended with no new document: it was cancelled, or became a download.
    Abandoned {
        loader: Option<LoaderId>,
    },
    MovedWithinDocument,
    FrameNavigated,
    Popup(TargetId),
    /// A link with the `download` attribute was followed. The download itself is announced later.
    DownloadAsked,
    Download(crate::page::Download),
    /// A script clicked or sent a key, or a form was submitted.
    Pressed,
    /// A file input was clicked while no upload waited for it.
    ChooserMissed,
    /// A reload of the main frame was stopped, as it would have sent a form again.
    ResendStopped,
    /// We stopped a request or did not use an armed answer or upload. This says which, and why.
    Withheld(Explanation),
}

/// The events that each live `Watch` has seen.
#[derive(Default)]
pub struct Watches {
    last_id: u64,
    seen: HashMap<u64, VecDeque<TabEvent>>,
}

impl Watches {
    pub fn record(&mut self, event: TabEvent) {
        for seen in self.seen.values_mut() {
            // A page can cause any number of these, and they must not push out more important events.
            if matches!(event, TabEvent::FrameNavigated | TabEvent::Pressed) && seen.contains(&event) {
                continue;
            }
            if seen.len() == EVENTS_KEPT {
                seen.pop_front();
            }
            seen.push_back(event.clone());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.seen.is_empty()
    }
}

/// Records the tab's events from its creation until it is dropped.
pub struct Watch {
    pub tab: Arc<Tab>,
    id: u64,
    began: Instant,
}

impl Tab {
    pub fn watch(self: &Arc<Self>) -> Watch {
        let id = self.update(|State { watches, .. }| {
            watches.last_id += 1;
            watches.seen.insert(watches.last_id, VecDeque::new());
            watches.last_id
        });
        Watch { tab: Arc::clone(self), id, began: Instant::now() }
    }
}

impl Watch {
    /// For use inside `Tab::until`.
    pub fn seen_in<'a>(&self, state: &'a State) -> impl DoubleEndedIterator<Item = &'a TabEvent> + use<'a> {
        state.watches.seen.get(&self.id).into_iter().flatten()
    }

    pub fn seen(&self) -> Vec<TabEvent> {
        self.tab.read(|state| self.seen_in(state).cloned().collect())
    }

    /// Whether the main frame has had a new document.
    pub fn navigated(&self) -> bool {
        self.tab.read(|state| self.navigated_in(state))
    }

    pub fn navigated_in(&self, state: &State) -> bool {
        self.seen_in(state).any(|event| matches!(event, TabEvent::Committed { .. }))
    }

    /// Lets what an action started take effect: `sync`, then `follow`.
    pub async fn settle(&self, deadline: Deadline) -> Result<()> {
        deadline.within(self.sync()).await.transpose()?;
        self.follow(deadline).await
    }

    /// A round trip to the page, after which any navigation that it asked for is known.
    pub async fn sync(&self) -> Result<()> {
        let round_trip = self.tab.session.send(cdp::ping());
        // The browser holds calls back while a navigation is under way.
        let leaving = self.tab.until(|state| state.frames.main().pending.is_some().then_some(()));
        self.tab
            .unless_interrupted(async {
                tokio::select! { _ = round_trip => {}, () = leaving => {} }
                Ok(())
            })
            .await
    }

    /// Waits until a known navigation has ended and its document is parsed. Reaching `deadline` is not a failure. Fails
    /// if the policy refused a document. Costs nothing if the page asked for none.
    pub async fn follow(&self, deadline: Deadline) -> Result<()> {
        let arrival = self.tab.unless_interrupted(async {
            self.check_requests().await?;
            if self.navigated() || self.tab.main_frame().pending.is_some() {
                self.arrival(self.tab.main_frame().id).await;
            }
            if !self.navigated() {
                let frames = self.leaving_frames().into_iter().map(|id| self.arrival(id));
                let _ = timeout(TIME_FOR_FRAMES, join_all(frames)).await;
            }
            Ok(())
        });
        deadline.within(arrival).await.transpose()?;
        self.denial().map_or(Ok(()), Err)
    }

    /// The policy's refusal of a document since the watch began. Once a new page has loaded, its refused frames don't
    /// count.
    pub fn denial(&self) -> Option<Failure> {
        self.tab.read(|state| self.denial_in(state))
    }

    fn denial_in(&self, state: &State) -> Option<Failure> {
        let mut on_first_page = true;
        self.seen_in(state).find_map(|event| {
            on_first_page &= !matches!(event, TabEvent::Committed { .. });
            match event {
                TabEvent::Denied { error, in_main_frame } if *in_main_frame || on_first_page => Some(error.clone()),
                _ => None,
            }
        })
    }

    /// Waits until there is a `denial`.
    pub async fn denied(&self) -> Failure {
        self.tab.until(|state| self.denial_in(state)).await
    }

    /// Checks the requested URLs now, because interception may stop a frame's or a popup's request only after the
    /// action has replied.
    async fn check_requests(&self) -> Result<()> {
        for event in self.seen() {
            match event {
                TabEvent::Committed { .. } => break,
                TabEvent::Requested { url } if url.starts_with("http") => {
                    if let Some(error) = self.tab.policy_denial(&url).await {
                        // In a tab that is not ours, requests are refused only while a watch exists. So keep this one
                        // until that has happened.
                        let stopped = self.tab.until(|state| self.denied_in(state).then_some(()));
                        let _ = timeout(TIME_TO_START, stopped).await;
                        return Err(error);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn denied_in(&self, state: &State) -> bool {
        self.seen_in(state).any(|event| matches!(event, TabEvent::Denied { .. }))
    }

    /// The child frames that had a document, and have started to navigate since the watch began.
    fn leaving_frames(&self) -> Vec<FrameId> {
        let has_started = |frame: &Frame| frame.pending.as_ref().is_some_and(|pending| pending.since >= self.began);
        self.tab.read(|state| {
            let shown = state.frames.iter().filter(|frame| frame.parent.is_some() && !frame.url.is_empty());
            shown.filter(|frame| has_started(frame)).map(|frame| frame.id.clone()).collect()
        })
    }

    /// Waits until the frame's navigation has ended and any new document is parsed, through redirects by script.
    async fn arrival(&self, id: FrameId) {
        let document = |state: &State| state.frames.get(&id).map(|frame| frame.document);
        let first = self.tab.read(document);
        for _ in 0..MOST_HOPS {
            self.navigation_ended(&id).await;
            if self.tab.read(document) == first && !self.navigated() {
                return;
            }
            let goes_on = self.tab.until(|state| match state.frames.get(&id) {
                Some(frame) if frame.pending.is_some() => Some(true),
                Some(frame) if frame.load_state < LoadState::DomContentLoaded => None,
                _ => Some(false),
            });
            if timeout(TIME_TO_PARSE, goes_on).await != Ok(true) {
                return;
            }
        }
    }

    async fn navigation_ended(&self, id: &FrameId) {
        let pending = |state: &State| state.frames.get(id)?.pending.as_ref().map(|p| (p.since, p.loader.is_some()));
        let forget = |state: &mut State| state.frames.get_mut(id)?.pending.take();
        let pending = |state: &State| pending(state).filter(|_| !state.traffic.holds_frame(id) || state.is_form_held());
        while let Some(now @ (since, started)) = self.tab.read(pending) {
            tokio::select! {
                () = self.tab.until(|state| (pending(state) != Some(now)).then_some(())) => {}
                () = sleep_until(since + TIME_TO_START), if !started => drop(self.tab.update(forget)),
            }
        }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        self.tab.update(|state| state.watches.seen.remove(&self.id));
    }
}
