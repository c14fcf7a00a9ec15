//! Listing and ending sessions.

use super::dispatch::bounds;
use super::{Context, Handler, promptly};
use crate::api::{Done, EndSession, EndSessionReply, Failure, ListSessions, ListSessionsReply, Result};
use crate::browser::{SessionCleanup, run_to_completion};
use crate::host::session_names;

impl Handler for ListSessions {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let mut sessions = cx.service.sessions.list();
        if bounds::is_bounded(&cx.service, &cx.scope)? {
            sessions.retain(|listed| Some(&listed.name) == cx.scope.session.as_ref());
        }
        Ok(ListSessionsReply { sessions })
    }
}

impl Handler for EndSession {
    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let Some(session) = cx.service.sessions.named(&self.name) else {
            let ended = session_names::remove(&cx.service.home, &self.name);
            return Ok(Done::with(EndSessionReply { ended, ..EndSessionReply::default() }));
        };
        if promptly(async { Ok(session.has_held_tab().await) }).await? {
            return Err(Failure::person_has_control("nothing was done"));
        }
        cx.service.sessions.remove(&session);
        session_names::remove(&cx.service.home, &self.name);
        let SessionCleanup { closed_tabs, saved } =
            promptly(run_to_completion(async move { Ok(session.end().await) })).await?;
        Ok(Done::with(EndSessionReply { ended: true, closed_tabs, saved }))
    }
}
