//! Matching, quoting and shortening text, and reading stacks. No I/O.

pub mod glob;
pub mod quote;
pub mod spelling;
pub mod stack;
pub mod yaml;
