//! The formats of messages and files. The sockets and files themselves are handled elsewhere.

pub mod json;
pub mod jsonc;
pub mod pipe;
pub mod screencast;
pub mod text;
pub mod zip;
