//! What the live view shows of the browsers, and what a person does to them there.

mod asking;
mod commands;
mod controls;
mod drafts;
mod overview;
mod pictures;

pub use asking::{Helper, Reply};
pub use commands::Command;
pub use controls::{Controls, Input};
pub use overview::overviews;
pub use pictures::pictures;

/// The view identifies tabs by target id, not by handle.
pub use crate::cdp::protocol::target::TargetId;
