//! `ask` as a line of a flow. On the command line it is `cli/local/ask.rs`, which can talk to the person meanwhile.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach};
use crate::api::{Ask, Result};

/// Ask a person for a hand in the live view, and wait until they hand the tab back.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "ask")]
pub struct AskLine {
    /// what the person is to do
    #[argh(positional)]
    text: String,
}

impl Command for AskLine {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    /// A flow says nothing until it ends, so it must not wait for a person who does not know of it.
    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        cx.send(Ask { text: self.text, needs_view: true }, |_, reply| Output::new(reply.rest.view))
    }
}
