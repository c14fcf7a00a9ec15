//! The DevTools protocol: transports, calls and events. Knows nothing of tabs, refs or profiles.

mod binding;
mod connection;
pub mod dial;
mod errors;
mod events;
mod hidden_targets;
mod listeners;
mod relay_client;
#[cfg(test)]
pub mod scripted;
mod slots;
mod stream;
mod transport;

/// Generated from `codegen/used.txt`. A type has fields and variants that we never read.
#[allow(unused, clippy::all)]
pub mod protocol {
    use super::{binding, slots};
    include!(concat!(env!("OUT_DIR"), "/protocol.rs"));
}

pub use binding::Command;
pub use connection::{Connection, Pending, Session, disconnected};
pub use errors::{NetError, is_rejection, may_be_closed_by_proxy, says_request_is_gone};
pub use events::Events;
pub use hidden_targets::TargetFilter;
pub use listeners::Listeners;
pub use relay_client::{ClientCall, QueuedMessage, RelayClient};
pub use stream::Stream;
pub use transport::Transport;

pub fn header<'a>(headers: &'a protocol::network::Headers, wanted: &str) -> Option<&'a str> {
    headers.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted))?.1.as_str()
}

/// A call with no effect. The page's main thread answers it, after every call that was sent before it.
pub fn ping() -> protocol::page::Enable {
    protocol::page::Enable::default()
}
