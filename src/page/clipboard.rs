//! What a tab's pages copied for a caller. The clipboard itself is never read: it does not say who wrote to it.

use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::{Instant, sleep_until, timeout};

use super::{ContextKind, Handle, State, Tab, World};
use crate::cdp::protocol::{debugger, runtime};
use crate::cdp::{self, Session};
use crate::runtime::join::join_all;
use crate::runtime::on_drop::OnDrop;
use crate::runtime::task::spawn;

const COPY_CALL: &str = include_str!("js/standalone/copy-call.js");
/// How long after an input the browser lets a page copy.
const TIME_TO_COPY: Duration = Duration::from_secs(5);
const MOST_FRAMES: usize = 32;
const TIME_TO_WATCH: Duration = Duration::from_secs(2);

/// Each type with its data.
pub type Items = Vec<(String, String)>;

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Content {
    Items(Items),
    TooLong,
    /// From a password field.
    Password,
    /// The page's handler kept ours from running.
    Unseen,
}

/// The session whose action is under way or has just ended. `None` is for callers that have no session.
#[derive(Clone)]
pub struct Actor {
    pub session: Option<String>,
    pub began: Instant,
    ended: Option<Instant>,
}

#[derive(Default)]
pub struct Copies {
    actor: Option<Actor>,
    pub latest: Option<(Actor, Instant, Content)>,
    /// When a page last copied, for anyone.
    pub last_at: Option<Instant>,
    /// When the clipboard changed after an action, for all we know by its doing.
    pub doubt: Option<(Actor, Instant)>,
    /// The next input looks as if it will copy.
    pub is_expected: bool,
    /// A caller has missed a copy here, so every input is watched.
    pub is_always_expected: bool,
    /// Where our breakpoints are, and for which contexts.
    watched: Vec<(Session, Vec<String>)>,
}

impl Copies {
    pub fn note_copy(&mut self, report: &str) {
        let now = Instant::now();
        self.last_at = Some(now);
        if let (Some(actor), Ok(content)) = (self.present_actor(), serde_json::from_str(report)) {
            self.latest = Some((actor, now, content));
        }
    }

    pub fn note_change(&mut self) {
        if let Some(actor) = self.present_actor().filter(|_| self.watched.is_empty()) {
            self.doubt = Some((actor, Instant::now()));
        }
    }

    /// What a person copies is nobody else's.
    pub fn forget_actor(&mut self) {
        self.actor = None;
    }

    fn present_actor(&self) -> Option<Actor> {
        self.actor.clone().filter(|actor| actor.ended.is_none_or(|ended| ended.elapsed() < TIME_TO_COPY))
    }
}

impl Tab {
    /// What the page copies counts as this session's, until shortly after the result is dropped.
    pub fn copy_for(&self, session: Option<String>) -> OnDrop<impl FnOnce() + use<'_>> {
        let began = Instant::now();
        self.update(|state| state.copies.actor = Some(Actor { session, began, ended: None }));
        OnDrop::new(move || {
            self.update(|state| {
                let own = state.copies.actor.iter_mut().filter(|actor| actor.began == began);
                own.for_each(|actor| actor.ended = Some(Instant::now()));
            })
        })
    }

    /// Call it just before input. `navigator.clipboard` raises no event, so only a breakpoint sees what it is given. The
    /// debugger slows a page, so it is on only where a copy is expected, and only for as long as one can come.
    pub async fn watch_copies_if_expected(self: &Arc<Self>, world: Option<&World>) {
        if !self.read(|state| state.copies.is_expected || state.copies.is_always_expected) {
            return;
        }
        let mut sessions = vec![&self.session];
        sessions.extend(world.map(World::session).filter(|session| **session != self.session));
        if self.read(|state| state.copies.watched.is_empty()) {
            spawn(Arc::clone(self).stop_watching_copies());
        }
        let _ = timeout(TIME_TO_WATCH, join_all(sessions.into_iter().map(|it| self.break_on_copies(it)))).await;
    }

    /// Call it after turning the debugger off for another reason, which takes the breakpoints with it.
    pub(super) async fn watch_copies_again(&self, session: &Session) {
        let was_watched = self.update(|state| {
            let own = state.copies.watched.iter_mut().find(|(other, _)| other == session);
            own.map(|(_, contexts)| contexts.clear()).is_some()
        });
        if was_watched {
            self.break_on_copies(session).await;
        }
    }

    async fn break_on_copies(&self, session: &Session) {
        let contexts = self.update(|State { frames, copies, .. }| {
            copies.is_expected = false;
            let own = frames.in_order().into_iter().filter(|frame| frame.session == *session).take(MOST_FRAMES);
            let contexts: Vec<_> =
                own.filter_map(|frame| Some(frames.context(&frame, ContextKind::Main)?.unique_id.clone())).collect();
            let entry = (session.clone(), contexts.clone());
            let is_new = !copies.watched.contains(&entry);
            copies.watched.retain(|(other, _)| other != session);
            copies.watched.push(entry);
            is_new.then_some(contexts)
        });
        let Some(contexts) = contexts else { return };
        // The frames of a process share one breakpoint, which catches only the functions that existed before it.
        let functions = contexts.iter().flat_map(|context| {
            ["navigator.clipboard.writeText", "navigator.clipboard.write"].map(|method| {
                session.send(runtime::Evaluate {
                    expression: method.to_owned(),
                    unique_context_id: Some(context.clone()),
                    silent: Some(true),
                    ..Default::default()
                })
            })
        });
        let functions = join_all(functions).await;
        session.post(debugger::Disable {});
        // First, so that a `debugger` statement never holds the page.
        session.post(debugger::SetSkipAllPauses { skip: true });
        session.post(debugger::Enable { max_scripts_cache_size: Some(0.0) });
        for id in functions.into_iter().filter_map(|function| function.ok()?.result.object_id) {
            let function = Handle { session: session.clone(), id };
            let condition = Some(format!("({COPY_CALL})(arguments[0])"));
            session.post(debugger::SetBreakpointOnFunctionCall { object_id: function.id.clone(), condition });
        }
        let _ = session.send(cdp::ping()).await;
    }

    async fn stop_watching_copies(self: Arc<Self>) {
        while let Some(actor) = self.read(|state| state.copies.present_actor()) {
            sleep_until(actor.ended.unwrap_or_else(Instant::now) + TIME_TO_COPY).await;
        }
        for (session, _) in self.update(|state| std::mem::take(&mut state.copies.watched)) {
            session.post(debugger::Disable {});
        }
    }
}
