//! Sessions: each begins with the first request that names it, and ends on request or after a long idle spell.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::{Context, Done, Fields, Method, Nature, Operation, Service, fields, promptly};
use crate::browser::{AgentSession, check_name, to_the_end};
use crate::error::{Error, Result};
use crate::host::log;
use crate::sync::Locked;
use crate::task::spawn;

const MOST_SESSIONS: usize = 256;

#[derive(Default)]
pub struct Sessions(Mutex<BTreeMap<String, Live>>);

struct Live {
    session: Arc<AgentSession>,
    usage: watch::Sender<Usage>,
}

#[derive(Clone, Copy)]
struct Usage {
    calls: usize,
    last_ended: Instant,
}

/// One request's use of a session, during which it is not idle.
pub struct Visit {
    pub session: Arc<AgentSession>,
    usage: watch::Sender<Usage>,
}

impl Drop for Visit {
    fn drop(&mut self) {
        self.usage.send_modify(|usage| *usage = Usage { calls: usage.calls - 1, last_ended: Instant::now() });
    }
}

/// Enters the session that the request names, if it names one.
pub(super) fn visit(service: &Arc<Service>, fields: &Fields) -> Result<Option<Visit>> {
    let isolated = fields
        .get("isolated")
        .filter(|value| !value.is_null())
        .map(|value| fields::boolean(value).ok_or_else(|| Error::Invalid("isolated must be true or false".into())));
    let isolated = isolated.transpose()?.unwrap_or(false);
    let Some(name) = fields.get("session").and_then(fields::trimmed) else {
        let nameless = || Error::Invalid("isolated needs a session to isolate; add --session NAME".into());
        return if isolated { Err(nameless()) } else { Ok(None) };
    };
    check_name("a session's name", &name)?;
    let mut sessions = service.sessions.0.locked();
    if sessions.len() >= MOST_SESSIONS && !sessions.contains_key(&name) {
        return Err(Error::Conflict(format!(
            "there are {MOST_SESSIONS} sessions already; `tabhand sessions` lists them, and `tabhand end-session NAME` \
             ends one"
        )));
    }
    let Live { session, usage } = sessions.entry(name.clone()).or_insert_with(|| {
        let (usage, watched) = watch::channel(Usage { calls: 0, last_ended: Instant::now() });
        let session = AgentSession::new(name.clone(), isolated);
        spawn(expire(Arc::clone(service), Arc::clone(&session), watched));
        Live { session, usage }
    });
    if isolated && !session.isolated {
        return Err(Error::Conflict(format!(
            "session \"{name}\" began without --isolated; use another name, or run `tabhand end-session {name}` first"
        )));
    }
    usage.send_modify(|usage| usage.calls += 1);
    Ok(Some(Visit { session: Arc::clone(session), usage: usage.clone() }))
}

async fn expire(service: Arc<Service>, session: Arc<AgentSession>, mut usage: watch::Receiver<Usage>) {
    // The channel closes once the session has been ended by request.
    while usage.wait_for(|usage| usage.calls == 0).await.is_ok() {
        let spell = service.config.in_force().session_idle_time.unwrap_or(Duration::MAX);
        match timeout(spell, usage.changed()).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => return,
            Err(_) if session.has_held_tab().await => {}
            Err(_) => {
                service.sessions.0.locked().retain(|_, live| !Arc::ptr_eq(&live.session, &session));
                let closed = session.end().await;
                return log::info(format_args!("session {}: ended for being idle, with {closed} tabs", session.name));
            }
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct List {}

#[derive(Serialize)]
pub struct Listing {
    sessions: Vec<Entry>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    name: String,
    isolated: bool,
    idle_seconds: u64,
}

impl Operation for List {
    const METHOD: Method = Method::Get;
    const PATH: &'static str = "/sessions";
    const NATURE: Nature = Nature::Sessions;
    type Reply = Listing;

    async fn run(self, cx: &Context) -> Result<Listing> {
        let entry = |Live { session, usage }: &Live| {
            let Usage { calls, last_ended } = *usage.borrow();
            let idle_seconds = if calls == 0 { last_ended.elapsed().as_secs() } else { 0 };
            Entry { name: session.name.clone(), isolated: session.isolated, idle_seconds }
        };
        Ok(Listing { sessions: cx.service.sessions.0.locked().values().map(entry).collect() })
    }
}

#[derive(Serialize, Deserialize)]
pub struct End {
    pub name: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ended {
    /// False if there was no such session, as after it has expired.
    ended: bool,
    closed_tabs: usize,
}

impl Operation for End {
    const METHOD: Method = Method::Delete;
    const PATH: &'static str = "/sessions/:name";
    const NATURE: Nature = Nature::Sessions;
    type Reply = Done<Ended>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let sessions = &cx.service.sessions.0;
        let Some(session) = sessions.locked().get(&self.name).map(|live| Arc::clone(&live.session)) else {
            return Ok(Done::with(Ended { ended: false, closed_tabs: 0 }));
        };
        if promptly(async { Ok(session.has_held_tab().await) }).await? {
            return Err(Error::PersonHasControl { midway: false });
        }
        sessions.locked().retain(|_, live| !Arc::ptr_eq(&live.session, &session));
        let closed_tabs = promptly(to_the_end(async move { Ok(session.end().await) })).await?;
        Ok(Done::with(Ended { ended: true, closed_tabs }))
    }
}
