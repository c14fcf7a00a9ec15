//! Records on disk which sessions are isolated, so that none gets the profile's cookies after the daemon restarts.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::folders::{children, make_private};
use super::home::Home;
use crate::api::{Failure, Result};

/// Above this many, the least recently used name is forgotten.
const MAX_NAMES: usize = 10_000;
/// Names that MCP servers generate have a low limit. Forgetting one is safe, because the server asks for isolation in
/// every call. Only a server that is killed leaves its name behind.
const MAX_GENERATED_NAMES: usize = 32;

pub fn contains(home: &Home, name: &str) -> Result<bool> {
    fs::exists(marker_file(home, name)).map_err(Failure::while_trying("find out whether the session is isolated"))
}

/// Also marks a known name as used now.
pub fn add(home: &Home, name: &str) -> Result<()> {
    let marker_file = marker_file(home, name);
    let folder = marker_file.parent().unwrap_or(home.root());
    if !contains(home, name)? {
        make_private(folder)?;
        make_room(folder, if is_generated(name) { MAX_GENERATED_NAMES } else { MAX_NAMES });
    }
    let marked = File::create(&marker_file).and_then(|file| file.set_modified(SystemTime::now()));
    marked.map_err(Failure::while_trying(format!("note in {} that the session is isolated", folder.display())))
}

/// Returns whether it was known.
pub fn remove(home: &Home, name: &str) -> bool {
    fs::remove_file(marker_file(home, name)).is_ok()
}

/// The name is written in hex, since some file systems ignore case, and `..` is a valid session name.
fn marker_file(home: &Home, name: &str) -> PathBuf {
    home.isolated_dir().join(if is_generated(name) { "mcp" } else { "named" }).join(hex::encode(name))
}

/// A generated name is `mcp-` and eight hex digits, followed by `.NAME` for a parallel agent.
fn is_generated(name: &str) -> bool {
    let random = name.strip_prefix("mcp-").and_then(|rest| rest.split('.').next());
    random.is_some_and(|random| random.len() == 8 && random.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

fn make_room(folder: &Path, most: usize) {
    let mut names: Vec<_> = children(folder).collect();
    if let Some(excess) = names.len().checked_sub(most - 1).filter(|excess| *excess > 0) {
        names.sort_by_cached_key(|name| name.metadata().and_then(|found| found.modified()).ok());
        names[..excess].iter().for_each(|name| drop(fs::remove_file(name)));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::host::home::ScratchHome;

    #[test]
    fn generated_names_do_not_pile_up_or_crowd_out_chosen_ones() {
        let ScratchHome(home) = &ScratchHome::new();
        let generated: Vec<_> = (0..100).map(|n| format!("mcp-{n:08x}.helper")).collect();
        ["..", "mcp-audit"]
            .into_iter()
            .chain(generated.iter().map(String::as_str))
            .for_each(|it| add(home, it).unwrap());
        let is_known = |name: &str| contains(home, name).unwrap();
        assert_eq!(generated.iter().filter(|name| is_known(name)).count(), MAX_GENERATED_NAMES);
        assert_eq!(["..", "mcp-audit", "MCP-audit", &generated[99]].map(is_known), [true, true, false, true]);
        assert!(remove(home, "..") && !is_known(".."));
    }
}
