//! Marks pages, and follows a script to every page that it can reach.

use std::sync::Arc;

use serde::Deserialize;

use super::ContextId;
use super::ledger::{Kind, Mark};
use crate::browser::Browser;
use crate::cdp::Session;
use crate::cdp::protocol::network::LoaderId;
use crate::cdp::protocol::target::TargetInfo;
use crate::cdp::protocol::{Event, runtime};
use crate::mask;
use crate::page::{BOOT_BINDING, Frame, Tab};
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// Far more than a back/forward cache holds.
const MOST_LEFT_PAGES: usize = 256;

impl Mark {
    /// A page counts from the moment that the tab sets out for it.
    fn holds_in(&self, tab: &Tab) -> bool {
        let is_in = |main: &Frame| {
            main.loader == self.page || main.pending.as_ref().is_some_and(|it| it.loader.as_ref() == Some(&self.page))
        };
        self.tab == tab.target_id && tab.read(|state| state.fatal_failure().is_none() && is_in(state.frames.main()))
    }
}

impl Browser {
    /// Without an origin, any counts.
    pub(super) fn is_marked(&self, tab: &Tab, kind: Kind, origin: Option<&str>) -> bool {
        let is_meant = |mark: &Mark| mark.kind == kind && origin.is_none_or(|origin| mark.origin == origin);
        self.separation.ledger.locked().marks.iter().any(|mark| is_meant(mark) && mark.holds_in(tab))
    }

    pub(super) fn marked_tabs(&self, context: &ContextId, kind: Kind, origin: Option<&str>) -> Vec<Arc<Tab>> {
        self.tabs_in(context).into_iter().filter(|tab| self.is_marked(tab, kind, origin)).collect()
    }

    /// Whether their pages can hold each other's windows.
    pub(super) fn are_related(&self, one: &Tab, other: &Tab) -> bool {
        let families = &self.separation.ledger.locked().families;
        let [one, other] = [one, other].map(|tab| families.get(&tab.target_id).unwrap_or(&tab.target_id));
        one == other
    }

    /// Marks the tab's present page. Returns whether the mark is new.
    pub(super) fn mark(&self, tab: &Tab, kind: Kind, origin: &str) -> bool {
        self.mark_page(tab, tab.main_frame().loader, kind, origin)
    }

    pub(super) fn mark_page(&self, tab: &Tab, page: LoaderId, kind: Kind, origin: &str) -> bool {
        let is_same = |it: &Mark| it.tab == tab.target_id && it.page == page && it.kind == kind && it.origin == origin;
        if self.separation.ledger.locked().marks.iter().any(is_same) {
            return false;
        }
        let (tabs, context, main) = (self.tabs(), self.isolated_context(tab), tab.main_frame());
        let mut ledger = self.separation.ledger.locked();
        let kept_left = if ledger.is_attached { MOST_LEFT_PAGES } else { 0 };
        let (held, left): (Vec<_>, Vec<_>) =
            ledger.marks.drain(..).partition(|mark| tabs.iter().any(|tab| mark.holds_in(tab)));
        let dropped = left.len().saturating_sub(kept_left);
        ledger.marks.extend(left.into_iter().skip(dropped).chain(held));
        let is_blank_popup = tab.opener.is_some() && main.loader == page && main.url.starts_with("about:blank");
        ledger.marks.push(Mark { tab: tab.target_id.clone(), page, origin: origin.to_owned(), kind, is_blank_popup });
        let is_first = kind == Kind::Script && origin.starts_with("http") && ledger.note_script(&context, origin);
        if context.is_none() && (is_first || ledger.is_attached) {
            ledger.save();
        }
        true
    }

    /// A script reaches the documents of its origin in all related tabs, and a client of the relay reaches any.
    pub(super) fn spread_marks(&self) {
        let tabs = self.tabs();
        for tab in &tabs {
            let has_client = self.separation.has_client(&self.isolated_context(tab));
            let related: Vec<_> = tabs.iter().filter(|it| !Arc::ptr_eq(it, tab) && self.are_related(it, tab)).collect();
            for origin in if has_client || !related.is_empty() { tab.origins() } else { Vec::new() } {
                if has_client || related.iter().any(|other| self.is_marked(other, Kind::Script, Some(&origin))) {
                    self.mark(tab, Kind::Script, &origin);
                }
            }
        }
    }

    pub(in crate::browser) fn note_family(&self, info: &TargetInfo) {
        let Some(opener) = info.opener_id.as_ref().filter(|_| info.can_access_opener) else { return };
        let (tabs, families) = (self.tabs(), &mut self.separation.ledger.locked().families);
        let first = families.get(opener).unwrap_or(opener).clone();
        families.retain(|id, _| tabs.iter().any(|tab| tab.target_id == *id));
        families.insert(info.target_id.clone(), first);
    }

    /// Call it once the event has changed the tab's state.
    pub(in crate::browser) fn follow_marks(self: &Arc<Self>, tab: &Arc<Tab>, session: &Session, event: &Event) {
        match event {
            Event::PageFrameNavigated(navigated) if navigated.frame.parent_id.is_none() => {
                self.hand_on_to_next_page(tab, &navigated.frame.url);
            }
            Event::RuntimeExecutionContextCreated(_) => {}
            Event::RuntimeBindingCalled(call) if call.name == BOOT_BINDING => {
                return self.follow_typing(tab, session, call);
            }
            _ => return,
        }
        if !self.separation.ledger.locked().marks.is_empty() || self.separation.is_claimed(&|_| true) {
            self.spread_marks();
        }
    }

    /// Two kinds of page can start with a script in them: a `blob:` one, and the first that a popup loads.
    fn hand_on_to_next_page(&self, tab: &Tab, url: &str) {
        let Ok(origin) = url::Url::parse(url).map(|url| url.origin().ascii_serialization()) else { return };
        let (context, mut ledger) = (self.isolated_context(tab), self.separation.ledger.locked());
        let mut is_handed_on = url.starts_with("blob:") && ledger.scripted(&context, &origin).is_some();
        for mark in ledger.marks.iter_mut().filter(|mark| mark.tab == tab.target_id && !mark.holds_in(tab)) {
            is_handed_on |=
                std::mem::take(&mut mark.is_blank_popup) && mark.kind == Kind::Script && mark.origin == origin;
        }
        drop(ledger);
        if is_handed_on {
            self.mark(tab, Kind::Script, &origin);
        }
    }

    /// What a person types into a password field is a secret.
    fn follow_typing(self: &Arc<Self>, tab: &Arc<Tab>, session: &Session, call: &runtime::BindingCalled) {
        #[derive(Deserialize)]
        struct Typed {
            edit: String,
            text: String,
        }
        let report = call.payload.strip_prefix("typed ");
        if report.is_none() && call.payload != "edited" {
            return;
        }
        // In a browser with a window, the person may go on in a popup that the view does not hold.
        let mut near = std::iter::once(Arc::clone(tab)).chain(self.tabs());
        let Some(held) = near.find(|held| held.is_held() && self.are_related(held, tab)) else { return };
        let Some(Typed { edit, text }) = report.and_then(|report| serde_json::from_str(report).ok()) else {
            return self.end_draft(None);
        };
        if let Some(origin) = tab.read(|state| state.frames.origin_around(session, call.execution_context_id)) {
            self.mark(tab, Kind::Secret, &origin);
        }
        if self.separation.ledger.locked().draft.as_ref().is_none_or(|(current, _)| *current != edit) {
            self.end_draft(None);
            let (browser, tab, edit) = (Arc::clone(self), Arc::clone(tab), edit.clone());
            let page = tab.read(|state| state.pages_visited);
            spawn(async move {
                tokio::select! {
                    () = held.until(|it| (it.holds == 0).then_some(())) => {}
                    () = tab.until(|it| (it.pages_visited != page || it.fatal_failure().is_some()).then_some(())) => {}
                }
                browser.end_draft(Some(&edit));
            });
        }
        self.separation.ledger.locked().draft = Some((edit, text));
    }

    /// Only the finished text is masked everywhere. If each prefix were, a caller could watch it grow.
    fn end_draft(&self, only: Option<&str>) {
        let draft = self.separation.ledger.locked().draft.take_if(|(edit, _)| only.is_none_or(|only| only == edit));
        if let Some((_, text)) = draft.filter(|(_, text)| !text.trim().is_empty()) {
            mask::remember_entered(&text);
        }
    }
}
