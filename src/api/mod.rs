//! The API.

pub mod call;
pub mod class;
pub mod fields;
pub mod values;
