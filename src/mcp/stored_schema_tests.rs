//! Holds the schemas that a release build reads to those that the types give.

use std::fs;
use std::path::Path;

use super::catalog;
use crate::api::openapi;

#[test]
fn the_stored_schemas_are_current() {
    let mut stale = Vec::new();
    for (name, stored, derived) in [
        ("openapi.json", openapi::STORED, openapi::document()),
        ("mcp-arguments.json", catalog::STORED, catalog::arguments()),
    ] {
        let text = format!("{derived:#}\n");
        if stored.text().replace('\r', "") != text {
            fs::write(Path::new(env!("CARGO_MANIFEST_DIR")).join("codegen/schemas").join(name), text).unwrap();
            stale.push(name);
        }
    }
    assert!(stale.is_empty(), "{stale:?} in codegen/schemas were out of date, and have been rewritten; commit them");
}
