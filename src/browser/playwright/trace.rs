//! A trace that Playwright records, with our operations as its steps.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::{Request, Sidecar};
use crate::api::Result;
use crate::browser::recording::masked_trace;
use crate::page::Tab;

const START_TIME: Duration = Duration::from_secs(10);
const STEP_TIME: Duration = Duration::from_secs(3);
const SAVING_TIME: Duration = Duration::from_secs(35);

pub struct PlaywrightTrace {
    sidecar: Arc<Sidecar>,
    snapshots: bool,
    last_step: AtomicU64,
}

/// One step of the trace, which ends when it is dropped. If it cannot be recorded, its operation still succeeds.
pub struct Step {
    trace: Arc<PlaywrightTrace>,
    number: u64,
}

impl PlaywrightTrace {
    pub async fn start(sidecar: Arc<Sidecar>, screenshots: bool, snapshots: bool, sources: bool) -> Result<Self> {
        sidecar.call(&Request::StartTrace { screenshots, snapshots, sources }, START_TIME).await?;
        Ok(Self { sidecar, snapshots, last_step: AtomicU64::new(0) })
    }

    pub fn is_lost(&self) -> bool {
        self.sidecar.check().is_err()
    }

    pub async fn step(self: &Arc<Self>, name: &str) -> Step {
        let step = Step { trace: Arc::clone(self), number: self.last_step.fetch_add(1, Ordering::Relaxed) };
        let _ = self.sidecar.call(&Request::BeginStep { step: step.number, name }, STEP_TIME).await;
        step
    }

    /// Returns the path of the masked zip, which is in the sidecar's temporary folder.
    pub async fn stop(&self) -> Result<PathBuf> {
        let path = self.sidecar.temp_dir().join("trace.zip");
        self.sidecar.call(&Request::StopTrace { path: &path }, SAVING_TIME).await?;
        masked_trace::of_playwright(&path).await
    }
}

impl Step {
    /// Adds a snapshot of the page to the trace.
    pub async fn capture(&self, tab: &Tab) {
        if self.trace.snapshots {
            let request = Request::Capture { target_id: &tab.target_id };
            let _ = tab.unless_interrupted(self.trace.sidecar.call(&request, STEP_TIME)).await;
        }
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        self.trace.sidecar.post(&Request::EndStep { step: self.number });
    }
}
