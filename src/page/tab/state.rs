//! Everything that we know about a tab. Events change it; operations read it and wait on it.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use super::dialogs::Dialogs;
use super::drawing::DrawingState;
use super::emulation::TabEmulation;
use super::frames::Frames;
use super::landing::ErrorStatuses;
use super::steering::Steering;
use super::watch::Watches;
use crate::api::{Failure, Remedy};
use crate::cdp::Session;
use crate::cdp::protocol::target::SessionId;
use crate::page::capture::screencast::Capture;
use crate::page::clipboard::Copies;
use crate::page::input::Mouse;
use crate::page::input::armed::Armed;
use crate::page::logs::Logs;
use crate::page::logs::problems::Problems;
use crate::page::network::in_flight::Traffic;
use crate::page::network::resending::Resending;
use crate::page::network::service_workers::ServiceWorkers;
use crate::page::network::sign_in::SignIns;
use crate::page::network::writes;
use crate::page::read::{LastAction, Notices};
use crate::page::script::element::RefNumbers;
use crate::page::tools::Tools;
use crate::snapshot::Outline;
use crate::snapshot::view::Seen;

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Open,
    /// Its renderer died. A navigation revives it.
    Crashed {
        is_reported: bool,
    },
    /// Holds the failure that calls on the tab get.
    Closed(Failure),
}

#[derive(Clone, Copy, PartialEq)]
pub enum TargetKind {
    Page,
    Frame,
    Worker,
}

/// The page itself, or a frame or a worker that has a session of its own.
#[derive(Clone)]
pub struct Target {
    pub session: Session,
    pub kind: TargetKind,
    pub parent: Option<Session>,
}

/// Navigations of the main frame that the policy refused.
#[derive(Default)]
pub struct Denials {
    pub count: u64,
    pub latest: Option<Failure>,
    /// Where the latest was going. Only a person is told.
    pub url: String,
}

pub struct State {
    pub status: Status,
    pub frames: Frames,
    pub dialogs: Dialogs,
    pub armed: Armed,
    pub logs: Logs,
    pub traffic: Traffic,
    pub watches: Watches,
    pub denials: Denials,
    /// How many people have control of the tab in the live view.
    pub holds: usize,
    pub steering: Steering,
    pub sign_ins: SignIns,
    /// We lost the browser, or the user ended our debugging. So the page did not close the tab itself.
    pub is_disconnected: bool,
    pub error_statuses: ErrorStatuses,
    pub problems: Problems,
    pub notices: Notices,
    pub copies: Copies,
    pub tools: Tools,
    pub capture: Weak<Capture>,
    pub drawing: DrawingState,
    pub targets: HashMap<Option<SessionId>, Target>,
    pub service_workers: ServiceWorkers,
    pub resending: Resending,
    pub refs: RefNumbers,
    /// The last reading of the whole page, which may be of an earlier document, and when it was made.
    pub latest_outline: Option<(Arc<Outline>, tokio::time::Instant)>,
    /// The menus that were last shown of this tab: to which session, and when.
    pub seen: Option<(Seen, Option<String>, tokio::time::Instant)>,
    pub last_action: Option<LastAction>,
    /// How often text has gone into a password field.
    pub secret_edits: u64,
    /// Counts documents, and the moves within one. A `replaceState` is no move.
    pub pages_visited: u64,
    pub mouse: Mouse,
    pub emulation: TabEmulation,
    /// Whether a caller has used the tab, which turns focus emulation on.
    pub claimed: bool,
    /// Whether the policy applies even while no operation runs.
    pub ours: bool,
    /// Whether the policy could deny a document when interception was last set up.
    pub intercepts_for_policy: bool,
    /// Set once the tab may open files: the folders that its caller brought, besides those of the config.
    pub file_folders: Option<Vec<std::path::PathBuf>>,
    /// A password prompt probably blocked the tab's input once, so all its requests are now intercepted.
    pub had_password_prompt: bool,
    /// How many `ChooserInterceptor`s have been created. Only the latest is active.
    pub chooser_interceptors: u64,
    pub awaits_chooser: bool,
}

impl State {
    pub fn new(frames: Frames) -> Self {
        Self {
            status: Status::Open,
            frames,
            dialogs: Dialogs::default(),
            armed: Armed::default(),
            logs: Logs::default(),
            traffic: Traffic::default(),
            watches: Watches::default(),
            denials: Denials::default(),
            holds: 0,
            steering: Steering::default(),
            sign_ins: SignIns::default(),
            is_disconnected: false,
            error_statuses: ErrorStatuses::default(),
            problems: Problems::default(),
            notices: Notices::default(),
            copies: Copies::default(),
            tools: Tools::default(),
            latest_outline: None,
            seen: None,
            last_action: None,
            secret_edits: 0,
            pages_visited: 0,
            capture: Weak::new(),
            drawing: DrawingState::default(),
            targets: HashMap::new(),
            service_workers: ServiceWorkers::default(),
            resending: Resending::default(),
            refs: RefNumbers::default(),
            mouse: Mouse::default(),
            emulation: TabEmulation::default(),
            claimed: false,
            ours: false,
            intercepts_for_policy: false,
            file_folders: None,
            had_password_prompt: false,
            chooser_interceptors: 0,
            awaits_chooser: false,
        }
    }

    /// In someone else's tab, we refuse requests only while one of our operations runs.
    pub fn may_refuse_requests(&self) -> bool {
        self.ours || !self.watches.is_empty()
    }

    /// The failure for a tab that has crashed or closed.
    pub fn fatal_failure(&self) -> Option<Failure> {
        match &self.status {
            Status::Open => None,
            Status::Crashed { .. } => Some(crashed()),
            Status::Closed(error) => Some(error.clone()),
        }
    }

    /// The failure for a tab that has crashed or closed, or that a dialog or a held form blocks.
    pub fn interruption(&self) -> Option<Failure> {
        self.fatal_failure()
            .or_else(|| self.dialogs.is_blocking().then_some(Failure::dialog_open()))
            .or_else(|| self.is_form_held().then(writes::form_held))
    }
}

pub fn crashed() -> Failure {
    Failure::tab_gone("the tab crashed, and what was entered in it is lost; the next call loads its page again")
        .with_remedy(Remedy::NEW_SNAPSHOT)
}
