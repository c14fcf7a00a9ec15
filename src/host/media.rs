//! Saves screenshots and PDFs in the media folder.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use super::folders::{failed_to, make_private};
use super::home::Home;
use super::pruning::{Quota, prune};
use super::random;
use crate::api::Result;
use crate::os::create_private;

const MEDIA_QUOTA: Quota = Quota { age: Duration::from_secs(7 * 24 * 3600), entries: 2000, bytes: 512 << 20 };
/// `MEDIA_QUOTA`, in the words of a reply.
pub const PICTURES_EXPIRE: &str = "in 7 days, or after 2000 newer pictures or 512 MiB of them";
/// Pruning lists the whole folder, which is too slow to do for every screenshot.
const SAVES_PER_PRUNING: usize = 50;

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
