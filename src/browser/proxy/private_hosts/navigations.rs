//! Follows navigations: which page started each, and which private sites a tab may return to after a sign-in.

use std::collections::{HashMap, VecDeque};

use super::sources::{Source, host_of};
use crate::cdp::protocol::Event;
use crate::cdp::protocol::network::{RequestId, RequestWillBeSent};
use crate::cdp::protocol::page::{self, ClientNavigationDisposition, FrameId, FrameStartedNavigatingNavigationType};
use crate::cdp::protocol::target::TargetId;
use crate::page::Tab;
use crate::policy::Host;
use crate::runtime::bounded::push_bounded;

const KEPT: usize = 1024;
const SITES_KEPT: usize = 32;

/// A page's report that it wants to load a document. It is matched to its `Navigation` later.
struct Intent {
    /// `None` for a new tab.
    frame: Option<FrameId>,
    url: String,
    initiator: Source,
}

/// One navigation, with its redirects.
#[derive(Clone)]
pub struct Navigation {
    pub id: RequestId,
    frame: FrameId,
    pub tab: TargetId,
    pub is_top: bool,
    /// The first is the URL that was asked for.
    pub hops: Vec<String>,
    /// The pages that started it. Empty if the browser did, for our caller or for a person at its window.
    pub initiators: Vec<Source>,
    /// It follows a click or a key.
    pub has_gesture: bool,
    /// A reload, or a step through the history.
    pub is_repeat: bool,
    is_first_of_tab: bool,
    /// The listed site that it leaves, if it looks like the start of a sign-in.
    sign_in_from: Option<(Host, u16)>,
}

/// Where a tab has been since the caller last chose its address.
#[derive(Clone, Default)]
pub struct Trail {
    pub hosts: VecDeque<Host>,
    /// Sites that seem to have sent the tab to a sign-in: by a redirect, by a form, or with their own name in the
    /// query.
    pub awaiting: VecDeque<(Host, u16)>,
    has_page: bool,
    /// The site of the last page, which for a new popup is its opener's.
    shown: Option<(Host, u16)>,
}

impl Trail {
    fn await_return(&mut self, site: (Host, u16)) {
        remember(&mut self.hosts, site.0.clone());
        remember(&mut self.awaiting, site);
    }
}

#[derive(Default)]
pub struct Navigations {
    intents: VecDeque<Intent>,
    under_way: VecDeque<Navigation>,
    repeats: VecDeque<String>,
    trails: HashMap<TargetId, Trail>,
}

impl Navigations {
    /// A popup starts with its opener's trail, because a sign-in often runs in a popup.
    pub fn add_tab(&mut self, tab: &Tab) {
        let trail = tab.opener.as_ref().map(|opener| self.trail(opener)).unwrap_or_default();
        self.trails.insert(tab.target_id.clone(), Trail { has_page: false, ..trail });
    }

    pub fn remove_tab(&mut self, tab: &TargetId) {
        self.trails.remove(tab);
        self.under_way.retain(|navigation| navigation.tab != *tab);
    }

    pub fn trail(&self, tab: &TargetId) -> Trail {
        self.trails.get(tab).cloned().unwrap_or_default()
    }

    /// `reporter` is the source of the target that sent the event. An intent comes from the target of the page that
    /// wants to navigate, which may differ from the target of the frame that navigates.
    pub fn follow(
        &mut self,
        tab: &Tab,
        reporter: impl FnOnce() -> Source,
        is_listed: &dyn Fn(&Host) -> bool,
        event: &Event,
    ) {
        use FrameStartedNavigatingNavigationType::{HistoryDifferentDocument, Reload, ReloadBypassingCache};
        match event {
            Event::PageFrameRequestedNavigation(intent) => {
                let stays = intent.disposition == ClientNavigationDisposition::CurrentTab;
                self.note_intent(stays.then(|| intent.frame_id.clone()), &intent.url, reporter());
            }
            Event::PageWindowOpen(window) => self.note_intent(None, &window.url, reporter()),
            Event::PageFrameStartedNavigating(started)
                if matches!(started.navigation_type, Reload | ReloadBypassingCache | HistoryDifferentDocument) =>
            {
                push_bounded(&mut self.repeats, started.loader_id.0.clone(), KEPT);
            }
            Event::NetworkRequestWillBeSent(sent) if sent.is_navigation() => self.advance(tab, sent, is_listed),
            Event::NetworkLoadingFailed(failed) => drop(self.end(&failed.request_id.0)),
            Event::PageFrameNavigated(page::FrameNavigated { frame, .. }) => {
                if let Some(navigation) = self.end(&frame.loader_id.0).filter(|navigation| navigation.is_top) {
                    self.arrive(&navigation, is_listed);
                }
            }
            _ => {}
        }
    }

    pub fn note_intent(&mut self, frame: Option<FrameId>, url: &str, initiator: Source) {
        if host_of(url).is_some() {
            let url = url.split('#').next().unwrap_or_default().to_owned();
            push_bounded(&mut self.intents, Intent { frame, url, initiator }, KEPT);
        }
    }

    fn advance(&mut self, tab: &Tab, sent: &RequestWillBeSent, is_listed: &dyn Fn(&Host) -> bool) {
        let (Some(frame), url) = (sent.frame_id.clone(), sent.request.url.clone()) else { return };
        let (is_top, trail) = (frame == tab.main_frame().id, self.trails.entry(tab.target_id.clone()).or_default());
        let is_leaving =
            |site: &(Host, u16)| is_top && is_listed(&site.0) && Host::and_port_of_str(&url).as_ref() != Some(site);
        if let Some(navigation) = self.under_way.iter_mut().rfind(|navigation| navigation.id == sent.request_id) {
            if let Some(site) = navigation.hops.last().and_then(|hop| Host::and_port_of_str(hop)).filter(is_leaving) {
                trail.await_return(site);
            }
            return navigation.hops.push(url);
        }
        let sign_in_from = trail.shown.clone().filter(is_leaving).filter(|(host, _)| {
            sent.request.method != "GET"
                || url.split_once('?').is_some_and(|(_, query)| query.contains(&host.to_string()))
        });
        let navigation = Navigation {
            id: sent.request_id.clone(),
            frame,
            tab: tab.target_id.clone(),
            is_top,
            hops: vec![url],
            initiators: Vec::new(),
            has_gesture: sent.has_user_gesture == Some(true),
            is_repeat: self.repeats.contains(&sent.loader_id.0),
            is_first_of_tab: is_top && !trail.has_page,
            sign_in_from,
        };
        push_bounded(&mut self.under_way, navigation, KEPT);
    }

    fn end(&mut self, id: &str) -> Option<Navigation> {
        let index = self.under_way.iter().rposition(|navigation| navigation.id.0 == id)?;
        self.match_intents(index);
        self.under_way.remove(index)
    }

    fn arrive(&mut self, navigation: &Navigation, is_listed: &dyn Fn(&Host) -> bool) {
        let Some(trail) = self.trails.get_mut(&navigation.tab) else { return };
        let sites: Vec<_> = navigation
            .hops
            .iter()
            .filter_map(|hop| Host::and_port_of_str(hop))
            .filter(|(host, _)| is_listed(host))
            .collect();
        if navigation.initiators.is_empty() && !navigation.is_repeat {
            trail.hosts.clear();
            trail.awaiting.retain(|site| sites.contains(site));
        }
        // Only the site itself can start a sign-in. A public frame in its page could otherwise earn itself a way back.
        let is_started_by = |(host, _): &(Host, u16)| {
            !navigation.initiators.is_empty()
                && navigation.initiators.iter().all(|initiator| matches!(initiator, Source::Site(it) if it == host))
        };
        if let Some(site) = navigation.sign_in_from.clone().filter(is_started_by) {
            trail.await_return(site);
        }
        // The tab has returned to this site, so its sign-in is over.
        trail.shown = navigation.hops.last().and_then(|hop| Host::and_port_of_str(hop));
        trail.awaiting.retain(|site| Some(site) != trail.shown.as_ref());
        sites.into_iter().for_each(|(host, _)| remember(&mut trail.hosts, host));
        trail.has_page = true;
    }

    pub fn with_id(&mut self, id: &RequestId) -> Option<Navigation> {
        self.find(|navigation| navigation.id == *id)
    }

    pub fn heading_for(&mut self, url: &str) -> Option<Navigation> {
        self.find(|navigation| navigation.hops.last().is_some_and(|hop| hop == url))
    }

    fn find(&mut self, is_wanted: impl Fn(&Navigation) -> bool) -> Option<Navigation> {
        let index = self.under_way.iter().rposition(is_wanted)?;
        self.match_intents(index);
        self.under_way.get(index).cloned()
    }

    /// Matches intents to the navigation at `index`. Two processes report them, so they arrive in either order.
    fn match_intents(&mut self, index: usize) {
        let Some(navigation) = self.under_way.get_mut(index) else { return };
        for intent in std::mem::take(&mut self.intents) {
            let is_for_frame =
                intent.frame.as_ref().map_or(navigation.is_first_of_tab, |frame| *frame == navigation.frame);
            if is_for_frame && navigation.hops.first() == Some(&intent.url) {
                navigation.initiators.push(intent.initiator);
            } else {
                self.intents.push_back(intent);
            }
        }
    }
}

fn remember<T: PartialEq>(list: &mut VecDeque<T>, entry: T) {
    list.retain(|known| *known != entry);
    push_bounded(list, entry, SITES_KEPT);
}
