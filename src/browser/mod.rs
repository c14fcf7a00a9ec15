//! Profiles and their browsers: launching and attaching, tabs, downloads, recordings, the policy proxy, and the links
//! to the extension, Playwright and other CDP clients. The operations that use them are in `ops`.

pub mod attach;
pub mod bounds;
mod connected_browser;
mod downloads;
pub mod extension;
mod file_guard;
pub mod launch;
mod logins;
mod loopback_server;
mod mocks;
pub mod playwright;
mod profiles;
mod proxy;
pub mod recording;
pub mod relay;
mod separation;
mod tabs;

pub use connected_browser::Browser;
pub use profiles::{Profile, Profiles, StopOutcome, run_to_completion};
pub use separation::Exposure;
pub use tabs::handles::{ListedTab, check_name, not_found};
pub use tabs::sessions::{AgentSession, SessionCleanup};
