//! Finds where a message's head ends, looking at each byte once.

use bytes::BytesMut;

use super::ParseError;

pub const MAX_BYTES: usize = 64 * 1024;
pub const MAX_HEADERS: usize = 100;

#[derive(Debug, Default)]
pub struct HeadScanner {
    scanned: usize,
    /// Empty lines ahead of the first line are padding, not the end of a head.
    started: bool,
}

impl HeadScanner {
    /// Takes one whole head, with its closing empty line, off `input`.
    pub fn take(&mut self, input: &mut BytesMut) -> Result<Option<BytesMut>, ParseError> {
        while let Some(&byte) = input.get(self.scanned) {
            self.scanned += 1;
            if self.scanned > MAX_BYTES {
                return Err(ParseError::HeadTooLarge);
            }
            let seen = &input[..self.scanned];
            match byte {
                b'\n' if !seen.ends_with(b"\r\n") => return Err(ParseError::Malformed("lines must end in CRLF")),
                b'\n' if self.started && seen.ends_with(b"\r\n\r\n") => {
                    return Ok(Some(input.split_to(std::mem::take(self).scanned)));
                }
                b'\r' | b'\n' => {}
                _ if self.started || byte.is_ascii_alphabetic() => self.started = true,
                _ => return Err(ParseError::Malformed("this is not plain HTTP/1.1; TLS is not spoken here")),
            }
        }
        Ok(None)
    }
}

pub fn completed(outcome: httparse::Result<usize>) -> Result<(), ParseError> {
    match outcome {
        Ok(httparse::Status::Complete(_)) => Ok(()),
        Err(httparse::Error::TooManyHeaders) => Err(ParseError::HeadTooLarge),
        Err(httparse::Error::HeaderName | httparse::Error::HeaderValue) => {
            Err(ParseError::Malformed("a header is not of the form `Name: value`"))
        }
        Ok(httparse::Status::Partial) | Err(_) => Err(ParseError::Malformed("the first line is not HTTP/1.1 or 1.0")),
    }
}
