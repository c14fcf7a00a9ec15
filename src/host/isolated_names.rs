//! Remembers which sessions are isolated, so that no end of a daemon gives one the profile's cookies.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::folders::{children, make_private};
use super::home::Home;
use crate::api::{Failure, Result};

/// Beyond these, the name that has gone unused longest is forgotten.
const MOST_NAMES: usize = 10_000;
/// An MCP server that made up its name asks for isolation in each call, and only one that is killed leaves it behind.
const MOST_ONE_OFF_NAMES: usize = 32;

pub fn contains(home: &Home, name: &str) -> Result<bool> {
    fs::exists(place(home, name)).map_err(Failure::while_trying("find out whether the session is isolated"))
}

/// Also marks a known name as used now.
pub fn add(home: &Home, name: &str) -> Result<()> {
    let place = place(home, name);
    let folder = place.parent().unwrap_or(home.root());
    if !contains(home, name)? {
        make_private(folder)?;
        make_room(folder, if is_one_off(name) { MOST_ONE_OFF_NAMES } else { MOST_NAMES });
    }
    let marked = File::create(&place).and_then(|file| file.set_modified(SystemTime::now()));
    marked.map_err(Failure::while_trying(format!("note in {} that the session is isolated", folder.display())))
}

/// Returns whether it was known.
pub fn remove(home: &Home, name: &str) -> bool {
    fs::remove_file(place(home, name)).is_ok()
}

/// In hex, since some file systems ignore case, and `..` is a valid name.
fn place(home: &Home, name: &str) -> PathBuf {
    home.isolated_dir().join(if is_one_off(name) { "mcp" } else { "named" }).join(hex::encode(name))
}

/// `mcp-` and eight hex digits, with `.NAME` for a parallel agent.
fn is_one_off(name: &str) -> bool {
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
    fn one_off_names_do_not_pile_up_or_crowd_out_chosen_ones() {
        let ScratchHome(home) = &ScratchHome::new();
        let one_offs: Vec<_> = (0..100).map(|n| format!("mcp-{n:08x}.helper")).collect();
        ["..", "mcp-audit"]
            .into_iter()
            .chain(one_offs.iter().map(String::as_str))
            .for_each(|it| add(home, it).unwrap());
        let is_known = |name: &str| contains(home, name).unwrap();
        assert_eq!(one_offs.iter().filter(|name| is_known(name)).count(), MOST_ONE_OFF_NAMES);
        assert_eq!(["..", "mcp-audit", "MCP-audit", &one_offs[99]].map(is_known), [true, true, false, true]);
        assert!(remove(home, "..") && !is_known(".."));
    }
}
