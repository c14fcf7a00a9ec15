//! `tabhand ask`.

use argh::{ArgsInfo, FromArgs};

use super::{Local, view};
use crate::api::reply::decode;
use crate::api::{self, Call, FailureKind, LookReply, OnPage, Result};
use crate::cli::Invocation;
use crate::cli::print::tell;
use crate::commands::{Output, Reach};

/// Ask a person for a hand in the live view, and show the page once they hand it back.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "ask", example = "tabhand ask 'Please sign in'")]
#[argh(note = "It waits 10 minutes, or --timeout-ms up to an hour. It fails if the person declines.")]
pub struct Ask {
    /// what the person is to do
    #[argh(positional)]
    text: String,
}

impl Local for Ask {
    const REACH: Reach = Reach::Tab;

    fn run(self, cli: &Invocation) -> Result<Output> {
        let ask = |needs_view| cli.send(&Call::new(&api::Ask { text: self.text.clone(), needs_view }, &cli.scope()));
        let json = match ask(true) {
            Err(failure) if failure.kind == FailureKind::NoView => {
                // The daemon may have been started away from the desktop that this command has.
                let is_local = cli.flags.url.is_none() && cli.flags.node.is_none();
                if is_local {
                    view::open_if_desktop(cli, None)?;
                }
                let place = if is_local { "" } else { " on the browser's machine" };
                tell(&format!("waiting for a person; `tabhand view`{place} shows them the request"));
                ask(false)
            }
            answered => answered,
        }?;
        Ok(Output::new(decode::<OnPage<LookReply>>(&json)?.rest.view).or_json(json))
    }
}
