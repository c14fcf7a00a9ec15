//! Reads and writes HTTP/1.1 messages, with no I/O. A reader takes bytes off the front of a buffer, and `Ok(None)` asks
//! for more. However the bytes are split, the result is the same.

mod body;
mod head;
mod headers;
mod raw_head;
mod request;
mod response;
#[cfg(test)]
mod tests;

use std::fmt;

pub use body::{BodyReader, Framing};
pub use headers::Headers;
pub use raw_head::RawHead;
pub use request::{RequestHead, RequestReader, encode_request};
pub use response::{CONTINUE, Response, ResponseReader};

/// Why a message cannot be read. Nothing after it on the connection can be trusted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ParseError {
    Malformed(&'static str),
    HeadTooLarge,
    BodyTooLarge { limit: usize },
    UnknownTransferCoding,
}

impl ParseError {
    pub fn status(&self) -> u16 {
        match self {
            Self::Malformed(_) => 400,
            Self::BodyTooLarge { .. } => 413,
            Self::HeadTooLarge => 431,
            Self::UnknownTransferCoding => 501,
        }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(fault) => write!(f, "malformed HTTP: {fault}"),
            Self::HeadTooLarge => {
                write!(f, "the URL and headers exceed {} bytes or {} headers", head::MAX_BYTES, head::MAX_HEADERS)
            }
            Self::BodyTooLarge { limit } => write!(f, "the body exceeds the limit of {limit} bytes"),
            Self::UnknownTransferCoding => f.write_str("the only supported Transfer-Encoding is chunked"),
        }
    }
}
