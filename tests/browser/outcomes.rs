//! What went wrong behind an action is in its reply.
