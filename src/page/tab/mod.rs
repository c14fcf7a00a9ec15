//! A tab: access to its state, and the ways to wait on it.

pub mod dialogs;
pub(super) mod drawing;
pub mod emulation;
pub(super) mod environment;
mod events;
pub(super) mod frames;
mod landing;
pub mod navigation;
mod recovery;
pub(super) mod saved_state;
mod shared_emulation;
pub(super) mod state;
pub mod steering;
pub(super) mod targets;
#[cfg(test)]
mod tests;
pub(super) mod watch;

use std::sync::{Arc, Mutex};

use tokio::sync::OwnedMutexGuard;

use self::frames::{Frame, Frames};
use self::state::{State, Status, TargetKind};
use super::{Environment, Ownership};
use crate::api::{Failure, Result};
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::emulation::SetFocusEmulationEnabled;
use crate::cdp::protocol::page::{self, FrameId};
use crate::cdp::protocol::target::{TargetId, TargetInfo};
use crate::cdp::{Listeners, Session};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;

pub struct Tab {
    pub target_id: TargetId,
    pub opener: Option<TargetId>,
    pub attached_at: tokio::time::Instant,
    pub browser_context: Option<BrowserContextId>,
    /// The page's own session. Input and captures go here, whichever frame they are for.
    pub session: Session,
    pub environment: Arc<Environment>,
    /// Gets the events of the page and of its frames and workers, after they have changed the state.
    pub listeners: Listeners,
    /// The agent sessions whose settings apply in this tab, in addition to the profile's.
    pub(super) sessions: Mutex<Vec<String>>,
    state: Mutex<State>,
    changed: tokio::sync::watch::Sender<()>,
    action_lock: Arc<tokio::sync::Mutex<()>>,
    pub(super) capture_lock: tokio::sync::Mutex<()>,
}

impl Tab {
    /// Sets up a page target that was just attached, and lets it run.
    pub fn attach(
        session: Session,
        info: &TargetInfo,
        environment: Arc<Environment>,
        sessions: Vec<String>,
    ) -> Arc<Self> {
        let url = if info.url.is_empty() { "about:blank" } else { &info.url };
        let frames = Frames::new(FrameId(info.target_id.0.clone()), session.clone(), url.to_owned());
        let tab = Arc::new(Self {
            target_id: info.target_id.clone(),
            opener: info.opener_id.clone(),
            attached_at: tokio::time::Instant::now(),
            browser_context: info.browser_context_id.clone(),
            session: session.clone(),
            environment,
            listeners: Listeners::default(),
            sessions: Mutex::new(sessions),
            state: Mutex::new(State::new(frames)),
            changed: tokio::sync::watch::Sender::new(()),
            action_lock: Arc::default(),
            capture_lock: Default::default(),
        });
        tab.update(|state| {
            state.ours = tab.environment.ownership == Ownership::Managed;
            state.emulation = tab.environment.emulation.locked().take_tab_settings(&tab.target_id);
            tab.add_target(state, session, TargetKind::Page, None);
        });
        tab
    }

    /// Applies the policy to the tab at all times, not only during operations.
    pub fn make_ours(&self) {
        self.update(|state| state.ours = true);
        self.claim();
    }

    pub fn is_ours(&self) -> bool {
        self.read(|state| state.ours)
    }

    /// Makes the page behave as if it were in front, so that it draws and runs its timers wherever it is.
    pub fn claim(&self) {
        if !std::mem::replace(&mut self.state.locked().claimed, true) {
            self.session.post(SetFocusEmulationEnabled { enabled: true });
            // Activating a prerendered page would replace the target that we are attached to.
            self.session.post(page::SetPrerenderingAllowed { is_allowed: false });
        }
    }

    pub fn read<T>(&self, look: impl FnOnce(&State) -> T) -> T {
        look(&self.state.locked())
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut self.state.locked());
        self.changed.send_replace(());
        result
    }

    /// Waits until `probe` finds what it looks for.
    pub async fn until<T>(&self, mut probe: impl FnMut(&State) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = self.read(&mut probe) {
                return found;
            }
            // The sender lives as long as `self`.
            let _ = changes.changed().await;
        }
    }

    /// Runs `work`, but fails if a dialog is open or the tab crashes or closes, because the page would never answer.
    pub async fn unless_interrupted<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.unless(State::interruption, work).await
    }

    /// As `unless_interrupted`, for work that a dialog does not hold up.
    pub async fn unless_gone<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.unless(State::fatal_failure, work).await
    }

    async fn unless<T>(
        &self,
        obstacle: fn(&State) -> Option<Failure>,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let outcome = match self.read(obstacle) {
            Some(error) => Err(error),
            None => tokio::select! {
                biased;
                result = work => result.map_err(|error| self.read(State::fatal_failure).unwrap_or(error)),
                error = self.until(obstacle) => Err(error),
            },
        };
        outcome.inspect_err(|_| self.note_crash_reported())
    }

    /// As `unless_interrupted`, with a deadline.
    pub async fn run<T>(&self, deadline: Deadline, awaited: &str, work: impl Future<Output = Result<T>>) -> Result<T> {
        let outcome = deadline.within(self.unless_interrupted(work)).await;
        outcome.unwrap_or_else(|| Err(self.timed_out(deadline, awaited)))
    }

    /// The error for a page that did not answer, with the likely cause.
    pub fn timed_out(&self, deadline: Deadline, awaited: &str) -> Failure {
        let (cause, advice) = if self.read(|state| state.frames.main().pending.is_some()) {
            ("the tab is still waiting for the server of its next page", "wait, or navigate elsewhere")
        } else {
            ("the page is busy or not responding", "try again with a longer timeout, or close the tab")
        };
        Failure::timeout(cause).about(deadline.expired(awaited)).advice(advice)
    }

    /// Takes the tab's action lock. Listing tabs, closing one and answering a dialog don't need it.
    pub async fn lock_for_action(&self, deadline: Deadline) -> Result<OwnedMutexGuard<()>> {
        self.unless_interrupted(self.lock_for_navigation(deadline)).await
    }

    /// As `turn`, for a navigation. It works on a crashed tab too, because a navigation revives that.
    pub async fn lock_for_navigation(&self, deadline: Deadline) -> Result<OwnedMutexGuard<()>> {
        let turn = deadline.within(Arc::clone(&self.action_lock).lock_owned()).await;
        turn.ok_or_else(|| deadline.expired("an earlier action on this tab").advice("try again once it has ended"))
    }

    pub fn url(&self) -> String {
        self.read(|state| state.frames.main().url.clone())
    }

    pub fn main_frame(&self) -> Frame {
        self.read(|state| state.frames.main().clone())
    }

    pub fn frame(&self, id: &FrameId) -> Option<Frame> {
        self.read(|state| state.frames.get(id).cloned())
    }

    /// The origin of the frame's present document.
    pub fn frame_origin(&self, frame: &Frame) -> Option<String> {
        self.read(|state| Some(state.frames.context(frame, super::ContextKind::Main)?.origin.clone()))
    }

    pub fn origins(&self) -> Vec<String> {
        self.read(|state| state.frames.origins())
    }

    /// The main frame first.
    pub fn frames(&self) -> Vec<Frame> {
        self.read(|state| state.frames.in_order())
    }

    /// The sessions of the page and of its cross-process frames.
    pub fn frame_sessions(&self) -> Vec<Session> {
        self.read(|state| {
            let documents = state.targets.values().filter(|target| target.kind != TargetKind::Worker);
            documents.map(|target| target.session.clone()).collect()
        })
    }

    pub fn is_closed(&self) -> bool {
        self.read(|state| matches!(state.status, Status::Closed(_)))
    }

    /// The failure, if we were disconnected from a tab that did not itself close.
    pub fn loss(&self) -> Option<Failure> {
        self.read(|state| state.fatal_failure().filter(|_| state.is_disconnected))
    }

    /// Call it before `mark_closed` if we lost the connection and the tab itself may still be open.
    pub fn mark_disconnected(&self) {
        self.update(|state| {
            state.is_disconnected = true;
            self.environment.emulation.locked().save_tab_settings(&self.target_id, &state.emulation);
        });
    }

    pub async fn closed(&self) {
        self.until(|state| matches!(state.status, Status::Closed(_)).then_some(())).await;
    }

    /// Records that the target is gone. Calls on it get `error`, now and later.
    pub fn mark_closed(&self, error: Failure) {
        self.update(|state| {
            for (_, target) in state.targets.drain() {
                target.session.fail_pending(&error);
            }
            state.status = Status::Closed(error);
        });
        self.listeners.end();
    }
}
