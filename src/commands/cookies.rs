//! `cookies`.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach, Simple, subcommands};
use crate::api::{ClearCookies, ListCookies, NewCookie, Result, SetCookie, Verbatim};

/// Print the profile's cookies as JSON, set one, or clear them.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "cookies", example = "tabhand cookies")]
pub struct CookiesCommand {
    #[argh(subcommand)]
    command: Option<OfCookies>,
}

impl Command for CookiesCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        match self.command {
            Some(command) => command.start(cx),
            None => cx.send(ListCookies {}, |_, reply| Output::of_data(&reply.cookies)),
        }
    }
}

subcommands! { OfCookies: SetCookieCommand, ClearCookies }

/// Set a cookie.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "set", example = "tabhand cookies set theme dark --url https://example.com")]
struct SetCookieCommand {
    /// its name
    #[argh(positional)]
    name: String,
    /// its value
    #[argh(positional)]
    value: Verbatim,
    /// the site that it is for
    #[argh(option)]
    url: String,
}

impl Command for SetCookieCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let cookie = NewCookie { name: self.name, value: self.value, url: Some(self.url), ..NewCookie::default() };
        cx.send(SetCookie { cookie }, |request, _| Output::new(format!("cookie set: {}", request.cookie.name)))
    }
}

impl Simple for ClearCookies {
    const REACH: Reach = Reach::Tab;

    fn output(&self, _: Self::Reply) -> Output {
        Output::new("cookies cleared")
    }
}
