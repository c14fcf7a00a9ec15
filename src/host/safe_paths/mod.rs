//! Paths that a client names, held inside their folders.
//!
//! A path is walked one open folder at a time and never through a link, and what was opened is what gets used. So
//! swapping a file or folder after the check gains nothing.

mod folder;

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, ErrorKind, Seek};
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use super::folders::{Quota, create_private, make_own, make_private, prune};
use super::home::Home;
use super::{os, random, saving};
use crate::api::{Failure, Result};
pub use folder::{Folder, StagedFolder};

/// A page reads a chosen file only when it sends it, which may be much later.
const STAGING_QUOTA: Quota = Quota { age: Duration::from_secs(24 * 3600), entries: 1000, bytes: 8 << 30 };
const LONGEST_NAME: usize = 255;

/// The names that lead from `root` to `path`, or none if it is not strictly inside.
fn steps_inside(root: &Path, path: &Path) -> Option<Vec<OsString>> {
    let relative = match path.is_absolute() {
        true => path.strip_prefix(root).ok().or_else(|| path.strip_prefix(root.canonicalize().ok()?).ok())?,
        false => path,
    };
    let mut steps = Vec::new();
    for component in relative.components() {
        match component {
            Component::Normal(name) if name.len() <= LONGEST_NAME && !name.as_encoded_bytes().contains(&0) => {
                steps.push(name.to_owned());
            }
            Component::CurDir => {}
            _ => return None,
        }
    }
    (!steps.is_empty()).then_some(steps)
}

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
        let mut folder = File::open(root).map_err(Failure::while_trying(format!("open {}", root.display())))?;
        for step in steps {
            let _ = os::make_folder_in(&folder, &step);
            let next = os::open_in(&folder, &step).ok().filter(|next| next.metadata().is_ok_and(|it| it.is_dir()));
            folder = next.ok_or_else(|| refused("it leads through a link or a file"))?;
        }
        match os::open_in(&folder, &name).and_then(|existing| existing.metadata()) {
            Ok(existing) if existing.is_file() && existing.nlink() == 1 => {}
            Err(cause) if cause.kind() == ErrorKind::NotFound && !requested.ends_with('/') => {}
            _ => return Err(refused("it names a link or a folder")),
        }
        Ok(Self { folder, name, path, moved_aside: OnceLock::new() })
    }

    /// A place in the downloads folder, or by its absolute path one in the temp root's.
    pub fn for_download(home: &Home, requested: &str) -> Result<Self> {
        home.prepare_temp_root()?;
        let root = root_for(requested, home.downloads_dir(), home.temp_root().join("downloads"));
        make_own(&root)?;
        Self::inside(&root, requested)
    }

    /// As `for_download`. A recording holds secrets, so it never goes where a page could be given it.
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
    pub async fn take_in(self, finished: PathBuf) -> Result<Self> {
        let received = tokio::task::spawn_blocking(move || self.receive(&finished).map(|_| self));
        received.await.map_err(Failure::while_trying("save the file"))?
    }

    /// Where the file that had this name is now.
    pub fn moved_aside(&self) -> Option<PathBuf> {
        self.moved_aside.get().cloned()
    }
}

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
    /// Where it was found. It is never opened by this again.
    path: PathBuf,
}

/// Something in an upload folder, of a kind that is not known yet.
struct Opened {
    file: File,
    path: PathBuf,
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
        let file = File::open(&root).and_then(|root| steps.iter().try_fold(root, |at, step| os::open_in(&at, step)));
        let file = file.map_err(|cause| refused(&why_unopened(&cause)))?;
        let opened = Opened { file, path: root.join(steps.iter().collect::<PathBuf>()) };
        // What lies in a subfolder of the inbound one is not for upload.
        if opened.is_folder() && root == home.uploads_dir() {
            return Ok(Self::Folder(Folder(opened)));
        }
        opened.into_upload().map(Self::File).map_err(|why| refused(&why))
    }
}

impl Opened {
    fn is_folder(&self) -> bool {
        self.file.metadata().is_ok_and(|found| found.is_dir())
    }

    fn into_upload(self) -> Result<Upload, String> {
        let found = self.file.metadata().map_err(|cause| cause.to_string())?;
        if !found.is_file() {
            return Err("it is not a regular file".into());
        }
        if found.nlink() > 1 {
            return Err("it is a hard link".into());
        }
        let name = self.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Upload { name, size: found.len(), file: self.file, path: self.path })
    }
}

fn why_unopened(cause: &io::Error) -> String {
    match cause {
        _ if cause.kind() == ErrorKind::NotFound => "there is no such file".into(),
        _ if cause.raw_os_error() == Some(libc::ELOOP) => "it is or leads through a symbolic link".into(),
        _ => cause.to_string(),
    }
}

impl Upload {
    /// For a way on which only files can travel.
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

    /// Copies the file to where nobody can swap it: a browser opens the path that it is given, later and unguarded.
    pub fn stage(&self, home: &Home) -> Result<PathBuf> {
        self.copy_into(&new_staging_folder(home)?)
    }

    fn copy_into(&self, folder: &Path) -> Result<PathBuf> {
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

fn new_staging_folder(home: &Home) -> Result<PathBuf> {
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

/// A name that a site suggested, made safe to be part of a file name.
pub fn safe_file_name(suggested: &str) -> String {
    let is_bidi_control = |c| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_unsafe = |c: char| c.is_control() || is_bidi_control(c) || "<>:\"|?*$`".contains(c);
    let name = suggested.rsplit(['/', '\\']).next().unwrap_or_default().replace(is_unsafe, "_");
    let mut name = name.trim_matches(['.', ' ']);
    // Shorten from the front, which keeps the extension.
    while name.len() > 200 {
        name = &name[name.chars().next().map_or(0, char::len_utf8)..];
    }
    if name.is_empty() { "download".into() } else { name.into() }
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::os::unix::fs::symlink;

    use super::*;
    use crate::api::FailureKind;
    use crate::host::home::ScratchHome;

    #[test]
    fn an_upload_swapped_after_the_check_still_sends_what_was_checked() {
        let scratch = ScratchHome::new();
        let (public, private) = (scratch.0.uploads_dir().join("a.txt"), scratch.0.root().join("private"));
        fs::write(&public, "public").unwrap();
        fs::write(&private, "private").unwrap();
        let upload = Upload::open(&scratch.0, "a.txt").unwrap();
        fs::remove_file(&public).unwrap();
        symlink(&private, &public).unwrap();
        assert_eq!(fs::read(upload.stage(&scratch.0).unwrap()).unwrap(), b"public");
    }

    #[test]
    fn a_refused_upload_names_the_allowed_folders() {
        let scratch = ScratchHome::new();
        let uploads = scratch.0.uploads_dir();
        fs::write(scratch.0.root().join("private"), "private").unwrap();
        symlink(scratch.0.root(), uploads.join("door")).unwrap();
        fs::create_dir_all(scratch.0.inbound_dir().join("folder")).unwrap();
        for path in [
            "door",
            "door/private",
            "../../private",
            "media://inbound/folder",
            "absent",
            "a\0b",
            "media://inbound/..",
            ".",
        ] {
            let Err(failure) = Source::open(&scratch.0, path) else { panic!("{path} was not refused") };
            let text = failure.to_string();
            assert_eq!(failure.status(), 400);
            assert!(text.contains(uploads.to_str().unwrap()), "{text}");
        }
    }

    #[test]
    fn a_folder_with_a_link_anywhere_in_it_is_refused_and_leaves_no_copy() {
        let scratch = ScratchHome::new();
        let (inner, private) = (scratch.0.uploads_dir().join("album/inner"), scratch.0.root().join("private"));
        fs::create_dir_all(&inner).unwrap();
        fs::write(&private, "private").unwrap();
        let stage = || match Source::open(&scratch.0, "album") {
            Ok(Source::Folder(folder)) => folder.stage(&scratch.0),
            _ => panic!("the folder was refused"),
        };
        let is_refused =
            |why: &str| matches!(stage(), Err(failure) if failure.status() == 400 && failure.to_string().contains(why));
        assert!(is_refused("no files"));
        fs::write(inner.join("a.txt"), "public").unwrap();
        symlink(scratch.0.root(), inner.join("link")).unwrap();
        assert!(is_refused("symbolic link"));
        fs::remove_file(inner.join("link")).unwrap();
        fs::hard_link(&private, inner.join("link")).unwrap();
        assert!(is_refused("hard link"));
        assert_eq!(fs::read_dir(scratch.0.staging_dir()).unwrap().count(), 0);
        fs::remove_file(inner.join("link")).unwrap();
        assert_eq!(fs::read(stage().unwrap().path.join("inner/a.txt")).unwrap(), b"public");
    }

    #[test]
    fn a_destination_follows_no_link_made_before_or_after_the_check() {
        let scratch = ScratchHome::new();
        let (downloads, outside) = (scratch.0.downloads_dir(), scratch.0.uploads_dir());
        let destination = Destination::inside(&downloads, "reports/a.txt").unwrap();
        fs::rename(downloads.join("reports"), downloads.join("moved")).unwrap();
        symlink(&outside, downloads.join("reports")).unwrap();
        fs::write(downloads.join("finished"), "x").unwrap();
        destination.receive(&downloads.join("finished")).unwrap();
        assert!(downloads.join("moved/a.txt").exists() && !outside.join("a.txt").exists());
        for path in ["reports/b.txt", "reports", "moved", "../a", "new/", outside.join("a").to_str().unwrap()] {
            assert!(
                matches!(Destination::inside(&downloads, path), Err(Failure { kind: FailureKind::Invalid, .. })),
                "{path}"
            );
        }
    }

    #[test]
    fn a_suggested_name_becomes_one_harmless_component() {
        assert_eq!(safe_file_name("..\\../résumé\n$(x).pdf"), "résumé__(x).pdf");
        assert_eq!(safe_file_name(".."), "download");
        assert_eq!(safe_file_name(&format!("{}.csv", "报".repeat(99))), format!("{}.csv", "报".repeat(65)));
    }
}
