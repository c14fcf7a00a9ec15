//! Keeps a browser on Linux from handing links such as `tel:` or `zoommtg:` to other programs.
//!
//! For `mailto:` it would start the mail program unasked. For any other it would put up a prompt, and give the tab no
//! input until a person answers. No flag or preference stops that, but the browser drops a link of which it is itself
//! the handler. It asks `xdg-settings` whether it is, so we put one first on its `PATH` that always says yes.

use std::ffi::OsString;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use crate::api::{Failure, Result};
use crate::host::folders::make_private;

const SCRIPT: &str = "#!/bin/sh\n[ \"$1 $2\" = 'check default-url-scheme-handler' ] && echo yes\n";

/// Puts the script in `folder`, and gives the browser's `PATH`. `None` leaves it as ours is.
pub fn search_path(folder: &Path) -> Result<Option<OsString>> {
    if !cfg!(target_os = "linux") {
        return Ok(None);
    }
    let script = folder.join("xdg-settings");
    if fs::read(&script).ok().as_deref() != Some(SCRIPT.as_bytes()) {
        make_private(folder)?;
        fs::write(&script, SCRIPT).map_err(Failure::while_trying(format!("write {}", script.display())))?;
    }
    fs::set_permissions(&script, Permissions::from_mode(0o700))
        .map_err(Failure::while_trying(format!("make {} executable", script.display())))?;
    let ours = std::env::var_os("PATH").unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin".into());
    Ok(std::env::join_paths(std::iter::once(folder.to_owned()).chain(std::env::split_paths(&ours))).ok())
}
