//! A folder to upload. Each entry in it gets the same checks as a single file.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::allowed::{OwnData, is_hidden};
use super::upload::{Opened, STAGING_QUOTA, Upload, new_staging_folder, why_unopened};
use crate::api::{Failure, Result};
use crate::host::folders::make_private;
use crate::host::home::Home;
use crate::os;
use crate::runtime::on_drop::OnDrop;

const MAX_ENTRIES: usize = 10_000;
const MAX_LEVELS: usize = 32;

/// A folder that may be uploaded, held open.
pub struct Folder {
    pub(super) opened: Opened,
    /// Set in an allowed folder. This data and hidden entries are then left out.
    pub(super) left_out: Option<OwnData>,
}

/// A private copy of a folder, and what it holds.
#[derive(Clone, Default)]
pub struct StagedFolder {
    pub path: PathBuf,
    pub files: usize,
    pub bytes: u64,
}

struct Copier<'a> {
    root: &'a Path,
    left_out: Option<OwnData>,
    entries: usize,
    staged: StagedFolder,
}

impl Folder {
    /// Checks and copies in one pass, since a folder may have more files than we can hold open.
    pub fn stage(&self, home: &Home) -> Result<StagedFolder> {
        let Opened { file, path } = &self.opened;
        stage_as(home, path, |copier, copy| {
            copier.left_out.clone_from(&self.left_out);
            copier.copy_folder(file, path, copy, 1)
        })
    }
}

impl StagedFolder {
    /// A folder with only these files. It gets the name of the first file's folder.
    pub fn of(files: &[Upload], home: &Home) -> Result<Self> {
        let folder = files.first().and_then(|first| first.path.parent()).unwrap_or(Path::new(""));
        stage_as(home, folder, |copier, copy| {
            make_private(copy)?;
            files.iter().try_for_each(|file| copier.copy_file(file, copy))
        })
    }
}

fn stage_as(home: &Home, root: &Path, fill: impl FnOnce(&mut Copier, &Path) -> Result<()>) -> Result<StagedFolder> {
    let holder = new_staging_folder(home)?;
    let unfinished = OnDrop::new(|| drop(fs::remove_dir_all(&holder)));
    let path = holder.join(root.file_name().unwrap_or_default());
    let mut copier = Copier { root, left_out: None, entries: 0, staged: StagedFolder::default() };
    fill(&mut copier, &path)?;
    if copier.staged.files == 0 {
        return Err(refusal(root, "it holds no files"));
    }
    unfinished.defuse();
    Ok(StagedFolder { path, ..copier.staged })
}

impl Copier<'_> {
    /// `path` is used only to list names. Each entry is opened through `folder`, so no link is followed.
    fn copy_folder(&mut self, folder: &File, path: &Path, copy: &Path, level: usize) -> Result<()> {
        if level > MAX_LEVELS {
            return Err(refusal(self.root, &format!("it is more than {MAX_LEVELS} folders deep")));
        }
        make_private(copy)?;
        let unlisted = |cause| refusal(path, &why_unopened(&cause));
        for entry in fs::read_dir(path).map_err(unlisted)? {
            self.entries += 1;
            if self.entries > MAX_ENTRIES {
                return Err(refusal(self.root, &format!("it holds more than {MAX_ENTRIES} files and folders")));
            }
            let name = entry.map_err(unlisted)?.file_name();
            if self.left_out.is_some() && is_hidden(&name) {
                continue;
            }
            let inner = path.join(&name);
            let file = os::open_in(folder, &name).map_err(|cause| refusal(&inner, &why_unopened(&cause)))?;
            if self.left_out.as_ref().is_some_and(|own| own.check(&file).is_err()) {
                continue;
            }
            let opened = Opened { file, path: inner.clone() };
            if opened.is_folder() {
                self.copy_folder(&opened.file, &inner, &copy.join(name), level + 1)?;
            } else {
                self.copy_file(&opened.into_upload().map_err(|why| refusal(&inner, &why))?, copy)?;
            }
        }
        Ok(())
    }

    fn copy_file(&mut self, file: &Upload, folder: &Path) -> Result<()> {
        self.staged.files += 1;
        self.staged.bytes = self.staged.bytes.saturating_add(file.size);
        if self.staged.bytes > STAGING_QUOTA.bytes {
            return Err(refusal(self.root, &format!("it holds more than {} GiB", STAGING_QUOTA.bytes >> 30)));
        }
        file.copy_into(folder).map(drop)
    }
}

fn refusal(path: &Path, why: &str) -> Failure {
    Failure::invalid(format!("cannot upload {path:?}: {why}")).advice("nothing was uploaded")
}
