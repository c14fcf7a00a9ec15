//! Keeps `file:` pages to the allowed folders.
//!
//! Such a page may load any file on the disk as a script, a picture or a frame. So once a tab opens files, the browser
//! pauses each `file:` request of every tab, frame, worker and download.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use tokio::time::timeout;

use super::Browser;
use crate::api::{Failure, Result};
use crate::cdp::Session;
use crate::cdp::protocol::fetch::{self, RequestPaused};
use crate::cdp::protocol::network::{ErrorReason, ResourceType};
use crate::cdp::protocol::page::FrameId;
use crate::cdp::protocol::{Event, target};
use crate::page::{Ownership, Tab};
use crate::runtime::task::spawn;

/// A frame's request can arrive before the event that tells of the frame.
const TIME_TO_REPORT: Duration = Duration::from_secs(10);

impl Browser {
    /// Lets `tab` open the files of the allowed folders, and of those that its caller `brought`.
    pub async fn let_open_files(self: &Arc<Self>, tab: &Tab, brought: &[PathBuf]) -> Result<()> {
        if self.environment.ownership != Ownership::Managed {
            return Err(Failure::unsupported("only a browser that tabhand launches opens file: URLs")
                .advice("use a managed profile, or serve the folder over HTTP"));
        }
        // Its requests could not be paused any more, and a move to a fragment would keep that document.
        if tab.read(|state| state.file_folders.is_none()) && tab.url().starts_with("file:") {
            return Err(Failure::conflict("this tab shows a file that tabhand did not open").advice("use a new tab"));
        }
        let mut is_guarded = self.guards_files.lock().await;
        if !*is_guarded {
            self.guard_files().await?;
            *is_guarded = true;
        }
        tab.update(|state| {
            let folders = state.file_folders.get_or_insert_default();
            folders.retain(|folder| !brought.contains(folder));
            folders.extend_from_slice(brought);
        });
        Ok(())
    }

    /// The guard has its own CDP session, because a session has only one set of interception patterns.
    async fn guard_files(self: &Arc<Self>) -> Result<()> {
        let id = self.session().send(target::AttachToBrowserTarget {}).await?.session_id;
        let session = self.session().connection().session(id);
        let (browser, own) = (Arc::downgrade(self), session.clone());
        session.on_events(move |event| {
            if let (Event::FetchRequestPaused(paused), Some(browser)) = (event, browser.upgrade()) {
                spawn(browser.judge_file_request(own.clone(), paused));
            }
        });
        let files = fetch::RequestPattern { url_pattern: Some("file:*".into()), ..Default::default() };
        session.send(fetch::Enable { patterns: Some(vec![files]), ..Default::default() }).await.map(drop)
    }

    async fn judge_file_request(self: Arc<Self>, session: Session, paused: RequestPaused) {
        let (request_id, is_document) = (paused.request_id.clone(), paused.resource_type == ResourceType::Document);
        if let Ok(Some(tab)) = timeout(TIME_TO_REPORT, self.tab_of_frame(&paused.frame_id)).await {
            let Err(denial) = tab.check_file(&paused.request.url) else {
                return session.post(fetch::ContinueRequest { request_id, ..Default::default() });
            };
            tab.note_refusal(&paused, denial);
        }
        // Any other reason would replace a page with an error page.
        let error_reason = if is_document { ErrorReason::Aborted } else { ErrorReason::BlockedByClient };
        session.post(fetch::FailRequest { request_id, error_reason });
    }

    async fn tab_of_frame(&self, frame: &FrameId) -> Option<Arc<Tab>> {
        let having = |tab: Arc<Tab>| async move {
            tab.until(|state| state.frames.get(frame).map(drop)).await;
            tab
        };
        let mut known: FuturesUnordered<_> = self.tabs().into_iter().map(having).collect();
        tokio::select! {
            Some(tab) = known.next() => Some(tab),
            new = self.attached(|tab| tab.frame(frame).is_some()) => new.ok(),
        }
    }
}
