//! Commands that take a tab to another page, and answer its dialogs.

use argh::{ArgsInfo, FromArgs};

use super::action_text::Report;
use super::{Command, Context, Next, Output, Reach, Simple};
use crate::api::request::require;
use crate::api::{AnswerDialog, Back, Effects, Forward, Navigate, OnPage, Reload, Result, Verbatim};
use crate::text::quote::one_line;

impl Command for Navigate {
    fn reach(&self) -> Reach {
        Reach::Action
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let url = self.url.clone();
        Ok(cx.send(self, |_, reply| arrival(&reply, "navigated to"))?.naming_host(url, cx))
    }
}

impl Simple for Back {
    const REACH: Reach = Reach::Action;

    fn output(&self, reply: Self::Reply) -> Output {
        arrival(&reply, "went back to")
    }
}

impl Simple for Forward {
    const REACH: Reach = Reach::Action;

    fn output(&self, reply: Self::Reply) -> Output {
        arrival(&reply, "went forward to")
    }
}

impl Simple for Reload {
    const REACH: Reach = Reach::Action;

    fn output(&self, reply: Self::Reply) -> Output {
        arrival(&reply, "reloaded")
    }
}

fn arrival(reply: &OnPage<Effects>, verb: &str) -> Output {
    let led_to_file = reply.download.is_some() || reply.note.is_some();
    let verb = if led_to_file { "stayed at" } else { verb };
    Report::from(&**reply).output(format!("{verb} {}", one_line(&reply.url)))
}

/// Answer the open alert, confirm or prompt, or else that of the next action.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "dialog", example = "tabhand dialog --accept --prompt Ada\ntabhand dialog --dismiss")]
pub struct DialogCommand {
    /// press OK
    #[argh(switch)]
    accept: bool,
    /// press Cancel
    #[argh(switch)]
    dismiss: bool,
    /// the answer to a prompt
    #[argh(option, arg_name = "text")]
    prompt: Option<Verbatim>,
    /// answer only this open dialog
    #[argh(option, arg_name = "id")]
    dialog_id: Option<String>,
}

impl Command for DialogCommand {
    fn reach(&self) -> Reach {
        Reach::Action
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        require(self.accept != self.dismiss, "give exactly one of --accept and --dismiss")?;
        let answer = AnswerDialog { accept: self.accept, prompt_text: self.prompt, dialog_id: self.dialog_id };
        cx.send(answer, |_, reply| {
            let answered = reply.answered.as_ref().map(|id| format!("dialog {} answered", one_line(id)));
            Report::from(&reply.effects).output(answered.unwrap_or_else(|| "dialog armed".to_owned()))
        })
    }
}
