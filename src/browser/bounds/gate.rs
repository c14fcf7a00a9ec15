//! Stops or holds the writes of bounded sessions.
//!
//! It pauses requests in the browser itself, and not in each tab. Only there does it see those of service workers and
//! shared workers, and those that a page sends as it closes.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::sync::mpsc::Receiver;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};
use url::Url;

use super::ledger::{Answer, Outcome, TIME_TO_ANSWER, Write};
use super::senders::{Senders, tab_with};
use super::{SessionBounds, payload};
use crate::api::{Failure, FailureKind, Result, Writes};
use crate::browser::{Browser, run_to_completion};
use crate::cdp::protocol::fetch::{self, RequestPaused};
use crate::cdp::protocol::network::{ErrorReason, ResourceType};
use crate::cdp::protocol::{Event, target};
use crate::cdp::{self, Session};
use crate::page::network::writes::WriteStage;
use crate::page::{State, Tab};
use crate::policy::{BoundRules, Host, Pattern, write_method};
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

/// No event says that a page has given up a paused request, so we ask.
const CHECK_INTERVAL: Duration = Duration::from_millis(500);

/// One serves all of a browser's contexts. It closes with the last that needs it.
pub struct WriteGate {
    browser: Weak<Browser>,
    /// Its own, because a session has only one set of interception patterns.
    session: Session,
    patterns: Mutex<BTreeSet<String>>,
    senders: Arc<Senders>,
    _listening: Receiver<()>,
}

impl Browser {
    /// The gate, which from now on pauses every request that a session with these rules could send.
    pub(super) async fn write_gate(self: &Arc<Self>, rules: &BoundRules) -> Result<Arc<WriteGate>> {
        let mut current = self.write_gate.lock().await;
        let gate = match current.upgrade() {
            Some(gate) => gate,
            None => run_to_completion(WriteGate::open(Arc::clone(self))).await?,
        };
        *current = Arc::downgrade(&gate);
        let patterns = {
            let mut patterns = gate.patterns.locked();
            patterns.extend(url_patterns(&rules.sites));
            let by_url = |url: &String| fetch::RequestPattern { url_pattern: Some(url.clone()), ..Default::default() };
            Some(patterns.iter().map(by_url).collect())
        };
        gate.session.send(fetch::Enable { patterns, ..Default::default() }).await?;
        Ok(gate)
    }
}

/// They match more than the sites, and never less. An address has further spellings in IPv6.
fn url_patterns(sites: &[Pattern]) -> Vec<String> {
    if sites.is_empty() {
        return vec!["*".to_owned()];
    }
    let parts = sites.iter().map(Pattern::part_of_host).chain(["[".to_owned()]);
    parts.map(|part| format!("*{part}*")).collect()
}

impl WriteGate {
    async fn open(browser: Arc<Browser>) -> Result<Arc<Self>> {
        let id = browser.session().send(target::AttachToBrowserTarget {}).await?.session_id;
        let (session, senders) = (browser.session().connection().session(id), Arc::<Senders>::default());
        browser.tabs().iter().for_each(|tab| senders.follow(tab));
        let (weak_browser, of_tabs) = (Arc::downgrade(&browser), Arc::clone(&senders));
        let listening = browser.listeners.subscribe(move |_, event| {
            match event {
                Event::TargetAttachedToTarget(attached) => {
                    let tabs = weak_browser.upgrade()?.tabs();
                    of_tabs.follow(tabs.iter().find(|tab| tab.session.id() == Some(&attached.session_id))?);
                }
                Event::TargetDetachedFromTarget(detached) => of_tabs.forget_tab(&detached.session_id),
                _ => {}
            }
            None
        });
        let browser = Arc::downgrade(&browser);
        let gate = Arc::new(Self { browser, session, patterns: Mutex::default(), senders, _listening: listening });
        let weak = Arc::downgrade(&gate);
        gate.session.on_events(move |event| match (weak.upgrade(), event) {
            (Some(gate), Event::FetchRequestPaused(paused)) => gate.judge(paused),
            (Some(gate), Event::TargetTargetCreated(target::TargetCreated { target_info: info })) => {
                gate.senders.note(&info.target_id.0, &info.browser_context_id);
            }
            _ => {}
        });
        gate.session.post(target::SetDiscoverTargets { discover: true, filter: None });
        Ok(gate)
    }

    fn judge(self: Arc<Self>, paused: RequestPaused) {
        let headers = paused.request.headers.iter().filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
        match write_method(&paused.request.method, headers) {
            None => self.session.post(fetch::ContinueRequest { request_id: paused.request_id, ..Default::default() }),
            Some(method) => drop(spawn(self.judge_write(method, paused))),
        }
    }

    async fn judge_write(self: Arc<Self>, method: String, mut paused: RequestPaused) -> Option<()> {
        let browser = self.browser.upgrade()?;
        let context = match self.senders.known(&browser, &paused.frame_id) {
            Some(context) => Some(context),
            None => self.senders.look_up(&browser, &paused.frame_id).await,
        };
        // A write whose sender is unknown may be a bounded session's.
        let (Some(context), Ok(url)) = (context, Url::parse(&paused.request.url)) else { return self.stop(&paused) };
        let session = context.as_ref().and_then(|id| Some(Arc::clone(&browser.isolated.locked().get(id)?.session)));
        let bounds = session.and_then(|session| session.bounds.clone());
        let Some(bounds) = bounds.filter(|bounds| bounds.rules().writes.is_some()) else {
            return self.send(&paused).await;
        };
        // A service worker sends for its pages, so any tab of the context may be waiting for this.
        let tab = tab_with(&browser, &paused.frame_id);
        let tabs = match &tab {
            Some(tab) => vec![Arc::clone(tab)],
            None => browser.tabs().into_iter().filter(|tab| tab.browser_context == context).collect(),
        };
        let tell = |paused: &RequestPaused, stage| tabs.iter().for_each(|tab| tab.note_write(paused, stage));
        let write = Write { method, url, tab: tab.as_ref().map(|tab| tab.target_id.clone()) };
        let is_reached = Host::and_port_of(&write.url).is_some_and(|(host, port)| bounds.sites.admits(&host, port));
        if is_reached && (bounds.rules().allows_write(&write.method, &write.url) || bounds.ledger.has_approved(&write))
        {
            tell(&paused, WriteStage::Judged);
            return self.send(&paused).await;
        }
        // Nobody asked for a page's report of its own faults, so nobody is asked about it.
        if !is_reached || paused.resource_type == ResourceType::CSPViolationReport {
            tell(&paused, WriteStage::Judged);
            return self.stop(&paused);
        }
        let answer = match bounds.rules().writes {
            Some(Writes::Ask) => bounds.ledger.hold(&write, payload::take(&mut paused.request)),
            _ => Err("this session may not write"),
        };
        match answer {
            Ok((id, answer)) => {
                tell(&paused, WriteStage::Held);
                let (outcome, answer) = self.await_answer(&paused, &tabs, answer).await;
                tell(&paused, if outcome == Outcome::Approved { WriteStage::Approved } else { WriteStage::Judged });
                bounds.ledger.end(&id, outcome);
                answer?.outcome.send(outcome).ok()
            }
            Err(why) => {
                refuse(&bounds, &write, why, tab.as_deref(), &paused);
                tell(&paused, WriteStage::Judged);
                self.stop(&paused)
            }
        }
    }

    /// Sends or stops the request, as the person says.
    async fn await_answer(
        &self,
        paused: &RequestPaused,
        tabs: &[Arc<Tab>],
        answer: oneshot::Receiver<Answer>,
    ) -> (Outcome, Option<Answer>) {
        let (outcome, answer) = tokio::select! {
            answer = timeout(TIME_TO_ANSWER, answer) => match answer {
                Ok(Ok(answer)) if answer.approves => (Outcome::Approved, Some(answer)),
                Ok(Ok(answer)) => (Outcome::Denied, Some(answer)),
                Ok(Err(_)) => (Outcome::Withdrawn, None),
                Err(_) => (Outcome::Expired, None),
            },
            () = self.given_up(paused) => (Outcome::Withdrawn, None),
            Some(()) = form_given_up(tabs, &paused.request.url) => (Outcome::Withdrawn, None),
        };
        if outcome != Outcome::Approved {
            self.stop(paused);
            return (outcome, answer);
        }
        (self.send(paused).await.map_or(Outcome::Withdrawn, |()| outcome), answer)
    }

    async fn given_up(&self, paused: &RequestPaused) {
        loop {
            sleep(CHECK_INTERVAL).await;
            let probe = self.session.send(fetch::GetResponseBody { request_id: paused.request_id.clone() }).await;
            if probe.is_err_and(|failure| cdp::says_request_is_gone(&failure)) {
                return;
            }
        }
    }

    /// `None` if the page has given it up.
    async fn send(&self, paused: &RequestPaused) -> Option<()> {
        let request = fetch::ContinueRequest { request_id: paused.request_id.clone(), ..Default::default() };
        self.session.send(request).await.ok().map(drop)
    }

    fn stop(&self, paused: &RequestPaused) -> Option<()> {
        // Any other reason would replace a page with an error page.
        let is_document = paused.resource_type == ResourceType::Document;
        let error_reason = if is_document { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
        self.session.post(fetch::FailRequest { request_id: paused.request_id.clone(), error_reason });
        None
    }
}

/// A service worker goes on with a form that its page has left. `None` if the write is no form.
async fn form_given_up(tabs: &[Arc<Tab>], url: &str) -> Option<()> {
    let is_waiting = |state: &State| state.traffic.holds_form_to(url) && state.fatal_failure().is_none();
    let tab = tabs.iter().find(|tab| tab.read(is_waiting))?;
    tab.until(|state| (!is_waiting(state)).then_some(Some(()))).await
}

/// A form that is not sent fails the action. Other writes are often a page's own chatter, and are only told.
fn refuse(bounds: &SessionBounds, write: &Write, why: &str, tab: Option<&Tab>, paused: &RequestPaused) {
    let words = format!("{write} was not sent: {why}");
    tab.inspect(|tab| tab.note_refusal(paused, Failure::new(FailureKind::WriteRefused, &words)));
    bounds.ledger.tell(words);
}

impl Drop for WriteGate {
    fn drop(&mut self) {
        let detach = target::DetachFromTarget { session_id: self.session.id().cloned(), target_id: None };
        self.session.connection().browser_session().post(detach);
    }
}
