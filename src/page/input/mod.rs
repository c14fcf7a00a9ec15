//! Trusted input for one tab, checked against what the page made of it.

mod choice;
mod devices;
mod drag;
mod geometry;
mod hand;
mod let_go;
mod listeners;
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
pub use geometry::{Point, Rect};
pub use hand::{Hand, Remark, Subject};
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
