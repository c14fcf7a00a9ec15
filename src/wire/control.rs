//! Requests about the daemon itself. Only its Unix socket takes them, and they work across versions.

use serde::{Deserialize, Serialize};

use super::gateway::Secrets;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A client names its version in this header, and a daemon of another version runs nothing for it.
pub const VERSION_HEADER: &str = "Tabhand-Version";

/// The path that takes a `Control` as its body.
pub const PATH: &str = "/daemon";
/// The line with which a daemon in the background tells its starter that the socket is open.
pub const READY: &str = "ready";

#[derive(Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum Control {
    /// Ends the daemon. The connection closes when the process has gone.
    Shutdown,
    /// 409 if a shutdown would cost anyone but this session their tabs.
    MayShutDown { session: String },
    /// As `Shutdown`, but only if it started by itself and has no browser or call. Otherwise 409.
    Retire,
    /// Serves this loopback port too, for as long as the connection lasts. Replies with `Listening`.
    /// A secret that is given stands in for the config's.
    Listen { port: u16, secrets: Secrets },
    /// Opens the live view's port, unless it is open. Replies with `ViewLink`.
    View { port: Option<u16> },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Listening {
    pub port: u16,
}

#[derive(Serialize, Deserialize)]
pub struct ViewLink {
    /// It works once.
    pub url: String,
}
