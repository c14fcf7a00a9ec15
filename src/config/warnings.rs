//! Collects the warnings while a config is read.

use crate::api::Explanation;

#[derive(Default)]
pub struct Warnings {
    list: Vec<Explanation>,
    /// The full names of the keys that are already reported as faults.
    faulty_keys: Vec<String>,
}

impl Warnings {
    pub fn new(faulty_keys: Vec<String>) -> Self {
        Self { list: Vec::new(), faulty_keys }
    }

    pub fn push(&mut self, warning: Explanation) {
        self.list.push(warning);
    }

    /// Skips the warning if `key` is a fault, so that the user is not told twice.
    pub fn push_for_key(&mut self, key: &str, warning: Explanation) {
        if !self.faulty_keys.iter().any(|faulty| faulty == key) {
            self.push(warning);
        }
    }

    pub fn into_list(self) -> Vec<Explanation> {
        self.list
    }
}
