//! `tabhand view`.

use argh::{ArgsInfo, FromArgs};
use serde_json::json;

use super::Local;
use crate::api::fields::Fields;
use crate::api::reply::decode;
use crate::api::{Call, Method, Result};
use crate::cli::Invocation;
use crate::cli::print::tell;
use crate::commands::{Output, Reach};
use crate::host::env;
use crate::os;
use crate::wire::control::{self, Control, ViewLink};

/// Watch the browser live in a web page, and take over for a login or a captcha.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "view", example = "tabhand view\ntabhand view --port 18800 --no-open")]
#[argh(note = "The link works once, within 10 minutes. From another machine: ssh -L 18800:127.0.0.1:18800 HOST")]
pub struct View {
    /// the port on 127.0.0.1 (default: a free one)
    #[argh(option)]
    port: Option<u16>,
    /// only print the link, even if there is a desktop
    #[argh(switch)]
    no_open: bool,
}

impl Local for View {
    const REACH: Reach = Reach::Machine;

    fn run(self, cli: &Invocation) -> Result<Output> {
        let link = invitation(cli, self.port)?;
        if !self.no_open && !cli.flags.json {
            open_if_desktop(cli, self.port)?;
        }
        Ok(Output::new(&link.url).with_json(&link))
    }
}

fn invitation(cli: &Invocation, port: Option<u16>) -> Result<ViewLink> {
    let body = json!(Control::View { port }).as_object().cloned().unwrap_or_default();
    let call =
        Call { method: Method::Post, path: control::PATH.to_owned(), query: Fields::new(), body, folders: Vec::new() };
    decode(&cli.send(&call)?)
}

/// A link works once, so the desktop gets one of its own.
pub(super) fn open_if_desktop(cli: &Invocation, port: Option<u16>) -> Result<()> {
    if os::has_desktop(&env)
        && let Err(cause) = os::open_on_desktop(&invitation(cli, port)?.url)
    {
        tell(&format!("{cause}; open the link of `tabhand view` yourself"));
    }
    Ok(())
}
