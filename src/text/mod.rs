//! Matching, quoting and shortening text. No I/O.

pub mod glob;
pub mod quote;
pub mod spelling;
pub mod yaml;
