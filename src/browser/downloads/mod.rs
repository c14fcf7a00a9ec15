//! Follows each download from its start to its place in the downloads folder.
//!
//! The browser writes into a folder of partial files, under an id of its own. We choose the final name, and move the
//! file there once it is whole.

mod remote_download;
mod shown_files;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::sync::{oneshot, watch};

use self::shown_files::ResponseInterceptor;
use super::Browser;
use crate::api::{Failure, FailureKind, Result};
use crate::cdp::protocol::browser::{self, BrowserContextId, DownloadProgressState, SetDownloadBehaviorBehavior};
use crate::cdp::protocol::target::TargetId;
use crate::host::folders::make_private;
use crate::host::pruning::{LEFTOVER_QUOTA, prune};
use crate::host::safe_paths::{Destination, safe_file_name};
use crate::host::{log, random};
use crate::os::create_private;
use crate::page::{Download, Ownership, Tab, TabEvent};
use crate::runtime::deadline::Deadline;
use crate::runtime::sync::Locked;
use crate::runtime::task::spawn;

const MOST_AT_ONCE: usize = 64;
/// Limits on the downloads that pages start outside any operation, for each run of a browser.
const UNASKED_FILES: usize = 200;
const UNASKED_BYTES: f64 = (2u64 << 30) as f64;
const FETCHING_TIME: Duration = Duration::from_secs(600);

pub struct Downloads {
    /// Where an attached browser saves. It may run as another user or on another machine, so we can rely only on
    /// `/tmp`.
    remote_folder: PathBuf,
    /// How many callers want us to handle the browser's downloads. At zero, the browser handles them.
    takeovers: usize,
    running: HashMap<String, Running>,
    waiters: HashMap<TargetId, Waiter>,
    unasked_files: usize,
    unasked_bytes: f64,
    interceptor: Weak<ResponseInterceptor>,
}

impl Default for Downloads {
    fn default() -> Self {
        let remote_folder = format!("/tmp/tabhand-downloads-{}", random::hex(8)).into();
        let (takeovers, running, waiters, unasked_files, unasked_bytes, interceptor) = Default::default();
        Self { remote_folder, takeovers, running, waiters, unasked_files, unasked_bytes, interceptor }
    }
}

struct Running {
    context: Option<BrowserContextId>,
    download: Download,
    destination: Destination,
    done: watch::Sender<Option<Result<Option<PathBuf>>>>,
    /// Set if nobody asked for this download: how many of its bytes have counted towards `UNASKED_BYTES`.
    unasked: Option<f64>,
}

struct Waiter {
    destination: Option<Destination>,
    started: oneshot::Sender<Download>,
}

/// We handle the browser's downloads until the last `Takeover` is dropped.
pub struct Takeover(Arc<Browser>);

impl Drop for Takeover {
    fn drop(&mut self) {
        let mut downloads = self.0.downloads.locked();
        downloads.takeovers -= 1;
        if downloads.takeovers == 0 {
            // Events stay on, for downloads that are still running.
            let (behavior, events_enabled) = (SetDownloadBehaviorBehavior::Default, Some(true));
            self.0.session().post(browser::SetDownloadBehavior { behavior, events_enabled, ..Default::default() });
        }
    }
}

impl Browser {
    /// Takes over the downloads permanently. For a browser that no person uses.
    pub(super) fn keep_downloads(&self) -> Result<()> {
        self.session().post(self.download_behavior()?);
        self.downloads.locked().takeovers += 1;
        Ok(())
    }

    /// Takes over the downloads until the result is dropped. For a browser that a person may be using.
    pub async fn take_downloads(self: &Arc<Self>) -> Result<Takeover> {
        let accepted = self.session().send(self.download_behavior()?);
        self.downloads.locked().takeovers += 1;
        let takeover = Takeover(self.clone());
        accepted.await.map(|_| takeover)
    }

    pub fn has_downloads(&self) -> bool {
        self.downloads.locked().takeovers > 0
    }

    pub fn is_downloading(&self) -> bool {
        !self.downloads.locked().running.is_empty()
    }

    /// The command that makes the browser save to our folder. Send it once for each browser context.
    pub fn download_behavior(&self) -> Result<browser::SetDownloadBehavior> {
        let home = &self.environment.home;
        home.prepare_temp_root()?;
        make_private(&home.partial_downloads_dir())?;
        prune(&home.partial_downloads_dir(), &LEFTOVER_QUOTA);
        Ok(browser::SetDownloadBehavior {
            behavior: SetDownloadBehaviorBehavior::AllowAndName,
            download_path: Some(self.saving_folder().to_string_lossy().into()),
            events_enabled: Some(true),
            ..Default::default()
        })
    }

    /// A path on the browser's disk.
    fn saving_folder(&self) -> PathBuf {
        match self.environment.ownership {
            Ownership::Managed => self.environment.home.partial_downloads_dir(),
            Ownership::Attached => self.downloads.locked().remote_folder.clone(),
        }
    }

    /// Waits for the next download of `tab` or its popups. The wait starts with this call, not with the first poll, and
    /// replaces any earlier wait on that tab.
    pub fn next_download(
        &self,
        tab: &Tab,
        destination: Option<Destination>,
    ) -> impl Future<Output = Result<Download>> + use<> {
        let (started, download) = oneshot::channel();
        let waiters = &mut self.downloads.locked().waiters;
        waiters.retain(|_, waiter| !waiter.started.is_closed());
        waiters.insert(tab.target_id.clone(), Waiter { destination, started });
        async { download.await.map_err(|_| Failure::conflict("a newer request now waits for this tab's download")) }
    }

    pub(super) fn begin_download(&self, event: &browser::DownloadWillBegin) {
        if !self.has_downloads() {
            return;
        }
        let tabs = self.tabs();
        let source = tabs.iter().find(|tab| tab.frame(&event.frame_id).is_some());
        let opener = source.and_then(|source| tabs.iter().find(|tab| source.opener.as_ref() == Some(&tab.target_id)));
        let affected: Vec<_> = source.into_iter().chain(opener).collect();
        let mut downloads = self.downloads.locked();
        let mut waiters = affected.iter().filter_map(|tab| downloads.waiters.remove(&tab.target_id));
        let mut waiter = waiters.find(|waiter| !waiter.started.is_closed());
        let is_asked = waiter.is_some() || affected.iter().any(|tab| tab.read(|state| !state.watches.is_empty()));
        downloads.unasked_files += usize::from(!is_asked);
        // The name becomes a part of the file's path, which replies give as it is.
        let suggested = crate::mask::text(crate::mask::Place::Data, &event.suggested_filename);
        let chosen = waiter.as_mut().and_then(|waiter| waiter.destination.take());
        let destination =
            if downloads.running.len() >= MOST_AT_ONCE || !is_asked && downloads.unasked_files > UNASKED_FILES {
                Err(Failure::failed("there are too many").advice("wait for others to end, or start the browser again"))
            } else {
                chosen.map_or_else(|| self.fresh_destination(&suggested), Ok)
            };
        let path = destination.as_ref().map_or(Path::new(""), Destination::path);
        let (download, done) = Download::new(&event.url, &suggested, path);
        for tab in affected {
            tab.update(|state| state.watches.record(TabEvent::Download(download.clone())));
        }
        waiter.map(|waiter| waiter.started.send(download.clone()));
        // The default context has an id too, but CDP commands reject it.
        let context = source.and_then(|tab| tab.browser_context.clone());
        let context = context.filter(|context| self.isolated.locked().contains_key(context));
        match destination {
            Ok(destination) => {
                let running = Running { context, download, destination, done, unasked: (!is_asked).then_some(0.0) };
                downloads.running.insert(event.guid.clone(), running);
            }
            Err(cause) => {
                self.cancel_download(&event.guid, context, "there are too many, or no folder for it");
                done.send_replace(Some(Err(cause.about("the download was cancelled").with_kind(FailureKind::Failed))));
            }
        }
    }

    fn fresh_destination(&self, suggested: &str) -> Result<Destination> {
        Destination::for_download(&self.environment.home, &format!("{}-{}", random::uuid(), safe_file_name(suggested)))
    }

    fn cancel_download(&self, guid: &str, browser_context_id: Option<BrowserContextId>, why: &str) {
        log::warn(format_args!("a download was cancelled: {why}"));
        self.session().post(browser::CancelDownload { guid: guid.into(), browser_context_id });
    }

    pub(super) fn advance_download(self: &Arc<Self>, event: &browser::DownloadProgress) {
        let downloads = &mut *self.downloads.locked();
        if let Some(Running { context, unasked: Some(counted), .. }) = downloads.running.get_mut(&event.guid) {
            downloads.unasked_bytes += event.received_bytes - std::mem::replace(counted, event.received_bytes);
            if downloads.unasked_bytes > UNASKED_BYTES {
                self.cancel_download(&event.guid, context.clone(), "pages have saved too much unasked");
            }
        }
        if event.state != DownloadProgressState::InProgress {
            spawn(self.clone().finish_download(event.clone()));
        }
    }

    async fn finish_download(self: Arc<Self>, event: browser::DownloadProgress) {
        // The id becomes a path, and an attached browser could send anything.
        let saved = self.saving_folder().join(safe_file_name(&event.guid));
        let running = self.downloads.locked().running.remove(&event.guid);
        if let Some(Running { download, destination, done, .. }) = running {
            let outcome = match (event.state, self.environment.ownership) {
                (DownloadProgressState::Completed, Ownership::Managed) => {
                    destination.receive_async(saved.clone()).await
                }
                (DownloadProgressState::Completed, _) => self.fetch(&saved, event.received_bytes, destination).await,
                _ => Err(self.download_failure(&download)),
            };
            done.send_replace(Some(outcome.map(|destination| destination.moved_aside())));
        } else if event.state == DownloadProgressState::Completed {
            // The browser may report a completion twice. Keep the file, as the first report's task may still need it.
            return;
        }
        let _ = fs::remove_file(saved);
    }

    async fn fetch(&self, saved: &Path, length: f64, destination: Destination) -> Result<Destination> {
        let folder = self.environment.home.partial_downloads_dir();
        make_private(&folder)?;
        let partial = folder.join(random::uuid());
        let mut file = create_private(&partial).map_err(Failure::while_trying("save the download"))?;
        let fetching = remote_download::fetch(self.session(), saved, &mut file);
        let outcome = match Deadline::after(FETCHING_TIME).run("the browser to send the download", fetching).await {
            Ok(fetched) if fetched as f64 == length => destination.receive_async(partial.clone()).await,
            Ok(_) => Err(Failure::failed("the browser sent only a part of the download").advice("try again")),
            Err(error) => Err(error),
        };
        let _ = fs::remove_file(partial);
        outcome
    }

    fn download_failure(&self, download: &Download) -> Failure {
        let refusal = self.environment.policy_checker.failure_at(&download.url);
        let cause = refusal.unwrap_or_else(|| "the server refused or broke off, or the disk is full".into());
        Failure::failed(format!("the download failed and nothing was saved: {cause}"))
    }

    /// Fails every wait for a running download, after the browser has gone.
    pub(super) fn abandon_downloads(&self) {
        let mut downloads = self.downloads.locked();
        downloads.running.clear();
        let _ = fs::remove_dir(&downloads.remote_folder);
    }
}
