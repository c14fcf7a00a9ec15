//! Pauses some of a tab's requests, and runs each paused request through an ordered list of rules.
//!
//! To add a check, implement `Rule` and put it in `RULES`.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::mocks::MockRule;
use super::password_prompt::PasswordPromptRule;
use super::policy::PolicyRule;
use super::resending::ResendRule;
use super::site_secrets::SiteSecretsRule;
use crate::cdp::Session;
use crate::cdp::protocol::Event;
use crate::cdp::protocol::fetch::{self, HeaderEntry, RequestPattern, RequestPaused};
use crate::cdp::protocol::network::{ErrorReason, ResourceType, SetCacheDisabled};
use crate::page::Tab;
use crate::page::tab::state::{State, Target, TargetKind};
use crate::runtime::task::spawn;

/// The first refusal ends the run, so the order matters:
///
/// - `ResendRule` comes before any rule that waits. It must see the tab as it is when the request is paused, before
///   later events change it.
/// - `MockRule` comes after `PolicyRule`, so that no route gives a document on a denied host.
/// - `SiteSecretsRule` comes last, so that only a request which will be sent gets a secret, and no other rule sees one.
const RULES: &[&dyn Rule] = &[&ResendRule, &PolicyRule, &MockRule, &PasswordPromptRule, &SiteSecretsRule];

/// One check on a tab's requests.
pub(super) trait Rule: Sync {
    /// Adds the requests that this rule needs paused. A rule that is not in use must add none.
    /// The tab's state is locked meanwhile. Call `Tab::refresh_interception` when the answer changes.
    fn add_needs(&self, tab: &Tab, state: &State, needs: &mut Needs);

    /// Gets every paused request, including those that only another rule asked for.
    fn judge(&self, tab: &Arc<Tab>, session: &Session, request: &RequestPaused) -> Verdict;
}

pub(super) enum Verdict {
    /// Go on to the next rule. After the last one, the request is sent.
    Pass,
    /// Go on, and replace all of the request's headers with these.
    PassWithHeaders(Vec<HeaderEntry>),
    /// Stop the request. The rule has already recorded why.
    Refuse,
    /// The rule has answered in the server's place.
    Answered,
    /// The rule has to wait for its verdict. The remaining rules then run in a task, so other requests are not held up.
    Pending(BoxFuture<'static, Verdict>),
}

/// Which requests the rules need paused. If there are none, interception is off.
#[derive(Default)]
pub(super) struct Needs {
    pub all_requests: bool,
    pub kinds: Vec<ResourceType>,
    pub url_patterns: Vec<String>,
    /// Whether we answer the HTTP auth challenges of paused requests. This alone pauses nothing.
    pub auth_challenges: bool,
    /// `None` leaves the cache alone.
    pub bypasses_cache: Option<bool>,
}

impl Needs {
    pub fn add_kind(&mut self, kind: ResourceType) {
        if !self.kinds.contains(&kind) {
            self.kinds.push(kind);
        }
    }

    fn into_command(self) -> Option<fetch::Enable> {
        let kinds = if self.all_requests { vec![None] } else { self.kinds.into_iter().map(Some).collect() };
        let by_kind = kinds.into_iter().map(|resource_type| RequestPattern { resource_type, ..Default::default() });
        let by_url = |url| RequestPattern { url_pattern: Some(url), ..Default::default() };
        let patterns: Vec<_> = by_kind.chain(self.url_patterns.into_iter().map(by_url)).collect();
        let handle_auth_requests = Some(self.auth_challenges);
        (!patterns.is_empty()).then_some(fetch::Enable { patterns: Some(patterns), handle_auth_requests })
    }
}

impl Tab {
    /// Asks the rules again which requests to pause, for the page and all its frames.
    pub(in crate::page) fn refresh_interception(&self) {
        self.update(|state| {
            for target in state.targets.values().cloned().collect::<Vec<_>>() {
                if !self.start_intercepting(state, &target) && target.kind != TargetKind::Worker {
                    target.session.post(fetch::Disable {});
                }
            }
        });
    }

    /// Returns whether there is anything to intercept.
    pub(in crate::page) fn start_intercepting(&self, state: &mut State, target: &Target) -> bool {
        state.intercepts_for_policy = !self.environment.policy_checker.is_open();
        if target.kind == TargetKind::Worker {
            return false;
        }
        let mut needs = Needs::default();
        RULES.iter().for_each(|rule| rule.add_needs(self, state, &mut needs));
        needs.bypasses_cache.inspect(|&cache_disabled| target.session.post(SetCacheDisabled { cache_disabled }));
        let Some(enable) = needs.into_command() else { return false };
        target.session.post(enable);
        true
    }

    /// Answers a paused request or an auth challenge. Ignores other events.
    pub(in crate::page) fn intercept(self: &Arc<Self>, session: &Session, event: &Event) {
        match event {
            Event::FetchRequestPaused(request) => self.apply_rules(RULES, session, request, Verdict::Pass, None),
            Event::FetchAuthRequired(challenge) => self.take_challenge(session, challenge),
            _ => {}
        }
    }

    /// Acts on `verdict`, then on that of each of `rules`. Unless a rule waits, the request is answered before this
    /// returns, and so before the next event is handled.
    fn apply_rules(
        self: &Arc<Self>,
        mut rules: &'static [&'static dyn Rule],
        session: &Session,
        request: &RequestPaused,
        mut verdict: Verdict,
        mut headers: Option<Vec<HeaderEntry>>,
    ) {
        loop {
            match verdict {
                Verdict::Pass => {}
                Verdict::PassWithHeaders(changed) => headers = Some(changed),
                Verdict::Answered => return,
                Verdict::Refuse => {
                    // With any other reason, the browser would replace the page with an error page.
                    let error_reason = ErrorReason::Aborted;
                    return session.post(fetch::FailRequest { request_id: request.request_id.clone(), error_reason });
                }
                Verdict::Pending(verdict) => {
                    let (tab, session, request) = (Arc::clone(self), session.clone(), request.clone());
                    spawn(async move {
                        let verdict = verdict.await;
                        tab.apply_rules(rules, &session, &request, verdict, headers);
                    });
                    return;
                }
            }
            let Some((rule, later)) = rules.split_first() else { break };
            (verdict, rules) = (rule.judge(self, session, request), later);
        }
        session.post(fetch::ContinueRequest { request_id: request.request_id.clone(), headers, ..Default::default() });
    }
}
