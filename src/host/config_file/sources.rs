//! Reads the config with the files that it includes, and remembers how each of them stood.

use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::api::{Failure, Result};
use crate::config::{Config, Document, follow_includes, parse_document};
use crate::formats::framing::text::Text;
use crate::host::{env, user_file};

const LARGEST_FILE: u64 = 4 << 20;
/// File times are coarse, so a file this young may change again without its stamp changing.
const SETTLING_TIME: Duration = Duration::from_millis(20);

/// Every path that was looked at, those with no file too.
#[derive(Default)]
pub struct Sources(Vec<(PathBuf, Option<Stamp>)>);

#[derive(PartialEq)]
struct Stamp {
    inode: u64,
    size: u64,
    modified: SystemTime,
    changed: (i64, i64),
}

impl Stamp {
    fn of(path: &Path) -> Option<Self> {
        let file = fs::metadata(path).ok()?;
        let changed = (file.ctime(), file.ctime_nsec());
        Some(Self { inode: file.ino(), size: file.len(), modified: file.modified().ok()?, changed })
    }
}

impl Sources {
    pub fn are_unchanged(&self) -> bool {
        self.0.iter().all(|(path, stamp)| Stamp::of(path) == *stamp)
    }

    pub fn are_settled(&self) -> bool {
        self.young().next().is_none()
    }

    /// An editor empties a file just before it writes.
    pub fn are_being_written(&self) -> bool {
        self.young().any(|stamp| stamp.size == 0)
    }

    fn young(&self) -> impl Iterator<Item = &Stamp> {
        let stamps = self.0.iter().filter_map(|(_, stamp)| stamp.as_ref());
        stamps.filter(|stamp| stamp.modified.elapsed().is_ok_and(|age| age < SETTLING_TIME))
    }

    /// The config's own text. With no file it is empty, but a link that leads nowhere may have led to rules.
    pub fn text(&mut self, config: &Path) -> Result<Text> {
        match self.read(config) {
            Err(cause) if cause.kind() != ErrorKind::NotFound => Err(Failure::config(cause.to_string())),
            Err(_) if config.is_symlink() => Err(Failure::config("it is a link to a file that is missing")),
            read => read.or_else(|_| Text::decode(b"")).map_err(Failure::config),
        }
    }

    /// What `text` means as the content of the file `config`.
    pub fn meaning(&mut self, config: &Path, text: &str) -> Result<(Document, Config)> {
        let (document, failures) =
            follow_includes(parse_document(text)?, config, &mut |from, name| self.included(from, name));
        let config = Config::read_in_part(&document, failures, &env)?;
        Ok((document, config))
    }

    /// A name is relative to the file that gives it. If that is a link, the file may lie beside either end.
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
        self.0.push((path.to_owned(), Stamp::of(path)));
        user_file::read(path, LARGEST_FILE)
    }
}
