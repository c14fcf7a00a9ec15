//! Small helpers for async code: deadlines, tasks, locks and bounded queues.

pub mod bounded;
pub mod deadline;
pub mod decoding;
pub mod join;
pub mod on_drop;
pub mod order;
pub mod sync;
pub mod task;
