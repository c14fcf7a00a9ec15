//! What all actions share: retrying until the element is ready, and reporting why if it never is.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::api::{Failure, FailureKind, Ref, Result};
use crate::page::script::refusal::Refusal;
use crate::page::{Element, Status, Tab, World};
use crate::runtime::deadline::Deadline;
use crate::runtime::on_drop::OnDrop;
use crate::runtime::sync::Locked;

/// Acts on one tab, within one deadline. The caller holds the tab's lock.
pub struct InputDriver<'a> {
    pub tab: &'a Arc<Tab>,
    pub deadline: Deadline,
    /// Why the last try was blocked.
    obstacle: Mutex<Option<Failure>>,
    /// How many inputs the action has yet to send.
    inputs_left: AtomicUsize,
}

/// An element, and its name in messages.
pub struct Subject {
    pub element: Element,
    pub name: String,
}

/// What is worth knowing about an action that succeeded.
#[derive(Debug, Default)]
pub struct Remark {
    pub note: Option<String>,
    /// What a field holds, where the page has reformatted the text.
    pub value: Option<String>,
    /// The labels of the options that were chosen, where the caller's values would mean others as labels.
    pub labels: Vec<String>,
}

/// A page script's answer to one try. The reason completes "e12 ...".
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) enum Attempt<T> {
    Ready(T),
    Blocked(Refusal),
}

/// The worlds whose guard scripts are watching our input. Dropping this stops them.
#[derive(Default)]
pub(super) struct Guards(Mutex<Vec<World>>);

impl Guards {
    pub fn add(&self, world: &World) {
        self.forget(world);
        self.0.locked().push(world.clone());
    }

    /// For a guard that stops by itself, so that we need not call it.
    pub fn forget(&self, stopped: &World) {
        self.0.locked().retain(|world| world != stopped);
    }

    pub fn worlds(&self) -> Vec<World> {
        self.0.locked().clone()
    }
}

impl Drop for Guards {
    fn drop(&mut self) {
        for world in self.worlds() {
            drop(world.call::<()>("act/guard.stopWatching", ()));
        }
    }
}

impl Remark {
    pub fn noting(note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..Self::default() }
    }
}

impl Subject {
    pub(super) fn key(&self) -> i64 {
        self.element.key
    }

    /// Calls a script in the element's world, at once. A failure starts with the element's name.
    pub(super) fn call<T: DeserializeOwned + 'static>(&self, function: &str, args: Value) -> BoxFuture<'_, Result<T>> {
        self.element.world.call(function, args).map(|answer| answer.map_err(|error| named(&self.name, error))).boxed()
    }

    pub fn failure(&self, predicate: impl std::fmt::Display) -> Failure {
        Failure::act_failed(format!("{} {predicate}", self.name))
    }
}

pub(super) fn named(name: &str, failure: Failure) -> Failure {
    match failure.kind {
        FailureKind::ActFailed | FailureKind::DocumentGone => failure.about(name).with_kind(FailureKind::ActFailed),
        _ => failure,
    }
}

impl Tab {
    pub fn input(self: &Arc<Self>, deadline: Deadline) -> InputDriver<'_> {
        self.note_aim(None);
        InputDriver { tab: self, deadline, obstacle: Mutex::default(), inputs_left: AtomicUsize::new(1) }
    }

    /// Has each document hold the next action back until the scripts of an unfinished one have ended.
    fn abandon_steps(&self) {
        for world in self.frames().into_iter().filter_map(|frame| frame.world) {
            drop(world.call::<()>("steps.abandon", ()));
        }
    }

    /// Records which frame the action is aimed at. Its problems are then reported like the main page's.
    pub(super) fn note_aim(&self, world: Option<&World>) {
        let frame = world.filter(|world| world.frame_number().is_some()).map(World::frame_id);
        if frame.is_some() || self.read(|state| state.problems.aimed_frame.is_some()) {
            self.update(|state| state.problems.aimed_frame = frame.and_then(|id| state.frames.get(id)).cloned());
        }
    }
}

impl InputDriver<'_> {
    pub async fn subject(&self, reference: Ref, name: String) -> Result<Subject> {
        let element = self.perform(self.tab.element(&reference)).await?;
        self.tab.note_aim(Some(&element.world));
        Ok(Subject { element, name })
    }

    /// The one element of the main frame that a CSS selector matches, once there is one.
    pub async fn only_match(&self, selector: &str) -> Result<Subject> {
        let name = format!("the selector {selector:?}");
        self.perform(async {
            loop {
                let world = self.tab.main_world().await?;
                world.find_secrets().await?;
                match world.call("act/wait.onlyMatch", (selector,)).await.map_err(|error| named(&name, error))? {
                    Attempt::Ready(key) => {
                        self.clear_obstacle();
                        return Ok(Subject { element: Element { world, key }, name: name.clone() });
                    }
                    Attempt::Blocked(why) => self.note_obstacle(&name, &why),
                }
                self.tab.ask::<()>("act/motion.nextChange", ()).await?;
            }
        })
        .await
    }

    /// Runs `work` until the deadline. A timeout reports what last blocked it.
    pub(super) fn perform<T>(&self, work: impl Future<Output = Result<T>>) -> impl Future<Output = Result<T>> {
        // Unboxed, each enclosing future would hold a copy of `work`, which overflows the stack of a debug build.
        self.perform_boxed(Box::pin(work))
    }

    async fn perform_boxed<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let work = async {
            self.tab.drag_cancelled().await;
            let unfinished = OnDrop::new(|| self.tab.abandon_steps());
            let outcome = work.await;
            unfinished.defuse();
            outcome
        };
        let outcome = self.deadline.within(self.tab.unless_interrupted(work)).await;
        outcome.unwrap_or_else(|| match self.obstacle.locked().take() {
            Some(obstacle) => Err(obstacle.about(self.deadline.expired("the element"))),
            None => Err(self.tab.timed_out(self.deadline, "the page to respond")),
        })
    }

    /// Calls a script until it is not blocked.
    pub(super) async fn when_ready<T: DeserializeOwned + 'static>(
        &self,
        subject: &Subject,
        function: &str,
        args: Value,
    ) -> Result<T> {
        loop {
            let why = match subject.call(function, args.clone()).await? {
                Attempt::Ready(value) => {
                    self.clear_obstacle();
                    return Ok(value);
                }
                Attempt::Blocked(why) => why,
            };
            self.wait_out(subject, &why).await?;
        }
    }

    /// Notes why a try failed, and waits until another is worth making.
    pub(super) async fn wait_out(&self, subject: &Subject, why: &Refusal) -> Result<()> {
        self.note_obstacle(&subject.name, why);
        subject.call("act/motion.nextChange", json!([])).await
    }

    pub(super) fn note_obstacle(&self, name: &str, why: &Refusal) {
        self.inputs_left.fetch_max(1, Ordering::Relaxed);
        *self.obstacle.locked() = Some(why.completing(name));
    }

    /// Says how many more inputs complete the action.
    pub fn expect_inputs(&self, count: usize) {
        self.inputs_left.store(count, Ordering::Relaxed);
    }

    /// Whether all of the action's input was sent. A dialog that opens after that is its result, not an interruption.
    pub fn has_sent_all(&self) -> bool {
        self.inputs_left.load(Ordering::Relaxed) == 0
    }

    /// Once input is on its way, an earlier obstacle no longer explains a timeout.
    pub(super) fn clear_obstacle(&self) {
        *self.obstacle.locked() = None;
    }

    /// Runs a check that follows input. `None` if the input made the page navigate or close, so that it cannot answer.
    pub(super) async fn unless_leaving<T>(
        &self,
        world: &World,
        work: impl Future<Output = Result<T>>,
    ) -> Result<Option<T>> {
        // The browser holds calls back while a navigation is under way.
        let leaving = self.tab.until(|state| {
            let frame = state.frames.get(world.frame_id());
            let is_leaving = frame.is_none_or(|frame| frame.pending.is_some() || frame.world.as_ref() != Some(world));
            // Closing a tab fails only the calls that were pending. One sent later would never be answered.
            let is_closed = matches!(state.status, Status::Closed(_));
            (is_leaving || is_closed || state.frames.main().pending.is_some()).then_some(())
        });
        let outcome = tokio::select! {
            biased;
            answer = work => match answer {
                Err(Failure { kind: FailureKind::DocumentGone, .. }) => Ok(None),
                Err(_) if self.tab.is_closed() => Ok(None),
                answer => answer.map(Some),
            },
            () = leaving => Ok(None),
        };
        self.tab.loss().map_or(outcome, Err)
    }

    /// Waits for the browser to deliver input. Input that closes its tab or replaces its document was delivered.
    pub(super) async fn delivered<T>(&self, input: impl Future<Output = Result<T>>) -> Result<()> {
        self.expect_inputs(self.inputs_left.load(Ordering::Relaxed).saturating_sub(1));
        match input.await {
            Err(error) if error.kind != FailureKind::DocumentGone && !self.tab.is_closed() => Err(error),
            Err(_) => self.tab.loss().map_or(Ok(()), Err),
            Ok(_) => Ok(()),
        }
    }
}
