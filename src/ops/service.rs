//! What the daemon holds, and the one entrance to its operations.

use std::sync::Arc;
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};

use super::activity::Activity;
use super::annotations::Annotations;
use super::screencast::{Admission, TICKET_LIFETIME};
use super::sessions::{self, Sessions};
use super::tickets::Tickets;
use super::trace_steps::Step;
use super::{Call, Context, Nature, routes};
use crate::browser::{Profiles, recordings};
use crate::error::{Error, Result};
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::log;
use crate::task::spawn;

pub struct Service {
    pub home: Home,
    pub config: Arc<ConfigFile>,
    pub profiles: Profiles,
    pub(super) sessions: Sessions,
    pub screencasts: Tickets<Admission>,
    pub activity: Activity,
    pub annotations: Annotations,
    /// Ends once the recordings that a killed daemon left have been saved.
    pub(super) recovery: Shared<BoxFuture<'static, ()>>,
}

impl Service {
    pub fn new(home: Home) -> Result<Arc<Self>> {
        let config = Arc::new(ConfigFile::new(&home));
        config.current()?;
        let profiles = Profiles::new(home.clone(), Arc::clone(&config));
        let recovery = spawn(recordings::recover(&home)).map(drop).boxed().shared();
        Ok(Arc::new(Self {
            recovery,
            home,
            config,
            sessions: Sessions::default(),
            screencasts: Tickets::lasting(TICKET_LIFETIME),
            activity: Activity::default(),
            annotations: Annotations::default(),
            profiles,
        }))
    }

    /// Runs an operation, and gives its reply as JSON. Dropping the future cancels the operation.
    pub async fn dispatch(self: &Arc<Self>, call: Call) -> Result<String> {
        let (route, fields) = routes::find(call)?;
        let config = self.config.current()?;
        if route.nature.needs_control_enabled() {
            // What ends a browser or a recording works while a policy that we cannot read closes all else.
            if route.nature == Nature::Management { config.require_switched_on()? } else { config.require_enabled()? }
        }
        let visit = if route.nature.enters_session() { sessions::visit(self, &fields)? } else { None };
        let errand = self.activity.begin(route, &fields);
        let cx = Context::new(Arc::clone(self), config, visit, errand, &fields);
        let (step, began) = (Step::begin(&cx, route, &fields).await, Instant::now());
        let reply = cx.errand.run((route.run)(fields, &cx)).await;
        let (method, status) = (route.method.as_str(), reply.as_ref().map_or_else(Error::status, |_| 200));
        log::debug(format_args!("{method} {} {status} in {} ms", route.path, began.elapsed().as_millis()));
        if let Some(step) = step {
            step.end(&cx, reply.as_ref().err()).await;
        }
        cx.with_notice(reply).map(|json| super::outgoing::masked(route.path, json))
    }

    pub async fn shutdown(&self) {
        self.profiles.stop_all().await;
        self.recovery.clone().await;
    }
}
