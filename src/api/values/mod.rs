//! Values with a syntax of their own.

pub mod choice;
pub mod clip;
pub mod devices;
pub mod keys;
pub mod locator;
pub mod name;
pub mod refs;
pub mod verbatim;
