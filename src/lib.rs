//! tabhand drives Chromium over the DevTools protocol. The product is the binary; `docs/architecture.md` is the map.

mod cdp;
mod deadline;
mod error;
mod framing;
mod glob;
mod http1;
mod keys;
mod ops;
mod page;
mod refs;
mod sync;
mod config;
mod host;
mod policy;
mod socks;
mod snapshot;
