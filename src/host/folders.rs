//! Private folders, atomic writes and the trash.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::home::Home;
use super::random;
use crate::api::{Failure, Result};
use crate::os::{self, create_private};

pub(super) fn failed_to(verb: &str, path: &Path) -> impl FnOnce(io::Error) -> Failure {
    Failure::while_trying(format!("{verb} {}", path.display()))
}

/// Creates a folder that only the user can open. An existing folder of the user's is made private.
pub fn make_private(folder: &Path) -> Result<()> {
    os::create_private_folder(folder).map_err(failed_to("create", folder))?;
    if os::is_shared_by_all_users(folder).map_err(failed_to("read", folder))? {
        return Err(
            Failure::config(format!("{} is shared by all users", folder.display())).advice("name a folder inside it")
        );
    }
    os::close_to_other_users(folder).map_err(failed_to("protect", folder))
}

/// As `make_private`, but fails if another user created the folder first.
pub fn make_private_and_own(folder: &Path) -> Result<()> {
    os::create_private_folder(folder).map_err(failed_to("create", folder))?;
    if !os::belongs_to_user(folder).map_err(failed_to("read", folder))? {
        return Err(Failure::config(format!("{} belongs to another user", folder.display()))
            .advice("remove it, or set TABHAND_TEMP_ROOT to a folder of your own"));
    }
    make_private(folder)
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

/// The entries of a folder; none if it cannot be read.
pub fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Moves a folder into the trash, and returns its new path.
pub fn move_to_trash(home: &Home, folder: &Path, label: &str) -> Result<PathBuf> {
    make_private(&home.trash_dir())?;
    let when = humantime::format_rfc3339_seconds(std::time::SystemTime::now()).to_string().replace(':', "");
    let place = home.trash_dir().join(format!("{label}-{when}-{}", random::hex(2)));
    fs::rename(folder, &place).map_err(failed_to("move to the trash", folder))?;
    Ok(place)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::home::ScratchHome;
    use crate::os::testing::Audience::{self, AllUsers, OthersMayRead, Owner};

    #[test]
    fn an_open_folder_is_closed_but_a_shared_one_is_refused_untouched() {
        let scratch = ScratchHome::new();
        let folder = scratch.0.uploads_dir();
        for (before, works, after) in [(OthersMayRead, true, Owner), (AllUsers, false, AllUsers)] {
            before.set(&folder);
            assert_eq!(make_private_and_own(&folder).is_ok(), works);
            assert_eq!(Audience::of(&folder), Some(after));
        }
    }
}
