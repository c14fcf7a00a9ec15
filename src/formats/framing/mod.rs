//! Byte formats, apart from the sockets that carry them.

pub mod json;
pub mod jsonc;
pub mod pipe;
pub mod screencast;
pub mod text;
pub mod zip;
