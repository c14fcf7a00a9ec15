//! What a tab, or every tab of a profile, takes its network, its place and its device to be.

use argh::{ArgsInfo, FromArgs};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::api::request::require;
use crate::api::values::choice::choice;
use crate::api::{OnTab, Request, Result};

/// Give the tab a device's size, touch input and user agent.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "device", example = "tabhand set device 'iPhone 15'\ntabhand set device none")]
pub struct SetDevice {
    /// as Playwright names it, or none to undo it
    #[argh(positional)]
    #[schemars(extend("x-mcp" = "refused"))]
    pub name: String,
}

impl Request for SetDevice {
    type Reply = OnTab;
}

/// Set the tab's colour scheme.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "media", example = "tabhand set media dark")]
pub struct SetMedia {
    /// dark, light, no-preference, or none for no override
    #[argh(positional, arg_name = "scheme", from_str_fn(choice))]
    pub color_scheme: ColorScheme,
}

/// A colour scheme. `none` removes the override.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ColorScheme {
    Dark,
    Light,
    NoPreference,
    None,
}

impl Request for SetMedia {
    type Reply = OnTab;
}

/// Set the tab's language and its formats for numbers and dates.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "locale", example = "tabhand set locale de-DE")]
pub struct SetLocale {
    /// a language tag
    #[argh(positional)]
    pub locale: String,
}

impl Request for SetLocale {
    type Reply = OnTab;
}

/// Set the tab's time zone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[serde(rename_all = "camelCase")]
#[argh(subcommand, name = "timezone", example = "tabhand set timezone Europe/Paris")]
pub struct SetTimezone {
    /// an IANA name
    #[argh(positional, arg_name = "id")]
    pub timezone_id: String,
}

impl Request for SetTimezone {
    type Reply = OnTab;
}

/// Cut the profile's tabs off the network, or connect them again.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema, FromArgs, ArgsInfo)]
#[argh(subcommand, name = "offline", example = "tabhand set offline on")]
pub struct SetOffline {
    /// on or off
    #[argh(positional, arg_name = "state", from_str_fn(on_or_off))]
    pub offline: OnOrOff,
}

/// argh would take a field of type `bool` for a switch.
type OnOrOff = bool;

fn on_or_off(word: &str) -> Result<bool, String> {
    crate::config::switch(word).ok_or_else(|| "expected on or off".to_owned())
}

impl Request for SetOffline {
    type Reply = OnTab;
}

/// Set the position, and let a site read it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct SetGeolocation {
    pub latitude: Option<f64>,
    pub longitude: Option<f64>,
    /// In metres.
    pub accuracy: Option<f64>,
    /// The site that may read the position. By default, the tab's.
    pub origin: Option<String>,
    /// Removes the position, and every permission that was granted.
    pub clear: bool,
}

/// The position was set.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetGeolocationReply {
    /// Why the site may not be able to read it yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

impl Request for SetGeolocation {
    type Reply = OnTab<SetGeolocationReply>;

    fn check(&self) -> Result<()> {
        if self.clear {
            let is_alone = *self == Self { clear: true, ..Self::default() };
            return require(is_alone, "clear takes no position, accuracy or origin; it lifts them all");
        }
        check_within(self.latitude, "latitude", -90.0..=90.0)?;
        check_within(self.longitude, "longitude", -180.0..=180.0)?;
        check_within(self.accuracy.or(Some(0.0)), "accuracy", 0.0..=f64::INFINITY)
    }
}

fn check_within(value: Option<f64>, name: &str, range: std::ops::RangeInclusive<f64>) -> Result<()> {
    let value = crate::api::fields::required(value, name)?;
    require(range.contains(&value), format!("{name} must be from {} to {}", range.start(), range.end()))
}
