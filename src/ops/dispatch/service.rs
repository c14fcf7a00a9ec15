//! What the daemon holds, and the one entrance to its operations.

use std::sync::Arc;
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};

use super::feed::{Activity, Summary};
use super::sessions::{self, Sessions};
use super::tickets::Tickets;
use super::trace_steps::{self, TraceStep};
use super::{bounds, handlers, masking};
use crate::api::reply::Notices;
use crate::api::{Call, Failure, FailureKind, OperationClass, Result, Scope};
use crate::browser::{Profiles, recording};
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::log;
use crate::host::secret_store::SecretStore;
use crate::ops::Context;
use crate::ops::annotations::Annotations;
use crate::ops::asking::Requests;
use crate::ops::history::Histories;
use crate::ops::screencast::{Admission, TICKET_LIFETIME};
use crate::runtime::task::spawn;

pub struct Service {
    pub home: Home,
    pub config: Arc<ConfigFile>,
    pub secrets: SecretStore,
    pub profiles: Profiles,
    pub sessions: Sessions,
    pub screencasts: Tickets<Admission>,
    pub activity: Activity,
    pub annotations: Annotations,
    pub requests: Requests,
    /// Of the calls that have no session.
    pub histories: Histories,
    /// Ends once the recordings that a killed daemon left have been saved.
    pub recovery: Shared<BoxFuture<'static, ()>>,
}

impl Service {
    pub fn new(home: Home) -> Result<Arc<Self>> {
        let config = Arc::new(ConfigFile::new(&home));
        config.current()?;
        let profiles = Profiles::new(home.clone(), Arc::clone(&config));
        // A recording that is recovered is masked too. If the store is unreadable, the calls say so.
        let secrets = SecretStore::new(&home);
        secrets.current().ok();
        let recovery = spawn(recording::recover(&home)).map(drop).boxed().shared();
        Ok(Arc::new(Self {
            recovery,
            home,
            config,
            secrets,
            sessions: Sessions::default(),
            screencasts: Tickets::lasting(TICKET_LIFETIME),
            activity: Activity::default(),
            annotations: Annotations::default(),
            requests: Requests::default(),
            histories: Histories::default(),
            profiles,
        }))
    }

    /// Runs a call, and gives its reply as JSON. Dropping the future cancels the call.
    pub async fn dispatch(self: &Arc<Self>, mut call: Call) -> Result<String> {
        let folders = std::mem::take(&mut call.folders);
        let (route, fields) = call.into_fields()?;
        let (spec, config) = (route.spec_for(&fields), self.config.current()?);
        match spec.class {
            OperationClass::Diagnosis => {}
            // A browser or a recording can be stopped even while a policy that we cannot read closes all else.
            OperationClass::Management => config.require_switched_on()?,
            _ => config.require_enabled()?,
        }
        // Without the secrets we could not mask them, so no page is read.
        if let Some(unreadable) = self.secrets.current().err().filter(|_| spec.class.concerns_page()) {
            return Err(unreadable);
        }
        let mut scope = Scope { folders, ..Scope::read_place(&fields)? };
        bounds::check_offered(self, &scope, spec)?;
        let (summary, logged) = (Summary::of(route, &fields), trace_steps::logged_fields(route, &fields));
        // A refusal from here on shows in the feed and in a trace.
        let job = scope.read_options(&fields, route).and_then(|()| handlers::prepare(route.operation, fields));
        // A call that misspells a bound must not begin a session that has none.
        let is_new = scope.session.as_ref().is_some_and(|name| self.sessions.named(name).is_none());
        let enters = spec.class.enters_session() && (job.is_ok() || !is_new);
        let session_use = if enters { sessions::enter(self, &mut scope)? } else { None };
        let (class, detail) = job.as_ref().map_or((spec.class, None), |job| (job.class, job.feed_detail.clone()));
        let active = self.activity.begin(summary.map(|summary| summary.with_detail(detail)), class);
        let cx = Context::new(Arc::clone(self), config, scope, spec, session_use, active);

        let (step, began) = (TraceStep::begin(&cx, route, logged).await, Instant::now());
        let mut outcome = cx.call.run(async { job?.run(&cx, spec).await }).await;
        let (method, status) = (route.method.as_str(), outcome.as_ref().map_or_else(Failure::status, |_| 200));
        log::debug(format_args!("{method} {} {status} in {} ms", route.path, began.elapsed().as_millis()));
        if let Some(step) = step {
            step.end(&cx, outcome.as_ref().err()).await;
        }
        if let Ok(answer) = &mut outcome {
            if route.spec.observes {
                cx.writes_judged().await;
            }
            let held_writes = cx.bounds().map(|bounds| bounds.ledger.held()).unwrap_or_default();
            Notices { session_notice: cx.take_notice(), held_writes }.add_to(&mut answer.json);
        }
        match outcome {
            Ok(answer) => Ok(masking::masked_reply(answer.json, &route.spec)),
            Err(failure) => Err(with_session_notice(failure, &cx)),
        }
    }

    pub async fn shutdown(&self) {
        self.profiles.stop_all().await;
        self.recovery.clone().await;
    }
}

/// The loss of a session's tabs and cookies, or its bounds, may be what explains these failures.
fn with_session_notice(failure: Failure, cx: &Context) -> Failure {
    use FailureKind::{ActFailed, Conflict, NotFound, Timeout};
    cx.bounds().inspect(|bounds| bounds.ledger.forget_news_in(&failure.explanation().cause));
    let notice = matches!(failure.kind, NotFound | Conflict | ActFailed | Timeout).then(|| cx.take_notice()).flatten();
    notice.into_iter().fold(failure, Failure::noting)
}
