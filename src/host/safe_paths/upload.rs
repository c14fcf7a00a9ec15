//! Opens what a client wants to upload, and copies it for the browser.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::{Folder, steps_inside};
use crate::api::{Failure, Result};
use crate::host::folders::make_private;
use crate::host::home::Home;
use crate::host::pruning::{Quota, prune};
use crate::host::random;
use crate::os::{self, create_private};

/// Copies are kept for long, because a page reads a chosen file only when it sends it.
pub(super) const STAGING_QUOTA: Quota = Quota { age: Duration::from_secs(24 * 3600), entries: 1000, bytes: 8 << 30 };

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
    pub fn open(home: &Home, requested: &str) -> Result<Self> {
        home.prepare_temp_root()?;
        let refused = |why: &str| {
            Failure::invalid(format!("cannot upload {requested:?}: {why}")).advice(format!(
                "copy the file into {} or {} first",
                home.uploads_dir().display(),
                home.inbound_dir().display()
            ))
        };
        let (root, steps) =
            locate_upload(home, requested).ok_or_else(|| refused("it is outside the upload folders"))?;
        let file =
            os::open_folder(&root).and_then(|root| steps.iter().try_fold(root, |at, step| os::open_in(&at, step)));
        let file = file.map_err(|cause| refused(&why_unopened(&cause)))?;
        let opened = Opened { file, path: root.join(steps.iter().collect::<PathBuf>()) };
        // Subfolders of the inbound folder may not be uploaded.
        if opened.is_folder() && root == home.uploads_dir() {
            return Ok(Self::Folder(Folder(opened)));
        }
        opened.into_upload().map(Self::File).map_err(|why| refused(&why))
    }
}

impl Opened {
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
        _ if cause.kind() == ErrorKind::NotFound => "there is no such file".into(),
        _ if os::is_link_refusal(cause) => "it is or leads through a symbolic link".into(),
        _ => cause.to_string(),
    }
}

impl Upload {
    /// As `Source::open`, for callers that cannot take a folder.
    pub fn open(home: &Home, requested: &str) -> Result<Self> {
        match Source::open(home, requested)? {
            Source::File(upload) => Ok(upload),
            Source::Folder(_) => {
                Err(Failure::invalid(format!("cannot upload {requested:?}: it is a folder")).advice("give its files"))
            }
        }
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

fn locate_upload(home: &Home, requested: &str) -> Option<(PathBuf, Vec<OsString>)> {
    let (inbound, uploads, path) = (home.inbound_dir(), home.uploads_dir(), Path::new(requested));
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
