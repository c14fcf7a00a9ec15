//! The code that derives JSON Schemas from the API's types takes over half a megabyte. So a release build leaves it out,
//! and reads what it made from `codegen/schemas/`. `mcp/stored_schema_tests.rs` keeps those files current.

use schemars::{Schema, SchemaGenerator};
use serde_json::Value;

use crate::formats::packed::Packed;

pub type Derivation = fn(&mut SchemaGenerator) -> Schema;

const DERIVES: bool = cfg!(any(test, debug_assertions));

/// For a table's column, which would otherwise keep the code in every build.
pub const fn unless_stored(derivation: Derivation) -> Derivation {
    if DERIVES { derivation } else { |_| unreachable!("a release build reads stored schemas") }
}

/// What `derive` gives, and `stored` holds.
pub fn derived_or(stored: Packed, derive: impl FnOnce() -> Value) -> Value {
    if DERIVES { derive() } else { serde_json::from_str(&stored.text()).expect("a stored schema is JSON") }
}
