//! Videos of a tab.
