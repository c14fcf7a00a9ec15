//! Optional Playwright support: installing it, running it in a Node process (the sidecar), and its traces.
//!
//! A browser has one sidecar for each isolated session, and one for all other tabs. A sidecar starts when it is first
//! needed, and again after it has failed.

pub mod install;
mod process;
mod protocol;
pub mod trace;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

pub use process::Sidecar;
pub use protocol::Request;

use self::install::Playwright;
use super::Browser;
use super::relay::{Audience, Relay};
use crate::api::{Failure, Remedy, Result};
use crate::cdp::protocol::browser::BrowserContextId;
use crate::page::Tab;
use crate::runtime::deadline::Deadline;
use crate::runtime::on_drop::OnDrop;
use crate::runtime::sync::Locked;

const CONNECT_TIME: Duration = Duration::from_secs(25);

/// A browser's sidecars, by the browser context of their isolated session. `None` is the key for all other tabs.
#[derive(Default)]
pub(super) struct Sidecars {
    current: Mutex<HashMap<Option<BrowserContextId>, Slot>>,
    starting: tokio::sync::Mutex<()>,
}

struct Slot {
    sidecar: Weak<Sidecar>,
    /// Keeps the sidecar running between calls. If `None`, it ends when its last user drops it.
    keep_alive: Option<Arc<Sidecar>>,
}

impl Slot {
    fn end(self) {
        self.sidecar.upgrade().inspect(|sidecar| sidecar.end("was stopped"));
    }
}

impl Sidecars {
    pub(super) fn end(&self, context: &Option<BrowserContextId>) {
        self.current.locked().remove(context).into_iter().for_each(Slot::end);
    }

    pub(super) fn end_all(&self) {
        self.current.locked().drain().for_each(|(_, slot)| slot.end());
    }
}

impl Browser {
    /// The sidecar that can see this tab. Starts it if necessary.
    pub async fn sidecar_for(self: &Arc<Self>, tab: &Tab) -> Result<Arc<Sidecar>> {
        self.sidecar_in(self.isolated_context(tab)).await
    }

    /// A sidecar that ends with the trace. Playwright keeps the trace's unmasked files and needs them while it runs, so
    /// we can delete them only by ending it.
    pub(super) async fn sidecar_for_trace(self: &Arc<Self>, context: Option<BrowserContextId>) -> Result<Arc<Sidecar>> {
        let sidecar = self.sidecar_in(context.clone()).await?;
        self.sidecars.current.locked().entry(context).and_modify(|slot| slot.keep_alive = None);
        Ok(sidecar)
    }

    async fn sidecar_in(self: &Arc<Self>, context: Option<BrowserContextId>) -> Result<Arc<Sidecar>> {
        let _lock = self.sidecars.starting.lock().await;
        let known = self.sidecars.current.locked().get(&context).and_then(|slot| slot.sidecar.upgrade());
        if let Some(running) = known.filter(|sidecar| sidecar.check().is_ok()) {
            return Ok(running);
        }
        let playwright = Playwright::find(&self.environment.home)?;
        self.require_no_dialog(&context)?;
        let deadline = Deadline::after(CONNECT_TIME);
        let relay = deadline.run("the browser", Relay::open(self, Audience::Sidecar(context.clone()))).await?;
        let url = relay.url().to_owned();
        let sidecar = Sidecar::spawn(&playwright, &self.environment.home, relay)?;
        let slot = Slot { sidecar: Arc::downgrade(&sidecar), keep_alive: Some(Arc::clone(&sidecar)) };
        self.sidecars.current.locked().insert(context.clone(), slot);
        // A sidecar that has not connected is of no use to the next caller.
        let unfinished = OnDrop::new(|| self.sidecars.end(&context));
        let connected = sidecar.call(&Request::Connect { url: &url }, deadline.remaining()).await;
        connected.map_err(Failure::while_trying("attach to the browser"))?;
        unfinished.defuse();
        Ok(sidecar)
    }

    /// Playwright waits for every tab when it attaches, and a tab with an open dialog never answers.
    fn require_no_dialog(&self, context: &Option<BrowserContextId>) -> Result<()> {
        let is_seen = |tab: &Tab| self.isolated_context(tab) == *context;
        if self.tabs().iter().any(|tab| is_seen(tab) && tab.read(|state| state.dialogs.is_blocking())) {
            return Err(Failure::conflict("Playwright cannot attach while a tab has a dialog open")
                .with_remedy(Remedy::AnswerDialog));
        }
        Ok(())
    }
}
