//! Black-box tests: the real binary, a real browser and pages on loopback. One file per topic.

pub mod support;

mod app_habits;
mod cli;
mod daemon;
mod extension;
mod http;
mod containment;
mod daemon;
mod files;
mod http;
mod manual;
mod mcp;
mod observe;
mod pages_reading;
mod pages_refs;
mod pictures;
mod sessions;
mod snapshots;
mod state;
mod pages_moves;
mod pages_pointer;
mod pages_typing;
mod pages_waits;
mod profiles;
mod recovery;
mod sessions;
mod state;
