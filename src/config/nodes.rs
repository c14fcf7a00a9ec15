//! `gateway.nodes.browser`: when a call goes to a node.

use super::section::Section;
use crate::api::Result;

#[derive(Clone, Debug, PartialEq)]
pub struct NodeRouting {
    pub mode: NodeMode,
    /// The node that gets every call that names no target.
    pub pinned: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeMode {
    /// Calls go to a node when this machine has no browser.
    Auto,
    Manual,
    Off,
}

impl NodeRouting {
    pub(super) fn read(section: &Section) -> Result<Self> {
        let mode = match section.text("mode")? {
            None | Some("auto") => NodeMode::Auto,
            Some("manual") => NodeMode::Manual,
            Some("off") => NodeMode::Off,
            Some(_) => return Err(section.must_be("mode", "auto, manual or off")),
        };
        Ok(Self { mode, pinned: section.text("node")?.map(str::to_owned) })
    }
}
