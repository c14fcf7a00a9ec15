//! tabhand drives Chromium over the DevTools protocol. The product is the binary; `docs/architecture.md` is the map.

mod deadline;
mod error;
mod framing;
mod http1;
