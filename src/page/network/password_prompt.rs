//! Keeps the browser's HTTP password prompt from blocking a headless tab.
//!
//! The prompt takes all of the tab's input, no event reports it, and without a window nobody can close it. It does not
//! open for a paused request, because we answer that request's challenge ourselves.

use std::sync::Arc;

use super::interception::{Needs, Rule, Verdict};
use crate::api::Failure;
use crate::cdp::Session;
use crate::cdp::protocol::fetch::RequestPaused;
use crate::cdp::protocol::network::ResourceType;
use crate::cdp::protocol::page;
use crate::page::{State, Tab};

/// Pauses requests only so that their auth challenges come to us.
pub(super) struct PasswordPromptRule;

impl Rule for PasswordPromptRule {
    fn add_needs(&self, tab: &Tab, state: &State, needs: &mut Needs) {
        // The live view does not show the browser's prompt, even where there is a window. It has one of its own.
        if state.holds > 0 {
            (needs.all_requests, needs.auth_challenges) = (true, true);
        }
        if !tab.environment.is_headless {
            return;
        }
        needs.auth_challenges = true;
        // Pausing every request slows a page's load by a fifth, so that starts only after a prompt has got in the way.
        needs.all_requests |= state.had_password_prompt;
        // XHRs are covered where the policy has turned interception on anyway.
        if state.intercepts_for_policy {
            needs.add_kind(ResourceType::XHR);
        }
    }

    fn judge(&self, _: &Arc<Tab>, _: &Session, _: &RequestPaused) -> Verdict {
        Verdict::Pass
    }
}

impl Tab {
    /// Call it when the page got none of some input. If a password prompt may be the cause, this closes the prompt and
    /// returns the failure to report.
    pub async fn close_password_prompt(&self) -> Option<Failure> {
        let is_possible =
            |state: &State| !state.had_password_prompt && state.traffic.in_flight().any(|it| !it.is_answered);
        if !self.environment.is_headless || !self.read(is_possible) {
            return None;
        }
        self.update(|state| state.had_password_prompt = true);
        self.refresh_interception();
        self.session.send(page::StopLoading {}).await.ok()?;
        let cause = "the page heard none of the input, most likely as the browser was asking for a password for one of \
                     the page's requests (an HTTP 401 challenge)";
        let advice = "its unanswered requests were stopped, which closes that prompt, so try again";
        Some(Failure::act_failed(cause).advice(advice))
    }
}
