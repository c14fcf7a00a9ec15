//! No secret in a log or a recording.
