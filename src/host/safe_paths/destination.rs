//! The checked path at which a download or a recording is saved.

use std::ffi::OsString;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::steps_inside;
use crate::api::{Failure, Result};
use crate::host::folders::make_private_and_own;
use crate::host::home::Home;
use crate::host::saving;
use crate::os;

fn root_for(requested: &str, usual: PathBuf, other: PathBuf) -> PathBuf {
    let path = Path::new(requested);
    if steps_inside(&usual, path).is_none() && steps_inside(&other, path).is_some() { other } else { usual }
}

/// Where a download or trace will be put.
pub struct Destination {
    folder: File,
    name: OsString,
    path: PathBuf,
    moved_aside: OnceLock<PathBuf>,
}

impl Destination {
    /// Checks `requested` against `root`, and creates any folders between them.
    pub fn inside(root: &Path, requested: &str) -> Result<Self> {
        let refused = |why: &str| {
            Failure::invalid(format!("invalid path {requested:?}: {why}"))
                .advice(format!("give a file name, or a path inside {}", root.display()))
        };
        let mut steps =
            steps_inside(root, Path::new(requested)).ok_or_else(|| refused("it must stay in its folder"))?;
        let path = root.join(steps.iter().collect::<PathBuf>());
        let name = steps.pop().unwrap_or_default();
        let mut folder = os::open_folder(root).map_err(Failure::while_trying(format!("open {}", root.display())))?;
        for step in steps {
            let _ = os::create_folder_in(&folder, &step);
            let next = os::open_in(&folder, &step).ok().filter(|next| next.metadata().is_ok_and(|it| it.is_dir()));
            folder = next.ok_or_else(|| refused("it leads through a link or a file"))?;
        }
        let is_plain_file = |existing: File| Ok(existing.metadata()?.is_file() && !os::has_hard_links(&existing)?);
        match os::open_in(&folder, &name).and_then(is_plain_file) {
            Ok(true) => {}
            Err(cause) if cause.kind() == ErrorKind::NotFound && !requested.ends_with('/') => {}
            _ => return Err(refused("it names a link or a folder")),
        }
        Ok(Self { folder, name, path, moved_aside: OnceLock::new() })
    }

    /// A path in the downloads folder. An absolute path may also be in the temp root's `downloads`.
    pub fn for_download(home: &Home, requested: &str) -> Result<Self> {
        home.prepare_temp_root()?;
        let root = root_for(requested, home.downloads_dir(), home.temp_root().join("downloads"));
        make_private_and_own(&root)?;
        Self::inside(&root, requested)
    }

    /// As `for_download`. A recording holds secrets, so it must not go into a folder from which files can be uploaded.
    pub fn for_recording(home: &Home, requested: &str) -> Result<Self> {
        home.prepare_temp_root()?;
        let root = &root_for(requested, home.recordings_dir(), home.temp_root().into());
        let steps = steps_inside(root, Path::new(requested));
        // Some file systems ignore case.
        let folded = |path: PathBuf| PathBuf::from(path.as_os_str().to_ascii_lowercase());
        let path = folded(root.join(steps.iter().flatten().collect::<PathBuf>()));
        if [home.uploads_dir(), home.inbound_dir()].into_iter().any(|folder| path.starts_with(folded(folder))) {
            return Err(Failure::invalid(format!("invalid path {requested:?}: that folder is for files to upload"))
                .advice("give a file name, or another folder"));
        }
        Self::inside(root, requested)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Moves a finished file here, after moving aside the one that had this name.
    pub fn receive(&self, finished: &Path) -> Result<PathBuf> {
        let aside = saving::put(finished, &self.folder, &self.name)
            .map_err(Failure::while_trying(format!("save {}", self.path.display())))?;
        aside.map(|name| self.moved_aside.set(self.path.with_file_name(name)));
        Ok(self.path.clone())
    }

    /// As `receive`, off the daemon's thread: a large file may have to be compared, or copied to another disk.
    pub async fn receive_async(self, finished: PathBuf) -> Result<Self> {
        let received = tokio::task::spawn_blocking(move || self.receive(&finished).map(|_| self));
        received.await.map_err(Failure::while_trying("save the file"))?
    }

    /// Where the file that had this name is now.
    pub fn moved_aside(&self) -> Option<PathBuf> {
        self.moved_aside.get().cloned()
    }
}
