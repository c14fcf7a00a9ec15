//! What an action changed.
