//! What every call goes through: routing, its context and session, the feed, traces and masking.

pub mod bounds;
pub mod context;
pub mod feed;
pub mod handlers;
pub mod masking;
pub mod service;
pub mod sessions;
pub mod sharing;
pub mod tickets;
pub mod trace_steps;
