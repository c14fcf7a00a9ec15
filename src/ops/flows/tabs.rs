//! The tab that a flow is in. It follows a new tab, and comes back when that closes.

use std::sync::Arc;

use tokio::time::Instant;

use crate::api::spec::timeouts;
use crate::api::{Call, Failure, Operation, Result, Scope};
use crate::cdp::protocol::target::TargetId;
use crate::ops::Context;
use crate::ops::observe::popups;
use crate::page::{Tab, TabEvent, Watch};

pub struct FlowTabs<'a> {
    cx: &'a Context,
    /// The tabs that it has been in, with the current one last.
    visited: Vec<Arc<Tab>>,
    popups: usize,
    began: Instant,
}

/// A tab that a step's page opened.
pub struct Popup {
    pub label: String,
    pub failure: Option<Failure>,
}

impl<'a> FlowTabs<'a> {
    pub async fn new(cx: &'a Context) -> Result<Self> {
        let browser = match cx.scope.tab {
            Some(_) => Some(cx.browser().await?),
            None => cx.profile()?.running().filter(|browser| !cx.has_lost_current_tab(browser)),
        };
        let first = browser.map(|browser| cx.find_tab(&browser)).transpose()?.flatten();
        Ok(Self { cx, visited: Vec::from_iter(first.map(|listed| listed.tab)), popups: 0, began: Instant::now() })
    }

    pub fn current(&self) -> Option<Arc<Tab>> {
        self.visited.iter().rfind(|tab| !tab.is_closed()).cloned()
    }

    /// Names the flow's tab in a call that names none, so that no other caller can move the flow. Gives a watch on the
    /// tab that the call is for.
    pub fn aim(&self, call: &mut Call) -> Result<Option<Watch>> {
        let (route, fields) = call.clone().into_fields()?;
        if !route.spec.class.concerns_page() || route.operation == Operation::OpenTab {
            return Ok(None);
        }
        let tab = match Scope::read_place(&fields)?.tab {
            Some(handle) => self.find(&handle),
            None => self
                .current()
                .inspect(|tab| drop(call.own_fields().insert("targetId".into(), tab.target_id.0.clone().into()))),
        };
        Ok(tab.map(|tab| tab.watch()))
    }

    /// Moves to the tab that a line was done in, and on to the last one that its page opened.
    pub async fn follow(&mut self, used: Option<String>, watch: Option<Watch>) -> Option<Popup> {
        used.and_then(|id| self.find(&id)).into_iter().for_each(|tab| self.visit(tab));
        let opened = watch.iter().flat_map(Watch::seen).filter_map(|event| match event {
            TabEvent::Popup(id) => Some(id),
            _ => None,
        });
        let mut last = None;
        for id in opened.collect::<Vec<_>>() {
            last = self.enter(&id).await.or(last);
        }
        let (browser, tab) = self.cx.profile().ok()?.running().zip(self.current())?;
        self.cx.make_current(&browser, &tab);
        last
    }

    /// A `focus` on the next popup's label waits for a tab that had not opened when its step settled.
    pub async fn await_popup(&mut self, call: &Call) -> Option<Popup> {
        call.route().ok().filter(|route| route.operation == Operation::FocusTab)?;
        let label = format!("popup{}", self.popups + 1);
        call.clone().into_fields().ok()?.1.get("targetId").filter(|wanted| **wanted == label)?;
        let is_visited = |id: &TargetId| self.visited.iter().any(|tab| tab.target_id == *id);
        let is_opened_here = |tab: &Tab| tab.opener.as_ref().is_some_and(is_visited);
        // An earlier flow in these tabs has given that label.
        if self.find(&label).is_some_and(|tab| is_opened_here(&tab) || is_visited(&tab.target_id)) {
            return None;
        }
        let browser = self.cx.profile().ok()?.running()?;
        let is_new = |tab: &Tab| is_opened_here(tab) && tab.attached_at > self.began && !is_visited(&tab.target_id);
        let deadline = timeouts::INPUT.start(self.cx.scope.timeout_ms);
        let id = deadline.within(browser.attached(is_new)).await?.ok()?.target_id.clone();
        self.enter(&id).await
    }

    async fn enter(&mut self, id: &TargetId) -> Option<Popup> {
        let tab = popups::arrived(self.cx, id).await?.tab;
        tab.note_action(tab.attached_at, None);
        tab.settle_last_action().await;
        // One that only began a download closes again.
        if tab.is_closed() {
            return None;
        }
        self.popups += 1;
        let label = format!("popup{}", self.popups);
        self.cx.profile().ok()?.running()?.label(&tab, &label);
        let failure = super::landing_failure(&tab.landing());
        self.visit(tab);
        Some(Popup { label, failure })
    }

    fn visit(&mut self, tab: Arc<Tab>) {
        self.visited.retain(|earlier| !earlier.is_closed() && earlier.target_id != tab.target_id);
        self.visited.push(tab);
    }

    fn find(&self, handle: &str) -> Option<Arc<Tab>> {
        Some(self.cx.resolve(&*self.cx.profile().ok()?.running()?, handle).ok()?.tab)
    }
}
