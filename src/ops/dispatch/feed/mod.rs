//! The feed of calls that the live view shows. It also keeps calls off a tab that a person holds.

mod summary;

pub use summary::Summary;

use std::collections::VecDeque;
use std::sync::{Arc, Weak};
use std::time::Instant;

use serde::Serialize;
use tokio::sync::watch;

use self::summary::Outcome;
use super::handlers::Answer;
use crate::api::{Failure, OperationClass, Ref, Result};
use crate::browser::{AgentSession, Browser};
use crate::cdp::protocol::target::TargetId;
use crate::host::epoch_ms;
use crate::mask::{self, Place};
use crate::ops::promptly;
use crate::page::Tab;
use crate::runtime::task::spawn;

const ENTRIES_KEPT: usize = 50;

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Feed {
    /// Newest first.
    entries: VecDeque<Entry>,
    /// How many older ones are gone.
    dropped: usize,
    /// The tab that an agent worked on last.
    agent_tab: Option<TargetId>,
    /// Where that agent works, and its session if it has one.
    #[serde(skip)]
    agent: (Weak<Browser>, Option<Weak<AgentSession>>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    id: u64,
    started_at_ms: u128,
    #[serde(flatten)]
    summary: Summary,
    /// What the ref stands for. It is looked up only while someone watches.
    element: Option<String>,
    target_id: Option<TargetId>,
    /// This and `took_ms` are `None` while the call runs.
    outcome: Option<Outcome>,
    took_ms: Option<u128>,
}

#[derive(Clone, Default)]
pub struct Activity(watch::Sender<Feed>);

impl Activity {
    pub fn subscribe(&self) -> watch::Receiver<Feed> {
        self.0.subscribe()
    }

    /// The tab in which the latest agent's next call would work.
    pub fn current_tab(&self) -> Option<TargetId> {
        let (browser, session) = self.0.borrow().agent.clone();
        let browser = browser.upgrade()?;
        let current = match session {
            Some(session) => session.upgrade()?.current_tab(&browser),
            None => browser.current_tab(),
        };
        current.map(|listed| listed.tab.target_id.clone())
    }

    pub fn begin(&self, summary: Option<Summary>, class: OperationClass) -> ActiveCall {
        let reference = summary.as_ref().and_then(|summary| summary.r#ref);
        ActiveCall {
            activity: self.clone(),
            entry: summary.map(|summary| self.add(summary)),
            reference,
            class,
            tab: watch::Sender::default(),
            began: Instant::now(),
        }
    }

    fn add(&self, summary: Summary) -> u64 {
        let id = self.0.borrow().entries.front().map_or(1, |latest| latest.id + 1);
        let started_at_ms = epoch_ms();
        let entry = Entry { id, started_at_ms, summary, element: None, target_id: None, outcome: None, took_ms: None };
        self.0.send_modify(|feed| {
            feed.entries.push_front(entry);
            feed.dropped += feed.entries.len().saturating_sub(ENTRIES_KEPT);
            feed.entries.truncate(ENTRIES_KEPT);
        });
        id
    }

    fn amend(&self, id: Option<u64>, change: impl FnOnce(&mut Entry)) {
        self.0
            .send_if_modified(|feed| feed.entries.iter_mut().find(|entry| Some(entry.id) == id).map(change).is_some());
    }

    async fn name_element(self, id: Option<u64>, tab: Arc<Tab>, reference: Ref) -> Result<()> {
        let element = tab.element(&reference).await?;
        let mut name: Option<String> = promptly(element.world.call("refs.meaningOf", (element.key,))).await?;
        name.iter_mut().for_each(|name| mask::in_place(Place::Page, name));
        self.amend(id, |entry| entry.element = name);
        Ok(())
    }
}

/// One call, from its arrival to its end.
pub struct ActiveCall {
    activity: Activity,
    entry: Option<u64>,
    reference: Option<Ref>,
    class: OperationClass,
    tab: watch::Sender<Option<Arc<Tab>>>,
    began: Instant,
}

impl ActiveCall {
    pub fn class(&self) -> OperationClass {
        self.class
    }

    /// Runs the call, and cuts it short if a person takes its tab.
    pub async fn run(&self, call: impl Future<Output = Result<Answer>>) -> Result<Answer> {
        let result = tokio::select! {
            biased;
            Some(()) = self.tab_taken() => Err(Failure::person_has_control("the call was cut short")),
            result = call => result,
        };
        self.activity.amend(self.entry, |entry| entry.outcome = Some(entry.summary.outcome(&result)));
        result
    }

    /// Records the call's tab, and refuses to change one that a person holds.
    pub fn aim_at(&self, tab: &Arc<Tab>) -> Result<()> {
        self.note(tab);
        if self.class().changes_tab() && tab.is_held() {
            Err(Failure::person_has_control("nothing was done"))
        } else {
            Ok(())
        }
    }

    pub fn note(&self, tab: &Arc<Tab>) {
        if self.tab.send_replace(Some(Arc::clone(tab))).is_some() || self.entry.is_none() {
            return;
        }
        self.activity.0.send_modify(|feed| feed.agent_tab = Some(tab.target_id.clone()));
        self.activity.amend(self.entry, |entry| entry.target_id = Some(tab.target_id.clone()));
        if let Some(reference) = self.reference.filter(|_| self.activity.0.receiver_count() > 0) {
            spawn(self.activity.clone().name_element(self.entry, Arc::clone(tab), reference));
        }
    }

    /// Records whose call it is, so that the view can follow them when their tab closes.
    pub fn note_agent(&self, browser: &Arc<Browser>, session: Option<&Arc<AgentSession>>) {
        if self.entry.is_some() {
            self.activity.0.send_if_modified(|feed| {
                feed.agent = (Arc::downgrade(browser), session.map(Arc::downgrade));
                false
            });
        }
    }

    async fn tab_taken(&self) -> Option<()> {
        let tab = self.tab.subscribe().wait_for(Option::is_some).await.ok()?.clone();
        let tab = tab.filter(|_| self.class().changes_tab())?;
        tab.until(|state| (state.holds > 0).then_some(Some(()))).await
    }
}

impl Drop for ActiveCall {
    fn drop(&mut self) {
        self.activity.amend(self.entry, |entry| {
            entry.outcome.get_or_insert(Outcome::Cancelled);
            entry.took_ms = Some(self.began.elapsed().as_millis());
        });
    }
}
