//! Messages cut out of, and packed into, bytes.

pub mod screencast;
