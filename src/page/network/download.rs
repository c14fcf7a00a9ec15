//! Downloads, and how an operation waits for them.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::watch;

use crate::api::{DownloadedFile, Failure, Result};
use crate::cdp::disconnected;
use crate::page::{Frame, LoadState, State, Tab, TabEvent, Watch, World};
use crate::runtime::deadline::Deadline;
use crate::runtime::join::join_all;
use crate::runtime::on_drop::OnDrop;

/// A download's URL is cut to this length, because a `data:` URL holds the whole file.
const URL_CHARS: usize = 2048;
/// How long we wait for the browser to announce a download that we expect.
const TIME_TO_BEGIN: Duration = Duration::from_secs(3);

#[derive(Clone, Debug)]
pub struct Download {
    pub url: String,
    suggested_filename: String,
    /// The file appears here only when it is complete.
    pub path: PathBuf,
    moved_aside: Option<PathBuf>,
    done: watch::Receiver<Option<DownloadOutcome>>,
}

/// How a download ended. If a file already had its name, this holds the path that file was moved to.
pub type DownloadOutcome = Result<Option<PathBuf>>;

impl From<Download> for DownloadedFile {
    fn from(Download { url, suggested_filename, path, moved_aside, .. }: Download) -> Self {
        Self { url, suggested_filename, path: Some(path), node_path: None, moved_aside }
    }
}

impl PartialEq for Download {
    fn eq(&self, other: &Self) -> bool {
        self.done.same_channel(&other.done)
    }
}

impl Download {
    /// Also returns the sender for the download's outcome.
    pub fn new(url: &str, suggested_filename: &str, path: &Path) -> (Self, watch::Sender<Option<DownloadOutcome>>) {
        let (sender, done) = watch::channel(None);
        let url = url.chars().take(URL_CHARS).collect();
        (
            Self { url, suggested_filename: suggested_filename.into(), path: path.into(), moved_aside: None, done },
            sender,
        )
    }

    /// `None` while it runs.
    pub fn outcome(&self) -> Option<Result<()>> {
        self.done.borrow().clone().map(|outcome| outcome.map(drop))
    }

    /// Waits until the file is in place. Running out of time does not stop the download.
    pub async fn saved(mut self, deadline: Deadline) -> Result<Self> {
        let done = async { self.done.wait_for(Option::is_some).await.ok().and_then(|outcome| outcome.clone()) };
        match deadline.within(done).await {
            Some(outcome) => {
                outcome.unwrap_or_else(|| Err(disconnected())).map(|moved_aside| Self { moved_aside, ..self })
            }
            None => {
                Err(Failure::timeout(format!("the download is still running, and will be at {}", self.path.display())))
            }
        }
    }
}

impl Watch {
    /// The outcome of each download that began under this watch. Costs nothing if there is no sign of one.
    pub async fn downloads(&self, deadline: Deadline) -> Vec<Result<Download>> {
        let expected = self.tab.read(|state| self.downloads_expected(state));
        let begun = |state: &State| self.seen_in(state).filter_map(download_in).count();
        let all_begun = self.tab.until(|state| (begun(state) >= expected).then_some(()));
        Deadline::after(TIME_TO_BEGIN.min(deadline.remaining())).within(all_begun).await;
        join_all(self.seen().iter().filter_map(download_in).map(|download| download.clone().saved(deadline))).await
    }

    /// For a navigation that the browser says became a download.
    pub async fn first_download(&self, deadline: Deadline) -> Result<Download> {
        let begun = async { Ok(self.tab.until(|state| self.seen_in(state).find_map(download_in).cloned()).await) };
        deadline.run("the download to begin", self.tab.unless_gone(begun)).await?.saved(deadline).await
    }

    fn downloads_expected(&self, state: &State) -> usize {
        let is_sign = |event: &&TabEvent| match event {
            TabEvent::DownloadAsked => true,
            TabEvent::Abandoned { loader: Some(loader) } => state.logs.was_answered_with_content(&loader.0),
            _ => false,
        };
        if self.navigated_in(state) { 0 } else { self.seen_in(state).filter(is_sign).count() }
    }
}

impl World {
    /// Until the result is dropped, this frame downloads a `blob:` or `data:` URL instead of navigating to it.
    pub fn download_blob_navigations(&self) -> impl Drop + use<> {
        let world = self.clone();
        let divert = move |is_on: bool| drop(world.call::<()>("saving.downloadBlobNavigations", (is_on,)));
        divert(true);
        OnDrop::new(move || divert(false))
    }
}

impl Tab {
    /// Waits until the tab shows a file rather than a web page, in a document other than `seen`.
    pub async fn shown_file(self: &Arc<Self>, mut seen: Option<u64>) -> Frame {
        loop {
            let is_new = |main: &&Frame| Some(main.document) != seen && main.load_state >= LoadState::DomContentLoaded;
            let main = self.until(|state| Some(state.frames.main()).filter(is_new).cloned()).await;
            let is_file = async { self.world(&main).await?.call("saving.showsFile", ()).await }.await == Ok(true);
            // The answer may come from a later document, for example if a new tab has left `about:blank` meanwhile.
            let now = self.main_frame();
            if is_file && now.document == main.document {
                return now;
            }
            seen = Some(main.document);
        }
    }

    /// Fails at a `file:` URL, which the browser would only show again.
    pub fn check_downloadable(&self) -> Result<()> {
        let on_disk = || Failure::invalid("the tab shows a file that is on the disk already").advice("use it there");
        if self.url().starts_with("file:") { Err(on_disk()) } else { Ok(()) }
    }

    /// Starts a download of the file that `main` shows. Its server may be asked again.
    pub async fn save_shown_file(self: &Arc<Self>, main: &Frame) -> Result<()> {
        self.check_url().await?;
        self.check_downloadable()?;
        if main.url.starts_with("http") && !self.read(|state| state.logs.was_plain_success(&main.loader.0)) {
            let cause = "the browser showed the answer instead of saving it, and its request is not safe to repeat";
            return Err(Failure::act_failed(cause).advice("read it in the tab"));
        }
        self.world(main).await?.call::<()>("saving.saveShownFile", ()).await
    }
}

fn download_in(event: &TabEvent) -> Option<&Download> {
    match event {
        TabEvent::Download(download) => Some(download),
        _ => None,
    }
}
