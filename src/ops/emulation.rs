//! The `/set/*` operations: what a tab, or every tab of a profile, takes its network and its device to be.

use std::ops::RangeInclusive;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::dispatch::sharing;
use super::permissions::{required_origin, web_origin};
use super::site_secrets::spread;
use super::{Context, Method, OnTab, Operation, OperationClass, promptly};
use crate::api::fields;
use crate::api::values::devices::Device;
use crate::cdp::protocol::browser::PermissionType;
use crate::error::{Error, Result};
use crate::page::Tab;
use crate::page::input::Remark;
use crate::page::network::sites::Setter;
use crate::page::tab::emulation::{Position, Setting};
use crate::runtime::deadline::TimeoutRange;
use crate::runtime::sync::Locked;

const SETTING_TIME: TimeoutRange = TimeoutRange::new(20_000, 20_000..=20_000);
const AWAITED: &str = "the page to take the setting";

/// Makes `$name` the operation at `$path`, carried out by its `apply`.
macro_rules! setting {
    ($($name:ident at $path:literal),+ $(,)?) => {$(
        impl Operation for $name {
            const METHOD: Method = Method::Post;
            const PATH: &'static str = $path;
            const NATURE: OperationClass = OperationClass::Setting;
            type Reply = OnTab;

            async fn run(self, cx: &Context) -> Result<OnTab> {
                Ok(OnTab::of(&*self.apply(cx).await?))
            }
        }
    )+};
}

setting! {
    SetOffline at "/set/offline",
    SetMedia at "/set/media",
    SetTimezone at "/set/timezone",
    SetLocale at "/set/locale",
    SetDevice at "/set/device",
}

#[derive(Serialize, Deserialize)]
pub struct SetOffline {
    pub offline: Option<bool>,
}

impl SetOffline {
    async fn apply(self, cx: &Context) -> Result<Arc<Tab>> {
        let tab = for_profile(cx, Setting::Offline(fields::required(self.offline, "offline")?)).await?;
        spread(&*cx.browser().await?, &tab).await;
        Ok(tab)
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SetGeolocation {
    pub latitude: Option<f64>,
    pub longitude: Option<f64>,
    /// In metres.
    pub accuracy: Option<f64>,
    /// Who may ask for the position; the tab's origin by default.
    pub origin: Option<String>,
    pub clear: bool,
}

impl Operation for SetGeolocation {
    const METHOD: Method = Method::Post;
    const PATH: &'static str = "/set/geolocation";
    const NATURE: OperationClass = OperationClass::Setting;
    type Reply = OnTab<Remark>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        if self.clear {
            if self.latitude.or(self.longitude).or(self.accuracy).is_some() || self.origin.is_some() {
                return Err(Error::Invalid("clear takes no position, accuracy or origin; it lifts them all".into()));
            }
            sharing::check_clearing(cx, &*cx.tab_anywhere().await?, "permissions", |_| true).await?;
            let tab = for_profile(cx, Setting::Geolocation(None)).await?;
            return match promptly(cx.browser().await?.revoke_all(&tab)).await {
                // Where we can grant nothing, there is nothing to revoke.
                Ok(()) | Err(Error::Unsupported(_)) => Ok(OnTab::with(&tab, Remark::default())),
                Err(error) => Err(error),
            };
        }
        let position = Position {
            latitude: within(self.latitude, "latitude", -90.0..=90.0)?,
            longitude: within(self.longitude, "longitude", -180.0..=180.0)?,
            accuracy: within(self.accuracy.or(Some(0.0)), "accuracy", 0.0..=f64::INFINITY)?,
        };
        let named = self.origin.as_deref().map(required_origin).transpose()?;
        // The position comes first, so that the grant never reveals the real one.
        let tab = for_profile(cx, Setting::Geolocation(Some(position))).await?;
        let Some(origin) = named.or_else(|| web_origin(&tab.url())) else {
            return Ok(OnTab::with(&tab, Remark::default()));
        };
        let remark = match promptly(cx.browser().await?.grant(&tab, &origin, &[PermissionType::Geolocation])).await {
            Ok(()) => Remark::default(),
            Err(Error::Unsupported(_)) => Remark::noting(
                "this profile cannot grant permissions, so the site gets the position once the user allows it",
            ),
            Err(error) => return Err(error),
        };
        Ok(OnTab::with(&tab, remark))
    }
}

fn within(value: Option<f64>, name: &str, range: RangeInclusive<f64>) -> Result<f64> {
    let value = fields::required(value, name)?;
    let outside = || Error::Invalid(format!("{name} must be from {} to {}", range.start(), range.end()));
    range.contains(&value).then_some(value).ok_or_else(outside)
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColorScheme {
    Dark,
    Light,
    NoPreference,
    /// No override.
    None,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetMedia {
    pub color_scheme: ColorScheme,
}

impl SetMedia {
    async fn apply(self, cx: &Context) -> Result<Arc<Tab>> {
        let scheme = match self.color_scheme {
            ColorScheme::Dark => "dark",
            // CSS reads the lack of a preference as light.
            ColorScheme::Light | ColorScheme::NoPreference => "light",
            ColorScheme::None => "",
        };
        for_tab(cx, Setting::ColorScheme(scheme)).await
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct SetTimezone {
    pub timezone_id: String,
}

impl SetTimezone {
    async fn apply(self, cx: &Context) -> Result<Arc<Tab>> {
        for_tab(cx, Setting::Timezone(self.timezone_id)).await
    }
}

#[derive(Serialize, Deserialize)]
pub struct SetLocale {
    pub locale: String,
}

impl SetLocale {
    async fn apply(self, cx: &Context) -> Result<Arc<Tab>> {
        for_tab(cx, Setting::Locale(self.locale)).await
    }
}

#[derive(Serialize, Deserialize)]
pub struct SetDevice {
    pub name: String,
}

impl SetDevice {
    async fn apply(self, cx: &Context) -> Result<Arc<Tab>> {
        let product = promptly(cx.browser().await?.product()).await?;
        let version = product.rsplit('/').next().unwrap_or_default();
        for_tab(cx, Setting::Device(Device::named(&self.name, version)?)).await
    }
}

async fn for_tab(cx: &Context, setting: Setting) -> Result<Arc<Tab>> {
    let tab = cx.tab_anywhere().await?;
    tab.run(SETTING_TIME.start(None), AWAITED, tab.emulate(setting)).await?;
    Ok(tab)
}

/// The request's tab tries the setting first, so that one which the browser refuses is not kept.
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
