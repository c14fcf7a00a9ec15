//! Records on disk which sessions are isolated or bounded, so that none becomes free when the daemon restarts.
//!
//! Each has a file. That of an isolated session is empty, and that of a bounded one holds its bounds.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::folders::{children, make_private, write_atomically};
use super::home::Home;
use crate::api::{Bounds, Failure, Result, Step};
use crate::runtime::order::Order;

/// Above this many, the least recently used name is forgotten, unless it is bounded.
const MAX_NAMES: usize = 10_000;
/// Names that MCP servers generate have a low limit. Forgetting one is safe, because the server gives its isolation and
/// bounds in every call. Only a server that is killed leaves its name behind.
const MAX_GENERATED_NAMES: usize = 32;

/// All that the first call of a bounded session decides.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Confinement {
    pub bounds: Bounds,
    pub profile: String,
    /// It starts with a copy of the profile's logins.
    pub has_logins: bool,
}

/// Fails if the record cannot be read, as the name may then be bounded.
pub fn confinement(home: &Home, name: &str) -> Result<Option<Confinement>> {
    let unreadable = |cause: String| {
        Failure::failed(format!("the bounds of session \"{name}\" cannot be read: {cause}"))
            .suggest(Step::EndSession(name.to_owned()), "forgets them")
    };
    match fs::read(marker_file(home, name)) {
        Ok(record) if record.is_empty() => Ok(None),
        Ok(record) => serde_json::from_slice(&record).map(Some).map_err(|cause| unreadable(cause.to_string())),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(unreadable(cause.to_string())),
    }
}

pub fn confine(home: &Home, name: &str, confinement: &Confinement) -> Result<()> {
    add(home, name)?;
    let record = serde_json::to_vec(confinement).map_err(Failure::while_trying("write the session's bounds"))?;
    write_atomically(&marker_file(home, name), &record)
}

/// Whether it has a browser context of its own, as a bounded session does too.
pub fn is_isolated(home: &Home, name: &str) -> Result<bool> {
    fs::exists(marker_file(home, name)).map_err(Failure::while_trying("find out whether the session is isolated"))
}

/// Also marks a known name as used now.
pub fn add(home: &Home, name: &str) -> Result<()> {
    let marker_file = marker_file(home, name);
    let folder = marker_file.parent().unwrap_or(home.root());
    if !is_isolated(home, name)? {
        make_private(folder)?;
        make_room(folder, is_generated(name));
    }
    let file = File::options().create(true).append(true).open(&marker_file);
    let marked = file.and_then(|file| file.set_modified(SystemTime::now()));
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

fn make_room(folder: &Path, are_generated: bool) {
    let most = if are_generated { MAX_GENERATED_NAMES } else { MAX_NAMES };
    let may_go = |name: &PathBuf| are_generated || name.metadata().is_ok_and(|found| found.len() == 0);
    let mut names: Vec<_> = children(folder).filter(may_go).collect();
    if let Some(excess) = names.len().checked_sub(most - 1).filter(|excess| *excess > 0) {
        names.order_by_key(|name| name.metadata().and_then(|found| found.modified()).ok());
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
        let is_known = |name: &str| is_isolated(home, name).unwrap();
        assert_eq!(generated.iter().filter(|name| is_known(name)).count(), MAX_GENERATED_NAMES);
        assert_eq!(["..", "mcp-audit", "MCP-audit", &generated[99]].map(is_known), [true, true, false, true]);
        assert!(remove(home, "..") && !is_known(".."));
    }
}
