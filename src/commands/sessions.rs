//! Commands about sessions.

use argh::{ArgsInfo, FromArgs};

use super::{Command, Context, Next, Output, Reach, Simple, listing};
use crate::api::{Bounds, EndSession, Failure, ListSessions, Result, SessionInfo, Step};
use crate::text::quote::one_line;

impl Simple for ListSessions {
    const REACH: Reach = Reach::Profile;

    fn output(&self, reply: Self::Reply) -> Output {
        Output::new(listing(
            &reply.sessions,
            "There are no sessions.",
            |SessionInfo { name, isolated, bounds, idle_seconds }| {
                let kind = bounds.as_ref().map(Bounds::in_words).or(isolated.then(|| "isolated".to_owned()));
                let kind = kind.map(|kind| format!(" [{kind}]")).unwrap_or_default();
                format!("{}{kind}: idle for {idle_seconds} s", one_line(name))
            },
        ))
    }
}

/// End a session, and close the tabs that it opened.
#[derive(FromArgs, ArgsInfo)]
#[argh(subcommand, name = "end-session", example = "tabhand end-session shop")]
pub struct EndSessionCommand {
    /// the session (default: that of --session or $TABHAND_SESSION)
    #[argh(positional)]
    name: Option<String>,
}

impl Command for EndSessionCommand {
    fn reach(&self) -> Reach {
        Reach::Profile
    }

    fn start<'a>(self, cx: &'a Context) -> Result<Next<'a>> {
        let name = self.name.or_else(|| cx.scope.session.clone()).filter(|name| !name.trim().is_empty());
        let name =
            name.ok_or_else(|| Failure::invalid("name the session").suggest(Step::ListSessions, "lists them"))?;
        // The user ends a session from outside it.
        let cx = cx.with_scope(|scope| (scope.session, scope.bounds) = Default::default());
        cx.send(EndSession { name }, |EndSession { name }, reply| {
            let text = match reply.ended {
                true => format!("ended session {name}; closed {} tab(s)", reply.closed_tabs),
                false => format!("there is no session {name:?}; it may have expired"),
            };
            Output::new(text).saved_recordings(&reply.saved)
        })
    }
}
