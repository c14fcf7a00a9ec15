//! Messages on Chromium's debugging pipe: each ends with a NUL, and reads split them anywhere.

use std::io::BufRead;

/// The largest message that we accept, in bytes.
pub const MAX_MESSAGE: usize = 256 << 20;

/// The event of a paused request quotes its whole body, in up to seven times as many bytes. The body lies between these
/// two markers.
const BODY_START: &[u8] = br#","postData"#;
const AFTER_BODY: &[u8] = br#","initialPriority":"#;
pub const PAUSED_REQUEST: &[u8] = br#"{"method":"Fetch."#;

#[derive(Debug, PartialEq)]
pub struct TooLong;

pub struct Splitter {
    partial: Vec<u8>,
    limit: usize,
    /// Where in `partial` a body is being left out.
    gap: Option<usize>,
}

impl Splitter {
    pub fn new(limit: usize) -> Self {
        Self { partial: Vec::new(), limit, gap: None }
    }

    /// Consumes `input` up to the end of the next message. `None` means that all of it was taken and more is needed.
    pub fn next(&mut self, input: &mut &[u8]) -> Result<Option<Vec<u8>>, TooLong> {
        // Reading from a slice cannot fail.
        let _ = input.read_until(0, &mut self.partial);
        let complete = self.partial.pop_if(|last| *last == 0).is_some();
        self.leave_out_body();
        if self.partial.len() > self.limit || complete && self.gap.is_some() {
            return Err(TooLong);
        }
        Ok(complete.then(|| std::mem::take(&mut self.partial)))
    }

    /// Drops the body from a paused request's event that is over the limit. A large upload would otherwise end the
    /// connection, and with it the browser.
    fn leave_out_body(&mut self) {
        if self.gap.is_none() && self.partial.len() > self.limit && self.partial.starts_with(PAUSED_REQUEST) {
            self.gap = find(&self.partial, BODY_START);
        }
        let Some(gap) = self.gap else { return };
        let rest = &self.partial[gap..];
        let end = find(rest, AFTER_BODY);
        // The last bytes may be the start of what follows the body.
        let dropped = end.unwrap_or(rest.len().saturating_sub(AFTER_BODY.len()));
        self.partial.drain(gap..gap + dropped);
        self.gap = end.is_none().then_some(gap);
    }
}

fn find(bytes: &[u8], wanted: &[u8]) -> Option<usize> {
    bytes.windows(wanted.len()).position(|window| window[0] == wanted[0] && window == wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paused_request_that_is_too_long_loses_only_its_body() {
        let event = |method: &str, body: &str| {
            format!(r#"{{"method":"{method}","params":{{"request":{{"url":"u"{body},"initialPriority":"High"}}}}}}"#)
        };
        let body = format!(r#","postData":"{}""#, r#",\"initialPriority\":"#.repeat(20));
        let split = |text: String, size| {
            let (mut splitter, bytes) = (Splitter::new(200), text + "\0");
            let messages = bytes.as_bytes().chunks(size).filter_map(|mut piece| splitter.next(&mut piece).transpose());
            messages.collect::<Result<Vec<_>, _>>()
        };
        for size in 1..600 {
            let short = event("Fetch.requestPaused", "").into_bytes();
            assert_eq!(split(event("Fetch.requestPaused", &body), size), Ok(vec![short]));
            assert_eq!(split(event("Network.other", &body), size), Err(TooLong));
        }
    }
}
