//! One tab: its frames, navigation, reading, input, dialogs and logs. Knows nothing of other tabs or of profiles.

pub mod capture;
pub mod chooser;
pub mod cookies;
mod credentials;
pub mod dialogs;
mod download;
mod element;
pub mod emulation;
mod environment;
pub mod evaluate;
mod events;
mod frames;
pub mod input;
mod interception;
mod labels;
mod legacy;
pub mod logs;
pub mod navigation;
pub mod network;
mod pdf;
pub mod read;
mod responses;
mod revival;
pub mod screencast;
mod state;
pub mod survey;
mod tab;
#[cfg(test)]
mod tests;
pub mod wait;
mod watch;
mod world;

pub use credentials::Credentials;
pub use download::Download;
pub use element::Element;
pub use environment::{Environment, Ownership};
pub use events::{auto_attach, release};
pub use frames::{ContextKind, Frame, LoadState};
pub use labels::Labels;
pub use legacy::Legacy;
pub use responses::Response;
pub use state::{State, Status};
pub use tab::Tab;
pub use watch::{Happening, Watch};
pub use world::{Handle, World};
