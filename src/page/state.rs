//! All that is known of a tab. Events change it; operations read it and wait on it.

use std::collections::HashMap;
use std::sync::Weak;

use super::armed::Armed;
use super::dialogs::Dialogs;
use super::drawing::Demand;
use super::element::RefNumbers;
use super::emulation::TabEmulation;
use super::frames::Frames;
use super::input::Mouse;
use super::landing::ErrorStatuses;
use super::logs::Logs;
use super::mishaps::Mishaps;
use super::network::Traffic;
use super::read::Notices;
use super::resending::Resending;
use super::screencast::Capture;
use super::service_workers::ServiceWorkers;
use super::watch::Watches;
use crate::cdp::Session;
use crate::cdp::protocol::target::SessionId;
use crate::error::Error;

#[derive(Clone, Debug, PartialEq)]
pub enum Status {
    Open,
    /// Its renderer died. A navigation revives it.
    Crashed {
        is_reported: bool,
    },
    /// With the error that calls on it get.
    Closed(Error),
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

/// Navigations of the main frame that the policy refused, and that so left it where it was.
#[derive(Default)]
pub struct Denials {
    pub count: u64,
    pub latest: Option<Error>,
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
    /// How many people have control of it.
    pub holds: usize,
    /// The browser went or the user took the tab back, so its end says nothing of what its page did.
    pub(super) is_cut_off: bool,
    pub(super) error_statuses: ErrorStatuses,
    pub(super) mishaps: Mishaps,
    pub(super) notices: Notices,
    pub(super) capture: Weak<Capture>,
    pub(super) drawing: Demand,
    pub(super) targets: HashMap<Option<SessionId>, Target>,
    pub(super) service_workers: ServiceWorkers,
    pub(super) resending: Resending,
    pub(super) refs: RefNumbers,
    pub(super) mouse: Mouse,
    pub(super) emulation: TabEmulation,
    /// Whether it has been asked for, and so has its focus emulated.
    pub(super) claimed: bool,
    /// Whether the policy holds in it even while no operation runs.
    pub(super) ours: bool,
    pub(super) intercepts_documents: bool,
    /// A password prompt seems to have taken its input once, so all its requests are intercepted.
    pub(super) has_met_challenge: bool,
    /// How many have been set. Only the latest holds.
    pub(super) chooser_traps: u64,
    pub(super) awaits_chooser: bool,
}

impl State {
    pub(super) fn new(frames: Frames) -> Self {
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
            is_cut_off: false,
            error_statuses: ErrorStatuses::default(),
            mishaps: Mishaps::default(),
            notices: Notices::default(),
            capture: Weak::new(),
            drawing: Demand::default(),
            targets: HashMap::new(),
            service_workers: ServiceWorkers::default(),
            resending: Resending::default(),
            refs: RefNumbers::default(),
            mouse: Mouse::default(),
            emulation: TabEmulation::default(),
            claimed: false,
            ours: false,
            intercepts_documents: false,
            has_met_challenge: false,
            chooser_traps: 0,
            awaits_chooser: false,
        }
    }

    /// Why the tab can answer no more, if that is so.
    pub fn fatality(&self) -> Option<Error> {
        match &self.status {
            Status::Open => None,
            Status::Crashed { .. } => Some(crashed()),
            Status::Closed(error) => Some(error.clone()),
        }
    }

    /// Why the page cannot answer now, if that is so.
    pub fn interruption(&self) -> Option<Error> {
        self.fatality().or_else(|| self.dialogs.is_blocking().then_some(Error::DialogOpen))
    }
}

pub(super) fn crashed() -> Error {
    Error::TabGone("the tab crashed, and what was entered in it is lost; the next call loads its page again, so take a new snapshot".into())
}
