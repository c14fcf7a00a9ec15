//! The `/set/*` operations: what a tab, or every tab of a profile, takes its network and its device to be.

use std::sync::Arc;

use super::dispatch::sharing;
use super::permissions::{required_origin, web_origin};
use super::site_secrets::apply_to_sharing_tabs;
use super::{Context, Handler, on_tab, promptly};
use crate::api::values::choice::word_for;
use crate::api::values::devices::Device;
use crate::api::{
    ColorScheme, Failure, FailureKind, Nothing, OnTab, Result, SetDevice, SetGeolocation, SetGeolocationReply,
    SetLocale, SetMedia, SetOffline, SetTimezone,
};
use crate::cdp::protocol::browser::PermissionType;
use crate::history::Deed;
use crate::page::Tab;
use crate::page::network::sites::Setter;
use crate::page::tab::emulation::{Position, Setting};
use crate::runtime::deadline::TimeoutRange;
use crate::runtime::sync::Locked;

const SETTING_TIME: TimeoutRange = TimeoutRange::new(20_000, 20_000..=20_000);
const AWAITED: &str = "the page to take the setting";

impl Handler for SetOffline {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let tab = for_profile(cx, Setting::Offline(self.offline)).await?;
        apply_to_sharing_tabs(&*cx.browser().await?, &tab).await;
        Ok(on_tab(&tab, Nothing {}))
    }
}

impl Handler for SetGeolocation {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if self.clear {
            sharing::check_clearing(cx, &*cx.tab_anywhere().await?, "permissions", |_| true).await?;
            let tab = for_profile(cx, Setting::Geolocation(None)).await?;
            return match promptly(cx.browser().await?.revoke_all(&tab)).await {
                // Where we can grant nothing, there is nothing to revoke.
                Ok(()) | Err(Failure { kind: FailureKind::Unsupported, .. }) => {
                    Ok(on_tab(&tab, SetGeolocationReply::default()))
                }
                Err(error) => Err(error),
            };
        }
        let [latitude, longitude, accuracy] =
            [self.latitude, self.longitude, self.accuracy].map(Option::unwrap_or_default);
        let position = Position { latitude, longitude, accuracy };
        let named = self.origin.as_deref().map(required_origin).transpose()?;
        // The position comes first, so that the grant never reveals the real one.
        let tab = for_profile(cx, Setting::Geolocation(Some(position))).await?;
        let Some(origin) = named.or_else(|| web_origin(&tab.url())) else {
            return Ok(on_tab(&tab, SetGeolocationReply::default()));
        };
        let note = match promptly(cx.browser().await?.grant(&tab, &origin, &[PermissionType::Geolocation])).await {
            Ok(()) => None,
            Err(Failure { kind: FailureKind::Unsupported, .. }) => Some(
                "this profile cannot grant permissions, so the site gets the position once the user allows it"
                    .to_owned(),
            ),
            Err(error) => return Err(error),
        };
        Ok(on_tab(&tab, SetGeolocationReply { note }))
    }
}

impl Handler for SetMedia {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let scheme = match self.color_scheme {
            ColorScheme::Dark => "dark",
            // CSS reads the lack of a preference as light.
            ColorScheme::Light | ColorScheme::NoPreference => "light",
            ColorScheme::None => "",
        };
        for_tab(cx, Setting::ColorScheme(scheme), Deed::Emulate("media", &word_for(&self.color_scheme))).await
    }
}

impl Handler for SetTimezone {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        for_tab(cx, Setting::Timezone(self.timezone_id.clone()), Deed::Emulate("timezone", &self.timezone_id)).await
    }
}

impl Handler for SetLocale {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        for_tab(cx, Setting::Locale(self.locale.clone()), Deed::Emulate("locale", &self.locale)).await
    }
}

impl Handler for SetDevice {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if self.name.eq_ignore_ascii_case("none") {
            let tab = cx.tab_anywhere().await?;
            tab.run(SETTING_TIME.start(None), AWAITED, tab.remove_device()).await?;
            cx.record(&tab, Deed::Emulate("device", "none"));
            return Ok(on_tab(&tab, Nothing {}));
        }
        let product = promptly(cx.browser().await?.product()).await?;
        let version = product.rsplit('/').next().unwrap_or_default();
        for_tab(cx, Setting::Device(Device::named(&self.name, version)?), Deed::Emulate("device", &self.name)).await
    }
}

async fn for_tab(cx: &Context, setting: Setting, deed: Deed<'_>) -> Result<OnTab> {
    let tab = cx.tab_anywhere().await?;
    tab.run(SETTING_TIME.start(None), AWAITED, tab.emulate(setting)).await?;
    cx.record(&tab, deed);
    Ok(on_tab(&tab, Nothing {}))
}

/// The request's tab applies the setting first, so that a setting which the browser refuses is not stored.
async fn for_profile(cx: &Context, setting: Setting) -> Result<Arc<Tab>> {
    let (browser, tab) = (cx.browser().await?, cx.tab_anywhere().await?);
    tab.run(SETTING_TIME.start(None), AWAITED, async { tab.apply(&setting).await }).await?;
    // The position is cleared along with the permissions, which are the whole profile's.
    let setter = if matches!(setting, Setting::Geolocation(None)) { Setter(None) } else { cx.setter(&browser).await? };
    tab.environment.emulation.locked().store(setter, setting);
    // An isolated session has an environment of its own.
    let is_neighbour =
        |other: &&Arc<Tab>| Arc::ptr_eq(&other.environment, &tab.environment) && !Arc::ptr_eq(other, &tab);
    browser.tabs().iter().filter(is_neighbour).for_each(|other| other.follow_shared_emulation());
    Ok(tab)
}
