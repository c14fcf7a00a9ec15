//! Scrolling moves what a person's wheel would move.
