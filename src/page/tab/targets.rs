//! Sets up and tracks a tab's targets: the page, its cross-process frames and its workers.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;

use super::frames::WORLD_NAME;
use super::state::{State, Status, Target, TargetKind, crashed};
use crate::api::Failure;
use crate::cdp::Session;
use crate::cdp::protocol::page::{self, FrameId};
use crate::cdp::protocol::{Event, log, network, runtime, target, web_authn, web_mcp};
use crate::page::Tab;
use crate::page::input::armed::PAGE_LEFT;
use crate::page::network::service_workers::ServiceWorker;
use crate::runtime::task::spawn;

const BOOT_SCRIPT: &str = concat!(include_str!("../js/standalone/boot.js"), include_str!("../js/standalone/copies.js"));
const NO_WEBRTC: &str = include_str!("../js/standalone/no-webrtc.js");
/// Called by our page scripts.
pub const BOOT_BINDING: &str = "tabhandTell";
/// Longer request bodies are left out of events, which keeps uploads off the pipe.
const POST_DATA_IN_EVENTS: i64 = 32 << 10;
const TIME_TO_RESUME: Duration = Duration::from_secs(5);

impl Tab {
    /// No event announces the frames that a page had before we attached, or those of a page from the back/forward cache.
    pub(super) fn read_frame_tree(self: &Arc<Self>, session: &Session) {
        let (tab, reporter) = (Arc::downgrade(self), session.clone());
        session.on_reply(page::GetFrameTree {}, move |reply| {
            tab.upgrade().inspect(|tab| tab.update(|state| state.frames.add_tree(&reply.frame_tree, &reporter)));
        });
    }

    /// Whether events of `session` are this tab's.
    pub fn owns(&self, session: &Session) -> bool {
        self.read(|state| {
            state.targets.contains_key(&session.id().cloned()) || state.service_workers.url_of(session).is_some()
        })
    }

    /// A paused target may not answer until it runs, so we send all the set-up calls and await none.
    pub(super) fn add_target(
        self: &Arc<Self>,
        state: &mut State,
        session: Session,
        kind: TargetKind,
        parent: Option<Session>,
    ) {
        if kind != TargetKind::Worker {
            session.post(page::Enable::default());
            self.read_frame_tree(&session);
            session.post(page::SetLifecycleEventsEnabled { enabled: true });
            session.post(page::AddScriptToEvaluateOnNewDocument {
                source: BOOT_SCRIPT.to_owned(),
                world_name: Some(WORLD_NAME.to_owned()),
                run_immediately: Some(true),
                ..Default::default()
            });
            session.post(runtime::AddBinding {
                name: BOOT_BINDING.to_owned(),
                execution_context_name: Some(WORLD_NAME.to_owned()),
                ..Default::default()
            });
            session.post(log::Enable {});
            session.post(web_mcp::Enable {});
            if self.environment.policy_checker.is_bounded() {
                let (source, run_immediately) = (NO_WEBRTC.to_owned(), Some(true));
                session.post(page::AddScriptToEvaluateOnNewDocument { source, run_immediately, ..Default::default() });
                // A prerendered page would run without that script.
                session.post(page::SetPrerenderingAllowed { is_allowed: false });
            }
        }
        if kind == TargetKind::Page && self.environment.is_headless {
            // A passkey prompt would block the tab's input. With this and no authenticator, the request just gets no
            // answer.
            session.post(web_authn::Enable { enable_ui: Some(false) });
        }
        session.post(runtime::Enable {});
        session.post(network::Enable { max_post_data_size: Some(POST_DATA_IN_EVENTS), ..Default::default() });
        session.post(auto_attach());
        let target = Target { session: session.clone(), kind, parent };
        self.replay_emulation(state, &target);
        self.start_intercepting(state, &target);
        state.targets.insert(session.id().cloned(), target);
        session.post(runtime::RunIfWaitingForDebugger {});
    }

    pub(super) fn follow_targets(self: &Arc<Self>, state: &mut State, session: &Session, event: &Event) {
        match event {
            Event::TargetAttachedToTarget(attached) => {
                let (child, info) = (session.connection().session(attached.session_id.clone()), &attached.target_info);
                let kind = match info.r#type.as_str() {
                    "iframe" => TargetKind::Frame,
                    "worker" => TargetKind::Worker,
                    "service_worker" if !state.service_workers.has(session, &info.target_id) => {
                        let (target_id, url) = (info.target_id.clone(), info.url.clone());
                        let worker = ServiceWorker { session: child, parent: session.clone(), target_id, url };
                        return self.set_up_service_worker(state, worker);
                    }
                    _ => return release(session, &child),
                };
                if kind == TargetKind::Frame {
                    state.frames.attach(&FrameId(info.target_id.0.clone()), info.parent_frame_id.as_ref(), &child);
                }
                self.add_target(state, child, kind, Some(session.clone()));
            }
            Event::TargetDetachedFromTarget(detached) => {
                let child = session.connection().session(detached.session_id.clone());
                self.keep_worker_with_secrets(state, &child);
                remove_target(state, &child);
            }
            Event::InspectorDetached(detached) if detached.reason == "canceled_by_user" => state.is_disconnected = true,
            Event::InspectorTargetCrashed(_) if *session == self.session => {
                state.status = Status::Crashed { is_reported: false };
                state.dialogs.abandon();
                state.armed.end(PAGE_LEFT);
                state.traffic = Default::default();
                state.frames.remove_session(session);
                session.fail_pending(&crashed());
            }
            Event::InspectorTargetCrashed(_) => {
                state.frames.remove_session(session);
                session.fail_pending(&Failure::document_gone());
            }
            Event::InspectorTargetReloadedAfterCrash(_) => {
                if *session == self.session && matches!(state.status, Status::Crashed { .. }) {
                    state.status = Status::Open;
                }
                session.post(runtime::RunIfWaitingForDebugger {});
            }
            _ => {}
        }
    }
}

/// Covers one level of children, so it is repeated on each of them.
pub fn auto_attach() -> target::SetAutoAttach {
    target::SetAutoAttach { auto_attach: true, wait_for_debugger_on_start: true, flatten: Some(true), filter: None }
}

/// Resumes a target that we don't need, and detaches from it.
pub fn release(parent: &Session, child: &Session) {
    let (parent, child, resumed) = (parent.clone(), child.clone(), resume(child));
    spawn(async move {
        resumed.await;
        detach(&parent, &child);
    });
}

/// Resolves when the target runs. One that is frozen is given up on.
pub(in crate::page) fn resume(target: &Session) -> impl Future<Output = ()> + use<> {
    tokio::time::timeout(TIME_TO_RESUME, target.send(runtime::RunIfWaitingForDebugger {})).map(drop)
}

pub(in crate::page) fn detach(parent: &Session, child: &Session) {
    parent.post(target::DetachFromTarget { session_id: child.id().cloned(), target_id: None });
}

/// When targets detach together, the browser reports only the topmost.
fn remove_target(state: &mut State, session: &Session) {
    state.targets.remove(&session.id().cloned());
    state.service_workers.remove(session);
    state.frames.remove_session(session);
    session.fail_pending(&Failure::document_gone());
    let children = state.targets.values().filter(|target| target.parent.as_ref() == Some(session));
    for child in children.map(|target| target.session.clone()).collect::<Vec<_>>() {
        remove_target(state, &child);
    }
}
