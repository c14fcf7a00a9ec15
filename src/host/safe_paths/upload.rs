//! Opens what a client wants to upload, and copies it for the browser.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{AllowedFolders, Folder, steps_inside};
use crate::api::{Failure, Result};
use crate::host::folders::make_private;
use crate::host::home::Home;
use crate::host::pruning::{Quota, prune};
use crate::host::random;
use crate::os::{self, create_private};

/// Copies are kept for long, because a page reads a chosen file only when it sends it.
pub(super) const STAGING_QUOTA: Quota = Quota { age: Duration::from_secs(24 * 3600), entries: 1000, bytes: 8 << 30 };

pub(super) const NO_SUCH_FILE: &str = "there is no such file";

/// What a path in an upload names.
pub enum Source {
    File(Upload),
    Folder(Folder),
}

/// A file that may be uploaded, held open.
pub struct Upload {
    pub name: String,
    pub size: u64,
    file: File,
    /// Only for names and messages. The file is never opened by this path again.
    pub(super) path: PathBuf,
}

/// An entry of an upload folder, which may be a file or a folder.
pub(super) struct Opened {
    pub file: File,
    pub path: PathBuf,
}

impl Source {
    pub fn open(folders: &AllowedFolders, requested: &str) -> Result<Self> {
        let home = &folders.home;
        home.prepare_temp_root()?;
        let refused = |why: &str| Failure::invalid(format!("cannot upload {requested:?}: {why}"));
        let with_ways = |why: &str| {
            let (uploads, inbound) = (home.uploads_dir(), home.inbound_dir());
            let copy = format!("copy the file into {} or {} first", uploads.display(), inbound.display());
            refused(why).with_remedy(folders.remedy(Some(copy)))
        };
        let path = folders.resolve(requested);
        let Some((root, steps)) = locate_upload(home, requested, &path) else {
            let place = folders.locate(&path).ok_or_else(|| with_ways("it is outside the upload folders"))?;
            let opened = place.and_then(|place| folders.open(&place)).map_err(|why| refused(&why))?;
            if opened.is_folder() {
                return Ok(Self::Folder(Folder { opened, left_out: Some(folders.own_data().clone()) }));
            }
            return opened.into_upload().map(Self::File).map_err(|why| refused(&why));
        };
        let opened = Opened::below(&root, &steps).map_err(|why| with_ways(&why))?;
        // Subfolders of the inbound folder may not be uploaded.
        if opened.is_folder() && root == home.uploads_dir() {
            return Ok(Self::Folder(Folder { opened, left_out: None }));
        }
        opened.into_upload().map(Self::File).map_err(|why| with_ways(&why))
    }
}

impl Opened {
    fn below(root: &Path, steps: &[OsString]) -> Result<Self, String> {
        let file =
            os::open_folder(root).and_then(|root| steps.iter().try_fold(root, |at, step| os::open_in(&at, step)));
        Ok(Self { file: file.map_err(|cause| why_unopened(&cause))?, path: root.join(PathBuf::from_iter(steps)) })
    }

    pub(super) fn is_folder(&self) -> bool {
        self.file.metadata().is_ok_and(|found| found.is_dir())
    }

    pub(super) fn into_upload(self) -> Result<Upload, String> {
        let found = self.file.metadata().map_err(|cause| cause.to_string())?;
        if !found.is_file() {
            return Err("it is not a regular file".into());
        }
        if os::has_hard_links(&self.file).map_err(|cause| cause.to_string())? {
            return Err("it is a hard link".into());
        }
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Upload { name, size: found.len(), file: self.file, path: self.path })
    }
}

pub(super) fn why_unopened(cause: &io::Error) -> String {
    match cause {
        _ if cause.kind() == ErrorKind::NotFound => NO_SUCH_FILE.into(),
        _ if os::is_link_refusal(cause) => "it is or leads through a symbolic link".into(),
        _ => cause.to_string(),
    }
}

impl Upload {
    /// As `Source::open`, for callers that cannot take a folder.
    pub fn open(folders: &AllowedFolders, requested: &str) -> Result<Self> {
        match Source::open(folders, requested)? {
            Source::File(upload) => Ok(upload),
            Source::Folder(_) => {
                Err(Failure::invalid(format!("cannot upload {requested:?}: it is a folder")).advice("give its files"))
            }
        }
    }

    /// Opens a file at a path where `Destination::for_picture` could have saved it.
    pub fn open_picture(folders: &AllowedFolders, requested: &str) -> Result<Self> {
        let refused = |why: &str| Failure::invalid(format!("cannot read {requested:?}: {why}"));
        let (own, path) = (folders.home.picture_dirs(), folders.resolve(requested));
        let opened = match own.iter().find_map(|root| Some((root, steps_inside(root, &path)?))) {
            Some((root, steps)) => Opened::below(root, &steps),
            None => {
                let place = folders.locate(&path).ok_or_else(|| {
                    let otherwise = format!("give a path inside {}", own[0].display());
                    refused("it is in no allowed folder").with_remedy(folders.remedy(Some(otherwise)))
                })?;
                place.and_then(|place| folders.open(&place))
            }
        };
        opened.and_then(Opened::into_upload).map_err(|why| refused(&why))
    }

    /// The file's content, from its start.
    pub fn content(&self) -> io::Result<impl io::Read> {
        (&self.file).rewind()?;
        Ok(io::Read::take(&self.file, self.size))
    }

    /// Copies the file to a private folder. The browser opens the path later and with no checks, so nobody must be able
    /// to swap the file.
    pub fn stage(&self, home: &Home) -> Result<PathBuf> {
        self.copy_into(&new_staging_folder(home)?)
    }

    pub(super) fn copy_into(&self, folder: &Path) -> Result<PathBuf> {
        let path = folder.join(&self.name);
        let copy = || {
            let mut staged = create_private(&path)?;
            io::copy(&mut self.content()?, &mut staged)?;
            staged.set_modified(self.file.metadata()?.modified()?)
        };
        copy().map_err(Failure::while_trying(format!("copy {} for the browser", self.name)))?;
        Ok(path)
    }
}

pub(super) fn new_staging_folder(home: &Home) -> Result<PathBuf> {
    prune(&home.staging_dir(), &STAGING_QUOTA);
    let folder = home.staging_dir().join(random::uuid());
    make_private(&folder).map(|()| folder)
}

/// Finds `requested`, which resolves to `path`, in our own folders for uploads.
fn locate_upload(home: &Home, requested: &str, path: &Path) -> Option<(PathBuf, Vec<OsString>)> {
    let (inbound, uploads) = (home.inbound_dir(), home.uploads_dir());
    let id = requested.strip_prefix("media://inbound/").or_else(|| requested.strip_prefix("media/inbound/"));
    let steps = match id {
        Some(id) if id.contains(['/', '\\', '%']) => None,
        Some(id) => steps_inside(&inbound, Path::new(id)),
        None if requested.starts_with("media://") => None,
        None => match steps_inside(&uploads, path) {
            Some(steps) => return Some((uploads, steps)),
            None => steps_inside(&inbound, path),
        },
    };
    steps.filter(|steps| steps.len() == 1).map(|steps| (inbound, steps))
}
