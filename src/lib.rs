//! tabhand drives Chromium over the DevTools protocol. The product is the binary; `docs/architecture.md` is the map.

mod bounded;
mod browser;
mod cdp;
mod cli;
mod client;
mod config;
mod deadline;
mod devices;
mod error;
mod framing;
mod glob;
mod host;
mod http1;
mod keys;
mod mask;
mod mcp;
mod on_drop;
mod ops;
mod page;
mod policy;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod refs;
mod server;
mod snapshot;
mod socks;
mod spelling;
mod sync;
mod task;
mod wire;

pub use cli::main;
