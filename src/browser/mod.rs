//! Profiles and their browsers: launch and attach, tabs, downloads and the policy proxy. Knows nothing of requests.

mod accept;
pub mod attach;
mod back_off;
pub mod connection;
pub mod discovery;
mod downloads;
pub mod extension;
mod foreign_disk;
pub mod grid;
mod handles;
pub mod har;
mod heritage;
pub mod launch;
mod ledger;
mod link;
mod local_guard;
mod masked_trace;
mod permissions;
mod profile;
mod profiles;
mod proxy;
pub mod recordings;
pub mod relay;
mod sessions;
mod shown_files;
pub mod sidecar;
mod tabs;
pub mod trace;

pub use handles::{Named, check_name, not_found};
pub use link::{Browser, Options};
pub use profile::{Ended, Profile, to_the_end};
pub use profiles::Profiles;
pub use sessions::{AgentSession, Left};

pub use crate::page::Ownership;
