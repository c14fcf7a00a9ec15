//! Files on their way between a gateway and a node: read within limits on one side, and stored on the other.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use data_encoding::BASE64;
use serde::{Deserialize, Serialize};

use crate::api::{Failure, FailureKind, Result};
use crate::host::folders::{self};
use crate::host::pruning::{self, Quota};
use crate::host::random;
use crate::host::safe_paths::safe_file_name;
use crate::os;

pub const MAX_FILE_BYTES: u64 = 10 << 20;
const MAX_FILES_BYTES: u64 = 16 << 20;
const RECEIVED_QUOTA: Quota = Quota { age: Duration::from_secs(7 * 24 * 3600), entries: 500, bytes: 512 << 20 };

#[derive(Serialize, Deserialize)]
pub struct NodeFile {
    name: String,
    base64: String,
}

/// Holds the files of one message to the size limits.
#[derive(Default)]
pub struct SizeBudget(u64);

impl SizeBudget {
    pub fn read(&mut self, path: &str, opened: std::io::Result<impl Read>) -> Result<NodeFile> {
        let mut content = Vec::new();
        let read = opened.and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut content));
        read.map_err(Failure::while_trying(format!("read {path}")))?;
        self.count(path, &content)?;
        Ok(NodeFile { name: path.rsplit('/').next().unwrap_or(path).to_owned(), base64: BASE64.encode(&content) })
    }

    /// Counts the file at `path` if there is room for it.
    pub fn try_add(&mut self, path: &str) -> bool {
        let room = MAX_FILE_BYTES.min(MAX_FILES_BYTES.saturating_sub(self.0));
        let size = std::fs::metadata(path).ok().map(|found| found.len()).filter(|&size| size <= room);
        self.0 += size.unwrap_or(0);
        size.is_some()
    }

    fn count(&mut self, path: &str, content: &[u8]) -> Result<()> {
        self.0 += content.len() as u64;
        if content.len() as u64 > MAX_FILE_BYTES || self.0 > MAX_FILES_BYTES {
            let (each, all) = (MAX_FILE_BYTES >> 20, MAX_FILES_BYTES >> 20);
            let limits = format!("{each} MiB a file and {all} MiB a call may travel between a gateway and a node");
            return Err(Failure::new(FailureKind::TooLarge, format!("{path} stays where it is: {limits}"))
                .advice("copy it another way"));
        }
        Ok(())
    }
}

/// Saves each file in a new folder, so that it keeps its name. The oldest folders are deleted in time.
pub fn store(root: &Path, files: Vec<NodeFile>) -> Result<Vec<PathBuf>> {
    store_where(root, files, |_| true)
}

/// As `store`, but only screenshots are deleted in time, as they would be if this machine's browser had made them.
pub fn keep(root: &Path, files: Vec<NodeFile>) -> Result<Vec<PathBuf>> {
    store_where(root, files, pruning::is_disposable)
}

fn store_where(root: &Path, files: Vec<NodeFile>, expires: fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    if !files.is_empty() {
        pruning::prune(root, &RECEIVED_QUOTA);
    }
    let mut budget = SizeBudget::default();
    let stored = files.into_iter().map(|NodeFile { name, base64 }| {
        let content = BASE64.decode(base64.as_bytes()).map_err(Failure::while_trying("decode a file"))?;
        budget.count(&name, &content)?;
        let folder =
            root.join(if expires(Path::new(&name)) { random::uuid() } else { format!("kept-{}", random::uuid()) });
        folders::make_private(&folder)?;
        let path = folder.join(safe_file_name(&name));
        let written = os::create_private(&path).and_then(|mut file| file.write_all(&content));
        written.map_err(Failure::while_trying(format!("write {}", path.display())))?;
        Ok(path)
    });
    stored.collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_limited_singly_and_together() {
        let (mut budget, nine) = (SizeBudget::default(), vec![0; 9 << 20]);
        assert!(budget.count("a", &nine).is_ok() && budget.count("b", &nine).is_err());
        assert!(SizeBudget::default().read("c", Ok(std::io::repeat(0))).is_err());
    }
}
