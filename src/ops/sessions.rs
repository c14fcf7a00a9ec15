//! Sessions: each begins with the first request that names it, and ends on request or after a long idle spell.

use std::collections::{BTreeMap, btree_map};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::dispatch::routes;
use super::{Call, Context, Done, Fields, Method, Operation, OperationClass, Service, promptly};
use crate::api::fields;
use crate::browser::{AgentSession, Left, check_name, to_the_end};
use crate::error::{Error, Result};
use crate::host::{isolated_names, log};
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

const MOST_SESSIONS: usize = 256;

#[derive(Default)]
pub struct Sessions(Mutex<BTreeMap<String, Live>>);

struct Live {
    session: Arc<AgentSession>,
    usage: watch::Sender<Usage>,
    /// That of its latest call.
    profile: Option<String>,
}

impl Sessions {
    /// The sessions that have a call under way on this profile.
    pub(super) fn at_work_on(&self, profile: &str) -> Vec<String> {
        let sessions = self.0.locked();
        let is_at_work = |live: &&Live| live.usage.borrow().calls > 0 && live.profile.as_deref() == Some(profile);
        sessions.values().filter(is_at_work).map(|live| live.session.name.clone()).collect()
    }
}

#[derive(Clone, Copy)]
struct Usage {
    calls: usize,
    last_ended: Instant,
}

/// One request's use of a session, during which it is not idle.
pub struct SessionUse {
    pub session: Arc<AgentSession>,
    usage: watch::Sender<Usage>,
}

impl Drop for SessionUse {
    fn drop(&mut self) {
        self.usage.send_modify(|usage| *usage = Usage { calls: usage.calls - 1, last_ended: Instant::now() });
    }
}

/// Enters the session that the request names, if it names one.
pub(super) fn visit(service: &Arc<Service>, fields: &Fields) -> Result<Option<SessionUse>> {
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
    let Live { session, usage, profile } = match sessions.entry(name.clone()) {
        btree_map::Entry::Occupied(live) => live.into_mut(),
        btree_map::Entry::Vacant(place) => place.insert(begin(service, &name, isolated)?),
    };
    if isolated && !session.isolated {
        return Err(Error::Conflict(format!(
            "session \"{name}\" began without --isolated; use another name, or run `tabhand end-session {name}` first"
        )));
    }
    let (config, asked) = (service.config.in_force(), fields.get("profile").and_then(fields::trimmed));
    *profile = config.profile(asked.as_deref()).ok().map(|settings| settings.name.clone());
    usage.send_modify(|usage| usage.calls += 1);
    Ok(Some(SessionUse { session: Arc::clone(session), usage: usage.clone() }))
}

/// A name that was isolated is so again, until it is ended by request.
fn begin(service: &Arc<Service>, name: &str, asks_for_isolation: bool) -> Result<Live> {
    let was_isolated = isolated_names::contains(&service.home, name)?;
    let session = AgentSession::new(name.to_owned(), asks_for_isolation || was_isolated);
    if session.isolated {
        isolated_names::add(&service.home, name)?;
    }
    if was_isolated {
        session.note_loss("it was idle for too long, the daemon ended, or they are on another machine");
    }
    let (usage, watched) = watch::channel(Usage { calls: 0, last_ended: Instant::now() });
    spawn(expire(Arc::clone(service), Arc::clone(&session), watched));
    Ok(Live { session, usage, profile: None })
}

/// For a call that goes to a node. A name that is isolated on one machine must not get the cookies of another.
pub fn carry_isolation(service: &Service, call: &mut Call) -> Result<()> {
    let (home, is_ending) = (&service.home, routes::route_of(call)? == End::PATH);
    let field = |name| call.query.get(name).or(call.body.get(name));
    let name = match is_ending {
        true => routes::find(call.clone())?.1.get("name").and_then(fields::trimmed),
        false => field("session").and_then(fields::trimmed),
    };
    let Some(name) = name.filter(|name| check_name("a session's name", name).is_ok()) else { return Ok(()) };
    // A session that lives here has decided for itself.
    if !service.sessions.0.locked().contains_key(&name) {
        if is_ending {
            isolated_names::remove(home, &name);
        } else if field("isolated").and_then(fields::boolean) == Some(true) {
            isolated_names::add(home, &name)?;
        }
    }
    if !is_ending && isolated_names::contains(home, &name)? {
        call.query.insert("isolated".into(), true.into());
    }
    Ok(())
}

async fn expire(service: Arc<Service>, session: Arc<AgentSession>, mut usage: watch::Receiver<Usage>) {
    // The channel closes once the session has been ended by request.
    while usage.wait_for(|usage| usage.calls == 0).await.is_ok() {
        let spell = service.config.in_force().session_idle_time.unwrap_or(Duration::MAX);
        match timeout(spell, usage.changed()).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => return,
            Err(_) if session.is_needed(spell).await || usage.has_changed().unwrap_or(true) => {}
            Err(_) => {
                service.sessions.0.locked().retain(|_, live| !Arc::ptr_eq(&live.session, &session));
                let closed = session.end().await.closed_tabs;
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
    const NATURE: OperationClass = OperationClass::Sessions;
    type Reply = Listing;

    async fn run(self, cx: &Context) -> Result<Listing> {
        let entry = |Live { session, usage, .. }: &Live| {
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
    /// The files of the recordings that it had running.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    saved: Vec<PathBuf>,
}

impl Operation for End {
    const METHOD: Method = Method::Delete;
    const PATH: &'static str = "/sessions/:name";
    const NATURE: OperationClass = OperationClass::Sessions;
    type Reply = Done<Ended>;

    async fn run(self, cx: &Context) -> Result<Self::Reply> {
        let sessions = &cx.service.sessions.0;
        let Some(session) = sessions.locked().get(&self.name).map(|live| Arc::clone(&live.session)) else {
            let ended = isolated_names::remove(&cx.service.home, &self.name);
            return Ok(Done::with(Ended { ended, closed_tabs: 0, saved: Vec::new() }));
        };
        if promptly(async { Ok(session.has_held_tab().await) }).await? {
            return Err(Error::PersonHasControl { midway: false });
        }
        sessions.locked().retain(|_, live| !Arc::ptr_eq(&live.session, &session));
        isolated_names::remove(&cx.service.home, &self.name);
        let Left { closed_tabs, saved } = promptly(to_the_end(async move { Ok(session.end().await) })).await?;
        Ok(Done::with(Ended { ended: true, closed_tabs, saved }))
    }
}
