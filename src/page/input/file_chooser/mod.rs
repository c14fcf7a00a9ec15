//! Intercepts a tab's file chooser, and answers it with the files of an upload.

mod upload_files;

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::Receiver;

pub use upload_files::UploadFiles;

use crate::api::{Failure, Result};
use crate::cdp::Session;
use crate::cdp::protocol::{Event, page};
use crate::page::Tab;
use crate::runtime::join::join_all;

/// Intercepts the tab's file choosers, until it is dropped or a newer interceptor replaces it.
pub struct ChooserInterceptor {
    tab: Arc<Tab>,
    number: u64,
    choosers: Receiver<page::FileChooserOpened>,
}

fn intercept(enabled: bool) -> page::SetInterceptFileChooserDialog {
    page::SetInterceptFileChooserDialog { enabled, ..Default::default() }
}

impl ChooserInterceptor {
    pub async fn set(tab: &Arc<Tab>) -> Self {
        let number = tab.update(|state| {
            state.awaits_chooser = true;
            state.armed.files = Default::default();
            state.chooser_interceptors += 1;
            state.chooser_interceptors
        });
        let choosers = tab.listeners.subscribe(|session: &Session, event| match event {
            Event::PageFileChooserOpened(chooser) => Some(chooser.clone()),
            Event::TargetAttachedToTarget(child) if child.target_info.r#type == "iframe" => {
                session.connection().session(child.session_id.clone()).post(intercept(true));
                None
            }
            _ => None,
        });
        let interceptor = Self { tab: tab.clone(), number, choosers };
        join_all(tab.frame_sessions().iter().map(|session| session.send(intercept(true)))).await;
        interceptor
    }

    pub async fn next_chooser(&mut self) -> Result<page::FileChooserOpened> {
        let replaced = self.tab.until(|state| (state.chooser_interceptors != self.number).then_some(()));
        tokio::select! {
            biased;
            () = replaced => Err(Failure::conflict("a newer upload now waits for this tab's file chooser")),
            chooser = self.choosers.recv() => chooser.ok_or_else(|| Failure::tab_gone("the tab was closed")),
        }
    }

    /// Limits it to the next action, and to `time`.
    pub fn arm(&self, time: Duration) {
        self.tab.update(|state| state.armed.files.arm((), time));
    }

    /// Waits for the chooser of an armed upload. `None` if the upload lapses or is replaced first.
    pub async fn next_armed_chooser(&mut self) -> Option<page::FileChooserOpened> {
        let tab = Arc::clone(&self.tab);
        let chooser = tokio::select! {
            biased;
            chooser = self.next_chooser() => chooser.ok()?,
            () = tab.files_lapsed() => return None,
        };
        tab.update(|state| state.take_files(&chooser.frame_id)).then_some(chooser)
    }

    pub async fn answer(&self, chooser: &page::FileChooserOpened, files: &UploadFiles) -> Result<()> {
        let input = chooser.backend_node_id.ok_or_else(|| {
            let cause = "the page opened a File System Access picker, which cannot be filled";
            Failure::act_failed(cause).advice(
                "upload to a drop zone, or use a managed profile, whose pages have no such picker and use an input",
            )
        })?;
        self.tab.check_url().await?;
        let frame = self.tab.frame(&chooser.frame_id).ok_or(Failure::document_gone())?;
        let world = self.tab.world(&frame).await?;
        files.fill(&world, &world.resolve(input, world.context().id).await?).await
    }

    /// The call that armed the upload has already returned, so a failure goes to the tab's console.
    pub fn report(&self, failure: &Failure) {
        self.tab.update(|state| state.logs.note_error(&format!("tabhand: the upload failed: {failure}")));
    }
}

impl Drop for ChooserInterceptor {
    fn drop(&mut self) {
        if self.tab.read(|state| state.chooser_interceptors == self.number) {
            self.tab.update(|state| state.awaits_chooser = false);
            self.tab.frame_sessions().iter().for_each(|session| session.post(intercept(false)));
        }
    }
}
