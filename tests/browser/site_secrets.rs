//! Headers and credentials go to their own site alone.
