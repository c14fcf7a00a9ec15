//! Commands about sessions.

use argh::{ArgsInfo, FromArgs};

use super::files::with_aside_remarks;
use super::output::{inline, listing};
use super::{Command, Invocation, Output, Printed, Scope};
use crate::error::Error;
use crate::ops::sessions;

/// List the sessions.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "sessions", example = "tabhand --session shop open https://example.com\ntabhand sessions")]
pub struct Sessions {}

impl Command for Sessions {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let reply = cli.send(&sessions::List {})?;
        let text = listing(&reply["sessions"], "There are no sessions.", |session| {
            let isolated = if session["isolated"] == true { " [isolated]" } else { "" };
            format!("{}{isolated}: idle for {} s", inline(&session["name"]), session["idleSeconds"])
        });
        Ok(Output::new(reply, text))
    }
}

/// End a session, and close the tabs that it opened.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "end-session", example = "tabhand end-session shop")]
pub struct EndSession {
    /// the session (default: that of --session or $TABHAND_SESSION)
    #[argh(positional)]
    name: Option<String>,
}

impl Command for EndSession {
    const SCOPE: Scope = Scope::Profile;

    fn run(self, cli: &Invocation) -> Printed {
        let name = self.name.or_else(|| cli.session()).filter(|name| !name.trim().is_empty());
        let name = name.ok_or_else(|| Error::Invalid("name the session; `tabhand sessions` lists them".to_owned()))?;
        let reply = cli.send(&sessions::End { name: name.clone() })?;
        let text = if reply["ended"] == true {
            format!("ended session {name}; closed {} tab(s)", reply["closedTabs"])
        } else {
            format!("there is no session {name:?}; it may have expired")
        };
        Ok(with_aside_remarks(reply, text))
    }
}
