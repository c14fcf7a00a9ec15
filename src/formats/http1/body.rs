//! Message bodies: how their end is known, and reading up to it.

use std::mem;

use bytes::{Buf, BytesMut};

use super::{Headers, ParseError, head};

/// For a chunk's size with its extensions, and for a trailer field.
const MAX_LINE_BYTES: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Framing {
    Length(u64),
    Chunked,
    /// Only for responses.
    UntilClose,
}

impl Framing {
    /// What the headers declare. Anything that two HTTP parsers could read differently is refused.
    pub(super) fn declared(headers: &Headers) -> Result<Option<Self>, ParseError> {
        let length = headers.single("content-length", "Content-Length is repeated")?;
        let coding = headers.single("transfer-encoding", "Transfer-Encoding is repeated")?;
        match (length, coding) {
            (None, None) => Ok(None),
            (Some(_), Some(_)) => Err(ParseError::Malformed("both Content-Length and Transfer-Encoding are given")),
            (None, Some(coding)) if coding.eq_ignore_ascii_case("chunked") => Ok(Some(Self::Chunked)),
            (None, Some(_)) => Err(ParseError::UnknownTransferCoding),
            (Some(length), None) => match number(length.as_bytes(), 10) {
                Some(length) => Ok(Some(Self::Length(length))),
                None => Err(ParseError::Malformed("Content-Length is not a number")),
            },
        }
    }
}

/// Digits only, with no sign. A number too large for `u64` saturates, and then fails the size limit.
fn number(digits: &[u8], radix: u32) -> Option<u64> {
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0_u64, |sum, &digit| {
        Some(sum.saturating_mul(radix.into()).saturating_add(char::from(digit).to_digit(radix)?.into()))
    })
}

#[derive(Clone, Copy, Debug)]
enum Expecting {
    Rest(usize),
    Close,
    ChunkSize,
    ChunkData(usize),
    ChunkEnd,
    Trailer { seen: usize },
    Nothing,
}

#[derive(Debug)]
pub struct BodyReader {
    expecting: Expecting,
    body: Vec<u8>,
    limit: usize,
}

impl BodyReader {
    /// Refuses a declared length past `limit` before any of it is read.
    pub fn new(framing: Framing, limit: usize) -> Result<Self, ParseError> {
        let mut reader = Self { expecting: Expecting::Nothing, body: Vec::new(), limit };
        reader.expecting = match framing {
            Framing::Length(length) => Expecting::Rest(reader.check_room(length)?),
            Framing::Chunked => Expecting::ChunkSize,
            Framing::UntilClose => Expecting::Close,
        };
        Ok(reader)
    }

    /// Takes the body's bytes off `input`, and leaves what follows them.
    pub fn advance(&mut self, input: &mut BytesMut) -> Result<Option<Vec<u8>>, ParseError> {
        loop {
            self.expecting = match self.expecting {
                Expecting::Nothing | Expecting::Rest(0) => return Ok(Some(mem::take(&mut self.body))),
                Expecting::ChunkData(0) => Expecting::ChunkEnd,
                _ if input.is_empty() => return Ok(None),
                Expecting::Rest(wanted) => Expecting::Rest(self.copy(input, wanted)),
                Expecting::ChunkData(wanted) => Expecting::ChunkData(self.copy(input, wanted)),
                Expecting::Close => {
                    let arrived = self.check_room(input.len() as u64)?;
                    self.copy(input, arrived);
                    Expecting::Close
                }
                Expecting::ChunkSize | Expecting::ChunkEnd | Expecting::Trailer { .. } => match take_line(input)? {
                    Some(line) => self.after_line(&line)?,
                    None => return Ok(None),
                },
            };
        }
    }

    /// Call this when the peer closes the connection. It is an error unless the framing is `UntilClose`.
    pub fn finish(self) -> Result<Vec<u8>, ParseError> {
        match self.expecting {
            Expecting::Close => Ok(self.body),
            _ => Err(ParseError::Malformed("the connection closed in the middle of the body")),
        }
    }

    fn after_line(&self, line: &[u8]) -> Result<Expecting, ParseError> {
        match self.expecting {
            Expecting::ChunkEnd if line.is_empty() => Ok(Expecting::ChunkSize),
            Expecting::ChunkEnd => Err(ParseError::Malformed("a chunk is longer than its size")),
            Expecting::Trailer { .. } if line.is_empty() => Ok(Expecting::Nothing),
            Expecting::Trailer { seen: head::MAX_HEADERS } => Err(ParseError::HeadTooLarge),
            Expecting::Trailer { seen } => Ok(Expecting::Trailer { seen: seen + 1 }),
            _ => {
                let digits = line.split(|&byte| byte == b';').next().unwrap_or_default();
                match number(digits.trim_ascii_end(), 16) {
                    Some(0) => Ok(Expecting::Trailer { seen: 0 }),
                    Some(size) => self.check_room(size).map(Expecting::ChunkData),
                    None => Err(ParseError::Malformed("a chunk's size is not a hexadecimal number")),
                }
            }
        }
    }

    fn check_room(&self, more: u64) -> Result<usize, ParseError> {
        let room = self.limit - self.body.len();
        usize::try_from(more).ok().filter(|&more| more <= room).ok_or(ParseError::BodyTooLarge { limit: self.limit })
    }

    /// Returns how many of the wanted bytes are still to come.
    fn copy(&mut self, input: &mut BytesMut, wanted: usize) -> usize {
        let count = wanted.min(input.len());
        self.body.extend_from_slice(&input[..count]);
        input.advance(count);
        wanted - count
    }
}

fn take_line(input: &mut BytesMut) -> Result<Option<BytesMut>, ParseError> {
    let Some(end) = input.iter().take(MAX_LINE_BYTES).position(|&byte| byte == b'\n') else {
        let is_overlong = input.len() >= MAX_LINE_BYTES;
        return if is_overlong { Err(ParseError::Malformed("a chunk's size line is too long")) } else { Ok(None) };
    };
    let mut line = input.split_to(end + 1);
    match line.iter().position(|&byte| byte == b'\r') {
        Some(at) if at + 1 == end => line.truncate(at),
        _ => return Err(ParseError::Malformed("lines must end in CRLF")),
    }
    Ok(Some(line))
}
