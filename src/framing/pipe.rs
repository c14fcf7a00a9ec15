//! Messages on Chromium's debugging pipe: each ends with a NUL, and reads split them anywhere.

use std::io::BufRead;

/// The most that Chromium sends in one message.
pub const MAX_MESSAGE: usize = 256 << 20;

#[derive(Debug, PartialEq)]
pub struct TooLong;

pub struct Splitter {
    partial: Vec<u8>,
    limit: usize,
}

impl Splitter {
    pub fn new(limit: usize) -> Self {
        Self { partial: Vec::new(), limit }
    }

    /// Consumes `input` up to the end of the next message. `None` means that all of it was taken and more is needed.
    pub fn next(&mut self, input: &mut &[u8]) -> Result<Option<Vec<u8>>, TooLong> {
        // Reading from a slice cannot fail.
        let _ = input.read_until(0, &mut self.partial);
        let complete = self.partial.pop_if(|last| *last == 0).is_some();
        if self.partial.len() > self.limit {
            return Err(TooLong);
        }
        Ok(complete.then(|| std::mem::take(&mut self.partial)))
    }
}
