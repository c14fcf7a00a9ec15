//! tabhand drives Chromium over the DevTools protocol. The product is the binary; `docs/architecture.md` is the map.

mod api;
mod browser;
mod cdp;
mod cli;
mod client;
mod config;
mod error;
mod formats;
mod host;
mod mask;
mod mcp;
mod ops;
mod page;
mod policy;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod runtime;
mod server;
mod snapshot;
mod text;
mod wire;

pub use crate::cli::main;
