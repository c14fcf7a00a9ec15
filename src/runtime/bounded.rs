//! Queues that a page cannot grow without end.

use std::collections::VecDeque;

/// Adds `entry`, and forgets the oldest past `most`.
pub fn push_bounded<T>(queue: &mut VecDeque<T>, entry: T, most: usize) {
    if queue.len() >= most {
        queue.pop_front();
    }
    queue.push_back(entry);
}
