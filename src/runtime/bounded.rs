//! Queues with a size limit, so that a page cannot fill our memory.

use std::collections::VecDeque;

/// Adds `entry`, and drops the oldest one if the queue already has `max_len`.
pub fn push_bounded<T>(queue: &mut VecDeque<T>, entry: T, max_len: usize) {
    if queue.len() >= max_len {
        queue.pop_front();
    }
    queue.push_back(entry);
}
