//! Sends trusted input to one tab, and checks its effect on the page.

pub(super) mod armed;
mod choice;
mod devices;
mod drag;
mod drawn_list;
mod driver;
pub mod file_chooser;
mod geometry;
mod listeners;
mod mouse_guard;
mod once;
mod paste;
mod person;
mod pointer;
mod scroll;
mod secret;
mod selection;
mod slider;
mod typing;
mod unaimed;
mod verdict;

pub use choice::ChoiceOptions;
pub use devices::Mouse;
pub use drag::Destination;
pub use driver::{InputDriver, Remark, Subject};
pub use geometry::Point;
pub use paste::KeyPaste;
pub use person::{Delivery, Gesture, PersonControl};
pub use pointer::ClickOptions;
