//! Reads the config and the files that it includes, and records their versions to detect a change.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::api::{Failure, Result};
use crate::config::{Config, Document, follow_includes, parse_document};
use crate::formats::framing::text::Text;
use crate::host::{env, user_file};
use crate::os::FileVersion;

const LARGEST_FILE: u64 = 4 << 20;
/// File times are coarse, so a file that was modified this recently may change again and keep its version.
const SETTLING_TIME: Duration = Duration::from_millis(20);

/// Every path that was read, with `None` if the file was missing.
#[derive(Default)]
pub struct Sources(Vec<(PathBuf, Option<FileVersion>)>);

impl Sources {
    pub fn paths(&self) -> Vec<PathBuf> {
        self.0.iter().map(|(path, _)| path.clone()).collect()
    }

    pub fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(path, version)| FileVersion::of(path) == *version)
    }

    pub fn are_settled(&self) -> bool {
        self.recently_modified().next().is_none()
    }

    /// An editor empties a file just before it writes.
    pub fn are_being_written(&self) -> bool {
        self.recently_modified().any(|version| version.size == 0)
    }

    fn recently_modified(&self) -> impl Iterator<Item = &FileVersion> {
        let versions = self.0.iter().filter_map(|(_, version)| version.as_ref());
        versions.filter(|version| version.modified.elapsed().is_ok_and(|age| age < SETTLING_TIME))
    }

    /// The config's own text. A missing file counts as empty. A broken link is an error, since its target may have had
    /// rules.
    pub fn text(&mut self, config: &Path) -> Result<Text> {
        match self.read(config) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Failure::config(cause.to_string())),
            Err(_) if config.is_symlink() => Err(Failure::config("it is a link to a file that is missing")),
            read => read.or_else(|_| Text::decode(b"")).map_err(Failure::config),
        }
    }

    /// Parses `text` as the content of the file `config`, and follows its includes.
    pub fn parse(&mut self, config: &Path, text: &str) -> Result<(Document, Config)> {
        let (document, failures) =
            follow_includes(parse_document(text)?, config, &mut |from, name| self.included(from, name));
        let config = Config::read_with_missing_includes(&document, failures, &env)?;
        Ok((document, config))
    }

    /// `name` is relative to the including file. If that is a link, we look beside the link and then beside its target.
    fn included(&mut self, from: &Path, name: &str) -> Result<(PathBuf, String)> {
        let mut path = from.with_file_name("").join(name);
        let mut read = self.read(&path);
        if read.as_ref().is_err_and(|cause| cause.kind() == ErrorKind::NotFound) && from.is_symlink() {
            path = from.canonicalize().map_or(path, |real| real.with_file_name("").join(name));
            read = self.read(&path);
        }
        let path: PathBuf = path.components().collect();
        let text = read.map_err(|cause| Failure::config(format!("{}: {cause}", path.display())))?;
        Ok((path, text.body().to_owned()))
    }

    fn read(&mut self, path: &Path) -> io::Result<Text> {
        self.0.push((path.to_owned(), FileVersion::of(path)));
        user_file::read(path, LARGEST_FILE)
    }
}
