//! Changes the content of a user's file, and keeps its permissions, its owner and the links to it.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use crate::api::{Failure, Result};
use crate::host::folders::write_atomically;
use crate::host::random;
use crate::os::{self, Access, create_private};

/// With `is_secret`, only the owner can read the file afterwards.
pub fn rewrite(path: &Path, content: &[u8], is_secret: bool) -> Result<()> {
    let Ok(path) = path.canonicalize() else { return write_atomically(path, content) };
    rewrite_existing(&path, content, is_secret).map_err(Failure::while_trying(format!("write {}", path.display())))
}

fn rewrite_existing(path: &Path, content: &[u8], is_secret: bool) -> io::Result<()> {
    let old = File::open(path)?;
    let (access, has_hard_links) = (Access::of(&old)?, os::has_hard_links(&old)?);
    drop(old);
    let access = if is_secret { access.for_owner_only() } else { access };
    // A file is overwritten in place if it has hard links, belongs to another user, or is a mount point.
    let is_irreplaceable = |cause: &io::Error| {
        matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::ResourceBusy | ErrorKind::ReadOnlyFilesystem)
    };
    match (!has_hard_links).then(|| replace(path, content, &access)) {
        Some(Err(cause)) if !is_irreplaceable(&cause) => Err(cause),
        Some(Ok(())) => Ok(()),
        _ => overwrite(path, content, is_secret.then_some(&access)),
    }
}

/// Renames a new file over the old one, so that a crash leaves the old content or the new.
fn replace(path: &Path, content: &[u8], access: &Access) -> io::Result<()> {
    let draft = path.with_extension(format!("{}.tmp", random::hex(4)));
    let mut file = create_private(&draft)?;
    let mut write = || {
        access.set_owner_of(&file)?;
        access.set_permissions_of(&file)?;
        file.write_all(content)?;
        file.sync_all()?;
        fs::rename(&draft, path)
    };
    write().inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Truncates only after writing, because an empty file would read as a config with no rules.
fn overwrite(path: &Path, content: &[u8], access: Option<&Access>) -> io::Result<()> {
    let mut file = OpenOptions::new().write(true).open(path)?;
    access.map(|access| access.set_permissions_of(&file)).transpose()?;
    file.write_all(content)?;
    file.set_len(content.len() as u64)?;
    file.sync_all()
}
