//! Playwright in a Node process beside us: one a browser, started on first need, and again after any failure.

mod process;
mod protocol;
pub mod trace;

use std::sync::{Arc, Mutex};
use std::time::Duration;

pub use process::Sidecar;
pub use protocol::Request;

use super::Browser;
use super::relay::{Audience, Relay};
use crate::deadline::Deadline;
use crate::error::{Error, Result};
use crate::host::playwright::Playwright;
use crate::on_drop::OnDrop;
use crate::sync::Locked;

const CONNECT_TIME: Duration = Duration::from_secs(25);

#[derive(Default)]
pub(super) struct Slot {
    current: Mutex<Option<Arc<Sidecar>>>,
    starting: tokio::sync::Mutex<()>,
}

impl Slot {
    pub(super) fn end(&self) {
        self.current.locked().take().inspect(|sidecar| sidecar.end("was stopped"));
    }
}

impl Browser {
    pub async fn sidecar(self: &Arc<Self>) -> Result<Arc<Sidecar>> {
        let _turn = self.sidecar.starting.lock().await;
        if let Some(running) = self.sidecar.current.locked().clone().filter(|sidecar| sidecar.check().is_ok()) {
            return Ok(running);
        }
        let playwright = Playwright::find(&self.environment.home)?;
        self.require_no_dialog()?;
        let deadline = Deadline::after(CONNECT_TIME);
        let relay = deadline.run("the browser", Relay::open(self, Audience::Sidecar)).await?;
        let url = relay.url().to_owned();
        let sidecar = Sidecar::spawn(&playwright, &self.environment.home, relay)?;
        *self.sidecar.current.locked() = Some(Arc::clone(&sidecar));
        // A sidecar that has not connected is of no use to the next caller.
        let unfinished = OnDrop::new(|| self.sidecar.end());
        let connected = sidecar.call(&Request::Connect { url: &url }, deadline.remaining()).await;
        connected.map_err(Error::while_trying("attach to the browser"))?;
        unfinished.defuse();
        Ok(sidecar)
    }

    /// Playwright waits for every tab when it attaches.
    fn require_no_dialog(&self) -> Result<()> {
        if self.tabs().iter().any(|tab| tab.read(|state| state.dialogs.is_blocking())) {
            return Err(Error::Conflict(
                "Playwright cannot attach while a tab has a dialog open; answer it with `tabhand dialog`".into(),
            ));
        }
        Ok(())
    }
}
