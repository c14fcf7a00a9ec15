//! Sends calls to a daemon. The local one is started if need be, and reaching it takes no async runtime.

use std::time::Duration;

use crate::api::{Call, ListNodes, Scope};

mod local;
mod node;
mod remote;
mod socket;
mod starter;
mod typed;

pub(crate) use local::LocalDaemon;
pub(crate) use node::Node;
pub(crate) use remote::Remote;
pub(crate) use socket::Socket;
pub use typed::Client;

/// How often a waiting client pings the daemon. It gives up if a ping has no answer in twice this time.
///
/// A call has no limit here, because only the daemon knows each operation's deadline.
const PING_EVERY: Duration = Duration::from_secs(15);

/// The cheapest call that every daemon answers.
fn ping() -> Call {
    Call::new(&ListNodes {}, &Scope::default())
}
