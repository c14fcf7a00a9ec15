//! `set`: the network, place and device that pages see.

use argh::{ArgsInfo, FromArgs};

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, Simple, json_input, subcommands};
use crate::api::actions::Resize;
use crate::api::values::choice::word_for;
use crate::api::{
    Act, Effects, Failure, Recipients, Result, SetCredentials, SetDevice, SetGeolocation, SetHeaders, SetLocale,
    SetMedia, SetOffline, SetTimezone, Sites, Verbatim,
};
use crate::text::quote::one_line;

/// Emulate a network, a place, a language or a device.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "set", example = "tabhand set media dark\ntabhand set offline on")]
pub struct SetCommand {
    #[argh(subcommand)]
    command: Setting,
}

impl Command for SetCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        self.command.start(cx)
    }
}

subcommands! { Setting: Viewport, SetDevice, SetMedia, SetLocale, SetTimezone, Geo, SetOffline, Headers, Credentials }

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
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Self { width, height } = self;
        cx.send(Act::from(Resize { width, height }), move |_, reply| {
            Report::from(&*reply).output(format!("viewport set: {width}x{height}"))
        })
    }
}

impl Simple for SetDevice {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new(format!("device: {}", self.name))
    }
}

impl Simple for SetMedia {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new(format!("media colorScheme: {}", word_for(&self.color_scheme)))
    }
}

impl Simple for SetLocale {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new(format!("locale: {}", self.locale))
    }
}

impl Simple for SetTimezone {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new(format!("timezone: {}", self.timezone_id))
    }
}

impl Simple for SetOffline {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new(format!("offline: {}", self.offline))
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
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Self { degrees, accuracy, origin, clear } = self;
        let (latitude, longitude) = pair_or_clear(degrees, clear, "a latitude and a longitude")?.unzip();
        cx.send(SetGeolocation { latitude, longitude, accuracy, origin, clear }, move |_, reply| {
            let effects = Effects { note: reply.rest.note, ..Effects::default() };
            Report::from(&effects).output(if clear { "geolocation cleared" } else { "geolocation set" })
        })
    }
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
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let unusable = || Failure::invalid(r#"give the headers once, as a JSON object: {"X-Debug": "1"}"#);
        let text = self.json.xor(self.headers_json).ok_or_else(unusable)?;
        let headers = json_input::argument("the headers", &text)?.as_object().ok_or_else(unusable)?.clone();
        cx.send(SetHeaders { headers, site: Sites(self.site) }, |_, reply| with_sites(&reply, "headers set"))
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
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let Self { mut login, site, clear } = self;
        login.extend((login.len() == 1).then(String::new));
        let (username, password) = pair_or_clear(login, clear, "a user name and a password")?.unzip();
        let request =
            SetCredentials { username, password: Verbatim(password.unwrap_or_default()), clear, site: Sites(site) };
        cx.send(request, move |_, reply| {
            with_sites(&reply, if clear { "credentials cleared" } else { "credentials set" })
        })
    }
}

/// The first line is the one that OpenClaw's scripts expect.
fn with_sites(recipients: &Recipients, done: &str) -> Output {
    Output::new(match recipients.sites.as_deref() {
        None => done.to_owned(),
        Some([]) => format!("{done}\nfor the next site that is opened"),
        Some(sites) => format!("{done}\nfor {}", one_line(&sites.join(", "))),
    })
}

fn pair_or_clear<T>(values: Vec<T>, clear: bool, what: &str) -> Result<Option<(T, T)>> {
    match <[T; 2]>::try_from(values) {
        Ok(pair) if !clear => Ok(Some(pair.into())),
        Err(values) if clear && values.is_empty() => Ok(None),
        _ => Err(Failure::invalid(format!("give either {what}, or --clear"))),
    }
}
