//! One connected browser: follows its targets, and hands each event to its tab.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use tokio::sync::watch;

use super::bounds::WriteGate;
use super::downloads::Downloads;
use super::extension;
use super::logins::{SeedContexts, VisitedOrigins};
use super::playwright::Sidecars;
use super::proxy::PrivateHostGuard;
use super::recording::Recordings;
use super::relay::Relays;
use super::separation::Separation;
use super::tabs::handles::Handles;
use super::tabs::isolation::Isolated;
use super::tabs::tab_memory::TabMemory;
use crate::api::{Failure, Result, Step};
use crate::cdp::protocol::browser::{BrowserContextId, GetVersion};
use crate::cdp::protocol::{Event, target};
use crate::cdp::{self, Connection, Events, Listeners, Session, Transport};
use crate::host::home::Home;
use crate::host::policy_checker::PolicyChecker;
use crate::page::{self, Environment, Ownership, Tab, TabEvent};
use crate::runtime::on_drop::OnDrop;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

pub struct Options {
    pub profile: String,
    pub ownership: Ownership,
    pub policy_checker: PolicyChecker,
    pub home: Home,
    pub tab_memory: Arc<TabMemory>,
    /// What calls on its tabs fail with once the browser is gone.
    pub disconnect_failure: Failure,
    /// Whether a new tab may get the handles of one that vanished.
    pub follows_replacements: bool,
    /// Whether we launched it without a window.
    pub is_headless: bool,
}

pub struct Browser {
    /// The profile's name.
    pub(super) profile: String,
    pub environment: Arc<Environment>,
    /// Subscribers to the events of the browser's own CDP session.
    pub listeners: Listeners,
    pub(super) recordings: Recordings,
    pub(super) downloads: Mutex<Downloads>,
    session: Session,
    pub(super) relays: Mutex<Relays>,
    pub(super) sidecars: Sidecars,
    pub(super) separation: Separation,
    /// What calls on its tabs fail with once the browser is gone.
    disconnect_failure: Failure,
    pub(super) isolated: Mutex<HashMap<BrowserContextId, Isolated>>,
    pub(super) visited_origins: VisitedOrigins,
    pub(super) seed_contexts: SeedContexts,
    /// That of its proxy, if it has one.
    pub(super) private_host_guard: OnceLock<Arc<PrivateHostGuard>>,
    /// Whether `file:` requests are paused.
    pub(super) guards_files: tokio::sync::Mutex<bool>,
    pub(super) write_gate: tokio::sync::Mutex<Weak<WriteGate>>,
    /// The session through which routes reach shared workers.
    pub(super) shared_worker_root: tokio::sync::Mutex<Option<Session>>,
    pub(super) tab_memory: Arc<TabMemory>,
    pub(super) handles: Mutex<Handles>,
    /// Held while permissions change. Chromium's grant revokes every permission that it does not name, so each grant
    /// must repeat the earlier ones.
    pub(super) grants: tokio::sync::Mutex<()>,
    /// Every attached tab, including those that are being closed.
    attached: watch::Sender<Vec<Arc<Tab>>>,
    connected: watch::Sender<bool>,
}

impl Browser {
    /// Attaches to every tab, but waits for none, because a discarded tab or one with an open dialog never answers.
    pub async fn connect(transport: Transport, options: Options) -> Result<Arc<Self>> {
        let Options {
            profile,
            ownership,
            policy_checker,
            home,
            tab_memory,
            disconnect_failure,
            follows_replacements,
            is_headless,
        } = options;
        let (connection, events) = Connection::open(transport);
        let browser = Arc::new_cyclic(|this: &Weak<Self>| Self {
            separation: Separation::new(&home, ownership, &profile),
            profile,
            environment: Arc::new(Environment {
                ownership,
                is_headless,
                policy_checker,
                home,
                emulation: Mutex::default(),
                mock_server: Some(this.clone()),
            }),
            listeners: Listeners::default(),
            recordings: Recordings::default(),
            downloads: Mutex::default(),
            session: connection.browser_session(),
            relays: Mutex::default(),
            sidecars: Sidecars::default(),
            disconnect_failure,
            isolated: Mutex::default(),
            visited_origins: VisitedOrigins::default(),
            seed_contexts: SeedContexts::default(),
            private_host_guard: OnceLock::new(),
            guards_files: Default::default(),
            write_gate: Default::default(),
            shared_worker_root: Default::default(),
            grants: Default::default(),
            tab_memory: Arc::clone(&tab_memory),
            handles: Mutex::new(Handles::new(tab_memory, follows_replacements)),
            attached: watch::Sender::default(),
            connected: watch::Sender::new(true),
        });
        browser.tab_memory.carried_settings.move_to(&browser.environment, None);
        spawn(Arc::clone(&browser).dispatch_events(events));
        let unfinished = OnDrop::new(|| browser.disconnect());
        let pages_only = vec![target::FilterEntry { r#type: Some("page".into()), exclude: None }];
        browser.session.send(target::SetAutoAttach { filter: Some(pages_only), ..page::auto_attach() }).await?;
        browser.grant_again(&browser.environment, None);
        unfinished.defuse();
        Ok(browser)
    }

    pub fn session(&self) -> &Session {
        &self.session
    }

    /// The browser's name and version, as in `Chrome/140.0`.
    pub async fn product(&self) -> Result<String> {
        Ok(self.session.send(GetVersion {}).await?.product)
    }

    pub fn is_connected(&self) -> bool {
        *self.connected.borrow()
    }

    /// Whether some tab may be hidden. CDP cannot tell, so only the single tab of a headless browser counts as visible.
    pub fn may_hide_tabs(&self) -> bool {
        !self.environment.is_headless || self.attached.borrow().len() > 1
    }

    pub async fn closed(&self) {
        let _ = self.connected.subscribe().wait_for(|connected| !connected).await;
    }

    /// Closes the connection, which ends our emulation. A browser that is connected by a pipe then exits.
    pub fn disconnect(&self) {
        let was_connected = self.connected.send_replace(false);
        self.cut_off_bounded_contexts();
        self.session.connection().close();
        for tab in self.attached.send_replace(Vec::new()) {
            tab.mark_disconnected();
            tab.mark_closed(self.disconnect_failure.clone());
        }
        self.handles.locked().set_aside_absent();
        self.abandon_downloads();
        if was_connected {
            self.isolated.locked().values().for_each(|isolated| isolated.session.note_cookie_loss("its browser ended"));
        }
        self.listeners.end();
    }

    /// Every tab, including the browser's own pages. Unlike `listed_tabs`, this assigns no handles.
    pub fn tabs(&self) -> Vec<Arc<Tab>> {
        self.attached.borrow().clone()
    }

    /// Waits for a tab that `wanted` accepts.
    pub async fn attached(&self, wanted: impl Fn(&Tab) -> bool) -> Result<Arc<Tab>> {
        let mut attached = self.attached.subscribe();
        let mut found = None;
        let search = attached.wait_for(|tabs| {
            found = tabs.iter().find(|tab| wanted(tab)).cloned();
            found.is_some() || !self.is_connected()
        });
        drop(search.await);
        found.ok_or_else(cdp::disconnected)
    }

    async fn dispatch_events(self: Arc<Self>, mut events: Events) {
        // Disconnect on a panic too, so that the next call makes a new connection.
        let _finally = OnDrop::new(|| self.disconnect());
        let dispatch = async {
            while let Some((session_id, event)) = events.next().await {
                let Some(session_id) = session_id else {
                    self.handle_browser_event(&event);
                    continue;
                };
                let session = self.session.connection().session(session_id);
                let owner = self.attached.borrow().iter().find(|tab| tab.owns(&session)).cloned();
                let Some(tab) = owner else { continue };
                tab.handle(&session, &event);
                if let Event::PageFrameNavigated(navigated) = &event {
                    self.note_origin(&tab, &navigated.frame);
                }
                tab.keep_bodies(&session, &event);
                self.follow_marks(&tab, &session, &event);
                self.record_event(&tab, &session, &event);
            }
        };
        tokio::select! { () = dispatch => {}, () = self.closed() => {} }
    }

    fn handle_browser_event(self: &Arc<Self>, event: &Event) {
        match event {
            Event::TargetAttachedToTarget(attached) => self.add_tab(attached),
            Event::BrowserDownloadWillBegin(download) => self.begin_download(download),
            Event::BrowserDownloadProgress(progress) => self.advance_download(progress),
            Event::TargetDetachedFromTarget(detached) => self.attached.send_modify(|tabs| {
                for tab in tabs.extract_if(.., |tab| tab.session.id() == Some(&detached.session_id)) {
                    let what_happened = extension::tab_number(&tab).map_or(
                        "was closed",
                        |_| "was closed, is no longer shared, or shows what extensions may not reach, such as a PDF",
                    );
                    tab.mark_closed(
                        Failure::tab_gone(format!("the tab {what_happened}"))
                            .suggest(Step::ListTabs, "lists the open ones"),
                    );
                    self.handles.locked().note_gone(&tab);
                }
            }),
            _ => {}
        }
        self.listeners.notify(&self.session, event);
    }

    fn add_tab(&self, target::AttachedToTarget { session_id, target_info: info, .. }: &target::AttachedToTarget) {
        let session = self.session.connection().session(session_id.clone());
        // We attach to these explicitly, and the code that did so manages them.
        if matches!(info.r#type.as_str(), "browser" | "other") {
            return;
        }
        // A subtype marks a page that is only being prerendered.
        if info.r#type != "page" || info.subtype.is_some() || self.seed_contexts.holds(info) {
            return page::release(&self.session, &session);
        }
        let isolated = info.browser_context_id.as_ref().and_then(|id| self.isolated.locked().get(id).cloned());
        let environment = isolated.as_ref().map_or(&self.environment, |isolated| &isolated.environment);
        let opener = self.tabs().into_iter().find(|other| Some(&other.target_id) == info.opener_id.as_ref());
        let sessions = opener.as_ref().map_or_else(|| self.active_sessions(), |opener| opener.sessions());
        self.note_family(info);
        let tab = Tab::attach(session, info, Arc::clone(environment), sessions);
        if let Some(opener) = opener {
            tab.inherit_folders(&opener);
            if opener.read(|state| !state.watches.is_empty()) || opener.is_ours() {
                tab.make_ours();
            }
            opener.update(|state| state.watches.record(TabEvent::Popup(tab.target_id.clone())));
        }
        self.handles.locked().add(Arc::clone(&tab), isolated.map(|isolated| isolated.session));
        self.attached.send_modify(|tabs| tabs.push(tab));
    }
}
