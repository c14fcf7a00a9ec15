//! Black-box tests: the real binary, a real browser and pages on loopback. One file per topic.

pub mod support;

mod cli;
mod daemon;
mod http;
mod manual;
mod pictures;
mod state;
mod mcp;
mod sessions;
