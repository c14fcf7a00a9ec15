//! Commands for cookies and web storage.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Invocation, Output, Printed, Scope, subcommands};
use crate::api::fields::Verbatim;
use crate::ops::cookies::{self, NewCookie};
use crate::ops::storage::{ClearStorage, Kind, ReadStorage, WriteStorage};

/// Print the profile's cookies as JSON, set one, or clear them.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "cookies", example = "tabhand cookies")]
pub struct Cookies {
    #[argh(subcommand)]
    command: Option<OfCookies>,
}

impl Command for Cookies {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        match self.command {
            Some(command) => command.run(cli),
            None => Ok(Output::field(cli.send(&cookies::ListCookies {})?, "cookies")),
        }
    }
}

subcommands! { OfCookies: .SetCookie, .ClearCookies }

/// Set a cookie.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "set", example = "tabhand cookies set theme dark --url https://example.com")]
struct SetCookie {
    /// its name
    #[argh(positional)]
    name: String,
    /// its value
    #[argh(positional)]
    value: String,
    /// the site that it is for
    #[argh(option)]
    url: String,
}

impl Command for SetCookie {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let text = format!("cookie set: {}", self.name);
        let cookie =
            NewCookie { name: self.name, value: Verbatim(self.value), url: Some(self.url), ..Default::default() };
        Ok(Output::new(cli.send(&cookies::SetCookie { cookie })?, text))
    }
}

/// Remove the cookies of every site.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "clear", example = "tabhand cookies clear")]
struct ClearCookies {}

impl Command for ClearCookies {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        Ok(Output::new(cli.send(&cookies::ClearCookies {})?, "cookies cleared"))
    }
}

/// Read or change the web storage of the tab's origin.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "storage", example = "tabhand storage local get\ntabhand storage session set step 2")]
pub struct Storage {
    #[argh(subcommand)]
    command: OfStorage,
}

impl Command for Storage {
    const SCOPE: Scope = Scope::Tab;

    fn run(self, cli: &Invocation) -> Printed {
        let (kind, name, verb) = match self.command {
            OfStorage::Local(Local { verb }) => (Kind::Local, "localStorage", verb),
            OfStorage::Session(Session { verb }) => (Kind::Session, "sessionStorage", verb),
        };
        Ok(match verb {
            Verb::Get(Get { key }) => Output::field(cli.send(&ReadStorage { kind, key: key.map(Verbatim) })?, "values"),
            Verb::Store(Store { key, value }) => {
                let text = format!("{name} set: {key}");
                Output::new(cli.send(&WriteStorage { kind, key: Verbatim(key), value: Verbatim(value) })?, text)
            }
            Verb::Clear(Clear {}) => Output::new(cli.send(&ClearStorage { kind })?, format!("{name} cleared")),
        })
    }
}

#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand)]
enum OfStorage {
    Local(Local),
    Session(Session),
}

/// The storage that lasts.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "local", example = "tabhand storage local get")]
struct Local {
    #[argh(subcommand)]
    verb: Verb,
}

/// The storage of this tab alone.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "session", example = "tabhand storage session get")]
struct Session {
    #[argh(subcommand)]
    verb: Verb,
}

#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand)]
enum Verb {
    Get(Get),
    Store(Store),
    Clear(Clear),
}

/// Print its values as JSON.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "get", example = "tabhand storage local get theme")]
struct Get {
    /// only this key
    #[argh(positional)]
    key: Option<String>,
}

/// Store a value.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "set", example = "tabhand storage local set theme dark")]
struct Store {
    /// the key
    #[argh(positional)]
    key: String,
    /// the value
    #[argh(positional)]
    value: String,
}

/// Remove every value.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "clear", example = "tabhand storage local clear")]
struct Clear {}
