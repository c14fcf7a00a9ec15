//! The folder that a user allows.
