//! The profiles and their tabs, as the view lists them.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::select_all;
use futures_util::{FutureExt, Stream, stream};
use serde::Serialize;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use crate::api::{Dialog, Result, TabInfo};
use crate::browser::{Browser, Profile, not_found};
use crate::cdp::protocol::target::TargetId;
use crate::ops::dispatch::masking;
use crate::ops::{Service, approvals, tabs};
use crate::page::network::sign_in::SignInPrompt;
use crate::page::{LoadState, State, Tab};
use crate::runtime::join::join_all;

/// We also poll, because no event reports a new title or a new browser.
const LONGEST_PAUSE: Duration = Duration::from_millis(500);
const SHORTEST_PAUSE: Duration = Duration::from_millis(20);
/// One frozen browser must not hide the others.
const LISTING_LIMIT: Duration = Duration::from_secs(5);

pub struct FoundTab {
    pub profile: Arc<Profile>,
    pub browser: Arc<Browser>,
    pub tab: Arc<Tab>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProfileEntry {
    name: String,
    is_default: bool,
    is_running: bool,
    /// None if the browser does not answer.
    tabs: Option<Vec<TabEntry>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TabEntry {
    #[serde(flatten)]
    listed: TabInfo,
    opener: Option<TargetId>,
    /// Why the policy blocks the tab's page, if it does.
    blocked: Option<String>,
    dialog: Option<Dialog>,
    /// The page is a site's answer to someone who has given no HTTP password.
    needs_password: bool,
    #[serde(flatten)]
    condition: Condition,
}

#[derive(Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Condition {
    is_loading: bool,
    has_crashed: bool,
    is_held: bool,
    /// How many navigations the policy has blocked. `denial` is the reason for the last one.
    denials: u64,
    denial: Option<String>,
    sign_in: Option<SignInPrompt>,
}

impl Condition {
    fn of(state: &State) -> Self {
        let main = state.frames.main();
        Self {
            is_loading: main.pending.is_some() || main.load_state != LoadState::Loaded,
            has_crashed: matches!(state.status, crate::page::Status::Crashed { .. }),
            is_held: state.holds > 0,
            denials: state.denials.count,
            denial: state.denial_for_person().map(|denial| denial.to_string()),
            sign_in: state.sign_in_prompt(),
        }
    }
}

pub fn find_tab(service: &Service, id: &TargetId) -> Result<FoundTab> {
    let mut found = running(service).filter_map(|(profile, browser)| {
        let tab = browser.tabs().into_iter().find(|tab| tab.target_id == *id)?;
        Some(FoundTab { profile, browser, tab })
    });
    found.next().ok_or_else(|| not_found(&id.0))
}

/// Yields the overview at once, and again whenever it changes.
pub fn overviews(service: Arc<Service>) -> impl Stream<Item = String> {
    stream::unfold((service, String::new()), |(service, sent)| async move {
        loop {
            let (change, mut feed) = (any_tab_changes(&service), service.activity.subscribe());
            let message = masking::masked(overview(&service).await.to_string());
            if message != sent {
                return Some((message.clone(), (service, message)));
            }
            sleep(SHORTEST_PAUSE).await;
            tokio::select! { () = change => {}, _ = feed.changed() => {} }
        }
    })
}

async fn overview(service: &Service) -> Value {
    if let Err(error) = service.config.current().and_then(|config| config.require_no_faults()) {
        return json!({ "type": "trouble", "error": error.to_string() });
    }
    let profiles = join_all(profiles(service).map(|profile| describe(service, profile))).await;
    let (current_tab, approvals) = (service.activity.current_tab(), approvals::list(service));
    json!({ "type": "overview", "profiles": profiles, "currentTab": current_tab, "approvals": approvals })
}

/// Returns when any tab changes, or after `LONGEST_PAUSE`.
fn any_tab_changes(service: &Service) -> impl Future<Output = ()> + use<> {
    let look = |state: &State| {
        (Condition::of(state), state.frames.main().url.clone(), state.interruption(), state.dialogs.is_blocking())
    };
    let changes = running(service).flat_map(|(_, browser)| browser.tabs()).map(|tab| {
        let before = tab.read(look);
        async move { tab.until(|state| (look(state) != before).then_some(())).await }.boxed()
    });
    select_all(changes.chain([sleep(LONGEST_PAUSE).boxed()])).map(drop)
}

fn profiles(service: &Service) -> impl Iterator<Item = Arc<Profile>> {
    let config = service.config.in_force();
    let all = config.profiles.iter().filter_map(|settings| service.profiles.get(Some(&settings.name)).ok());
    all.collect::<Vec<_>>().into_iter()
}

fn running(service: &Service) -> impl Iterator<Item = (Arc<Profile>, Arc<Browser>)> {
    profiles(service).filter_map(|profile| profile.running().map(|browser| (profile, browser)))
}

async fn describe(service: &Service, profile: Arc<Profile>) -> ProfileEntry {
    let browser = profile.running();
    let tabs = match &browser {
        Some(browser) => timeout(LISTING_LIMIT, describe_tabs(browser)).await.ok().and_then(Result::ok),
        None => Some(Vec::new()),
    };
    let is_default = profile.name == service.config.in_force().default_profile;
    ProfileEntry { name: profile.name.clone(), is_default, is_running: browser.is_some(), tabs }
}

async fn describe_tabs(browser: &Browser) -> Result<Vec<TabEntry>> {
    let mut described = Vec::new();
    for listed in tabs::entries(browser, browser.listed_tabs()).await? {
        let Ok(tab) = browser.listed_tab(&TargetId(listed.target_id.clone())).map(|found| found.tab) else { continue };
        let blocked = tab.check_url_for_person().await.err().map(|error| error.to_string());
        let dialog = tab.read(|state| state.dialogs.pending().cloned()).filter(|_| blocked.is_none());
        described.push(TabEntry {
            listed,
            opener: tab.opener.clone(),
            blocked,
            dialog,
            needs_password: tab.stands_at_challenge(),
            condition: tab.read(Condition::of),
        });
    }
    Ok(described)
}
