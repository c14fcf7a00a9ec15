//! Annotations that a person has not saved yet, kept on the disk for the next view. No agent sees them.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::Result;
use crate::host::folders::{children, make_private, write_atomically};
use crate::host::home::Home;
use crate::runtime::order::Order;

/// Each open view has at most one draft.
const KEPT: usize = 8;

/// Only the view's page reads `scene` and `work`.
#[derive(Serialize, Deserialize)]
pub struct Draft {
    id: String,
    /// The picture that is being annotated. The view sends null if it has not changed.
    scene: Value,
    work: Value,
}

/// Returns false if the draft has no scene, and no earlier copy has one.
pub(super) fn keep(home: &Home, mut draft: Draft) -> Result<bool> {
    let path = path_of(home, &draft.id);
    if draft.scene.is_null() {
        let Some(earlier) = read(&path) else { return Ok(false) };
        draft.scene = earlier.scene;
    }
    make_private(&home.drafts_dir())?;
    write_atomically(&path, json!(draft).to_string().as_bytes())?;
    newest_first(home).iter().skip(KEPT).for_each(|old| drop(fs::remove_file(old)));
    Ok(true)
}

/// Returns whether it was there.
pub(super) fn remove(home: &Home, id: &str) -> bool {
    fs::remove_file(path_of(home, id)).is_ok()
}

pub(super) fn newest(home: &Home) -> Value {
    json!(newest_first(home).iter().find_map(|path| read(path)))
}

/// The id is hex-encoded, because the view's page chooses it and it must not be able to form a path.
fn path_of(home: &Home, id: &str) -> PathBuf {
    home.drafts_dir().join(hex::encode(id))
}

fn read(path: &Path) -> Option<Draft> {
    serde_json::from_slice(&fs::read(path).ok()?).ok()
}

/// Skips files with an extension, which are left over from interrupted writes.
fn newest_first(home: &Home) -> Vec<PathBuf> {
    let mut paths: Vec<_> = children(&home.drafts_dir()).filter(|path| path.extension().is_none()).collect();
    paths.order_by_key(|path| Reverse(path.metadata().and_then(|found| found.modified()).ok()));
    paths
}
