//! What was not done is a failure.
