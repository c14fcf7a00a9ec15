//! Requests that wait for our word: documents, for the policy, and those whose password prompt we answer.

use std::sync::Arc;

use url::Url;

use super::state::{Denials, State, Target, TargetKind};
use super::{Happening, Tab};
use crate::cdp::Session;
use crate::cdp::protocol::network::{ErrorReason, ResourceType};
use crate::cdp::protocol::{Event, fetch, page};
use crate::error::{Error, Result};
use crate::sync::Locked;
use crate::task::spawn;

impl Tab {
    /// Whether the policy lets the tab be read and driven where it is.
    pub async fn check_url(&self) -> Result<()> {
        let (url, shows_error_page) = self.read(|state| {
            let main = state.frames.main();
            (main.url.clone(), main.shows_error_page)
        });
        match self.check_shown(&url).await {
            // All that an error page can tell is that the host was not found.
            Err(Error::NavigationUnchecked(_)) if shows_error_page => Ok(()),
            verdict => verdict,
        }
    }

    /// As the gate's check, for a document that is already there: pages make blank and `blob:` ones themselves.
    pub async fn check_shown(&self, url: &str) -> Result<()> {
        if url.split(['#', '?']).next() == Some("about:blank") {
            return Ok(());
        }
        self.environment.gate.check(url.strip_prefix("blob:").unwrap_or(url)).await
    }

    /// Why the policy refuses a document that a page asked for. One that cannot be resolved fails by itself.
    pub(super) async fn refusal_of(&self, url: &str) -> Option<Error> {
        self.environment.gate.check(url).await.err().filter(|error| matches!(error, Error::NavigationBlocked(_)))
    }

    /// Catches up with a policy that has changed.
    pub fn follow_policy(&self) {
        if self.read(|state| state.intercepts_documents) == self.environment.gate.is_open() {
            self.refresh_interception();
        }
    }

    pub fn refresh_interception(&self) {
        self.update(|state| {
            for target in state.targets.values().cloned().collect::<Vec<_>>() {
                if !self.start_intercepting(state, &target) && target.kind != TargetKind::Worker {
                    target.session.post(fetch::Disable {});
                }
            }
        });
    }

    /// Returns whether there is anything to intercept.
    pub(super) fn start_intercepting(&self, state: &mut State, target: &Target) -> bool {
        state.intercepts_documents = !self.environment.gate.is_open();
        let has_credentials = self.environment.emulation.locked().credentials.is_some();
        let sees_all = has_credentials || state.has_met_challenge;
        let wanted = target.kind != TargetKind::Worker && (state.intercepts_documents || sees_all);
        if wanted {
            // The prompt for a password takes the tab's input, and without a window nobody can close it.
            let is_headless = self.environment.is_headless;
            let kinds = match (sees_all, is_headless) {
                (true, _) => &[None][..],
                (false, true) => &[Some(ResourceType::Document), Some(ResourceType::XHR)],
                (false, false) => &[Some(ResourceType::Document)],
            };
            let patterns =
                kinds.iter().map(|&resource_type| fetch::RequestPattern { resource_type, ..Default::default() });
            let handle_auth_requests = Some(sees_all || is_headless);
            target.session.post(fetch::Enable { patterns: Some(patterns.collect()), handle_auth_requests });
        }
        wanted
    }

    /// For input that the page did not hear. A request that we do not intercept may have met a challenge, of whose prompt
    /// the browser tells nothing. Intercepting them all slows a page's load by a fifth, so that starts only now.
    pub async fn close_password_prompt(&self) -> Option<Error> {
        let is_possible =
            |state: &State| !state.has_met_challenge && state.traffic.in_flight().any(|it| !it.is_answered);
        if !self.environment.is_headless || !self.read(is_possible) {
            return None;
        }
        self.update(|state| state.has_met_challenge = true);
        self.refresh_interception();
        self.session.send(page::StopLoading {}).await.ok()?;
        Some(Error::ActFailed(
            "the page heard none of the input, most likely as the browser was asking for a password for one of the page's \
             requests (an HTTP 401 challenge); its unanswered requests were stopped, which closes that prompt, so try again"
                .into(),
        ))
    }

    pub(super) fn intercept(self: &Arc<Self>, session: &Session, event: &Event) {
        match event {
            Event::FetchRequestPaused(paused) => {
                // In someone else's tab, only what our operations start is held to the policy.
                let is_guarded = self.read(|state| state.ours || !state.watches.is_empty());
                if is_guarded && paused.resource_type == ResourceType::Document {
                    spawn(Arc::clone(self).judge_document(session.clone(), paused.clone()));
                } else {
                    session
                        .post(fetch::ContinueRequest { request_id: paused.request_id.clone(), ..Default::default() });
                }
            }
            Event::FetchAuthRequired(challenge) => session.post(fetch::ContinueWithAuth {
                request_id: challenge.request_id.clone(),
                auth_challenge_response: self.answer(challenge),
            }),
            _ => {}
        }
    }

    async fn judge_document(self: Arc<Self>, session: Session, paused: fetch::RequestPaused) {
        let request_id = paused.request_id;
        let Some(error) = self.refusal_of(&paused.request.url).await else {
            return session.post(fetch::ContinueRequest { request_id, ..Default::default() });
        };
        self.update(|state| {
            state.logs.explain_failure(paused.network_id.as_ref(), format!("blocked by policy: {error}"));
            let in_main_frame = paused.frame_id == state.frames.main().id;
            if in_main_frame {
                state.denials = Denials { count: state.denials.count + 1, latest: Some(error.clone()) };
            }
            state.watches.record(Happening::Denied { error, in_main_frame });
        });
        // Any other reason would replace the page with an error page.
        session.post(fetch::FailRequest { request_id, error_reason: ErrorReason::Aborted });
    }

    /// Lets a site that the caller has named have the credentials, if any are set.
    pub fn entrust(&self, url: &str) {
        if let Some(credentials) = &mut self.environment.emulation.locked().credentials {
            credentials.entrust_to(url);
        }
    }

    /// Credentials go only to a site that was entrusted with them, while the tab shows it or is going to it, and only
    /// once a request.
    fn answer(&self, challenge: &fetch::AuthRequired) -> fetch::AuthChallengeResponse {
        use fetch::AuthChallengeResponseResponse::{CancelAuth, ProvideCredentials};
        let origin_of = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        let is_due = self.update(|state| {
            let main = state.frames.main();
            let is_navigation = challenge.resource_type == ResourceType::Document && challenge.frame_id == main.id;
            (is_navigation || origin_of(&challenge.request.url) == origin_of(&main.url))
                && challenge.auth_challenge.source != Some(fetch::AuthChallengeSource::Proxy)
                && state.traffic.is_first_challenge(&challenge.request_id)
        });
        let credentials = self.environment.emulation.locked().credentials.clone();
        match credentials.filter(|credentials| is_due && credentials.are_for(&challenge.request.url)) {
            Some(credentials) => fetch::AuthChallengeResponse {
                response: ProvideCredentials,
                username: Some(credentials.username),
                password: Some(credentials.password),
            },
            None => fetch::AuthChallengeResponse { response: CancelAuth, ..Default::default() },
        }
    }
}
