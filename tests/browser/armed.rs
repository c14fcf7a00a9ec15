//! An answer or a file that was readied lapses.
