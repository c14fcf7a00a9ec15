//! Checks a tab's documents against the policy: those that it shows, and those that it asks for.

use std::sync::Arc;

use super::interception::{Needs, Rule, Verdict};
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::Session;
use crate::cdp::protocol::fetch::RequestPaused;
use crate::cdp::protocol::network::ResourceType;
use crate::page::tab::state::Denials;
use crate::page::{State, Tab, TabEvent};

/// Refuses a document whose URL the policy denies.
pub(super) struct PolicyRule;

impl Rule for PolicyRule {
    fn add_needs(&self, _: &Tab, state: &State, needs: &mut Needs) {
        if state.intercepts_for_policy {
            needs.add_kind(ResourceType::Document);
        }
    }

    fn judge(&self, tab: &Arc<Tab>, _: &Session, request: &RequestPaused) -> Verdict {
        if request.resource_type != ResourceType::Document || !tab.read(State::may_refuse_requests) {
            return Verdict::Pass;
        }
        let (tab, request) = (Arc::clone(tab), request.clone());
        // The check may have to look the host up.
        Verdict::Pending(Box::pin(async move {
            let Some(denial) = tab.policy_denial(&request.request.url).await else { return Verdict::Pass };
            tab.note_refusal(&request, denial);
            Verdict::Refuse
        }))
    }
}

impl Tab {
    /// Fails if the policy denies the tab's current URL.
    pub async fn check_url(&self) -> Result<()> {
        let (url, shows_error_page) = self.read(|state| {
            let main = state.frames.main();
            (main.url.clone(), main.shows_error_page)
        });
        match self.check_shown(&url).await {
            // The error page of a host that does not resolve has nothing to hide.
            Err(Failure { kind: FailureKind::NavigationUnchecked, .. }) if shows_error_page => Ok(()),
            verdict => verdict,
        }
    }

    /// Checks the URL of a document that is already loaded. Pages make blank and `blob:` documents themselves, so a
    /// blank one passes and a `blob:` one is checked by its origin.
    pub async fn check_shown(&self, url: &str) -> Result<()> {
        if url.split(['#', '?']).next() == Some("about:blank") {
            return Ok(());
        }
        self.environment.policy_checker.check(url.strip_prefix("blob:").unwrap_or(url)).await
    }

    /// Why the policy denies a document that a page asked for. A host that does not resolve is not denied, because its
    /// request fails anyway.
    pub(in crate::page) async fn policy_denial(&self, url: &str) -> Option<Failure> {
        let failure = self.environment.policy_checker.check(url).await.err();
        failure.filter(|failure| failure.kind == FailureKind::NavigationBlocked)
    }

    /// Turns interception on or off if the policy has changed.
    pub fn follow_policy(&self) {
        if self.read(|state| state.intercepts_for_policy) == self.environment.policy_checker.is_open() {
            self.refresh_interception();
        }
    }

    /// Records a request that the policy stopped, for the request log and for any running operation.
    pub fn note_refusal(&self, paused: &RequestPaused, error: Failure) {
        self.update(|state| {
            state.logs.explain_failure(paused.network_id.as_ref(), format!("blocked by policy: {error}"));
            if paused.resource_type != ResourceType::Document {
                return;
            }
            let in_main_frame = paused.frame_id == state.frames.main().id;
            if in_main_frame {
                state.denials = Denials {
                    count: state.denials.count + 1,
                    latest: Some(error.clone()),
                    url: paused.request.url.clone(),
                };
            }
            state.watches.record(TabEvent::Denied { error, in_main_frame });
        });
    }
}
