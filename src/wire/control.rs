//! Requests about the daemon itself. Only its local socket takes them, and they work across versions.

use serde::{Deserialize, Serialize};

use super::gateway::Secrets;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// A client sends its version in this header, and a daemon of another version refuses the call.
pub const VERSION_HEADER: &str = "Tabhand-Version";

/// The path that takes a `Control` as its body.
pub const PATH: &str = "/daemon";
/// A background daemon prints this line to tell the process that started it that the socket is open.
pub const READY: &str = "ready";

#[derive(Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum Control {
    /// Ends the daemon. The connection closes when the process has gone.
    Shutdown,
    /// Only asks. Fails with 409 if a shutdown would close the tabs of any other session.
    MayShutDown { session: String },
    /// As `Shutdown`, but fails with 409 unless the daemon was started automatically and has no browser or call.
    Retire,
    /// Serves this loopback port too, for as long as the connection lasts. Replies with `Listening`.
    /// A secret in `secrets` is used instead of the config's.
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
