//! Trusted input for one tab, checked against what the page made of it.

pub mod armed;
mod choice;
mod devices;
mod drag;
pub mod driver;
pub mod file_chooser;
mod geometry;
mod listeners;
pub mod mouse_guard;
mod once;
mod person;
mod pointer;
mod scroll;
mod slider;
mod typing;
mod unaimed;
mod verdict;

use serde::{Deserialize, Serialize};

pub use devices::Mouse;
pub use drag::Destination;
pub use driver::{InputDriver, Remark, Subject};
pub use geometry::{Point, Rect};
pub use once::is_unheard;
pub use person::{Delivery, Gesture, Hold};
pub use pointer::Clicking;
pub use scroll::ScrollPosition;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Button {
    #[default]
    Left,
    Right,
    Middle,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Up,
    #[default]
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

/// Where a dragged item goes, beside another of its list.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Before,
    After,
}
