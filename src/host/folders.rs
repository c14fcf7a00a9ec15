//! Private folders, atomic writes, and keeping our own files from filling the disk.

use std::cmp::Reverse;
use std::fs::{self, DirBuilder, OpenOptions, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::home::Home;
use super::{os, random};
use crate::api::{Failure, Result};

/// What a folder of ours may keep. The newest entries stay.
pub struct Quota {
    pub age: Duration,
    pub entries: usize,
    pub bytes: u64,
}

const MEDIA_QUOTA: Quota = Quota { age: Duration::from_secs(7 * 24 * 3600), entries: 2000, bytes: 512 << 20 };
/// `MEDIA_QUOTA`, in the words of a reply.
pub const PICTURES_EXPIRE: &str = "in 7 days, or after 2000 newer pictures or 512 MiB of them";
/// For unfinished files, which a killed daemon or browser leaves behind.
pub const LEFTOVER_QUOTA: Quota = Quota { age: Duration::from_secs(24 * 3600), entries: usize::MAX, bytes: u64::MAX };
/// Pruning lists the whole folder, which would slow every screenshot.
const SAVES_PER_PRUNING: usize = 50;
const STICKY: u32 = 0o1000;

fn failed_to(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    Failure::while_trying(format!("{verb} {}", path.display()))
}

/// Creates a folder, or closes an existing one of ours to other users.
pub fn make_private(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(failed_to("create", folder))?;
    let found = fs::metadata(folder).map_err(failed_to("read", folder))?;
    if found.mode() & STICKY != 0 {
        return Err(
            Failure::config(format!("{} is shared by all users", folder.display())).advice("name a folder inside it")
        );
    }
    if found.mode() & 0o077 != 0 && found.uid() == os::user_id() {
        fs::set_permissions(folder, Permissions::from_mode(0o700)).map_err(failed_to("protect", folder))?;
    }
    Ok(())
}

/// As `make_private`, for a place where another user may have come first.
pub fn make_own(folder: &Path) -> Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(folder).map_err(failed_to("create", folder))?;
    for found in [fs::symlink_metadata(folder), fs::metadata(folder)] {
        if found.map_err(failed_to("read", folder))?.uid() != os::user_id() {
            return Err(Failure::config(format!("{} belongs to another user", folder.display()))
                .advice("remove it, or set TABHAND_TEMP_ROOT to a folder of your own"));
        }
    }
    make_private(folder)
}

/// Creates a file that only the user can read. Never follows a link or overwrites.
pub fn create_private(path: &Path) -> io::Result<fs::File> {
    OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)
}

/// After a crash at any moment, `path` holds either its old content or the new.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let draft = path.with_extension(format!("{}.tmp", random::hex(4)));
    let write = || {
        let mut file = create_private(&draft)?;
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft))).map_err(failed_to("write", path))
}

/// Saves a picture that is deleted in time, as `PICTURES_EXPIRE` says.
pub fn save_media(home: &Home, extension: &str, content: &[u8]) -> Result<PathBuf> {
    write_media(create_media(home, extension)?, content)
}

/// Saves a picture that cannot be taken again, under a name that is never pruned.
pub fn keep_media(home: &Home, label: &str, extension: &str, content: &[u8]) -> Result<PathBuf> {
    write_media(create_named_media(home, &format!("{label}-{}.{extension}", random::uuid()))?, content)
}

fn write_media((path, mut file): (PathBuf, fs::File), content: &[u8]) -> Result<PathBuf> {
    file.write_all(content).map_err(failed_to("write", &path))?;
    Ok(path)
}

/// An empty file with a fresh name, for a screenshot or a PDF.
pub fn create_media(home: &Home, extension: &str) -> Result<(PathBuf, fs::File)> {
    create_named_media(home, &format!("{}.{extension}", random::uuid()))
}

fn create_named_media(home: &Home, name: &str) -> Result<(PathBuf, fs::File)> {
    static SAVES: AtomicUsize = AtomicUsize::new(0);
    let folder = home.media_dir();
    make_private(&folder)?;
    if SAVES.fetch_add(1, Ordering::Relaxed).is_multiple_of(SAVES_PER_PRUNING) {
        prune(&folder, &MEDIA_QUOTA);
    }
    let path = folder.join(name);
    let file = create_private(&path).map_err(failed_to("write", &path))?;
    Ok((path, file))
}

/// Whether we named it with `random::uuid` alone, and it is no PDF, which people print in order to keep it.
pub fn is_disposable(path: &Path) -> bool {
    path.file_stem().and_then(|stem| stem.to_str()).is_some_and(is_uuid)
        && path.extension().is_none_or(|it| it != "pdf")
}

/// Removes the oldest entries that are over the quota. Only disposable ones are counted or touched.
pub fn prune(folder: &Path, quota: &Quota) {
    let mut entries: Vec<_> = children(folder)
        .filter(|path| is_disposable(path))
        .filter_map(|path| Some((fs::symlink_metadata(&path).ok()?.modified().ok()?, path)))
        .collect();
    entries.sort_by_key(|(modified, _)| Reverse(*modified));
    let mut bytes = 0;
    for (newer, (modified, path)) in entries.into_iter().enumerate() {
        bytes += size(&path);
        if newer >= quota.entries || bytes > quota.bytes || modified.elapsed().is_ok_and(|age| age > quota.age) {
            let _ = fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path));
        }
    }
}

fn is_uuid(text: &str) -> bool {
    text.len() == 36 && text.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-')
}

/// The entries of a folder; none if it cannot be read.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => children(path).map(|child| size(&child)).sum(),
        found => found.map_or(0, |found| found.len()),
    }
}

/// Moves a folder into the trash, and says where it went.
pub fn move_to_trash(home: &Home, folder: &Path, label: &str) -> Result<PathBuf> {
    make_private(&home.trash_dir())?;
    let when = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string().replace(':', "");
    let place = home.trash_dir().join(format!("{label}-{when}-{}", random::hex(2)));
    fs::rename(folder, &place).map_err(failed_to("move to the trash", folder))?;
    Ok(place)
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::host::home::ScratchHome;

    #[test]
    fn pruning_takes_the_oldest_of_our_own_files() {
        let scratch = ScratchHome::new();
        let aged = |name: String, seconds| {
            let path = scratch.0.root().join(name);
            let mut file = create_private(&path).unwrap();
            file.write_all(b"1234").unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
            path
        };
        let ours = [1000, 2000, 3000, 90_000].map(|age| aged(format!("{}.png", random::uuid()), age));
        let theirs = ["keep.png".into(), format!("{}.pdf", random::uuid())].map(|name| aged(name, 90_000));
        let day = Duration::from_secs(86_400);
        for (quota, kept) in [
            (Quota { age: day, entries: 9, bytes: 99 }, [true, true, true, false]),
            (Quota { age: day, entries: 2, bytes: 99 }, [true, true, false, false]),
            (Quota { age: day, entries: 9, bytes: 7 }, [true, false, false, false]),
        ] {
            prune(scratch.0.root(), &quota);
            assert_eq!(ours.each_ref().map(|path| path.exists()), kept);
        }
        assert!(theirs.iter().all(|path| path.exists()));
    }

    #[test]
    fn an_open_folder_is_closed_but_a_shared_one_is_refused_untouched() {
        let scratch = ScratchHome::new();
        let folder = scratch.0.uploads_dir();
        for (before, works, after) in [(0o755, true, 0o700), (0o1777, false, 0o1777)] {
            fs::set_permissions(&folder, Permissions::from_mode(before)).unwrap();
            assert_eq!(make_own(&folder).is_ok(), works);
            assert_eq!(fs::metadata(&folder).unwrap().mode() & 0o7777, after);
        }
    }
}
