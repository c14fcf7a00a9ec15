//! tabhand drives Chromium over the DevTools protocol, for AI agents and scripts.
//!
//! A Rust program uses it through [`Client`], with the requests and replies in [`api`]. The client talks to the same
//! daemon as the `tabhand` command, so that program has to be installed. `docs/architecture.md` maps the source.

pub mod api;
mod browser;
mod cdp;
mod cli;
mod client;
mod commands;
mod config;
mod formats;
mod history;
mod host;
mod mask;
mod mcp;
mod ops;
mod os;
mod page;
mod policy;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod runtime;
mod server;
mod snapshot;
mod text;
mod wire;

#[doc(hidden)]
pub use crate::cli::main;
pub use crate::client::Client;
