//! Deletes our own old files, so that they do not fill the disk.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;
use std::time::Duration;

use super::folders::children;
use crate::runtime::order::Order;

/// What a folder of ours may keep. The newest entries stay.
pub struct Quota {
    pub age: Duration,
    pub entries: usize,
    pub bytes: u64,
}

/// For unfinished files, which a killed daemon or browser leaves behind.
pub const LEFTOVER_QUOTA: Quota = Quota { age: Duration::from_secs(24 * 3600), entries: usize::MAX, bytes: u64::MAX };

/// Only files whose name is a bare `random::uuid` are pruned. PDFs are not, since people print a page to keep it.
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
    entries.order_by_key(|(modified, _)| Reverse(*modified));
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

fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(found) if found.is_dir() => children(path).map(|child| size(&child)).sum(),
        found => found.map_or(0, |found| found.len()),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::time::SystemTime;

    use super::*;
    use crate::host::home::ScratchHome;
    use crate::host::random;
    use crate::os::create_private;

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
}
