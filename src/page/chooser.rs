//! Gets files into a page: through a file input, the chooser that it opens, or a drop.

use std::io::Read;
use std::sync::Arc;

use futures_util::future::join_all;
use serde::Serialize;
use tokio::sync::mpsc::Receiver;

use super::{Element, Ownership, Tab, World};
use crate::cdp::Session;
use crate::cdp::protocol::dom::{self, BackendNodeId};
use crate::cdp::protocol::{Event, page};
use crate::error::{Error, Result};
use crate::host::guarded::Upload;

/// In base64 this stays under the 100 MiB that Chromium takes in one message.
const MOST_BYTES_SENT: u64 = 50 << 20;

/// Files on their way to a page.
pub struct Parcel {
    uploads: Vec<Upload>,
    /// The staged copies, unless the files travel as bytes.
    paths: Option<Vec<String>>,
    is_for_attached_browser: bool,
}

#[derive(Serialize)]
struct Content<'a> {
    name: &'a str,
    base64: String,
}

impl Parcel {
    /// An attached browser may be in a container, where a path would give it an empty file. So it gets bytes, and
    /// paths only for what is too large for that.
    pub async fn pack(uploads: Vec<Upload>, tab: &Tab) -> Result<Self> {
        let is_for_attached_browser = tab.environment.ownership == Ownership::Attached;
        if is_for_attached_browser && total_size(&uploads) <= MOST_BYTES_SENT {
            return Ok(Self { uploads, paths: None, is_for_attached_browser });
        }
        let home = tab.environment.home.clone();
        let stage = move || {
            let paths = uploads.iter().map(|upload| Ok(upload.stage(&home)?.to_string_lossy().into_owned()));
            Ok(Self { paths: Some(paths.collect::<Result<_>>()?), uploads, is_for_attached_browser })
        };
        tokio::task::spawn_blocking(stage).await.map_err(Error::while_trying("copy the files"))?
    }

    fn contents(&self) -> Result<Vec<Content<'_>>> {
        if total_size(&self.uploads) > MOST_BYTES_SENT {
            return Err(Error::Invalid("at most 50 MiB can be dropped on a page; upload through a file input".into()));
        }
        self.uploads.iter().map(Content::of).collect()
    }

    /// Chooses the files in a file input, which fires `input` and `change`.
    pub async fn put_into(&self, input: &Element) -> Result<()> {
        let checked = input.world.call::<()>("files.checkInput", (input.key, self.uploads.len()));
        checked.await?;
        self.fill(&input.world, input.backend_node().await?).await
    }

    async fn fill(&self, world: &World, input: BackendNodeId) -> Result<()> {
        let Some(files) = self.paths.clone() else {
            let input = world.resolve(input, world.context().id).await?;
            return world.call_with("files.fill", &[&input], (self.contents()?,)).await;
        };
        if self.is_for_attached_browser {
            self.check_readable(world, files.clone()).await?;
        }
        let request = dom::SetFileInputFiles { files, backend_node_id: Some(input), ..Default::default() };
        world.session().send(request).await.map(drop)
    }

    /// Tries the paths on a spare input, so that the page never sees empty files.
    async fn check_readable(&self, world: &World, files: Vec<String>) -> Result<()> {
        let spare = world.call_for_handle("files.spareInput", ()).await?.ok_or(Error::DocumentGone)?;
        let request = dom::SetFileInputFiles { files, object_id: Some(spare.id.clone()), ..Default::default() };
        world.session().send(request).await?;
        if world.call_with::<u64>("files.sizeOfChosen", &[&spare], ()).await? == total_size(&self.uploads) {
            return Ok(());
        }
        Err(Error::Invalid("at most 50 MiB can be sent to a browser whose disk is not ours; send less at once".into()))
    }

    /// For an element whose click opened no chooser: fills the one file input in it, or drops the files on it if it
    /// takes drops. Returns whether it did either.
    pub async fn offer_to(&self, element: &Element) -> Result<bool> {
        let world = &element.world;
        if let Some(key) = world.call("files.inputInside", (element.key,)).await? {
            return self.put_into(&Element { world: world.clone(), key }).await.map(|()| true);
        }
        let names: Vec<_> = self.uploads.iter().map(|upload| upload.name.as_str()).collect();
        if !world.call("files.takesDrops", (element.key, names)).await? {
            return Ok(false);
        }
        world.call::<()>("files.drop", (element.key, self.contents()?)).await.map(|()| true)
    }
}

impl Element {
    /// The file input that this is, or with `through_label` also the one that it labels.
    pub async fn file_input(&self, through_label: bool) -> Result<Option<Self>> {
        let key: Option<i64> = self.world.call("files.inputOf", (self.key, through_label)).await?;
        Ok(key.map(|key| Self { world: self.world.clone(), key }))
    }
}

impl<'a> Content<'a> {
    fn of(upload: &'a Upload) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = upload.content().and_then(|mut content| content.read_to_end(&mut bytes));
        read.map_err(Error::while_trying(format!("read {}", upload.name)))?;
        Ok(Self { name: &upload.name, base64: data_encoding::BASE64.encode(&bytes) })
    }
}

fn total_size(uploads: &[Upload]) -> u64 {
    uploads.iter().map(|upload| upload.size).sum()
}

/// Keeps the tab's file choosers from showing, until it is dropped or a newer one is set.
pub struct Trap {
    tab: Arc<Tab>,
    number: u64,
    choosers: Receiver<page::FileChooserOpened>,
}

fn intercept(enabled: bool) -> page::SetInterceptFileChooserDialog {
    page::SetInterceptFileChooserDialog { enabled, ..Default::default() }
}

impl Trap {
    pub async fn set(tab: &Arc<Tab>) -> Self {
        let number = tab.update(|state| {
            state.awaits_chooser = true;
            state.chooser_traps += 1;
            state.chooser_traps
        });
        let choosers = tab.listeners.subscribe(|session: &Session, event| match event {
            Event::PageFileChooserOpened(chooser) => Some(chooser.clone()),
            Event::TargetAttachedToTarget(child) if child.target_info.r#type == "iframe" => {
                session.connection().session(child.session_id.clone()).post(intercept(true));
                None
            }
            _ => None,
        });
        let trap = Self { tab: tab.clone(), number, choosers };
        join_all(tab.frame_sessions().iter().map(|session| session.send(intercept(true)))).await;
        trap
    }

    pub async fn sprung(&mut self) -> Result<page::FileChooserOpened> {
        let replaced = self.tab.until(|state| (state.chooser_traps != self.number).then_some(()));
        tokio::select! {
            biased;
            () = replaced => Err(Error::Conflict("a newer upload now waits for this tab's file chooser".into())),
            chooser = self.choosers.recv() => chooser.ok_or_else(|| Error::TabGone("the tab was closed".into())),
        }
    }

    pub async fn answer(&self, chooser: &page::FileChooserOpened, parcel: &Parcel) -> Result<()> {
        let refused = |why: &str| Error::ActFailed(why.into());
        let input = chooser.backend_node_id.ok_or_else(|| {
            refused(
                "the page opened a File System Access picker, which cannot be filled; upload to a drop zone instead",
            )
        })?;
        if chooser.mode == page::FileChooserOpenedMode::SelectSingle && parcel.uploads.len() > 1 {
            return Err(refused("this file chooser takes one file; upload them one at a time"));
        }
        self.tab.check_url().await?;
        let frame = self.tab.frame(&chooser.frame_id).ok_or(Error::DocumentGone)?;
        parcel.fill(&self.tab.world(&frame).await?, input).await
    }

    /// An armed upload was answered long ago, so its failure goes to the tab's console.
    pub fn report(&self, failure: &Error) {
        self.tab.update(|state| state.logs.note_error(&format!("tabhand: the upload failed: {failure}")));
    }
}

impl Drop for Trap {
    fn drop(&mut self) {
        if self.tab.read(|state| state.chooser_traps == self.number) {
            self.tab.update(|state| state.awaits_chooser = false);
            self.tab.frame_sessions().iter().for_each(|session| session.post(intercept(false)));
        }
    }
}
