//! What the daemon and its clients agree on, beyond the operations themselves.

pub mod control;
mod failure;
pub mod gateway;
pub mod http;
pub mod link;
pub mod node_files;
pub mod node_protocol;
pub mod reply;

pub use failure::{Failure, Outcome, outcome_of};
