//! An argument is obeyed or refused.
