//! Emulation settings. We store them and replay them on each new session, because cross-site frames have their own.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use futures_util::{FutureExt, TryFutureExt};

use super::state::{State, Target, TargetKind};
use crate::api::values::devices::Device;
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::{emulation, network};
use crate::cdp::{self, Command, Session};
use crate::page::Tab;
use crate::runtime::sync::Locked;

/// The settings of one tab.
#[derive(Clone, Default)]
pub struct TabEmulation(Vec<Setting>);

impl TabEmulation {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// A later setting replaces an earlier one of the same kind.
#[derive(Clone)]
pub enum Setting {
    Offline(bool),
    Geolocation(Option<Position>),
    /// In CSS pixels.
    Viewport {
        width: u32,
        height: u32,
    },
    Device(Device),
    /// An empty scheme removes the override.
    ColorScheme(&'static str),
    Timezone(String),
    Locale(String),
}

#[derive(Clone, Copy)]
pub struct Position {
    pub latitude: f64,
    pub longitude: f64,
    pub accuracy: f64,
}

impl Setting {
    pub(super) fn store(self, settings: &mut Vec<Self>) {
        settings.retain(|kept| !kept.is_kind_of(&self));
        settings.push(self);
    }

    pub(super) fn is_kind_of(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// Sends what `target` needs for this setting, given the tab's others.
    fn send(&self, target: &Target, others: &[Self]) -> Vec<BoxFuture<'static, Result<()>>> {
        let session = &target.session;
        let (device, locale) = device_and_locale(others);
        let had_touch = device.is_some_and(|device| device.is_mobile);
        match (self, target.kind) {
            (Self::Offline(offline), _) => vec![call(session, network_conditions(*offline))],
            (_, TargetKind::Worker) | (Self::Viewport { .. }, TargetKind::Frame) => vec![],
            (Self::Geolocation(None), _) => vec![call(session, emulation::ClearGeolocationOverride {})],
            (Self::Geolocation(Some(position)), _) => vec![call(
                session,
                emulation::SetGeolocationOverride {
                    latitude: Some(position.latitude),
                    longitude: Some(position.longitude),
                    accuracy: Some(position.accuracy),
                    ..Default::default()
                },
            )],
            (Self::Viewport { width, height }, _) => vec![call(session, metrics((*width, *height), device))],
            (Self::Device(device), kind) => {
                let touch = emulation::SetTouchEmulationEnabled { enabled: device.is_mobile, max_touch_points: None };
                let mut calls = vec![call(session, user_agent_override(Some(device), locale))];
                // Turning touch off also disables a headless browser's mouse, until the next page loads.
                calls.extend((device.is_mobile || had_touch).then(|| call(session, touch)));
                calls.extend((kind == TargetKind::Page).then(|| call(session, metrics(device.viewport, Some(device)))));
                calls
            }
            (Self::ColorScheme(scheme), _) => {
                let feature = emulation::MediaFeature { name: "prefers-color-scheme".into(), value: (*scheme).into() };
                vec![call(session, emulation::SetEmulatedMedia { media: None, features: Some(vec![feature]) })]
            }
            // While a time zone is set, the browser silently ignores an unknown one. So clear it first.
            (Self::Timezone(id), _) => [String::new(), id.clone()]
                .map(|timezone_id| call(session, emulation::SetTimezoneOverride { timezone_id }))
                .into(),
            (Self::Locale(locale), _) => {
                vec![call(session, emulation::SetLocaleOverride { locale: Some(locale.clone()) })]
            }
        }
    }
}

impl Tab {
    /// The agent sessions whose settings apply in this tab.
    pub fn sessions(&self) -> Vec<String> {
        self.sessions.locked().clone()
    }

    pub fn join(self: &Arc<Self>, session: &str) {
        if !self.sessions.locked().iter().any(|joined| joined == session) {
            self.sessions.locked().push(session.into());
            self.follow_change_of(session);
        }
    }

    pub fn leave(self: &Arc<Self>, session: &str) {
        if self.sessions.locked().extract_if(.., |joined| joined == session).count() > 0 {
            self.follow_change_of(session);
        }
    }

    fn follow_change_of(self: &Arc<Self>, session: &str) {
        if self.environment.emulation.locked().has_any_of(session) {
            self.follow_shared_emulation();
            self.follow_settings();
        }
    }

    /// Applies a change to the headers, the credentials or the offline setting.
    pub fn follow_settings(self: &Arc<Self>) {
        self.refresh_interception();
        self.refresh_service_workers();
    }

    /// Waits until the page and its service workers have received the settings.
    pub async fn settings_applied(&self) -> Result<()> {
        self.session.send(cdp::ping()).await?;
        self.attach_running_workers(None).await;
        self.workers_have_settings().await;
        Ok(())
    }

    /// Does not wait, because the tab may be frozen. The tab handles the settings before any later call.
    pub fn follow_shared_emulation(&self) {
        let mut wanted = vec![Setting::Offline(false)];
        self.environment.emulation.locked().settings_of(self).into_iter().for_each(|it| it.store(&mut wanted));
        wanted.iter().for_each(|setting| drop(self.apply(setting)));
    }

    /// Applies `setting` to this tab from now on. If the browser refuses it, the old setting stays.
    pub async fn emulate(&self, setting: Setting) -> Result<()> {
        if let Err(refusal) = self.apply(&setting).await {
            let kept = self.read(|state| state.emulation.0.iter().find(|kept| kept.is_kind_of(&setting)).cloned());
            drop(kept.map(|kept| self.apply(&kept)));
            return Err(explain(refusal));
        }
        let is_locale = matches!(setting, Setting::Locale(_));
        self.update(|state| setting.store(&mut state.emulation.0));
        if is_locale {
            self.read(|state| state.targets.values().for_each(|target| send_language(state, target)));
            self.session.send(cdp::ping()).await?;
        }
        Ok(())
    }

    /// Undoes the device, and any size that was set for it. A size from before the device holds again.
    pub async fn remove_device(self: &Arc<Self>) -> Result<()> {
        let removed = self.update(|state| {
            let settings = &mut state.emulation.0;
            let place = settings.iter().position(|setting| matches!(setting, Setting::Device(_)))?;
            let had_touch = device_and_locale(settings).0?.is_mobile;
            settings
                .extract_if(place.., |it| matches!(it, Setting::Device(_) | Setting::Viewport { .. }))
                .for_each(drop);
            for target in state.targets.values() {
                send_no_device(target, &state.emulation.0, had_touch);
            }
            Some(had_touch)
        });
        match removed {
            Some(true) => self.restore_mouse().await,
            Some(false) => self.session.send(cdp::ping()).await.map(drop),
            None => Ok(()),
        }
    }

    /// Sends `setting` to all of the tab's sessions at once, and resolves when the page itself has it.
    /// Frames are not waited for, as one may be frozen.
    pub fn apply(&self, setting: &Setting) -> impl Future<Output = Result<()>> + use<> {
        let of_page = self.read(|state| {
            let sent = state.targets.values().map(|target| (target.kind, setting.send(target, &state.emulation.0)));
            sent.filter(|(kind, _)| *kind == TargetKind::Page).flat_map(|(_, calls)| calls).collect::<Vec<_>>()
        });
        futures_util::future::try_join_all(of_page).map_ok(drop)
    }

    pub fn has_touch_screen(&self) -> bool {
        self.read(|state| device_and_locale(&state.emulation.0).0.is_some_and(|device| device.is_mobile))
    }

    /// Applies our overrides again, because another client of the browser may have cleared them.
    pub fn restore_overrides(&self) {
        self.read(|state| {
            state.targets.values().for_each(|target| self.replay_emulation(state, target));
            if state.claimed {
                self.session.post(emulation::SetFocusEmulationEnabled { enabled: true });
            }
        });
    }

    pub fn replay_emulation(&self, state: &State, target: &Target) {
        for setting in self.environment.emulation.locked().settings_of(self).iter().chain(&state.emulation.0) {
            drop(setting.send(target, &state.emulation.0));
        }
        send_language(state, target);
    }
}

pub fn network_conditions(offline: bool) -> network::EmulateNetworkConditions {
    network::EmulateNetworkConditions {
        offline,
        download_throughput: -1.0,
        upload_throughput: -1.0,
        ..Default::default()
    }
}

fn send_no_device(target: &Target, remaining: &[Setting], had_touch: bool) {
    if target.kind == TargetKind::Worker {
        return;
    }
    target.session.post(user_agent_override(None, device_and_locale(remaining).1));
    if had_touch {
        target.session.post(emulation::SetTouchEmulationEnabled { enabled: false, max_touch_points: None });
    }
    match remaining.iter().find(|setting| matches!(setting, Setting::Viewport { .. })) {
        Some(viewport) => drop(viewport.send(target, remaining)),
        None if target.kind == TargetKind::Page => target.session.post(emulation::ClearDeviceMetricsOverride {}),
        None => {}
    }
}

/// `navigator.language` and `Accept-Language` are set along with the user agent.
fn send_language(state: &State, target: &Target) {
    let (device, locale) = device_and_locale(&state.emulation.0);
    if locale.is_some() && target.kind != TargetKind::Worker {
        target.session.post(user_agent_override(device, locale));
    }
}

fn device_and_locale(settings: &[Setting]) -> (Option<&Device>, Option<&String>) {
    settings.iter().fold((None, None), |(device, locale), setting| match setting {
        Setting::Device(device) => (Some(device), locale),
        Setting::Locale(locale) => (device, Some(locale)),
        _ => (device, locale),
    })
}

fn call<C: Command + 'static>(session: &Session, command: C) -> BoxFuture<'static, Result<()>> {
    session.send(command).map_ok(drop).boxed()
}

/// An empty user agent leaves the browser's own.
fn user_agent_override(device: Option<&Device>, locale: Option<&String>) -> emulation::SetUserAgentOverride {
    let user_agent = device.map(|device| device.user_agent.clone()).unwrap_or_default();
    emulation::SetUserAgentOverride { user_agent, accept_language: locale.cloned(), ..Default::default() }
}

fn metrics((width, height): (u32, u32), device: Option<&Device>) -> emulation::SetDeviceMetricsOverride {
    use emulation::ScreenOrientationType::{LandscapePrimary, PortraitPrimary};
    let (screen_width, screen_height) = device.map_or((width, height), |device| device.screen);
    let mobile = device.is_some_and(|device| device.is_mobile);
    let (r#type, angle) = if width > height { (LandscapePrimary, 90) } else { (PortraitPrimary, 0) };
    emulation::SetDeviceMetricsOverride {
        width: width.into(),
        height: height.into(),
        device_scale_factor: device.map_or(1.0, |device| device.scale),
        mobile,
        screen_width: Some(screen_width.max(width).into()),
        screen_height: Some(screen_height.max(height).into()),
        screen_orientation: mobile.then_some(emulation::ScreenOrientation { r#type, angle }),
        ..Default::default()
    }
}

fn explain(failure: Failure) -> Failure {
    let message = failure.browser_message();
    match failure.kind {
        FailureKind::SettingInUse => {
            Failure::new(failure.kind, format!("{message}, set by another tab that shares this one's process"))
                .advice("close that tab, or change it there")
        }
        FailureKind::Protocol => Failure::invalid(format!("the browser refused the setting ({message})"))
            .advice("time zones are like Europe/Paris, and locales like de-DE"),
        _ => failure,
    }
}
