//! Who may use a file or folder. "Private" means that only the user may.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use super::{PRIVATE_FILE, PRIVATE_FOLDER, user_id};

const OWNER_BITS: u32 = 0o700;
const GROUP_AND_OTHER_BITS: u32 = 0o077;
const STICKY_BIT: u32 = 0o1000;

/// Creates a private file. Never follows a link or overwrites.
pub fn create_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(PRIVATE_FILE).open(path)
}

/// Opens a file for appending. If it is missing, it is created private.
pub fn append_private(path: &Path) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(PRIVATE_FILE).open(path)
}

/// Lets the user run the file, and nobody else use it.
pub fn make_private_program(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(OWNER_BITS))
}

/// Creates a private folder and its missing parents. A folder that exists is left as it is.
pub fn create_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(PRIVATE_FOLDER).create(path)
}

/// Whether the folder is meant for all users, as the system's temporary folder is.
pub fn is_shared_by_all_users(folder: &Path) -> io::Result<bool> {
    Ok(fs::metadata(folder)?.mode() & STICKY_BIT != 0)
}

/// Makes a folder of the user's private. Another user's folder is left as it is.
pub fn close_to_other_users(folder: &Path) -> io::Result<()> {
    let found = fs::metadata(folder)?;
    if found.mode() & GROUP_AND_OTHER_BITS != 0 && found.uid() == user_id() {
        fs::set_permissions(folder, Permissions::from_mode(PRIVATE_FOLDER))?;
    }
    Ok(())
}

/// For a symbolic link, both the link and its target must be the user's.
pub fn belongs_to_user(path: &Path) -> io::Result<bool> {
    Ok(fs::symlink_metadata(path)?.uid() == user_id() && fs::metadata(path)?.uid() == user_id())
}

/// A file's owner and permissions, to be given to the file that replaces it.
pub struct Access {
    user: u32,
    group: u32,
    mode: u32,
}

impl Access {
    pub fn of(file: &File) -> io::Result<Self> {
        file.metadata().map(|found| Self { user: found.uid(), group: found.gid(), mode: found.mode() & 0o7777 })
    }

    /// Takes away the permissions of everyone but the owner.
    pub fn for_owner_only(self) -> Self {
        Self { mode: self.mode & OWNER_BITS, ..self }
    }

    pub fn set_owner_of(&self, file: &File) -> io::Result<()> {
        fchown(file, Some(self.user), Some(self.group))
    }

    pub fn set_permissions_of(&self, file: &File) -> io::Result<()> {
        file.set_permissions(Permissions::from_mode(self.mode))
    }
}
