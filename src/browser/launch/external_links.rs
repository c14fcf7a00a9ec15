//! Keeps a browser on Linux from handing links such as `tel:` or `zoommtg:` to other programs.
//!
//! For `mailto:` the browser would start the mail program without asking. For other schemes it would show a prompt that
//! blocks the tab's input until a person answers. No flag or preference stops that, but the browser ignores a link if
//! it believes that it is the handler itself. So we put a script first on its `PATH` that tells it so.

use std::ffi::OsString;
use std::fs;
use std::path::Path;

use crate::api::{Failure, Result};
use crate::host::folders::make_private;
use crate::os;

/// Writes the script into `folder`, and returns the browser's `PATH`. With `None` the browser inherits ours.
pub fn search_path(folder: &Path) -> Result<Option<OsString>> {
    let Some((name, text)) = os::LINK_HANDLER_STUB else { return Ok(None) };
    let script = folder.join(name);
    if fs::read(&script).ok().as_deref() != Some(text.as_bytes()) {
        make_private(folder)?;
        fs::write(&script, text).map_err(Failure::while_trying(format!("write {}", script.display())))?;
    }
    os::make_private_program(&script)
        .map_err(Failure::while_trying(format!("make {} executable", script.display())))?;
    Ok(os::search_path_starting_with(folder))
}
