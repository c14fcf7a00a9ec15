//! Gets files into a page: through a file input, or by a drop.

use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Serialize;

use crate::api::{Failure, Result};
use crate::cdp::Session;
use crate::cdp::protocol::{dom, page};
use crate::host::home::Home;
use crate::host::safe_paths::{Source, StagedFolder, Upload};
use crate::page::{Element, Handle, Ownership, Tab, World};

/// In base64 this stays under the 100 MiB that Chromium takes in one message.
const MOST_BYTES_SENT: u64 = 50 << 20;

/// Files, or one folder, on their way to a page.
pub struct UploadFiles {
    uploads: Arc<[Upload]>,
    form: Form,
    home: Home,
    /// The tab's own session.
    page: Session,
    is_for_attached_browser: bool,
    was_handed_over: AtomicBool,
}

enum Form {
    Bytes,
    /// The paths of the staged copies.
    Paths(Vec<String>),
    /// Only the browser can set a file's path within a folder, so a folder is never sent as bytes.
    Folder(StagedFolder),
}

#[derive(Serialize)]
struct Content<'a> {
    name: &'a str,
    base64: String,
}

impl UploadFiles {
    /// An attached browser may be in a container, where our paths would give it empty files. So it gets the bytes,
    /// unless they are too large.
    pub async fn pack(sources: Vec<Source>, tab: &Tab) -> Result<Self> {
        let is_for_attached_browser = tab.environment.ownership == Ownership::Attached;
        let (home, page, count) = (tab.environment.home.clone(), tab.session.clone(), sources.len());
        run_blocking(move || {
            let (mut uploads, mut folder) = (Vec::new(), None);
            for source in sources {
                match source {
                    Source::File(upload) => uploads.push(upload),
                    Source::Folder(only) if count == 1 => folder = Some(only.stage(&home)?),
                    Source::Folder(_) => {
                        return Err(Failure::invalid("a folder is uploaded alone").advice("give one path"));
                    }
                }
            }
            let form = match folder {
                Some(folder) => Form::Folder(folder),
                None if is_for_attached_browser && total_size(&uploads) <= MOST_BYTES_SENT => Form::Bytes,
                None => Form::Paths(uploads.iter().map(|it| it.stage(&home).map(text_of)).collect::<Result<_>>()?),
            };
            Ok(Self {
                uploads: uploads.into(),
                form,
                home,
                page,
                is_for_attached_browser,
                was_handed_over: false.into(),
            })
        })
        .await
    }

    /// How many files it holds, if it is a folder.
    pub fn files_in_folder(&self) -> Option<usize> {
        match &self.form {
            Form::Folder(folder) => Some(folder.files),
            _ => None,
        }
    }

    /// Whether we have started to give the files to the page.
    pub fn was_handed_over(&self) -> bool {
        self.was_handed_over.load(Ordering::Relaxed)
    }

    fn contents(&self) -> Result<Vec<Content<'_>>> {
        if matches!(self.form, Form::Folder(_)) {
            return Err(Failure::act_failed("a folder cannot be dropped").advice("give its files, or a folder input"));
        }
        if total_size(&self.uploads) > MOST_BYTES_SENT {
            return Err(
                Failure::invalid("at most 50 MiB can be dropped on a page").advice("upload through a file input")
            );
        }
        self.uploads.iter().map(Content::of).collect()
    }

    /// Chooses the files in a file input, which fires `input` and `change`.
    pub async fn put_into(&self, input: &Element) -> Result<()> {
        self.fill(&input.world, &input.handle().await?).await
    }

    pub(super) async fn fill(&self, world: &World, input: &Handle) -> Result<()> {
        let takes_folder = world.call_with("files.checkInput", &[input], (self.uploads.len(),)).await?;
        self.was_handed_over.store(true, Ordering::Relaxed);
        match (&self.form, takes_folder) {
            (Form::Folder(folder), true) => self.fill_with_folder(world, input, folder).await,
            (Form::Folder(_), false) => Err(Failure::act_failed("this input takes no folder").advice("give its files")),
            (_, true) => {
                let (uploads, home) = (Arc::clone(&self.uploads), self.home.clone());
                self.fill_with_folder(world, input, &run_blocking(move || StagedFolder::of(&uploads, &home)).await?)
                    .await
            }
            (Form::Bytes, false) => world.call_with("files.fill", &[input], (self.contents()?,)).await,
            (Form::Paths(paths), false) => {
                let expected = (paths.len(), total_size(&self.uploads));
                if self.is_for_attached_browser && !can_read(world, paths.clone(), false, expected).await? {
                    let cause = "at most 50 MiB can be sent to a browser whose disk is not ours";
                    return Err(Failure::invalid(cause).advice("send less at once"));
                }
                choose(input, paths.clone()).await
            }
        }
    }

    async fn fill_with_folder(&self, world: &World, input: &Handle, folder: &StagedFolder) -> Result<()> {
        // The browser lists a folder only for the tab that is in front.
        self.page.send(page::BringToFront {}).await?;
        let paths = vec![text_of(folder.path.clone())];
        if self.is_for_attached_browser && !can_read(world, paths.clone(), true, (folder.files, folder.bytes)).await? {
            return Err(Failure::invalid("a folder cannot be sent to a browser whose disk is not ours"));
        }
        match choose_and_wait(world, input, paths).await? {
            true => Ok(()),
            false => Err(Failure::act_failed("the browser would not give the folder to the page")),
        }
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
        self.was_handed_over.store(true, Ordering::Relaxed);
        world.call::<()>("files.drop", (element.key, self.contents()?)).await.map(|()| true)
    }
}

async fn run_blocking<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Failure::while_trying("copy the files"))?
}

fn text_of(path: PathBuf) -> String {
    path.to_string_lossy().into_owned()
}

async fn choose(input: &Handle, files: Vec<String>) -> Result<()> {
    let request = dom::SetFileInputFiles { files, object_id: Some(input.id.clone()), ..Default::default() };
    input.session.send(request).await.map(drop)
}

/// The browser lists a folder only after it has answered. Returns whether the input got anything.
async fn choose_and_wait(world: &World, input: &Handle, files: Vec<String>) -> Result<bool> {
    let chosen = world.call_with("files.nextChoice", &[input], ());
    choose(input, files).await?;
    chosen.await
}

/// Tries the paths on a spare input, so that the page never sees empty files. `expected` is their number and size.
async fn can_read(world: &World, paths: Vec<String>, is_folder: bool, expected: (usize, u64)) -> Result<bool> {
    let spare = world.call_for_handle("files.detachedInput", (is_folder,)).await?.ok_or(Failure::document_gone())?;
    choose_and_wait(world, &spare, paths).await?;
    Ok(world.call_with::<(usize, u64)>("files.tally", &[&spare], ()).await? == expected)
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
        read.map_err(Failure::while_trying(format!("read {}", upload.name)))?;
        Ok(Self { name: &upload.name, base64: data_encoding::BASE64.encode(&bytes) })
    }
}

fn total_size(uploads: &[Upload]) -> u64 {
    uploads.iter().map(|upload| upload.size).sum()
}
