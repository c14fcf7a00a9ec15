//! Keeps a caller's scripts and secrets apart, so that no script can watch or read a password. `docs/secrets.md` has
//! the rules.
//!
//! Each `admit_` function checks and marks with no `await` in between, so two calls cannot both pass.

mod freshening;
mod ledger;
mod marks;
mod workers;

use std::sync::{Arc, Mutex, Weak};

use self::ledger::{Kind, Ledger};
use super::Browser;
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::browser::BrowserContextId;
use crate::cdp::protocol::network::LoaderId;
use crate::host::home::Home;
use crate::page::{Frame, Ownership, Tab};
use crate::runtime::sync::Locked;

/// The browser context of an isolated session. `None` stands for all other tabs.
type ContextId = Option<BrowserContextId>;

pub(super) struct Separation {
    ledger: Mutex<Ledger>,
    claims: Mutex<Vec<Weak<Reason>>>,
}

/// Holds for as long as it is kept.
#[must_use]
pub struct Claim(#[expect(dead_code, reason = "its life is what counts")] Arc<Reason>);

enum Reason {
    /// A client of the relay is connected. Without a context it reaches every tab.
    Client(ContextId),
    /// An origin is being made ready for a secret.
    Preparing(ContextId, String),
    /// A person has been asked for a hand, and may go to any site.
    Asking(ContextId),
}

/// Why a person should not enter a password in a tab.
#[derive(Clone, Copy, serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Exposure {
    Client,
    Script,
}

impl Separation {
    pub(super) fn new(home: &Home, ownership: Ownership, profile: &str) -> Self {
        Self { ledger: Mutex::new(Ledger::load(home, ownership, profile)), claims: Mutex::default() }
    }

    fn claim(&self, reason: Reason) -> Claim {
        let (reason, mut claims) = (Arc::new(reason), self.claims.locked());
        claims.retain(|claim| claim.strong_count() > 0);
        claims.push(Arc::downgrade(&reason));
        Claim(reason)
    }

    fn is_claimed(&self, matches: &dyn Fn(&Reason) -> bool) -> bool {
        self.claims.locked().iter().filter_map(Weak::upgrade).any(|reason| matches(&reason))
    }

    fn has_client(&self, context: &ContextId) -> bool {
        self.is_claimed(&|reason| matches!(reason, Reason::Client(own) if own.is_none() || own == context))
    }

    fn is_asking(&self, context: &ContextId) -> bool {
        self.is_claimed(&|reason| matches!(reason, Reason::Asking(own) if own == context))
    }

    fn require_no_client(&self, context: &ContextId, so: &str) -> Result<()> {
        if !self.has_client(context) {
            return Ok(());
        }
        Err(Failure::conflict(format!("a client of the CDP relay is connected and could read a password, so {so}"))
            .advice("disconnect it, as `tabhand cdp-url --close` does, and then reload the page"))
    }
}

impl Browser {
    /// Call it right before anything that a caller wrote gets into the frame's present document, with no `await` in
    /// between. That goes for a mocked response as for a script.
    pub fn admit_script(self: &Arc<Self>, tab: &Arc<Tab>, frame: &Frame) -> Result<()> {
        let origin = origin_of(tab, frame)?;
        self.check_script(tab, &origin)?;
        if !self.is_marked(tab, Kind::Script, Some(&origin)) {
            self.note_workers_before_script(tab, frame, &origin);
        }
        if self.mark(tab, Kind::Script, &origin) {
            self.spread_marks();
        }
        Ok(())
    }

    /// As `admit_script`, for a document that is on its way: into a frame of the present page, or as `next_page`.
    pub(super) fn admit_document(&self, tab: &Tab, origin: &str, next_page: Option<LoaderId>) -> Result<()> {
        self.check_script(tab, origin)?;
        if self.mark_page(tab, next_page.unwrap_or_else(|| tab.main_frame().loader), Kind::Script, origin) {
            self.spread_marks();
        }
        Ok(())
    }

    /// As `admit_script`, for a worker that can hand a response to any page of its origin, or make a page of it.
    pub(super) fn admit_to_worker(&self, asker: &Tab, origin: &str) -> Result<()> {
        self.admit_document(asker, origin, None)?;
        for tab in self.tabs_in(&self.isolated_context(asker)) {
            if tab.origins().iter().any(|its| its == origin) {
                self.mark(&tab, Kind::Script, origin);
            }
            if let Some(next_page) = tab.main_frame().pending.and_then(|pending| pending.loader) {
                self.mark_page(&tab, next_page, Kind::Script, origin);
            }
        }
        Ok(())
    }

    /// Whether a person has this tab, or one that it can reach.
    pub(super) fn is_near_person(&self, tab: &Tab) -> bool {
        self.tabs().iter().any(|other| other.is_held() && self.are_related(other, tab))
    }

    fn check_script(&self, tab: &Tab, origin: &str) -> Result<()> {
        let (context, origin) = (self.isolated_context(tab), origin.to_owned());
        let is_near = |held: &Tab| self.are_related(held, tab) || held.origins().contains(&origin);
        if self.separation.is_asking(&context) || self.tabs_in(&context).iter().any(|it| it.is_held() && is_near(it)) {
            return Err(person_at_work("no script runs"));
        }
        if self
            .separation
            .is_claimed(&|it| matches!(it, Reason::Preparing(own, of) if (own, of) == (&context, &origin)))
        {
            return Err(Failure::conflict(format!(
                "a secret is about to be typed on {origin}, so no script runs there"
            ))
            .advice("try again once that page has been left or reloaded"));
        }
        let holders = self.marked_tabs(&context, Kind::Secret, Some(&origin));
        if !holders.is_empty() {
            return Err(self.refusal(&holders, &format!("got a secret, so no script runs on {origin}")));
        }
        Ok(())
    }

    /// Call it before `admit_script`. A server may have put a secret back into a field, as when it refuses a form.
    pub async fn note_returned_secrets(&self, tab: &Tab) {
        for frame in tab.frames_holding_secrets().await {
            if let Some(origin) = tab.frame_origin(&frame) {
                self.mark(tab, Kind::Secret, &origin);
            }
        }
    }

    /// Call it before a secret goes into the frame's present document. From then on no script runs on its origin.
    pub async fn admit_secret(self: &Arc<Self>, tab: &Arc<Tab>, frame: &Frame) -> Result<()> {
        let (context, origin) = (self.isolated_context(tab), origin_of(tab, frame)?);
        self.separation.require_no_client(&context, "no secret is typed")?;
        let _preparing = self.separation.claim(Reason::Preparing(context.clone(), origin.clone()));
        if self.may_have_callers_worker(tab, frame, &origin).await? {
            self.want_freshening(tab, &origin);
            return Err(Failure::conflict(format!(
                "a caller's script has run on {origin} and may have left a worker or a cached page, so no secret is typed"
            ))
            .advice("reload this tab, which now removes the site's workers and caches, and reloads its other tabs too"));
        }
        let scripted = self.marked_tabs(&context, Kind::Script, Some(&origin));
        if !scripted.is_empty() {
            let what = match scripted.iter().any(|tab| Self::has_routes(tab)) {
                true => "may hold a caller's script or a mocked response (unroute first)",
                false => "may hold a caller's script",
            };
            return Err(self.refusal(&scripted, &format!("{what}, so no secret is typed on {origin}")));
        }
        self.mark(tab, Kind::Secret, &origin);
        Ok(())
    }

    /// Whether a client of the relay could connect now. Without a context, it would reach every tab.
    pub(super) fn check_client(&self, context: &ContextId) -> Result<()> {
        let is_reached = |other: &ContextId| context.is_none() || other == context;
        let tabs: Vec<_> = self.tabs().into_iter().filter(|tab| is_reached(&self.isolated_context(tab))).collect();
        let is_asking = self.separation.is_claimed(&|it| matches!(it, Reason::Asking(own) if is_reached(own)));
        if is_asking || tabs.iter().any(|tab| tab.is_held()) {
            return Err(person_at_work("no CDP client may connect"));
        }
        if self.separation.is_claimed(&|it| matches!(it, Reason::Preparing(own, _) if is_reached(own))) {
            return Err(Failure::conflict("a secret is about to be typed, so no CDP client may connect")
                .advice("try again once that page has been left or reloaded"));
        }
        let holders: Vec<_> = tabs.into_iter().filter(|tab| self.is_marked(tab, Kind::Secret, None)).collect();
        if holders.is_empty() {
            Ok(())
        } else {
            Err(self.refusal(&holders, "got a secret, so no CDP client may connect"))
        }
    }

    /// While the claim is kept, every page that the client can reach counts as one that ran a caller's script.
    pub(super) fn admit_client(&self, context: ContextId) -> Result<Claim> {
        self.check_client(&context)?;
        let claim = self.separation.claim(Reason::Client(context));
        self.spread_marks();
        Ok(claim)
    }

    /// While the claim is kept, no caller's script runs in the tab's browser context.
    pub fn admit_person(&self, tab: &Tab) -> Result<Claim> {
        let context = self.isolated_context(tab);
        self.separation.require_no_client(&context, "the person was not asked")?;
        Ok(self.separation.claim(Reason::Asking(context)))
    }

    /// What could watch a person type in this tab. It changes nothing.
    pub async fn exposure(self: &Arc<Self>, tab: &Arc<Tab>) -> Option<Exposure> {
        if self.separation.has_client(&self.isolated_context(tab)) {
            return Some(Exposure::Client);
        }
        let is_exposed = self.is_marked(tab, Kind::Script, None)
            || self.frames_with_callers_workers(tab).await.is_ok_and(|frames| !frames.is_empty());
        is_exposed.then_some(Exposure::Script)
    }

    fn tabs_in(&self, context: &ContextId) -> Vec<Arc<Tab>> {
        self.tabs().into_iter().filter(|tab| self.isolated_context(tab) == *context).collect()
    }

    /// `what` completes "the page in tab t1".
    fn refusal(&self, tabs: &[Arc<Tab>], what: &str) -> Failure {
        let listed = self.listed_tabs();
        let name = |tab: &Arc<Tab>| {
            let found = listed.iter().find(|listed| listed.tab.target_id == tab.target_id);
            found.map_or_else(|| tab.target_id.0.clone(), super::ListedTab::tab_id)
        };
        let names = tabs.iter().map(name).collect::<Vec<_>>().join(", ");
        // Tabs that opened one another hand a script back to whichever is reloaded.
        let (place, advice) = match tabs {
            [only] if only.url().starts_with("http") => ("tab", format!("reload or close {names}")),
            [_] => ("tab", format!("close {names}")),
            _ => ("each of the tabs", "close them, or close all but one and reload that".to_owned()),
        };
        Failure::conflict(format!("the page in {place} {names} {what}")).advice(advice)
    }
}

fn origin_of(tab: &Tab, frame: &Frame) -> Result<String> {
    tab.frame_origin(frame).ok_or(Failure::document_gone())
}

fn person_at_work(so: &str) -> Failure {
    Failure::new(FailureKind::PersonHasControl, format!("a person has a tab and may be entering a password, so {so}"))
        .advice("wait until they hand it back")
}
