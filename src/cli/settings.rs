//! `tabhand set`: the network, place and device that pages see.

use argh::{ArgsInfo, FromArgs};
use serde_json::Value;

use super::input::{self, choice, word_for};
use super::output::inline;
use super::{Command, Invocation, Output, Printed, Scope, subcommands};
use crate::api::fields::Verbatim;
use crate::config;
use crate::error::Error;
use crate::ops::act::{Action, Resize};
use crate::ops::emulation::{self, ColorScheme};
use crate::ops::site_secrets::{SetCredentials, SetHeaders, Sites};
use crate::wire::reply::items;

/// Emulate a network, a place, a language or a device.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "set", example = "tabhand set media dark\ntabhand set offline on")]
pub struct Set {
    #[argh(subcommand)]
    command: Setting,
}

impl Command for Set {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        self.command.run(cli)
    }
}

subcommands! { Setting: .Viewport, .Device, .Media, .Locale, .Timezone, .Geo, .Offline, .Headers, .Credentials }

/// Set the size of the tab's viewport.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "viewport", example = "tabhand set viewport 1280 720")]
struct Viewport {
    /// in CSS pixels
    #[argh(positional)]
    width: u32,
    /// in CSS pixels
    #[argh(positional)]
    height: u32,
}

impl Command for Viewport {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { width, height } = self;
        cli.act(Action::Resize(Resize { width, height, timeout_ms: None }), format!("viewport set: {width}x{height}"))
    }
}

/// Give the tab a device's size, touch input and user agent.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "device", example = "tabhand set device 'iPhone 15'")]
struct Device {
    /// as Playwright names it
    #[argh(positional)]
    name: String,
}

impl Command for Device {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let text = format!("device: {}", self.name);
        Ok(Output::new(cli.send(&emulation::SetDevice { name: self.name })?, text))
    }
}

/// Set the tab's colour scheme.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "media", example = "tabhand set media dark")]
struct Media {
    /// dark, light, no-preference, or none for no override
    #[argh(positional, from_str_fn(choice))]
    scheme: ColorScheme,
}

impl Command for Media {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&emulation::SetMedia { color_scheme: self.scheme })?;
        Ok(Output::new(reply, format!("media colorScheme: {}", word_for(&self.scheme))))
    }
}

/// Set the tab's language and its formats for numbers and dates.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "locale", example = "tabhand set locale de-DE")]
struct Locale {
    /// a language tag
    #[argh(positional)]
    locale: String,
}

impl Command for Locale {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&emulation::SetLocale { locale: self.locale.clone() })?;
        Ok(Output::new(reply, format!("locale: {}", self.locale)))
    }
}

/// Set the tab's time zone.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "timezone", example = "tabhand set timezone Europe/Paris")]
struct Timezone {
    /// an IANA name
    #[argh(positional)]
    id: String,
}

impl Command for Timezone {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let text = format!("timezone: {}", self.id);
        Ok(Output::new(cli.send(&emulation::SetTimezone { timezone_id: self.id })?, text))
    }
}

/// Set the position, and let a site read it.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "geo", example = "tabhand set geo 37.77 -122.42\ntabhand set geo --clear")]
struct Geo {
    /// latitude and longitude, in degrees
    #[argh(positional)]
    degrees: Vec<f64>,
    /// in metres
    #[argh(option, arg_name = "m")]
    accuracy: Option<f64>,
    /// the site that may read it (default: the tab's)
    #[argh(option, arg_name = "url")]
    origin: Option<String>,
    /// remove the position, and every permission that was granted
    #[argh(switch)]
    clear: bool,
}

impl Command for Geo {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { degrees, accuracy, origin, clear } = self;
        let (latitude, longitude) = pair_or_clear(degrees, clear, "a latitude and a longitude")?.unzip();
        let reply = cli.send(&emulation::SetGeolocation { latitude, longitude, accuracy, origin, clear })?;
        Ok(super::aftermath::report(reply, if clear { "geolocation cleared" } else { "geolocation set" }.into()))
    }
}

/// Cut the profile's tabs off the network, or connect them again.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "offline", example = "tabhand set offline on")]
struct Offline {
    /// on or off
    #[argh(positional, from_str_fn(on_or_off))]
    state: bool,
}

impl Command for Offline {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&emulation::SetOffline { offline: Some(self.state) })?;
        Ok(Output::new(reply, format!("offline: {}", self.state)))
    }
}

fn on_or_off(word: &str) -> Result<bool, String> {
    config::switch(word).ok_or_else(|| "expected on or off".to_owned())
}

/// Add headers to the requests to one site.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "headers", example = "tabhand set headers '{{\"X-Debug\": \"1\"}}'")]
struct Headers {
    /// an object, which replaces the site's last one
    #[argh(positional)]
    json: Option<String>,
    /// the same object, as an option
    #[argh(option, arg_name = "json")]
    headers_json: Option<String>,
    /// a site that gets them; repeatable (default: the tab's, else the next one opened)
    #[argh(option, arg_name = "url")]
    site: Vec<String>,
}

impl Command for Headers {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let unusable = || Error::Invalid(r#"give the headers once, as a JSON object: {"X-Debug": "1"}"#.to_owned());
        let text = self.json.xor(self.headers_json).ok_or_else(unusable)?;
        let headers = input::json("the headers", &text)?.as_object().ok_or_else(unusable)?.clone();
        Ok(with_sites(cli.send(&SetHeaders { headers, site: Sites(self.site) })?, "headers set"))
    }
}

/// Answer one site's HTTP authentication.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "credentials", example = "tabhand set credentials admin s3cret")]
struct Credentials {
    /// a user name and a password
    #[argh(positional)]
    login: Vec<String>,
    /// a site that gets them; repeatable (default: the tab's, else the next one opened)
    #[argh(option, arg_name = "url")]
    site: Vec<String>,
    /// stop answering
    #[argh(switch)]
    clear: bool,
}

impl Command for Credentials {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let Self { mut login, site, clear } = self;
        login.extend((login.len() == 1).then(String::new));
        let (username, password) = pair_or_clear(login, clear, "a user name and a password")?.unzip();
        let password = Verbatim(password.unwrap_or_default());
        let reply = cli.send(&SetCredentials { username, password, clear, site: Sites(site) })?;
        Ok(with_sites(reply, if clear { "credentials cleared" } else { "credentials set" }))
    }
}

/// The first line stays as scripts know it.
fn with_sites(reply: Value, done: &str) -> Output {
    let sites: Vec<_> = items(&reply["sites"]).iter().map(inline).collect();
    let text = match (reply.get("sites"), sites.is_empty()) {
        (None, _) => done.to_owned(),
        (Some(_), true) => format!("{done}\nfor the next site that is opened"),
        (Some(_), false) => format!("{done}\nfor {}", sites.join(", ")),
    };
    Output::new(reply, text)
}

fn pair_or_clear<T>(values: Vec<T>, clear: bool, what: &str) -> Result<Option<(T, T)>, Error> {
    match <[T; 2]>::try_from(values) {
        Ok(pair) if !clear => Ok(Some(pair.into())),
        Err(values) if clear && values.is_empty() => Ok(None),
        _ => Err(Error::Invalid(format!("give either {what}, or --clear"))),
    }
}
