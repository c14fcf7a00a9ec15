//! The clipboard and paste.
