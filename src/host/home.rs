//! Where everything is kept. These functions only name paths; `folders::make_private` creates them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::env;
use super::folders::{make_private, make_private_and_own};
use crate::api::{Failure, Result};
use crate::config::expand_home;
use crate::os::{local_socket_path, user_temp_dir};

#[derive(Clone, Debug)]
pub struct Home {
    root: Arc<Path>,
    temp_root: Arc<Path>,
    /// The system empties the default temp root, so lasting files go there only if the user chose the folder.
    is_temp_root_chosen: bool,
}

impl Home {
    pub fn from_env() -> Result<Self> {
        let root = env("TABHAND_HOME")
            .or_else(|| Some(format!("{}/.tabhand", std::env::home_dir()?.display())))
            .ok_or_else(|| Failure::config("there is no home folder").advice("set TABHAND_HOME or HOME"))?;
        Self::in_folder(&expand_home(&root, &env))
    }

    /// The temp root still comes from the environment.
    pub fn in_folder(root: &Path) -> Result<Self> {
        let absolute =
            |path: &Path| std::path::absolute(path).map_err(Failure::while_trying(format!("find {}", path.display())));
        let root = absolute(root)?;
        Ok(match env("TABHAND_TEMP_ROOT") {
            Some(chosen) => Self::at(&root, &absolute(&expand_home(&chosen, &env))?),
            None => Self { is_temp_root_chosen: false, ..Self::at(&root, &user_temp_dir()) },
        })
    }

    pub fn at(root: &Path, temp_root: &Path) -> Self {
        let tidy = |path: &Path| path.components().collect::<PathBuf>().into();
        Self { root: tidy(root), temp_root: tidy(temp_root), is_temp_root_chosen: true }
    }

    /// Creates the home folder and the socket's, private to the user. Call it before using the socket.
    pub fn prepare(&self) -> Result<()> {
        make_private(&self.root)?;
        if self.socket().starts_with(&self.root) { Ok(()) } else { make_private_and_own(&user_temp_dir()) }
    }

    /// Creates the temp root and the folders for files, and refuses one that another user could tamper with.
    pub fn prepare_temp_root(&self) -> Result<()> {
        [self.temp_root(), &self.uploads_dir(), &self.downloads_dir(), &self.recordings_dir()]
            .into_iter()
            .try_for_each(make_private_and_own)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn socket(&self) -> PathBuf {
        local_socket_path(&self.root)
    }

    pub fn config_file(&self) -> PathBuf {
        self.root.join("config.json")
    }

    pub fn log_file(&self) -> PathBuf {
        self.root.join("tabhand.log")
    }

    /// Screenshots and PDFs.
    pub fn media_dir(&self) -> PathBuf {
        self.root.join("media/browser")
    }

    /// Those in which a caller may name a picture. Relative paths start in the first.
    pub fn picture_dirs(&self) -> [PathBuf; 2] {
        [self.media_dir(), self.downloads_dir()]
    }

    pub fn inbound_dir(&self) -> PathBuf {
        self.root.join("media/inbound")
    }

    /// The copies of uploaded files that browsers read.
    pub fn staging_dir(&self) -> PathBuf {
        self.root.join("staging")
    }

    /// It is inside the downloads folder so that a rename can finish a download, even if that folder is a separate
    /// mount.
    pub fn partial_downloads_dir(&self) -> PathBuf {
        self.downloads_dir().join(".partial")
    }

    /// Recordings in progress. They are not in the temp root, which other daemons may share.
    pub fn unfinished_dir(&self) -> PathBuf {
        self.root.join("unfinished")
    }

    /// The live view's unsaved annotations.
    pub fn drafts_dir(&self) -> PathBuf {
        self.root.join("drafts")
    }

    /// Programs that come first on a launched browser's `PATH`.
    pub fn browser_tools_dir(&self) -> PathBuf {
        self.root.join("browser-tools")
    }

    /// Copies of the certificates that the user has allowed.
    pub fn certificates_dir(&self) -> PathBuf {
        self.root.join("certificates")
    }

    pub fn trash_dir(&self) -> PathBuf {
        self.root.join("trash")
    }

    pub fn profile_dir(&self, profile: &str) -> PathBuf {
        self.root.join("browser").join(profile)
    }

    pub fn user_data_dir(&self, profile: &str) -> PathBuf {
        self.profile_dir(profile).join("user-data")
    }

    pub fn temp_root(&self) -> &Path {
        &self.temp_root
    }

    pub fn downloads_dir(&self) -> PathBuf {
        if self.is_temp_root_chosen { &self.temp_root } else { &self.root }.join("downloads")
    }

    /// HAR files and traces.
    pub fn recordings_dir(&self) -> PathBuf {
        if self.is_temp_root_chosen { self.temp_root.to_path_buf() } else { self.root.join("recordings") }
    }

    /// Lists the recordings that were saved before anyone asked for them.
    pub fn unclaimed_file(&self) -> PathBuf {
        self.root.join("unclaimed.json")
    }

    /// Holds a file for each isolated or bounded session that has not been ended.
    pub fn isolated_dir(&self) -> PathBuf {
        self.root.join("isolated")
    }

    pub fn uploads_dir(&self) -> PathBuf {
        self.temp_root.join("uploads")
    }
}

/// A home that is removed when the test ends.
#[cfg(test)]
pub struct ScratchHome(pub Home);

#[cfg(test)]
impl ScratchHome {
    pub fn new() -> Self {
        let root = std::env::temp_dir().join(format!("tabhand-test-{}", super::random::hex(6)));
        let home = Home::at(&root, &root.join("tmp"));
        home.prepare().and_then(|()| home.prepare_temp_root()).unwrap();
        Self(home)
    }
}

#[cfg(test)]
impl Drop for ScratchHome {
    fn drop(&mut self) {
        let _ = std::fs::remove_dir_all(self.0.root());
    }
}
