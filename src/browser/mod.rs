//! Profiles and their browsers: launch and attach, tabs, downloads and the policy proxy. Knows nothing of requests.

pub mod attach;
pub mod connected_browser;
mod downloads;
pub mod extension;
pub mod launch;
pub mod loopback_server;
pub mod playwright;
mod profiles;
mod proxy;
pub mod recording;
pub mod relay;
mod tabs;

pub use connected_browser::{Browser, Options};
pub use profiles::Profiles;
pub use profiles::profile::{Ended, Profile, to_the_end};
pub use tabs::handles::{ListedTab, check_name, not_found};
pub use tabs::sessions::{AgentSession, Left};

pub use crate::page::Ownership;
