//! Values with a syntax of their own.

pub mod devices;
pub mod keys;
pub mod refs;
