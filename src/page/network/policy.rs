//! Checks a tab's documents against the policy: those that it shows, and those that it asks for.

use std::path::PathBuf;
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
        self.check_document(url.strip_prefix("blob:").unwrap_or(url)).await
    }

    async fn check_document(&self, url: &str) -> Result<()> {
        if url.starts_with("file:") { self.check_file(url) } else { self.environment.policy_checker.check(url).await }
    }

    /// Fails unless the file is in one of the tab's folders, and the tab's requests for files are guarded.
    pub fn check_file(&self, url: &str) -> Result<()> {
        self.environment.policy_checker.check_file(url, &self.brought_folders())?;
        self.read(|state| state.file_folders.as_ref().map(drop)).ok_or_else(|| {
            Failure::new(FailureKind::NavigationBlocked, "navigation blocked: tabhand opened no file in this tab")
                .advice("open that address yourself")
        })
    }

    /// The folders that a caller brought to this tab. Only a caller who has them too may use it.
    pub fn brought_folders(&self) -> Vec<PathBuf> {
        self.read(|state| state.file_folders.clone()).unwrap_or_default()
    }

    pub fn inherit_folders(&self, opener: &Tab) {
        let folders = opener.read(|state| state.file_folders.clone());
        self.update(|state| state.file_folders = folders);
    }

    /// Whether a recording of this session may hold the files that the tab loads.
    pub fn shows_files_to(&self, session: Option<&str>) -> bool {
        self.brought_folders().is_empty() || session.is_some_and(|name| self.sessions().iter().any(|own| own == name))
    }

    /// Why the policy denies a document that a page asked for. A host that does not resolve is not denied, because its
    /// request fails anyway.
    pub(in crate::page) async fn policy_denial(&self, url: &str) -> Option<Failure> {
        let failure = self.check_document(url).await.err();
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
