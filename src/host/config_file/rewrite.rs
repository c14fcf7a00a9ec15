//! Gives a file of the user's new content, and keeps its mode, its owner and the links to it.

use std::fs::{self, Metadata, OpenOptions, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt, fchown};
use std::path::Path;

use crate::api::{Failure, Result};
use crate::host::folders::{create_private, write_atomically};
use crate::host::random;

/// With `is_secret`, only the owner can read the file afterwards.
pub fn rewrite(path: &Path, content: &[u8], is_secret: bool) -> Result<()> {
    let Ok((path, old)) = path.canonicalize().and_then(|real| real.metadata().map(|old| (real, old))) else {
        return write_atomically(path, content);
    };
    let mode = Permissions::from_mode(old.mode() & if is_secret { 0o700 } else { 0o7777 });
    // A new file cannot stand in for one that has a second name, is another user's, or is mounted by itself.
    let is_irreplaceable = |cause: &io::Error| {
        matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy | ErrorKind::ReadOnlyFilesystem)
    };
    let written = match (old.nlink() == 1).then(|| replace(&path, content, &old, &mode)) {
        Some(Err(cause)) if !is_irreplaceable(&cause) => Err(cause),
        Some(Ok(())) => Ok(()),
        _ => overwrite(&path, content, is_secret.then_some(mode)),
    };
    written.map_err(Failure::while_trying(format!("write {}", path.display())))
}

/// In one step, so that a crash leaves the old content or the new.
fn replace(path: &Path, content: &[u8], old: &Metadata, mode: &Permissions) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.tmp", random::hex(4)));
    let mut file = create_private(&draft)?;
    let mut write = || {
        fchown(&file, Some(old.uid()), Some(old.gid()))?;
        file.set_permissions(mode.clone())?;
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// The file is never empty meanwhile, which would read as a config with no rules.
fn overwrite(path: &Path, content: &[u8], mode: Option<Permissions>) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    mode.map(|mode| file.set_permissions(mode)).transpose()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}
