//! Commands that take a tab to another page, and answer its dialogs.

use argh::{ArgsInfo, FromArgs};

use super::aftermath::report;
use super::input::choice;
use super::output::inline;
use super::{Command, Invocation, Printed, Scope};
use crate::api::fields::Verbatim;
use crate::error::Error;
use crate::ops::navigate::{self, Options, Stage};
use crate::ops::{Operation, dialogs};

/// Load a URL in a tab that is open.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "navigate", example = "tabhand navigate https://example.com/pricing")]
pub struct Navigate {
    /// an http or https address
    #[argh(positional)]
    url: String,
    /// commit, domcontentloaded or load (default: load)
    #[argh(option, arg_name = "stage", from_str_fn(choice))]
    wait_until: Option<Stage>,
}

impl Command for Navigate {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        let options = Options { wait_until: self.wait_until, ..Default::default() };
        let navigate = navigate::Navigate { url: self.url, options };
        go(cli, &navigate, "navigated to").map_err(|failure| cli.naming_host(&navigate.url, failure))
    }
}

/// Go back in the tab's history.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "back", example = "tabhand back")]
pub struct Back {}

impl Command for Back {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        go(cli, &navigate::Back::default(), "went back to")
    }
}

/// Go forward in the tab's history.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "forward", example = "tabhand forward")]
pub struct Forward {}

impl Command for Forward {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        go(cli, &navigate::Forward::default(), "went forward to")
    }
}

/// Load the page again.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "reload", example = "tabhand reload")]
pub struct Reload {
    /// send the form again that the page is the answer to
    #[argh(switch)]
    resend: bool,
}

impl Command for Reload {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        go(cli, &navigate::Reload { resend: self.resend, ..Default::default() }, "reloaded")
    }
}

fn go(cli: &Invocation, request: &impl Operation, verb: &str) -> Printed {
    let reply = cli.send(request)?;
    let led_to_file = reply.get("download").or(reply.get("note")).is_some();
    let verb = if led_to_file { "stayed at" } else { verb };
    let success = format!("{verb} {}", inline(&reply["url"]));
    Ok(report(reply, success))
}

/// Answer the open alert, confirm or prompt, or else that of the next action.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "dialog", example = "tabhand dialog --accept --prompt Ada\ntabhand dialog --dismiss")]
pub struct Dialog {
    /// press OK
    #[argh(switch)]
    accept: bool,
    /// press Cancel
    #[argh(switch)]
    dismiss: bool,
    /// the answer to a prompt
    #[argh(option, arg_name = "text")]
    prompt: Option<String>,
    /// answer only this open dialog
    #[argh(option, arg_name = "id")]
    dialog_id: Option<String>,
}

impl Command for Dialog {
    const SCOPE: Scope = Scope::Action;

    fn run(self, cli: &Invocation) -> Printed {
        if self.accept == self.dismiss {
            return Err(Error::Invalid("give exactly one of --accept and --dismiss".to_owned()).into());
        }
        let reply = cli.send(&dialogs::Answer {
            accept: Some(self.accept),
            prompt_text: self.prompt.map(Verbatim),
            dialog_id: self.dialog_id,
            ..Default::default()
        })?;
        let text =
            reply.get("answered").map_or("dialog armed".to_owned(), |id| format!("dialog {} answered", inline(id)));
        Ok(report(reply, text))
    }
}
