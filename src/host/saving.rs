//! Saves a file under a name. A file that already has that name is renamed, never overwritten.

use std::ffi::{OsStr, OsString};
use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::random;
use crate::api::{Failure, Result};
use crate::os;
use crate::runtime::on_drop::OnDrop;

/// Leaves room for what `backup_name` adds.
const LONGEST_STEM: usize = 220;
const CHUNK: usize = 64 << 10;
/// As many links as the kernel follows.
const MAX_LINKS: usize = 40;

/// Moves `finished` to `name` in `folder`. Returns the new name of the file that was there. If that had the same
/// content, it is deleted instead.
///
/// No step can replace a file, so any number of processes may save to one name at once.
pub fn put(finished: &Path, folder: &File, name: &OsStr) -> io::Result<Option<OsString>> {
    let new = File::open(finished)?;
    move_across(finished, folder, &|at, from| move_in(at, from, &new, folder, name))
}

/// As `put`, but fails with `AlreadyExists` if the name is taken.
pub fn put_new(finished: &Path, folder: &File, name: &OsStr) -> io::Result<()> {
    move_across(finished, folder, &|at, from| os::rename_to_free_name(at, from, folder, name).map(|()| None)).map(drop)
}

type Rename<'a> = &'a dyn Fn(Option<&File>, &OsStr) -> io::Result<Option<OsString>>;

/// If `folder` is on another disk, a copy is made there and renamed instead.
fn move_across(finished: &Path, folder: &File, rename: Rename) -> io::Result<Option<OsString>> {
    match rename(None, finished.as_os_str()) {
        Err(cause) if cause.kind() == ErrorKind::CrossesDevices => {
            let draft = draft_name();
            let _unless_moved = OnDrop::new(|| drop(os::remove_in(folder, &draft)));
            io::copy(&mut File::open(finished)?, &mut os::create_private_in(folder, &draft)?)?;
            rename(Some(folder), &draft).inspect(|_| drop(fs::remove_file(finished)))
        }
        outcome => outcome,
    }
}

fn move_in(at: Option<&File>, from: &OsStr, new: &File, folder: &File, name: &OsStr) -> io::Result<Option<OsString>> {
    let mut kept = None;
    loop {
        match os::rename_to_free_name(at, from, folder, name) {
            Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {
                kept = kept.or(move_aside(folder, name, new)?);
            }
            outcome => return outcome.map(|()| kept),
        }
    }
}

fn move_aside(folder: &File, name: &OsStr, new: &File) -> io::Result<Option<OsString>> {
    let aside = backup_name(name);
    match os::rename_to_free_name(Some(folder), name, folder, &aside) {
        // Another process moved it first.
        Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::AlreadyExists) => return Ok(None),
        outcome => outcome?,
    }
    // A loop that saves the same thing again and again leaves one file.
    let is_duplicate =
        os::open_in(folder, &aside).and_then(|earlier| have_same_content(&earlier, new)).unwrap_or(false);
    Ok(Some(aside).filter(|aside| !is_duplicate || os::remove_in(folder, aside).is_err()))
}

/// The name is random so that we need not search for a free one. It sorts by time, and ends in `.bak` so that a
/// script's `*.csv` does not match it.
fn backup_name(name: &OsStr) -> OsString {
    let mut stem = name.to_string_lossy().into_owned();
    while stem.len() > LONGEST_STEM {
        stem.pop();
    }
    let when = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string().replace(['-', ':'], "");
    format!("{stem}.{when}-{}.bak", random::hex(3)).into()
}

fn draft_name() -> OsString {
    format!(".tabhand-{}.tmp", random::hex(6)).into()
}

fn have_same_content(one: &File, other: &File) -> io::Result<bool> {
    let found = one.metadata()?;
    if !found.is_file() || found.len() != other.metadata()?.len() {
        return Ok(false);
    }
    let (mut ones, mut others) = (vec![0; CHUNK], vec![0; CHUNK]);
    for offset in (0..found.len()).step_by(CHUNK) {
        let size = (found.len() - offset).min(CHUNK as u64) as usize;
        os::read_exact_at(one, &mut ones[..size], offset)?;
        os::read_exact_at(other, &mut others[..size], offset)?;
        if ones[..size] != others[..size] {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Writes a file that the user named on the command line. Returns the new path of the file that was there.
pub fn save_as(path: &Path, content: &[u8]) -> Result<Option<PathBuf>> {
    write_keeping(path, content, false).map_err(Failure::while_trying(format!("write {}", path.display())))
}

/// As `save_as`, but only the user can read the file.
pub fn save_privately(path: &Path, content: &[u8]) -> Result<Option<PathBuf>> {
    write_keeping(path, content, true).map_err(Failure::while_trying(format!("write {}", path.display())))
}

fn write_keeping(path: &Path, content: &[u8], is_private: bool) -> io::Result<Option<PathBuf>> {
    let path = follow_links(path);
    // Opening it also tells whether we may write there.
    let earlier = match OpenOptions::new().append(true).open(&path) {
        Ok(mut file) => {
            let found = file.metadata()?;
            // A stream or an empty file is written directly. It has nothing to keep, and a script that made it with
            // `mktemp` may be holding it open.
            if os::names_open_stream(&path) || !found.is_file() || found.len() == 0 {
                if is_private && found.is_file() {
                    os::Access::of(&file)?.for_owner_only().set_permissions_of(&file)?;
                }
                return file.write_all(content).map(|()| None);
            }
            Some(found.permissions()).filter(|_| !is_private)
        }
        Err(cause) if cause.kind() == ErrorKind::NotFound && !path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
            None
        }
        Err(cause) => return Err(cause),
    };
    let (name, draft) = (path.file_name().ok_or(ErrorKind::NotFound)?, path.with_file_name(draft_name()));
    let mut file = if is_private { os::create_private(&draft) } else { File::create_new(&draft) }?;
    let _unless_moved = OnDrop::new(|| drop(fs::remove_file(&draft)));
    // Some file systems have no permissions.
    let _ = earlier.map(|permissions| file.set_permissions(permissions));
    file.write_all(content)?;
    let folder = os::open_folder(&path.with_file_name("."))?;
    Ok(put(&draft, &folder, name)?.map(|aside| path.with_file_name(aside)))
}

/// We save to a link's target, so that the link stays a link.
fn follow_links(path: &Path) -> PathBuf {
    let follow = |path: &PathBuf| {
        let target = fs::read_link(path).ok().filter(|_| !os::names_open_stream(path))?;
        Some(path.parent()?.join(target))
    };
    std::iter::successors(Some(path.to_owned()), follow).take(MAX_LINKS).last().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::host::folders::children;
    use crate::host::home::ScratchHome;
    use crate::os::testing::{Audience, NULL_DEVICE, path_of_open, symlink};

    fn contents(folder: &Path) -> Vec<String> {
        children(folder).map(|path| fs::read_to_string(path).unwrap()).collect()
    }

    #[test]
    fn saves_that_race_for_one_name_lose_nothing() {
        let scratch = ScratchHome::new();
        let path = &scratch.0.uploads_dir().join("é".repeat(127));
        std::thread::scope(|scope| {
            for writer in 0..4 {
                scope.spawn(move || (0..100).for_each(|n| drop(save_as(path, format!("{writer} {n}").as_bytes()))));
            }
        });
        let found = contents(&scratch.0.uploads_dir());
        assert_eq!((found.len(), BTreeSet::from_iter(found).len(), path.exists()), (400, 400, true));
    }

    #[test]
    fn only_a_file_with_other_content_is_kept_and_its_link_and_mode_stay() {
        let scratch = ScratchHome::new();
        let (link, file) = (scratch.0.root().join("link"), scratch.0.uploads_dir().join("page.txt"));
        symlink(&file, &link).unwrap();
        assert_eq!([save_as(&link, b"one"), save_as(&link, b"one")], [Ok(None), Ok(None)]);
        assert_eq!(contents(&scratch.0.uploads_dir()), ["one"]);
        Audience::Owner.set(&file);
        let aside = save_as(&link, b"two").unwrap().unwrap();
        assert_eq!([fs::read(aside).unwrap(), fs::read(&file).unwrap()], [b"one", b"two"]);
        assert!(link.is_symlink() && Audience::of(&file) == Some(Audience::Owner));
    }

    #[test]
    fn what_is_open_already_is_written_to_and_not_cut_short() {
        let scratch = ScratchHome::new();
        let log = scratch.0.uploads_dir().join("log");
        fs::write(&log, "first ").unwrap();
        let open = OpenOptions::new().append(true).open(&log).unwrap();
        for path in [path_of_open(&open), NULL_DEVICE.into()] {
            assert_eq!(save_as(&path, b"second"), Ok(None));
        }
        assert_eq!(contents(&scratch.0.uploads_dir()), ["first second"]);
    }
}
