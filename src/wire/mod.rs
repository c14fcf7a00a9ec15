//! What the daemon and its clients agree on, beyond the operations themselves.

pub mod control;
pub mod gateway;
pub mod http;
pub mod link;
pub mod node_files;
pub mod node_protocol;
mod outcome;

pub use outcome::{Outcome, no_reply_within, outcome_of};
