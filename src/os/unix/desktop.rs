//! The user's desktop: whether there is one, and how it opens links.

use std::io;
use std::process::{Command, Stdio};

use crate::config::Env;

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

/// The name and text of a script that tells the browser that it handles every kind of link itself.
///
/// On Linux the browser asks `xdg-settings`, which it finds on its `PATH`. Elsewhere it runs no program to find out.
pub const LINK_HANDLER_STUB: Option<(&str, &str)> = if cfg!(target_os = "linux") {
    Some(("xdg-settings", "#!/bin/sh\n[ \"$1 $2\" = 'check default-url-scheme-handler' ] && echo yes\n"))
} else {
    None
};

/// Whether a program can open a window.
pub fn has_display(env: Env) -> bool {
    !cfg!(target_os = "linux") || env("DISPLAY").or_else(|| env("WAYLAND_DISPLAY")).is_some()
}

/// Whether the user would see a window that a program opens.
pub fn has_desktop(env: Env) -> bool {
    has_display(env) && env("SSH_CONNECTION").is_none()
}

/// Opens `url` in the user's default browser, without waiting for it.
pub fn open_on_desktop(url: &str) -> io::Result<()> {
    let spawned =
        Command::new(OPENER).arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn();
    spawned.map(drop).map_err(|cause| io::Error::new(cause.kind(), format!("could not run {OPENER} ({cause})")))
}
