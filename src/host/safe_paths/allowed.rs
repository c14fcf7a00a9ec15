//! The folders that the user has allowed, and the way to a file in one.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::path::{Component, Path, PathBuf};

use super::steps_inside;
use super::upload::{NO_SUCH_FILE, Opened, why_unopened};
use crate::api::{Failure, Remedy, Result};
use crate::host::config_file::ConfigFile;
use crate::host::folders::children;
use crate::host::home::Home;
use crate::os::{self, FileIdentity};

const OWN_DATA: &str = "it is tabhand's own data, which no allowed folder opens";

/// The allowed folders of one caller.
pub struct AllowedFolders {
    pub(super) home: Home,
    /// Where relative paths start, if the caller brought a folder of its own.
    start: Option<PathBuf>,
    roots: Vec<PathBuf>,
    /// Whether the config's folders are among `roots`.
    has_configured: bool,
    own_data: OwnData,
}

/// Our own folders, the config's files and browsers' profiles. They are told by identity, since a path has many
/// spellings.
#[derive(Clone, Default)]
pub(super) struct OwnData(Vec<FileIdentity>);

/// A path in an allowed folder, with no hidden part.
pub(super) struct Place<'a> {
    pub root: &'a Path,
    pub steps: Vec<OsString>,
}

impl AllowedFolders {
    /// `brought` are the folders that came with the call.
    pub fn new(config: &ConfigFile, brought: &[PathBuf], has_configured: bool) -> Self {
        let mut roots = brought.to_vec();
        if has_configured {
            roots.extend_from_slice(&config.in_force().allowed.folders);
        }
        let own_data = if roots.is_empty() { OwnData::default() } else { OwnData::of(config) };
        Self { home: config.home().clone(), start: brought.first().cloned(), roots, has_configured, own_data }
    }

    /// The real path of a folder that the user wants to allow. Fails if allowing it would open nothing, or everything.
    pub fn check_new(config: &ConfigFile, folder: &Path) -> Result<PathBuf> {
        let refused = |why: &str| Failure::invalid(format!("cannot allow {folder:?}: {why}"));
        let real = folder.canonicalize().map_err(|cause| refused(&cause.to_string()))?;
        let why = match real.to_str() {
            _ if !real.is_dir() => "it is not a folder",
            _ if real.parent().is_none() => "it is the whole disk",
            _ if OwnData::of(config).encloses(&real) => OWN_DATA,
            Some(text) if text.trim() == text => return Ok(real),
            _ => "its name is not UTF-8, or ends in a space",
        };
        Err(refused(why).advice("give the folder of a project"))
    }

    pub fn includes(&self, folder: &Path) -> bool {
        self.roots.iter().any(|root| root == folder)
    }

    /// Whether a page may load `path`. The browser reports a missing file itself.
    pub fn check_page(&self, path: &Path) -> Result<()> {
        let outside = || Failure::invalid("the file is in no allowed folder").with_remedy(self.remedy(None));
        // The browser's process would read such a path differently from ours.
        let place = self.locate(path).filter(|_| !os::names_open_stream(path)).ok_or_else(outside)?;
        let opened = place.and_then(|place| self.open(&place)).and_then(|opened| match opened.is_folder() {
            true => Err("it is a folder, whose listing would show hidden files; give a file in it".into()),
            false => opened.into_upload(),
        });
        match opened {
            Err(why) if why != NO_SUCH_FILE => Err(Failure::invalid(why)),
            _ => Ok(()),
        }
    }

    /// `requested`, made absolute if relative paths start in a folder that the caller brought.
    pub(super) fn resolve(&self, requested: &str) -> PathBuf {
        self.start.as_deref().unwrap_or(Path::new("")).join(requested)
    }

    /// `None` if `path` is in no allowed folder. Of nested folders, the innermost counts.
    pub(super) fn locate(&self, path: &Path) -> Option<Result<Place<'_>, String>> {
        if path.is_relative() || self.roots.is_empty() {
            return None;
        }
        if path.components().any(|part| part == Component::ParentDir) {
            return Some(Err("it has \"..\" in it".into()));
        }
        let identities: Vec<_> = self.roots.iter().map(|root| FileIdentity::at(root)).collect();
        let (spelt, root) = path.ancestors().find_map(|outer| {
            let identity = FileIdentity::at(outer)?;
            Some((outer, &self.roots[identities.iter().position(|it| *it == Some(identity))?]))
        })?;
        let steps = if spelt == path { Some(Vec::new()) } else { steps_inside(spelt, path) };
        Some(match steps {
            None => Err("it is not a valid path".into()),
            Some(steps) if steps.iter().any(|step| is_hidden(step)) => {
                Err("hidden files and folders are out of reach, also in an allowed folder".into())
            }
            Some(_) if root.canonicalize().is_ok_and(|real| self.own_data.encloses(&real)) => Err(OWN_DATA.into()),
            Some(steps) => Ok(Place { root, steps }),
        })
    }

    /// Opens the file or folder at `place`.
    pub(super) fn open(&self, place: &Place) -> Result<Opened, String> {
        let mut file = os::open_folder(place.root).map_err(|cause| why_unopened(&cause))?;
        for step in &place.steps {
            file = os::open_in(&file, step).map_err(|cause| why_unopened(&cause))?;
            self.own_data.check(&file)?;
        }
        Ok(Opened { file, path: place.path() })
    }

    pub(super) fn own_data(&self) -> &OwnData {
        &self.own_data
    }

    /// What to do about a path that is in no allowed folder. `otherwise` is the way that needs no user.
    pub(super) fn remedy(&self, otherwise: Option<String>) -> Remedy {
        let allow = match self.has_configured {
            true => "the user can allow a folder with `tabhand allow --folder DIR`",
            false => "a session with sites has only the folders of its own `tabhand mcp --folder DIR`",
        };
        let roots: Vec<_> = self.roots.iter().map(|root| root.to_string_lossy()).collect();
        let inside = (!roots.is_empty()).then(|| format!("give a whole path inside {}", roots.join(" or ")));
        let ways: Vec<_> = inside.into_iter().chain(otherwise).chain([allow.to_owned()]).collect();
        Remedy::Advice { text: ways.join(", or ") }
    }
}

impl Place<'_> {
    pub fn path(&self) -> PathBuf {
        self.steps.iter().fold(self.root.to_owned(), |path, step| path.join(step))
    }
}

impl OwnData {
    fn of(config: &ConfigFile) -> Self {
        let (home, settings) = (config.home(), config.in_force());
        let mut paths = vec![home.root().to_owned(), home.temp_root().to_owned(), os::user_temp_dir()];
        // Any of these may be a link to another place.
        paths.extend(children(home.root()).chain(children(&home.profile_dir(""))).chain(config.files()));
        paths.extend(settings.profiles.iter().filter_map(|profile| profile.user_data_dir.clone()));
        Self(paths.iter().filter_map(|path| FileIdentity::at(path)).collect())
    }

    fn encloses(&self, real: &Path) -> bool {
        real.ancestors().filter_map(FileIdentity::at).any(|identity| self.0.contains(&identity))
    }

    pub fn check(&self, file: &File) -> Result<(), String> {
        match FileIdentity::of(file) {
            Ok(identity) if self.0.contains(&identity) => Err(OWN_DATA.into()),
            found => found.map(drop).map_err(|cause| cause.to_string()),
        }
    }
}

pub(super) fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}
