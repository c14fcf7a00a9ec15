//! Runs a call of the tool against the daemon, in its session and in its turn.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::Value;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::elicitation::Elicitation;
use super::request::ToolRequest;
use super::result::ToolResult;
use super::{advice, replies, schema};
use crate::api::fields::Fields;
use crate::api::{EndSession, Failure, Machine, Result, Scope};
use crate::client::{Client, LocalDaemon, Socket};
use crate::config::Config;
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::random;

const MOST_SESSIONS: usize = 1024;
/// Hosts kill a server that takes much longer to exit.
const TIME_TO_END: Duration = Duration::from_secs(2);

pub struct Tool {
    pub elicitation: Elicitation,
    home: Home,
    client: Client,
    config: ConfigFile,
    /// What the user chose on the command line. Without a session there, the server makes its own, and ends it on exit.
    chosen: Scope,
    session: String,
    /// The sessions to end on exit, each on its machine.
    made: RefCell<HashSet<Scope>>,
    turns: RefCell<HashMap<Scope, Weak<Mutex<()>>>>,
}

impl Tool {
    pub fn new(home: Home, chosen: Scope) -> Self {
        let session = chosen.session.clone().unwrap_or_else(|| format!("mcp-{}", random::hex(4)));
        let (client, (made, turns)) = (Client::of(LocalDaemon::new(home.clone())), Default::default());
        let elicitation = Elicitation::new(client.clone(), session.trim().to_owned());
        Self { elicitation, config: ConfigFile::new(&home), home, client, chosen, session, made, turns }
    }

    pub fn definition(&self) -> Value {
        schema::definition(!self.config_says(|config| !config.evaluate_enabled))
    }

    pub async fn call(&self, arguments: Fields) -> Value {
        let request = match ToolRequest::read(arguments, self.config_says(|config| config.efficient_snapshots)) {
            Ok(request) => request,
            Err(failure) => return advice::refusal(&failure).into_json(),
        };
        if let Err(failure) = self.check_profile(&request) {
            return advice::refusal(&failure).into_json();
        }
        let scope = self.scope_of(&request);
        let _lock = self.turn(&request, &scope).await;
        let mut result = match self.run(&request, &scope).await {
            Ok(result) => result,
            Err(failure) if advice::calls_for_a_snapshot(&failure) => {
                advice::failure(&failure, replies::view(&self.client, &scope).await.ok().as_deref())
            }
            Err(failure) => advice::failure(&failure, None),
        };
        scope
            .session
            .and_then(|session| self.client.take_session_notice(&session))
            .inspect(|notice| result.quote(&request.action, notice));
        result.into_json()
    }

    pub async fn end_sessions(&self) {
        if !matches!(Socket::connect(&self.home), Ok(Some(_))) {
            return;
        }
        let end = async |scope: Scope| {
            let request = EndSession { name: scope.session.unwrap_or_default() };
            self.client.send_async(&Scope { machine: scope.machine, ..Scope::default() }, &request).await
        };
        // One that cannot be ended now expires later.
        let _ = tokio::time::timeout(TIME_TO_END, join_all(self.made.take().into_iter().map(end))).await;
    }

    /// A config that cannot be read is the daemon's to report.
    fn config_says(&self, setting: fn(&Config) -> bool) -> bool {
        self.config.current().is_ok_and(|config| setting(&config))
    }

    /// A session is bounded to the profile of its first call, so the model must not choose that.
    fn check_profile(&self, request: &ToolRequest) -> Result<()> {
        let Some(asked) = request.scope.profile.as_deref().filter(|_| !self.chosen.bounds.is_empty()) else {
            return Ok(());
        };
        let config = self.config.current()?;
        let own = &config.profile(self.chosen.profile.as_deref())?.name;
        match config.profile(Some(asked)) {
            Ok(asked) if asked.name == *own => Ok(()),
            _ => {
                Err(Failure::invalid(format!("this tool is bounded to profile \"{own}\"")).advice("leave profile out"))
            }
        }
    }

    /// Where the call goes, and any that follow it up. A session that the model names lies within the server's own.
    fn scope_of(&self, request: &ToolRequest) -> Scope {
        let (asked, chosen) = (request.scope.clone(), self.chosen.clone());
        let scope = Scope {
            profile: asked.profile.or(chosen.profile),
            session: Some(asked.session.map_or(self.session.clone(), |name| format!("{}.{name}", self.session))),
            isolated: chosen.isolated,
            bounds: chosen.bounds,
            folders: chosen.folders,
            tab: asked.tab,
            machine: match (asked.machine, chosen.machine) {
                (Machine::Configured, chosen) | (Machine::Node(None), chosen @ Machine::Node(_)) => chosen,
                (asked, _) => asked,
            },
            ..Scope::default()
        };
        if self.chosen.session.is_none() && self.made.borrow().len() < MOST_SESSIONS {
            self.made.borrow_mut().insert(Scope { profile: None, tab: None, ..scope.clone() });
        }
        scope
    }

    /// A model that sends several calls at once means them in order.
    async fn turn(&self, request: &ToolRequest, scope: &Scope) -> Option<OwnedMutexGuard<()>> {
        if !request.waits_its_turn() {
            return None;
        }
        let queue = {
            let mut turns = self.turns.borrow_mut();
            turns.retain(|_, queue| queue.strong_count() > 0);
            let queue: Arc<Mutex<()>> = turns.get(scope).and_then(Weak::upgrade).unwrap_or_default();
            turns.insert(scope.clone(), Arc::downgrade(&queue));
            queue
        };
        Some(queue.lock_owned().await).filter(|_| request.holds_its_turn())
    }

    async fn run(&self, request: &ToolRequest, scope: &Scope) -> Result<ToolResult> {
        let mut last = Default::default();
        for mut call in request.calls.iter().cloned() {
            scope.write_to(&mut call);
            last = tokio::select! {
                reply = self.client.call_async(scope, call) => reply?,
                never = self.elicitation.watch(request.operation) => match never {},
            };
        }
        let (json, common) = last;
        if !common.held_writes.is_empty() {
            self.elicitation.wake();
        }
        replies::result_of(request, &json, common, &self.client, scope).await
    }
}
