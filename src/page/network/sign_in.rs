//! Puts a site's HTTP password challenge to the person who controls the tab.

use serde::Serialize;
use url::Url;

use super::site_secrets::Credentials;
use crate::cdp::Session;
use crate::cdp::protocol::fetch::{self, AuthChallengeResponse, AuthChallengeResponseResponse, AuthChallengeSource};
use crate::cdp::protocol::network::{LoaderId, ResourceType};
use crate::cdp::protocol::page::FrameId;
use crate::mask;
use crate::page::logs::clipped;
use crate::page::{State, Tab};
use crate::runtime::sync::Locked;

/// Of the challenges that wait, and of those that were answered. Any more are cancelled, or forgotten.
const MOST_CHALLENGES: usize = 256;
/// The schemes for which the browser takes a name and a password.
const SCHEMES: [&str; 3] = ["basic", "digest", "ntlm"];

/// What a password is for. One answer serves all the requests that wait with the same realm.
#[derive(Clone, PartialEq, Serialize)]
struct Realm {
    origin: String,
    name: String,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SignInPrompt {
    /// Goes with the answer, which so cannot reach a site that the person was not shown.
    id: u64,
    realm: Realm,
    /// The site has refused the person's last answer.
    was_refused: bool,
}

struct Challenge {
    prompt: SignInPrompt,
    session: Session,
    request: fetch::RequestId,
    url: String,
    is_basic: bool,
    frame: FrameId,
    /// The navigation that waits for the answer, or else the document that made the request.
    loader: LoaderId,
    is_navigation: bool,
}

#[derive(Default)]
pub struct SignIns {
    waiting: Vec<Challenge>,
    last_id: u64,
    answered: Vec<fetch::RequestId>,
    /// Not asked for again until the tab loads a page, so that a page which polls cannot keep the prompt up.
    declined: Option<(Realm, LoaderId)>,
}

impl Challenge {
    /// No event reports that a paused request was given up.
    fn is_current(&self, state: &State) -> bool {
        state.frames.get(&self.frame).is_some_and(|frame| match &frame.pending {
            Some(pending) if self.is_navigation => pending.loader.as_ref() == Some(&self.loader),
            _ => frame.loader == self.loader,
        })
    }

    fn answer(&self, credentials: Option<&Credentials>) {
        let auth_challenge_response = response_with(credentials.cloned());
        self.session.post(fetch::ContinueWithAuth { request_id: self.request.clone(), auth_challenge_response });
    }
}

impl State {
    pub fn sign_in_prompt(&self) -> Option<SignInPrompt> {
        self.sign_ins.waiting.iter().find(|it| it.is_current(self)).map(|it| it.prompt.clone())
    }

    /// Call it when the last person has handed the tab back.
    pub(in crate::page) fn cancel_sign_ins(&mut self) {
        self.sign_ins.waiting.drain(..).for_each(|challenge| challenge.answer(None));
        self.sign_ins.declined = None;
    }
}

impl Tab {
    /// Answers with a password that a caller has set, or else leaves the challenge to the person, or else cancels it.
    pub(super) fn take_challenge(&self, session: &Session, event: &fetch::AuthRequired) {
        let credentials = self.credentials_for(session, event);
        if credentials.is_some() || self.update(|state| keep_for_person(state, session, event)).is_none() {
            let auth_challenge_response = response_with(credentials);
            session.post(fetch::ContinueWithAuth { request_id: event.request_id.clone(), auth_challenge_response });
        }
    }

    /// Answers the prompt with this id, or cancels it. Returns false if it no longer waits.
    pub fn answer_sign_in(&self, id: u64, credentials: Option<Credentials>) -> bool {
        credentials.iter().for_each(|it| mask::remember_credentials(&it.username, &it.password));
        self.update(|state| {
            let (page, sign_ins) = (state.frames.main().loader.clone(), &mut state.sign_ins);
            let Some(shown) = sign_ins.waiting.iter().find(|it| it.prompt.id == id) else { return false };
            let realm = shown.prompt.realm.clone();
            sign_ins.answered.drain(..sign_ins.answered.len().saturating_sub(MOST_CHALLENGES));
            for challenge in sign_ins.waiting.extract_if(.., |it| it.prompt.realm == realm) {
                challenge.answer(credentials.as_ref());
                if let Some(credentials) = credentials.as_ref().filter(|_| challenge.is_basic) {
                    self.environment.emulation.locked().secrets.note_basic_login(&challenge.url, credentials);
                }
                sign_ins.answered.push(challenge.request);
            }
            sign_ins.declined = credentials.is_none().then_some((realm, page));
            true
        })
    }

    /// Whether the tab shows the answer that a site gives to someone who has not signed in.
    pub fn stands_at_challenge(&self) -> bool {
        let landing = self.landing();
        let challenge = landing.auth_challenge.filter(|_| landing.http_status == Some(401)).unwrap_or_default();
        challenge.split([' ', ',']).any(|word| SCHEMES.iter().any(|scheme| word.eq_ignore_ascii_case(scheme)))
    }
}

fn keep_for_person(state: &mut State, session: &Session, event: &fetch::AuthRequired) -> Option<()> {
    let fetch::AuthRequired { request_id, request, frame_id, resource_type, auth_challenge: challenge } = event;
    if state.holds == 0 || challenge.source == Some(AuthChallengeSource::Proxy) {
        return None;
    }
    let main = state.frames.main();
    let frame = state.frames.get(frame_id).unwrap_or(main);
    let origin = Url::parse(&request.url).ok()?.origin();
    let realm = Realm { origin: origin.ascii_serialization(), name: clipped(&challenge.realm) };
    let is_navigation = *resource_type == ResourceType::Document;
    // As in a browser, a picture or a script from elsewhere cannot raise a prompt. Nor can the tab's icon.
    let is_own = Url::parse(&frame.url).is_ok_and(|page| page.origin() == origin);
    let may_ask = match resource_type {
        ResourceType::Document | ResourceType::XHR | ResourceType::Fetch => true,
        _ => is_own && !request.url.ends_with("/favicon.ico"),
    };
    let is_declined = state.sign_ins.declined.as_ref().is_some_and(|(it, page)| *it == realm && *page == main.loader);
    if !may_ask || (is_declined && !(is_navigation && frame.id == main.id)) {
        return None;
    }
    let loader = if is_navigation { frame.pending.as_ref()?.loader.clone()? } else { frame.loader.clone() };
    let frame = frame.id.clone();

    let (mut waiting, id) = (std::mem::take(&mut state.sign_ins.waiting), state.sign_ins.last_id + 1);
    waiting.extract_if(.., |it| !it.is_current(state)).for_each(|stale| stale.answer(None));
    let has_room = waiting.len() < MOST_CHALLENGES;
    waiting.extend(has_room.then(|| Challenge {
        prompt: SignInPrompt { id, realm, was_refused: state.sign_ins.answered.contains(request_id) },
        session: session.clone(),
        request: request_id.clone(),
        url: request.url.clone(),
        is_basic: challenge.scheme.eq_ignore_ascii_case("basic"),
        frame,
        loader,
        is_navigation,
    }));
    (state.sign_ins.waiting, state.sign_ins.last_id) = (waiting, id);
    has_room.then_some(())
}

fn response_with(credentials: Option<Credentials>) -> AuthChallengeResponse {
    match credentials {
        Some(Credentials { username, password }) => AuthChallengeResponse {
            response: AuthChallengeResponseResponse::ProvideCredentials,
            username: Some(username),
            password: Some(password),
        },
        None => AuthChallengeResponse { response: AuthChallengeResponseResponse::CancelAuth, ..Default::default() },
    }
}
