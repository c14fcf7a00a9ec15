//! Decides whether a paused request to a private host may continue.

use std::sync::Arc;
use std::time::Duration;

use url::Url;

use super::navigations::Navigation;
use super::sources::Source;
use super::{PrivateHostGuard, State, may_be_public};
use crate::api::{Failure, FailureKind};
use crate::cdp::protocol::fetch::{self, RequestPaused};
use crate::cdp::protocol::network::{ErrorReason, ResourceType};
use crate::page::Tab;
use crate::policy::Host;
use crate::runtime::sync::Locked;

/// How long to wait for a page to report a request. It does so only when its script yields.
pub const TIME_TO_REPORT: Duration = Duration::from_secs(10);
/// How much earlier a navigation's request can arrive than the event that says which page started it.
const INTENT_DELAY: Duration = Duration::from_millis(50);

/// The error is the source that is not trusted.
type Verdict = Result<(), Source>;

impl PrivateHostGuard {
    pub(super) async fn judge(self: Arc<Self>, paused: RequestPaused) {
        let request_id = paused.request_id.clone();
        let tab = self.tabs().into_iter().find(|tab| tab.frame(&paused.frame_id).is_some());
        if paused.response_status_code.is_some() {
            self.note_redirect(&paused, tab.as_deref());
            return self.post(fetch::ContinueRequest { request_id, ..Default::default() });
        }
        let is_document = paused.resource_type == ResourceType::Document;
        let Err(source) = self.verdict(&paused, tab.as_deref()).await else {
            let is_download = is_document && paused.network_id.is_none();
            let intercept_response = is_download.then_some(true);
            return self.post(fetch::ContinueRequest { request_id, intercept_response, ..Default::default() });
        };
        if let Some(tab) = tab {
            let error = refusal(&source, is_document);
            let opener = self.tabs().into_iter().find(|other| Some(&other.target_id) == tab.opener.as_ref());
            opener.filter(|_| is_document).inspect(|opener| opener.note_refusal(&paused, error.clone()));
            tab.note_refusal(&paused, error);
        }
        // Any other reason would replace a page with an error page.
        let error_reason = if is_document { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
        self.post(fetch::FailRequest { request_id, error_reason });
    }

    /// Records which page is behind a redirected download. After a redirect to another site, Chromium continues it as a
    /// navigation, which would otherwise look as if our caller had started it.
    fn note_redirect(&self, download: &RequestPaused, tab: Option<&Tab>) -> Option<()> {
        let session = tab?.frame(&download.frame_id)?.session;
        let headers = download.response_headers.as_ref()?;
        let location = headers.iter().find(|header| header.name.eq_ignore_ascii_case("location"))?;
        let url = Url::parse(&download.request.url).ok()?.join(&location.value).ok()?;
        let state = &mut *self.state.locked();
        state.navigations.note_intent(
            Some(download.frame_id.clone()),
            url.as_str(),
            state.sources.of_session(&session),
        );
        Some(())
    }

    async fn verdict(&self, paused: &RequestPaused, tab: Option<&Tab>) -> Verdict {
        let listed = |(host, _): &(Host, u16)| self.state.locked().listed.contains(host);
        let Some(site) = Host::and_port_of_str(&paused.request.url).filter(listed) else { return Ok(()) };
        if !self.policy_checker.is_private(&site.0).await {
            let mut state = self.state.locked();
            state.public.insert(site.0);
            self.update_patterns(&state);
            return Ok(());
        }
        let worker = self.state.locked().sources.of_worker(&paused.frame_id);
        let navigation = match (&worker, &paused.network_id) {
            // A service worker also fetches for navigations to its site, which any page can start.
            (Some(_), _) => self.state.locked().navigations.heading_for(&paused.request.url),
            (None, Some(id)) => self.state.locked().navigations.with_id(id),
            (None, None) => None,
        };
        match navigation {
            Some(navigation) => self.judge_navigation(paused, &site, navigation).await,
            None => self.judge_resource(paused, worker, tab).await,
        }?;
        self.state.locked().opened.insert(site.0);
        Ok(())
    }

    /// Whether `Origin` or `Referer` names a trusted site. A page can omit these headers, but cannot forge them.
    async fn has_trusted_header(&self, paused: &RequestPaused) -> bool {
        let source = header_source(paused, "Origin").or_else(|| header_source(paused, "Referer"));
        self.trusts(&source.unwrap_or(Source::Unknown)).await
    }

    async fn judge_resource(&self, paused: &RequestPaused, worker: Option<Source>, tab: Option<&Tab>) -> Verdict {
        if self.has_trusted_header(paused).await {
            return Ok(());
        }
        // A public `Referer` is no reason to refuse: it may be a style sheet that a private page uses.
        let mut source = header_source(paused, "Origin").or(worker);
        if let (None, Some(id)) = (&source, &paused.network_id) {
            source = self.wait_for(TIME_TO_REPORT, |state| state.sources.of_request(id)).await;
        }
        if let Some(source) = source {
            return self.require_trust(&[source]).await;
        }
        let session = tab.and_then(|tab| tab.frame(&paused.frame_id)).ok_or(Source::Unknown)?.session;
        let (now, before) = {
            let sources = &self.state.locked().sources;
            (sources.of_session(&session), sources.before(&session))
        };
        // A download comes from the frame's current page. Any other unreported request may come from the previous page.
        match paused.resource_type {
            ResourceType::Document => self.require_trust(&[now]).await,
            _ => self.require_trust(&[now, before]).await,
        }
    }

    async fn judge_navigation(&self, paused: &RequestPaused, site: &(Host, u16), navigation: Navigation) -> Verdict {
        if self.has_trusted_header(paused).await || navigation.is_repeat && navigation.hops.len() == 1 {
            return Ok(());
        }
        let is_top_level_get = navigation.is_top && paused.request.method == "GET";
        let trail = self.state.locked().navigations.trail(&navigation.tab);
        // Allow what follows a click or a key: a link to a private host, or a sign-in that ends at one.
        if is_top_level_get && navigation.has_gesture {
            return Ok(());
        }
        let Some(initiators) = self.initiators_of(&navigation, is_top_level_get).await else {
            // No page started this, so our caller did. After a redirect, the site that the caller asked for must be
            // trusted.
            let requested =
                navigation.hops.first().filter(|_| navigation.hops.len() > 1).and_then(|url| Source::at(url));
            return match is_top_level_get || navigation.is_repeat {
                true => self.require_trust(requested.as_slice()).await,
                false => Err(header_source(paused, "Origin").unwrap_or(Source::Unknown)),
            };
        };
        let Err(refused) = self.require_trust(&initiators).await else { return Ok(()) };
        let shown = self.tabs().into_iter().find(|tab| tab.target_id == navigation.tab).map(|tab| tab.url());
        // If the tab still shows a trusted page, this is no return from a sign-in: a frame or a popup started it.
        let shows_trusted_page = self.trusts(&shown.as_deref().and_then(Source::at).unwrap_or(Source::Unknown)).await;
        let mut is_return = navigation.is_top && trail.awaiting.contains(site);
        for host in trail.hosts.into_iter().filter(|_| is_top_level_get) {
            is_return = is_return || self.policy_checker.is_private(&host).await;
        }
        if is_return && !shows_trusted_page { Ok(()) } else { Err(refused) }
    }

    /// The pages that started a navigation, if any did.
    async fn initiators_of(&self, navigation: &Navigation, is_top_level_get: bool) -> Option<Vec<Source>> {
        let may_have_public_initiator = self.state.locked().sources.in_tab(&navigation.tab).any(may_be_public);
        let limit = match is_top_level_get || navigation.is_repeat {
            true if may_have_public_initiator => INTENT_DELAY,
            true => Duration::ZERO,
            false => TIME_TO_REPORT,
        };
        let look = |state: &mut State| {
            Some(state.navigations.with_id(&navigation.id)?.initiators).filter(|found| !found.is_empty())
        };
        self.wait_for(limit, look).await
    }

    pub(super) async fn require_trust(&self, sources: &[Source]) -> Verdict {
        for source in sources {
            if !self.trusts(source).await {
                return Err(source.clone());
            }
        }
        Ok(())
    }
}

fn header_source(paused: &RequestPaused, name: &str) -> Option<Source> {
    let (_, value) = paused.request.headers.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))?;
    Source::at(value.as_str()?)
}

fn refusal(source: &Source, is_document: bool) -> Failure {
    let site = match source {
        Source::Site(host) => host.to_string(),
        _ => "its site".to_owned(),
    };
    let (what, other_way) =
        if is_document { ("navigation blocked: ", "open that address yourself, or ") } else { ("", "") };
    Failure::new(
        FailureKind::NavigationBlocked,
        format!("{what}a public page may not reach a host on this machine or a private network"),
    )
    .advice(format!("{other_way}the user can add {site} to browser.ssrfPolicy.trustedHostnames"))
}
