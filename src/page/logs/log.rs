//! A bounded log that counts what it drops.

use std::collections::VecDeque;

pub trait Entry {
    const KEPT: usize;

    /// Whether the entry is kept in preference to others when the log is full.
    fn is_important(&self) -> bool;
}

pub struct Log<T> {
    /// Oldest first.
    pub entries: VecDeque<T>,
    /// Since the log was last cleared.
    pub dropped: usize,
}

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), dropped: 0 }
    }
}

impl<T: Entry> Log<T> {
    /// Important entries are protected in half of the log only, so that there is always room for recent ordinary ones.
    pub(super) fn push(&mut self, entry: T) {
        if self.entries.len() == T::KEPT {
            let oldest_ordinary = self.entries.iter().take(T::KEPT / 2 + 1).position(|entry| !entry.is_important());
            self.entries.remove(oldest_ordinary.unwrap_or(0));
            self.dropped += 1;
        }
        self.entries.push_back(entry);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Entry for i32 {
        const KEPT: usize = 4;

        fn is_important(&self) -> bool {
            *self < 0
        }
    }

    fn after(entries: &[i32]) -> (Vec<i32>, usize) {
        let mut log = Log::default();
        entries.iter().for_each(|entry| log.push(*entry));
        (log.entries.into(), log.dropped)
    }

    #[test]
    fn ordinary_entries_go_first_until_they_have_only_half_of_the_room() {
        assert_eq!(after(&[1, -1, 2, 3, 4, 5]), (vec![-1, 3, 4, 5], 2));
        assert_eq!(after(&[-1, -2, -3, -4, 1, 2, 3]), (vec![-3, -4, 2, 3], 3));
    }
}
