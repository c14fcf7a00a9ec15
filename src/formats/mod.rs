//! Byte formats that we read and write. No I/O.

pub mod certificate;
pub mod csv;
pub mod flow;
pub mod framing;
pub mod http1;
pub mod jpeg;
pub mod leveldb;
pub mod logins;
pub mod packed;
pub mod socks;
pub mod source_map;
pub mod sqlite;
pub mod totp;
