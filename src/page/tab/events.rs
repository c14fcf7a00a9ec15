//! Keeps a tab's state in step with the browser. Nothing here awaits: see `cdp::Events`.

use std::sync::Arc;

use tokio::time::Instant;

use super::dialogs;
use super::frames::{LoadState, PendingNavigation};
use super::landing::is_app_link;
use super::state::State;
use super::targets::BOOT_BINDING;
use crate::cdp::protocol::network::LoaderId;
use crate::cdp::protocol::page::{self, FrameId};
use crate::cdp::protocol::{Event, runtime, web_mcp};
use crate::cdp::{self, Session};
use crate::page::input::armed::PAGE_LEFT;
use crate::page::logs::problems::EventContext;
use crate::page::{Tab, TabEvent};
use crate::runtime::task::spawn;

impl Tab {
    pub fn handle(self: &Arc<Self>, session: &Session, event: &Event) {
        let (is_service_worker, was_guarded) =
            self.read(|state| (state.service_workers.url_of(session).is_some(), state.resending.is_guarded));
        if is_service_worker {
            // The browser restarts a stopped worker on the same session, and pauses it like a new one.
            if matches!(event, Event::InspectorTargetReloadedAfterCrash(_)) {
                session.post(runtime::RunIfWaitingForDebugger {});
            }
            return self.intercept(session, event);
        }
        let is_guarded = self.update(|state| {
            self.follow_targets(state, session, event);
            follow_frames(state, session, event);
            follow_navigation(state, session, event);
            match event {
                Event::PageFrameStoppedLoading(stopped) => self.follow_stop(state, &stopped.frame_id),
                Event::PageFrameNavigated(navigated) if is_restored(navigated) => {
                    self.read_frame_tree(session);
                    // This has the browser repeat the page's tools.
                    session.post(web_mcp::Enable {});
                }
                _ => {}
            }
            state.traffic.follow(event, state.frames.main());
            state.logs.follow(session, event, &self.environment.policy_checker);
            state.tools.follow(event, &state.frames);
            state.error_statuses.follow(event);
            let (policy_checker, in_operation) = (&self.environment.policy_checker, !state.watches.is_empty());
            state.problems.follow(
                event,
                &EventContext { frames: &state.frames, logs: &state.logs, policy_checker, in_operation },
            );
            dialogs::follow(state, event, &self.session);
            state.resending.follow(event, &state.frames);
            state.resending.is_guarded
        });
        if is_guarded != was_guarded {
            self.refresh_interception();
        }
        self.intercept(session, event);
        self.listeners.notify(session, event);
    }

    fn follow_stop(self: &Arc<Self>, state: &mut State, id: &FrameId) {
        let is_returning = state.frames.is_returning;
        let Some(frame) = state.frames.get_mut(id) else { return };
        match frame.pending.as_ref().map(|pending| pending.loader.clone()) {
            // A page from the back/forward cache stops loading before it commits, but commits before it answers a ping.
            Some(loader @ Some(_)) if is_returning && frame.parent.is_none() => {
                let (tab, id, ping) = (Arc::clone(self), id.clone(), frame.session.send(cdp::ping()));
                spawn(async move {
                    let _ = ping.await;
                    tab.update(|state| {
                        if state.frames.main().pending.as_ref().is_some_and(|pending| pending.loader == loader) {
                            abandon(state, &id);
                        }
                    });
                });
            }
            Some(Some(_)) => abandon(state, id),
            // `window.stop()` ends a load with no load event. So does a crash, which is reported later. A ping tells
            // them apart.
            None if frame.load_state < LoadState::Loaded => {
                let (tab, id, document) = (Arc::clone(self), id.clone(), frame.document);
                let ping = frame.session.send(cdp::ping());
                spawn(async move {
                    if ping.await.is_ok() {
                        tab.update(|state| {
                            if let Some(frame) = state.frames.get_mut(&id).filter(|frame| frame.document == document) {
                                frame.load_state = LoadState::Loaded;
                            }
                        });
                    }
                });
            }
            _ => {}
        }
    }
}

fn follow_frames(state: &mut State, session: &Session, event: &Event) {
    let frames = &mut state.frames;
    match event {
        Event::PageFrameAttached(attached) => {
            frames.attach(&attached.frame_id, Some(&attached.parent_frame_id), session)
        }
        // A swap only moves the frame to another process. Its new session reports it before or after this event.
        Event::PageFrameDetached(detached) if detached.reason != page::FrameDetachedReason::Swap => {
            frames.remove(&detached.frame_id);
        }
        Event::RuntimeExecutionContextCreated(created) => frames.add_context(session, &created.context),
        Event::RuntimeExecutionContextDestroyed(destroyed) => {
            frames.drop_contexts(session, Some(&destroyed.execution_context_unique_id));
        }
        Event::RuntimeExecutionContextsCleared(_) => {
            frames.is_between_pages |= frames.is_returning && *session == frames.main().session;
            frames.drop_contexts(session, None);
        }
        Event::PageLifecycleEvent(step) => {
            let reached = match step.name.as_str() {
                "DOMContentLoaded" => LoadState::DomContentLoaded,
                "load" => LoadState::Loaded,
                _ => return,
            };
            if let Some(frame) = frames.get_mut(&step.frame_id).filter(|frame| frame.loader == step.loader_id) {
                frame.load_state = frame.load_state.max(reached);
            }
        }
        _ => {}
    }
}

fn follow_navigation(state: &mut State, session: &Session, event: &Event) {
    let main_id = state.frames.main().id.clone();
    match event {
        Event::PageFrameRequestedNavigation(request) => {
            state.watches.record(TabEvent::Requested { url: request.url.clone() });
            let frame = state.frames.get_mut(&request.frame_id);
            // The event that the navigation started can arrive before the page's request for it.
            if let Some(frame) = frame.filter(|_| request.disposition == page::ClientNavigationDisposition::CurrentTab)
            {
                frame.pending.take_if(|pending| pending.loader.is_none());
                frame.pending.get_or_insert_with(|| pending(None));
            }
        }
        Event::RuntimeBindingCalled(call) if call.name == BOOT_BINDING => match call.payload.as_str() {
            "download" => state.watches.record(TabEvent::DownloadAsked),
            "moved" => state.pages_visited += 1,
            "pressed" => state.note_press(),
            "selectedSecret" => crate::mask::note_selected(),
            "copier" => state.copies.is_expected = true,
            "clipboardChanged" => state.copies.note_change(),
            "chooser" if !state.awaits_chooser => {
                state.note_missed_chooser();
                state.watches.record(TabEvent::ChooserMissed);
            }
            payload => match payload.split_once(' ') {
                Some(("app", url)) => state.watches.record(TabEvent::Requested { url: url.to_owned() }),
                Some(("typed", report)) => {
                    state.secret_edits += 1;
                    crate::mask::remember_typed(report)
                }
                Some(("withheld", why)) => state.report_withheld(crate::api::Explanation::new(why)),
                Some(("copied", report)) => state.copies.note_copy(report),
                Some(("notice", text)) => state.notices.note(text),
                _ => {}
            },
        },
        Event::PageWindowOpen(window) => state.watches.record(TabEvent::Requested { url: window.url.clone() }),
        Event::PageFrameStartedNavigating(started) => {
            use page::FrameStartedNavigatingNavigationType::{
                HistoryDifferentDocument, HistorySameDocument, SameDocument,
            };
            state.frames.is_returning |=
                started.frame_id == main_id && started.navigation_type == HistoryDifferentDocument;
            if let Some(frame) = state.frames.get_mut(&started.frame_id) {
                let stays = matches!(started.navigation_type, SameDocument | HistorySameDocument);
                frame.pending = Some(pending((!stays).then(|| started.loader_id.clone())));
            }
        }
        Event::NetworkRequestWillBeSent(sent) if sent.is_navigation() => {
            if sent.redirect_response.is_some() && is_app_link(&sent.request.url) {
                state.watches.record(TabEvent::Requested { url: sent.request.url.clone() });
            }
            let frame = sent.frame_id.as_ref().and_then(|id| state.frames.get_mut(id));
            if let Some(frame) = frame.filter(|frame| frame.loader != sent.loader_id) {
                frame.pending = Some(pending(Some(sent.loader_id.clone())));
            }
        }
        Event::PageFrameNavigated(navigated @ page::FrameNavigated { frame, .. }) => {
            match is_restored(navigated) {
                true => state.frames.restore(frame, session),
                false => state.frames.commit(frame, session, LoadState::Committed),
            }
            let main = state.frames.main();
            if frame.id == main.id {
                state.watches.record(TabEvent::Committed { loader: frame.loader_id.clone(), url: main.url.clone() });
                state.pages_visited += 1;
                state.refs.forget_document();
                state.armed.end(PAGE_LEFT);
                (state.frames.is_returning, state.frames.is_between_pages) = (false, false);
            } else {
                state.watches.record(TabEvent::FrameNavigated);
            }
        }
        Event::PageNavigatedWithinDocument(moved) => {
            if let Some(frame) = state.frames.get_mut(&moved.frame_id) {
                frame.url = moved.url.clone();
                frame.pending.take_if(|pending| pending.loader.is_none());
            }
            let in_main = moved.frame_id == main_id;
            state.watches.record(if in_main { TabEvent::MovedWithinDocument } else { TabEvent::FrameNavigated });
        }
        // Any other failure goes on to commit an error page.
        Event::NetworkLoadingFailed(failed) if failed.canceled == Some(true) => {
            let ended =
                |pending: &PendingNavigation| pending.loader.as_ref().is_some_and(|id| id.0 == failed.request_id.0);
            let frame = state.frames.iter().find(|frame| frame.pending.as_ref().is_some_and(ended));
            if let Some(id) = frame.map(|frame| frame.id.clone()) {
                abandon(state, &id);
            }
        }
        // If the user chooses to stay on the page, no event reports that the navigation was cancelled.
        Event::PageJavascriptDialogClosed(closed) if !closed.result && state.dialogs.is_asking_to_leave() => {
            abandon(state, &main_id);
        }
        _ => {}
    }
}

fn is_restored(navigated: &page::FrameNavigated) -> bool {
    navigated.r#type == page::NavigationType::BackForwardCacheRestore
}

fn pending(loader: Option<LoaderId>) -> PendingNavigation {
    PendingNavigation { loader, since: Instant::now() }
}

fn abandon(state: &mut State, id: &FrameId) {
    let Some(frame) = state.frames.get_mut(id) else { return };
    let loader = frame.pending.take().and_then(|pending| pending.loader);
    if frame.parent.is_none() {
        state.resending.is_resend_requested = false;
        state.watches.record(TabEvent::Abandoned { loader });
    }
}
