//! The checked path at which a download, a recording or a picture is saved.

use std::ffi::OsString;
use std::fs::File;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use super::allowed::{OwnData, Place, is_hidden};
use super::{AllowedFolders, SavedKind, safe_file_name, steps_inside};
use crate::api::{Failure, Result};
use crate::host::folders::make_private_and_own;
use crate::host::home::Home;
use crate::host::{random, saving};
use crate::os;

fn root_for(requested: &str, usual: PathBuf, other: PathBuf) -> PathBuf {
    let path = Path::new(requested);
    if steps_inside(&usual, path).is_none() && steps_inside(&other, path).is_some() { other } else { usual }
}

/// The one subfolder of an allowed folder that takes downloads.
const DOWNLOADS: &str = "downloads";

/// Where a file will be put.
pub struct Destination {
    folder: File,
    name: OsString,
    path: PathBuf,
    displaces: Displaces,
    moved_aside: OnceLock<PathBuf>,
}

/// Which earlier file may be moved aside to free the name.
#[derive(Clone, Copy)]
enum Displaces {
    Any,
    Only(SavedKind),
    Nothing,
}

fn invalid(requested: &str, why: &str) -> Failure {
    Failure::invalid(format!("invalid path {requested:?}: {why}"))
}

impl Destination {
    /// Checks `requested` against `root`, and creates any folders between them.
    pub fn inside(root: &Path, requested: &str) -> Result<Self> {
        let steps = steps_inside(root, Path::new(requested)).ok_or_else(|| "it must stay in its folder".to_owned());
        let found = steps.and_then(|steps| Self::at(Place { root, steps }, requested, Displaces::Any, None));
        let advice = || format!("give a file name, or a path inside {}", root.display());
        found.map_err(|why| invalid(requested, &why).advice(advice()))
    }

    fn at(mut place: Place, requested: &str, displaces: Displaces, own: Option<&OwnData>) -> Result<Self, String> {
        let path = place.path();
        let name = place.steps.pop().filter(|_| !requested.ends_with('/')).ok_or("it names a folder")?;
        let mut folder =
            os::open_folder(place.root).map_err(|cause| format!("cannot open {}: {cause}", place.root.display()))?;
        for step in &place.steps {
            let created = os::create_folder_in(&folder, step);
            folder = match (os::open_in(&folder, step), created) {
                (Ok(next), _) if next.metadata().is_ok_and(|it| it.is_dir()) => next,
                (_, Err(cause)) if cause.kind() != ErrorKind::AlreadyExists => return Err(cause.to_string()),
                _ => return Err("it leads through a link or a file".into()),
            };
            own.map_or(Ok(()), |own| own.check(&folder))?;
        }
        let destination = Self { folder, name, path, displaces, moved_aside: OnceLock::new() };
        destination.check_name().map(|()| destination)
    }

    /// Fails if the name is held by something that must stay.
    fn check_name(&self) -> Result<(), String> {
        let is_plain = |file: &File| {
            file.metadata().is_ok_and(|it| it.is_file()) && os::has_hard_links(file).is_ok_and(|has| !has)
        };
        let earlier = match os::open_in(&self.folder, &self.name) {
            Ok(earlier) if is_plain(&earlier) => earlier,
            Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
            _ => return Err("it names a link or a folder".into()),
        };
        match self.displaces {
            Displaces::Only(kind) if !kind.is_content_of(&earlier) => {
                Err(format!("a file of that name exists, and its content is not that of a {} file", kind.ending()))
            }
            Displaces::Nothing => Err("a file of that name exists, and a download replaces none there".into()),
            _ => Ok(()),
        }
    }

    /// A path that a caller gave for a download: in our own folder, or below `downloads` in an allowed one.
    pub fn for_named_download(folders: &AllowedFolders, requested: &str) -> Result<Self> {
        let (home, path) = (&folders.home, folders.resolve(requested));
        let own = [home.downloads_dir(), home.temp_root().join(DOWNLOADS)];
        if path.is_relative() || own.iter().any(|root| steps_inside(root, &path).is_some()) {
            return Self::for_download(home, &path.to_string_lossy());
        }
        let place = folders.locate(&path).ok_or_else(|| {
            let otherwise = format!("give a path inside {}", own[0].display());
            invalid(requested, "it must stay in its folder").with_remedy(folders.remedy(Some(otherwise)))
        })?;
        let place = place.map_err(|why| invalid(requested, &why))?;
        let advice = format!("give a new name inside {}", place.root.join(DOWNLOADS).display());
        let found = match place.steps.as_slice() {
            [first, _, ..] if first == DOWNLOADS => {
                Self::at(place, requested, Displaces::Nothing, Some(folders.own_data()))
            }
            _ => Err("an allowed folder takes downloads only in its downloads subfolder".into()),
        };
        found.map_err(|why| invalid(requested, &why).advice(advice))
    }

    /// A path for a picture, a PDF or a video: in an allowed folder, or in our own for media or downloads.
    pub fn for_picture(folders: &AllowedFolders, requested: &str, kind: SavedKind) -> Result<Self> {
        let path = folders.resolve(requested);
        if SavedKind::of_path(&path) != Some(kind) {
            let advice = format!("end it in {}", kind.ending());
            return Err(invalid(requested, "its ending does not fit what is saved").advice(advice));
        }
        let (own, displaces) = (folders.home.picture_dirs(), Displaces::Only(kind));
        let found = match own.iter().find_map(|root| Some(Place { root, steps: steps_inside(root, &path)? })) {
            Some(place) if place.steps.iter().any(|step| is_hidden(step)) => Err("it is hidden".into()),
            Some(place) => {
                make_private_and_own(place.root)?;
                Self::at(place, requested, displaces, None)
            }
            None => {
                let place = folders.locate(&path).ok_or_else(|| {
                    let otherwise = format!("give a path inside {}", own[0].display());
                    invalid(requested, "it is in no allowed folder").with_remedy(folders.remedy(Some(otherwise)))
                })?;
                place.and_then(|place| Self::at(place, requested, displaces, Some(folders.own_data())))
            }
        };
        found.map_err(|why| invalid(requested, &why).advice("give another path"))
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
        let failed = Failure::while_trying(format!("save {}", self.path.display()));
        let aside = match self.displaces {
            Displaces::Any => saving::put(finished, &self.folder, &self.name).map_err(failed)?,
            Displaces::Only(_) => {
                self.check_name().map_err(|why| self.keep_beside(finished, &why))?;
                saving::put(finished, &self.folder, &self.name).map_err(failed)?
            }
            Displaces::Nothing => match saving::put_new(finished, &self.folder, &self.name) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                    return Err(self.keep_beside(finished, "a file of that name has appeared meanwhile"));
                }
                outcome => outcome.map(|()| None).map_err(failed)?,
            },
        };
        aside.map(|name| self.moved_aside.set(self.path.with_file_name(name)));
        Ok(self.path.clone())
    }

    /// The name was taken after the check. The file may be impossible to get again, so it gets another.
    fn keep_beside(&self, finished: &Path, why: &str) -> Failure {
        let name = format!("{}-{}", random::hex(4), safe_file_name(&self.name.to_string_lossy()));
        let failure = Failure::conflict(format!("cannot save {}: {why}", self.path.display()));
        match saving::put_new(finished, &self.folder, name.as_ref()) {
            Ok(()) => failure.advice(format!("the new file is {}", self.path.with_file_name(name).display())),
            Err(_) => failure,
        }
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
