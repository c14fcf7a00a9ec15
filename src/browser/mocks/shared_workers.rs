//! A shared worker belongs to no tab, so its requests are paused in a session of its own. The browser can do that only
//! for one that starts after we have asked.

use std::sync::{Arc, Weak};

use url::Url;

use super::MockedCall;
use crate::browser::Browser;
use crate::cdp::Session;
use crate::cdp::protocol::fetch::{self, RequestPaused};
use crate::cdp::protocol::runtime::RunIfWaitingForDebugger;
use crate::cdp::protocol::{Event, target};
use crate::page::network::mocks::Matched;
use crate::page::{Tab, auto_attach};
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

impl Browser {
    /// Call it when routes have changed. Shared workers are followed only while there are any.
    pub async fn follow_routes(self: &Arc<Self>) {
        let mut root = self.shared_worker_root.lock().await;
        let of_sessions: Vec<_> = self.isolated.locked().values().map(|it| Arc::clone(&it.environment)).collect();
        let mut environments = of_sessions.iter().chain([&self.environment]);
        let has_routes = environments.any(|it| it.emulation.locked().mocks.setters().next().is_some());
        if let Some(root) = root.take_if(|_| !has_routes) {
            self.session().post(target::DetachFromTarget { session_id: root.id().cloned(), target_id: None });
            root.stop_events();
        }
        if !has_routes || root.is_some() {
            return;
        }
        // The extension has no such session.
        let Ok(attached) = self.session().send(target::AttachToBrowserTarget {}).await else { return };
        let (session, browser) = (self.session().connection().session(attached.session_id), Arc::downgrade(self));
        let connection = session.connection().clone();
        session.on_events(move |event| match event {
            Event::TargetAttachedToTarget(worker) => {
                follow(browser.clone(), connection.session(worker.session_id), worker.target_info);
            }
            Event::TargetDetachedFromTarget(worker) => connection.session(worker.session_id).stop_events(),
            _ => {}
        });
        let filter = Some(vec![target::FilterEntry { r#type: Some("shared_worker".into()), exclude: None }]);
        root.insert(session).send(target::SetAutoAttach { filter, ..auto_attach() }).await.ok();
    }
}

fn follow(browser: Weak<Browser>, session: Session, info: target::TargetInfo) {
    let own = session.clone();
    session.on_events(move |event| match (event, browser.upgrade()) {
        (Event::FetchRequestPaused(paused), Some(browser)) => {
            let (call, session) = (call_for(&browser, &own, &info, &paused), own.clone());
            spawn(async move {
                if !(if let Some(call) = call { call.answer().await } else { false }) {
                    session.post(fetch::ContinueRequest { request_id: paused.request_id, ..Default::default() });
                }
            });
        }
        // The browser restarts a worker that has ended on the same session, and pauses it like a new one.
        (Event::InspectorTargetReloadedAfterCrash(_), _) => own.post(RunIfWaitingForDebugger {}),
        _ => {}
    });
    session.post(fetch::Enable::default());
    session.post(RunIfWaitingForDebugger {});
}

/// The routes of any tab that could be using the worker apply.
fn call_for(
    browser: &Arc<Browser>,
    session: &Session,
    worker: &target::TargetInfo,
    paused: &RequestPaused,
) -> Option<MockedCall> {
    let origin = Url::parse(&worker.url).ok()?.origin().ascii_serialization();
    let could_use =
        |tab: &Arc<Tab>| tab.browser_context == worker.browser_context_id && tab.origins().contains(&origin);
    browser.tabs().into_iter().filter(could_use).find_map(|tab| {
        let mocks = tab.environment.emulation.locked().mocks.matching(&paused.request);
        let matched = Matched { tab, session: session.clone(), paused: paused.clone(), mocks };
        MockedCall::new(Arc::clone(browser), matched, Some(worker.url.clone()))
    })
}
