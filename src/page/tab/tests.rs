//! Orders of events that a real browser produces only now and then.

use std::sync::Arc;

use futures_util::FutureExt;
use serde_json::{Value, json};

use crate::api::Failure;
use crate::cdp::protocol::page::{self, FrameId};
use crate::cdp::protocol::target::{SessionId, TargetId, TargetInfo};
use crate::cdp::scripted::ScriptedBrowser;
use crate::cdp::{Connection, Events};
use crate::host::config_file::ConfigFile;
use crate::host::home::ScratchHome;
use crate::host::policy_checker::PolicyChecker;
use crate::page::network::sites::Setter;
use crate::page::tab::emulation::Setting;
use crate::page::*;
use crate::runtime::sync::Locked;

/// A session, a method and its parameters.
type Step = (&'static str, &'static str, Value);

/// A tab whose session is `page`, and whose main frame is `main`.
struct TestTab {
    tab: Arc<Tab>,
    browser: ScriptedBrowser,
    events: Events,
    _scratch: ScratchHome,
}

impl TestTab {
    fn new() -> Self {
        let (transport, browser) = ScriptedBrowser::new();
        let (connection, events) = Connection::open(transport);
        let scratch = ScratchHome::new();
        let (home, ownership) = (scratch.0.clone(), Ownership::Attached);
        let policy_checker = PolicyChecker::new(Arc::new(ConfigFile::new(&home)));
        let environment = Arc::new(Environment {
            ownership,
            is_headless: false,
            policy_checker,
            home,
            emulation: Default::default(),
            mock_server: None,
        });
        let info = TargetInfo { target_id: TargetId("main".into()), ..Default::default() };
        let tab = Tab::attach(connection.session(SessionId("page".into())), &info, environment, Vec::new());
        Self { tab, browser, events, _scratch: scratch }
    }

    async fn play(&mut self, steps: impl IntoIterator<Item = Step>) {
        for (session, method, params) in steps {
            self.browser.emit(Some(session), method, params).await;
            let (session, event) = self.events.next().await.unwrap();
            self.tab.handle(&self.tab.session.connection().session(session.unwrap()), &event);
        }
    }

    /// Takes the calls that the tab has sent. A call to the browser itself marks their end.
    async fn calls_so_far(&mut self) -> Vec<Value> {
        self.tab.session.connection().browser_session().post(crate::cdp::ping());
        let mut calls = Vec::new();
        loop {
            match self.browser.next_call().await {
                mark if mark["sessionId"].is_null() => return calls,
                call => calls.push(call),
            }
        }
    }

    /// Answers `call`, and lets the task that waits for it run. Replies are read only on the way to an event.
    async fn answer(&mut self, call: &Value) {
        self.browser.reply(call, json!({})).await;
        self.play([loaded("earlier")]).await;
        tokio::task::yield_now().await;
    }

    /// Each frame as `id in session`.
    fn frames(&self) -> Vec<String> {
        self.tab.frames().iter().map(|frame| format!("{} in {}", frame.id.0, frame.session.id().unwrap().0)).collect()
    }
}

fn attached(session: &'static str, id: &str, parent: &str) -> Step {
    (session, "Page.frameAttached", json!({ "frameId": id, "parentFrameId": parent }))
}

fn swapped(id: &str) -> Step {
    ("page", "Page.frameDetached", json!({ "frameId": id, "reason": "swap" }))
}

/// The frame gets a session of the same name.
fn went_remote(session: &'static str, id: &str, parent: &str) -> Step {
    let info = json!({ "targetId": id, "type": "iframe", "parentFrameId": parent });
    (session, "Target.attachedToTarget", json!({ "sessionId": id, "targetInfo": info }))
}

fn target_detached(id: &str) -> Step {
    ("page", "Target.detachedFromTarget", json!({ "sessionId": id }))
}

fn started(loader: &str) -> Step {
    let params = json!({ "frameId": "main", "loaderId": loader, "navigationType": "differentDocument" });
    ("page", "Page.frameStartedNavigating", params)
}

fn committed(loader: &str, kind: &str) -> Step {
    let frame = json!({ "id": "main", "loaderId": loader, "url": "https://example.com/", "urlFragment": "#top" });
    ("page", "Page.frameNavigated", json!({ "frame": frame, "type": kind }))
}

fn loaded(loader: &str) -> Step {
    ("page", "Page.lifecycleEvent", json!({ "frameId": "main", "loaderId": loader, "name": "load" }))
}

fn both_orders(first: Step, second: Step) -> [[Step; 2]; 2] {
    [[first.clone(), second.clone()], [second, first]]
}

#[tokio::test]
async fn a_frame_that_leaves_its_process_is_kept_and_its_children_are_dropped() {
    for order in both_orders(swapped("ad"), went_remote("page", "ad", "main")) {
        let mut test = TestTab::new();
        test.play([attached("page", "ad", "main"), attached("page", "inner", "ad")]).await;
        test.play(order).await;
        assert_eq!(test.frames(), ["main in page", "ad in ad"]);
    }
}

#[tokio::test]
async fn a_frame_that_returns_to_its_parents_process_is_kept() {
    for order in both_orders(target_detached("ad"), attached("page", "ad", "main")) {
        let mut test = TestTab::new();
        test.play([went_remote("page", "ad", "main")]).await;
        test.play(order).await;
        assert_eq!(test.frames(), ["main in page", "ad in page"]);
    }
}

#[tokio::test]
async fn a_detached_frame_fails_the_calls_of_the_frames_in_it() {
    let mut test = TestTab::new();
    test.play([went_remote("page", "outer", "main"), went_remote("outer", "inner", "outer")]).await;
    let call = test.tab.frame(&FrameId("inner".into())).unwrap().session.send(page::Enable::default());
    test.play([target_detached("outer")]).await;
    assert_eq!(call.now_or_never().unwrap().unwrap_err(), Failure::document_gone());
    assert_eq!(test.frames(), ["main in page"]);
}

#[tokio::test]
async fn an_earlier_documents_events_neither_end_nor_load_the_next_navigation() {
    let mut test = TestTab::new();
    test.play([started("first"), started("second"), committed("first", "Navigation")]).await;
    assert!(test.tab.main_frame().pending.is_some());

    test.play([committed("second", "Navigation"), loaded("first")]).await;
    let main = test.tab.main_frame();
    assert_eq!((main.pending.is_none(), main.load_state), (true, LoadState::Committed));
    assert_eq!(main.url, "https://example.com/#top");

    test.play([loaded("second")]).await;
    assert_eq!(test.tab.main_frame().load_state, LoadState::Loaded);
}

#[tokio::test]
async fn a_page_from_the_back_forward_cache_is_loaded_without_a_load_event() {
    let mut test = TestTab::new();
    test.play([committed("cached", "BackForwardCacheRestore")]).await;
    assert_eq!(test.tab.main_frame().load_state, LoadState::Loaded);
}

#[tokio::test]
async fn a_crash_fails_the_calls_that_are_waiting() {
    let mut test = TestTab::new();
    let call = test.tab.session.send(page::Enable::default());
    test.play([("page", "Inspector.targetCrashed", json!({}))]).await;
    assert!(call.now_or_never().unwrap().unwrap_err().to_string().contains("crashed"));
}

#[tokio::test]
async fn a_service_worker_that_we_are_leaving_still_gets_a_new_setting() {
    let mut test = TestTab::new();
    let info = json!({ "targetId": "worker", "type": "service_worker", "url": "https://example.com/worker.js" });
    test.play([("page", "Target.attachedToTarget", json!({ "sessionId": "worker", "targetInfo": info }))]).await;
    let resume = test.calls_so_far().await.into_iter().find(|call| call["sessionId"] == "worker").unwrap();

    test.tab.environment.emulation.locked().store(Setter(None), Setting::Offline(true));
    test.tab.follow_settings();
    test.answer(&resume).await;
    let calls = test.calls_so_far().await;
    assert!(calls.iter().any(|call| call["sessionId"] == "worker" && call["params"]["offline"] == true));
    assert!(calls.iter().all(|call| call["method"] != "Target.detachFromTarget"));

    test.tab.environment.emulation.locked().store(Setter(None), Setting::Offline(false));
    test.tab.follow_settings();
    let resume = test.calls_so_far().await.into_iter().rfind(|call| call["sessionId"] == "worker").unwrap();
    test.answer(&resume).await;
    assert_eq!(test.calls_so_far().await[0]["method"], "Target.detachFromTarget");
}
