//! Requests that wait for our word: documents, for the policy and for forms, and those that get headers or a password.

use std::sync::Arc;

use futures_util::future::join_all;

use super::resending::how_to_resend;
use crate::api::{Explanation, Failure, FailureKind, Result};
use crate::cdp::protocol::network::{ErrorReason, ResourceType};
use crate::cdp::protocol::{Event, fetch, page};
use crate::cdp::{self, Session};
use crate::page::tab::state::{State, Target, TargetKind};
use crate::page::{Tab, TabEvent};
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

impl Tab {
    /// Whether the policy lets the tab be read and driven where it is.
    pub async fn check_url(&self) -> Result<()> {
        let (url, shows_error_page) = self.read(|state| {
            let main = state.frames.main();
            (main.url.clone(), main.shows_error_page)
        });
        match self.check_shown(&url).await {
            // All that an error page can tell is that the host was not found.
            Err(Failure { kind: FailureKind::NavigationUnchecked, .. }) if shows_error_page => Ok(()),
            verdict => verdict,
        }
    }

    /// As the gate's check, for a document that is already there: pages make blank and `blob:` ones themselves.
    pub async fn check_shown(&self, url: &str) -> Result<()> {
        if url.split(['#', '?']).next() == Some("about:blank") {
            return Ok(());
        }
        self.environment.policy_checker.check(url.strip_prefix("blob:").unwrap_or(url)).await
    }

    /// Why the policy refuses a document that a page asked for. One that cannot be resolved fails by itself.
    pub async fn refusal_of(&self, url: &str) -> Option<Failure> {
        self.environment
            .policy_checker
            .check(url)
            .await
            .err()
            .filter(|error| matches!(error, Failure { kind: FailureKind::NavigationBlocked, .. }))
    }

    /// Catches up with a policy that has changed.
    pub fn follow_policy(&self) {
        if self.read(|state| state.intercepts_documents) == self.environment.policy_checker.is_open() {
            self.refresh_interception();
        }
    }

    /// Catches up with headers, credentials or an offline switch that have changed.
    pub fn follow_settings(&self) {
        self.refresh_interception();
        self.refresh_service_workers();
    }

    /// Waits until the page, and the service workers that it has announced by then, have heard of the settings.
    pub async fn has_taken_settings(&self) -> Result<()> {
        self.session.send(cdp::ping()).await?;
        let asked: Vec<_> =
            self.read(|state| state.service_workers.sessions().map(|it| it.send(cdp::ping())).collect());
        join_all(asked).await;
        Ok(())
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
    pub fn start_intercepting(&self, state: &mut State, target: &Target) -> bool {
        state.intercepts_documents = !self.environment.policy_checker.is_open();
        let secrets = &self.environment.emulation.locked().secrets;
        let sees_all = secrets.credentials.sites().next().is_some() || state.has_met_challenge;
        // The prompt for a password takes the tab's input, and without a window nobody can close it.
        let is_headless = self.environment.is_headless;
        let kinds = match (sees_all, state.intercepts_documents) {
            (true, _) => &[None][..],
            (false, true) if is_headless => &[Some(ResourceType::Document), Some(ResourceType::XHR)],
            (false, by_policy) if by_policy || state.resending.is_guarded => &[Some(ResourceType::Document)],
            (false, _) => &[],
        };
        let by_kind = kinds.iter().map(|&resource_type| fetch::RequestPattern { resource_type, ..Default::default() });
        let by_url = |url| fetch::RequestPattern { url_pattern: Some(url), ..Default::default() };
        let patterns: Vec<_> = by_kind.chain(secrets.url_patterns().into_iter().map(by_url)).collect();
        let wanted = target.kind != TargetKind::Worker && !patterns.is_empty();
        if wanted {
            let handle_auth_requests = Some(sees_all || is_headless);
            target.session.post(fetch::Enable { patterns: Some(patterns), handle_auth_requests });
        }
        wanted
    }

    /// For input that the page did not hear. A request that we do not intercept may have met a challenge, of whose prompt
    /// the browser tells nothing. Intercepting them all slows a page's load by a fifth, so that starts only now.
    pub async fn close_password_prompt(&self) -> Option<Failure> {
        let is_possible =
            |state: &State| !state.has_met_challenge && state.traffic.in_flight().any(|it| !it.is_answered);
        if !self.environment.is_headless || !self.read(is_possible) {
            return None;
        }
        self.update(|state| state.has_met_challenge = true);
        self.refresh_interception();
        self.session.send(page::StopLoading {}).await.ok()?;
        Some(Failure::act_failed(
            "the page heard none of the input, most likely as the browser was asking for a password for one of the page's \
             requests (an HTTP 401 challenge); its unanswered requests were stopped, which closes that prompt, so try again",
        ))
    }

    pub fn intercept(self: &Arc<Self>, session: &Session, event: &Event) {
        match event {
            Event::FetchRequestPaused(paused) => {
                // In someone else's tab, only what our operations start is held to the policy.
                let is_guarded = self.read(|state| state.ours || !state.watches.is_empty());
                if !is_guarded || paused.resource_type != ResourceType::Document {
                    self.let_through(session, paused);
                } else if !self.stop_resending(session, paused) {
                    spawn(Arc::clone(self).judge_document(session.clone(), paused.clone()));
                }
            }
            Event::FetchAuthRequired(challenge) => session.post(fetch::ContinueWithAuth {
                request_id: challenge.request_id.clone(),
                auth_challenge_response: self.answer(session, challenge),
            }),
            _ => {}
        }
    }

    fn let_through(&self, session: &Session, paused: &fetch::RequestPaused) {
        let (request_id, headers) = (paused.request_id.clone(), self.headers_for(session, paused));
        session.post(fetch::ContinueRequest { request_id, headers, ..Default::default() });
    }

    /// Stops a reload that would send a form again, whoever began it. Returns whether it did.
    fn stop_resending(&self, session: &Session, paused: &fetch::RequestPaused) -> bool {
        let is_stopped = self.update(|state| {
            let in_main_frame = paused.frame_id == state.frames.main().id;
            // At a window, the browser asks the person who reloads.
            let is_ours = self.environment.is_headless || state.holds > 0 || !state.watches.is_empty();
            if !is_ours || !state.resending.forbids(paused) {
                return false;
            }
            state.logs.explain_failure(paused.network_id.as_ref(), "stopped: it would send a form again".into());
            if in_main_frame {
                state.watches.record(TabEvent::ResendStopped);
                state.withhold(
                    Explanation::new("a reload was stopped, as it would send the page's form again")
                        .with_remedy(how_to_resend()),
                );
            } else {
                state.withhold(Explanation::new(
                    "a frame's reload was stopped, as it would send the frame's form again",
                ));
            }
            true
        });
        if is_stopped {
            session
                .post(fetch::FailRequest { request_id: paused.request_id.clone(), error_reason: ErrorReason::Aborted });
        }
        is_stopped
    }

    async fn judge_document(self: Arc<Self>, session: Session, paused: fetch::RequestPaused) {
        let Some(error) = self.refusal_of(&paused.request.url).await else {
            return self.let_through(&session, &paused);
        };
        self.note_refusal(&paused, error);
        // Any other reason would replace the page with an error page.
        session.post(fetch::FailRequest { request_id: paused.request_id, error_reason: ErrorReason::Aborted });
    }
}
