//! Accessible names.
