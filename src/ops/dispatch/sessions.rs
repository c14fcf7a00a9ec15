//! The live sessions. Each begins with the first call that names it, and ends on request or when it has long been idle.

use std::collections::{BTreeMap, btree_map};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::bounds;
use crate::api::{Call, Failure, Operation, Result, Scope, SessionInfo, Step, fields};
use crate::browser::bounds::SessionBounds;
use crate::browser::{AgentSession, check_name};
use crate::host::session_names::Confinement;
use crate::host::{log, session_names};
use crate::ops::Service;
use crate::ops::history::Histories;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

const MOST_SESSIONS: usize = 256;

#[derive(Default)]
pub struct Sessions(Mutex<BTreeMap<String, Live>>);

struct Live {
    session: Arc<AgentSession>,
    usage: watch::Sender<Usage>,
    /// The profile of its latest call.
    profile: Option<String>,
    histories: Arc<Histories>,
}

impl Sessions {
    pub fn list(&self) -> Vec<SessionInfo> {
        let describe = |Live { session, usage, .. }: &Live| {
            let Usage { calls, last_ended } = *usage.borrow();
            let idle_seconds = if calls == 0 { last_ended.elapsed().as_secs() } else { 0 };
            let bounds = session.bounds.as_ref().map(|bounds| bounds.bounds().clone());
            SessionInfo { name: session.name.clone(), isolated: session.isolated, bounds, idle_seconds }
        };
        self.0.locked().values().map(describe).collect()
    }

    /// The name and the bounds of each session that has any.
    pub fn bounded(&self) -> Vec<(String, Arc<SessionBounds>)> {
        self.0.locked().iter().filter_map(|(name, live)| Some((name.clone(), live.session.bounds.clone()?))).collect()
    }

    pub fn named(&self, name: &str) -> Option<Arc<AgentSession>> {
        self.0.locked().get(name).map(|live| Arc::clone(&live.session))
    }

    pub fn remove(&self, session: &Arc<AgentSession>) {
        self.0.locked().retain(|_, live| !Arc::ptr_eq(&live.session, session));
    }

    /// The sessions that have a call under way on this profile.
    pub fn at_work_on(&self, profile: &str) -> Vec<String> {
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

/// One call's use of a session. The session is not idle while this exists.
pub struct SessionUse {
    pub histories: Arc<Histories>,
    pub session: Arc<AgentSession>,
    usage: watch::Sender<Usage>,
}

impl Drop for SessionUse {
    fn drop(&mut self) {
        self.usage.send_modify(|usage| *usage = Usage { calls: usage.calls - 1, last_ended: Instant::now() });
    }
}

/// Enters the session that the request names, if it names one. A bounded session decides the call's profile.
pub fn enter(service: &Arc<Service>, scope: &mut Scope) -> Result<Option<SessionUse>> {
    let isolated = scope.isolated;
    let Some(name) = scope.session.clone() else {
        let nameless = |cause| Err(Failure::invalid(cause).suggest(Step::NameSession, "names one"));
        return match (isolated, scope.bounds.is_empty()) {
            (true, _) => nameless("isolated needs a session to isolate"),
            (_, false) => nameless("bounds need a session to bound"),
            _ => Ok(None),
        };
    };
    check_name("a session's name", &name)?;
    let confinement = bounds::settle(service, &name, scope)?;
    scope.profile = confinement.as_ref().map(|it| it.profile.clone()).or(scope.profile.take());
    let mut sessions = service.sessions.0.locked();
    if sessions.len() >= MOST_SESSIONS && !sessions.contains_key(&name) {
        return Err(Failure::conflict(format!("there are {MOST_SESSIONS} sessions already"))
            .suggest(Step::ListSessions, "lists them, so that one can be ended"));
    }
    let Live { session, usage, profile, histories } = match sessions.entry(name.clone()) {
        btree_map::Entry::Occupied(live) => live.into_mut(),
        btree_map::Entry::Vacant(place) => place.insert(begin(service, &name, isolated, confinement)?),
    };
    if isolated && !session.isolated {
        return Err(Failure::conflict(format!("session \"{name}\" is not isolated"))
            .suggest(Step::EndSession(name), "ends it, or use another name"));
    }
    *profile = service.config.in_force().profile(scope.profile.as_deref()).ok().map(|settings| settings.name.clone());
    usage.send_modify(|usage| usage.calls += 1);
    Ok(Some(SessionUse { session: Arc::clone(session), usage: usage.clone(), histories: Arc::clone(histories) }))
}

/// A name that was isolated or bounded stays so until a request ends its session.
fn begin(
    service: &Arc<Service>,
    name: &str,
    asks_for_isolation: bool,
    confinement: Option<Confinement>,
) -> Result<Live> {
    let was_isolated = session_names::is_isolated(&service.home, name)?;
    let bounds = confinement.map(SessionBounds::new).transpose()?;
    let session = AgentSession::new(name.to_owned(), asks_for_isolation || was_isolated, bounds);
    if let Some(bounds) = &session.bounds {
        session_names::confine(&service.home, name, &bounds.confinement)?;
    } else if session.isolated {
        session_names::add(&service.home, name)?;
    }
    if was_isolated {
        session.note_cookie_loss("it was idle for too long, the daemon ended, or they are on another machine");
    }
    let (usage, watched) = watch::channel(Usage { calls: 0, last_ended: Instant::now() });
    spawn(expire(Arc::clone(service), Arc::clone(&session), watched));
    Ok(Live { session, usage, profile: None, histories: Arc::default() })
}

/// For a call that goes to a node. A name that is isolated on one machine must not get the cookies of another.
pub fn carry_isolation(service: &Service, call: &mut Call) -> Result<()> {
    let (home, is_ending) = (&service.home, call.route()?.operation == Operation::EndSession);
    let field = |name| call.query.get(name).or(call.body.get(name));
    let name = match is_ending {
        true => call.clone().into_fields()?.1.get("name").and_then(fields::trimmed),
        false => field("session").and_then(fields::trimmed),
    };
    let Some(name) = name.filter(|name| check_name("a session's name", name).is_ok()) else { return Ok(()) };
    // A session that is live here already knows whether it is isolated.
    if !service.sessions.0.locked().contains_key(&name) {
        if is_ending {
            session_names::remove(home, &name);
        } else if field("isolated").and_then(fields::boolean) == Some(true) {
            session_names::add(home, &name)?;
        }
    }
    if !is_ending && session_names::is_isolated(home, &name)? {
        call.query.insert("isolated".into(), true.into());
    }
    Ok(())
}

async fn expire(service: Arc<Service>, session: Arc<AgentSession>, mut usage: watch::Receiver<Usage>) {
    // The channel closes once the session has been ended by request.
    while usage.wait_for(|usage| usage.calls == 0).await.is_ok() {
        let idle_time = service.config.in_force().session_idle_time.unwrap_or(Duration::MAX);
        match timeout(idle_time, usage.changed()).await {
            Ok(Ok(())) => {}
            Ok(Err(_)) => return,
            Err(_) if session.is_used_by_others(idle_time).await || usage.has_changed().unwrap_or(true) => {}
            Err(_) => {
                service.sessions.remove(&session);
                let closed = session.end().await.closed_tabs;
                return log::info(format_args!("session {}: ended for being idle, with {closed} tabs", session.name));
            }
        }
    }
}
