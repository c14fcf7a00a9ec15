//! Matching, quoting and shortening text. No I/O.

pub mod glob;
pub mod quote;
pub mod source_map;
pub mod spelling;
pub mod stack;
pub mod yaml;
