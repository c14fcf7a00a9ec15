//! `cdp-url`.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach};
use crate::api::request::require_or;
use crate::api::{CloseRelay, OpenRelay, Result};
use crate::text::quote::one_line;

/// Print a WebSocket address at which Playwright, Puppeteer or DevTools can join the browser.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "cdp-url", example = "tabhand cdp-url\ntabhand cdp-url --tab\ntabhand cdp-url --close")]
#[argh(note = "Whoever has the address controls the browser. It is good until the browser stops, or --close.")]
pub struct CdpUrlCommand {
    /// the address of one tab, for DevTools
    #[argh(switch)]
    tab: bool,
    /// disconnect all clients, and close the port
    #[argh(switch)]
    close: bool,
}

impl Command for CdpUrlCommand {
    fn reach(&self) -> Reach {
        Reach::Tab
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        if !self.close {
            return cx.send(OpenRelay { tab: self.tab }, |_, reply| {
                Output::new(one_line(reply.tab_url.as_ref().unwrap_or(&reply.url)))
            });
        }
        require_or(!self.tab && cx.scope.tab.is_none(), "--close ends the relay for all tabs", "name none with it")?;
        cx.send(CloseRelay {}, |_, reply| Output::new(if reply.closed { "relay closed" } else { "no relay was open" }))
    }
}
