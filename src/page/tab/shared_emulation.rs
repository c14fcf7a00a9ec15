//! The settings that the tabs of a profile or of an isolated session share.

use std::collections::{HashMap, VecDeque};

use super::emulation::{Setting, TabEmulation};
use crate::cdp::protocol::browser::PermissionType;
use crate::cdp::protocol::target::TargetId;
use crate::page::network::mocks::Mocks;
use crate::page::network::sites::Setter;
use crate::page::{SiteSecrets, Tab};
use crate::runtime::bounded::push_bounded;
use crate::runtime::sync::Locked;

const MOST_DISCONNECTED_TABS: usize = 1024;

/// The settings for every tab of a profile or of an isolated session. They survive the loss of the browser.
///
/// A setting that a session made applies only in that session's tabs.
#[derive(Default)]
pub struct SharedEmulation {
    /// Oldest first.
    settings: Vec<(Setter, Setting)>,
    pub secrets: SiteSecrets,
    pub mocks: Mocks,
    /// By origin.
    pub grants: HashMap<String, Vec<PermissionType>>,
    /// The settings of tabs that we were disconnected from. If the browser is still running, we may attach to them
    /// again.
    disconnected_tabs: VecDeque<(TargetId, TabEmulation)>,
}

impl SharedEmulation {
    pub fn store(&mut self, setter: Setter, setting: Setting) {
        self.settings.retain(|(its, kept)| !(kept.is_kind_of(&setting) && setter.overrules(its)));
        let is_position = |setting: &Setting| matches!(setting, Setting::Geolocation(Some(_)));
        // The geolocation permission covers the whole profile. Give every tab a position, so that none sees the real
        // one.
        if is_position(&setting) && !self.settings.iter().any(|(its, kept)| its.0.is_none() && is_position(kept)) {
            self.settings.retain(|(its, kept)| its.0.is_some() || !kept.is_kind_of(&setting));
            self.settings.insert(0, (Setter(None), setting.clone()));
        }
        self.settings.push((setter, setting));
    }

    /// The latest of each kind.
    pub(super) fn settings_of(&self, tab: &Tab) -> Vec<Setting> {
        let (mut settings, sessions) = (Vec::new(), tab.sessions.locked());
        let held = self.settings.iter().filter(|(setter, _)| setter.holds_for(&sessions));
        held.for_each(|(_, setting)| setting.clone().store(&mut settings));
        settings
    }

    pub fn is_offline(&self, tab: &Tab) -> bool {
        self.settings_of(tab).iter().any(|setting| matches!(setting, Setting::Offline(true)))
    }

    pub fn affects_requests(&self) -> bool {
        self.settings.iter().any(|(_, setting)| matches!(setting, Setting::Offline(true)))
            || !self.secrets.headers.is_empty()
            || !self.secrets.credentials.is_empty()
            || self.mocks.setters().next().is_some()
    }

    pub(super) fn has_any_of(&self, session: &str) -> bool {
        let setters = self.settings.iter().map(|(setter, _)| setter).chain(self.mocks.setters());
        let mut setters = setters.chain(self.secrets.headers.setters()).chain(self.secrets.credentials.setters());
        setters.any(|setter| setter.0.as_deref() == Some(session))
    }

    /// Call it once the session has left its tabs.
    pub fn forget(&mut self, session: &str) {
        let setter = Setter(Some(session.into()));
        self.settings.retain(|(its, _)| *its != setter);
        self.mocks.remove(&setter, None);
        self.secrets.headers.clear(&setter);
        self.secrets.credentials.clear(&setter);
    }

    pub fn save_tab_settings(&mut self, tab: &TargetId, emulation: &TabEmulation) {
        if !emulation.is_empty() {
            push_bounded(&mut self.disconnected_tabs, (tab.clone(), emulation.clone()), MOST_DISCONNECTED_TABS);
        }
    }

    pub fn take_tab_settings(&mut self, tab: &TargetId) -> TabEmulation {
        let place = self.disconnected_tabs.iter().position(|(id, _)| id == tab);
        place.and_then(|place| self.disconnected_tabs.remove(place)).map(|(_, emulation)| emulation).unwrap_or_default()
    }
}
