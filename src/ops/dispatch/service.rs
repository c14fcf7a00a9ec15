//! What the daemon holds, and the one entrance to its operations.

use std::sync::Arc;
use std::time::Instant;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, Shared};

use super::feed::Activity;
use super::routes;
use super::tickets::Tickets;
use super::trace_steps::Step;
use crate::browser::{Profiles, recording};
use crate::error::{Error, Result};
use crate::host::config_file::ConfigFile;
use crate::host::home::Home;
use crate::host::log;
use crate::ops::annotations::Annotations;
use crate::ops::screencast::{Admission, TICKET_LIFETIME};
use crate::ops::sessions::{self, Sessions};
use crate::ops::{Call, Context, OperationClass};
use crate::runtime::task::spawn;

pub struct Service {
    pub home: Home,
    pub config: Arc<ConfigFile>,
    pub profiles: Profiles,
    pub sessions: Sessions,
    pub screencasts: Tickets<Admission>,
    pub activity: Activity,
    pub annotations: Annotations,
    /// Ends once the recordings that a killed daemon left have been saved.
    pub recovery: Shared<BoxFuture<'static, ()>>,
}

impl Service {
    pub fn new(home: Home) -> Result<Arc<Self>> {
        let config = Arc::new(ConfigFile::new(&home));
        config.current()?;
        let profiles = Profiles::new(home.clone(), Arc::clone(&config));
        let recovery = spawn(recording::recover(&home)).map(drop).boxed().shared();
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
            if route.nature == OperationClass::Management {
                config.require_switched_on()?
            } else {
                config.require_enabled()?
            }
        }
        let visit = if route.nature.enters_session() { sessions::visit(self, &fields)? } else { None };
        let call = self.activity.begin(route, &fields);
        let cx = Context::new(Arc::clone(self), config, visit, call, &fields);
        let (step, began) = (Step::begin(&cx, route, &fields).await, Instant::now());
        let reply = cx.call.run((route.run)(fields, &cx)).await;
        let (method, status) = (route.method.as_str(), reply.as_ref().map_or_else(Error::status, |_| 200));
        log::debug(format_args!("{method} {} {status} in {} ms", route.path, began.elapsed().as_millis()));
        if let Some(step) = step {
            step.end(&cx, reply.as_ref().err()).await;
        }
        cx.with_notice(reply).map(|json| super::masking::masked(route.path, json))
    }

    pub async fn shutdown(&self) {
        self.profiles.stop_all().await;
        self.recovery.clone().await;
    }
}
