//! Decides which of a tab's requests get the headers and the password that a caller has set.

use std::collections::VecDeque;
use std::sync::Arc;

use url::{Origin, Url};

use super::interception::{Needs, Rule, Verdict};
use super::sites::{BySite, Site, SiteValue};
use crate::api::{Explanation, Remedy};
use crate::cdp::Session;
use crate::cdp::protocol::fetch::{self, HeaderEntry};
use crate::cdp::protocol::network::{Request, ResourceType};
use crate::cdp::protocol::page::FrameId;
use crate::page::{Frame, State, Tab};
use crate::runtime::bounded::push_bounded;
use crate::runtime::sync::Locked;

const SITES_LISTED: usize = 3;
const LOGINS_KEPT: usize = 256;

#[derive(Clone)]
pub struct Credentials {
    pub username: String,
    pub password: String,
}

impl Credentials {
    fn basic(&self) -> String {
        format!("Basic {}", data_encoding::BASE64.encode(format!("{}:{}", self.username, self.password).as_bytes()))
    }
}

#[derive(Default)]
pub struct SiteSecrets {
    pub headers: BySite<Vec<HeaderEntry>>,
    pub credentials: BySite<Credentials>,
    /// We have yet to tell the caller that a page was loaded without the headers.
    pub needs_reminder: bool,
    /// Our answers to Basic challenges. The browser keeps sending them, and cannot be made to forget them.
    basic_logins: VecDeque<(Origin, String)>,
}

impl SiteSecrets {
    /// Patterns for the requests that may get headers.
    fn url_patterns(&self) -> Vec<String> {
        let origins = self.headers.sites().flat_map(Site::origins);
        origins.map(|origin| format!("{}/*", origin.ascii_serialization())).collect()
    }

    pub(super) fn note_basic_login(&mut self, url: &str, credentials: &Credentials) {
        let login = Url::parse(url).map(|url| (url.origin(), credentials.basic())).ok();
        if let Some(login) = login.filter(|login| !self.basic_logins.contains(login)) {
            push_bounded(&mut self.basic_logins, login, LOGINS_KEPT);
        }
    }

    /// A site that accepted earlier credentials sends no new challenge, so we must send the new ones in a header.
    fn replacement_login(&self, url: &str, credentials: &Credentials) -> Option<HeaderEntry> {
        let (origin, value) = (Url::parse(url).ok()?.origin(), credentials.basic());
        let has_other = self.basic_logins.iter().any(|(its, earlier)| *its == origin && *earlier != value);
        has_other.then(|| HeaderEntry { name: "Authorization".into(), value })
    }

    /// Tells the caller if the page at `url` did not get headers or credentials that are set for other sites.
    pub fn reminder(&mut self, url: &str, status: Option<i64>, sessions: &[String]) -> Option<Explanation> {
        let here = Site::of(url)?;
        let lacks_credentials = status == Some(401) && self.credentials.get(url, sessions).is_none();
        let lacks_headers = match status {
            Some(401 | 403) => self.headers.get(url, sessions).is_none(),
            _ => self.needs_reminder && !self.headers.trusts(url, sessions),
        };
        let (what, owners) = match site_list(&self.credentials, sessions).filter(|_| lacks_credentials) {
            Some(owners) => ("credentials", owners),
            None => {
                let owners = site_list(&self.headers, sessions).filter(|_| lacks_headers)?;
                self.needs_reminder = false;
                ("headers", owners)
            }
        };
        let text = format!("if it should, the user can run `tabhand set {what}` with `--site {here}`");
        Some(
            Explanation::new(format!("this site did not get the {what} that are set for {owners}"))
                .with_remedy(Remedy::AskUser { text }),
        )
    }
}

fn site_list<T>(values: &BySite<T>, sessions: &[String]) -> Option<String> {
    let mut names: Vec<_> = values.sites_for(sessions).take(SITES_LISTED).map(Site::to_string).collect();
    names.extend(values.sites_for(sessions).nth(SITES_LISTED).map(|_| "others".to_owned()));
    (!names.is_empty()).then(|| names.join(", "))
}

/// A paused request, and where it comes from.
struct RequestSource<'a> {
    session: &'a Session,
    request: &'a Request,
    frame: &'a FrameId,
    kind: ResourceType,
}

impl RequestSource<'_> {
    /// Whether the request may carry `secret`. A third party's page must not use the caller's secrets on a site. It may
    /// only navigate the tab there.
    fn may_carry<T>(&self, secret: &SiteValue<T>, state: &State) -> bool {
        let header = |name: &str| crate::cdp::header(&self.request.headers, name);
        let claimed: Vec<_> = ["origin", "referer"].into_iter().filter_map(header).collect();
        if claimed.iter().any(|page| secret.trusts(page)) {
            return true;
        }
        if let Some(url) = state.service_workers.url_of(self.session) {
            return secret.trusts(url);
        }
        let Some(frame) = state.frames.get(self.frame) else { return false };
        let is_get = self.request.method == "GET";
        let parent = |frame: &Frame| state.frames.get(frame.parent.as_ref()?);
        let asker = match (self.kind, parent(frame)) {
            (ResourceType::Document, None) if is_get => return true,
            (ResourceType::Document, Some(parent)) if is_get => parent,
            // A new document's first requests can arrive before the event that announces it.
            _ if is_get && claimed.is_empty() && frame.pending.as_ref().is_some_and(|it| it.loader.is_some()) => {
                return true;
            }
            _ => frame,
        };
        state.frames.web_address_of(asker).is_some_and(|page| secret.trusts(page))
    }
}

/// Adds the caller's headers to the requests that may have them.
pub(super) struct SiteSecretsRule;

impl Rule for SiteSecretsRule {
    fn add_needs(&self, tab: &Tab, _: &State, needs: &mut Needs) {
        let secrets = &tab.environment.emulation.locked().secrets;
        needs.url_patterns.extend(secrets.url_patterns());
        // The browser reports an auth challenge only for a request that it has paused.
        if secrets.credentials.sites().next().is_some() {
            (needs.all_requests, needs.auth_challenges) = (true, true);
        }
    }

    fn judge(&self, tab: &Arc<Tab>, session: &Session, request: &fetch::RequestPaused) -> Verdict {
        tab.headers_for(session, request).map_or(Verdict::Pass, Verdict::PassWithHeaders)
    }
}

impl Tab {
    /// Assigns the secrets that wait for a site to the one that a caller is opening. Returns whether there were any.
    pub fn assign_waiting_secrets(&self, url: &str, opener: Option<&str>) -> bool {
        let secrets = &mut self.environment.emulation.locked().secrets;
        Site::of(url).is_some_and(|site| {
            secrets.headers.assign_waiting(&site, opener) | secrets.credentials.assign_waiting(&site, opener)
        })
    }

    /// The request's full list of headers, if it gets any of ours. They apply only to this hop of a redirect.
    fn headers_for(&self, session: &Session, paused: &fetch::RequestPaused) -> Option<Vec<HeaderEntry>> {
        let source =
            RequestSource { session, request: &paused.request, frame: &paused.frame_id, kind: paused.resource_type };
        let (ours, login) = self.read(|state| {
            let (secrets, url) = (&self.environment.emulation.locked().secrets, &paused.request.url);
            let sessions = self.sessions.locked();
            let headers = secrets.headers.get(url, &sessions).filter(|secret| source.may_carry(secret, state));
            let credentials = secrets.credentials.get(url, &sessions).filter(|secret| source.may_carry(secret, state));
            let login = credentials.and_then(|secret| secrets.replacement_login(url, &secret.value));
            (headers.map_or_else(Vec::new, |secret| secret.value.clone()), login)
        });
        if ours.is_empty() && login.is_none() {
            return None;
        }
        let is_replaced = |name: &str| ours.iter().any(|header| header.name.eq_ignore_ascii_case(name));
        let own = paused.request.headers.iter().filter(|(name, _)| !is_replaced(name));
        let own =
            own.filter_map(|(name, value)| Some(HeaderEntry { name: name.clone(), value: value.as_str()?.into() }));
        let mut all: Vec<_> = own.chain(ours.iter().cloned()).collect();
        all.extend(login.filter(|login| !all.iter().any(|header| header.name.eq_ignore_ascii_case(&login.name))));
        Some(all)
    }

    /// Offers the password once for each request, and never to a proxy.
    pub(super) fn credentials_for(&self, session: &Session, challenge: &fetch::AuthRequired) -> Option<Credentials> {
        let fetch::AuthRequired { request, frame_id: frame, resource_type: kind, .. } = challenge;
        let source = RequestSource { session, request, frame, kind: *kind };
        let credentials = self.update(|state| {
            let shared = self.environment.emulation.locked();
            let secret = shared.secrets.credentials.get(&request.url, &self.sessions.locked())?;
            let may_answer = challenge.auth_challenge.source != Some(fetch::AuthChallengeSource::Proxy)
                && source.may_carry(secret, state)
                && state.traffic.is_first_challenge(&challenge.request_id);
            may_answer.then(|| secret.value.clone())
        });
        if let Some(credentials) = &credentials
            && challenge.auth_challenge.scheme.eq_ignore_ascii_case("basic")
        {
            self.environment.emulation.locked().secrets.note_basic_login(&request.url, credentials);
        }
        credentials
    }
}
