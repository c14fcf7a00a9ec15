//! Reads one of the browser's `IO` streams.

use std::io::Write;

use super::Session;
use super::protocol::io::{self, StreamHandle};
use crate::api::{Failure, Result};

const CHUNK_BYTES: i64 = 2 << 20;

/// Closed when it is dropped.
pub struct Stream {
    pub session: Session,
    pub handle: StreamHandle,
}

impl Stream {
    /// Returns how many bytes there were.
    pub async fn copy_to(self, output: &mut impl Write) -> Result<u64> {
        let mut length = 0;
        loop {
            let request = io::Read { handle: self.handle.clone(), offset: None, size: Some(CHUNK_BYTES) };
            let chunk = self.session.send(request).await?;
            let mut bytes = chunk.data.into_bytes();
            if chunk.base64_encoded == Some(true) {
                bytes =
                    data_encoding::BASE64.decode(&bytes).map_err(Failure::while_trying("decode the browser's data"))?;
            }
            output.write_all(&bytes).map_err(Failure::while_trying("save the browser's data"))?;
            length += bytes.len() as u64;
            if chunk.eof {
                return Ok(length);
            }
        }
    }
}

impl Drop for Stream {
    fn drop(&mut self) {
        self.session.post(io::Close { handle: self.handle.clone() });
    }
}
