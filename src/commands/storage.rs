//! `storage`.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach};
use crate::api::{ClearStorage, ReadStorage, Result, StorageKind, Verbatim, WriteStorage};

/// Read or change the web storage of the tab's origin.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "storage", example = "tabhand storage local get\ntabhand storage session set step 2")]
pub struct StorageCommand {
    #[argh(subcommand)]
    command: OfStorage,
}

impl Command for StorageCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let (kind, name, verb) = match self.command {
            OfStorage::Local(Local { verb }) => (StorageKind::Local, "localStorage", verb),
            OfStorage::Session(Session { verb }) => (StorageKind::Session, "sessionStorage", verb),
        };
        match verb {
            Verb::Get(Get { key }) => {
                cx.send(ReadStorage { kind, key: key.map(Verbatim) }, |_, reply| Output::of_data(&reply.values))
            }
            Verb::Store(Store { key, value }) => {
                let text = format!("{name} set: {key}");
                cx.send(WriteStorage { kind, key: Verbatim(key), value: Verbatim(value) }, |_, _| Output::new(text))
            }
            Verb::Clear(Clear {}) => cx.send(ClearStorage { kind }, move |_, _| Output::new(format!("{name} cleared"))),
        }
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
