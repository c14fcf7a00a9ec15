//! No file is replaced, and no recording lost.
