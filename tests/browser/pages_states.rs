//! A state that a person sees is in the snapshot, and among the changes.
